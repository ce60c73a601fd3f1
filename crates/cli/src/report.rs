//! `report`: the fleet and its history as one HTML file.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use trellis_api::{Runtime, RuntimeStatus, SignedDuration, Timestamp};
use trellis_view::report::{Cluster, Fleet, html};
use trellis_view::{Explanation, Suggest};

use crate::cluster::{Connection, ControlPlane, Incidents, Scope};
use crate::output::{Console, Mark, escape};
use crate::verdict::Verdict;
use crate::{flags, manifest, saved};

const USUAL_FILE: &str = "trellis-report.html";

/// Write the fleet and its history as one HTML file
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kubectl trellis report fleet.html
  kubectl trellis report -l team=search --since 7d > search.html")]
pub(crate) struct Args {
    /// Where to write [default: standard output, or trellis-report.html on a terminal]
    #[arg(value_name = "HTML", conflicts_with = "output")]
    target: Option<PathBuf>,
    #[command(flatten)]
    scope: Scope,
    /// How much of the past to cover
    #[arg(long, value_name = "TIME", default_value = "30d", value_parser = flags::period)]
    since: SignedDuration,
    /// Read Runtimes and incidents from a saved file or folder
    #[arg(short, long, value_name = "FILE", conflicts_with_all = ["selector", "all_namespaces"])]
    filename: Option<PathBuf>,
    /// The moment that the file was saved at [default: when it was written]
    #[arg(long, value_name = "RFC3339", requires = "filename")]
    at: Option<Timestamp>,
}

pub(crate) async fn run(
    args: &Args,
    connection: &Connection,
    console: &Console,
) -> anyhow::Result<Verdict> {
    let usual = console.is_live().then_some(Path::new(USUAL_FILE));
    let target = args.target.as_deref().or(usual).filter(|path| *path != "-");
    // `report saved.yaml`, with the -f forgotten, must not cost the saved file.
    if let Some(path) = target.filter(|path| manifest::is_manifest_name(path)) {
        bail!("{} is no name for an HTML file; to read it, use -f", path.display());
    }

    let mut fleet = match &args.filename {
        Some(path) => from_file(path, args.at, connection)?,
        None => from_cluster(&args.scope, connection, console).await?,
    };
    if let Err(reason) = &fleet.incidents {
        console.warn(&format!("the history is left out: {reason}"));
    }
    let report = fleet.report(flags::start_of(args.since, fleet.at));
    match (console.format(), target) {
        (Some(format), _) => console.data(&report, format)?,
        (None, None) => console.verbatim(&html(report)?)?,
        (None, Some(path)) => {
            let name = path.display();
            fs::write(path, html(report)?).with_context(|| format!("cannot write {name}"))?;
            console.text(|page| {
                page.line(format!("{} Wrote {}", Mark::Good, escape(&name.to_string())))
            })?;
        }
    }
    Ok(Verdict::Fine)
}

async fn from_cluster(
    scope: &Scope,
    connection: &Connection,
    console: &Console,
) -> anyhow::Result<Fleet> {
    let plane = ControlPlane::connect(connection).await?;
    let (at, mut clusters) = (Timestamp::now(), Vec::new());
    plane.each(scope, |runtime| clusters.push(cluster(&runtime, at, &plane.suggest))).await?;
    let mut incidents = Incidents::of(&plane, scope, console).all().await;
    if let (Some(_), Ok(incidents)) = (&scope.selector, &mut incidents) {
        let selected: BTreeSet<_> = clusters.iter().map(Cluster::id).collect();
        incidents.retain(|incident| selected.contains(&incident.cluster()));
    }
    let incidents = incidents.map_err(|error| format!("{error:#}"));
    Ok(Fleet { scope: plane.place(scope), at, clusters, incidents })
}

fn from_file(path: &Path, at: Option<Timestamp>, connection: &Connection) -> anyhow::Result<Fleet> {
    let file = saved::File::read(path)?;
    let (runtimes, incidents) = (file.of_kind::<Runtime>("Runtime")?, file.incidents()?);
    let is_empty = runtimes.is_empty() && incidents.is_empty();
    ensure!(!is_empty, "there is no Runtime and no RuntimeIncident {}", file.place);
    let (at, suggest) = (at.unwrap_or(file.written), connection.suggest(None));
    let clusters = runtimes.iter().map(|runtime| cluster(runtime, at, &suggest)).collect();
    // The file may have been saved without them, and then 100% would be a false service level.
    let incidents = Some(incidents).filter(|incidents| !incidents.is_empty());
    let incidents = incidents.ok_or_else(|| format!("there is no RuntimeIncident {}", file.place));
    Ok(Fleet { scope: file.place, at, clusters, incidents })
}

fn cluster(runtime: &Runtime, at: Timestamp, suggest: &Suggest) -> Cluster {
    let unseen = RuntimeStatus::default();
    let status = runtime.status.as_ref().unwrap_or(&unseen);
    Explanation::new(runtime, status, Vec::new(), at, None, suggest).into()
}
