//! `kubectl trellis` on many Runtimes.

use std::fs;
use std::time::{Duration, Instant};

use anyhow::ensure;
use tokio::process::Command;
use trellis_e2e::binary;
use trellis_sandbox::find_tool;

use super::sizes::{MEDIUM, SMALL};
use crate::fleet::Member;
use crate::harness::Harness;
use crate::report::Target::AtMost;
use crate::report::{Row, Rows, median};

const ROUNDS: usize = 3;

pub(super) async fn check(harness: &mut Harness) -> Rows {
    let folder = harness.file("manifests");
    fs::create_dir(&folder)?;
    for member in (0..SMALL).map(Member) {
        fs::write(folder.join(member.shoot() + ".yaml"), member.yaml())?;
    }
    let mut check = Command::new(binary("kubectl-trellis"));
    check.args(["check", "manifests", "--config=converter-config.json"]);
    let mut times = Vec::new();
    for _ in 0..ROUNDS {
        times.push(time(harness, &mut check).await?);
    }
    Ok(vec![Row::time("`check` of 1,000 manifests", median(&times), 1000)])
}

pub(super) async fn fleet(harness: &mut Harness) -> Rows {
    harness.grow_to(harness.size).await?;
    let (mut fleet, mut get) =
        (Command::new(binary("kubectl-trellis")), Command::new(find_tool("kubectl")?));
    fleet.arg("fleet");
    get.args(["get", "runtimes", "-o", "json"]);
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        theirs.push(time(harness, &mut get).await?);
        ours.push(time(harness, &mut fleet).await?);
    }
    let (ours, theirs) = (median(&ours), median(&theirs));
    let row =
        Row::new("`fleet`, to `kubectl get`", ours.div_duration_f64(theirs), "×", AtMost(1.0));
    Ok(vec![row.detail(format!("{ours:.2?} to {theirs:.2?}")).set_for(MEDIUM, harness.size)])
}

async fn time(harness: &Harness, command: &mut Command) -> anyhow::Result<Duration> {
    let home = harness.file("");
    command.current_dir(&home).env("HOME", &home).env("KUBECONFIG", harness.file("kubeconfig"));
    let started = Instant::now();
    let output = command.output().await?;
    let took = started.elapsed();
    ensure!(
        output.status.success(),
        "{:?} ended with {}: {:.500}",
        command.as_std().get_args().collect::<Vec<_>>(),
        output.status,
        String::from_utf8_lossy(&[output.stderr, output.stdout].concat()),
    );
    Ok(took)
}
