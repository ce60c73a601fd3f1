//! What the chart and the bases give, without a server.

use std::collections::BTreeMap;

use trellis_e2e::*;

use super::workbench::{Printed, Workbench, shards};

/// Objects by kind, namespace and name, less the labels that only a Helm release has.
fn comparable(objects: Vec<Value>) -> BTreeMap<String, Value> {
    fn strip(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(strip),
            Value::Object(fields) => {
                for label in ["instance", "managed-by", "version"] {
                    fields.remove(&format!("app.kubernetes.io/{label}"));
                }
                fields.remove("helm.sh/chart");
                fields.values_mut().for_each(strip);
            }
            _ => {}
        }
    }
    let keyed = objects.into_iter().map(|mut object| {
        strip(&mut object);
        let key = [object.text("kind"), object.text("metadata.namespace"), object.name()].join("/");
        (key, object)
    });
    keyed.collect()
}

#[tokio::test]
async fn chart_and_kustomize_give_the_same_objects() {
    let cases = [
        ("the defaults", json!({}), vec!["crd", "default"], vec![]),
        ("an observer", json!({"observeOnly": true}), vec!["observe-only"], vec![]),
        (
            "the dedicated audit log",
            json!({"dedicatedAuditLog": {"enabled": true}}),
            vec!["crd", "default"],
            vec!["components/dedicated-audit-log"],
        ),
        (
            "every option",
            json!({
                "admissionPolicy": {"denyOnCreate": true},
                "files": {
                    "auditTenants": {"existingConfigMap": "audit-extension-config"},
                    "converter": {"existingConfigMap": "infrastructure-manager-converter-config"},
                    "maintenanceWindows": {"existingConfigMap": "maintenance-window-config"},
                    "rules": {"existingConfigMap": "trellis-rules"},
                },
                "serviceMonitor": {"enabled": true},
                "prometheusRule": {"enabled": true},
                "dashboard": {"enabled": true},
            }),
            vec!["crd", "default", "monitoring"],
            vec!["components/deny-invalid", "components/kyma-config", "components/rule-overrides"],
        ),
    ];
    let bench = Workbench::new();
    for (situation, values, resources, components) in cases {
        let mut overlay = bench.documented_overlay();
        for (field, folders) in [("resources", resources), ("components", components)] {
            overlay[field] = folders.iter().map(|folder| format!("../config/{folder}")).collect();
        }
        bench.write("deploy/kustomization.yaml", overlay);

        let bases = comparable(bench.run("kustomize build deploy").await.objects());
        let chart = comparable(bench.helm("template trellis", &values).await.objects());
        assert_eq!(Vec::from_iter(chart.keys()), Vec::from_iter(bases.keys()), "{situation}");
        for (key, object) in chart {
            assert_eq!(object, bases[&key], "{situation}: {key}");
        }
    }
}

#[tokio::test]
async fn only_the_named_proxy_reaches_the_listener_for_notices() {
    let bench = Workbench::new();
    let proxy = json!([{"podSelector": {"matchLabels": {"app": "gateway"}}}]);
    for (enabled, from, rules) in [(true, &proxy, 2), (true, &json!([]), 1), (false, &proxy, 1)] {
        let values =
            json!({"registryCache": {"enabled": enabled}, "networkPolicy": {"noticesFrom": from}});
        let objects = comparable(bench.helm("template trellis", &values).await.objects());
        let ingress = objects["NetworkPolicy/kcp-system/trellis"].items("spec.ingress");
        assert_eq!(ingress.len(), rules, "{values}");
        let notices = json!({"from": proxy, "ports": [{"port": "notices"}]});
        assert!(ingress[1..].iter().all(|rule| *rule == notices));

        let operator =
            objects["Deployment/kcp-system/trellis"].at("spec.template.spec.containers.0");
        let parts = [
            operator.texts("args").contains(&"--registry-cache-config-controller-enabled"),
            operator.entry("ports", "name", "notices").is_some(),
            objects.contains_key("Service/kcp-system/trellis-registry-cache"),
        ];
        assert_eq!(parts, [enabled; 3], "{values}");
    }
}

#[tokio::test]
async fn a_features_rights_are_granted_only_while_it_is_on() {
    let bench = Workbench::new();
    let on = json!({"enabled": true, "trustBundle": "platform"});
    let cases = [
        (json!({}), "auditlogs", None),
        (
            json!({"dedicatedAuditLog": {"enabled": true}}),
            "auditlogs",
            Some("get,list,watch,update"),
        ),
        (
            json!({"dedicatedAuditLog": {"enabled": true}, "observeOnly": true}),
            "auditlogs",
            Some("get,list,watch"),
        ),
        (json!({"runtimeBootstrapper": {"trustBundle": "platform"}}), "clustertrustbundles", None),
        (json!({"runtimeBootstrapper": {"enabled": true}}), "clustertrustbundles", None),
        (json!({"runtimeBootstrapper": on}), "clustertrustbundles", Some("get,list,watch")),
    ];
    for (values, resource, verbs) in cases {
        let objects = bench.helm("template trellis", &values).await.objects();
        let mut rules = objects.iter().flat_map(|object| object.items("rules"));
        let rule = rules.find(|rule| rule.texts("resources").contains(&resource));
        assert_eq!(rule.map(|rule| rule.texts("verbs").join(",")).as_deref(), verbs, "{values}");
    }
}

#[tokio::test]
async fn packaged_chart_stands_alone_and_has_the_operators_version() {
    let bench = Workbench::new();
    bench.helm("lint --strict", &json!({})).await.success();
    let rendered = bench.helm("template trellis", &json!({})).await.objects();
    bench.run("helm package charts/trellis").await.success();
    let package = format!("trellis-{}.tgz", env!("CARGO_PKG_VERSION"));
    let line = format!("helm template trellis {package} -n kcp-system --values=required.json");
    assert_eq!(bench.run(&line).await.objects(), rendered);

    let chart = documents(&bench.read("charts/trellis/Chart.yaml")).unwrap();
    assert_eq!(chart[0]["appVersion"], env!("CARGO_PKG_VERSION"));
}

#[tokio::test]
async fn bad_values_are_refused_by_name() {
    let shard = |name: &str, selector: Value| json!({"name": name, "selector": selector});
    let plan = |plan: &str| json!({"matchLabels": {"plan": plan}});
    let no_values = json!({"matchExpressions": [{"key": "plan", "operator": "In"}]});
    let cases = [
        ("no image", json!({"image": {"repository": ""}}), "Set image.repository"),
        ("no project", json!({"gardener": {"project": ""}}), "Set gardener.project"),
        ("a tag in the repository", json!({"image": {"repository": "a:1.0"}}), "repository"),
        ("an unquoted tag", json!({"image": {"tag": 1.10}}), "tag"),
        ("a misspelt key", json!({"observOnly": true}), "observOnly"),
        ("a misspelt inner key", json!({"crds": {"instal": false}}), "instal"),
        ("a quoted switch", json!({"observeOnly": "false"}), "observeOnly"),
        (
            "an unknown purpose",
            json!({"deletion": {"protectPurposes": ["prod"]}}),
            "protectPurposes",
        ),
        (
            "a share in percent",
            json!({"prometheusRule": {"thresholds": {"regionShare": 50}}}),
            "regionShare",
        ),
        (
            "a misspelt alert",
            json!({"prometheusRule": {"enabled": true, "disabled": ["TrellisStalled"]}}),
            "TrellisStalled",
        ),
        ("an unknown source", json!({"sources": ["capi"]}), "sources"),
        (
            "Shoots of no project",
            json!({"sources": ["shoots"], "gardener": {"project": ""}}),
            "Set gardener.project",
        ),
        ("shards of Shoots", json!({"sources": ["shoots"], "shards": shards()}), "can be sharded"),
        ("a negative count", json!({"replicas": -1}), "replicas"),
        ("a namespace in capitals", json!({"watchNamespace": "KCP"}), "watchNamespace"),
        ("a size in GB", json!({"resources": {"limits": {"memory": "1GB"}}}), "memory"),
        (
            "a value apart from its flag",
            json!({"extraArgs": ["--probe-timeout", "5s"]}),
            "extraArgs",
        ),
        ("election turned off", json!({"extraArgs": ["-leader-elect=false"]}), "extraArgs holds"),
        ("a shard that selects all", json!({"shards": [shard("a", json!({}))]}), "selector"),
        ("`In` without values", json!({"shards": [shard("a", no_values)]}), "values"),
        (
            "two shards of one name",
            json!({"shards": [shard("a", plan("x")), shard("a", plan("y"))]}),
            "--shard-name=a",
        ),
        (
            "two shards with one selector",
            json!({"shards": [shard("a", plan("x")), shard("b", plan("x"))]}),
            "--shard-selector=plan in (x)",
        ),
        (
            "two sources for one file",
            json!({"files": {"auditTenants": {"content": {}, "existingConfigMap": "tenants"}}}),
            "files.auditTenants has both",
        ),
        (
            "a rule file that the operator would pass over",
            json!({"files": {"rules": {"content": {"quota.txt": "[]"}}}}),
            "quota.txt",
        ),
    ];
    let bench = Workbench::new();
    for (situation, values, named) in cases {
        let output = bench.helm("template trellis", &values).await;
        assert!(output.failed_with(named), "{situation}: {}", output.stderr);
    }
}

#[tokio::test]
async fn each_deployment_and_budget_selects_the_pods_of_one_shard() {
    let values = json!({"shards": shards(), "podLabels": {"app.kubernetes.io/name": "other"}});
    let longest_release = "r".repeat(53);
    let objects = Workbench::new().helm(&format!("template {longest_release}"), &values).await;
    let objects = objects.objects();
    let of_kind = |kind| objects.iter().filter(move |object| object["kind"] == kind);
    let selected_by = |labels: &Value| -> Vec<&str> {
        let selected = of_kind("Deployment").filter(|deployment| {
            let pod = deployment.at("spec.template.metadata.labels");
            labels.as_object().unwrap().iter().all(|(key, value)| pod[key] == *value)
        });
        selected.map(Json::name).collect()
    };

    for kind in ["Deployment", "PodDisruptionBudget"] {
        assert_eq!(of_kind(kind).count(), 2, "{kind}");
        for object in of_kind(kind) {
            assert_eq!(selected_by(object.at("spec.selector.matchLabels")), [object.name()]);
            assert!(object.name().len() <= 63, "{}", object.name());
        }
    }
    for (kind, path) in
        [("Service", "spec.selector"), ("NetworkPolicy", "spec.podSelector.matchLabels")]
    {
        assert_eq!(selected_by(of_kind(kind).next().unwrap().at(path)).len(), 2, "{kind}");
    }
}

#[tokio::test]
async fn docs_base_url_makes_every_runbook_link_absolute() {
    let values =
        json!({"docsBaseUrl": "https://example.com/t/", "prometheusRule": {"enabled": true}});
    let objects = Workbench::new().helm("template trellis", &values).await.objects();
    let alerts = objects.iter().find(|object| object["kind"] == "PrometheusRule").unwrap();
    let rules = alerts.items("spec.groups").iter().flat_map(|group| group.items("rules"));
    let links: Vec<_> = rules
        .filter(|rule| rule.has("alert"))
        .map(|rule| rule.text("annotations.runbook_url"))
        .collect();
    assert!(!links.is_empty());
    assert!(links.iter().all(|link| link.starts_with("https://example.com/t/docs/")), "{links:#?}");
}

#[tokio::test]
async fn every_threshold_and_wait_of_the_alerts_is_a_value() {
    let bench = Workbench::new();
    let mut values = documents(&bench.read("charts/trellis/values.yaml")).unwrap().remove(0);
    let mut rule = values["prometheusRule"].take().with("enabled", true);
    for threshold in rule["thresholds"].as_object_mut().unwrap().values_mut() {
        *threshold = if threshold.is_i64() { json!(77) } else { json!("0.77") };
    }
    let rule = rule.with("for.TrellisNoLeader", "9m").with("disabled", ["TrellisWatchStale"]);
    let values = json!({"prometheusRule": rule, "alertLabels": ["team"], "history": {"limit": 0}});
    let objects = bench.helm("template trellis", &values).await.objects();
    let of_kind = |kind| objects.iter().find(|object| object["kind"] == kind).unwrap();

    let groups = of_kind("PrometheusRule").items("spec.groups");
    let rules: Vec<_> = groups.iter().flat_map(|group| group.items("rules")).collect();
    let thresholds = rules.iter().filter(|rule| rule.text("record").starts_with("threshold:"));
    let changed: Vec<_> = thresholds.map(|rule| rule.text("expr").ends_with("77)")).collect();
    assert_eq!(changed, vec![true; rule["thresholds"].as_object().unwrap().len()]);
    let wait =
        |alert| rules.iter().find(|rule| rule["alert"] == alert).map(|rule| rule.text("for"));
    assert_eq!([wait("TrellisNoLeader"), wait("TrellisWatchStale")], [Some("9m"), None]);
    let arguments = of_kind("Deployment").texts("spec.template.spec.containers.0.args");
    assert!(
        arguments.contains(&"--metrics-labels=team") && arguments.contains(&"--history-limit=0")
    );
}
