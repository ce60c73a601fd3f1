//! Running Trellis's binaries and other tools.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use serde_json::Value;
use tokio::process::Command;
use trellis_sandbox::find_tool;

use crate::{OrFail, within};

/// The root of the repository.
pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("e2e lies in the checkout")
}

/// One of Trellis's binaries, from the same build as the running test or benchmark.
pub fn binary(name: &str) -> PathBuf {
    let running = std::env::current_exe().or_fail("find the running program");
    let mut candidates = running.ancestors().skip(1).take(2).map(|folder| folder.join(name));
    let found = candidates.find(|path| path.is_file());
    found.unwrap_or_else(|| panic!("{name} is not built; run `cargo build --workspace` first"))
}

/// A command for a tool such as `kubectl`, `helm` or `promtool`.
pub fn tool(name: &str) -> Command {
    Command::new(find_tool(name).or_fail("find a tool"))
}

/// `make dist` or `make image`, on the binaries in `from`. It installs no tool, and builds nothing.
pub fn make(goal: &str, from: &Path, into: &Path) -> Command {
    let mut command = tool("make");
    command.current_dir(checkout()).args([goal, &format!("--assume-old={goal}-tools")]);
    command.args([format!("DIST_FROM={}", from.display()), format!("DIST={}", into.display())]);
    for inherited in ["MAKEFLAGS", "IMAGE", "REPOSITORY_URL"] {
        command.env_remove(inherited);
    }
    command
}

/// What a program printed, and how it ended.
#[derive(Debug)]
#[must_use]
pub struct Output {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    command: String,
}

impl Output {
    /// The standard output of a program that must have succeeded.
    #[track_caller]
    pub fn success(self) -> String {
        self.exits_with(0).stdout
    }

    #[track_caller]
    pub fn exits_with(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}\n{}{}", self.command, self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).or_fail(&format!("read JSON from {self:#?}"))
    }
}

/// Runs a program to its end.
pub async fn run(command: &mut Command) -> Output {
    let shown = format!("{:?}", command.as_std());
    let running = command.stdin(Stdio::null()).kill_on_drop(true).output();
    let output = within(&shown, running).await.or_fail(&format!("run {shown}"));
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|text| String::from_utf8_lossy(&text).into());
    Output { code: output.status.code(), stdout, stderr, command: shown }
}
