//! `trellis-sandbox up`.

use std::net::TcpStream;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use tokio::io::{AsyncBufReadExt, BufReader};

use super::*;

fn up(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_trellis-sandbox"));
    command
        .args(["up", "--no-operator", "--dir"])
        .arg(folder)
        .stdout(Stdio::piped())
        .kill_on_drop(true);
    command
}

#[tokio::test]
async fn it_serves_until_any_signal_and_takes_its_servers_along() {
    let folder = TempDir::new().unwrap();
    let (plane, garden) =
        (folder.path().join("kubeconfig"), folder.path().join("garden.kubeconfig"));
    for signal in [Signal::TERM, Signal::KILL] {
        let flag = (signal == Signal::TERM).then_some("--cluster-api");
        let mut sandbox = up(folder.path()).args(flag).spawn().unwrap();
        let mut lines = BufReader::new(sandbox.stdout.take().unwrap()).lines();
        while lines.next_line().await.unwrap().expect("it ended before it was ready") != "ready" {}

        // The second round shows that each start is empty.
        kubectl(&plane, "create configmap once").await.unwrap();
        assert!(kubectl(&garden, "get secretbindings").await.unwrap().contains("aws-account"));
        let clusters = kubectl(&plane, "get cluster-api").await;
        assert_eq!(clusters.is_ok_and(|found| found.contains("over-quota")), flag.is_some());
        let second = up(folder.path()).output().await.unwrap();
        assert!(String::from_utf8_lossy(&second.stderr).contains("another sandbox is running"));

        let config = documents(&fs::read_to_string(&plane).unwrap()).unwrap();
        let address = config[0].text("clusters.0.cluster.server").trim_start_matches("https://");
        kill_process(Pid::from_raw(sandbox.id().unwrap() as i32).unwrap(), signal).unwrap();
        assert_eq!(sandbox.wait().await.unwrap().success(), signal == Signal::TERM);
        eventually("end of the kube-apiserver", async || TcpStream::connect(address).err()).await;
    }
}
