//! Which outcome of a test speaks for an option, and where its type is known to be outside data.

use crate::support::markers::assert_marked;

const MARKER: &str = "//~ unchecked_optional";

/// `steps` come before an unwrap of `secret.type_`, in a function that returns a `Result`.
fn assert_unwrap(helpers: &str, steps: &str, marker: &str) {
    assert_marked(&format!(
        "use k8s_openapi::api::core::v1::*;
        use tracing::*;
        {helpers}
        pub fn kind(secret: &Secret) -> Result<String, String> {{
            {steps}
            Ok(secret.type_.clone().unwrap()) {marker}
        }}"
    ));
}

#[test]
fn the_outcome_that_none_gives_is_no_proof() {
    for (test, is_true_of_none) in [
        ("secret.type_.as_deref() == Some(\"tls\")", false),
        ("secret.type_ != Some(String::new())", true),
        ("secret.type_.as_ref().map_or(true, |it| it.is_empty())", true),
        ("secret.type_.as_ref().map(|it| it.is_empty()).unwrap_or(false)", false),
    ] {
        for leaves_if in [true, false] {
            let not = if leaves_if { "" } else { "!" };
            let steps = format!("if {not}({test}) {{ return Err(String::new()); }}");
            assert_unwrap("", &steps, if leaves_if == is_true_of_none { "" } else { MARKER });
        }
    }
}

#[test]
fn a_helper_that_cannot_fail_checks_nothing() {
    let helper = "fn size(secret: &Secret) -> Result<Option<usize>, String> {
        Ok(secret.type_.as_ref().map(|it| it.len()))
    }";
    assert_unwrap(helper, "size(secret)?;", MARKER);
}

#[test]
fn a_complaint_may_be_an_option_or_be_counted() {
    let helper = "fn flaw(secret: &Secret) -> Option<String> {
        if secret.type_.is_none() { return Some(\"no type\".into()); }
        None
    }";
    assert_unwrap(helper, "if let Some(flaw) = flaw(secret) { return Err(flaw); }", "");
    assert_unwrap(helper, "if flaw(secret).is_none() { return Err(String::new()); }", MARKER);
    for (most, marker) in [(0, ""), (1, MARKER)] {
        let steps = format!(
            "let mut flaws = vec![];
            if secret.type_.is_none() {{ flaws.push(\"no type\"); }}
            if flaws.len() > {most} {{ return Err(flaws.concat()); }}"
        );
        assert_unwrap("", &steps, marker);
    }
}

#[test]
fn a_helper_checks_what_it_picks_or_is_named_for() {
    assert_marked(
        "use k8s_openapi::api::core::v1::Secret;
        fn typed(all: &[Secret]) -> Option<&Secret> { all.iter().find(|it| it.type_.is_some()) }
        fn demand(secret: &Secret) -> Result<(), ()> {
            if secret.type_.is_none() { return Err(()); }
            Ok(())
        }
        pub fn of_first(all: &[Secret]) -> Option<(String, usize)> {
            let first = typed(all)?;
            let kind = first.type_.clone().unwrap();
            Some((kind, first.data.as_ref().unwrap().len())) //~ unchecked_optional
        }
        pub fn of_all(all: &[Secret]) -> Result<Vec<String>, ()> {
            all.iter().try_for_each(demand)?;
            Ok(all.iter().map(|it| it.type_.clone().unwrap()).collect())
        }
        pub fn of_one(secret: &Secret) -> Result<String, ()> {
            demand(secret).map(|()| secret.type_.clone().unwrap())
        }",
    );
}

#[test]
fn an_option_is_followed_through_a_match_a_zip_and_a_result() {
    assert_marked(
        "use k8s_openapi::api::core::v1::Pod;
        pub fn address(pod: &Pod) -> String {
            let address = match &pod.status { Some(it) => it.pod_ip.clone(), None => None };
            address.unwrap() //~ unchecked_optional
        }
        pub fn numbered(pod: &Pod, number: Option<u32>) -> u32 {
            pod.metadata.labels.as_ref().zip(number).unwrap().1 //~ unchecked_optional
        }
        pub async fn labels(pods: kube::Api<Pod>, name: &str) -> kube::Result<usize> {
            let labels = pods.get(name).await.map(|pod| pod.metadata.labels)?;
            Ok(labels.unwrap().len()) //~ unchecked_optional
        }",
    );
}

#[test]
fn what_the_function_writes_out_or_fills_is_there() {
    assert_marked(
        "use k8s_openapi::api::core::v1::Pod;
        use kube::ResourceExt;
        pub fn filled(mut pod: Pod) -> usize {
            pod.labels_mut().insert(\"tier\".into(), \"web\".into());
            let notes = pod.metadata.annotations.unwrap(); //~ unchecked_optional
            pod.metadata.labels.unwrap().len() + notes.len()
        }
        pub fn written() -> serde_json::Result<usize> {
            use serde_json::{from_value, json};
            let pod: Pod = from_value(json!({\"metadata\": {\"labels\": {}}}))?;
            Ok(pod.metadata.labels.unwrap().len())
        }",
    );
}

#[test]
fn a_request_is_protobuf_data_however_its_type_comes_into_view() {
    for import in [
        "mod pb { tonic::include_proto!(\"shop\"); } use pb::{Order, shop_server::Shop};",
        "use shop_api::{shop_server::Shop, *};",
    ] {
        assert_marked(&format!(
            "{import}
            pub struct Till;
            impl Shop for Till {{
                async fn order(&self, request: tonic::Request<Order>) -> u32 {{
                    let Order {{ buyer, .. }} = request.get_ref();
                    buyer.as_ref().unwrap().id {MARKER}
                }}
            }}"
        ));
    }
}

#[test]
fn an_answer_in_ok_is_a_check() {
    assert_marked(
        "use serde::Deserialize;
        #[derive(Deserialize)] pub struct Cfg { name: Option<String> }
        fn named(c: &Cfg) -> Result<bool, String> { Ok(c.name.is_some()) }
        pub fn run(t: &str) -> Result<usize, String> {
            let c: Cfg = serde_json::from_str(t).unwrap();
            if named(&c)? { return Ok(c.name.unwrap().len()); }
            Ok(0)
        }",
    );
}

#[test]
fn a_pattern_that_another_field_fails_is_no_check() {
    assert_marked(
        "use k8s_openapi::api::core::v1::Secret;
        pub fn size(s: &Secret) -> usize {
            match (&s.data, &s.string_data) {
                (None, None) => 0,
                _ => s.data.as_ref().unwrap().len(), //~ unchecked_optional
            }
        }",
    );
}

#[test]
fn a_closure_on_another_value_is_no_check() {
    assert_marked(
        "pub struct N { pub ip: Option<u32> }
        pub fn same(a: &N, b: &N) -> bool {
            a.ip.is_some_and(|x| x == b.ip.unwrap()) //~ unchecked_optional
        }",
    );
}

#[test]
fn a_match_on_a_text_agrees_with_a_comparison() {
    assert_marked(
        "#[derive(serde::Deserialize)]
        pub struct Config { key: Option<String>, provider: String }
        pub fn key(text: &str) -> serde_json::Result<String> {
            let config: Config = serde_json::from_str(text)?;
            if config.key.is_none() && config.provider == \"remote\" {
                return Ok(String::new());
            }
            Ok(match config.provider.as_str() {
                \"remote\" => config.key.clone().unwrap(),
                _ => String::new(),
            })
        }",
    );
}

#[test]
fn a_provided_method_checks_through_the_getters_of_its_trait() {
    assert_marked(
        "pub trait Named {
            fn version(&self) -> Option<&str>;
            fn is_whole(&self) -> bool { self.version().is_some() }
        }
        #[derive(serde::Deserialize)]
        pub struct Package { version: Option<String>, release: Option<String> }
        impl Named for Package {
            fn version(&self) -> Option<&str> { self.version.as_deref() }
        }
        pub fn folder(package: &Package) -> String {
            assert!(package.is_whole());
            let version = package.version.clone().unwrap();
            version + package.release.as_ref().unwrap() //~ unchecked_optional
        }",
    );
}

#[test]
fn a_flattened_choice_keeps_its_test() {
    assert_marked(
        "#[derive(serde::Deserialize)]
        pub struct Tool { charges: Option<u32> }
        pub fn left(tool: &Tool, icon: Option<u32>) -> u32 {
            match tool.charges.is_some().then_some(icon).flatten() {
                Some(icon) => icon + tool.charges.unwrap(),
                None => 0,
            }
        }",
    );
}
