//! `report`: the fleet and its history as one HTML file.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use trellis_api::{Runtime, RuntimeStatus, SignedDuration, Timestamp};
use trellis_sources::Kind;
use trellis_view::history::Incident;
use trellis_view::report::{Cluster, Fleet, html};
use trellis_view::{Explanation, Suggest};

use crate::cluster::{Connection, ControlPlane, GardenFlags, Incidents, Others, Scope, Source};
use crate::observed::{Observed, keep_about, noun};
use crate::output::{Console, Mark, escape};
use crate::verdict::Verdict;
use crate::{flags, manifest, saved};

const USUAL_FILE: &str = "trellis-report.html";

/// Write the fleet and its history as one HTML file
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kubectl trellis report fleet.html
  kubectl trellis report clusters.html --source cluster-api -A
  kubectl trellis report -l team=search --since 7d > search.html")]
pub(crate) struct Args {
    /// Where to write [default: standard output, or trellis-report.html on a terminal]
    #[arg(value_name = "HTML", conflicts_with = "output")]
    target: Option<PathBuf>,
    #[command(flatten)]
    scope: Scope,
    /// Which clusters to read [default: runtimes, or what the file holds]
    #[arg(long, value_name = "WHAT")]
    source: Option<Source>,
    /// How much of the past to cover
    #[arg(long, value_name = "TIME", default_value = "30d", value_parser = flags::period)]
    since: SignedDuration,
    /// Read clusters and incidents from a saved file or folder
    #[arg(short, long, value_name = "FILE", conflicts_with_all = ["selector", "all_namespaces"])]
    filename: Option<PathBuf>,
    /// The moment that the file was saved at [default: when it was written]
    #[arg(long, value_name = "RFC3339", requires = "filename")]
    at: Option<Timestamp>,
    #[command(flatten)]
    garden: GardenFlags,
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
        Some(path) => from_file(path, args, connection)?,
        None => from_cluster(args, connection, console).await?,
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
    args: &Args,
    connection: &Connection,
    console: &Console,
) -> anyhow::Result<Fleet> {
    let (scope, kind) = (&args.scope, args.source.and_then(Source::kind));
    let (at, mut clusters) = (Timestamp::now(), Vec::new());
    let plane = if let Some(kind) = kind {
        let others = Others::connect(kind, &args.garden, connection).await?;
        let found = others.read(scope, None, at, console).await?;
        clusters.extend(
            found.iter().map(|it| cluster(&it.cluster.to_runtime(), at, &others.plane.suggest)),
        );
        others.plane
    } else {
        let plane = ControlPlane::connect(connection).await?;
        plane.each(scope, |runtime| clusters.push(cluster(&runtime, at, &plane.suggest))).await?;
        plane
    };
    let mut incidents = match kind {
        Some(Kind::Shoot) => incidents_of_shoots(scope, connection, console).await,
        _ => Incidents::of(&plane, scope, console).about(&[kind]).all().await,
    };
    if let (Some(Kind::Shoot), Ok(incidents)) = (kind, &mut incidents) {
        move_to_their_shoots(incidents, &clusters);
    }
    if let (Some(_), Ok(incidents)) = (&scope.selector, &mut incidents) {
        let selected: BTreeSet<_> = clusters.iter().map(Cluster::id).collect();
        incidents.retain(|incident| selected.contains(&incident.cluster()));
    }
    let incidents = incidents.map_err(|error| format!("{error:#}"));
    Ok(Fleet { scope: plane.place(scope), at, clusters, incidents })
}

/// They are not in Gardener, but where the operator runs.
async fn incidents_of_shoots(
    scope: &Scope,
    connection: &Connection,
    console: &Console,
) -> anyhow::Result<Vec<Incident>> {
    let plane = ControlPlane::connect(connection).await?;
    Incidents::of(&plane, scope, console).about(&[Some(Kind::Shoot)]).all().await
}

/// A report pairs an incident with the cluster of its namespace and name.
fn move_to_their_shoots(incidents: &mut [Incident], shoots: &[Cluster]) {
    let namespaces: HashMap<_, _> = shoots.iter().map(|it| (&it.name, &it.namespace)).collect();
    for incident in incidents {
        if let Some(namespace) = namespaces.get(&incident.spec.runtime) {
            incident.namespace.clone_from(namespace);
        }
    }
}

fn from_file(path: &Path, args: &Args, connection: &Connection) -> anyhow::Result<Fleet> {
    let file = saved::File::read(path)?;
    let (at, suggest) = (args.at.unwrap_or(file.written), connection.suggest(None));
    let (mut runtimes, mut incidents) = (file.of_kind::<Runtime>("Runtime")?, file.incidents()?);
    let mut kind = args.source.and_then(Source::kind);
    if kind.is_some() || (args.source.is_none() && runtimes.is_empty()) {
        let found = Observed::in_file(&file, at)?;
        kind = kind.or(found.first().map(|it| it.cluster.kind));
        let found = found.iter().filter(|it| Some(it.cluster.kind) == kind);
        runtimes = found.map(|it| it.cluster.to_runtime()).collect();
    }
    keep_about(&mut incidents, &[kind]);
    let is_empty = runtimes.is_empty() && incidents.is_empty();
    ensure!(!is_empty, "there is no {} and no RuntimeIncident {}", noun(kind), file.place);
    let clusters: Vec<_> = runtimes.iter().map(|runtime| cluster(runtime, at, &suggest)).collect();
    if kind == Some(Kind::Shoot) {
        move_to_their_shoots(&mut incidents, &clusters);
    }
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
