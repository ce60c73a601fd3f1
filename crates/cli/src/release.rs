//! `release`: deletes Runtimes, and leaves their clusters running.

use std::io;
use std::time::Duration;

use anyhow::{Context, ensure};
use kube::ResourceExt;
use trellis_api::{DeletionPolicy, Runtime, keys};
use trellis_view::status::is_cluster_being_deleted;

use crate::batch::{self, Batch};
use crate::cluster::{Connection, ControlPlane};
use crate::flags::duration;
use crate::output::{Console, count, escape, some_of};
use crate::verdict::Verdict;

const POLL: Duration = Duration::from_millis(200);

/// Delete Runtimes, and leave their clusters running
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kubectl trellis release my-cluster
  kubectl trellis release -l team=search --yes")]
pub(crate) struct Args {
    #[command(flatten)]
    batch: batch::Args,
    /// Do not ask first
    #[arg(short, long)]
    yes: bool,
    /// How long the operator has to confirm the policy of each Runtime
    #[arg(long, default_value = "30s", value_name = "TIME", value_parser = duration)]
    timeout: Duration,
}

pub(crate) async fn run(
    args: &Args,
    connection: &Connection,
    console: &Console,
) -> anyhow::Result<Verdict> {
    let plane = ControlPlane::connect(connection).await?;
    let batch = Batch::select(&args.batch, &plane, |_| true).await?;
    if !args.yes && !batch.is_dry_run() && !batch.runtimes.is_empty() {
        confirm(&batch.runtimes, console)?;
    }
    let release = async |runtime: &Runtime| {
        ensure!(!is_cluster_being_deleted(runtime), "its cluster is being deleted already");
        let policy = Some(DeletionPolicy::Orphan.into());
        plane.annotate(runtime, keys::runtime::DELETION_POLICY, policy, batch.is_dry_run()).await?;
        if batch.is_dry_run() {
            return Ok(());
        }
        let deleted = tokio::time::timeout(args.timeout, delete_once_confirmed(&plane, runtime));
        deleted.await.ok().context(
            "its policy is Orphan now, but no operator has confirmed that within --timeout",
        )?
    };
    batch.run("released", console, |_| true, release).await
}

fn confirm(runtimes: &[Runtime], console: &Console) -> anyhow::Result<()> {
    let names: Vec<_> = runtimes.iter().map(ResourceExt::name_any).collect();
    let question = format!(
        "Delete {} ({})? Each cluster keeps running and is still billed, but Trellis no longer \
         manages it. [y/N]",
        count(names.len(), "Runtime"),
        some_of(&names, 10),
    );
    console.stderr(|page| page.paragraph("", &escape(&question)));
    let mut answer = String::new();
    io::stdin().read_line(&mut answer).context("cannot read the answer")?;
    let agrees = ["y", "yes"].iter().any(|yes| answer.trim().eq_ignore_ascii_case(yes));
    ensure!(agrees, "nothing was released; answer y, or give --yes");
    Ok(())
}

/// KIM and older releases ignore the annotation, and would delete the cluster. So the Runtime is
/// deleted only in a version whose status has the policy.
async fn delete_once_confirmed(plane: &ControlPlane, runtime: &Runtime) -> anyhow::Result<()> {
    let orphan = Some(DeletionPolicy::Orphan);
    while let Some(runtime) = plane.reread(runtime).await? {
        ensure!(DeletionPolicy::annotated(&runtime) == orphan, "someone changed its policy again");
        let is_confirmed = runtime.status.as_ref().is_some_and(|it| it.deletion_policy == orphan);
        match (is_confirmed, &runtime.metadata.deletion_timestamp) {
            (true, Some(_)) => break,
            (true, None) => plane.delete_unchanged(&runtime).await?,
            (false, _) => {}
        }
        tokio::time::sleep(POLL).await;
    }
    Ok(())
}
