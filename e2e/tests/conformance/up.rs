//! `trellis-sandbox up --gardener=real`, as its manual uses it.

use std::fs;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use tempfile::TempDir;
use trellis_e2e::*;

#[tokio::test]
async fn the_minimal_sample_gets_ready_and_leaves_nothing() {
    let folder = TempDir::new().unwrap();
    let log = folder.path().join("sandbox.log");
    let mut up = Command::new(binary("trellis-sandbox"));
    up.args(["up", "--gardener=real", "--operation-time=1s", "--dir"]).arg(folder.path());
    let mut sandbox = Process::spawn(&mut up, &log).unwrap();
    eventually("the sandbox to be ready", async || {
        assert!(sandbox.exit_status().is_none(), "{}", sandbox.log_tail());
        fs::read_to_string(&log).unwrap().ends_with("ready\n").then_some(())
    })
    .await;
    let kubectl = async |kubeconfig: &str, arguments: &str| {
        let mut command = tool("kubectl");
        command.current_dir(checkout()).env("HOME", folder.path());
        command.arg("--kubeconfig").arg(folder.path().join(kubeconfig));
        run(command.args(arguments.split(' '))).await.success()
    };
    let everything = async || {
        let garden = "get shoots,internalsecrets,configmaps,secrets -o=name";
        let plane = "get runtimes,gardenerclusters,secrets -o=name";
        kubectl("garden.kubeconfig", garden).await + &kubectl("kubeconfig", plane).await
    };
    let before = everything().await;

    kubectl("kubeconfig", "apply -f config/samples/minimal.yaml").await;
    kubectl("kubeconfig", "wait runtime/minimal --for=condition=Ready --timeout=100s").await;

    let stored =
        kubectl("kubeconfig", "get secret kubeconfig-minimal -o=jsonpath={.data.config}").await;
    fs::write(folder.path().join("cluster"), BASE64_STANDARD.decode(stored).unwrap()).unwrap();
    assert_eq!(kubectl("cluster", "get nodes -o=name").await, "node/cpu-worker-0-0\n");

    kubectl("kubeconfig", "delete runtime minimal").await;
    assert_eq!(everything().await, before);
}

#[tokio::test]
async fn without_the_program_it_says_which_command_gets_it() {
    // Outside the checkout, where it would find `.tools/bin`.
    let folder = TempDir::new().unwrap();
    let program = folder.path().join("trellis-sandbox");
    run(tool("cp").arg(binary("trellis-sandbox")).arg(&program)).await.success();

    let mut up = tokio::process::Command::new(program);
    up.env_clear().args(["up", "--gardener=real", "--no-operator", "--dir"]).arg(folder.path());

    assert!(run(&mut up).await.exits_with(1).stderr.contains("`make conformance-tools`"));
}
