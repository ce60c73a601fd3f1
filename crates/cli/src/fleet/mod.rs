//! `fleet`: every Runtime, grouped so that a broken region does not look like a bad manifest.

mod orphans;

use std::collections::BTreeMap;
use std::pin::pin;
use std::time::Duration;

use futures::StreamExt;
use kube::ResourceExt;
use kube::runtime::watcher::Event;
use serde::Serialize;
use tokio::time::{Instant, interval, interval_at};
use trellis_api::Timestamp;
use trellis_view::fleet::{Counts, Entry, Orphan, Place, Problem, Row, Summary};

use crate::cluster::{Connection, ControlPlane, Garden, GardenFlags, Scope};
use crate::output::{Console, Ink, Mark, Page, age, count, escape, quote, responsibility, some_of};
use crate::verdict::Verdict;

const REDRAW: Duration = Duration::from_secs(1);
/// Orphans are rare, and finding them takes two whole lists.
const FIND_ORPHANS: Duration = Duration::from_secs(300);

/// Sum up all Runtimes by cause, provider, region and seed
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kubectl trellis fleet
  kubectl trellis fleet -l kyma-project.io/broker-plan-name=trial --by seed
  kubectl trellis fleet -A --watch
  kubectl trellis fleet --gardener-kubeconfig garden.yaml   # with orphans")]
pub(crate) struct Args {
    #[command(flatten)]
    scope: Scope,
    /// What the table counts by
    #[arg(long, value_name = "WHAT", default_value = "region")]
    by: Dimension,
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

#[derive(Clone, Copy, clap::ValueEnum)]
enum Dimension {
    Provider,
    Region,
    Seed,
}

pub(crate) async fn run(
    args: &Args,
    connection: &Connection,
    console: &Console,
) -> anyhow::Result<Verdict> {
    let plane = ControlPlane::connect(connection).await?;
    let view = View { args, connection, plane: &plane };
    if args.watch {
        return watch(&view, console).await;
    }
    let entries: Vec<Entry> = plane.list(&args.scope).await?;
    let orphans = view.orphans(console).await?;
    let report = Report { summary: Summary::of(&entries), orphans: orphans.as_deref() };
    console.show(&report, |page| view.write(page, &report))?;
    let has_orphans = report.orphans.is_some_and(|orphans| !orphans.is_empty());
    Ok(Verdict::problem_if(report.summary.counts.troubled > 0 || has_orphans))
}

async fn watch(view: &View<'_>, console: &Console) -> anyhow::Result<Verdict> {
    let mut events = pin!(view.plane.watch::<Entry>(&view.args.scope, None));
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
                (Err(reason), None) => anyhow::bail!("cannot watch Runtimes: {reason}"),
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
                let report = Report { summary: Summary::of(fleet.values()), orphans: orphans.as_deref() };
                let current = serde_json::to_string(&report)?;
                if console.is_live() || current != shown {
                    console.redraw(&report, |page| {
                        if let Some(reason) = &outage {
                            page.paragraph(&Ink::Warning.paint("May be out of date: "), &escape(reason));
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
        if flags.gardener_kubeconfig.is_none() {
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

    fn write(&self, page: &mut Page, Report { summary, orphans }: &Report) {
        self.summary(page, summary);
        orphans::write(page, orphans.unwrap_or_default());
        if let Some(first) = summary.problems.first().and_then(|worst| worst.runtimes.first()) {
            let words = format!("explain {}", quote(first.name));
            page.gap();
            page.next(&self.plane.suggest.trellis(&words, Some(first.namespace)));
        }
    }

    fn summary(&self, page: &mut Page, summary: &Summary) {
        let Counts { total, ready, pending, terminating, troubled } = summary.counts;
        if total == 0 {
            return page.line(format!("No Runtimes {}.", self.plane.place(&self.args.scope)));
        }
        let parts = [
            (ready, "ready", Ink::Good),
            (pending, "pending", Ink::Warning),
            (terminating, "terminating", Ink::Warning),
            (troubled, "in trouble", Ink::Bad),
        ];
        let parts = parts.iter().filter(|(number, ..)| *number > 0);
        let parts: Vec<_> = parts.map(|(n, what, ink)| ink.paint(format!("{n} {what}"))).collect();
        page.line(format!("{}: {}", Ink::Strong.paint(count(total, "Runtime")), parts.join(", ")));

        page.gap();
        match self.args.by {
            Dimension::Provider => table(page, ["PROVIDER", ""], &summary.providers),
            Dimension::Region => table(page, ["PROVIDER", "REGION"], &summary.regions),
            Dimension::Seed => table(page, ["", "SEED"], &summary.seeds),
        }
        for problem in &summary.problems {
            page.gap();
            self.problem(page, problem);
        }
    }

    fn problem(&self, page: &mut Page, problem: &Problem) {
        let Problem { cause, place, affected, total, since, diagnosis, runtimes } = problem;
        let place = match *place {
            Place { region: Some(region), .. } => format!("in {}", or_none(region)),
            Place { seed: Some(seed), .. } => format!("on seed {seed}"),
            Place { provider: Some(provider), .. } => format!("on {}", or_none(provider)),
            _ => "across the fleet".to_owned(),
        };
        let lasted =
            since.map(|since| format!(", {}", age(Timestamp::now().duration_since(since))));
        let share = Ink::Strong.paint(format!("{affected} of {total} {place}"));
        let headline = format!("{share}: {}{}", Ink::Bad.paint(cause), lasted.unwrap_or_default());
        page.paragraph(&format!("{} ", Mark::Bad), &headline);

        if let Some(diagnosis) = diagnosis {
            page.field(
                if *affected == 1 { "Problem" } else { "Example" },
                &escape(&diagnosis.summary),
            );
            page.field("Owner", &responsibility(diagnosis.owner, diagnosis.retry));
        }
        let names = runtimes.iter().map(|runtime| match self.args.scope.all_namespaces {
            true => format!("{}/{}", runtime.namespace, runtime.name),
            false => runtime.name.to_owned(),
        });
        page.field("Runtimes", &escape(&some_of(&names.collect::<Vec<_>>(), 3)));
    }
}

fn table(page: &mut Page, headings: [&str; 2], groups: &[Row]) {
    let heading = |text: &str| if text.is_empty() { String::new() } else { Ink::Faint.paint(text) };
    let [provider, place] = headings;
    let headings = [provider, place, "TOTAL", "READY", "PENDING", "TERMINATING", "IN TROUBLE"];
    let mut rows = vec![headings.map(heading)];
    rows.extend(groups.iter().map(|Row { place, counts }| {
        let name = |name: Option<&str>| escape(name.map(or_none).unwrap_or_default());
        let number = |number: usize, column: usize, ink: Option<Ink>| {
            let width = headings[column].len();
            match (number, ink) {
                (0, _) => Ink::Faint.paint(format!("{:>width$}", "-")),
                (_, Some(ink)) => ink.paint(format!("{number:>width$}")),
                (_, None) => format!("{number:>width$}"),
            }
        };
        [
            name(place.provider),
            name(place.region.or(place.seed)),
            number(counts.total, 2, None),
            number(counts.ready, 3, None),
            number(counts.pending, 4, None),
            number(counts.terminating, 5, None),
            number(counts.troubled, 6, Some(Ink::Bad)),
        ]
    }));
    page.grid(&rows);
}

fn or_none(name: &str) -> &str {
    if name.is_empty() { "<none>" } else { name }
}
