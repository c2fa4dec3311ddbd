//! Builds and runs code with the real compiler.

use std::env::consts::EXE_SUFFIX;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::sources::Sources;

#[track_caller]
fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(String::from_utf8);
    let (stdout, stderr) = (stdout.unwrap(), stderr.unwrap());
    assert!(output.status.success(), "{command:?} failed:\n{stderr}\n{stdout}");
    stdout
}

/// What a program prints. Lints are off, as some deny the very forms under test.
pub fn run_program(edition: u32, text: &str) -> String {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let source = folder.path().join("main.rs");
    let program = folder.path().join(format!("main{EXE_SUFFIX}"));
    fs::write(&source, text).unwrap();
    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.args(["--cap-lints", "allow", "--edition", &edition.to_string()]);
    output_of(rustc.arg(source).arg("-o").arg(&program));
    output_of(&mut Command::new(program))
}

#[track_caller]
pub fn assert_compiles_without_warnings(edition: u32, library: &str) {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let source = folder.path().join("lib.rs");
    fs::write(&source, library).unwrap();
    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.args(["--crate-type=lib", "--emit=metadata", "-Dwarnings"]);
    rustc.args(["--edition", &edition.to_string()]);
    output_of(rustc.arg(source).arg("--out-dir").arg(folder.path()));
}

/// The one place where versions of `testdata` are built, so that its dependencies are built once.
pub struct Workbench {
    root: PathBuf,
    _turn: File,
}

impl Workbench {
    pub fn holding(sources: &Sources) -> Self {
        let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("testdata");
        let folder = root.join("sources");
        fs::create_dir_all(&folder).unwrap();
        let turn = File::create(root.join("turn")).unwrap();
        turn.lock().unwrap();

        // Cargo goes by modification times, so files that are already right stay untouched.
        let mut old = Sources::read(&folder).0;
        for (path, text) in &sources.0 {
            if old.remove(path).as_ref() != Some(text) {
                fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
                fs::write(folder.join(path), text).unwrap();
            }
        }
        old.keys().for_each(|path| fs::remove_file(folder.join(path)).unwrap());
        Self { root, _turn: turn }
    }

    fn cargo(&self, workspace: &str, action: &str) -> Command {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(self.root.join("sources").join(workspace));
        cargo.env("CARGO_TARGET_DIR", self.root.join("target"));
        cargo.env("CARGO_PROFILE_DEV_DEBUG", "false");
        cargo.args([action, "--workspace", "--locked", "--color", "never"]);
        cargo
    }

    /// The compiler's warnings, if everything builds.
    #[track_caller]
    pub fn build(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for workspace in [".", "panic-abort"] {
            let mut cargo = self.cargo(workspace, "build");
            let output = cargo.args(["--all-targets", "--message-format", "short"]).output();
            let output = output.unwrap();
            let log = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.success(), "{log}");
            // Only the compiler's warnings follow a place; cargo's own may be about the network.
            warnings
                .extend(log.lines().filter(|line| line.contains(": warning")).map(String::from));
        }
        warnings
    }

    /// What an example of the workspace prints.
    #[track_caller]
    pub fn run_example(&self, name: &str) -> String {
        output_of(self.cargo(".", "build").args(["--example", name]));
        let program = self.root.join(format!("target/debug/examples/{name}{EXE_SUFFIX}"));
        output_of(&mut Command::new(program))
    }

    /// The report of the test harness, if every test passes.
    #[track_caller]
    pub fn run_tests(&self) -> String {
        output_of(self.cargo(".", "test").arg("--all-targets"))
    }
}

/// Fails unless a library compiles without a warning.
#[track_caller]
pub fn assert_compiles_cleanly(edition: u32, text: &str) {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let source = folder.path().join("lib.rs");
    fs::write(&source, text).unwrap();
    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.args(["--crate-type=lib", "--emit=metadata", "--deny=warnings"]);
    rustc.args(["--edition", &edition.to_string(), "--out-dir"]);
    output_of(rustc.arg(folder.path()).arg(source));
}
