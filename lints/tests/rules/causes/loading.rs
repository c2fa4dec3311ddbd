//! What parsers, defaults and validators do about a missing field.

use crate::support::markers::assert_marked;

const REPORTED: &str = "//~ unchecked_optional";
const PEDANTIC: &str = "//~pedantic unchecked_optional";

#[test]
fn a_default_of_the_struct_counts_if_it_has_the_field() {
    let text = |port, marker| {
        format!(
            "#[derive(serde::Deserialize)]
            #[serde(default)]
            pub struct Site {{ port: Option<u16> }}
            impl Default for Site {{ fn default() -> Self {{ Site {{ port: {port} }} }} }}
            pub fn port(site: &Site) -> u16 {{ site.port.unwrap() }} {marker}"
        )
    };
    assert_marked(&text("Some(80)", ""));
    assert_marked(&text("None", REPORTED));
    assert_marked(&text("Default::default()", REPORTED));
    assert_marked(&text("\"80\".parse().ok()", REPORTED));
}

#[test]
fn clap_fills_a_flag_that_has_a_default() {
    let text = |keys, marker| {
        format!(
            "#[derive(clap::Parser, serde::Deserialize)]
            pub struct Flags {{ #[arg({keys})] port: Option<u16> }}
            pub fn port(flags: &Flags) -> u16 {{ flags.port.unwrap() }} {marker}"
        )
    };
    assert_marked(&text("long, default_value = \"80\"", ""));
    assert_marked(&text("long", REPORTED));
}

#[test]
fn only_the_included_file_itself_is_constant() {
    let text = |source, marker| {
        format!(
            "const BUILT_IN: &str = include_str!(\"rates.json\");
            #[derive(serde::Deserialize)]
            struct Table {{ rate: Option<u32> }}
            pub fn rate() -> Option<u32> {{
                let table: Table = serde_json::from_str(&{source}).ok()?;
                Some(table.rate.unwrap()) {marker}
            }}"
        )
    };
    assert_marked(&text("BUILT_IN", ""));
    assert_marked(&text("BUILT_IN.replace('a', \"b\")", ""));
    assert_marked(&text("packer::unpack(BUILT_IN)", ""));
    assert_marked(&text("web::client().body(BUILT_IN).send().text()", REPORTED));
}

fn check_validated(validator: &str, ending: &str, marker: &str) {
    assert_marked(&format!(
        "#[derive(serde::Deserialize)]
        struct Site {{ port: Option<u16>, is_open: bool }}
        fn validate(site: &Site) -> Result<(), String> {{ {validator} Ok(()) }}
        fn load(text: &str) -> Result<Site, String> {{
            let site: Site = serde_json::from_str(text).map_err(|it| it.to_string())?;
            {ending}
        }}
        pub fn port(text: &str) -> Result<u16, String> {{
            Ok(load(text)?.port.unwrap()) {marker}
        }}"
    ));
}

#[test]
fn a_validator_counts_however_its_failure_is_passed_on() {
    let validator = "if site.port.is_none() { return Err(String::new()); }";
    check_validated(validator, "validate(&site).map(|()| site)", "");
    let exit = "validate(&site).unwrap_or_else(|_| std::process::exit(1)); Ok(site)";
    check_validated(validator, exit, "");
    let warn = "validate(&site).unwrap_or_else(|it| eprintln!(\"{it}\")); Ok(site)";
    check_validated(validator, warn, REPORTED);
}

#[test]
fn a_validator_may_gather_its_complaints() {
    let validator = |test| {
        format!(
            "let mut wrong = Vec::new();
            if {test} {{ wrong.push(\"port\"); }}
            if !wrong.is_empty() {{ return Err(wrong.join(\" \")); }}"
        )
    };
    let ending = "validate(&site)?; Ok(site)";
    check_validated(&validator("site.port.is_none()"), ending, "");
    check_validated(&validator("site.port.is_none() && site.is_open"), ending, REPORTED);
}

#[test]
fn a_validator_may_go_through_a_list() {
    let text = |step, marker| {
        format!(
            "#[derive(serde::Deserialize)]
            struct Peer {{ port: Option<u16>, is_on: bool }}
            fn validate(peer: &Peer) -> Result<(), ()> {{ peer.port.ok_or(())?; Ok(()) }}
            fn validate_all(peers: &[Peer]) -> Result<(), ()> {{
                for peer in peers {{ {step} }}
                Ok(())
            }}
            pub fn dial(text: &str) -> Result<(), ()> {{
                let peers: Vec<Peer> = serde_json::from_str(text).map_err(drop)?;
                validate_all(&peers)?;
                for peer in &peers {{ peer.port.unwrap(); }} {marker}
                Ok(())
            }}"
        )
    };
    assert_marked(&text("validate(peer)?;", ""));
    assert_marked(&text("validate(peer).ok();", REPORTED));
    assert_marked(&text("if peer.is_on { validate(peer)?; }", REPORTED));
}

#[test]
fn a_loader_that_validates_or_fills_speaks_for_an_argument() {
    let text = |step, marker| {
        format!(
            "#[derive(serde::Deserialize)]
            pub struct Site {{ port: Option<u16>, socket: Option<String>, is_secure: bool }}
            pub fn load(text: &str) -> Result<Site, ()> {{
                let mut site: Site = serde_json::from_str(text).map_err(drop)?;
                {step}
                Ok(site)
            }}
            fn both(site: &Site) -> Result<(), ()> {{
                if site.port.is_none() || site.socket.is_none() {{ return Err(()); }}
                Ok(())
            }}
            fn either(site: &Site) -> Result<(), ()> {{
                if site.port.is_none() && site.socket.is_none() {{ return Err(()); }}
                Ok(())
            }}
            pub fn port(site: &Site) -> u16 {{ site.port.unwrap() }} {marker}"
        )
    };
    assert_marked(&text("both(&site)?;", PEDANTIC));
    assert_marked(&text("if both(&site).is_err() { eprintln!(); }", REPORTED));
    assert_marked(&text("either(&site)?;", REPORTED));
    assert_marked(&text("site.port.get_or_insert(80);", ""));
    let secure = "if site.is_secure { site.port = Some(443) }";
    assert_marked(&text(secure, REPORTED));
    assert_marked(&text(&format!("{secure} else {{ site.port = Some(80) }}"), ""));
}

#[test]
fn what_another_function_demands_says_nothing_of_a_request() {
    let text = |attribute, marker| {
        format!(
            "#[derive(serde::Deserialize)]
            pub struct Invite {{ notify: bool, mail: Option<u32> }}
            pub fn send(invite: Invite) -> Result<(), ()> {{ invite.mail.ok_or(())?; Ok(()) }}
            pub fn update({attribute}) {{
                if !invite.notify {{ return; }}
                invite.mail.unwrap(); {marker}
            }}"
        )
    };
    assert_marked(&text("axum::Json(invite): axum::Json<Invite>", REPORTED));
    assert_marked(&text("invite: Invite", PEDANTIC));
    assert_marked(&text("invite: &Invite, _: axum::Json<u32>", PEDANTIC));
}

#[test]
fn a_caller_that_builds_the_value_may_pass_a_none_on() {
    let text = |fields, default, given, marker| {
        format!(
            "#[derive(serde::Deserialize)]
            struct Query {{ depth: Option<u32> }}
            impl Default for Query {{ fn default() -> Self {{ Query {{ depth: {default} }} }} }}
            fn depth(query: &Query) -> u32 {{ query.depth.unwrap() }} {marker}
            fn ask(depth_or_none: Option<u32>) -> u32 {{ depth(&Query {{ {fields} }}) }}
            pub fn run() -> u32 {{ ask({given}) }}"
        )
    };
    assert_marked(&text("depth: depth_or_none", "Some(1)", "Some(2)", ""));
    assert_marked(&text("depth: depth_or_none", "Some(1)", "None", REPORTED));
    assert_marked(&text("..Default::default()", "Some(1)", "None", ""));
    assert_marked(&text("..Default::default()", "None", "Some(2)", REPORTED));
}

#[test]
fn a_none_for_a_constructor_says_nothing_of_its_other_calls() {
    assert_marked(
        "pub struct Volume { spec: Option<u32> }
        fn volume(spec: Option<u32>) -> Volume { Volume { spec } }
        pub fn empty() -> Volume { volume(None) }
        pub fn size() -> u32 { volume(Some(1)).spec.unwrap() }",
    );
}

#[test]
fn of_two_options_that_may_not_both_be_missing_one_may_stand_in_for_the_other() {
    assert_marked(
        "#[derive(serde::Deserialize)]
        pub struct Source { file: Option<u32>, url: Option<u32> }
        pub fn validate(it: &Source) -> Result<(), ()> {
            if it.file.is_none() && it.url.is_none() { return Err(()); }
            Ok(())
        }
        pub fn open(it: &Source) -> u32 {
            if it.file.is_some() { 0 } else { it.url.unwrap() } //~pedantic unchecked_optional
        }",
    );
}

fn check_maker(maker: &str, marker: &str) {
    assert_marked(&format!(
        "#[derive(serde::Deserialize)]
        pub struct Query {{ depth: Option<u32> }}
        pub struct Form {{ pub levels: Option<u32>, pub queries: Vec<Query> }}
        fn query(depth: Option<u32>) -> Query {{ Query {{ depth }} }}
        fn depth(query: &Query) -> u32 {{ query.depth.unwrap() }} {marker}
        {maker}"
    ));
}

#[test]
fn a_constructor_gives_what_this_call_has_given_it() {
    check_maker("pub fn run(form: &Form) -> u32 { depth(&query(form.levels)) }", REPORTED);
    check_maker("pub fn run() -> u32 { depth(&query(None)) }", REPORTED);
    check_maker("pub fn run(form: &Form) -> u32 { depth(&query(form.levels.or(Some(1)))) }", "");
    let checked = "if form.levels.is_some() { depth(&query(form.levels)); }";
    check_maker(&format!("pub fn run(form: &Form) {{ {checked} }}"), "");
}

#[test]
fn what_a_callee_adds_to_a_list_or_gives_to_a_closure_is_not_built_here() {
    check_maker(
        "fn add<'a>(form: &'a Form, all: &mut Vec<&'a Query>) { all.extend(&form.queries) }
        fn all(form: &Form) -> Vec<&Query> { let mut all = vec![]; add(form, &mut all); all }
        pub fn run(form: &Form) { for query in all(form) { depth(query); } }",
        REPORTED,
    );
    check_maker(
        "fn each(mut visit: impl FnMut(Query)) { visit(store::next()) }
        pub fn run() { each(|query| { depth(&query); }) }",
        REPORTED,
    );
}

#[test]
fn a_derived_validator_checks_what_its_attributes_say() {
    let text = |key, marker| {
        format!(
            "#[derive(serde::Deserialize, validator::Validate)]
            pub struct Site {{ #[validate({key})] port: Option<u16> }}
            pub fn port(site: &Site) -> Result<u16, validator::ValidationErrors> {{
                site.validate()?;
                Ok(site.port.unwrap()) {marker}
            }}"
        )
    };
    assert_marked(&text("required", ""));
    assert_marked(&text("range(min = 1)", REPORTED));
}

#[test]
fn a_transposed_option_may_still_be_none_after_the_question_mark() {
    assert_marked(
        "#[derive(serde::Deserialize)]
        pub struct Site { port: Option<String> }
        fn parse(port: &str) -> Result<u16, ()> { port.parse().map_err(drop) }
        pub fn port(site: &Site) -> Result<usize, ()> {
            let _port = site.port.as_deref().map(parse).transpose()?;
            Ok(site.port.as_ref().unwrap().len()) //~ unchecked_optional
        }",
    );
}

#[test]
fn a_new_queue_says_nothing_about_what_is_added_later() {
    let text = |test, marker| {
        format!(
            "#[derive(serde::Deserialize)]
            pub struct Job {{ owner: Option<u16> }}
            struct Queue {{ jobs: Vec<Job> }}
            impl Queue {{
                fn new() -> Self {{ Queue {{ jobs: Vec::new() }} }}
                fn add(&mut self, job: Job) {{ if {test} {{ self.jobs.push(job) }} }}
            }}
            fn owner(job: &Job) -> u16 {{ job.owner.unwrap() }} {marker}
            pub fn run(job: Job) {{
                let mut queue = Queue::new();
                queue.add(job);
                for job in &queue.jobs {{ owner(job); }}
            }}"
        )
    };
    assert_marked(&text("job.owner.is_some()", ""));
    assert_marked(&text("self.jobs.len() < 9", REPORTED));
}

#[test]
fn a_caller_that_starts_with_none_must_set_the_field_on_every_path() {
    let text = |test, marker| {
        format!(
            "#[derive(serde::Deserialize)]
            pub struct Edit {{ name: Option<u16>, size: Option<u16> }}
            fn apply(edit: Edit) -> u16 {{ edit.name.unwrap() }} {marker}
            pub fn run(words: &[u16]) {{
                let mut edit = Edit {{ name: None, size: None }};
                for &word in words {{
                    if word > 9 {{ edit.name = Some(word) }} else {{ edit.size = Some(word) }}
                }}
                if {test} {{ apply(edit); }}
            }}"
        )
    };
    assert_marked(&text("edit.name.is_some()", ""));
    assert_marked(&text("edit.name.is_some() || edit.size.is_some()", REPORTED));
}

#[test]
fn an_assignment_counts_if_what_it_gives_is_some() {
    let text = |assignment, marker| {
        format!(
            "#[derive(serde::Deserialize)]
            pub struct Site {{ port: Option<u16> }}
            fn usual() -> Option<u16> {{ Some(80) }}
            const USUAL: Option<u16> = Some(80);
            fn pick() -> Result<Option<u16>, ()> {{ Ok(Some(80)) }}
            fn find(word: &str) -> Result<Option<u16>, ()> {{ Ok(word.parse().ok()) }}
            pub fn port(site: &mut Site, other: Site, word: &str) -> Result<u16, ()> {{
                {assignment};
                Ok(site.port.unwrap()) {marker}
            }}"
        )
    };
    assert_marked(&text("site.port = usual()", ""));
    assert_marked(&text("site.port = USUAL", ""));
    assert_marked(&text("site.port = pick()?", ""));
    assert_marked(&text("site.port = settings::port().or(Some(80))", ""));
    let tested = "let it = word.parse().ok(); if it.is_none() { return Err(()) } site.port = it";
    assert_marked(&text(tested, ""));
    assert_marked(&text("site.port = other.port.or(Some(80))", ""));
    assert_marked(&text("*site = Site { port: Some(80) }", ""));
    assert_marked(&text("site.port = word.parse().ok()", REPORTED));
    assert_marked(&text("site.port = site.port.or(other.port)", REPORTED));
    assert_marked(&text("site.port = find(word)?", REPORTED));
    assert_marked(&text("*site = other", REPORTED));
}

#[test]
fn a_maker_counts_if_what_it_stores_is_some() {
    let text = |port, marker| {
        format!(
            "#[derive(serde::Deserialize)]
            pub struct Site {{ port: Option<u16> }}
            fn site(word: &str, port: Option<u16>) -> Site {{ Site {{ port: {port} }} }}
            fn port(site: &Site) -> u16 {{ site.port.unwrap() }} {marker}
            pub fn run(word: &str) -> u16 {{ port(&site(word, Some(80))) }}"
        )
    };
    assert_marked(&text("port", ""));
    assert_marked(&text("word.parse().ok().or(port)", ""));
    assert_marked(&text("word.parse().ok()", REPORTED));
}

#[test]
fn a_call_that_does_without_the_option_is_no_check() {
    let text = |call, marker| {
        format!(
            "#[derive(serde::Deserialize)]
            pub struct Site {{ name: Option<String> }}
            fn demand(name: &Option<String>) -> std::io::Result<()> {{
                if name.is_none() {{ return Err(std::io::ErrorKind::NotFound.into()) }}
                Ok(())
            }}
            fn admit(name: &Option<String>) -> std::io::Result<()> {{
                if let Some(name) = name {{ std::fs::metadata(name)?; }}
                Ok(())
            }}
            pub fn name(site: Site) -> std::io::Result<String> {{
                {call};
                Ok(site.name.unwrap()) {marker}
            }}"
        )
    };
    assert_marked(&text("demand(&site.name)?", ""));
    assert_marked(&text("checks::present(&site.name)?", ""));
    assert_marked(&text("checks::all(&[(\"name\", site.name.is_some())])?", ""));
    assert_marked(&text("admit(&site.name)?", REPORTED));
    assert_marked(&text("trace_scope!(format!(\"{:?}\", site.name))", REPORTED));
    let written = "std::fs::write(\"name\", site.name.as_deref().unwrap_or(\"none\"))?";
    assert_marked(&text(written, REPORTED));
}

#[test]
fn a_string_beside_the_field_is_a_tag_and_a_flag_is_not() {
    let text = |test, marker| {
        format!(
            "#[derive(serde::Deserialize)]
            pub struct Reply {{ kind: String, is_fresh: bool, code: Option<u16> }}
            pub fn code<'de, D: serde::Deserializer<'de>>(text: D) -> Result<u16, D::Error> {{
                let reply: Reply = serde::Deserialize::deserialize(text)?;
                Ok(if {test} {{ reply.code.unwrap() }} else {{ 0 }}) {marker}
            }}"
        )
    };
    assert_marked(&text("reply.kind == \"error\"", PEDANTIC));
    assert_marked(&text("reply.kind.starts_with(\"error\")", PEDANTIC));
    assert_marked(&text("reply.kind != \"\"", REPORTED));
    assert_marked(&text("reply.is_fresh", REPORTED));
}

#[test]
fn a_derived_setter_has_the_name_of_its_field() {
    let text = |call, marker| {
        format!(
            "pub struct Builder {{ pub ports: Option<u16>, pub name: Option<u16> }}
            pub fn ports(builder: &mut Builder) -> u16 {{
                if builder.ports.is_none() {{ builder.{call}(80); }}
                builder.ports.unwrap() {marker}
            }}"
        )
    };
    assert_marked(&text("ports", ""));
    assert_marked(&text("name", REPORTED));
}

#[test]
fn a_loader_fills_what_another_function_has_parsed_for_it() {
    let text = |field, marker| {
        format!(
            "#[derive(serde::Deserialize)]
            pub struct Site {{ port: Option<u16>, size: Option<u16> }}
            fn parse<'de, D: serde::Deserializer<'de>>(file: D) -> Result<Site, D::Error> {{
                serde::Deserialize::deserialize(file)
            }}
            pub fn load<'de, D: serde::Deserializer<'de>>(file: D) -> Result<Site, D::Error> {{
                let mut site = parse(file)?;
                site.{field} = Some(site.{field}.unwrap_or(80));
                Ok(site)
            }}
            pub fn port(site: &Site) -> u16 {{ site.port.unwrap() }} {marker}"
        )
    };
    assert_marked(&text("port", ""));
    assert_marked(&text("size", REPORTED));
}

#[test]
fn a_callee_that_copies_a_parsed_option_does_not_set_it() {
    let program = |stored, marker| {
        format!(
            "#[derive(serde::Deserialize)]
            pub struct Login {{ proxy: Option<u16> }}
            fn reload(login: &mut Login, text: &str) {{
                let saved: Login = serde_json::from_str(text).unwrap();
                login.proxy = {stored};
            }}
            pub fn proxy(login: &mut Login, text: &str) -> u16 {{
                reload(login, text);
                login.proxy.unwrap() {marker}
            }}"
        )
    };
    assert_marked(&program("saved.proxy", "//~ unchecked_optional"));
    assert_marked(&program("saved.proxy.or(Some(80))", ""));
}

#[test]
fn the_maker_of_a_trait_object_does_not_answer_for_the_settings_inside() {
    assert_marked(
        "#[derive(serde::Deserialize)]
        pub struct Settings { url: Option<String> }
        pub trait Source { fn open(&self) -> usize; }
        pub struct Remote { settings: Settings }
        pub fn remote(settings: Settings) -> Box<dyn Source> { Box::new(Remote { settings }) }
        fn dial(settings: &Settings) -> usize {
            settings.url.as_ref().unwrap().len() //~ unchecked_optional
        }
        impl Source for Remote { fn open(&self) -> usize { dial(&self.settings) } }
        struct Pipe { source: Box<dyn Source> }
        impl Pipe { fn run(&self) -> usize { self.source.open() } }
        pub fn start(registry: &Registry) -> usize { Pipe { source: registry.build() }.run() }",
    );
}

#[test]
fn the_value_of_a_protobuf_enum_is_no_optional_field() {
    assert_marked(
        "use protobuf::descriptor::field_descriptor_proto::Type;
        pub fn kind(kind: protobuf::EnumOrUnknown<Type>) -> Type {
            kind.enum_value().unwrap()
        }",
    );
}

#[test]
fn the_test_of_take_if_holds_for_what_it_gives() {
    let text = |test, marker| {
        format!(
            "pub struct Disk {{ pub spec: Option<u32> }}
            pub fn size(mut disk: Option<&Disk>) -> u32 {{
                let Some(disk) = disk.take_if(|it| it.spec.{test}()) else {{ return 0 }};
                disk.spec.unwrap() {marker}
            }}"
        )
    };
    assert_marked(&text("is_some", ""));
    assert_marked(&text("is_none", "//~ unchecked_optional"));
}

#[test]
fn a_comparison_with_a_variant_is_a_match_on_that_field() {
    let text = |test, marker| {
        format!(
            "#[derive(serde::Deserialize, PartialEq)]
            enum Status {{ New, Upgrade }}
            #[derive(serde::Deserialize)]
            struct Package {{ status: Status, size: u32, old: Option<u32> }}
            pub fn show(text: &str) {{
                let package: Package = serde_json::from_str(text).unwrap();
                if {test} {{
                    package.old.unwrap(); {marker}
                }}
            }}"
        )
    };
    assert_marked(&text("package.status == Status::Upgrade", PEDANTIC));
    assert_marked(&text("package.size == 3", REPORTED));
}

#[test]
fn a_lazy_static_keeps_what_its_initializer_has_parsed() {
    for (made, marker) in [
        ("serde_json::from_reader(std::io::stdin()).unwrap()", "//~ unchecked_optional"),
        (
            r#"serde_json::from_str(&std::fs::read_to_string("peer.json").unwrap()).unwrap()"#,
            "//~ unchecked_optional",
        ),
        ("Peer { host: Some(String::new()) }", ""),
        (r##"serde_json::from_str(r#"{"host": "a"}"#).unwrap()"##, ""),
    ] {
        assert_marked(&format!(
            "#[derive(serde::Deserialize)]
            struct Peer {{ host: Option<String> }}
            fn load() -> Peer {{ {made} }}
            static PEER: std::sync::LazyLock<Peer> = std::sync::LazyLock::new(|| load());
            pub fn host() -> String {{ PEER.host.clone().unwrap() }} {marker}"
        ));
    }
}

#[test]
fn a_repeated_field_of_a_request_is_still_the_clients_as_a_vec() {
    assert_marked(
        "pub struct Batch { pub origin: protobuf::SingularPtrField<String>, pub unknown_fields: u8 }
        pub struct ExportRequest { pub batches: protobuf::RepeatedField<Batch>, pub unknown_fields: u8 }
        fn store(batches: Vec<Batch>) {
            for batch in batches { batch.origin.unwrap(); } //~ unchecked_optional
        }
        struct Sink;
        impl vendor::Collector for Sink {
            fn export(&mut self, request: ExportRequest) { store(request.batches.into_vec()) }
        }",
    );
}

#[test]
fn a_default_is_filled_in_a_once_cell_or_a_section() {
    assert_marked(
        "use std::sync::OnceLock;
        #[derive(serde::Deserialize)]
        pub struct Cfg {
            pub host: Option<String>,
        }
        static CFG: OnceLock<Cfg> = OnceLock::new();
        fn cfg() -> &'static Cfg {
            CFG.get_or_init(|| {
                let mut c: Cfg = serde_json::from_reader(std::io::stdin()).unwrap();
                if c.host.is_none() {
                    c.host = Some(\"h\".into());
                }
                c
            })
        }
        pub fn host() -> String {
            cfg().host.clone().unwrap()
        }",
    );
    assert_marked(
        "#[derive(serde::Deserialize)]
        pub struct File {
            server: Server,
        }
        #[derive(serde::Deserialize)]
        pub struct Server {
            port: Option<u16>,
        }
        pub fn load(t: &str) -> serde_json::Result<Server> {
            let f: File = serde_json::from_str(t)?;
            let mut s = f.server;
            if s.port.is_none() {
                s.port = Some(80);
            }
            Ok(s)
        }
        pub fn port(s: &Server) -> u16 {
            s.port.unwrap()
        }",
    );
}

#[test]
fn a_maker_that_sets_a_field_from_a_lookup_may_leave_it_out() {
    assert_marked(
        "use serde::Deserialize;
        use std::collections::HashMap;
        #[derive(Deserialize, Default)]
        pub struct Query {
            pub text: String,
            pub land: Option<String>,
        }
        fn read(given: &HashMap<String, String>) -> Query {
            let mut query = Query { text: String::new(), ..Default::default() };
            if let Some(land) = given.get(\"land\") {
                query.land = Some(land.clone());
            }
            query
        }
        pub fn run(given: &HashMap<String, String>) -> usize {
            search(read(given))
        }
        fn search(query: Query) -> usize {
            query.land.unwrap().len() //~ unchecked_optional
        }",
    );
    assert_marked(
        "use serde::Deserialize;
        use std::collections::HashMap;
        #[derive(Deserialize, Default)]
        pub struct Query {
            pub text: String,
            pub land: Option<String>,
        }
        fn read(given: &HashMap<String, String>) -> Query {
            let mut query = Query { text: String::new(), land: None };
            if let Some(land) = given.get(\"land\") {
                query.land = Some(land.clone());
            }
            query
        }
        pub fn run(given: &HashMap<String, String>) -> usize {
            search(read(given))
        }
        fn search(query: Query) -> usize {
            query.land.unwrap().len() //~ unchecked_optional
        }",
    );
}

#[test]
fn parsed_input_stays_input_when_it_is_chosen_and_kept() {
    assert_marked(
        "use serde::Deserialize;
        #[derive(Deserialize, Default)]
        pub struct Plan {
            pub length: u32,
            pub level: Option<u32>,
        }
        pub struct Maker {
            plan: Option<Plan>,
            text: Option<String>,
        }
        impl Maker {
            pub fn run(&mut self) -> u32 {
                let plan = if let Some(text) = &self.text {
                    let mut plan: Plan = serde_json::from_str(text).unwrap();
                    if plan.length == 0 {
                        plan.length = 1;
                    }
                    plan
                } else {
                    Plan { length: 1, level: Some(2) }
                };
                self.plan = Some(plan);
                if let Some(plan) = self.plan.as_mut() {
                    level(plan)
                } else {
                    0
                }
            }
        }
        fn level(plan: &Plan) -> u32 {
            plan.level.unwrap() //~ unchecked_optional
        }",
    );
}

#[test]
fn a_copy_that_is_filled_and_dropped_fills_nothing() {
    assert_marked(
        "use serde::Deserialize;
        #[derive(Deserialize, Default, Clone)]
        pub struct Item {
            pub path: Option<String>,
            pub name: String,
        }
        #[derive(Deserialize, Default, Clone)]
        pub struct Cfg {
            pub items: Vec<Item>,
            pub host: Option<String>,
            pub port: Option<u16>,
        }
        pub fn load(t: &str) -> serde_json::Result<Cfg> {
            let c: Cfg = serde_json::from_str(t)?;
            let mut shown = c.clone();
            if shown.port.is_none() {
                shown.port = Some(80);
            }
            println!(\"{:?}\", shown.port);
            Ok(c)
        }
        pub fn port(s: &Cfg) -> u16 {
            s.port.unwrap() //~ unchecked_optional
        }",
    );
}

#[test]
fn an_override_on_the_way_from_a_parser_is_no_check() {
    assert_marked(
        "use serde::Deserialize;
        #[derive(Deserialize, Default, Clone)]
        pub struct Cfg {
            pub host: Option<String>,
            pub port: Option<u16>,
        }
        fn cfg() -> Cfg {
            let mut c: Cfg = serde_json::from_reader(std::io::stdin()).unwrap();
            if let Ok(h) = std::env::var(\"HOST\") {
                c.host = Some(h);
            }
            c
        }
        pub fn host() -> String {
            cfg().host.clone().unwrap() //~ unchecked_optional
        }",
    );
    assert_marked(
        "use serde::Deserialize;
        #[derive(Deserialize, Default, Clone)]
        pub struct Item {
            pub path: Option<String>,
            pub name: String,
        }
        #[derive(Deserialize, Default, Clone)]
        pub struct Cfg {
            pub items: Vec<Item>,
            pub host: Option<String>,
            pub port: Option<u16>,
        }
        static CFG: std::sync::OnceLock<Cfg> = std::sync::OnceLock::new();
        fn cfg() -> &'static Cfg {
            CFG.get_or_init(|| {
                let mut c: Cfg = serde_json::from_reader(std::io::stdin()).unwrap();
                if let Ok(h) = std::env::var(\"HOST\") {
                    c.host = Some(h);
                }
                c
            })
        }
        pub fn host() -> String {
            cfg().host.clone().unwrap() //~ unchecked_optional
        }",
    );
}

#[test]
fn a_handler_of_the_programs_own_trait_is_no_conversion() {
    assert_marked(
        "use serde::{Deserialize, Serialize};
        #[derive(Serialize, Deserialize)]
        pub struct Request {
            pub user: Option<String>,
        }
        pub trait Handler {
            fn handle(&self, req: Request) -> String;
        }
        pub struct Greeter;
        impl Handler for Greeter {
            fn handle(&self, req: Request) -> String {
                req.user.unwrap() //~ unchecked_optional
            }
        }
        pub fn encode(user: String) -> String {
            serde_json::to_string(&Request { user: Some(user) }).unwrap()
        }
        pub fn serve(h: &dyn Handler, line: &str) -> Option<String> {
            Some(h.handle(serde_json::from_str(line).ok()?))
        }",
    );
}

#[test]
fn an_assignment_whose_other_arm_leaves_is_no_override() {
    assert_marked(
        "#[derive(serde::Deserialize, Clone)]
        pub struct Cfg {
            pub host: Option<String>,
            pub port: Option<u16>,
        }
        fn cfg() -> Option<Cfg> {
            let mut c: Cfg = serde_json::from_reader(std::io::stdin()).unwrap();
            match std::env::var(\"HOST\") {
                Ok(h) => c.host = Some(h),
                Err(_) => return None,
            }
            Some(c)
        }
        pub fn host() -> Option<String> {
            Some(cfg()?.host.clone().unwrap())
        }",
    );
}

#[test]
fn a_file_that_a_helper_compiles_in_is_no_input() {
    assert_marked(
        "#[derive(serde::Deserialize)]
        struct Settings {
            port: Option<u16>,
        }
        fn preset() -> &'static str {
            std::str::from_utf8(include_bytes!(\"preset.toml\")).unwrap()
        }
        pub fn port() -> u16 {
            let text = preset().to_string();
            let settings: Settings = toml::from_str(text.as_ref()).unwrap();
            settings.port.unwrap()
        }",
    );
}

#[test]
fn a_file_that_is_only_the_fallback_leaves_the_input() {
    assert_marked(
        "use std::sync::{Arc, Mutex};
        use std::thread;
        #[derive(serde::Deserialize)]
        pub struct Conf {
            port: Option<u16>,
        }
        fn text() -> &'static str {
            static TEXT: std::sync::OnceLock<String> = std::sync::OnceLock::new();
            TEXT.get_or_init(|| {
                std::fs::read_to_string(\"app.json\")
                    .unwrap_or_else(|_| include_str!(\"../Cargo.toml\").to_string())
            })
        }
        pub fn port() -> u16 {
            let c: Conf = serde_json::from_str(text()).unwrap();
            c.port.unwrap() //~ unchecked_optional
        }",
    );
}
