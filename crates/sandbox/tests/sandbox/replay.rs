//! Replays exchanges with a real Gardener that had no gardenlet and no provider webhooks: all were
//! recorded from 1.150, and those that 1.155.2 answers otherwise again from that.

use std::collections::HashMap;

use serde_json::value::RawValue;

use super::*;

const ATOMIC: &str = "the store has no schema, so to an apply the pools are one atomic list";

/// Each exchange that is answered differently on purpose: why, and the code and text that it gets.
const DIFFERENCES: [(&str, &str, u16, &str); 4] = [
    (
        "volume-absent",
        "the provider's webhook runs",
        403,
        "volume: Required value: must not be nil",
    ),
    ("apply-without-force", ATOMIC, 409, ".spec.provider.workers"),
    ("apply-keeps-pool-of-other-manager", ATOMIC, 200, ""),
    (
        "patch-while-deleting",
        "the changes are not listed in Go's terms",
        422,
        "cannot update shoot spec if deletion timestamp is set",
    ),
];

#[tokio::test]
async fn the_recorded_exchanges_are_answered_as_the_pinned_release_does() {
    let folder = TempDir::new().unwrap();
    let server = ApiServer::start(&folder.path().join("servers")).await.unwrap();
    install_landscape(server.api()).await.unwrap();
    server
        .api()
        .apply(&documents(include_str!("recorded/profile.yaml")).unwrap()[0])
        .await
        .unwrap();
    let sandbox = Sandbox::open(server.into(), folder.path(), "kcp-system", "demo").await.unwrap();
    let project = Project { sandbox, folder };
    project.gardener().hold_all();
    let viewer = account(&project, "viewer").await;
    let trellis = account(&project, "trellis").await;
    // The recorded role could read no Secret.
    let role = "/apis/rbac.authorization.k8s.io/v1/namespaces/garden-demo/roles/trellis";
    let shoots =
        json!({"apiGroups": ["core.gardener.cloud"], "resources": ["shoots"], "verbs": ["*"]});
    project.garden().patch(role, &json!({"rules": [shoots]})).await.unwrap();

    let newer = include_str!("recorded/exchanges-1.155.jsonl").lines().map(parse);
    let newer: HashMap<_, _> =
        newer.map(|exchange| (exchange["name"].to_string(), exchange)).collect();
    let mut generations = [0, 0];
    let mut mismatches = Vec::new();
    for line in include_str!("recorded/exchanges-1.150.jsonl").lines() {
        let exchange = parse(line);
        let (name, request) = (exchange.text("name"), &exchange["request"]);
        let response = &newer.get(&exchange["name"].to_string()).unwrap_or(&exchange)["response"];
        let shoot = if name.starts_with("second-") { "second" } else { "probe" };
        let live = project.garden().find(&project.path(shoot)).await.unwrap().unwrap_or_default();
        if name == "adminkubeconfig" {
            project.gardener().cluster("probe").await.unwrap();
        }

        let api = match name {
            "create-without-permission" => &viewer,
            _ if request.has("user") => &trellis,
            _ => project.garden(),
        };
        let (method, path) = (request.text("method").parse().unwrap(), request.text("path"));
        let answer = api
            .exchange(method, path, request.text("contentType"), &body(line, &live))
            .await
            .unwrap();
        if name == "patch-while-deleting" {
            let release =
                json!({"status": {"lastOperation": {"type": "Delete", "state": "Succeeded"}}});
            project
                .garden()
                .patch(&format!("{}/status", project.path(shoot)), &release)
                .await
                .unwrap();
            project.patch(shoot, json!({"metadata": {"finalizers": null}})).await.unwrap();
        }

        let [ours, theirs] = [(0, &answer.body), (1, &response["body"])].map(|(side, body)| {
            let rise = body.at("metadata.generation").as_i64().map(|generation| {
                let before = std::mem::replace(&mut generations[side], generation);
                if request["method"] == "POST" { generation } else { generation - before }
            });
            essence(body, rise, live.text("metadata.uid"))
        });
        // The new random window may happen to be the old one.
        let lucky =
            name == "replace-without-maintenance-window" && answer.body["spec"] == live["spec"];
        let alike = response["code"] == answer.code && (ours == theirs || lucky);
        let as_expected = match DIFFERENCES.iter().find(|(listed, ..)| *listed == name) {
            Some((_, _, code, text)) => {
                !alike && answer.code == *code && answer.body.text("message").contains(text)
            }
            None => alike,
        };
        if !as_expected {
            mismatches.push(format!(
                "{name}: {} needs {}",
                answer.code,
                json_patch::diff(&ours, &theirs)
            ));
        }
        // Only the older recording has warnings. 1.155 no longer warns of a field that it filled in.
        let mut warnings = exchange.texts("response.warnings");
        warnings.retain(|_| name != "second-create-fills-dns-secret-name");
        if answer.warnings != warnings {
            mismatches.push(format!("{name}: warns {:?}", answer.warnings));
        }
    }
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}

fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

/// An exchange's request, with the order of keys in its infrastructure config.
fn body(line: &str, live: &Value) -> String {
    let mut body = parse(line).at_mut("request.body").take();
    if body.has("metadata.uid") {
        // The recorded client sent back what it had read.
        for field in [
            "metadata.uid",
            "metadata.resourceVersion",
            "metadata.creationTimestamp",
            "spec.maintenance.timeWindow",
        ] {
            if body.has(field) {
                body.set(field, live.at(field).clone());
            }
        }
    }
    let path = ["request", "body", "spec", "provider", "infrastructureConfig"];
    let config = path.iter().try_fold(line, |text, key| {
        Some(serde_json::from_str::<HashMap<&str, &RawValue>>(text).ok()?.get(key)?.get())
    });
    match config {
        Some(config) => body.to_string().replace(&parse(config).to_string(), config),
        None if body.is_null() => String::new(),
        None => body.to_string(),
    }
}

/// An answer, less what differs from run to run.
fn essence(body: &Value, generation_rise: Option<i64>, live_uid: &str) -> Value {
    let mut body = body.clone();
    match body.text("kind") {
        "Shoot" => {
            body.unset("spec.maintenance", "timeWindow");
            json!({
                "rise": generation_rise,
                "deleting": body.has("metadata.deletionTimestamp"),
                "labels": body.at("metadata.labels"),
                "annotations": body.at("metadata.annotations"),
                "spec": body["spec"],
                "status": body["status"],
            })
        }
        "Status" => {
            let message =
                body.text("message").replace("e611db9a-9005-4e39-999c-077d21c25c56", live_uid);
            json!({"reason": body["reason"], "message": message, "details": body["details"]})
        }
        kind => json!([
            kind,
            body["spec"],
            body.has("status.kubeconfig"),
            body.has("status.expirationTimestamp")
        ]),
    }
}

async fn account(project: &Project, name: &str) -> Api {
    let metadata = json!({"name": name, "namespace": "garden-demo"});
    let account = json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata});
    project.garden().apply(&account).await.unwrap();
    let granted =
        project.garden().create(&format!("{}/token", Api::path_of(&account)), &json!({})).await;
    project.garden().with_token(granted.unwrap().text("status.token")).unwrap()
}
