//! What proves an option `Some`.

use crate::support::markers::assert_marked;

#[test]
fn one_caller_that_fills_a_new_entry_does_not_speak_for_the_others() {
    let text = |visit, marker| {
        format!(
            "use std::collections::HashMap;
            struct Well {{ visits: u32, depth: Option<u32> }}
            struct Field {{ wells: HashMap<u32, Well> }}
            impl Field {{
                fn well(&mut self, id: u32) -> &mut Well {{
                    self.wells.entry(id).or_insert_with(|| Well {{ visits: 0, depth: None }})
                }}
            }}
            pub struct Survey(std::sync::Mutex<Field>);
            impl Survey {{
                pub fn visit(&self, id: u32) {{ self.0.lock().unwrap().well(id).{visit}; }}
                pub fn sound(&self, id: u32) {{ self.0.lock().unwrap().well(id).depth = Some(1); }}
                pub fn total(&self) -> u32 {{
                    let field = self.0.lock().unwrap();
                    field.wells.values().map(|it| it.depth.unwrap()).sum() {marker}
                }}
            }}"
        )
    };
    assert_marked(&text("visits += 1", "//~ unchecked_optional"));
    assert_marked(&text("depth = Some(0)", ""));
}

#[test]
fn a_question_mark_on_an_error_always_leaves() {
    let text = |step, marker| {
        format!(
            "pub struct Job {{ pub spec: Option<u32> }}
            pub fn size(job: &Job) -> Result<u32, String> {{
                if job.spec.is_none() {{ {step}?; }}
                Ok(job.spec.unwrap()) {marker}
            }}"
        )
    };
    assert_marked(&text("Err(\"no spec\")", ""));
    assert_marked(&text("vendor::warn()", "//~ unchecked_optional"));
}

#[test]
fn two_calls_of_one_getter_give_one_value() {
    let text = |tested, marker| {
        format!(
            "pub struct Theme {{ edge: Option<u32> }}
            pub trait App {{ fn theme(&self, screen: u32) -> &Theme; }}
            pub fn edge(app: &dyn App, own: u32, other: u32) -> u32 {{
                if app.theme({tested}).edge.is_some() {{
                    return app.theme(own).edge.unwrap(); {marker}
                }}
                0
            }}"
        )
    };
    assert_marked(&text("own", ""));
    assert_marked(&text("other", "//~ unchecked_optional"));
}

#[test]
fn an_arm_that_another_value_has_failed_proves_nothing() {
    let text = |first, marker| {
        format!(
            "pub struct Disk {{ pub spec: Option<u32> }}
            pub fn growth(old: &Disk, new: &Disk) -> u32 {{
                match (old.spec, new.spec) {{
                    {first} => 0,
                    (Some(before), _) => new.spec.unwrap() - before, {marker}
                    _ => 1,
                }}
            }}"
        )
    };
    assert_marked(&text("(None, None)", "//~ unchecked_optional"));
    assert_marked(&text("(Some(_), None)", ""));
}

#[test]
fn a_flag_for_either_of_two_options_proves_neither() {
    let text = |rest, marker| {
        format!(
            "pub struct Disk {{ pub old_spec: Option<u32>, pub spec: Option<u32> }}
            pub fn size(disk: &Disk) -> u32 {{
                let is_sized = disk.old_spec.is_some() || disk.spec.is_some();
                if !is_sized {{ return 0; }}
                {rest}
                disk.spec.unwrap() {marker}
            }}"
        )
    };
    assert_marked(&text("", "//~ unchecked_optional"));
    assert_marked(&text("if let Some(size) = disk.old_spec { return size; }", ""));
}

#[test]
fn only_a_test_that_can_come_first_shows_that_the_unwrap_may_meet_a_none() {
    let text = |before, after, marker| {
        format!(
            "pub struct Row {{ pub end: Option<u32> }}
            pub fn span(row: &Row) -> u32 {{
                {before}
                let end = row.end.unwrap(); {marker}
                {after}
                end
            }}"
        )
    };
    let test = "println!(\"{}\", row.end.unwrap_or(0));";
    assert_marked(&text(test, "", "//~ unchecked_optional"));
    assert_marked(&text("", test, "//~pedantic unchecked_optional"));
}

#[test]
fn a_result_is_made_of_the_arguments_of_its_own_call() {
    let text = |source, marker| {
        format!(
            "#[derive(serde::Deserialize)]
            pub struct Limits {{ cpu: Option<u32> }}
            fn pick(wanted: bool, one: Limits, other: Limits) -> Limits {{
                if wanted {{ one }} else {{ other }}
            }}
            fn parse(text: &str) -> Limits {{ serde_json::from_str(text).unwrap() }}
            pub fn log(text: &str) {{ pick(true, parse(text), parse(text)); }}
            pub fn cpu(text: &str, make: impl Fn() -> Limits) -> u32 {{
                pick(text.is_empty(), make(), {source}).cpu.unwrap() {marker}
            }}"
        )
    };
    assert_marked(&text("make()", ""));
    assert_marked(&text("parse(text)", "//~ unchecked_optional"));
}

#[test]
fn a_branch_may_pick_the_elements_that_have_the_field() {
    let text = |sum, marker| {
        format!(
            "struct Symbol {{ icon: Option<u32> }}
            pub struct Layout {{ symbols: Vec<Symbol> }}
            impl Layout {{
                pub fn add(&mut self) {{ self.symbols.push(Symbol {{ icon: None }}); }}
                pub fn icons(&self, has_icons: bool) -> u32 {{
                    let mut sum = 0;
                    for symbol in &self.symbols {{ {sum} }} {marker}
                    sum
                }}
            }}"
        )
    };
    let add = "sum += symbol.icon.unwrap();";
    assert_marked(&text(add.to_owned(), "//~ unchecked_optional"));
    assert_marked(&text(format!("if has_icons {{ {add} }}"), "//~pedantic unchecked_optional"));
}

#[test]
fn a_derive_behind_a_feature_does_not_make_an_argument_input() {
    let text = |derive, marker| {
        format!(
            "#[{derive}] pub struct Item {{ pub name: Option<u32> }}
            pub fn name(item: &Item) -> u32 {{ item.name.unwrap() }} {marker}"
        )
    };
    assert_marked(&text("derive(serde::Deserialize)", "//~ unchecked_optional"));
    let optional = "cfg_attr(feature = \"serde\", derive(serde::Deserialize))";
    assert_marked(&text(optional, "//~pedantic unchecked_optional"));
}

#[test]
fn a_request_is_the_programs_own_if_the_workspace_makes_that_call() {
    let text = |call, ballot, marker| {
        format!(
            "#[derive(prost::Message)]
            pub struct Vote {{ #[prost(message, optional, tag = \"1\")] pub ballot: Option<Id> }}
            pub struct Id(u32);
            pub struct Node;
            impl generated::Peer for Node {{
                async fn vote(&self, request: tonic::Request<Vote>) -> Id {{
                    request.into_inner().ballot.unwrap() {marker} unchecked_optional
                }}
            }}
            pub async fn ask(peer: &mut generated::PeerClient) {{
                peer.{call}(Vote {{ ballot: {ballot} }}).await;
            }}"
        )
    };
    assert_marked(&text("vote", "Some(Id(1))", "//~pedantic"));
    assert_marked(&text("vote", "None", "//~"));
    assert_marked(&text("log", "Some(Id(1))", "//~"));
}

const JOB: &str = "#[derive(serde::Deserialize)]
    pub struct Job { pub command: Option<String>, pub is_local: bool }
    fn length(job: &Job) -> usize { job.command.as_ref().unwrap().len() }";

/// The unwrap in `JOB` is reported with the first caller, and not with the second.
#[track_caller]
fn assert_needs_check(caller: impl Fn(&str) -> String, unchecked: &str, checked: &str) {
    assert_marked(&format!("{JOB} //~ unchecked_optional\n{}", caller(unchecked)));
    assert_marked(&format!("{JOB}\n{}", caller(checked)));
}

#[test]
fn what_is_put_behind_a_lock_later_counts_like_what_it_starts_with() {
    let caller = |check: &str| {
        format!(
            "use std::sync::Mutex;
            pub struct Slot {{ job: Mutex<Option<Job>> }}
            pub struct Host {{ slot: Slot }}
            impl Host {{
                pub fn new() -> Self {{ Self {{ slot: Slot {{ job: Mutex::new(None) }} }} }}
                pub fn put(&self, job: Job) {{
                    {check}
                    *self.slot.job.lock().unwrap() = Some(job);
                }}
                pub fn run(&self) {{
                    if let Some(job) = self.slot.job.lock().unwrap().as_ref() {{ length(job); }}
                }}
            }}"
        )
    };
    assert_needs_check(caller, "", "if job.command.is_none() { return; }");
}

#[test]
fn a_field_that_one_branch_leaves_empty_is_not_set() {
    let caller = |otherwise: &str| {
        format!(
            "fn make(text: &str) -> Job {{
                let command = if text.len() > 1 {{ Some(text.to_owned()) }} else {{ {otherwise} }};
                Job {{ command, is_local: true }}
            }}
            pub fn run(text: &str) -> usize {{ length(&make(text)) }}"
        )
    };
    assert_needs_check(caller, "None", "Some(String::new())");
}

#[test]
fn a_list_that_a_callee_fills_is_not_known_to_be_checked() {
    let caller = |fill: &str| {
        format!(
            "fn gather<'a>(jobs: &'a [Job], queue: &mut Vec<&'a Job>) {{ queue.extend(jobs); }}
            pub fn run(jobs: &[Job]) {{
                let mut queue = Vec::new();
                {fill}
                while let Some(job) = queue.pop() {{ length(job); }}
            }}"
        )
    };
    let checked = "for job in jobs { if job.command.is_some() { queue.push(job); } }";
    assert_needs_check(caller, "gather(jobs, &mut queue);", checked);
}

#[test]
fn a_loader_that_takes_a_field_from_a_second_source_may_leave_it_empty() {
    let text = |fill, marker| {
        format!(
            "#[derive(serde::Deserialize)]
            pub struct Style {{ width: Option<u32> }}
            pub fn load(text: &str, inherited: Option<u32>) -> Option<Style> {{
                let mut style: Style = serde_json::from_str(text).ok()?;
                if style.width.is_none() {{ {fill} }}
                Some(style)
            }}
            pub fn width(style: &Style) -> u32 {{ style.width.unwrap() }} {marker}"
        )
    };
    let inherit = "if let Some(width) = inherited { style.width = Some(width); }";
    assert_marked(&text(inherit, "//~ unchecked_optional"));
    assert_marked(&text("style.width = Some(inherited.unwrap_or(80));", ""));
}

#[test]
fn only_the_branch_of_a_flag_may_stand_in_for_a_check() {
    assert_marked(
        "#[derive(serde::Deserialize)]
        pub struct Link { name: String, is_secure: bool, key: Option<u32>, port: Option<u32> }
        pub fn open(link: &Link) -> Result<u32, ()> {
            if link.name.is_empty() { return Err(()); }
            if link.is_secure { link.key.unwrap(); } //~pedantic unchecked_optional
            Ok(link.port.unwrap()) //~ unchecked_optional
        }
        pub fn check(link: &Link) -> Result<u32, ()> {
            Ok(link.key.ok_or(())? + link.port.ok_or(())?)
        }",
    );
}

#[test]
fn a_flag_is_no_check_for_a_field_that_is_never_demanded() {
    let text = |validator, marker| {
        format!(
            "#[derive(serde::Deserialize)]
            pub struct Link {{ is_secure: bool, key: Option<u32> }}
            pub fn open(link: &Link) {{
                if link.is_secure {{ link.key.unwrap(); }} {marker} unchecked_optional
            }}
            pub fn validate(link: &Link) -> Result<(), ()> {{ {validator} Ok(()) }}"
        )
    };
    assert_marked(&text("", "//~"));
    let demand = "if link.is_secure && link.key.is_none() { return Err(()); }";
    assert_marked(&text(demand, "//~pedantic"));
}

#[test]
fn elements_keep_their_origin_through_partition_and_extend() {
    assert_marked(
        "use k8s_openapi::api::{core::v1::Pod, networking::v1::IngressSpec};
        pub fn nodes(pods: Vec<Pod>) {
            let (ready, _): (Vec<_>, Vec<_>) = pods.into_iter().partition(|it| it.spec.is_none());
            for pod in ready { pod.metadata.labels.unwrap(); } //~ unchecked_optional
        }
        pub fn hosts(spec: IngressSpec) {
            let mut pending = Vec::new();
            pending.extend(spec.rules.unwrap_or_default());
            while let Some(rule) = pending.pop() { rule.host.unwrap(); } //~ unchecked_optional
        }",
    );
}

#[test]
fn a_partition_by_the_option_checks_it_for_one_half() {
    assert_marked(
        "use k8s_openapi::api::core::v1::Pod;
        pub fn labels(pods: Vec<Pod>) {
            let (with, _): (Vec<_>, Vec<_>) =
                pods.into_iter().partition(|it| it.metadata.labels.is_some());
            for pod in with { pod.metadata.labels.unwrap(); }
        }
        pub fn notes(pods: Vec<Pod>) {
            let (_, with): (Vec<_>, Vec<_>) =
                pods.into_iter().partition(|it| it.metadata.annotations.is_none());
            for pod in with { pod.metadata.annotations.unwrap(); }
        }",
    );
}

#[test]
fn a_file_that_is_compiled_in_is_no_input() {
    let text = |source, marker| {
        format!(
            "#[derive(serde::Deserialize)]
            struct Table {{ rate: Option<u32> }}
            pub fn rate(given: Option<&str>) -> Option<u32> {{
                let table: Table = serde_json::from_str({source}).ok()?;
                Some(table.rate.unwrap()) {marker}
            }}"
        )
    };
    assert_marked(&text("include_str!(\"table.json\")", ""));
    let either = "given.unwrap_or(include_str!(\"table.json\"))";
    assert_marked(&text(either, "//~ unchecked_optional"));
}

#[test]
fn a_private_method_that_a_framework_calls_gets_unchecked_input() {
    let text = |attribute, parameter, marker| {
        format!(
            "use rmcp::handler::server::wrapper::Parameters;
            #[derive(serde::Deserialize)]
            struct Query {{ depth: Option<u32> }}
            pub struct Tools;
            impl Tools {{
                {attribute}
                fn crawl(&self, {parameter}) -> u32 {{ query.depth.unwrap() }} {marker}
            }}"
        )
    };
    assert_marked(&text("", "query: Query", ""));
    assert_marked(&text("#[tool]", "query: Query", "//~ unchecked_optional"));
    assert_marked(&text("", "Parameters(query): Parameters<Query>", "//~ unchecked_optional"));
}

#[test]
fn a_flag_that_every_caller_goes_by_may_stand_in_for_a_check() {
    let text = |test, marker| {
        format!(
            "{JOB} {marker} unchecked_optional
            pub fn run(job: &Job, is_wanted: bool) -> usize {{
                if !{test} {{ return 0; }}
                length(job)
            }}"
        )
    };
    assert_marked(&text("job.is_local", "//~pedantic"));
    assert_marked(&text("is_wanted", "//~"));
}

#[test]
fn a_flag_that_is_raised_where_the_option_is_none_is_a_witness() {
    let text = |when, marker| {
        format!(
            "#[derive(serde::Deserialize)]
            pub struct Args {{ input: Option<String>, is_quiet: bool }}
            pub fn size(args: Args) -> usize {{
                let mut is_stdin = false;
                match args.input.as_deref() {{
                    None => {when} {{ is_stdin = true }},
                    Some(path) => println!(\"{{path}}\"),
                }}
                if is_stdin {{ 0 }} else {{ args.input.unwrap().len() }} {marker}
            }}"
        )
    };
    assert_marked(&text("", ""));
    assert_marked(&text("if args.is_quiet", "//~ unchecked_optional"));
}

#[test]
fn a_call_on_a_value_of_unknown_type_can_check() {
    let text = |test, marker| {
        format!(
            "pub struct Request {{ pub spec: Option<u32> }}
            pub(crate) struct Failure;
            impl Failure {{
                pub(crate) fn code_for(&self, it: &Request) -> u32 {{ it.spec.unwrap() }} {marker}
            }}
            pub fn run(request: &Request) {{
                if {test} && let Err(failure) = other::start() {{ failure.code_for(request); }}
            }}"
        )
    };
    assert_marked(&text("request.spec.is_some()", ""));
    assert_marked(&text("other::is_ready()", "//~ unchecked_optional"));
}

#[test]
fn a_walk_down_a_tree_is_no_check_of_its_root() {
    assert_marked(
        "pub struct Node { pub spec: Option<u32>, pub left: Option<Box<Node>> }
        pub fn weigh(node: &Node) -> u32 {
            own(node) + node.left.as_deref().map_or(0, |it| weigh(it))
        }
        fn own(node: &Node) -> u32 { node.spec.unwrap() } //~ unchecked_optional",
    );
}

#[test]
fn a_helper_that_always_exits_needs_no_signature_to_say_so() {
    let text = |when, marker| {
        format!(
            "pub struct Flags {{ pub spec: Option<u32> }}
            fn fail(is_fatal: bool) {{ {when} {{ std::process::exit(1); }} }}
            pub fn size(flags: &Flags, is_fatal: bool) -> u32 {{
                if flags.spec.is_none() {{ fail(is_fatal); }}
                flags.spec.unwrap() {marker}
            }}"
        )
    };
    assert_marked(&text("", ""));
    assert_marked(&text("if is_fatal", "//~ unchecked_optional"));
}

#[test]
fn a_predicate_need_not_check_a_variant_that_has_no_such_field() {
    let text = |field, marker| {
        format!(
            "pub struct Part {{ spec: Option<u32>, size: Option<u32> }}
            pub enum Key {{ Whole(u32), Part(Part) }}
            impl Key {{
                fn can_list(&self) -> bool {{
                    match self {{ Key::Whole(_) => true, Key::Part(it) => it.{field}.is_some() }}
                }}
            }}
            pub fn list(key: Key) -> u32 {{
                if !key.can_list() {{ return 0; }}
                match key {{ Key::Whole(it) => it, Key::Part(it) => it.spec.unwrap() }} {marker}
            }}"
        )
    };
    assert_marked(&text("spec", ""));
    assert_marked(&text("size", "//~ unchecked_optional"));
}

#[test]
fn the_condition_of_a_wait_is_no_doubt() {
    assert_marked(
        "pub struct Timer { due: Option<u32>, is_off: bool }
        pub fn due(timer: &std::sync::Mutex<Timer>, changed: &std::sync::Condvar) -> u32 {
            let timer = timer.lock().unwrap();
            let timer = changed.wait_while(timer, |it| it.due.is_none() && !it.is_off).unwrap();
            if timer.is_off { return 0; }
            timer.due.unwrap()
        }",
    );
}

#[test]
fn an_error_of_the_command_line_ends_the_program() {
    let text = |end, marker| {
        format!(
            "pub struct Flags {{ pub peer: Option<u32> }}
            pub fn peer(flags: Flags) -> u32 {{
                if flags.peer.is_none() {{ flags::command().error(\"no peer\").{end}(); }}
                flags.peer.unwrap() {marker}
            }}"
        )
    };
    assert_marked(&text("exit", ""));
    assert_marked(&text("print", "//~ unchecked_optional"));
}

#[test]
fn a_filter_proves_something_only_where_an_item_has_passed() {
    let text = |rest, marker| {
        format!(
            "pub struct Pod {{ pub spec: Option<usize> }}
            pub fn size(pod: &Pod, all: &[usize]) -> usize {{
                let mut small = all.iter().filter(|it| pod.spec.is_some_and(|size| size > **it));
                {rest} {marker}
            }}"
        )
    };
    assert_marked(&text("small.map(|it| pod.spec.unwrap() - it).sum()", ""));
    assert_marked(&text("if small.next().is_some() { pod.spec.unwrap() } else { 0 }", ""));
    assert_marked(&text("small.count() + pod.spec.unwrap()", "//~ unchecked_optional"));
}

#[test]
fn a_test_that_a_missing_field_passes_is_no_check() {
    assert_marked(
        "use k8s_openapi::api::core::v1::{PodStatus, ServiceSpec};
        pub fn host(spec: &ServiceSpec) -> Option<String> {
            let is_routed = spec.cluster_ip.as_deref().is_none_or(|ip| ip != \"None\");
            is_routed.then(|| spec.cluster_ip.clone().unwrap()) //~ unchecked_optional
        }
        pub fn of_some(pods: &[PodStatus]) -> Vec<String> {
            if pods.iter().all(|it| it.pod_ip.is_none()) { return Vec::new(); }
            pods.iter().map(|it| it.pod_ip.clone().unwrap()).collect() //~ unchecked_optional
        }
        pub fn of_none_missing(pods: &[PodStatus]) -> Vec<String> {
            if !pods.iter().all(|it| !it.pod_ip.is_none()) { return Vec::new(); }
            pods.iter().map(|it| it.pod_ip.clone().unwrap()).collect()
        }
        pub fn of_all(pods: &[PodStatus]) -> Vec<String> {
            if pods.iter().any(|it| it.pod_ip.is_none()) { return Vec::new(); }
            pods.iter().map(|it| it.pod_ip.clone().unwrap()).collect()
        }",
    );
}

#[test]
fn a_predicate_checks_outside_data_in_a_retain_and_as_an_extension_method() {
    assert_marked(
        "use k8s_openapi::api::core::v1::{Container, PodSpec};
        trait Imaged { fn has_image(&self) -> bool; fn is_named(&self) -> bool; }
        impl Imaged for Container {
            fn has_image(&self) -> bool { self.image.is_some() }
            fn is_named(&self) -> bool { !self.name.is_empty() }
        }
        fn is_pullable(container: &Container) -> bool { container.image.is_some() }
        fn is_own(container: &Container) -> bool { container.name.is_empty() }
        pub fn filtered(spec: &PodSpec) -> Vec<String> {
            let kept = spec.containers.iter().filter(|it| it.has_image());
            kept.map(|it| it.image.clone().unwrap()).collect()
        }
        pub fn named(spec: &PodSpec) -> Vec<String> {
            let kept = spec.containers.iter().filter(|it| it.is_named());
            kept.map(|it| it.image.clone().unwrap()).collect() //~ unchecked_optional
        }
        pub fn retained(mut all: Vec<Container>) -> Vec<String> {
            all.retain(is_pullable);
            all.iter().map(|it| it.image.clone().unwrap()).collect()
        }
        pub fn extended(mut all: Vec<Container>, more: Vec<Container>) -> Vec<String> {
            all.retain(is_pullable);
            all.extend(more);
            all.iter().map(|it| it.image.clone().unwrap()).collect() //~ unchecked_optional
        }
        pub fn own(mut all: Vec<Container>) -> Vec<String> {
            all.retain(is_own);
            all.iter().map(|it| it.image.clone().unwrap()).collect() //~ unchecked_optional
        }",
    );
}

#[test]
fn what_a_server_always_sends_is_reported_where_the_function_itself_doubts_it() {
    assert_marked(
        "use k8s_openapi::api::core::v1::Pod;
        pub async fn size(pods: kube::Api<Pod>) -> usize {
            let pod = pods.get(\"web\").await.unwrap();
            if pod.spec.is_none() { eprintln!(\"no spec\"); }
            pod.spec.unwrap().containers.len() //~ unchecked_optional
        }",
    );
}

#[test]
fn a_none_that_is_added_after_the_unwrap_is_no_witness_unless_a_loop_leads_back() {
    let program = |around, marker| {
        format!(
            "struct Section {{ raw: Option<u32> }}
            pub fn total(raws: &[u32]) {{
                let mut sections = Vec::new();
                for &raw in raws {{ sections.push(Section {{ raw: Some(raw) }}); }}
                {around} {{
                    for it in &sections {{ it.raw.unwrap(); }} {marker}
                    sections.push(Section {{ raw: None }});
                }}
            }}"
        )
    };
    assert_marked(&program("", ""));
    assert_marked(&program("for _ in 0..2", "//~ unchecked_optional"));
}

#[test]
fn a_setter_counts_whatever_other_calls_give_it() {
    assert_marked(
        "pub struct Disk { pub spec: Option<u32> }
        fn set(disk: &mut Disk, spec: Option<u32>) { disk.spec = spec; }
        pub fn clear(disk: &mut Disk) { set(disk, None) }
        pub fn grow(disk: &mut Disk) -> u32 { set(disk, Some(1)); disk.spec.unwrap() }
        pub fn size(disk: &Disk) -> u32 { disk.spec.unwrap() } //~ unchecked_optional",
    );
}

#[test]
fn a_test_of_one_option_says_nothing_of_its_neighbours() {
    assert_marked(
        "use k8s_openapi::api::{batch::v1::Job, core::v1::Pod};
        fn is_of_note(pod: &Pod) -> bool {
            pod.metadata.deletion_timestamp.is_some() || pod.status.is_some()
        }
        pub fn phase(pod: &Pod) -> Option<String> {
            if !is_of_note(pod) { return None; }
            pod.status.as_ref().unwrap().phase.clone() //~ unchecked_optional
        }
        pub fn tries(job: &Job) -> i32 {
            match job.status.as_ref().map(|it| (it.succeeded, it.failed)) {
                Some((Some(good), bad)) => good + bad.unwrap(), //~ unchecked_optional
                _ => 0,
            }
        }",
    );
}

#[test]
fn what_main_finds_missing_and_goes_on_without_is_not_needed_to_start() {
    let text = |test, marker| {
        format!(
            "use k8s_openapi::api::core::v1::Secret;
            async fn load(api: kube::Api<Secret>, name: &str) {{
                let secret = api.get(name).await.unwrap();
                {test}
                println!(\"{{:?}}\", secret.data.unwrap()); {marker}
            }}
            #[tokio::main]
            async fn main() {{ load(connect(), &std::env::var(\"NAME\").unwrap()).await }}"
        )
    };
    assert_marked(&text("", "//~pedantic unchecked_optional"));
    let warning = "if secret.data.is_none() { eprintln!(\"empty\"); }";
    assert_marked(&text(warning, "//~ unchecked_optional"));
}

#[test]
fn a_second_stop_does_not_get_past_another_option_that_the_first_has_taken() {
    for (rest, marker) in [
        ("{ self.key.take().unwrap(); }", ""),
        ("{} self.key.take().unwrap();", "//~ unchecked_optional"),
    ] {
        assert_marked(&format!(
            "pub struct Ride {{ engine: Option<u8>, key: Option<String> }}
            impl Ride {{
                pub fn stop(&mut self) {{
                    if let Some(_) = self.engine.take() {rest} {marker}
                }}
            }}"
        ));
    }
}

#[test]
fn a_pod_has_its_name_through_a_getter_too() {
    assert_marked(
        "use kube::runtime::reflector::Lookup;
        pub fn name(pod: &k8s_openapi::api::core::v1::Pod) -> String {
            pod.name().unwrap().into()
        }",
    );
}

#[test]
fn a_setting_that_was_looked_up_may_go_with_another_that_is_there() {
    for (test, marker) in [
        ("let Some(_) = self.host", "//~pedantic unchecked_optional"),
        ("outside::is_open()", "//~ unchecked_optional"),
    ] {
        assert_marked(&format!(
            "pub struct Login {{ pub host: Option<String>, pub key: Option<String> }}
            impl Login {{
                fn connect(&self) {{ if {test} {{ self.key.as_ref().unwrap(); }} }} {marker}
            }}
            pub fn connect(all: &std::collections::HashMap<String, String>) {{
                let (host, key) = (all.get(\"host\").cloned(), all.get(\"key\").cloned());
                Login {{ host, key }}.connect();
            }}"
        ));
    }
}

#[test]
fn the_abort_of_a_procedural_macro_does_not_return() {
    for (name, marker) in
        [("abort_call_site", ""), ("emit_call_site_warning", "//~ unchecked_optional")]
    {
        assert_marked(&format!(
            "pub struct Item {{ body: Option<String> }}
            pub fn expand(item: Item) -> String {{
                if item.body.is_none() {{ proc_macro_error::{name}!(\"no body\") }}
                item.body.unwrap() {marker}
            }}"
        ));
    }
}

#[test]
fn an_earlier_arm_rules_out_the_other_option() {
    assert_marked(
        "use k8s_openapi::api::core::v1::Secret;
        pub fn size4(s: &Secret) -> usize {
            match (&s.data, &s.string_data) {
                (_, Some(d)) => d.len(),
                (None, None) => 0,
                _ => s.data.as_ref().unwrap().len(),
            }
        }",
    );
}

#[test]
fn a_method_of_a_message_is_mostly_called_on_the_programs_own() {
    assert_marked(
        "#[derive(prost::Message)]
        pub struct Node { #[prost(uint32, optional, tag = \"1\")] pub width: Option<u32> }
        impl Node {
            pub fn area(&self) -> u32 { self.width.unwrap().pow(2) } //~pedantic unchecked_optional
        }
        pub fn width(node: &Node) -> u32 { node.width.unwrap() } //~ unchecked_optional",
    );
}

#[test]
fn a_test_may_count_where_it_cannot_be_followed() {
    assert_marked(
        "pub fn extend(config: &mut outside::Config) {
            if config.trailer.is_none() {
                config.trailer.replace(String::new());
            }
            config.trailer.as_mut().unwrap().push('x'); //~pedantic unchecked_optional
        }",
    );
    assert_marked(
        "pub struct Packet {
            pub error: Option<u8>,
        }
        pub fn write(packet: &Packet, out: &mut Vec<u8>) {
            outside::write_if!(out, packet.error.is_some(), packet.error.unwrap()); //~pedantic unchecked_optional
        }",
    );
    assert_marked(
        "#[derive(clap::Parser, serde::Deserialize)]
        struct Flags {
            #[arg(long, requires = \"index\")]
            account: Option<String>,
            #[arg(long)]
            index: Option<u8>,
            #[arg(long)]
            label: Option<String>,
        }
        fn run(flags: Flags) {
            println!(\"{}\", flags.index.unwrap_or(0));
            if let Some(account) = flags.account {
                println!(\"{account} {}\", flags.index.unwrap()); //~pedantic unchecked_optional
            }
        }
        fn main() {
            run(clap::Parser::parse())
        }",
    );
}

#[test]
fn not_every_look_at_an_option_is_a_doubt() {
    assert_marked(
        "pub fn input(child: &mut outside::Child) {
            child.stdin.as_mut().ok_or(\"no input\").unwrap().flush();
        }",
    );
    assert_marked(
        "pub struct Feed {
            pub sink: Option<u8>,
        }
        pub fn sink(feed: &Feed) -> Result<u8, String> {
            if feed.sink.is_none() {
                outside::fail!(\"no sink\");
            }
            Ok(feed.sink.unwrap()) //~pedantic unchecked_optional
        }",
    );
    assert_marked(
        "pub struct Feed {
            pub sink: Option<u8>,
        }
        pub fn sink(feed: &Feed) -> u8 {
            if feed.sink.is_none() {
                eprintln!(\"no sink\");
            }
            feed.sink.unwrap() //~ unchecked_optional
        }",
    );
    assert_marked(
        "#[derive(Clone, Default)]
        pub struct Row {
            pub version: Option<u8>,
        }
        pub fn version(row: &Option<Row>) -> u8 {
            if row.clone().unwrap_or_default().version.is_some() {
                return row.clone().unwrap_or_default().version.unwrap();
            }
            0
        }",
    );
}
