//! `fleet`: every Runtime, grouped so that a broken region does not look like a bad manifest.

use std::collections::BTreeMap;
use std::pin::pin;
use std::time::Duration;

use futures::StreamExt;
use kube::ResourceExt;
use kube::runtime::watcher::Event;
use trellis_api::Timestamp;
use trellis_view::fleet::{Counts, Entry, Place, Problem, Row, Summary};

use crate::cluster::{Connection, ControlPlane, Scope};
use crate::output::{Console, Ink, Mark, Page, age, count, escape, quote, responsibility, some_of};
use crate::verdict::Verdict;

const REDRAW: Duration = Duration::from_secs(1);

/// Sum up all Runtimes by cause, provider, region and seed
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kubectl trellis fleet
  kubectl trellis fleet -l kyma-project.io/broker-plan-name=trial --by seed
  kubectl trellis fleet -A --watch")]
pub(crate) struct Args {
    #[command(flatten)]
    scope: Scope,
    /// What the table counts by
    #[arg(long, value_name = "WHAT", default_value = "region")]
    by: Dimension,
    /// Keep the summary up to date until interrupted
    #[arg(short, long)]
    watch: bool,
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
    let view = View { args, plane: &plane };
    if args.watch {
        return watch(&view, console).await;
    }
    let entries: Vec<Entry> = plane.list(&args.scope).await?;
    let summary = Summary::of(&entries);
    console.show(&summary, |page| view.write(page, &summary))?;
    Ok(Verdict::problem_if(summary.counts.troubled > 0))
}

async fn watch(view: &View<'_>, console: &Console) -> anyhow::Result<Verdict> {
    let mut events = pin!(view.plane.watch::<Entry>(&view.args.scope, None));
    let mut ticks = tokio::time::interval(REDRAW);
    let key = |entry: &Entry| (entry.namespace(), entry.name_any());
    // A relist fills `incoming`, so that half a fleet is never shown as the whole.
    let (mut fleet, mut incoming) = (None::<BTreeMap<_, _>>, BTreeMap::new());
    let (mut shown, mut outage) = (String::new(), None);
    while !console.is_closed() {
        tokio::select! {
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
                let summary = Summary::of(fleet.values());
                let current = serde_json::to_string(&summary)?;
                if console.is_live() || current != shown {
                    console.redraw(&summary, |page| {
                        if let Some(reason) = &outage {
                            page.paragraph(&Ink::Warning.paint("May be out of date: "), &escape(reason));
                        }
                        view.write(page, &summary);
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
    plane: &'a ControlPlane,
}

impl View<'_> {
    fn write(&self, page: &mut Page, summary: &Summary) {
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
        if let Some(first) = summary.problems.first().and_then(|worst| worst.runtimes.first()) {
            let words = format!("explain {}", quote(first.name));
            page.gap();
            page.next(&self.plane.suggest.trellis(&words, Some(first.namespace)));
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
