//! `fleet`: every Runtime, grouped so that a broken region does not look like a bad manifest.

mod orphans;
mod text;

use std::collections::BTreeMap;
use std::pin::pin;
use std::time::Duration;

use futures::{Stream, StreamExt};
use kube::ResourceExt;
use kube::runtime::watcher::Event;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::time::{Instant, interval, interval_at};
use trellis_api::{Cause, SignedDuration, Timestamp};
use trellis_sources::ClusterStatus;
use trellis_view::fleet::{Entry, Filter, Orphan, Summary};

use self::text::{Dimension, Text};
use crate::cluster::{Connection, ControlPlane, Garden, GardenFlags, Others, Scope, Source};
use crate::flags;
use crate::observed::{argument, noun};
use crate::output::{Colour, Console, Page, age, escape};
use crate::verdict::Verdict;

const REDRAW: Duration = Duration::from_secs(1);
/// Orphans are rare, and finding them takes two whole lists.
const FIND_ORPHANS: Duration = Duration::from_secs(300);

/// Sum up all Runtimes by cause, provider, region, seed and version
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kubectl trellis fleet
  kubectl trellis fleet -l kyma-project.io/broker-plan-name=trial --by seed
  kubectl trellis fleet --expiring 30d --by version
  kubectl trellis fleet -A --watch
  kubectl trellis fleet --source cluster-api -A
  kubectl trellis fleet --gardener-kubeconfig garden.yaml   # with orphans")]
pub(crate) struct Args {
    #[command(flatten)]
    scope: Scope,
    /// Which clusters to read
    #[arg(long, value_name = "WHAT", default_value = "runtimes")]
    source: Source,
    /// What the table counts by
    #[arg(long, value_name = "WHAT", default_value = "region")]
    by: Dimension,
    /// Only Runtimes with this leading cause, or this upkeep due
    #[arg(long, value_parser = flags::cause)]
    cause: Option<Cause>,
    /// Only Runtimes with a version that expires within this time, such as 30d
    #[arg(long, value_name = "TIME", value_parser = flags::period)]
    expiring: Option<SignedDuration>,
    /// Keep the summary up to date until interrupted
    #[arg(short, long)]
    watch: bool,
    #[command(flatten)]
    garden: GardenFlags,
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    summary: Summary<'a>,
    /// Absent unless Gardener was asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    orphans: Option<&'a [Orphan]>,
}

pub(crate) async fn run(
    args: &Args,
    connection: &Connection,
    console: &Console,
) -> anyhow::Result<Verdict> {
    let Some(kind) = args.source.kind() else {
        let plane = ControlPlane::connect(connection).await?;
        let view = View { args, connection, plane: &plane };
        return match args.watch {
            true => watch(&view, plane.watch(&args.scope, None), console).await,
            false => show(&view, plane.list(&args.scope).await?, console).await,
        };
    };
    let others = Others::connect(kind, &args.garden, connection).await?;
    let view = View { args, connection, plane: &others.plane };
    if args.watch {
        return watch(&view, others.poll(&args.scope, None, entry, console), console).await;
    }
    let found = others.read(&args.scope, None, Timestamp::now(), console).await?;
    show(&view, found.iter().map(|it| entry(&it.cluster)).collect(), console).await
}

fn entry(cluster: &ClusterStatus) -> Entry {
    Entry::deserialize(json!(cluster.to_runtime())).expect("an entry is a part of a Runtime")
}

async fn show(view: &View<'_>, entries: Vec<Entry>, console: &Console) -> anyhow::Result<Verdict> {
    let orphans = view.orphans(console).await?;
    let report =
        Report { summary: Summary::of(&entries, view.filter()), orphans: orphans.as_deref() };
    console.show(&report, |page| view.write(page, &report))?;
    let has_orphans = report.orphans.is_some_and(|orphans| !orphans.is_empty());
    let counts = report.summary.counts;
    let found = if view.filter().narrows() { counts.total } else { counts.troubled };
    Ok(Verdict::problem_if(found > 0 || has_orphans))
}

async fn watch(
    view: &View<'_>,
    events: impl Stream<Item = anyhow::Result<Result<Event<Entry>, String>>>,
    console: &Console,
) -> anyhow::Result<Verdict> {
    let (mut events, noun) = (pin!(events), noun(view.args.source.kind()));
    let mut ticks = interval(REDRAW);
    let key = |entry: &Entry| (entry.namespace(), entry.name_any());
    // A relist fills `incoming`, so that half a fleet is never shown as the whole.
    let (mut fleet, mut incoming) = (None::<BTreeMap<_, _>>, BTreeMap::new());
    let (mut shown, mut outage) = (String::new(), None);
    let mut orphans = view.orphans(console).await?;
    let mut searches = interval_at(Instant::now() + FIND_ORPHANS, FIND_ORPHANS);
    while !console.is_closed() {
        tokio::select! {
            _ = searches.tick() => match view.orphans(console).await {
                Ok(found) => orphans = found,
                Err(error) => console.warn(&format!("the orphans may be out of date: {error:#}")),
            },
            Some(event) = events.next() => match (event?, &mut fleet) {
                (Err(reason), None) => anyhow::bail!("cannot watch {noun}s: {reason}"),
                (Err(reason), _) => {
                    if outage.is_none() {
                        console.warn(&format!("the watch broke off, and is retried: {reason}"));
                    }
                    outage = Some(reason);
                }
                (Ok(event), fleet) => {
                    outage = None;
                    match (event, fleet) {
                        (Event::Init, _) => incoming.clear(),
                        (Event::InitApply(entry), _) => drop(incoming.insert(key(&entry), entry)),
                        (Event::InitDone, fleet) => *fleet = Some(std::mem::take(&mut incoming)),
                        (Event::Apply(entry), Some(fleet)) => drop(fleet.insert(key(&entry), entry)),
                        (Event::Delete(entry), Some(fleet)) => drop(fleet.remove(&key(&entry))),
                        (_, None) => {}
                    }
                }
            },
            _ = ticks.tick() => if let Some(fleet) = &fleet {
                let summary = Summary::of(fleet.values(), view.filter());
                let report = Report { summary, orphans: orphans.as_deref() };
                let current = serde_json::to_string(&report)?;
                if console.is_live() || current != shown {
                    console.redraw(&report, |page| {
                        if let Some(reason) = &outage {
                            page.paragraph(&Colour::Warning.paint("May be out of date: "), &escape(reason));
                        }
                        view.write(page, &report);
                    })?;
                    shown = current;
                }
            },
        }
    }
    Ok(Verdict::Fine)
}

struct View<'a> {
    args: &'a Args,
    connection: &'a Connection,
    plane: &'a ControlPlane,
}

impl View<'_> {
    async fn orphans(&self, console: &Console) -> anyhow::Result<Option<Vec<Orphan>>> {
        let flags = &self.args.garden;
        if flags.gardener_kubeconfig.is_none() || self.args.source != Source::Runtimes {
            return Ok(None);
        }
        let found = async {
            let garden = Garden::connect(flags, self.connection, None, "finding orphans").await?;
            orphans::find(&garden, self.plane, &self.args.scope).await
        };
        match found.await {
            // The variable may be set for other verbs, and must not cost the summary.
            Err(error) if std::env::var_os("TRELLIS_GARDENER_KUBECONFIG").is_some() => {
                console.warn(&format!("orphans are left out: {error:#}"));
                Ok(None)
            }
            found => found.map(Some),
        }
    }

    fn filter(&self) -> Filter {
        Filter { now: Timestamp::now(), cause: self.args.cause, expiring: self.args.expiring }
    }

    fn write(&self, page: &mut Page, Report { summary, orphans }: &Report) {
        let Args { scope, source, by, cause, expiring, .. } = self.args;
        let noun = noun(source.kind());
        let asked = [
            cause.map(|cause| format!(" with {cause}")),
            expiring.map(|within| format!(" with a version that expires within {}", age(within))),
        ];
        let asked: Vec<_> = asked.into_iter().flatten().collect();
        // A watch keeps to its screen, which a long list of names would fill.
        let names_all = !asked.is_empty() && !self.args.watch;
        let groups = (summary.problems.iter().map(|problem| &problem.runtimes))
            .chain(summary.expiring.iter().map(|version| &version.runtimes))
            .chain(summary.upkeep.iter().map(|due| &due.runtimes));
        let next = groups.flatten().next().map(|first| {
            let words = format!("explain {}", argument(source.kind(), first.name));
            self.plane.suggest.trellis(&words, Some(first.namespace))
        });
        let text = Text {
            summary,
            orphans: orphans.unwrap_or_default(),
            by: *by,
            noun,
            now: Timestamp::now(),
            nothing: format!("No {noun}s {}{}.", self.plane.place(scope), asked.join(" and")),
            with_namespaces: scope.all_namespaces,
            names_all,
            next,
        };
        text.write(page);
    }
}
