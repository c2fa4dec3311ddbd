//! Which functions count as having checked a field of the input.

use crate::support::check::findings;
use crate::support::markers::{assert_marked, assert_markers};
use crate::support::sources::Sources;

const PEDANTIC: &str = "//~pedantic unchecked_optional";
const FOUND: &str = "//~ unchecked_optional";

fn assert_port(marker: &str, rest: &str) {
    assert_marked(&format!(
        "#[derive(serde::Deserialize)]
        pub struct Config {{ pub port: Option<u16> }}
        fn port(config: &Config) -> u16 {{
            config.port.unwrap() {marker}
        }}
        {rest}"
    ));
}

const VALIDATOR: &str = "impl Config {
    fn has_port(&self) -> Result<(), String> {
        if self.port.is_none() { return Err(String::new()) }
        Ok(())
    }
    fn validate(&self) -> Result<(), String> { self.has_port()?; Ok(()) }
}";

#[test]
fn a_callee_that_leaves_by_a_question_mark_has_checked_only_if_it_succeeds() {
    let run = |call| {
        format!(
            "{VALIDATOR}
            pub fn run(config: &Config) -> Result<u16, Error> {{ {call}; Ok(port(config)) }}"
        )
    };
    assert_port("", &run("config.validate()?"));
    assert_port("", &run("config.validate().map_err(Error::new)?"));
    assert_port("", &run("config.validate().change_context(Error)?"));
    assert_port(FOUND, &run("let _ = config.validate()"));
}

#[test]
fn a_getter_that_may_find_nothing_is_no_check() {
    assert_port(
        FOUND,
        "fn next_port(config: &Config) -> Option<u16> { Some(config.port? + 1) }
        fn title(config: &Config) -> String {
            if let Some(port) = next_port(config) { port.to_string() } else { String::new() }
        }
        pub fn run(config: &Config) -> (String, u16) { (title(config), port(config)) }",
    );
}

#[test]
fn picking_a_variant_says_nothing_of_the_fields_in_it() {
    assert_port(
        FOUND,
        "pub enum Answer { Found(Config), Missing }
        fn found(answer: Answer) -> Result<Config, ()> {
            match answer { Answer::Found(config) => Ok(config), Answer::Missing => Err(()) }
        }
        pub fn run(answer: Answer) -> Result<u16, ()> { Ok(port(&found(answer)?)) }",
    );
}

#[test]
fn a_derived_default_has_the_written_defaults_of_its_fields() {
    let run = |default| {
        format!(
            "impl Default for Config {{ fn default() -> Self {{ Config {{ port: {default} }} }} }}
            #[derive(Default)]
            pub struct Builder {{ config: Config }}
            impl Builder {{
                fn new() -> Self {{ Self::default() }}
                fn build(self) -> Config {{ self.config }}
            }}
            pub fn run() -> u16 {{ port(&Builder::new().build()) }}"
        )
    };
    assert_port(FOUND, &run("None"));
    assert_port("", &run("Some(80)"));
}

#[test]
fn a_failed_test_of_the_value_says_nothing_of_its_presence() {
    let run = |test| {
        format!(
            "pub fn run(config: &Config) -> u16 {{
                if {test} {{ return 0 }}
                port(config)
            }}"
        )
    };
    assert_port(FOUND, &run("config.port.is_some_and(|port| port < 1024)"));
    assert_port("", &run("!config.port.is_some_and(|port| port < 1024)"));
}

#[test]
fn filling_a_copy_leaves_the_original_as_it_was() {
    let run = |copy| {
        format!(
            "impl Clone for Config {{ fn clone(&self) -> Self {{ Config {{ port: self.port }} }} }}
            fn complete(config: &mut Config) {{
                let full = {copy};
                if full.port.is_none() {{ full.port = Some(80); }}
            }}
            pub fn run(mut config: Config) -> u16 {{ complete(&mut config); port(&config) }}"
        )
    };
    assert_port(FOUND, &run("&mut config.clone()"));
    assert_port("", &run("config"));
}

#[test]
fn a_helper_may_drop_the_elements_that_lack_the_field() {
    let run = |test| {
        format!(
            "fn thin(configs: &mut Vec<Config>) {{ configs.retain(|config| {test}); }}
            pub fn run(mut configs: Vec<Config>) {{
                thin(&mut configs);
                for config in &configs {{ port(config); }}
            }}"
        )
    };
    assert_port("", &run("config.port.is_some()"));
    assert_port(FOUND, &run("config.port != Some(0)"));
}

#[test]
fn a_getter_hands_on_where_its_field_comes_from() {
    assert_marked(
        "use k8s_openapi::api::core::v1::{Node, Taint};
        fn taints(node: &Node) -> Option<&Vec<Taint>> { node.spec.as_ref()?.taints.as_ref() }
        pub fn count(node: &Node) -> usize {
            taints(node).unwrap().len() //~ unchecked_optional
        }",
    );
}

#[test]
fn a_build_script_fails_by_panicking() {
    let text = |marker| {
        format!(
            "#[derive(serde::Deserialize)]
            struct Package {{ name: Option<String> }}
            fn name(text: &str) -> String {{
                let package: Package = toml::from_str(text).unwrap();
                package.name.unwrap() {marker}
            }}
            pub fn main() {{ for line in std::io::stdin().lines() {{ name(&line.unwrap()); }} }}"
        )
    };
    let sources = Sources::library(2024, &text(FOUND))
        .with("build.rs", &text("//~pedantic unchecked_optional"));
    assert_markers(&sources, &Default::default(), true);
}

#[test]
fn the_items_of_an_unwrapped_list_are_a_hazard_of_their_own() {
    assert_marked(
        "pub fn secrets(spec: &k8s_openapi::api::core::v1::PodSpec) {
            let volumes = spec.volumes.as_ref().unwrap(); //~ unchecked_optional
            for volume in volumes {
                let secret = volume.secret.as_ref().unwrap(); //~ unchecked_optional
                secret.secret_name.as_ref().unwrap();
            }
        }",
    );
}

#[test]
fn a_field_that_a_callee_puts_into_some_is_not_called_optional() {
    let message = |result| {
        let text = format!(
            "use k8s_openapi::api::core::v1::Node;
            fn find(node: &Node) -> Option<&String> {{
                let first = node.status.as_ref()?.addresses.as_ref()?.first()?;
                {result}
            }}
            pub fn show(node: &Node) -> usize {{ find(node).unwrap().len() }}"
        );
        findings(&Sources::library(2024, &text)).remove(0).finding.message
    };
    assert!(message("Some(&first.address)").starts_with("the result of `find` is unwrapped"));
    assert!(message("first.zone.as_ref()").contains("zone` is unwrapped"));
}

#[test]
fn a_validator_can_answer_with_a_list_of_complaints() {
    for (test, marker) in [("self.host.is_none()", ""), ("self.port == 0", FOUND)] {
        assert_marked(&format!(
            "#[derive(serde::Deserialize)]
            pub struct Peer {{ host: Option<String>, port: u16 }}
            impl Peer {{
                fn faults(&self) -> Vec<&'static str> {{
                    let mut faults = Vec::new();
                    if {test} {{ faults.push(\"unreachable\"); }}
                    faults
                }}
            }}
            pub fn host(text: &str) -> Option<String> {{
                let peer: Peer = serde_json::from_str(text).ok()?;
                if !peer.faults().is_empty() {{ return None; }}
                Some(peer.host.unwrap()) {marker}
            }}"
        ));
    }
}

#[test]
fn an_earlier_pass_can_validate_fill_or_pick_the_elements() {
    for (pass, picked, marker) in [
        ("peers.iter().try_for_each(|it| it.check())?;", "", ""),
        ("peers.iter().try_for_each(|it| it.check()).ok_or(()).ok()?;", "", ""),
        ("let _ = peers.iter().try_for_each(|it| it.check());", "", FOUND),
        ("peers.iter().skip(1).try_for_each(|it| it.check())?;", "", FOUND),
        ("peers.iter().for_each(|it| { it.check(); });", "", FOUND),
        ("for peer in &mut peers { peer.host.get_or_insert_default(); }", "", ""),
        ("for peer in peers.iter_mut().skip(1) { peer.host.get_or_insert_default(); }", "", FOUND),
        ("", ".filter_map(|it| if it.host.is_some() { Some(it) } else { None })", ""),
        ("", ".filter_map(|it| if it.port > 0 { Some(it) } else { None })", FOUND),
    ] {
        assert_marked(&format!(
            "#[derive(serde::Deserialize)]
            pub struct Peer {{ host: Option<String>, port: u16 }}
            impl Peer {{
                fn check(&self) -> Option<()> {{ if self.host.is_none() {{ None }} else {{ Some(()) }} }}
            }}
            pub fn size(text: &str) -> Option<usize> {{
                let mut peers: Vec<Peer> = serde_json::from_str(text).ok()?;
                {pass}
                Some(peers.iter(){picked}.map(|it| it.host.as_ref().unwrap().len()).sum()) {marker}
            }}"
        ));
    }
}

#[test]
fn a_getter_with_a_default_can_test_its_field() {
    for (test, marker) in
        [("pod.finalizers()", ""), ("!pod.finalizers()", FOUND), ("pod.labels()", FOUND)]
    {
        assert_marked(&format!(
            "use kube::ResourceExt;
            pub fn count(pod: &k8s_openapi::api::core::v1::Pod) -> usize {{
                if {test}.is_empty() {{ return 0; }}
                pod.metadata.finalizers.as_ref().unwrap().len() {marker}
            }}"
        ));
    }
    for (getter, marker) in [("city", ""), ("street", FOUND)] {
        assert_marked(&format!(
            "#[derive(prost::Message)]
            pub struct Move {{
                #[prost(string, optional, tag = \"1\")] pub city: Option<String>,
                #[prost(string, optional, tag = \"2\")] pub street: Option<String>,
            }}
            pub fn city(bytes: &[u8]) -> String {{
                let request = Move::decode(bytes).unwrap();
                if request.{getter}().is_empty() {{ return String::new(); }}
                request.city.unwrap() {marker}
            }}"
        ));
    }
}

#[test]
fn the_getter_of_an_oci_spec_gives_the_option_itself() {
    assert_marked(
        "pub fn count(spec: &oci_spec::runtime::Spec) -> usize {
            if spec.annotations().clone().unwrap_or_default().contains_key(\"quiet\") {
                println!();
            }
            spec.annotations().as_ref().unwrap().len() //~ unchecked_optional
        }",
    );
}

#[test]
fn a_pass_that_only_judges_the_fields_that_are_there_demands_none() {
    for (check, marker) in [
        ("if let Some(code) = &stop.code { code.parse::<u8>().map_err(drop)?; }", FOUND),
        (
            "if let Some(code) = &stop.code { code.parse::<u8>().ok(); } else { return Err(()); }",
            "",
        ),
        ("if stop.code.is_some() { continue; } return Err(());", ""),
    ] {
        assert_marked(&format!(
            "#[derive(serde::Deserialize)]
            pub struct Stop {{ code: Option<String> }}
            #[derive(serde::Deserialize)]
            pub struct Route {{ stops: Vec<Stop> }}
            fn inspect(route: &Route) -> Result<(), ()> {{
                for stop in &route.stops {{ {check} }}
                Ok(())
            }}
            fn print(stop: &Stop) {{ stop.code.as_ref().unwrap(); }} {marker}
            pub fn drive(route: &Route) -> Result<(), ()> {{
                inspect(route)?;
                for stop in &route.stops {{ print(stop); }}
                Ok(())
            }}"
        ));
    }
}

/// `helper` is given a `Trip`, and what follows `test` unwraps its `driver`.
fn assert_helper(helper: &str, test: &str, marker: &str) {
    assert_marked(&format!(
        "#[derive(serde::Deserialize)]
        pub struct Trip {{ driver: Option<String>, bus: Option<u8>, tram: Option<u8>, seats: u8 }}
        {helper}
        pub async fn name(trip: &Trip) -> Result<usize, ()> {{
            {test}
            Ok(trip.driver.as_ref().unwrap().len()) {marker}
        }}"
    ));
}

#[test]
fn the_answer_inside_a_result_tells_which_checks_have_run() {
    let helper = "fn is_full(trip: &Trip) -> Result<bool, ()> {
        if trip.seats > 0 { return Ok(false); }
        if trip.driver.is_none() { return Err(()); }
        Ok(true)
    }";
    assert_helper(helper, "if !is_full(trip)? { return Ok(0); }", "");
    assert_helper(helper, "if is_full(trip)? { return Ok(0); }", FOUND);
}

#[test]
fn a_helper_checks_nothing_if_any_option_will_do_or_if_it_passes_the_option_on() {
    let helper = "fn is_planned(it: &Trip) -> bool {
        it.driver.is_some() || it.bus.is_some() || it.tram.is_some() || it.seats > 0
    }";
    assert_helper(helper, "if !is_planned(trip) { return Ok(0); }", FOUND);
    let helper = "fn book(trip: &Trip) -> Result<(), ()> {
        let driver = match &trip.driver { Some(it) => Some(it.len()), None => None };
        depot::book(driver)?;
        Ok(())
    }";
    assert_helper(helper, "book(trip)?;", FOUND);
}

#[test]
fn a_future_that_never_ends_checks_nothing_for_the_one_beside_it() {
    assert_marked(
        "#[derive(serde::Deserialize)]
        pub struct Trip { driver: Option<String>, seats: u8 }
        async fn watch(trip: &Trip) { loop { depot::report(trip.seats).await; } }
        async fn greet(trip: &Trip) { trip.driver.as_ref().unwrap(); } //~ unchecked_optional
        pub async fn go(trip: &Trip) { tokio::join!(watch(trip), greet(trip)); }",
    );
}

#[test]
fn only_a_function_that_may_be_a_validator_speaks_for_a_field_elsewhere() {
    for (other, marker) in [
        (
            "fn admit(it: &Trip) -> Result<(), ()> { it.driver.as_ref().ok_or(())?; Ok(()) }",
            PEDANTIC,
        ),
        ("fn badge(it: &Trip) -> Result<String, ()> { Ok(it.driver.clone().ok_or(())?) }", FOUND),
    ] {
        assert_marked(&format!(
            "#[derive(serde::Deserialize, serde::Serialize)]
            pub struct Trip {{ driver: Option<String> }}
            pub fn sample() -> Trip {{ Trip {{ driver: Some(String::new()) }} }}
            pub {other}
            pub fn name(trip: Trip) -> String {{ trip.driver.unwrap() }} {marker}"
        ));
    }
}

#[test]
fn a_text_that_a_schema_calls_optional_may_be_missing_from_the_programs_own_request() {
    for (field, marker) in [("note", FOUND), ("seat", PEDANTIC)] {
        assert_marked(&format!(
            "#[derive(prost::Message)]
            pub struct Seat {{ #[prost(uint32, tag = \"1\")] pub row: u32 }}
            #[derive(prost::Message)]
            pub struct BookRequest {{
                #[prost(string, optional, tag = \"1\")] pub note: Option<String>,
                #[prost(message, optional, tag = \"2\")] pub seat: Option<Seat>,
            }}
            pub async fn ask(mut client: outside::Client, note: String, seat: Seat) {{
                client.book(BookRequest {{ note: Some(note), seat: Some(seat) }}).await;
            }}
            pub struct Office;
            impl outside::Booking for Office {{
                async fn book(&self, request: tonic::Request<BookRequest>) {{
                    request.into_inner().{field}.unwrap(); {marker}
                }}
            }}"
        ));
    }
}
