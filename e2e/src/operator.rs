//! One `trellis-operator` process, behind fronts of its own.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, ExitStatus};
use std::time::Duration;
use std::{fs, io, thread};

use parking_lot::Mutex;
use rustix::process::Signal;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use trellis_sandbox::{Front, Link, Port, Process, find_tool};

use crate::{Metrics, OrFail, binary, eventually};

/// A replica of the operator. It can be stopped and started again at the same addresses.
pub struct Operator {
    /// Between it and the control plane.
    pub control_plane: Front,
    /// Between it and Gardener.
    pub garden: Front,
    metrics: Port,
    health: Port,
    log: PathBuf,
    /// The program, and its arguments before the flags.
    launcher: Mutex<Vec<OsString>>,
    flags: Mutex<Vec<String>>,
    /// Holds how far its clock is ahead, if a test has ever set that.
    clock: PathBuf,
    process: Mutex<Option<Process>>,
}

impl Operator {
    pub(crate) fn new(link: Link, log: PathBuf) -> Self {
        let [metrics, health] = [(); 2].map(|()| Port::claim().or_fail("find a free port"));
        let mut flags = link.flags;
        flags.extend([
            format!("--metrics-bind-address={}", metrics.address()),
            format!("--health-probe-bind-address={}", health.address()),
            "--gardener-ratelimiter-qps=0".to_owned(),
            // On a busy machine, the default of 3 seconds would be a fault that no test asked for.
            "--gardener-request-timeout=15s".to_owned(),
            "--reload-interval=200ms".to_owned(),
        ]);
        Self {
            control_plane: link.control_plane,
            garden: link.garden,
            metrics,
            health,
            clock: log.with_extension("clock"),
            log,
            launcher: Mutex::new(vec![binary("trellis-operator").into()]),
            flags: Mutex::new(flags),
            process: Mutex::default(),
        }
    }

    /// Has the next start run this command line, which the flags follow, and not the built binary.
    pub fn launch_with(&self, command: Vec<OsString>) {
        *self.launcher.lock() = command;
    }

    /// Adds `--name=value` to the next start, in place of the flag of that name.
    pub fn set_flag(&self, flag: &str) -> &Self {
        self.remove_flag(flag).add_flag(flag)
    }

    /// Adds a flag that can be repeated.
    pub fn add_flag(&self, flag: &str) -> &Self {
        self.flags.lock().push(flag.to_owned());
        self
    }

    pub fn remove_flag(&self, flag: &str) -> &Self {
        fn name(flag: &str) -> Option<&str> {
            flag.trim_start_matches('-').split('=').next()
        }
        self.flags.lock().retain(|other| name(other) != name(flag));
        self
    }

    pub fn flags(&self) -> Vec<String> {
        self.flags.lock().clone()
    }

    /// Puts its wall clock ahead of everyone else's. The first call must come before its start,
    /// and later ones take effect within a second. Only the conformance tests have libfaketime.
    pub fn set_clock_ahead(&self, by: Duration) -> &Self {
        let draft = self.clock.with_added_extension("new");
        let written = fs::write(&draft, format!("+{}\n", by.as_secs()));
        written.and_then(|()| fs::rename(draft, &self.clock)).or_fail("set the operator's clock");
        self
    }

    /// Starts it, killing it first if it runs, and waits until `/readyz` passes.
    pub async fn start(&self) {
        self.spawn();
        eventually("the operator to be ready", async || {
            if let Some(status) = self.exit_status() {
                panic!("the operator ended with {status}");
            }
            self.get_health("/readyz").await.ok().filter(|(code, _)| *code == 200)
        })
        .await;
    }

    /// Like [`Self::start`], without waiting.
    pub fn spawn(&self) {
        self.kill();
        let launcher = self.launcher.lock().clone();
        let mut command = Command::new(&launcher[0]);
        // Whatever a test's Shoots advertise, the operator reaches nothing beyond this machine.
        command.env_clear().args(&launcher[1..]).args(self.flags()).arg("--loopback-only");
        if self.clock.exists() {
            command
                .env("LD_PRELOAD", find_tool("libfaketimeMT.so.1").or_fail("find libfaketime"))
                .env("FAKETIME_TIMESTAMP_FILE", &self.clock)
                .env("FAKETIME_CACHE_DURATION", "1")
                .env("FAKETIME_DONT_FAKE_MONOTONIC", "1");
        }
        *self.process.lock() =
            Some(Process::spawn(&mut command, &self.log).or_fail("start the operator"));
    }

    /// SIGKILL. It is dead when this returns.
    pub fn kill(&self) {
        self.process.lock().take();
    }

    /// SIGTERM, and then waits for it to end.
    pub async fn terminate(&self) -> ExitStatus {
        self.signal(Signal::TERM);
        self.exited().await
    }

    /// SIGSTOP.
    pub fn freeze(&self) {
        self.signal(Signal::STOP);
    }

    /// SIGCONT.
    pub fn thaw(&self) {
        self.signal(Signal::CONT);
    }

    fn signal(&self, signal: Signal) {
        self.process.lock().as_mut().expect("the operator was started").signal(signal);
    }

    /// How it ended by itself, or `None` while it runs.
    pub fn exit_status(&self) -> Option<ExitStatus> {
        self.process.lock().as_mut()?.exit_status()
    }

    pub async fn exited(&self) -> ExitStatus {
        eventually("the operator to end", async || self.exit_status()).await
    }

    /// All that it has printed, in this run and earlier ones.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap_or_default()).into_owned()
    }

    /// `127.0.0.1:<port>`, for a Prometheus to scrape.
    pub fn metrics_address(&self) -> String {
        self.metrics.address().to_string()
    }

    pub async fn metrics(&self) -> Metrics {
        let (code, text) = self.get("/metrics").await.or_fail("scrape the operator");
        assert_eq!(code, 200, "/metrics: {text}");
        Metrics { text }
    }

    /// The status and body of a path on the metrics address.
    pub async fn get(&self, path: &str) -> io::Result<(u16, String)> {
        http_get(&self.metrics, path).await
    }

    /// The status and body of `/healthz` or `/readyz`.
    pub async fn get_health(&self, path: &str) -> io::Result<(u16, String)> {
        http_get(&self.health, path).await
    }
}

impl Drop for Operator {
    fn drop(&mut self) {
        self.kill();
        let log = self.log();
        if thread::panicking() {
            let lines: Vec<_> = log.lines().collect();
            let tail = lines[lines.len().saturating_sub(60)..].join("\n");
            eprintln!("--- the end of the operator's log ---\n{tail}");
        } else if let Some(at) = log.find("panicked at") {
            // A task that panics need not take the process down, nor fail the test by itself.
            panic!("the operator {}", log[at..].lines().take(5).collect::<Vec<_>>().join("\n"));
        }
    }
}

/// The status and body of a path on a loopback port.
pub async fn http_get(port: &Port, path: &str) -> io::Result<(u16, String)> {
    // HTTP/1.0 has no chunks: the body is whatever follows the head.
    let mut stream = TcpStream::connect(port.address()).await?;
    stream.write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes()).await?;
    let mut answer = String::new();
    stream.read_to_string(&mut answer).await?;
    let code = answer.split(' ').nth(1).and_then(|code| code.parse().ok());
    let body = answer.split_once("\r\n\r\n").map(|(_, body)| body.to_owned());
    code.zip(body).ok_or_else(|| io::Error::other(format!("no HTTP answer: {answer:?}")))
}
