//! What the bootstrapper's Deployment says about the installation.

use serde_json::Value;
use trellis_api::keys::MANIFESTS_HASH;
use trellis_api::{Cause, Diagnosis, Owner};

use super::manifests::Manifests;

const VERSION_LABEL: &str = "app.kubernetes.io/version";

#[derive(Debug, PartialEq)]
pub(super) enum Health {
    Up,
    Coming,
    /// Kubernetes has given up, in these words.
    Stuck(String),
}

/// Whether the manifests are to be applied. A broken Deployment is upgraded too, as that may cure it.
pub(super) fn is_outdated(live: Option<&Value>, manifests: &Manifests) -> bool {
    let Some(live) = live else { return true };
    let Some(wanted) = manifests.deployment() else { return false };
    let version = |it: &Value| it["metadata"]["labels"][VERSION_LABEL].clone();
    version(live) != version(wanted)
        || match live["metadata"]["annotations"][MANIFESTS_HASH].as_str() {
            Some(hash) => hash != manifests.hash,
            // KIM records only the version.
            None => health(live) != Health::Up,
        }
}

pub(super) fn health(live: &Value) -> Health {
    let status = &live["status"];
    let condition = |type_: &str, value: &str| {
        let mut conditions = status["conditions"].as_array().into_iter().flatten();
        conditions.find(|it| it["type"] == type_ && it["status"] == value)
    };
    let count = |key: &str| status[key].as_i64().unwrap_or_default();
    let wanted = live["spec"]["replicas"].as_i64().unwrap_or(1);
    // The pods of the last version stay available while those of the next one fail.
    let is_rolling = match status["observedGeneration"].as_i64() {
        Some(observed) if Some(observed) < live["metadata"]["generation"].as_i64() => {
            return Health::Coming;
        }
        Some(_) => count("updatedReplicas") < wanted.max(count("replicas")),
        None => false,
    };
    if !is_rolling && count("readyReplicas") >= wanted && condition("Available", "True").is_some() {
        return Health::Up;
    }
    // A pod that cannot be created has no status of its own, so that condition says the most.
    let why = |stuck| condition("ReplicaFailure", "True").unwrap_or(stuck)["message"].as_str();
    match condition("Progressing", "False") {
        Some(stuck) => Health::Stuck(why(stuck).unwrap_or_default().to_owned()),
        None => Health::Coming,
    }
}

pub(super) fn selector(live: &Value) -> Option<String> {
    let labels = live["spec"]["selector"]["matchLabels"].as_object().filter(|it| !it.is_empty())?;
    let terms = labels.iter().filter_map(|(key, value)| Some(format!("{key}={}", value.as_str()?)));
    Some(Vec::from_iter(terms).join(","))
}

/// Why a Deployment is not up, given what is wrong with its pods.
pub(super) fn diagnose(health: &Health, of_pods: Option<Diagnosis>) -> Option<Diagnosis> {
    let mut found = match (of_pods, health) {
        (Some(found), _) => found,
        (None, Health::Stuck(message)) => {
            let summary = "Its Deployment makes no progress.";
            Diagnosis::new(Cause::ComponentUnhealthy, "bootstrapper-stuck", summary)
                .with_evidence(message)
                .with_remedy(
                    "This is a symptom. Look at the events of the Deployment and its pods.",
                )
        }
        (None, _) => return None,
    };
    found.summary = format!("The runtime bootstrapper does not come up. {}", found.summary);
    // The platform chose its image, its limits and its pull Secret.
    let owner =
        if found.cause == Cause::InsufficientResources { found.owner } else { Owner::Platform };
    Some(match health {
        Health::Stuck(_) => found.needs_action_by(owner),
        _ => found.retried_for(owner),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use trellis_api::Retry;

    use super::super::manifests::tests::parse;
    use super::*;

    fn running(patch: &Value) -> Value {
        let mut live = json!({
            "metadata": {"generation": 2, "labels": {VERSION_LABEL: "1.0"}},
            "spec": {"replicas": 2},
            "status": {"observedGeneration": 2, "replicas": 2, "updatedReplicas": 2, "readyReplicas": 2,
                "conditions": [{"type": "Available", "status": "True"}]},
        });
        json_patch::merge(&mut live, patch);
        live
    }

    #[test]
    fn only_a_deployment_whose_current_pods_are_ready_is_up() {
        let late = json!({"type": "Progressing", "status": "False", "message": "late"});
        let quota = json!({"type": "ReplicaFailure", "status": "True", "message": "quota"});
        let cases = [
            (json!({}), Health::Up),
            (json!({"status": null}), Health::Coming),
            (json!({"status": {"readyReplicas": 1}}), Health::Coming),
            (json!({"status": {"updatedReplicas": null}}), Health::Coming),
            (json!({"status": {"replicas": 3}}), Health::Coming),
            (json!({"status": {"observedGeneration": 1, "conditions": [late]}}), Health::Coming),
            (json!({"status": {"conditions": [late]}}), Health::Stuck("late".into())),
            (json!({"status": {"conditions": [late, quota]}}), Health::Stuck("quota".into())),
        ];
        for (patch, expected) in cases {
            assert_eq!(health(&running(&patch)), expected, "{patch}");
        }
    }

    #[test]
    fn the_manifests_are_applied_when_they_may_change_something() {
        let text = json!({"apiVersion": "apps/v1", "kind": "Deployment",
            "metadata": {"name": "manager", "labels": {VERSION_LABEL: "1.0"}}});
        let manifests = parse(&text.to_string()).unwrap();
        let from = |hash: &str| json!({"annotations": {MANIFESTS_HASH: hash}});
        let cases = [
            ("KIM installed this version", json!({}), false),
            (
                "KIM installed another",
                json!({"metadata": {"labels": {VERSION_LABEL: "0.9"}}}),
                true,
            ),
            ("KIM's is broken", json!({"status": null}), true),
            ("ours is coming", json!({"metadata": from(&manifests.hash), "status": null}), false),
            ("ours is from other manifests", json!({"metadata": from("other")}), true),
        ];
        for (situation, patch, expected) in cases {
            assert_eq!(is_outdated(Some(&running(&patch)), &manifests), expected, "{situation}");
        }
        assert!(is_outdated(None, &manifests));
    }

    #[test]
    fn someone_must_act_only_once_kubernetes_has_given_up() {
        let pull = || Some(Diagnosis::new(Cause::ImagePullFailed, "pull", ""));
        let stuck = Health::Stuck(String::new());
        let verdict =
            |health, pods| diagnose(health, pods).map(|it| (it.cause, it.owner, it.retry));
        assert_eq!(verdict(&Health::Coming, None), None);
        for (health, pods, cause, retry) in [
            (&Health::Coming, pull(), Cause::ImagePullFailed, Retry::Automatic),
            (&stuck, pull(), Cause::ImagePullFailed, Retry::NeedsAction),
            (&stuck, None, Cause::ComponentUnhealthy, Retry::NeedsAction),
        ] {
            assert_eq!(verdict(health, pods), Some((cause, Owner::Platform, retry)));
        }
    }
}
