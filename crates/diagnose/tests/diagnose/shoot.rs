//! A Shoot's status, with Gardener's habits of reporting it.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::json;
use trellis_api::gardener::{HealthCheck, Shoot};
use trellis_api::{Cause, Retry};
use trellis_diagnose::Catalogue;

use crate::{causes, fixture, yaml};

#[derive(Deserialize)]
struct Case {
    situation: String,
    causes: Vec<Cause>,
    /// Of the leading diagnosis.
    retry: Option<Retry>,
    #[serde(default)]
    says: String,
    shoot: Shoot,
}

#[test]
fn each_status_gives_exactly_its_causes() {
    for case in yaml::<Vec<Case>>(&fixture("shoots.yaml")) {
        let found = Catalogue::builtin().diagnose_shoot(&case.shoot);
        assert_eq!(causes(&found), case.causes, "{}: {found:#?}", case.situation);
        if let Some(leading) = found.first() {
            assert_eq!(leading.retry, case.retry.unwrap_or(leading.retry), "{}", case.situation);
            assert!(leading.summary.contains(&case.says), "{}: {leading:#?}", case.situation);
        }
    }
}

#[test]
fn a_check_is_diagnosed_unless_it_is_benign() {
    let unhealthy = Some(Cause::ComponentUnhealthy);
    let cases = [
        ("True", "EveryNodeReady", "All nodes are ready.", None),
        ("Progressing", "SystemComponentsRunning", "All system components are healthy.", None),
        ("Unknown", "ConditionInitialized", "The condition has been initialized", None),
        (
            "Unknown",
            "ConditionCheckError",
            "Shoot control plane has not been fully created yet.",
            None,
        ),
        ("Progressing", "WorkerHealthCheckProgressing", "waiting", None),
        (
            "False",
            "NodesScalingUp",
            "1 machine is provisioning and should join the cluster soon",
            None,
        ),
        (
            "False",
            "NodesScalingDown",
            "1 machine is waiting to be completely drained from pods.",
            None,
        ),
        ("False", "NodesScalingUp", "2 machines are erroneous", unhealthy),
        ("Progressing", "SomethingNew", "it is odd", unhealthy),
        ("Unknown", "StatusUnknown", "Gardenlet stopped sending heartbeats.", unhealthy),
        (
            "False",
            "EtcdUnhealthy",
            r#"etcd "etcd-main" is not ready yet"#,
            Some(Cause::EtcdUnhealthy),
        ),
    ];
    for (status, reason, message, expected) in cases {
        let (status, reason, message) = (status.into(), reason.into(), message.into());
        let check = HealthCheck { status, reason, message, ..HealthCheck::default() };
        let found = Catalogue::builtin().diagnose_check(&check);
        assert_eq!(found.map(|diagnosis| diagnosis.cause), expected, "{check:?}");
    }
}

#[test]
fn the_errors_of_gardener_and_its_extensions_are_known() {
    let mut missed = Vec::new();
    for (expected, errors) in
        yaml::<BTreeMap<String, Vec<String>>>(&fixture("gardener-errors.yaml"))
    {
        for error in errors {
            let description = format!("task \"Deploying\" failed: {error}");
            let status = json!({
                "lastOperation": {"type": "Reconcile", "state": "Error"},
                "lastErrors": [{"description": description}],
            });
            let shoot = Shoot::deserialize(json!({"status": status})).unwrap();
            let found = Catalogue::builtin().diagnose_shoot(&shoot);
            let cause = found.first().map_or("Slow", |it| it.cause.as_str());
            missed.extend((cause != expected).then(|| format!("{cause}, not {expected}: {error}")));
        }
    }
    assert!(missed.is_empty(), "{}", missed.join("\n"));
}

#[test]
fn force_deletion_is_named_only_where_gardener_allows_it_and_nothing_else_is_left() {
    let cases = [
        ("Gardener gave up", "Failed", "00:10", "ERR_INFRA_UNAUTHENTICATED", true),
        ("it has failed for an hour", "Error", "01:00", "ERR_INFRA_DEPENDENCIES", true),
        ("it is young", "Error", "00:10", "ERR_INFRA_DEPENDENCIES", false),
        ("Gardener would refuse", "Failed", "01:00", "ERR_INFRA_QUOTA_EXCEEDED", false),
    ];
    for (situation, state, time, code, named) in cases {
        let shoot = json!({
            "metadata": {"deletionTimestamp": "2030-01-01T00:00:00Z"},
            "status": {
                "lastOperation":
                    {"type": "Delete", "state": state, "lastUpdateTime": format!("2030-01-01T{time}:00Z")},
                "lastErrors": [{"description": "the cloud said no", "codes": [code]}],
            },
        });
        let found = Catalogue::builtin().diagnose_shoot(&serde_json::from_value(shoot).unwrap());
        let says = |words| found[0].remedy.contains(words);
        assert_eq!([says("force-deletion=true"), says("billed")], [named; 2], "{situation}");
    }
}
