//! Metrics, alerts and the dashboard, held against the tools that consume them.

mod sources;

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use futures::future::join_all;
use regex::Regex;
use trellis_e2e::*;

use crate::keys::{RETRY, VOLUME_SIZE};

fn shipped(file: &str) -> PathBuf {
    checkout().join("config/monitoring").join(file)
}

fn shipped_text(file: &str) -> String {
    fs::read_to_string(shipped(file)).unwrap()
}

async fn stall_on_quota(world: &World, name: &str) {
    world.fail(name, "quota");
    world.apply(minimal(name)).await;
    world.wait_for_state(name, "Failed").await;
}

/// Alertmanager has dealt with that many clusters' alerts by the time that it passes this one on.
fn all_stalled(count: usize) -> Value {
    let firing = r#"count(ALERTS{alertname="TrellisRuntimeStalled", alertstate="firing"})"#;
    let expr = format!("{firing} == {count}");
    json!({"alert": "AllFired", "for": "3s", "labels": {"owner": "User"}, "expr": expr})
}

#[tokio::test]
async fn promtool_sees_each_alert_fire_and_stay_quiet() {
    let check = ["check", "rules", "--lint-fatal"];
    run(tool("promtool").args(check).arg(shipped("alerts.yaml"))).await.success();
    run(tool("promtool").args(["test", "rules"]).arg(shipped("alerts.test.yaml"))).await.success();
}

#[test]
fn every_alert_has_a_severity_an_owner_a_test_and_a_runbook() {
    let manual = |page: &str| fs::read_to_string(checkout().join(page)).unwrap().to_lowercase();
    let (rules, tests) = (shipped_yaml("alerts.yaml"), shipped_text("alerts.test.yaml"));
    let rules = rules.items("groups").iter().flat_map(|group| group.items("rules"));
    for rule in rules.filter(|rule| rule.has("alert")) {
        let (name, expression) = (rule.text("alert"), rule.text("expr"));
        let inherits_owner = expression.contains("owner") || expression.contains("context:info");
        assert!(rule.has("labels.severity"), "{name}");
        assert!(rule.has("labels.owner") || inherits_owner, "{name}");
        let runbook = rule.text("annotations.runbook_url");
        assert!(runbook.starts_with("docs/"), "{name}");
        if let Some((page, anchor)) = runbook.split_once('#').filter(|_| !runbook.contains("{{")) {
            assert!(manual(page).contains(&format!("\n### {anchor}\n")), "{name} links to nothing");
        }
        assert!(rule.text("annotations.description").contains("kubectl "), "{name} has no command");
        assert!(tests.contains(name), "{name} is not tested");
        let heading = format!("\n### {}\n", name.to_lowercase());
        assert!(manual("docs/alerts.md").contains(&heading), "{name} is not in the manual");
    }
}

#[test]
fn the_rules_and_the_dashboard_use_only_documented_metrics() {
    let manual = fs::read_to_string(checkout().join("docs/metrics.md")).unwrap();
    let metric = Regex::new(r"[^:\w](trellis_\w+?)(?:_bucket)?\b").unwrap();
    let text = shipped_text("alerts.yaml")
        + &shipped_text("dashboard.json")
        + &shipped_text("dashboard-sources.json");
    let used: BTreeSet<_> = metric.captures_iter(&text).map(|found| found[1].to_owned()).collect();
    assert!(used.contains("trellis_time_to_ready_seconds"));
    for name in used {
        assert!(manual.contains(&format!("| `{name}` |")), "{name} is not exported");
    }
}

#[test]
fn the_prometheus_rule_holds_the_rule_file() {
    if std::env::var_os("TRELLIS_UPDATE").is_some_and(|value| value == "1") {
        let (resource, rules) = (shipped_text("prometheus-rule.yaml"), shipped_text("alerts.yaml"));
        let head = resource.split_inclusive("\nspec:\n").next().unwrap();
        let groups = rules.lines().skip_while(|line| *line != "groups:");
        let spec: String =
            groups.map(|line| format!("  {line}").trim_end().to_owned() + "\n").collect();
        fs::write(shipped("prometheus-rule.yaml"), [head, &spec].concat()).unwrap();
    }
    assert!(
        shipped_yaml("prometheus-rule.yaml")["spec"] == shipped_yaml("alerts.yaml"),
        "prometheus-rule.yaml is out of date: run this test with TRELLIS_UPDATE=1"
    );
}

#[tokio::test]
async fn a_live_scrape_passes_promtool_and_forgets_a_deleted_runtime() {
    let world = World::start().await;
    world.provision(minimal("good").with_label("kyma-project.io/runtime-id", "good")).await;
    stall_on_quota(&world, "bad").await;
    let stalled = [("name", "bad"), ("type", "Stalled"), ("reason", "QuotaExceeded")];
    let scrape = eventually("a scrape that shows the stalled Runtime", async || {
        let scrape = world.operator.metrics().await;
        scrape.value("trellis_runtime_condition", &stalled).map(|_| scrape)
    })
    .await;

    let file = fs::File::open(world.write("scrape.txt", &scrape.text)).unwrap();
    let lint = tool("promtool").args(["check", "metrics"]).stdin(file).output().await.unwrap();
    let findings = String::from_utf8_lossy(&lint.stderr);
    // KIM's labels are in camel case, and its dashboards depend on that.
    let kims =
        |line: &str| line.starts_with("infrastructure_manager_") && line.contains("snake_case");
    assert!(findings.lines().all(kims), "{findings}");
    for family in ["runtime_state", "gardener_clusters_state", "kubeconfig_expiration"] {
        let family = format!("infrastructure_manager_im_{family}");
        assert_eq!(scrape.series(&family, &[("runtimeId", "good")]).len(), 1, "{family}");
        assert!(findings.contains(&family), "promtool did not get as far as {family}");
    }
    let series_of_good = |text: &str| text.lines().filter(|line| line.contains("\"good\"")).count();
    assert_eq!(series_of_good(&scrape.text), 10);

    world.delete_and_wait("good").await;
    let gone = async || (series_of_good(&world.operator.metrics().await.text) == 0).then_some(());
    eventually("the deleted Runtime's series to go", gone).await;
}

#[tokio::test]
async fn each_failure_reaches_its_owner_and_a_retry_resolves_the_quota_alert() {
    let world = World::start().await;
    let alertmanager = Alertmanager::start(&world).await;
    let _prometheus = Prometheus::start(&world, &[&alertmanager], &[]).await;
    stall_on_quota(&world, "big").await;
    world.apply(minimal("typo").with(VOLUME_SIZE, "50")).await;

    let quota = alertmanager.wait_for_notification("account-holders", "firing").await;
    let expected = json!({
        "alertname": "TrellisRuntimeStalled", "severity": "warning",
        "namespace": world.namespace(), "name": "big", "provider": "aws", "region": "eu-central-1",
        "cause": "QuotaExceeded", "owner": "Account",
    });
    assert_eq!(quota["commonLabels"], expected);
    assert_eq!(quota.text("commonAnnotations.runbook_url"), "docs/causes.md#quotaexceeded");
    let typo = alertmanager.wait_for_notification("users", "firing").await;
    assert_eq!(typo.text("commonLabels.cause"), "InvalidSpec");

    world.gardener().mend("big");
    world.annotate("big", RETRY, "quota raised").await;
    world.wait_for_state("big", "Ready").await;
    alertmanager.wait_for_notification("account-holders", "resolved").await;

    let sent = alertmanager.notifications();
    let receivers: BTreeSet<_> = sent.iter().map(|sent| sent.text("receiver")).collect();
    assert_eq!(receivers, ["account-holders", "users"].into());
}

#[tokio::test]
async fn fifty_failures_in_one_region_give_one_notification() {
    let world = World::start().await;
    let names: Vec<_> = (0..50).map(|number| format!("c{number}")).collect();
    for some in names.chunks(10) {
        join_all(some.iter().map(|name| stall_on_quota(&world, name))).await;
    }

    let alertmanager = Alertmanager::start(&world).await;
    let _prometheus = Prometheus::start(&world, &[&alertmanager], &[all_stalled(50)]).await;
    alertmanager.wait_for_notification("users", "firing").await;

    let mut sent = alertmanager.notifications();
    sent.retain(|sent| sent.text("commonLabels.alertname") != "AllFired");
    let [only] = &sent[..] else { panic!("{sent:#?}") };
    assert_eq!(only.items("alerts").len(), 1);
    assert_eq!(only.text("commonLabels.alertname"), "TrellisRegionFailing");
    assert_eq!(
        only.text("commonAnnotations.summary"),
        "50 clusters in aws eu-central-1 share one cause: QuotaExceeded"
    );
}

#[tokio::test]
async fn revoked_credentials_a_small_region_and_an_expiry_each_give_one_notification() {
    let flags = World::builder().flag("--version-expiry-warning=40000d");
    let world = flags.flag("--metrics-labels=team").flag("--automatic-retries=0").start().await;
    let in_london = |name| {
        let zones = json!(["eu-west-2a"]);
        minimal(name)
            .with("spec.shoot.region", "eu-west-2")
            .with("spec.shoot.provider.workers.0.zones", zones)
    };
    let old = |name| minimal(name).with("spec.shoot.kubernetes.version", "1.29.4");
    let fleet = ["a", "b", "c", "d", "spared"].map(in_london).into_iter();
    let fleet =
        fleet.chain([old("old"), old("older"), minimal("shop").with_label("team", "search")]);
    join_all(fleet.map(|runtime| world.provision(runtime))).await;
    let failures = ["a", "b", "c", "d"].map(|name| (name, "cloud-500")).into_iter();
    join_all(failures.chain([("shop", "bad-credentials")]).map(async |(name, failure)| {
        world.fail_routine_reconcile(name, failure).await;
        world.wait_for_condition(name, "Stalled", "True").await;
    }))
    .await;

    let alertmanager = Alertmanager::start(&world).await;
    let _prometheus = Prometheus::start(&world, &[&alertmanager], &[all_stalled(5)]).await;
    let sent = eventually("every notification", async || {
        let sent = alertmanager.notifications();
        let is_last = |sent: &Value| sent.text("commonLabels.alertname") == "AllFired";
        (sent.len() >= 4 && sent.iter().any(is_last)).then_some(sent)
    })
    .await;

    assert_eq!(sent.len(), 4, "{sent:#?}");
    let explain = format!("kubectl trellis explain -n {} shop", world.namespace());
    let expected = [
        ("account-holders", "shop in aws eu-central-1", "CredentialsInvalid", &*explain),
        (
            "platform-pager",
            "4 clusters in aws eu-west-2",
            "CloudInternalError",
            "of the region's 5",
        ),
        (
            "users",
            "1.29.4 is near or past its expiry, in 2 of",
            "VersionExpiring",
            "kubectl trellis fleet",
        ),
    ];
    for (receiver, place, cause, next) in expected {
        let found = sent.iter().find(|sent| sent.text("commonLabels.cause") == cause).expect(cause);
        let says = |what, words| found["commonAnnotations"].text(what).contains(words);
        assert_eq!((found.text("receiver"), found.items("alerts").len()), (receiver, 1), "{cause}");
        assert!(says("summary", place) && says("summary", cause), "{found:#}");
        assert!(says("description", next) && says("description", "run: kubectl"), "{found:#}");
        let team = if cause == "CredentialsInvalid" { "search" } else { "" };
        assert_eq!(found.text("commonLabels.label_team"), team);
    }
}

#[tokio::test]
async fn every_query_of_the_dashboard_returns_data() {
    let world = World::start().await;
    world.gardener().set_operation_time(Duration::from_secs(2));
    let prometheus = Prometheus::start(&world, &[], &[]).await;
    world.provision(minimal("first").with("spec.shoot.kubernetes.version", "1.29.4")).await;
    // A rate needs a second observation, after the scrape of a first.
    prometheus.wait_for_data("trellis_time_to_ready_seconds_count").await;
    tokio::join!(world.provision(minimal("second")), stall_on_quota(&world, "stalled"));
    let orphaned = json!({"name": "lost", "annotations": {format!("{GROUP}/runtime-id"): "lost"}});
    let mut copy = world.shoot("second").await.with("metadata", orphaned);
    copy.unset("spec", "cloudProfileName");
    world.lay_out_shoot(copy).await;
    let message = "Node \"a\" is not ready.";
    world.set_shoot_condition("first", "EveryNodeReady", "False", "NodeUnhealthy", message).await;

    let dashboard: Value = serde_json::from_str(&shipped_text("dashboard.json")).unwrap();
    let placeholder = Regex::new(r"\{\{(\w+)\}\}").unwrap();
    let panels = dashboard.items("panels").iter().filter(|panel| panel["type"] != "row");
    for panel in panels {
        assert!(!panel.items("targets").is_empty(), "{}", panel["title"]);
        for target in panel.items("targets") {
            let series = prometheus.wait_for_data(&as_grafana_asks(target.text("expr"))).await;
            for label in placeholder.captures_iter(target.text("legendFormat")) {
                assert!(series[0].has(&label[1]), "{}: no label {}", panel["title"], &label[1]);
            }
        }
    }
    for variable in dashboard.items("templating.list").iter().filter(|one| one["type"] == "query") {
        let arguments = variable.text("query").strip_prefix("label_values(").unwrap();
        let (query, label) = arguments.trim_end_matches(')').rsplit_once(", ").unwrap();
        assert!(prometheus.wait_for_data(&as_grafana_asks(query)).await[0].has(label), "{label}");
    }
}

/// The query with its variables filled in, and without a fallback that would pass for data.
fn as_grafana_asks(query: &str) -> String {
    query
        .replace("$provider", "aws")
        .replace("$region", ".*")
        .replace("$__rate_interval", "5m")
        .replace(" or vector(0)", "")
}
