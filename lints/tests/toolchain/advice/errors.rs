//! `unchecked_optional`, in functions that return an error.

use super::Expected::{Placeholder, Unsafe, Words};
use super::options::JOBS;
use super::{Setting, assert_advice};

/// The signatures that anyhow and eyre have in common.
macro_rules! report_crate {
    ($error:literal, $make:literal, $extension:literal, $method:literal) => {
        concat!(
            "pub struct ",
            $error,
            "(pub String);
            pub type Result<T, E = ",
            $error,
            "> = std::result::Result<T, E>;
            #[macro_export] macro_rules! ",
            $make,
            " {
                ($($it:tt)*) => { $crate::",
            $error,
            "(format!($($it)*)) }
            }
            #[macro_export] macro_rules! bail {
                ($it:literal) => { return Err($crate::",
            $error,
            "(format!($it))) }
            }
            pub trait ",
            $extension,
            "<T> {
                fn ",
            $method,
            "(self, text: impl std::fmt::Display + 'static) -> Result<T>;
            }
            impl<T> ",
            $extension,
            "<T> for Option<T> {
                fn ",
            $method,
            "(self, text: impl std::fmt::Display + 'static) -> Result<T> {
                    self.ok_or(",
            $error,
            "(text.to_string()))
                }
            }"
        )
    };
}

#[test]
#[rustfmt::skip]
fn anyhow_is_used_with_or_without_its_trait() {
    let dependency = ("anyhow", report_crate!("Error", "anyhow", "Context", "context"));
    assert_advice(Setting { dependency, ..JOBS }, &[
        (Unsafe(".ok_or_else(|| anyhow::anyhow!(\"`port` is missing\"))?"),
            "pub fn f(job: &Job) -> anyhow::Result<u16> { Ok(job.port.unwrap().0) }"),
        (Unsafe(".ok_or_else(|| anyhow!(\"{}\", \"no {port}\"))?"), "use anyhow::{anyhow, Result};
            pub fn f(job: &Job) -> Result<u16> { Ok(job.port.expect(\"no {port}\").0) }"),
        (Unsafe(".context(\"no port\")?"), "use anyhow::{Context as _, Error};
            pub type Outcome<T, E = Error> = Result<T, E>;
            pub async fn f(job: &Job) -> Outcome<u16> { Ok(job.port.expect(\"no port\").0) }"),
        (Unsafe(".context(format!(\"job {}\", job.id))?"), "use anyhow::Context;
            pub fn f(job: &Job) -> anyhow::Result<u16> {
                Ok(job.port.expect(&format!(\"job {}\", job.id)).0) }"),
        (Unsafe(".ok_or_else(|| anyhow::anyhow!(\"job {}\", job.id))?"),
            "pub fn f(job: Job) -> anyhow::Result<Spec> {
                Ok(job.spec.expect(&format!(\"job {}\", job.id))) }"),
        (Unsafe(".ok_or(anyhow::anyhow!(\"job {}\", id()?))?"),
            "pub fn f(job: Job, id: fn() -> anyhow::Result<u8>) -> anyhow::Result<Spec> {
                Ok(job.spec.expect(&format!(\"job {}\", id()?))) }"),
        (Unsafe("anyhow::anyhow!"), "#[cfg(any())] use anyhow::Context;
            pub fn f(job: &Job) -> anyhow::Result<u16> { let it = &job.port; Ok(it.unwrap().0) }"),
        (Unsafe("anyhow::anyhow!"), "use std::task::Context;
            pub fn f(job: &Job, _: Context) -> anyhow::Result<u16> { Ok(job.port.unwrap().0) }"),
        (Unsafe(".context(\"`port` is missing\")?"), "use anyhow::Context;
            pub struct Own; impl From<anyhow::Error> for Own {
                fn from(_: anyhow::Error) -> Own { Own } }
            pub fn f(job: &Job, base: Option<u16>) -> Result<u16, Own> {
                let base = base.context(\"no base\")?; Ok(base + job.port.unwrap().0) }"),
        (Unsafe("list_spec.unwrap_or_default()"), "pub fn f(job: Job) -> anyhow::Result<()> {
            for tag in job.list_spec.unwrap() { println!(\"{tag}\"); } Ok(()) }"),
        (Unsafe("tags are required"), "pub fn f(job: Job) -> anyhow::Result<()> {
            for tag in job.list_spec.expect(\"tags are required\") { let _ = tag; } Ok(()) }"),
        (Placeholder("/* the `Error` for a missing `port` */"), "pub struct Error;
            pub fn g() -> anyhow::Result<()> { Ok(()) }
            pub fn f(job: &Job) -> Result<u16, Error> { Ok(job.port.unwrap().0) }"),
    ]);
}

#[test]
#[rustfmt::skip]
fn eyre_is_used_with_or_without_its_trait() {
    let dependency = ("eyre", report_crate!("Report", "eyre", "OptionExt", "ok_or_eyre"));
    assert_advice(Setting { dependency, ..JOBS }, &[
        (Unsafe(".ok_or_else(|| eyre::eyre!(\"`port` is missing\"))?"),
            "pub fn f(job: &Job) -> Result<u16, eyre::Report> { Ok(job.port.unwrap().0) }"),
        (Unsafe(".ok_or_eyre(\"`port` is missing\")?"), "use eyre::{OptionExt, Result};
            pub fn f(job: &Job) -> Result<u16> { Ok(job.port.unwrap().0) }"),
        (Unsafe("eyre::eyre!"), "use eyre::*;
            pub fn f(job: &Job) -> Result<u16> {
                if job.id == 0 { eyre::bail!(\"no id\"); } Ok(job.port.unwrap().0) }"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_grpc_handler_refuses_the_request() {
    let stand_in = "pub struct Status(pub String);
        impl Status { pub fn invalid_argument(text: impl Into<String>) -> Self {
            Self(text.into()) } }";
    assert_advice(Setting { dependency: ("tonic", stand_in), ..JOBS }, &[
        (Unsafe(".ok_or_else(|| tonic::Status::invalid_argument(\"`port` is missing\"))?"),
            "pub fn f(job: Job) -> Result<u16, tonic::Status> { Ok(job.port.unwrap().0) }"),
        (Unsafe("|| Code::invalid_argument(\"no port\"))?"), "use tonic::Status as Code;
            #[allow(async_fn_in_trait)]
            pub trait Ports { async fn get(&self, job: Job) -> Result<u16, Code>; }
            #[cfg_attr(any(), tonic::async_trait)]
            impl Ports for u8 {
                async fn get(&self, job: Job) -> Result<u16, Code> {
                    Ok(job.port.expect(\"no port\").0) }
            }"),
    ]);
}

#[test]
#[rustfmt::skip]
fn the_errors_of_std_are_made_as_each_allows() {
    assert_advice(JOBS, &[
        (Unsafe(".ok_or(\"no port\")?"), "pub fn f(job: &Job) -> Result<u16, String> {
            Ok(job.port.expect(\"no port\").0) }"),
        (Unsafe(".ok_or(\"`port` is missing\")?"), "use std::error::Error;
            pub type Any = Box<dyn Error + Send + Sync + 'static>;
            pub fn f(job: &Job) -> Result<u16, Any> { Ok(job.port.unwrap().0) }"),
        (Unsafe(".ok_or(\"`port` is missing\")?"), "impl TryFrom<Job> for u16 {
            type Error = &'static str;
            fn try_from(job: Job) -> Result<u16, Self::Error> { Ok(job.port.unwrap().0) } }"),
        (Unsafe(".ok_or(\"`job.port` is missing\")?"), "pub struct Run { pub job: Job }
            pub fn f(run: &Run) -> Result<u16, String> { Ok(run.job.port.unwrap().0) }"),
        (Unsafe("io::Error::new(io::ErrorKind::InvalidData, "), "use std::io;
            pub fn f(job: &Job) -> io::Result<u16> { Ok(job.port.unwrap().0) }"),
        (Unsafe("|| std::io::Error::new(std::io::ErrorKind::InvalidData, "), "use std::io::Result;
            pub fn f(job: &Job) -> Result<u16> { Ok(job.port.unwrap().0) }"),
        (Placeholder("/* "),
            "pub fn f(job: &Job) -> Result<u16, Box<dyn std::error::Error + Send>> {
            Ok(job.port.unwrap().0) }"),
        (Placeholder("/* "), "pub fn f(job: &Job) -> Result<u16, &'static str> {
            Ok(job.port.expect(&format!(\"{}\", job.id)).0) }"),
        (Placeholder("/* the `E` for \"no port\" */"), "pub fn f<E>(job: &Job) -> Result<u16, E> {
            Ok(job.port.expect(\"no port\").0) }"),
        (Words("decide what"), "pub struct Result<T, E>(pub T, pub Option<E>);
            pub fn f(job: &Job) -> Result<u16, String> { Result(job.port.unwrap().0, None) }"),
        (Words("decide what"),
            "pub fn f(job: &Job, out: &mut std::fmt::Formatter) -> std::fmt::Result {
            write!(out, \"{}\", job.port.unwrap().0) }"),
        (Words("closure"), "pub fn f(job: Job) -> Result<(), String> {
            std::thread::spawn(move || job.port.unwrap().0); Ok(()) }"),
    ]);
}

#[test]
fn a_path_starts_at_the_root_in_the_first_edition() {
    let code = "pub fn f(job: &Job) -> ::std::io::Result<u16> { Ok(job.port.unwrap().0) }";
    assert_advice(Setting { edition: 2015, ..JOBS }, &[(Unsafe("::std::io::Error::new"), code)]);
}
