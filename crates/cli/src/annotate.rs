//! `retry`, `suspend`, `resume` and `adopt`: the annotations that steer the operator.

use std::time::Duration;

use kube::api::{Patch, PatchParams};
use kube::{Api, ResourceExt};
use serde::Serialize;
use serde_json::json;
use tokio::time::MissedTickBehavior;
use trellis_api::{Cause, Runtime, State, Timestamp, keys};

use crate::cluster::{Connection, ControlPlane, Targets};
use crate::output::{Console, Ink, Mark, count, escape};
use crate::verdict::Verdict;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    targets: Targets,
    /// Only Runtimes whose leading diagnosis has this cause
    #[arg(long, value_parser = cause)]
    cause: Option<Cause>,
    /// How many Runtimes to change in a second
    #[arg(long, default_value = "5", value_name = "N", value_parser = rate)]
    rate: Duration,
    /// Change nothing; with =server, still send each request
    #[arg(long, value_name = "WHERE", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "client")]
    dry_run: Option<DryRun>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum DryRun {
    Client,
    Server,
}

fn cause(text: &str) -> Result<Cause, &'static str> {
    let known = Cause::all().find(|cause| cause.as_str().eq_ignore_ascii_case(text));
    known.ok_or("not a cause; `kubectl trellis fleet` shows those that the fleet has")
}

/// The pause between two changes.
fn rate(text: &str) -> Result<Duration, &'static str> {
    let rate = text.parse().ok().filter(|rate| (0.001..=10_000.0).contains(rate));
    rate.map(|rate: f64| Duration::from_secs_f64(rate.recip())).ok_or("not between 0.001 and 10000")
}

#[derive(Clone, Copy)]
pub(crate) enum Control {
    Retry,
    Suspend,
    Resume,
    Adopt,
}

impl Control {
    /// The annotation, and its value from now on.
    fn annotation(self) -> (&'static str, Option<String>) {
        match self {
            // The operator acts once for each value.
            Self::Retry => (keys::runtime::RETRY, Some(Timestamp::now().to_string())),
            Self::Suspend => (keys::runtime::SUSPEND, Some("true".to_owned())),
            Self::Resume => (keys::runtime::SUSPEND, None),
            Self::Adopt => (keys::runtime::ADOPT_SHOOT, Some("true".to_owned())),
        }
    }

    fn past_tense(self) -> &'static str {
        match self {
            Self::Retry => "asked to retry",
            Self::Suspend => "suspended",
            Self::Resume => "resumed",
            Self::Adopt => "allowed to adopt",
        }
    }

    /// Whether a selector includes this Runtime. Consent must not be left on Runtimes that do
    /// not need it yet.
    fn applies_to(self, runtime: &Runtime) -> bool {
        match self {
            Self::Retry => leading_cause(runtime).is_some(),
            Self::Adopt => leading_cause(runtime) == Some(Cause::AdoptionNeedsConsent),
            Self::Suspend | Self::Resume => true,
        }
    }
}

fn leading_cause(runtime: &Runtime) -> Option<Cause> {
    let status = runtime.status.as_ref()?;
    let unexplained = (status.state == State::Failed).then_some(Cause::Unclassified);
    status.diagnoses.first().map(|leading| leading.cause).or(unexplained)
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    dry_run: bool,
    runtimes: Vec<Entry>,
    /// How many of the selected Runtimes the verb or `--cause` does not concern.
    passed_over: usize,
}

#[derive(Serialize)]
struct Entry {
    namespace: String,
    name: String,
    changed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

pub(crate) async fn run(
    control: Control,
    args: &Args,
    connection: &Connection,
    console: &Console,
) -> anyhow::Result<Verdict> {
    let plane = ControlPlane::connect(connection).await?;
    let mut runtimes = plane.select(&args.targets).await?;
    let selected = runtimes.len();
    runtimes.retain(|runtime| {
        (!args.targets.ids.is_empty() || control.applies_to(runtime))
            && args.cause.is_none_or(|cause| leading_cause(runtime) == Some(cause))
    });

    let (key, value) = control.annotation();
    let mut report = Report {
        dry_run: args.dry_run.is_some(),
        runtimes: Vec::new(),
        passed_over: selected - runtimes.len(),
    };
    let mut pace = tokio::time::interval(args.rate);
    pace.set_missed_tick_behavior(MissedTickBehavior::Delay);
    for runtime in runtimes {
        let (namespace, name) = (runtime.namespace().unwrap_or_default(), runtime.name_any());
        let differs = runtime.annotation(key) != value.as_deref();
        let mut error = None;
        if differs && args.dry_run != Some(DryRun::Client) {
            pace.tick().await;
            // With the UID, a new Runtime of the same name is left alone.
            let patch = json!({"metadata": {"uid": runtime.uid(), "annotations": {key: value}}});
            let params = PatchParams { dry_run: report.dry_run, ..PatchParams::default() };
            let api = Api::<Runtime>::namespaced(plane.server.client.clone(), &namespace);
            let patched = plane
                .server
                .expect_ok(api.patch_metadata(&name, &params, &Patch::Merge(patch)))
                .await;
            error = patched.err().map(|error| format!("{error:#}"));
        }
        let entry = Entry { namespace, name, changed: differs && error.is_none(), error };
        // Line by line, so that an interrupted run has said how far it came.
        if console.format().is_none() {
            console.text(|page| page.hanging("", "  ", &entry.line(control, args)))?;
        }
        report.runtimes.push(entry);
    }

    console.show(&report, |page| {
        if report.passed_over > 0 {
            let others = count(report.passed_over, "Runtime");
            page.line(format!("{} {others} passed over as not concerned", Mark::Idle));
        }
    })?;
    Ok(Verdict::problem_if(report.runtimes.iter().any(|entry| entry.error.is_some())))
}

impl Entry {
    fn line(&self, control: Control, args: &Args) -> String {
        let name = match args.targets.scope.all_namespaces {
            true => Ink::Strong.paint(format!("{}/{}", self.namespace, self.name)),
            false => Ink::Strong.paint(&self.name),
        };
        let done = control.past_tense();
        match &self.error {
            Some(error) => format!("{} {name} not {done}: {}", Mark::Bad, escape(error)),
            None if !self.changed => format!("{} {name} already {done}", Mark::Idle),
            None if args.dry_run.is_some() => format!("{} {name} would be {done}", Mark::Idle),
            None => format!("{} {name} {done}", Mark::Good),
        }
    }
}
