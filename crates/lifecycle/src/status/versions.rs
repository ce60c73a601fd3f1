//! `status.versions`, and the conditions about upkeep. None of them is an input of `Ready`.

use trellis_api::{
    Cause, Component, ComponentVersion, ConditionStatus, ConditionType, Milestone, RuntimeStatus,
    SignedDuration, Timestamp,
};

use super::fact::Fact;
use crate::model::Observation;
use crate::model::facts::{ClusterFacts, Upkeep};
use crate::model::timing::{after, earliest, jittered};

/// A version expires for all its clusters at once. Their status writes are about this far apart.
const SPACING: SignedDuration = SignedDuration::from_millis(20);

pub(super) struct Versions {
    pub(super) list: Vec<ComponentVersion>,
    pub(super) facts: Vec<(ConditionType, Fact)>,
    /// When time alone changes either.
    pub(super) requeue_at: Option<Timestamp>,
}

pub(super) fn build(
    observed: &Observation,
    cluster: Option<&ClusterFacts>,
    stored: &RuntimeStatus,
) -> Versions {
    use ConditionType::{ManualUpdatePending, VersionsSupported};
    let Some(ClusterFacts { upkeep, .. }) = cluster else {
        let kept = [VersionsSupported, ManualUpdatePending]
            .into_iter()
            .filter_map(|type_| Some((type_, Fact::stored(observed, type_)?)));
        return Versions { list: stored.versions.clone(), facts: kept.collect(), requeue_at: None };
    };
    let (now, warning) = (observed.now(), observed.policy.version_expiry_warning);
    let mut facts = vec![(VersionsSupported, supported(upkeep, now, warning))];
    facts.extend(manual_update(upkeep).map(|fact| (ManualUpdatePending, fact)));

    let expiries = upkeep.versions.iter().filter_map(|version| version.expires_at.as_ref());
    let warnings = expiries.filter_map(|expiry| expiry.0.checked_sub(warning).ok());
    let next = earliest(warnings.filter(|time| now < *time).min(), upkeep.reclassified_at);
    let spread = SPACING.saturating_mul(observed.fleet_size.try_into().unwrap_or(i32::MAX));
    let requeue_at = next.map(|time| after(time, jittered(spread, 0.0..1.0, observed.uid())));
    Versions { list: upkeep.versions.clone(), facts, requeue_at }
}

fn supported(upkeep: &Upkeep, now: Timestamp, warning: SignedDuration) -> Fact {
    let expiries = upkeep.versions.iter().filter_map(|it| Some((it.expires_at.as_ref()?.0, it)));
    let soonest = expiries.min_by_key(|(expiry, _)| *expiry);
    let expiring = soonest.filter(|(expiry, _)| *expiry <= after(now, warning));
    let expiring = expiring.map(|(expiry, version)| {
        let verb = if now < expiry { "expires" } else { "expired" };
        format!("{} {verb} at {expiry}. ", describe(version))
    });
    let fails = |cause: Cause, message| Fact::new(ConditionStatus::False, cause, message);
    let unlisted = upkeep.versions.iter().find(|version| version.classification.is_none());
    match (upkeep.failed_maintenance, expiring, unlisted) {
        (Some(error), expiring, _) => {
            let expiring = expiring.unwrap_or_default();
            let message = format!("{expiring}Gardener's latest maintenance failed: {error}");
            fails(Cause::MaintenanceFailed, message)
        }
        (None, Some(expiring), _) => {
            let remedy = "Update it, or Gardener will in the first maintenance window after that.";
            fails(Cause::VersionExpiring, expiring + remedy)
        }
        (None, None, Some(version)) => {
            let message =
                format!("{} is in no cloud profile that Trellis reads.", describe(version));
            Fact::open(Milestone::NotChecked, message)
        }
        (None, None, None) if upkeep.versions.is_empty() => Fact::open(Milestone::NotChecked, ""),
        (None, None, None) => Fact::holds(Milestone::Supported, "No version expires soon."),
    }
}

fn describe(ComponentVersion { component, pool, version, .. }: &ComponentVersion) -> String {
    let what = if *component == Component::Kubernetes { "Kubernetes" } else { "The machine image" };
    let place = pool.as_ref().map(|pool| format!(" of pool {pool}")).unwrap_or_default();
    format!("{what} {version}{place}")
}

fn manual_update(upkeep: &Upkeep) -> Option<Fact> {
    let pools = Some(upkeep.manual_updates).filter(|pools| !pools.is_empty())?.join(", ");
    let message = format!(
        "Nodes of {pools} wait for their in-place update. In the cluster, start it for each with: \
         kubectl label node NAME node.machine.sapcloud.io/selected-for-update=true"
    );
    Some(Fact::new(ConditionStatus::True, Cause::ManualUpdateRequired, message))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn the_soonest_expiry_counts_from_the_start_of_the_warning() {
        let version = |component, expiry: Option<&str>| {
            json!({"component": component, "version": "1.2.3", "classification": "deprecated",
                "expiresAt": expiry.map(|day| format!("{day}T00:00:00Z"))})
        };
        let kubernetes = |expiry| version("Kubernetes", expiry);
        let unlisted = json!({"component": "Kubernetes", "version": "0.1"});
        let image = version("MachineImage", Some("2030-01-05"));
        let cases: [(_, Vec<Value>, _, _); 7] = [
            ("no expiry", vec![kubernetes(None)], None, "Supported: "),
            ("31 days left", vec![kubernetes(Some("2030-02-01"))], None, "Supported: "),
            (
                "30 days left",
                vec![kubernetes(Some("2030-01-31"))],
                None,
                "VersionExpiring: Kubernetes 1.2.3 expires at 2030-01-31",
            ),
            (
                "two are near",
                vec![kubernetes(Some("2030-01-31")), image.clone()],
                None,
                "VersionExpiring: The machine image 1.2.3 expires",
            ),
            ("one is not listed", vec![unlisted.clone()], None, "NotChecked: Kubernetes 0.1"),
            ("another is near", vec![unlisted, image], None, "VersionExpiring: "),
            (
                "the forced update failed",
                vec![kubernetes(Some("2029-01-01"))],
                Some("no"),
                "MaintenanceFailed: Kubernetes 1.2.3 expired at",
            ),
        ];
        let now = "2030-01-01T00:00:00Z".parse().unwrap();
        for (situation, versions, failed_maintenance, expected) in cases {
            let versions = serde_json::from_value(versions.into()).unwrap();
            let upkeep =
                Upkeep { versions, reclassified_at: None, failed_maintenance, manual_updates: &[] };
            let fact = supported(&upkeep, now, SignedDuration::from_hours(30 * 24));
            let said = format!("{}: {}", fact.reason, fact.message);
            assert!(said.starts_with(expected), "{situation}: {said}");
        }
    }
}
