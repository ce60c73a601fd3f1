//! `explain`: one Runtime's steps, health, diagnosis and events in one view.

mod text;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail};
use k8s_openapi::api::core::v1::Event;
use kube::api::ListParams;
use kube::{Resource, ResourceExt};
use trellis_api::{Runtime, RuntimeStatus, SignedDuration, Timestamp};
use trellis_view::{Explanation, Suggest};

use crate::cluster::{Connection, ControlPlane, Scope, answers_to, choose};
use crate::flags::duration;
use crate::manifest;
use crate::output::{Console, some_of};
use crate::verdict::Verdict;

/// Say where one Runtime stands, why, and what to do next
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kubectl trellis explain my-cluster
  kubectl trellis explain c-4f1e2a9 --deadline 60m
  kubectl get runtimes,events -o yaml > saved.yaml
  kubectl trellis explain my-cluster -f saved.yaml")]
pub(crate) struct Args {
    /// A Runtime's name, runtime id, instance id or Shoot name, or a file
    #[arg(required_unless_present = "filename")]
    id: Option<String>,
    /// Read the Runtime, and any events, from a saved file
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
}

/// A Runtime and its events at some moment.
struct Snapshot {
    runtime: Runtime,
    events: Vec<Event>,
    at: Timestamp,
    suggest: Suggest,
}

pub(crate) async fn run(
    args: &Args,
    connection: &Connection,
    console: &Console,
) -> anyhow::Result<Verdict> {
    let Snapshot { runtime, events, at, suggest } = match (&args.filename, args.id.as_deref()) {
        (Some(path), id) => saved(path, id, connection)?,
        (None, Some(path)) if is_file_name(path) => saved(Path::new(path), None, connection)?,
        (None, id) => live(id.unwrap_or_default(), args, connection, console).await?,
    };
    let unseen = RuntimeStatus::default();
    let status = runtime.status.as_ref().unwrap_or(&unseen);
    let deadline = args.deadline.and_then(|deadline| SignedDuration::try_from(deadline).ok());
    let at = args.at.unwrap_or(at);
    let explanation = Explanation::new(&runtime, status, events, at, deadline, &suggest);
    console.show(&explanation, |page| text::write(page, &explanation))?;
    Ok(Verdict::problem_if(!explanation.diagnoses.is_empty()))
}

fn is_file_name(id: &str) -> bool {
    id == manifest::STANDARD_INPUT || id.contains('/') || manifest::is_manifest_name(Path::new(id))
}

async fn live(
    id: &str,
    args: &Args,
    connection: &Connection,
    console: &Console,
) -> anyhow::Result<Snapshot> {
    let plane = ControlPlane::connect(connection).await?;
    let runtime = plane.find(id, &Scope::everywhere_if(args.all_namespaces)).await?;
    let path = Event::url_path(&(), runtime.namespace().as_deref());
    let about = format!("involvedObject.uid={}", runtime.uid().unwrap_or_default());
    let events = plane.server.list(&path, ListParams::default().fields(&about)).await;
    let events = events.unwrap_or_else(|error| {
        console.warn(&format!("events are left out: {error:#}"));
        Vec::new()
    });
    Ok(Snapshot { runtime, events, at: Timestamp::now(), suggest: plane.suggest })
}

fn saved(path: &Path, id: Option<&str>, connection: &Connection) -> anyhow::Result<Snapshot> {
    let documents = manifest::read_all(&[path.to_owned()])?;
    let place = format!("in {}", path.display());
    let mut runtimes: Vec<Runtime> = manifest::of_kind(&documents, "Runtime")?;
    let runtime = match id {
        Some(id) => {
            runtimes.retain(|runtime| answers_to(runtime, id));
            choose(id, runtimes, &place)?
        }
        None if runtimes.len() > 1 => {
            let names: Vec<_> = runtimes.iter().map(ResourceExt::name_any).collect();
            bail!(
                "there are several Runtimes {place}; use -f and name one of {}",
                some_of(&names, 5)
            )
        }
        None => runtimes.pop().with_context(|| format!("there is no Runtime {place}"))?,
    };

    // Events in the newer API's form do not decode as these, and are skipped.
    let events = documents.iter().filter(|document| document.kind() == "Event");
    let events = events.filter_map(|document| document.decode::<Event>().ok()).filter(|event| {
        let about = &event.involved_object;
        about.kind.as_deref() == Some("Runtime") && about.name == runtime.metadata.name
    });
    // Counted to the present, a step in last week's file would seem stuck for a week.
    let written = path.metadata().and_then(|file| file.modified()).ok();
    let at = written.and_then(|time| Timestamp::try_from(time).ok()).unwrap_or_else(Timestamp::now);
    Ok(Snapshot { events: events.collect(), runtime, at, suggest: connection.suggest(None) })
}
