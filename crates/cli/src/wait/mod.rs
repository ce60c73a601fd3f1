//! `wait`: follows Runtimes until they are ready, and stops as soon as one cannot become so.

mod outcome;
mod progress;

use std::collections::{BTreeMap, HashSet};
use std::pin::pin;
use std::time::Duration;

use anyhow::ensure;
use futures::{Stream, StreamExt};
use kube::ResourceExt;
use kube::runtime::watcher::Event;
use serde::Serialize;
use tokio::time::{Instant, sleep};
use trellis_api::{Condition, Diagnosis, Runtime, RuntimeStatus, State, StepName, Timestamp};
use trellis_sources::{ClusterStatus, Kind};
use trellis_view::Suggest;
use trellis_view::status::{activity, current_step, diagnoses, is_current, upkeep};

use self::outcome::{Awaited, Goal, Outcome};
use self::progress::Progress;
use crate::cluster::{Connection, ControlPlane, GardenFlags, Others, Scope, Source, Targets};
use crate::flags::duration;
use crate::observed::{Observed, argument, noun, split_all};
use crate::output::{Colour, Console, Mark, Page, age, count, escape};
use crate::verdict::Verdict;

/// How long the operator has to notice a `retry` or an `adopt`, before a stall counts again.
const GRACE: Duration = Duration::from_secs(10);
/// More Runtimes than this are only counted in the final text.
const MAX_LISTED: usize = 5;

/// Follow clusters until they are ready, or one of them stalls
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kubectl apply -f runtime.yaml && kubectl trellis wait my-cluster
  kubectl trellis wait -l team=search --timeout 30m
  kubectl trellis wait my-cluster --for delete
  kubectl trellis wait cluster/birch   # of Cluster API; or shoot/NAME")]
pub(crate) struct Args {
    #[command(flatten)]
    targets: Targets,
    /// What to wait for
    #[arg(long = "for", value_name = "WHAT", default_value = "ready")]
    goal: Goal,
    /// How long to wait; 0 looks once
    #[arg(long, default_value = "60m", value_name = "TIME", value_parser = duration)]
    timeout: Duration,
    /// What a selector, --all or a bare name means
    #[arg(long, value_name = "WHAT", default_value = "runtimes")]
    source: Source,
    #[command(flatten)]
    garden: GardenFlags,
}

pub(crate) async fn run(
    args: &Args,
    connection: &Connection,
    console: &Console,
) -> anyhow::Result<Verdict> {
    // Without the selector: to a watch, an object whose labels stop matching looks deleted.
    let scope = Scope::everywhere_if(args.targets.scope.all_namespaces);
    let only = |all: &[Runtime]| if let [only] = all { only.metadata.name.clone() } else { None };
    let (kind, names) = split_all(&args.targets.ids, args.source.kind())?;
    if let Some(kind) = kind {
        let others = Others::connect(kind, &args.garden, connection).await?;
        let runtimes = select(&others, &names, args, console).await?;
        let only = only(&runtimes);
        let events = others.poll(&scope, only.as_deref(), ClusterStatus::to_runtime, console);
        return follow(args, Some(kind), runtimes, events, &others.plane.suggest, console).await;
    }
    let plane = ControlPlane::connect(connection).await?;
    let runtimes = match args.goal {
        Goal::Ready => plane.select(&args.targets).await?,
        Goal::Delete => plane.select_remaining(&args.targets).await?,
    };
    let only = only(&runtimes);
    follow(args, None, runtimes, plane.watch(&scope, only.as_deref()), &plane.suggest, console)
        .await
}

/// The Clusters or the Shoots that are meant, each in the form of a Runtime.
async fn select(
    others: &Others,
    names: &[&str],
    args: &Args,
    console: &Console,
) -> anyhow::Result<Vec<Runtime>> {
    let (scope, noun) = (&args.targets.scope, others.kind.as_str());
    let (place, may_be_gone) = (others.plane.place(scope), args.goal == Goal::Delete);
    let mut found = Vec::new();
    if names.is_empty() {
        found = others.read(scope, None, Timestamp::now(), console).await?;
        ensure!(may_be_gone || !found.is_empty(), "there is no {noun} {place}");
    }
    for &name in names {
        let named = others.read(scope, Some(name), Timestamp::now(), console).await?;
        ensure!(may_be_gone || !named.is_empty(), "there is no {noun} {name:?} {place}");
        found.extend(Observed::only(named, &place)?);
    }
    Ok(found.iter().map(|it| it.cluster.to_runtime()).collect())
}

async fn follow(
    args: &Args,
    kind: Option<Kind>,
    runtimes: Vec<Runtime>,
    events: impl Stream<Item = anyhow::Result<Result<Event<Runtime>, String>>>,
    suggest: &Suggest,
    console: &Console,
) -> anyhow::Result<Verdict> {
    let mut awaited: BTreeMap<_, _> = runtimes
        .into_iter()
        .map(|runtime| (key(&runtime), Awaited { runtime, gone: false }))
        .collect();
    let mut events = pin!(events.ready_chunks(500));
    let (mut timeout, mut grace) = (pin!(sleep(args.timeout)), pin!(sleep(GRACE)));
    let began = Instant::now();
    let mut progress = Progress::new(console, noun(kind), awaited.len());
    let (mut relisted, mut outage, mut in_grace) = (HashSet::new(), None, true);
    let timed_out = loop {
        let outcomes: Vec<_> =
            awaited.values().map(|one| one.outcome(args.goal, in_grace)).collect();
        let failed = |outcome: &Outcome| matches!(outcome, Outcome::Stalled | Outcome::Lost);
        if outcomes.iter().any(failed) || !outcomes.contains(&Outcome::Waiting) {
            break false;
        }
        progress.update(awaited.values().map(|one| &one.runtime).zip(outcomes));
        tokio::select! {
            () = &mut timeout => break true,
            () = &mut grace, if in_grace => in_grace = false,
            Some(batch) = events.next() => for event in batch {
                outage = event?.map(|event| apply(event, &mut awaited, &mut relisted)).err();
            },
        }
    };
    drop(progress);

    if let Some(reason) = outage {
        console.warn(&format!("the watch was broken, so this may be out of date: {reason}"));
    }
    let entry = |one: &Awaited| match one.outcome(args.goal, in_grace && !timed_out) {
        Outcome::Waiting if timed_out => Entry::new(&one.runtime, Outcome::TimedOut),
        outcome => Entry::new(&one.runtime, outcome),
    };
    let report = Report {
        seconds: began.elapsed().as_secs(),
        runtimes: awaited.values().map(entry).collect(),
    };
    for entry in report.runtimes.iter().filter(|entry| !entry.upkeep.is_empty()).take(MAX_LISTED) {
        entry
            .upkeep
            .iter()
            .for_each(|due| console.warn(&format!("{}: {}", entry.name, due.message)));
    }
    console.show(&report, |page| report.write(page, kind, suggest))?;
    Ok(Verdict::problem_if(!report.runtimes.iter().all(Entry::is_success)))
}

/// With the UID, so that a new Runtime of the same name is not taken for the awaited one.
type Key = (String, Option<String>);

fn key(runtime: &Runtime) -> Key {
    (runtime.name_any(), runtime.uid())
}

fn apply(event: Event<Runtime>, awaited: &mut BTreeMap<Key, Awaited>, relisted: &mut HashSet<Key>) {
    let (runtime, gone) = match event {
        Event::Init => return relisted.clear(),
        // What was deleted while no watch ran gets no event, and is only missing from the list.
        Event::InitDone => {
            return awaited.iter_mut().for_each(|(key, one)| one.gone |= !relisted.contains(key));
        }
        Event::InitApply(runtime) => {
            relisted.insert(key(&runtime));
            (runtime, false)
        }
        Event::Apply(runtime) => (runtime, false),
        Event::Delete(runtime) => (runtime, true),
    };
    if let Some(one) = awaited.get_mut(&key(&runtime)) {
        *one = Awaited { runtime, gone };
    }
}

#[derive(Serialize)]
struct Report {
    /// How long the wait took.
    seconds: u64,
    runtimes: Vec<Entry>,
}

#[derive(Serialize)]
struct Entry {
    namespace: Option<String>,
    name: String,
    outcome: Outcome,
    step: Option<StepName>,
    /// Since when it has been in that step.
    since: Option<Timestamp>,
    activity: Option<String>,
    diagnoses: Vec<Diagnosis>,
    /// Whether its spec is rolled out, so that it was only its health that was waited for.
    running: bool,
    hibernated: bool,
    upkeep: Vec<Condition>,
}

impl Entry {
    fn new(runtime: &Runtime, outcome: Outcome) -> Self {
        let status = runtime.status.as_ref().filter(|_| outcome != Outcome::Deleted);
        let step =
            status.filter(|status| status.state != State::Terminating).and_then(current_step);
        let activity = match status.and_then(activity) {
            _ if !is_current(runtime) => Some("The operator has not looked at the latest spec."),
            activity => activity,
        };
        Self {
            namespace: runtime.namespace(),
            name: runtime.name_any(),
            outcome,
            step: step.map(|step| step.name),
            since: step.and_then(|step| step.since.as_ref()).map(|time| time.0),
            activity: activity.map(str::to_owned),
            diagnoses: status.map(diagnoses).unwrap_or_default(),
            running: is_current(runtime) && status.is_some_and(|it| it.state == State::Ready),
            hibernated: status.is_some_and(RuntimeStatus::is_hibernated),
            upkeep: status.into_iter().flat_map(upkeep).cloned().collect(),
        }
    }

    fn is_success(&self) -> bool {
        matches!(self.outcome, Outcome::Ready | Outcome::Deleted)
    }

    fn write(&self, page: &mut Page) {
        let name = Colour::Strong.paint(&self.name);
        let step = self.step.map(|step| format!(" in step {step}")).unwrap_or_default();
        let lasted = self.since.map(|since| age(Timestamp::now().duration_since(since)));
        let lasted =
            lasted.map(|lasted| format!(", where it has been for {lasted}")).unwrap_or_default();
        let (mark, what) = match self.outcome {
            Outcome::Ready if self.hibernated => {
                (Mark::Good, "is ready, and hibernated".to_owned())
            }
            Outcome::Ready => (Mark::Good, "is ready".to_owned()),
            Outcome::Deleted => (Mark::Good, "is deleted".to_owned()),
            Outcome::Waiting if self.running => (Mark::Busy, "runs, but is in trouble".to_owned()),
            Outcome::Stalled if self.running => (Mark::Bad, "runs, but has stalled".to_owned()),
            Outcome::TimedOut if self.running => {
                (Mark::Bad, "timed out: it runs, but is still in trouble".to_owned())
            }
            Outcome::Waiting => (Mark::Busy, format!("is still under way{step}")),
            Outcome::Stalled => (Mark::Bad, format!("has stalled{step}")),
            Outcome::Lost => (Mark::Bad, "was deleted before it was ready".to_owned()),
            Outcome::TimedOut => (Mark::Bad, format!("timed out{step}{lasted}")),
        };
        page.paragraph(&format!("{mark} "), &format!("{name} {what}"));
        if matches!(self.outcome, Outcome::Stalled | Outcome::TimedOut) {
            match self.diagnoses.first() {
                Some(leading) => {
                    page.gap();
                    page.diagnosis(leading);
                }
                None => page.field("Now", &escape(self.activity.as_deref().unwrap_or_default())),
            }
            page.gap();
        }
    }
}

impl Report {
    fn write(&self, page: &mut Page, kind: Option<Kind>, suggest: &Suggest) {
        if self.runtimes.is_empty() {
            page.line(format!("{} No such {} is left", Mark::Good, noun(kind)));
        }
        let (done, rest): (Vec<_>, Vec<_>) =
            self.runtimes.iter().partition(|entry| entry.is_success());
        let (waiting, failed) =
            rest.into_iter().partition(|entry| entry.outcome == Outcome::Waiting);
        let groups: [(&Vec<&Entry>, _, _); 3] = [
            (&done, Mark::Good, "done"),
            (&waiting, Mark::Busy, "still under way"),
            (&failed, Mark::Bad, "not done"),
        ];
        for (entries, mark, what) in groups {
            if entries.len() <= MAX_LISTED {
                entries.iter().for_each(|entry| entry.write(page));
                continue;
            }
            page.line(format!("{mark} {} are {what}", count(entries.len(), noun(kind))));
            entries
                .iter()
                .filter(|_| mark == Mark::Bad)
                .take(1)
                .for_each(|entry| entry.write(page));
        }
        if let Some(Entry { name, namespace, .. }) =
            failed.iter().find(|entry| entry.outcome != Outcome::Lost)
        {
            page.next(
                &suggest
                    .trellis(&format!("explain {}", argument(kind, name)), namespace.as_deref()),
            );
        }
    }
}
