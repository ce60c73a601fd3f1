use std::collections::BTreeMap;
use std::fmt::Write;

use serde_json::{Value, json};
use trellis_api::Timestamp;
use trellis_api::keys::label;

use trellis_controller::sample::{
    ClusterSample, ConditionSample, KubeconfigTimes, Names, OrphanSample, RuntimeSample,
};

use super::*;
use crate::config::Flags;

const CREATED: &str = "2023-11-14T22:13:20Z";

#[derive(Default)]
struct Caches {
    standby: bool,
    runtimes: Vec<Value>,
    clusters: Vec<Value>,
}

impl Source for Caches {
    fn free_audit_logs(&self) -> BTreeMap<String, usize> {
        [("eu-central-1".to_owned(), 2)].into()
    }

    fn orphans(&self) -> Option<Vec<OrphanSample>> {
        Some(vec![OrphanSample { shoot: "left".into(), runtime: "gone".into() }])
    }

    fn runtimes(&self, visit: &mut dyn FnMut(&RuntimeSample)) {
        for runtime in &self.runtimes {
            visit(&RuntimeSample::of(&serde_json::from_value(runtime.clone()).unwrap()));
        }
    }

    fn labels(&self, visit: &mut dyn FnMut(&Names, &BTreeMap<String, String>)) {
        for runtime in &self.runtimes {
            let runtime: Runtime = serde_json::from_value(runtime.clone()).unwrap();
            visit(&RuntimeSample::of(&runtime).object, runtime.metadata.labels.as_ref().unwrap());
        }
    }

    fn clusters(&self, visit: &mut dyn FnMut(&ClusterSample, Option<KubeconfigTimes>)) {
        let issued: Timestamp = CREATED.parse().unwrap();
        let times = KubeconfigTimes { issued, expires: issued + Duration::from_secs(86_400) };
        for cluster in &self.clusters {
            visit(
                &ClusterSample::of(&serde_json::from_value(cluster.clone()).unwrap()),
                Some(times),
            );
        }
    }

    fn queue_depths(&self) -> Vec<(&'static str, usize)> {
        vec![("work", 3)]
    }

    fn watch_staleness(&self) -> Vec<(&'static str, Duration)> {
        vec![("shoots", Duration::from_millis(1500))]
    }
}

impl Caches {
    fn of(runtimes: impl Into<Vec<Value>>) -> Self {
        Self { runtimes: runtimes.into(), ..Self::default() }
    }

    fn scrape(&self, arguments: &[&str]) -> String {
        let metrics = Metrics::new(Flags::read(arguments).unwrap().metrics());
        let parts = metrics.scrape(self, !self.standby);
        String::from_utf8(parts.into_iter().flat_map(Part::into_bytes).collect()).unwrap()
    }
}

fn condition(type_: &str, status: &str, reason: &str) -> Value {
    json!({"type": type_, "status": status, "reason": reason, "message": format!("{reason}."),
        "lastTransitionTime": CREATED})
}

fn metadata(name: &str) -> Value {
    json!({"namespace": "ns", "name": name, "creationTimestamp": CREATED,
        "labels": {label::RUNTIME_ID: format!("id-{name}"), label::PLAN_NAME: "trial"}})
}

fn runtime(name: &str, status: Value) -> Value {
    json!({"metadata": metadata(name), "status": status, "spec": {"shoot": {
        "name": format!("c-{name}"), "region": "eu-1", "secretBindingName": "binding",
        "provider": {"type": "aws", "workers": []},
    }}})
}

fn healthy(name: &str) -> Value {
    let conditions =
        ["Ready", "SpecValid", "Provisioned", "EveryNodeReady", "Reachable", "Healthy"]
            .map(|type_| condition(type_, "True", type_));
    let shoot = json!({"name": format!("c-{name}"), "uid": "u", "seed": "s1", "origin": "Created"});
    runtime(name, json!({"state": "Ready", "conditions": conditions, "shoot": shoot}))
}

fn over_quota(name: &str) -> Value {
    let diagnosis = |cause| json!({"cause": cause, "rule": "r", "owner": "Account", "retry": "NeedsAction", "summary": ""});
    let conditions = [condition("Stalled", "True", "QuotaExceeded")];
    let diagnoses = ["QuotaExceeded", "NodeJoinTimeout"].map(diagnosis);
    runtime(name, json!({"state": "Failed", "conditions": conditions, "diagnoses": diagnoses}))
}

fn cluster(name: &str) -> Value {
    let conditions = [condition("KubeconfigManagement", "True", "KubeconfigSecretCreated")];
    json!({"metadata": metadata(name), "status": {"state": "Ready", "conditions": conditions}, "spec": {
        "shoot": {"name": format!("c-{name}")},
        "kubeconfig": {"secret": {"name": "k", "namespace": "ns", "key": "config"}},
    }})
}

fn lines_with<'a>(text: &'a str, part: &str) -> Vec<&'a str> {
    text.lines().filter(|line| !line.starts_with('#') && line.contains(part)).collect()
}

#[test]
fn a_healthy_cluster_has_ten_series() {
    let text = Caches { clusters: vec![cluster("a")], ..Caches::of([healthy("a")]) }.scrape(&[]);
    let expected = [
        r#"trellis_runtime_info{namespace="ns",name="a",provider="aws",region="eu-1",seed="s1",plan="trial"} 1"#,
        r#"trellis_runtime_condition{namespace="ns",name="a",type="Ready",status="True",reason="Ready"} 1"#,
        r#"trellis_runtime_condition{namespace="ns",name="a",type="Healthy",status="True",reason="Healthy"} 1"#,
        r#"trellis_runtime_condition_last_transition_timestamp_seconds{namespace="ns",name="a",type="Ready"} 1700000000"#,
        r#"trellis_runtime_condition_last_transition_timestamp_seconds{namespace="ns",name="a",type="Healthy"} 1700000000"#,
        r#"infrastructure_manager_im_runtime_state{runtimeId="id-a",runtimeName="a",shoot="c-a",provider="aws",state="Ready",message="Ready."} 1"#,
        r#"trellis_kubeconfig_issue_timestamp_seconds{namespace="ns",name="a"} 1700000000"#,
        r#"trellis_kubeconfig_expiry_timestamp_seconds{namespace="ns",name="a"} 1700086400"#,
        r#"infrastructure_manager_im_gardener_clusters_state{runtimeId="id-a",shoot="c-a",state="Ready",reason="KubeconfigSecretCreated"} 1"#,
        r#"infrastructure_manager_im_kubeconfig_expiration{runtimeId="id-a",shoot="c-a",expires="1700086400",rotationDuration="51840",expirationDuration="86400"} 1700086400"#,
    ];
    let of_the_cluster = |line: &&str| line.contains(r#"name="a""#) || line.contains("id-a");
    assert_eq!(text.lines().filter(of_the_cluster).collect::<Vec<_>>(), expected);
}

#[test]
fn a_family_that_runs_over_many_parts_has_one_head_and_every_line() {
    let fleet: Vec<_> = (0..1000).map(|number| healthy(&number.to_string())).collect();
    let text = Caches::of(fleet).scrape(&[]);
    assert_eq!(text.matches("# TYPE trellis_runtime_info ").count(), 1);
    assert_eq!(lines_with(&text, "trellis_runtime_info{").len(), 1000);
}

#[test]
fn failures_are_counted_by_their_leading_diagnosis() {
    let text = Caches::of([over_quota("a"), over_quota("b"), healthy("c")]).scrape(&[]);
    for line in [
        r#"trellis_runtimes{state="Failed",provider="aws",region="eu-1"} 2"#,
        r#"trellis_runtimes{state="Ready",provider="aws",region="eu-1"} 1"#,
        r#"trellis_runtimes_diagnosed{cause="QuotaExceeded",owner="Account",provider="aws",region="eu-1"} 2"#,
        r#"trellis_runtime_diagnosis{namespace="ns",name="a",cause="QuotaExceeded",owner="Account",retry="NeedsAction"} 1"#,
        r#"trellis_runtime_provisioning_start_timestamp_seconds{namespace="ns",name="a"} 1700000000"#,
    ] {
        assert_eq!(lines_with(&text, line), [line], "{text}");
    }
    assert!(!text.contains("NodeJoinTimeout"));
}

#[test]
fn a_cluster_counts_once_for_each_version_and_shows_the_first_expiry() {
    let image = |pool| {
        json!({"component": "MachineImage", "pool": pool, "version": "9.1", "expiresAt": CREATED,
            "classification": "deprecated"})
    };
    let mut runtime = healthy("a");
    runtime["status"]["versions"] =
        json!([{"component": "Kubernetes", "version": "1.33.4"}, image("one"), image("two")]);
    runtime["status"]["conditions"][1] = condition("VersionsSupported", "False", "VersionExpiring");
    let text = Caches::of([runtime]).scrape(&["--version-expiry-warning=1d"]);
    let expected = [
        r#"trellis_runtime_version_expiry_timestamp_seconds{namespace="ns",name="a",component="MachineImage",version="9.1"} 1700000000"#,
        r#"trellis_runtimes_by_version{component="Kubernetes",version="1.33.4",classification="unknown"} 1"#,
        r#"trellis_runtimes_by_version{component="MachineImage",version="9.1",classification="deprecated"} 1"#,
        "trellis_version_expiry_warning_seconds 86400",
    ];
    assert_eq!(lines_with(&text, "_version"), expected);
    let due = r#"trellis_runtime_upkeep{namespace="ns",name="a",cause="VersionExpiring"} 1"#;
    assert_eq!(lines_with(&text, "upkeep"), [due]);
}

#[test]
fn only_the_chosen_labels_are_exported() {
    let mut labelled = healthy("a");
    labelled["metadata"]["labels"]["example.com/Team"] = "search".into();
    let text =
        Caches::of([labelled, healthy("b")]).scrape(&["--metrics-labels=example.com/Team,tier"]);
    let line =
        r#"trellis_runtime_labels{namespace="ns",name="a",label_example_com_team="search"} 1"#;
    assert_eq!(lines_with(&text, "trellis_runtime_labels"), [line]);
}

#[test]
fn a_runtime_in_deletion_is_no_longer_provisioning() {
    let mut runtime = over_quota("a");
    runtime["metadata"]["deletionTimestamp"] = "2023-11-14T22:13:21Z".into();
    let text = Caches::of([runtime]).scrape(&[]);
    assert!(text.contains(r#"deletion_timestamp_seconds{namespace="ns",name="a"} 1700000001"#));
    assert!(!text.contains("provisioning_start"));
}

#[test]
fn the_flag_chooses_the_conditions() {
    for (types, count) in [("all", 6), ("none", 0), ("reachable", 1), ("Ready,Stalled", 1)] {
        let text = Caches::of([healthy("a")]).scrape(&["--metrics-conditions", types]);
        assert_eq!(lines_with(&text, "trellis_runtime_condition{").len(), count, "{types}");
    }
}

#[test]
fn a_standby_speaks_only_of_itself() {
    let caches =
        Caches { standby: true, runtimes: vec![healthy("a")], clusters: vec![cluster("a")] };
    let text = caches.scrape(&["--shard-name=blue", "--shard-selector=blue"]);
    assert!(text.contains("trellis_leader{shard=\"blue\"} 0\n"));
    assert!(text.contains("trellis_queue_depth{lane=\"work\"} 3\n"));
    assert!(text.contains("trellis_watch_staleness_seconds{watch=\"shoots\"} 1.5\n"));
    assert!(text.contains("\nunexpected_stops_total 0\n"));
    for fleet in ["trellis_runtime", "trellis_kubeconfig", "infrastructure_manager"] {
        assert!(!text.contains(fleet), "{fleet}");
    }
}

#[test]
fn outside_text_is_escaped_in_kims_message_and_kept_out_of_every_other_label() {
    let hostile = format!("\"}} 1\nforged\\ {}", "é".repeat(10_000));
    let mut runtime = healthy("a");
    runtime["spec"]["shoot"]["region"] = hostile.clone().into();
    runtime["status"]["conditions"][0]["message"] = hostile.clone().into();
    runtime["status"]["conditions"][0]["reason"] = hostile.into();
    let text = Caches::of([runtime]).scrape(&[]);
    let [line] = lines_with(&text, "forged")[..] else { panic!("{text}") };
    assert!(line.contains(r#"message="\"} 1\nforged\\ é"#) && line.len() < 512, "{line}");
    assert!(text.contains(r#"region="invalid""#) && text.contains(r#"reason="invalid""#));
}

#[test]
fn a_message_that_kim_wrote_is_redacted() {
    let mut provisioned = condition("Provisioned", "False", "GardenerErr");
    provisioned["message"] = "refused: password=hunter2hunter2".into();
    let status = json!({"state": "Pending", "conditions": [provisioned]});
    let text = Caches::of([runtime("a", status)]).scrape(&[]);
    assert!(text.contains("message=\"refused: ") && !text.contains("hunter2"), "{text}");
}

#[test]
fn no_series_is_repeated_or_lacks_its_id() {
    let mut repeating = runtime("a", json!({"state": "Pending"}));
    repeating["status"]["conditions"] = vec![condition("Ready", "False", "Waiting"); 2].into();
    let mut copy = cluster("a");
    copy["metadata"]["name"] = "copy".into();
    let bare = json!({"metadata": {"namespace": "ns", "name": "bare"}});
    let text =
        Caches { clusters: vec![cluster("a"), copy], ..Caches::of([repeating, bare]) }.scrape(&[]);
    for family in ["runtime_condition{", "im_runtime_state{", "im_gardener_clusters_state{"] {
        assert_eq!(lines_with(&text, family).len(), 1, "{family}");
    }
    assert_eq!(lines_with(&text, "trellis_runtime_info{").len(), 2);
}

#[test]
fn samples_stay_small() {
    assert!(size_of::<RuntimeSample>() <= 144);
    assert!(size_of::<ConditionSample>() <= 16);
    assert!(size_of::<ClusterSample>() <= 72);
}

#[test]
fn the_manual_lists_every_metric() {
    let mut tables = String::new();
    for (title, families) in SECTIONS {
        write!(tables, "\n## {title}\n\n| Metric | Type | Labels | Value |\n|---|---|---|---|\n")
            .unwrap();
        for (name, kind, labels, help) in *families {
            let labels: Vec<_> = labels.iter().map(|label| format!("`{label}`")).collect();
            writeln!(tables, "| `{name}` | {kind} | {} | {help} |", labels.join(", ")).unwrap();
        }
    }
    crate::generated::assert_page_ends_with("docs/metrics.md", &tables);
}
