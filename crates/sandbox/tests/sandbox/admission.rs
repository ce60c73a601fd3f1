//! What the recorded exchanges do not show of Gardener's API server.

use super::*;

fn aws_zone(name: &str, workers: &str) -> Value {
    let networks =
        json!({"vpc": {"cidr": "10.250.0.0/16"}, "zones": [{"name": name, "workers": workers}]});
    json!({"provider": {"infrastructureConfig": {"networks": networks}}})
}

#[tokio::test]
async fn a_create_is_refused_by_the_first_stage_that_objects() {
    let project = Project::open("create").await;
    let webhook = r#"admission webhook "validator.admission-aws.extensions.gardener.cloud" denied"#;
    let authentication = json!({"structuredAuthentication": {"configMapName": "absent"}});
    let cases = [
        (
            json!({"cloudProfile": {"name": "nope"}, "purpose": "x"}),
            500,
            "could not find referenced cloud profile",
        ),
        (json!({"cloudProfileName": "aws"}), 500, "can only specify either cloudProfileName or"),
        (
            json!({"purpose": "x", "secretBindingName": "nope"}),
            422,
            "spec.purpose: Unsupported value",
        ),
        (
            json!({"credentialsBindingName": "aws-account"}),
            422,
            "is incompatible with credentialsBindingName",
        ),
        (json!({"networking": {"pods": "10.96.0.1/13"}}), 422, "must be valid canonical CIDR"),
        (
            json!({"maintenance": {"timeWindow": {"begin": "010000+0000", "end": "011000+0000"}}}),
            422,
            "smaller than 30m",
        ),
        (
            json!({"secretBindingName": "no such", "region": "x"}),
            403,
            r#"secretbinding.core.gardener.cloud "no such" not found"#,
        ),
        (json!({"secretBindingName": "gcp-account"}), 403, "must match provider type"),
        (
            json!({"kubernetes": {"kubeAPIServer": authentication}}),
            403,
            "failed to resolve structured authentication",
        ),
        (json!({"region": "x"}), 422, "spec.region: Unsupported value"),
        (json!({"networking": {"nodes": null}}), 403, webhook),
        (
            aws_zone("eu-central-1b", "10.250.0.0/19"),
            403,
            "zones[0]: Invalid value: \"eu-central-1a\"",
        ),
        (aws_zone("eu-central-1a", "10.9.0.0/19"), 403, "must be a subset of"),
    ];
    for (spec, code, text) in cases {
        let refusal = project.create(&shoot("a", spec.clone())).await.unwrap_err();
        assert!(refusal.code == code && refusal.message().contains(text), "{spec}: {refusal}");
    }
}

#[tokio::test]
async fn an_update_keeps_what_is_fixed() {
    let project = Project::open("update").await;
    let live = shoot("a", aws_zone("eu-central-1a", "10.250.0.0/19"));
    let live = project.gardener().lay_out(live).await.unwrap();
    let mut moved = live.clone();
    moved.set("spec.provider.workers.0.zones", json!(["eu-central-1b"]));
    let cases = [
        (
            aws_zone("eu-central-1a", "10.250.32.0/19"),
            "workers: Invalid value: \"10.250.32.0/19\": field is immutable",
        ),
        (moved["spec"].take(), r#"zones: Invalid value: ["eu-central-1b"]: field is immutable"#),
        (json!({"seedName": null}), "cannot be changed to 'nil'"),
        (json!({"secretBindingName": "gcp-account"}), "field is immutable"),
        (json!({"dns": null}), "spec.dns.domain: Invalid value: null: field is immutable"),
    ];
    for (spec, text) in cases {
        let refusal = project.patch("a", json!({"spec": spec})).await.unwrap_err();
        assert!(refusal.message().contains(text), "{spec}: {refusal}");
    }

    let unchanged = project.garden().replace(&project.path("a"), &live).await.unwrap();
    assert_eq!(unchanged.at("metadata.generation"), 1);
    let migration = json!({"secretBindingName": null, "credentialsBindingName": "aws-account"});
    project.patch("a", json!({"spec": migration})).await.unwrap();
}

#[tokio::test]
async fn a_confined_change_raises_the_generation_only_with_maintenance() {
    let project = Project::open("confine").await;
    let mut live = shoot("a", json!({"maintenance": {"confineSpecUpdateRollout": true}}));
    live.set("metadata.generation", 7);
    project.gardener().lay_out(live).await.unwrap();
    let (sender, mut watched) = tokio::sync::mpsc::unbounded_channel();
    let report = move |change| {
        if let Change::Listed(shoot) | Change::Written(shoot) = change {
            sender
                .send((shoot.number("metadata.generation"), shoot.text("spec.purpose").to_owned()))
                .ok();
        }
    };
    let _watch = project.garden().follow(&project.gardener().shoots_path(), report).await.unwrap();

    let changed = project.patch("a", json!({"spec": {"purpose": "testing"}})).await.unwrap();
    assert_eq!(changed.at("metadata.generation"), 7);
    assert_eq!(watched.recv().await.unwrap(), (7, "evaluation".to_owned()));
    assert_eq!(watched.recv().await.unwrap(), (7, "testing".to_owned()));

    project.annotate("a", "gardener.cloud/operation", "maintain").await;
    let maintained = project.wait_for("a", "Reconcile/Succeeded").await;
    assert_eq!(maintained.at("metadata.generation"), 8);
    assert!(!maintained.at("metadata.annotations").to_string().contains("sandbox"));
}

#[tokio::test]
async fn a_provider_config_is_served_as_it_was_sent() {
    const CONFIG: &str = r#"{"kind":"ControlPlaneConfig","apiVersion":"aws/v1"}"#;
    let project = Project::open("bytes").await;
    let sent = shoot("a", json!({"provider": {"controlPlaneConfig": "CONFIG"}})).to_string();
    let (list, sent) = (project.gardener().shoots_path(), sent.replace(r#""CONFIG""#, CONFIG));
    let exchange = async |method, path: &str, body: &str| {
        project.garden().exchange(method, path, "application/json", body).await.unwrap()
    };
    assert_eq!(exchange(http::Method::POST, &list, &sent).await.code, 201);
    project.wait_for("a", "Create/Succeeded").await;
    project.annotate("a", "note", "x").await;

    for path in [list, project.path("a")] {
        let served = exchange(http::Method::GET, &path, "").await.text;
        assert!(served.contains(CONFIG), "{served}");
    }
}

#[tokio::test]
async fn an_operators_link_has_the_shipped_rights_and_no_more() {
    let project = Project::open("rights").await;
    project.gardener().lay_out(shoot("a", json!({}))).await.unwrap();
    let _link = project.sandbox.link("operator").await.unwrap();
    let [plane, garden] = ["kubeconfig", "garden.kubeconfig"]
        .map(|name| project.folder.path().join("operator").join(name));

    kubectl(&plane, "get runtimes").await.unwrap();
    kubectl(&garden, "annotate shoot a note=x").await.unwrap();
    for (kubeconfig, command) in [
        (&plane, "get secrets --all-namespaces"),
        (&garden, "get secrets"),
        (&garden, r#"patch shoot a --subresource=status --type=merge -p {"status":{}}"#),
    ] {
        assert!(
            kubectl(kubeconfig, command).await.unwrap_err().contains("is forbidden"),
            "{command}"
        );
    }
}
