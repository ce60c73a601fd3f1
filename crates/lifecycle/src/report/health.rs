//! Gardener's five health conditions, our own probe, and their summary.

use trellis_api::gardener::{HealthCheck, OperationState, OperationType, Shoot};
use trellis_api::{Cause, ConditionStatus, ConditionType, Diagnosis, Milestone, RuntimeStatus};

use super::conditions::Fact;
use crate::decide::is_unhealthy;
use crate::verdict::Progress;
use crate::{Observation, Stage, Verdict, kubeconfig};

/// Marks the diagnoses of a probe in a stored status, where they stand until the next one.
const PROBE_RULES: &str = "probe-";

pub(super) struct Health {
    pub(super) facts: Vec<(ConditionType, Fact)>,
    /// What the probe found.
    pub(super) diagnoses: Vec<Diagnosis>,
}

pub(super) fn judge(observed: &Observation, verdict: &Verdict, stored: &RuntimeStatus) -> Health {
    let unchecked = || Fact::open(Milestone::NotChecked, "");
    let settled = matches!(verdict.progress, Progress::Ready | Progress::Stalled);
    // A Runtime that is under way reports the outage at once, and its health in the same write.
    let outage = observed.outage.filter(|_| observed.past_grace() || !settled);
    let hibernated = verdict.shoot.is_some_and(Shoot::is_hibernated);
    let overriding = match outage {
        Some(outage) => Some(Fact::fails(&outage.diagnosis).with(ConditionStatus::Unknown)),
        None => hibernated.then(|| Fact::open(Milestone::Hibernated, "The cluster is hibernated.")),
    };

    let mut facts = Vec::from(ConditionType::SHOOT_HEALTH.map(|type_| {
        let mirrored = || {
            let shoot = verdict.shoot?;
            let check =
                shoot.status.conditions.iter().find(|check| check.type_ == type_.as_str())?;
            Some(mirror(observed, shoot, check))
        };
        (type_, overriding.clone().or_else(mirrored).unwrap_or_else(unchecked))
    }));

    let (reachable, diagnoses) = match verdict.shoot {
        _ if hibernated => {
            (Some(Fact::open(Milestone::Hibernated, "The cluster is hibernated.")), Vec::new())
        }
        _ if verdict.stage == Stage::Deletion => (None, Vec::new()),
        Some(shoot) => probed(observed, shoot, stored),
        None if verdict.progress == Progress::Ready => {
            (Fact::stored(observed, ConditionType::Reachable), Vec::new())
        }
        None => (None, Vec::new()),
    };
    facts.push((ConditionType::Reachable, reachable.unwrap_or_else(unchecked)));

    let worst = |status| facts.iter().find(|(_, fact)| fact.status == status);
    let healthy = match (worst(ConditionStatus::False), overriding, worst(ConditionStatus::Unknown))
    {
        (Some((_, failing)), _, _) => failing.clone(),
        (None, Some(overriding), _) => overriding,
        (None, None, Some((type_, open))) => Fact::new(
            ConditionStatus::Unknown,
            &open.reason,
            format!("{type_} has no verdict yet."),
        ),
        (None, None, None) => Fact::holds(Milestone::Healthy, "The cluster is healthy."),
    };
    facts.push((ConditionType::Healthy, healthy));
    Health { facts, diagnoses }
}

fn mirror(observed: &Observation, shoot: &Shoot, check: &HealthCheck) -> Fact {
    let cause = || observed.catalogue.diagnose_check(check).map(|diagnosis| diagnosis.cause);
    let failing = |cause| Fact::new(ConditionStatus::False, cause, &check.message);
    let progressing = || Fact::open(Milestone::Progressing, &check.message);
    match check.status.as_str() {
        "True" => Fact::holds(Milestone::Healthy, &check.message),
        "False" => failing(cause().unwrap_or(Cause::ComponentUnhealthy)),
        "Progressing" if masks_failures(shoot) => cause().map_or_else(progressing, failing),
        "Progressing" => progressing(),
        _ => Fact::open(Milestone::NotChecked, &check.message),
    }
}

/// Until a create or delete succeeds, Gardener shows `False` as `Progressing`, without time limit.
fn masks_failures(shoot: &Shoot) -> bool {
    shoot.status.last_operation.as_ref().is_some_and(|last| {
        matches!(last.kind(), OperationType::Create | OperationType::Delete)
            && last.outcome() != OperationState::Succeeded
    })
}

fn probed(
    observed: &Observation,
    shoot: &Shoot,
    stored: &RuntimeStatus,
) -> (Option<Fact>, Vec<Diagnosis>) {
    if let Some(stale) = observed.secret.present().and_then(|secret| secret.stale_endpoint(shoot)) {
        return (Some(Fact::fails(&stale)), vec![stale]);
    }
    let Some(last) = &observed.state.probe else {
        let fact = Fact::stored(observed, ConditionType::Reachable).filter(|fact| {
            fact.status != ConditionStatus::Unknown && fact.reason != Cause::EndpointStale.as_str()
        });
        let troubled = is_unhealthy(shoot)
            || fact.as_ref().is_some_and(|fact| fact.status == ConditionStatus::False);
        let earlier =
            stored.diagnoses.iter().filter(|found| troubled && found.rule.starts_with(PROBE_RULES));
        return (fact, earlier.cloned().collect());
    };
    let findings = last.result.findings.iter().filter(|_| is_unhealthy(shoot)).cloned();
    // A probe with a borrowed kubeconfig says nothing about the stored one.
    if !kubeconfig::is_usable(observed, shoot) {
        return (None, findings.collect());
    }
    match last.result.unreachable.as_deref() {
        Some(unreachable) => (Some(Fact::fails(unreachable)), vec![unreachable.clone()]),
        None => {
            let fact =
                Fact::holds(Milestone::Healthy, "The API server answers to the stored kubeconfig.");
            (Some(fact), findings.collect())
        }
    }
}
