//! Child processes that never outlive their parent.

use std::env;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use anyhow::Context;
use rustix::process::{Pid, Signal, kill_process};

/// Finds a program in `KUBEBUILDER_ASSETS`, on PATH, or in the `.tools/bin` of the checkout that
/// this binary was built in.
pub fn find_tool(name: &str) -> anyhow::Result<PathBuf> {
    let assets = env::var_os("KUBEBUILDER_ASSETS").map(PathBuf::from);
    let path = env::var_os("PATH").unwrap_or_default();
    let binary = env::current_exe().unwrap_or_default();
    let checkouts = binary.ancestors().map(|folder| folder.join(".tools/bin"));
    let folders = assets.into_iter().chain(env::split_paths(&path)).chain(checkouts);
    folders.map(|folder| folder.join(name)).find(|program| program.is_file()).with_context(|| {
        let target = match name {
            "etcd" | "kube-apiserver" | "kubectl" => "tools",
            "gardener-apiserver" | "unshare" | "ip" => "conformance-tools",
            _ if name.starts_with("capi-") || name.starts_with("libfaketime") => "conformance-tools",
            _ => "test-tools",
        };
        format!("{name} is neither in KUBEBUILDER_ASSETS nor on PATH; in a checkout, `make {target}` gets it")
    })
}

/// A running program, with its output in a file. It is killed when this is dropped, and when this
/// process ends in any way.
pub struct Process {
    child: Child,
    watchdog: Child,
    log: PathBuf,
}

impl Process {
    /// Starts `command`, and appends its output to `log`.
    pub fn spawn(command: &mut Command, log: &Path) -> anyhow::Result<Self> {
        let output = File::options().create(true).append(true).open(log);
        let output = output.with_context(|| format!("cannot write {}", log.display()))?;
        // In a group of its own, Ctrl-C reaches the parent alone, which stops things in order.
        command.process_group(0).stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output);
        let program = command.get_program().display().to_string();
        let mut child = command.spawn().with_context(|| format!("cannot run {program}"))?;
        match at_exit(r#"kill -KILL "$1""#, child.id().to_string()) {
            Ok(watchdog) => Ok(Self { child, watchdog, log: log.to_owned() }),
            Err(error) => {
                reap(&mut child);
                Err(error).context("cannot run sh")
            }
        }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Sends a signal, unless the program has ended.
    pub fn signal(&mut self, signal: Signal) {
        if self.exit_status().is_none() {
            // It fails only if the program has ended since.
            kill_process(Pid::from_child(&self.child), signal).ok();
        }
    }

    /// How the program ended, or `None` while it runs.
    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        let status = self.child.try_wait().ok()??;
        // From now on its id may be another program's.
        reap(&mut self.watchdog);
        Some(status)
    }

    pub async fn exited(&mut self) -> ExitStatus {
        loop {
            match self.exit_status() {
                Some(status) => return status,
                None => tokio::time::sleep(Duration::from_millis(20)).await,
            }
        }
    }

    /// The end of the output, for an error message.
    pub fn log_tail(&self) -> String {
        let log = fs::read(&self.log).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        let lines: Vec<_> = log.lines().collect();
        format!(
            "{} ends:\n{}",
            self.log.display(),
            lines[lines.len().saturating_sub(20)..].join("\n")
        )
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        reap(&mut self.watchdog);
        reap(&mut self.child);
    }
}

/// Removes a folder once this process has ended, for what is kept in a static and never dropped.
pub fn remove_at_exit(folder: &Path) -> io::Result<()> {
    // The pause lets the programs that write there die first.
    at_exit(r#"sleep 1; rm -rf "$1""#, folder).map(std::mem::forget)
}

/// Starts a shell that runs `script` when its standard input closes. We hold the other end, and
/// the kernel closes that even on SIGKILL.
fn at_exit(script: &str, argument: impl AsRef<OsStr>) -> io::Result<Child> {
    Command::new("/bin/sh")
        .args(["-c", &format!("read -r _; {script}"), "watchdog"])
        .arg(argument)
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
}

fn reap(child: &mut Child) {
    // Both succeed on a child that has ended already.
    child.kill().ok();
    child.wait().ok();
}
