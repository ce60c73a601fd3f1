//! The cluster's five health conditions, our own probe, and their summary.

use trellis_api::{Cause, ConditionStatus, ConditionType, Diagnosis, Milestone, RuntimeStatus};

use super::fact::Fact;
use crate::model::facts::{Check, CheckResult, ClusterFacts, Kubeconfig};
use crate::model::{Observation, Progress, Stage, Verdict, diagnoses};

/// The prefix of a probe's diagnoses, which stay in status until the next probe.
const PROBE_RULES: &str = "probe-";

pub(super) struct Health {
    pub(super) facts: Vec<(ConditionType, Fact)>,
    /// What the probe found.
    pub(super) diagnoses: Vec<Diagnosis>,
}

pub(super) fn build(
    observed: &Observation,
    verdict: &Verdict,
    cluster: Option<&ClusterFacts>,
    stored: &RuntimeStatus,
) -> Health {
    let unchecked = || Fact::open(Milestone::NotChecked, "");
    let settled = matches!(verdict.progress, Progress::Ready | Progress::Stalled);
    // A Runtime that is under way reports the outage at once, and its health in the same write.
    let outage = observed.outage.filter(|_| observed.past_grace() || !settled);
    let hibernated = cluster.is_some_and(|cluster| cluster.hibernated);
    let overriding = match outage {
        Some(outage) => Some(Fact::fails(&outage.diagnosis).with(ConditionStatus::Unknown)),
        None => hibernated.then(|| Fact::open(Milestone::Hibernated, "The cluster is hibernated.")),
    };

    let mut facts = Vec::from(ConditionType::SHOOT_HEALTH.map(|type_| {
        let mirrored = || cluster?.checks.iter().find(|check| check.type_ == type_).map(mirror);
        (type_, overriding.clone().or_else(mirrored).unwrap_or_else(unchecked))
    }));

    let (reachable, diagnoses) = match (cluster, unusable_kubeconfig(observed, verdict, cluster)) {
        _ if hibernated => {
            (Some(Fact::open(Milestone::Hibernated, "The cluster is hibernated.")), Vec::new())
        }
        _ if verdict.stage == Stage::Deletion => (None, Vec::new()),
        (_, Some(error)) => (Some(Fact::fails(&error)), vec![error]),
        (Some(cluster), None) => probed(observed, cluster, stored),
        _ if verdict.progress == Progress::Ready => {
            (Fact::stored(observed, ConditionType::Reachable), Vec::new())
        }
        _ => (None, Vec::new()),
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

/// Why a cluster that is ready has no kubeconfig that could work.
fn unusable_kubeconfig(
    observed: &Observation,
    verdict: &Verdict,
    cluster: Option<&ClusterFacts>,
) -> Option<Diagnosis> {
    if verdict.progress != Progress::Ready {
        return None;
    }
    if let Some((expiry, _)) =
        observed.kubeconfig_expiry().filter(|(_, from)| *from <= observed.now())
    {
        return Some(diagnoses::kubeconfig_expired(expiry));
    }
    match &cluster?.kubeconfig {
        Kubeconfig::Failing(error) if observed.secret.present().is_none() => {
            Some(Diagnosis::clone(error))
        }
        _ => None,
    }
}

fn mirror(check: &Check) -> Fact {
    match check.result {
        CheckResult::Healthy => Fact::holds(Milestone::Healthy, check.message),
        CheckResult::Failing(cause) => Fact::new(ConditionStatus::False, cause, check.message),
        CheckResult::Progressing => Fact::open(Milestone::Progressing, check.message),
        CheckResult::Unknown => Fact::open(Milestone::NotChecked, check.message),
    }
}

fn probed(
    observed: &Observation,
    cluster: &ClusterFacts,
    stored: &RuntimeStatus,
) -> (Option<Fact>, Vec<Diagnosis>) {
    if let Some(stale) = cluster.stale_endpoint.clone() {
        return (Some(Fact::fails(&stale)), vec![stale]);
    }
    let Some(last) = &observed.state.probe else {
        let fact = Fact::stored(observed, ConditionType::Reachable).filter(|fact| {
            fact.status != ConditionStatus::Unknown
                && fact.reason != Cause::EndpointStale.as_str()
                && !stored.diagnoses.iter().any(|found| found.rule == "kubeconfig-expired")
        });
        let failing = cluster.unhealthy
            || fact.as_ref().is_some_and(|fact| fact.status == ConditionStatus::False);
        let earlier =
            stored.diagnoses.iter().filter(|found| failing && found.rule.starts_with(PROBE_RULES));
        return (fact, earlier.cloned().collect());
    };
    let findings = last.result.findings.iter().filter(|_| cluster.unhealthy).cloned();
    // A probe with a short-lived kubeconfig says nothing about the stored one.
    if !matches!(cluster.kubeconfig, Kubeconfig::Usable) {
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
