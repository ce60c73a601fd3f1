//! The summary and step conditions, and the one place where conditions get their timestamps.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use trellis_api::{
    CauseGroup, Condition, ConditionStatus, ConditionType, Diagnosis, Milestone, Retry, State, keys,
};
use trellis_diagnose::sanitize;

use super::fact::{Fact, TEXT_BYTES};
use crate::model::facts::{ClusterFacts, Kubeconfig};
use crate::model::timing::whole_seconds;
use crate::model::{Observation, Progress, Stage, Verdict, features};

const QUEUED: &str = "The runtime bootstrapper waits for its turn to be brought up to date.";

pub(super) fn build(
    observed: &Observation,
    verdict: &Verdict,
    cluster: Option<&ClusterFacts>,
    state: State,
    diagnoses: &[Diagnosis],
    cluster_facts: Vec<(ConditionType, Fact)>,
) -> Vec<Condition> {
    // Why the Runtime is not further along: its leading diagnosis, else the step under way.
    let blocker = diagnoses
        .first()
        .map_or_else(|| Fact::open(verdict.milestone, &verdict.message), Fact::fails);
    let healthy = cluster_facts.iter().find(|(type_, _)| *type_ == ConditionType::Healthy);
    let unhealthy = healthy.map(|(_, fact)| fact).filter(|it| it.status == ConditionStatus::False);
    let needs_action = diagnoses.first().is_some_and(|leading| leading.retry == Retry::NeedsAction);
    let hibernated = cluster_facts.iter().any(|(type_, fact)| {
        *type_ == ConditionType::Reachable && fact.reason == Milestone::Hibernated.as_str()
    });

    let mut facts = match (state, unhealthy) {
        // Advice, and a check that Gardener has no verdict on yet, stall nothing.
        (State::Ready, _) if verdict.stalls || unhealthy.is_some() && needs_action => vec![
            (ConditionType::Ready, blocker.clone()),
            (ConditionType::Stalled, blocker.with(ConditionStatus::True)),
        ],
        (State::Ready, Some(unhealthy)) => {
            let why = if diagnoses.is_empty() { unhealthy } else { &blocker };
            vec![(ConditionType::Ready, why.clone())]
        }
        (State::Ready, None) => vec![(ConditionType::Ready, ready(verdict, hibernated))],
        _ => {
            let stalled = verdict.progress == Progress::Stalled;
            let type_ = if stalled { ConditionType::Stalled } else { ConditionType::Reconciling };
            vec![
                (ConditionType::Ready, blocker.with(ConditionStatus::False)),
                (type_, blocker.with(ConditionStatus::True)),
            ]
        }
    };
    if observed.is_set(keys::runtime::SUSPEND) {
        let message = "The suspend annotation keeps Trellis from updating the Shoot.";
        facts.push((ConditionType::Suspended, Fact::holds(Milestone::UpdatesSuspended, message)));
    }
    facts.extend(steps(observed, verdict, cluster, &blocker));
    facts.extend(cluster_facts);
    facts.into_iter().map(|(type_, fact)| stamp(observed, type_, fact)).collect()
}

fn ready(verdict: &Verdict, hibernated: bool) -> Fact {
    match verdict.milestone {
        Milestone::Hibernated => Fact::holds(Milestone::Hibernated, &verdict.message),
        _ if hibernated => Fact::holds(Milestone::Hibernated, "The cluster is hibernated."),
        _ => Fact::holds(Milestone::Ready, "The cluster is ready."),
    }
}

fn steps(
    observed: &Observation,
    verdict: &Verdict,
    cluster: Option<&ClusterFacts>,
    blocker: &Fact,
) -> Vec<(ConditionType, Fact)> {
    use ConditionType::*;
    const STEPS: [ConditionType; 6] = [
        SpecValid,
        Provisioned,
        KubeconfigReady,
        KymaSystemNSCreated,
        OidcAndConfigMapConfigured,
        Configured,
    ];
    let waiting = || Fact::open(Milestone::Waiting, "");
    let stored = |type_| Fact::stored(observed, type_);
    if verdict.stage == Stage::Deletion {
        let kept = STEPS.into_iter().map(|type_| (type_, stored(type_).unwrap_or_else(waiting)));
        let features = features::reported(observed).map(|step| step.condition);
        let kept = kept.chain(features.filter_map(|type_| Some((type_, stored(type_)?))));
        let mut deprovisioned = blocker.clone();
        if let Some(since) = &observed.runtime.metadata.deletion_timestamp {
            deprovisioned.message = format!("Deleting since {}. {}", since.0, blocker.message);
        }
        return kept.chain([(Deprovisioned, deprovisioned)]).collect();
    }

    let reached = |stage: Stage, done: Fact| match verdict.stage.cmp(&stage) {
        std::cmp::Ordering::Greater => done,
        std::cmp::Ordering::Equal if verdict.milestone == Milestone::Hibernated => {
            Fact::open(Milestone::Hibernated, &verdict.message)
        }
        std::cmp::Ordering::Equal => blocker.clone(),
        std::cmp::Ordering::Less => waiting(),
    };
    let holding = |type_| stored(type_).filter(|fact| fact.status == ConditionStatus::True);

    let about_spec =
        |found: &&Diagnosis| found.field.is_some() || found.cause.group() == CauseGroup::Spec;
    let spec_valid = match verdict.stage {
        Stage::Submission => {
            verdict.diagnoses.iter().find(about_spec).map_or_else(waiting, Fact::fails)
        }
        _ => Fact::holds(Milestone::SpecAccepted, "Gardener accepted the spec."),
    };
    let provisioned = match verdict.stage {
        Stage::Submission | Stage::Rollout => blocker.clone(),
        _ => provisioned(observed, holding(Provisioned)),
    };
    // The kubeconfig and the namespace outlast a generation, so an update does not reopen them.

    let kubeconfig = match cluster.map(|cluster| &cluster.kubeconfig) {
        Some(Kubeconfig::Usable) => {
            Fact::holds(Milestone::GardenerClusterCRReady, "The kubeconfig is stored.")
        }
        Some(Kubeconfig::Failing(error)) => Fact::fails(error),
        Some(Kubeconfig::Pending) if verdict.stage < Stage::Kubeconfig => waiting(),
        Some(Kubeconfig::Pending) => {
            Fact::open(Milestone::GardenerClusterCRCreated, "Storing the kubeconfig.")
        }
        None if verdict.progress == Progress::Stalled => waiting(),
        None => holding(KubeconfigReady).unwrap_or_else(waiting),
    };
    let namespace = holding(KymaSystemNSCreated)
        .filter(|_| verdict.stage < Stage::Namespace && kubeconfig.status == ConditionStatus::True)
        .unwrap_or_else(|| {
            reached(
                Stage::Namespace,
                Fact::holds(Milestone::KymaSystemNSReady, "The namespace exists."),
            )
        });
    let oidc = Fact::holds(
        Milestone::OidcAndConfigMapsConfigured,
        "Provisioning info and OIDC are in place.",
    );
    let configured =
        Fact::holds(Milestone::AdministratorsConfigured, "The administrators are bound.");
    let (oidc, configured) =
        (reached(Stage::Oidc, oidc), reached(Stage::Administrators, configured));
    let features = features::reported(observed).map(|step| {
        let done = match holding(step.condition) {
            _ if !step.is_queued(observed) => Fact::holds(step.done.0, step.done.1),
            Some(_) => Fact::holds(Milestone::RolloutQueued, QUEUED),
            None => Fact::open(Milestone::RolloutQueued, QUEUED),
        };
        (step.condition, reached(step.stage, done))
    });
    STEPS
        .into_iter()
        .zip([spec_valid, provisioned, kubeconfig, namespace, oidc, configured])
        .chain(features)
        .collect()
}

/// Keeps the reason once it is given, so that a routine reconcile does not rewrite it.
fn provisioned(observed: &Observation, stored: Option<Fact>) -> Fact {
    let created = || Fact::holds(Milestone::ShootCreationCompleted, "Gardener created the Shoot.");
    let updated =
        || Fact::holds(Milestone::ConfigurationCompleted, "Gardener reconciled the Shoot.");
    let first = !observed.stored().is_some_and(|status| status.provisioning_completed);
    let was_created =
        stored.is_some_and(|fact| fact.reason == Milestone::ShootCreationCompleted.as_str());
    if first || was_created { created() } else { updated() }
}

fn stamp(observed: &Observation, type_: ConditionType, fact: Fact) -> Condition {
    let earlier = observed.stored().and_then(|status| status.condition(type_));
    let unchanged = earlier.filter(|earlier| earlier.status == fact.status);
    Condition {
        type_: type_.as_str().to_owned(),
        status: fact.status,
        reason: fact.reason,
        message: sanitize(&fact.message, TEXT_BYTES),
        observed_generation: Some(observed.generation()),
        last_transition_time: unchanged.map_or(Time(whole_seconds(observed.now())), |earlier| {
            earlier.last_transition_time.clone()
        }),
    }
}
