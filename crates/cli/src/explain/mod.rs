//! `explain`: one cluster's steps, health, diagnosis and events in one view.

mod logs;
mod markdown;
mod others;
pub(crate) mod output;
mod snapshot;
mod text;
mod words;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use k8s_openapi::api::core::v1::Event;
use kube::api::ListParams;
use kube::{Resource, ResourceExt};
use trellis_api::{Runtime, SignedDuration, Timestamp};
use trellis_sources::Kind;
use trellis_view::Explanation;
use trellis_view::history::{Gone, Incident, keep_named};

use self::snapshot::{Snapshot, or_warn};
use crate::cluster::{
    Connection, ControlPlane, GardenFlags, Incidents, NoHistory, Others, Scope, answers_to, choose,
};
use crate::flags::duration;
use crate::observed::keep_about;
use crate::output::{Console, some_of};
use crate::verdict::Verdict;
use crate::{manifest, saved};

/// Say where one cluster stands, why, and what to do next
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kubectl trellis explain my-cluster
  kubectl trellis explain c-4f1e2a9 --deadline 60m
  kubectl trellis explain my-cluster -o markdown   # for a ticket
  kubectl trellis explain cluster/birch --logs cloud-init-output.log
  kubectl trellis explain shoot/alpha --gardener-kubeconfig garden.yaml
  kubectl get runtimes,events -o yaml > saved.yaml
  kubectl trellis explain my-cluster -f saved.yaml")]
pub(crate) struct Args {
    /// A Runtime's name, runtime id, instance id or Shoot name; cluster/NAME for Cluster API;
    /// shoot/NAME for a Shoot by itself; or a file
    #[arg(required_unless_present = "filename")]
    id: Option<String>,
    /// Read the cluster, and any events and incidents, from a saved file
    #[arg(short, long, value_name = "FILE")]
    filename: Option<PathBuf>,
    /// Look in every namespace
    #[arg(short = 'A', long)]
    all_namespaces: bool,
    /// How long the broker waits for a new cluster
    #[arg(long, env = "TRELLIS_BROKER_DEADLINE", value_name = "TIME", value_parser = duration)]
    deadline: Option<Duration>,
    /// The moment to count durations to [default: now, or when the file was saved]
    #[arg(long, value_name = "RFC3339")]
    at: Option<Timestamp>,
    /// A machine's boot log, or a folder of its logs, to find the cause in; repeatable
    #[arg(long, value_name = "PATH")]
    logs: Vec<PathBuf>,
    #[command(flatten)]
    garden: GardenFlags,
}

pub(crate) async fn run(
    args: &Args,
    connection: &Connection,
    console: &Console,
) -> anyhow::Result<Verdict> {
    let snapshot = match (&args.filename, args.id.as_deref()) {
        (Some(path), id) => saved(path, id, args, connection)?,
        (None, Some(path)) if is_file_name(path) => saved(Path::new(path), None, args, connection)?,
        (None, Some(id)) if let Some((kind, name)) = Kind::split(id) => {
            let source = Others::connect(kind, &args.garden, connection).await?;
            let scope = Scope::everywhere_if(args.all_namespaces);
            others::live(source, name, &scope, args.at.unwrap_or_else(Timestamp::now), console)
                .await?
        }
        (None, id) => live(id.unwrap_or_default(), args, connection, console).await?,
    };
    let Snapshot { runtime, other, events, incidents, at, suggest } = snapshot;
    let at = args.at.unwrap_or(at);
    let Some(runtime) = runtime else {
        let gone = Gone::new(&incidents, at).context("nothing is known of this cluster")?;
        return output::show_gone(console, &gone);
    };
    let mut status = runtime.status.clone().unwrap_or_default();
    if !args.logs.is_empty() {
        status.diagnoses = trellis_view::status::diagnoses(&status);
        logs::add(&args.logs, &mut status.diagnoses, console)?;
    }
    let deadline = args.deadline.and_then(|deadline| SignedDuration::try_from(deadline).ok());
    let mut view = Explanation::new(&runtime, &status, events, at, deadline, &suggest);
    if let Some(other) = other {
        (view.next, view.deadline) = (other.next(&suggest), None);
        (view.kind, view.paused) = (Some(other.cluster.kind.as_str()), other.cluster.paused);
        view.unknown = other.unknown;
    }
    output::show(console, &Explanation { incidents, ..view })
}

pub(crate) fn is_file_name(id: &str) -> bool {
    match Kind::split(id) {
        // A folder may well be called `clusters`.
        Some(_) => Path::new(id).is_file() || manifest::is_manifest_name(Path::new(id)),
        None => {
            id == manifest::STANDARD_INPUT
                || id.contains('/')
                || manifest::is_manifest_name(Path::new(id))
        }
    }
}

async fn live(
    id: &str,
    args: &Args,
    connection: &Connection,
    console: &Console,
) -> anyhow::Result<Snapshot> {
    let plane = ControlPlane::connect(connection).await?;
    let scope = Scope::everywhere_if(args.all_namespaces);
    let found = plane.candidates(id, &scope).await?;
    let mut incidents = Vec::new();
    if found.is_empty() {
        let stored = Incidents::of(&plane, &scope, console).with_id(id).await;
        incidents = or_warn(stored, "the history is left out", console);
    }
    let runtime = present(id, found, &incidents, &plane.place(&scope))?;

    let mut events = Vec::new();
    if let Some(runtime) = &runtime {
        let namespace = runtime.metadata.namespace.as_deref();
        let path = Event::url_path(&(), namespace);
        let about = format!("involvedObject.uid={}", runtime.uid().unwrap_or_default());
        let listed = plane.server.list(&path, ListParams::default().fields(&about)).await;
        events = or_warn(listed, "events are left out", console);
        let stored =
            Incidents::within(&plane, namespace, console).with_name(&runtime.name_any()).await;
        // History is optional, so a cluster without it is not worth a warning on each call.
        if !stored.as_ref().is_err_and(|error| error.is::<NoHistory>()) {
            incidents = or_warn(stored, "the history is left out", console);
        }
    }
    let (at, suggest) = (Timestamp::now(), plane.suggest);
    Ok(Snapshot { runtime, other: None, events, incidents, at, suggest })
}

/// The Runtime that `id` means, or `None` if it means one that has only left `incidents`.
fn present(
    id: &str,
    found: Vec<Runtime>,
    incidents: &[Incident],
    place: &str,
) -> anyhow::Result<Option<Runtime>> {
    if !found.is_empty() || incidents.is_empty() {
        return choose(id, found, place).map(Some);
    }
    let names = incidents.iter().map(|it| format!("{} (in {})", it.spec.runtime, it.namespace));
    let names = Vec::from_iter(names.collect::<BTreeSet<_>>());
    ensure!(names.len() == 1, "{id:?} fits several Runtimes that are gone: {}", some_of(&names, 5));
    Ok(None)
}

fn saved(
    path: &Path,
    id: Option<&str>,
    args: &Args,
    connection: &Connection,
) -> anyhow::Result<Snapshot> {
    let file = saved::File::read(path)?;
    let (mut runtimes, mut incidents) = (file.of_kind::<Runtime>("Runtime")?, file.incidents()?);
    let (place, suggest) = (&file.place, connection.suggest(None));
    if !runtimes.iter().any(|runtime| id.is_none_or(|id| answers_to(runtime, id))) {
        let at = args.at.unwrap_or(file.written);
        if let Some(snapshot) = others::saved(&file, id, at, connection.suggest(None))? {
            return Ok(snapshot);
        }
    }
    keep_about(&mut incidents, &[None]);
    let runtime = match id {
        Some(id) => {
            runtimes.retain(|runtime| answers_to(runtime, id));
            if runtimes.is_empty() {
                keep_named(&mut incidents, id);
            }
            present(id, runtimes, &incidents, place)?
        }
        None if runtimes.len() > 1 => {
            let names: Vec<_> = runtimes.iter().map(ResourceExt::name_any).collect();
            bail!(
                "there are several Runtimes {place}; use -f and name one of {}",
                some_of(&names, 5)
            )
        }
        None => Some(
            runtimes
                .pop()
                .with_context(|| format!("there is no Runtime, Cluster or Shoot {place}"))?,
        ),
    };

    let mut events = Vec::new();
    if let Some(runtime) = &runtime {
        let (name, namespace) = (runtime.name_any(), runtime.namespace().unwrap_or_default());
        incidents
            .retain(|incident| incident.spec.runtime == name && incident.namespace == namespace);
        // Events in the newer API's form do not decode as these, and are skipped.
        let stored = file.documents.iter().filter(|document| document.kind() == "Event");
        events.extend(stored.filter_map(|document| document.decode::<Event>().ok()).filter(
            |event| {
                let about = &event.involved_object;
                about.kind.as_deref() == Some("Runtime") && about.name == runtime.metadata.name
            },
        ));
    }
    Ok(Snapshot { runtime, other: None, events, incidents, at: file.written, suggest })
}
