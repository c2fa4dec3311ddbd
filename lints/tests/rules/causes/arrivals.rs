//! The ways by which outside data gets to an unwrap.

use crate::support::markers::assert_marked;

#[test]
fn a_message_stays_one_in_a_helper() {
    assert_marked(
        "use tonic::{Request, Response, Status};
        use my_api::{svc_server::Svc, Req};
        fn handle(q: Req) {
            let _user = q.user.unwrap(); //~ unchecked_optional
        }
        pub struct S;
        #[tonic::async_trait]
        impl Svc for S {
            async fn m(&self, r: Request<Req>) -> Result<Response<()>, Status> {
                handle(r.into_inner());
                Ok(Response::new(()))
            }
        }",
    );
}

#[test]
fn settings_are_kept_in_a_once_cell() {
    assert_marked(
        "use std::sync::OnceLock;
        #[derive(serde::Deserialize)]
        pub struct Cfg { pub port: Option<u16> }
        static CFG: OnceLock<Cfg> = OnceLock::new();
        fn cfg() -> &'static Cfg {
            CFG.get_or_init(|| serde_json::from_reader(std::io::stdin()).unwrap())
        }
        pub fn port() -> u16 {
            cfg().port.unwrap() //~ unchecked_optional
        }",
    );
    assert_marked(
        "#[derive(serde::Deserialize)]
        pub struct Settings { port: Option<u16> }
        static SETTINGS: std::sync::OnceLock<Settings> = std::sync::OnceLock::new();
        pub fn load(text: &str) -> serde_json::Result<()> {
            let settings: Settings = serde_json::from_str(text)?;
            SETTINGS.set(settings).ok();
            Ok(())
        }
        pub fn port() -> Option<u16> {
            Some(SETTINGS.get()?.port.unwrap()) //~ unchecked_optional
        }",
    );
}

#[test]
fn objects_come_out_of_joins_streams_and_patterns() {
    assert_marked(
        "use k8s_openapi::api::core::v1::Secret;
        use kube::Api;
        pub async fn f(api: Api<Secret>, x: &str, y: &str) -> kube::Result<usize> {
            let (a, _b) = tokio::try_join!(api.get(x), api.get(y))?;
            Ok(a.data.unwrap().len()) //~ unchecked_optional
        }",
    );
    assert_marked(
        "use k8s_openapi::api::core::v1::Secret;
        use kube::Api;
        use futures::StreamExt;
        pub async fn f(api: Api<Secret>) -> kube::Result<()> {
            let list = api.list(&Default::default()).await?;
            futures::stream::iter(list).for_each_concurrent(4, |s| async move {
                println!(\"{}\", s.data.unwrap().len()); //~ unchecked_optional
            }).await;
            Ok(())
        }",
    );
    assert_marked(
        "use k8s_openapi::api::core::v1::Secret;
        use kube::Api;
        pub async fn f(api: Api<Secret>) -> kube::Result<usize> {
            let kube::api::ObjectList { items, .. } = api.list(&Default::default()).await?;
            Ok(items.into_iter().map(|s| s.data.unwrap().len()).sum()) //~ unchecked_optional
        }",
    );
    assert_marked(
        "use k8s_openapi::api::core::v1::Secret;
        use kube::runtime::{WatchStreamExt, watcher};
        pub async fn sizes(api: kube::Api<Secret>) -> usize {
            let secrets = watcher(api, Default::default()).applied_objects();
            let sizes = secrets.map_ok(|secret| secret.data.unwrap().len()); //~ unchecked_optional
            sizes.count().await
        }",
    );
}

#[test]
fn a_parser_is_named_or_implied() {
    assert_marked(
        "#[derive(serde::Deserialize)]
        pub struct Cfg { pub port: Option<u16> }
        pub fn f(t: &str) {
            for c in t.lines().flat_map(serde_json::from_str::<Cfg>) {
                println!(\"{}\", c.port.unwrap()); //~ unchecked_optional
            }
        }",
    );
    assert_marked(
        "#[derive(serde::Deserialize)]
        pub struct Cfg { pub port: Option<u16> }
        impl std::str::FromStr for Cfg {
            type Err = serde_json::Error;
            fn from_str(s: &str) -> Result<Self, Self::Err> { serde_json::from_str(s) }
        }
        pub fn f(t: &str) -> serde_json::Result<u16> {
            let c: Cfg = t.parse()?;
            Ok(c.port.unwrap()) //~ unchecked_optional
        }",
    );
    assert_marked(
        "use oci_spec::image::ImageManifest;
        pub fn f(p: &str) -> oci_spec::Result<usize> {
            let m = ImageManifest::from_file(p)?;
            Ok(m.annotations().as_ref().unwrap().len()) //~ unchecked_optional
        }",
    );
}

#[test]
fn a_secret_that_is_never_written_out_is_still_read_in() {
    assert_marked(
        "#[derive(serde::Serialize, serde::Deserialize)]
        pub struct Login {
            #[serde(skip_serializing)]
            password: Option<String>,
        }
        pub fn password(login: &Login) -> &str {
            login.password.as_ref().unwrap() //~ unchecked_optional
        }",
    );
}

#[test]
fn an_override_from_a_second_source_fills_nothing() {
    assert_marked(
        "#[derive(serde::Deserialize)]
        pub struct Settings { url: Option<String>, user: Option<String> }
        fn adjust(settings: &mut Settings) {
            if let Ok(url) = std::env::var(\"URL\") { settings.url = Some(url); }
            if settings.user.is_none() { settings.user = Some(String::new()); }
        }
        pub fn login(text: &str) -> serde_json::Result<(String, String)> {
            let mut settings: Settings = serde_json::from_str(text)?;
            adjust(&mut settings);
            let user = settings.user.unwrap();
            Ok((settings.url.unwrap(), user)) //~ unchecked_optional
        }",
    );
}

#[test]
fn a_value_that_is_built_from_pieces_of_input_is_not_loaded() {
    assert_marked(
        "#[derive(serde::Deserialize)]
        pub struct Note { text: String, color: Option<u32> }
        impl Note {
            fn new(text: String) -> Self { Self { text, color: None } }
        }
        pub fn from_wire(bytes: &[u8]) -> serde_json::Result<Note> {
            let (text, color): (String, u32) = serde_json::from_slice(bytes)?;
            let mut note = Note::new(text);
            note.color = Some(color);
            Ok(note)
        }
        pub fn color(note: &Note) -> u32 {
            note.color.unwrap() //~ unchecked_optional
        }",
    );
}

#[test]
fn state_that_is_saved_is_input_if_the_program_does_without_the_field() {
    assert_marked(
        "#[derive(serde::Serialize, serde::Deserialize)]
        pub struct Plan { route: Option<u32> }
        pub struct Planner { plan: Plan }
        impl Planner {
            pub fn new() -> Self { Self { plan: Plan { route: None } } }
            pub fn prepare(&mut self) { if self.plan.route.is_none() { self.plan.route = Some(1); } }
        }

        pub fn route(plan: &Plan) -> u32 {
            plan.route.unwrap() //~pedantic unchecked_optional
        }",
    );
    assert_marked(
        "#[derive(serde::Serialize, serde::Deserialize)]
        pub struct Plan { route: Option<u32> }
        pub struct Planner { plan: Plan }
        impl Planner {
            pub fn new() -> Self { Self { plan: Plan { route: None } } }
            pub fn prepare(&mut self) { if self.plan.route.is_none() { self.plan.route = Some(1); } }
        }
        pub fn show(plan: &Plan) -> u32 { plan.route.unwrap_or(0) }
        pub fn route(plan: &Plan) -> u32 {
            plan.route.unwrap() //~ unchecked_optional
        }",
    );
}

#[test]
fn a_function_that_does_work_is_no_validator() {
    assert_marked(
        "#[derive(serde::Serialize, serde::Deserialize)]
        pub struct Job { owner: Option<u32> }
        pub fn new_job() -> Job { Job { owner: Some(1) } }
        pub fn list(job: &Job, owners: &mut Vec<u32>) -> Result<(), ()> {
            let Some(owner) = job.owner else { return Err(()) };
            
            Ok(())
        }
        pub fn owner(job: &Job) -> u32 {
            job.owner.unwrap() //~pedantic unchecked_optional
        }",
    );
    assert_marked(
        "#[derive(serde::Serialize, serde::Deserialize)]
        pub struct Job { owner: Option<u32> }
        pub fn new_job() -> Job { Job { owner: Some(1) } }
        pub fn list(job: &Job, owners: &mut Vec<u32>) -> Result<(), ()> {
            let Some(owner) = job.owner else { return Err(()) };
            owners.push(owner);
            Ok(())
        }
        pub fn owner(job: &Job) -> u32 {
            job.owner.unwrap() //~ unchecked_optional
        }",
    );
}

#[test]
fn a_subcommand_comes_from_the_command_line() {
    assert_marked(
        "use serde::Deserialize;
        #[derive(clap::Args, Deserialize)]
        struct Find {
            depth: Option<u32>,
        }
        #[derive(clap::Subcommand)]
        enum Command {
            Find(Find),
        }
        #[derive(clap::Parser)]
        struct Cli {
            #[command(subcommand)]
            command: Command,
        }
        fn example() -> Command {
            Command::Find(Find { depth: Some(1) })
        }
        fn main() {
            let cli = Cli::parse();
            match &cli.command {
                Command::Find(find) => run(find),
            };
        }
        fn run(find: &Find) -> u32 {
            find.depth.unwrap() //~ unchecked_optional
        }",
    );
}
