//! `diff`: what a manifest, or a new configuration, would change in the Shoots.

mod report;

use std::collections::BTreeMap;
use std::path::PathBuf;

use kube::ResourceExt;
use serde_json::Value;
use trellis_api::Runtime;
use trellis_lifecycle::identity;

use self::report::{FailOn, Outcome, Report};
use crate::cluster::{Connection, ControlPlane, Garden, GardenFlags, Scope};
use crate::manifest::read_runtimes;
use crate::output::Console;
use crate::planner::{Planner, Settings};
use crate::saved::SavedShoots;
use crate::verdict::Verdict;

/// Show what would change in the Shoots, and what would replace nodes
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kubectl trellis diff runtime.yaml --live shoot.yaml
  kubectl trellis diff runtimes/ --gardener-kubeconfig garden.yaml
  kubectl trellis diff runtimes/ --live shoots.yaml --fail-on=replace
  kubectl trellis diff --all --config new.json --gardener-kubeconfig garden.yaml")]
pub(crate) struct Args {
    /// Files or folders of manifests [default: standard input]
    #[arg(value_name = "FILE", conflicts_with_all = ["all", "selector", "all_namespaces"])]
    files: Vec<PathBuf>,
    /// Compare the cluster's Runtimes, to preview a change of configuration
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    scope: Scope,
    /// Compare with the Shoots saved in this file, not with Gardener's
    #[arg(long, value_name = "SHOOT")]
    live: Option<PathBuf>,
    /// The changes that exit with 1; a refusal always does
    #[arg(long, value_name = "WHAT", value_delimiter = ',', default_value = "any")]
    fail_on: Vec<FailOn>,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    garden: GardenFlags,
}

enum Shoots {
    Saved(SavedShoots),
    Live(Garden),
}

pub(crate) async fn run(
    args: &Args,
    connection: &Connection,
    console: &Console,
) -> anyhow::Result<Verdict> {
    let mut planner = Planner::new(&args.settings, args.garden.project.as_deref())?;
    let shoots = match &args.live {
        Some(path) => Shoots::Saved(SavedShoots::read(path)?),
        None => {
            let purpose = "diff without --live";
            Shoots::Live(planner.connect(&args.garden, connection, purpose, console).await?)
        }
    };

    let whole_fleet = args.all || args.scope.selector.is_some() || args.scope.all_namespaces;
    let report = if whole_fleet {
        let runtimes = ControlPlane::connect(connection).await?.list(&args.scope).await?;
        of_fleet(runtimes, &shoots, &planner).await?
    } else {
        of_files(&args.files, &shoots, &planner).await?
    };
    console.show(&report, |page| report.write(page, whole_fleet))?;
    Ok(Verdict::problem_if(args.fail_on.iter().any(|what| report.has(*what))))
}

async fn of_files(files: &[PathBuf], shoots: &Shoots, planner: &Planner) -> anyhow::Result<Report> {
    let mut outcomes = Vec::new();
    for manifest in read_runtimes(files)? {
        let runtime = &manifest.runtime;
        let live = match shoots {
            Shoots::Saved(saved) => Some(saved.require(runtime)?.clone()),
            Shoots::Live(garden) => garden.shoot(&identity(runtime).shoot).await?,
        };
        let plan = manifest.judge(planner.plan(runtime, live.as_ref()));
        outcomes.push(Outcome::of_manifest(runtime, live.is_some(), plan));
    }
    Ok(Report::new(outcomes))
}

/// Shoots are large, so each is compared as its page arrives and then dropped.
async fn of_fleet(
    runtimes: Vec<Runtime>,
    shoots: &Shoots,
    planner: &Planner,
) -> anyhow::Result<Report> {
    let mut by_shoot = BTreeMap::<_, Vec<_>>::new();
    for runtime in
        runtimes.into_iter().filter(|runtime| runtime.metadata.deletion_timestamp.is_none())
    {
        by_shoot.entry(identity(&runtime).shoot).or_default().push(runtime);
    }
    let mut outcomes = BTreeMap::new();
    let mut compare = |runtime: Runtime, live: Option<&Value>| {
        let outcome = Outcome::of_stored(&runtime, live.is_some(), planner.plan(&runtime, live));
        outcomes.insert((runtime.namespace(), runtime.name_any()), outcome);
    };
    if let Shoots::Live(garden) = shoots {
        let visit = |shoot: Value| {
            let name = shoot["metadata"]["name"].as_str().unwrap_or_default();
            for runtime in by_shoot.remove(name).unwrap_or_default() {
                compare(runtime, Some(&shoot));
            }
        };
        garden.each_shoot(visit).await?;
    }
    for runtime in by_shoot.into_values().flatten() {
        let live = if let Shoots::Saved(saved) = shoots { saved.of(&runtime) } else { None };
        compare(runtime, live);
    }
    Ok(Report::new(outcomes.into_values().collect()))
}
