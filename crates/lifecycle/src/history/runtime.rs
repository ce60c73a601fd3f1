//! A Runtime's status, as the history sees it.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::ResourceExt;
use trellis_api::{
    Cause, ConditionStatus, ConditionType, Diagnosis, Incident, IncidentPool, Operation, Runtime,
    RuntimeStatus, State, StepState, Timestamp, keys,
};
use trellis_diagnose::{is_advice, sanitize};

use super::state::{ClusterState, Presence, Problem};

/// A spec that was refused may hold any amount of any text.
const NAME_BYTES: usize = 128;
const MAX_ITEMS: usize = 16;

impl ClusterState {
    /// `None` if the status does not tell: it is not Trellis's, or KIM's CRD has pruned it.
    pub fn of(runtime: &Runtime, status: &RuntimeStatus, since: Timestamp) -> Option<Self> {
        let ready = status.condition(ConditionType::Ready)?;
        if status.diagnoses.is_empty() && ready.reason.parse::<Cause>().is_ok() {
            return None;
        }
        let leading = status.diagnoses.first().filter(|leading| !is_advice(leading));
        let deleting = status.state == State::Terminating;
        Some(Self {
            presence: if deleting { Presence::Deleting } else { Presence::Living },
            problem: leading.map(|leading| Box::new(problem(runtime, status, leading, since))),
            since,
        })
    }

    /// For a status that an earlier process wrote. Its conditions tell since when it holds.
    pub fn stored(runtime: &Runtime, now: Timestamp) -> Option<Self> {
        let status = runtime.status.as_ref()?;
        let ready = status.condition(ConditionType::Ready)?;
        let dates_it = status.state == State::Ready
            && (ready.status == ConditionStatus::True) == status.diagnoses.is_empty();
        let condition = status.condition(ConditionType::Stalled).or(dates_it.then_some(ready));
        Self::of(runtime, status, condition.map_or(now, |it| it.last_transition_time.0.min(now)))
    }
}

fn problem(
    runtime: &Runtime,
    status: &RuntimeStatus,
    leading: &Diagnosis,
    since: Timestamp,
) -> Problem {
    let operation = status.operation();
    let mut incident = Incident::new(runtime.name_any(), operation, leading.clone(), Time(since));
    incident.runtime_uid = runtime.uid().unwrap_or_default();
    incident.runtime_created_at = runtime.creation_timestamp();
    incident.provider = name(runtime.provider());
    incident.region = name(runtime.region());
    incident.account = Some(name(&runtime.spec.shoot.secret_binding_name));
    incident.shoot = status.shoot.as_ref().map(|shoot| shoot.name.clone());
    incident.seed = status.shoot.as_ref().and_then(|shoot| shoot.seed.clone());
    if matches!(operation, Operation::Create | Operation::Update) {
        let step = status.steps.iter().find(|step| step.state != StepState::Done);
        incident.step = step.map(|step| step.name);
    }
    // During an outage, it is the reason of Gardener's health conditions too.
    let is_outage = leading.cause == Cause::GardenerUnreachable
        || status.condition(ConditionType::APIServerAvailable).is_some_and(|check| {
            check.status == ConditionStatus::Unknown && check.reason == leading.cause.as_str()
        });
    if !is_outage {
        incident.pools = failing_pools(runtime, status, leading);
    }
    let ids = keys::incident::IDS.into_iter();
    let labels = ids.filter_map(|key| Some((key.to_owned(), runtime.label(key)?.to_owned())));
    Problem { incident, labels: labels.collect(), is_outage }
}

fn name(text: &str) -> String {
    sanitize(text, NAME_BYTES)
}

fn failing_pools(
    runtime: &Runtime,
    status: &RuntimeStatus,
    leading: &Diagnosis,
) -> Vec<IncidentPool> {
    let errors = status.shoot_last_errors.iter().map(|error| error.description.as_str());
    let text = errors.chain([&*leading.summary, &*leading.evidence]).collect::<Vec<_>>().join(" ");
    let mentions = |word: &str| {
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c));
        words.map(|found| found.trim_end_matches('.')).any(|found| found == word)
    };
    let provider = &runtime.spec.shoot.provider;
    let pools = provider.pools().take(MAX_ITEMS).enumerate().map(|(index, worker)| {
        let pool = worker.name.as_deref().map_or_else(|| format!("cpu-worker-{index}"), name);
        let path = match index.checked_sub(provider.workers.len()) {
            None => format!(".workers[{index}]"),
            Some(index) => format!(".additionalWorkers[{index}]"),
        };
        let is_named = leading.field.as_ref().is_some_and(|field| field.contains(&path))
            || text.contains(&format!("-{pool}-z"));
        // Machines are named after their pool and their zone's position. Azure's zones are digits.
        let zones = worker.zones.iter().flatten().take(MAX_ITEMS).zip(1..).map(|(zone, number)| {
            let has_machine = text.contains(&format!("-{pool}-z{number}-"));
            (has_machine || zone.len() > 2 && mentions(zone), name(zone))
        });
        let zones = named_or_all(zones.collect());
        (is_named, IncidentPool::new(pool, name(&worker.machine.type_), zones))
    });
    let pools = named_or_all(pools.collect()).into_iter();
    named_or_all(pools.map(|pool| (mentions(&pool.machine_type), pool)).collect())
}

fn named_or_all<T>(items: Vec<(bool, T)>) -> Vec<T> {
    let any = items.iter().any(|(is_named, _)| *is_named);
    items.into_iter().filter(|(is_named, _)| *is_named == any).map(|(_, item)| item).collect()
}
