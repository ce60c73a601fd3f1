//! A network namespace for a test whose programs cannot be kept to loopback.

use std::process::Command;
use std::{env, fs};

use tempfile::NamedTempFile;
use trellis_sandbox::{Process, find_tool};

use crate::OrFail;

const INSIDE: &str = "TRELLIS_IN_OWN_NETWORK";

/// Runs the test called `name` again, in a process that has no network but its own loopback. There
/// this call runs `test`. A user namespace gives anyone the right to that.
pub async fn in_own_network(name: &str, test: impl Future<Output = ()>) {
    if env::var_os(INSIDE).is_some() {
        return test.await;
    }
    let [unshare, ip] = ["unshare", "ip"].map(|name| find_tool(name).or_fail("find a tool"));
    let mut command = Command::new(unshare);
    command
        .args(["--map-root-user", "--net", "sh", "-c", r#""$0" link set lo up && exec "$@""#])
        .args([ip, env::current_exe().or_fail("find the running test")])
        .args(["--exact", name])
        .env(INSIDE, "true");
    let log = NamedTempFile::new().or_fail("make a file");
    let status = Process::spawn(&mut command, log.path()).or_fail("run unshare").exited().await;

    let output = fs::read_to_string(&log).or_fail("read the test's output");
    assert!(
        output.contains("running 1 test"),
        "cannot run {name} in a network namespace; are user namespaces allowed here?\n{output}"
    );
    assert!(status.success(), "{output}");
}
