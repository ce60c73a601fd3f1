//! Gardener's refusals, in the words of each generation.

use kube::CustomResourceExt;
use kube::core::Status;
use serde::Deserialize;
use serde_json::json;
use trellis_api::{Diagnosis, Retry, Runtime};
use trellis_diagnose::{Catalogue, Refusal};

use crate::{fixture, yaml};

#[derive(Deserialize)]
struct Case {
    name: String,
    /// The variant, or for a definite refusal its leading cause, owner and field.
    reading: String,
    status: Status,
}

fn read(status: &Status, pool_paths: &[String]) -> Refusal {
    Catalogue::builtin().read_refusal(status, "probe", pool_paths)
}

fn cases() -> impl Iterator<Item = Case> {
    let files = ["", "-current", "-1.150", "-1.155"].into_iter();
    files.flat_map(|suffix| yaml::<Vec<Case>>(&fixture(&format!("refusals{suffix}.yaml"))))
}

fn recorded(name: &str, pool_paths: &[String]) -> Vec<Diagnosis> {
    match read(&cases().find(|case| case.name == name).unwrap().status, pool_paths) {
        Refusal::Definite(diagnoses) => diagnoses,
        other => panic!("{name}: {other:?}"),
    }
}

#[test]
fn each_refusal_is_read_as_labelled() {
    let mut wrong = Vec::new();
    for case in cases() {
        let reading = match read(&case.status, &[]) {
            Refusal::Definite(all) => {
                let is_complete = |it: &Diagnosis| {
                    it.retry == Retry::NeedsAction
                        && !it.remedy.is_empty()
                        && !it.evidence.is_empty()
                };
                assert!(all.iter().all(is_complete), "{all:#?}");
                format!(
                    "{} {} {}",
                    all[0].cause,
                    all[0].owner,
                    all[0].field.as_deref().unwrap_or("-")
                )
            }
            Refusal::Passing(diagnosis) => {
                assert_eq!(diagnosis.retry, Retry::Automatic, "{}", case.name);
                format!("Passing {}", diagnosis.cause)
            }
            Refusal::NotYet(_) => "NotYet".to_owned(),
            step => format!("{step:?}"),
        };
        if reading != case.reading {
            wrong.push(format!("{}: {reading}, not {}", case.name, case.reading));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn each_fault_is_reported_once() {
    let cases = [
        ("three-faults-at-once", 3),
        ("two-schema-faults-at-once", 2),
        ("cidr-malformed", 1),
        ("region-unknown", 1),
        ("patch-version-down", 1),
        ("cluster-kubelet-gate-unknown", 1),
        ("a pool for the control plane", 1),
    ];
    for (name, count) in cases {
        assert_eq!(recorded(name, &[]).len(), count, "{name}");
    }
}

#[test]
fn the_remedy_is_the_likely_fix() {
    let cases = [
        ("volume-size-no-unit", r#"Set it to "50Gi"."#),
        ("volume-size-gb", r#"Set it to "50Gi"."#),
        ("machine-type-unknown", r#"Did you mean "m6i.large"?"#),
        ("region-unknown", r#"Did you mean "eu-central-1"?"#),
        ("machine-type-not-in-zone", "Choose one of: m6i.large, m6i.xlarge."),
        ("image-version-unknown", "Choose one of: gardenlinux:1443.9.0, gardenlinux:1592.4.0."),
        ("kubernetes-version-unknown", "Choose one of: 1.31.2 (preview), 1.30.6,"),
        ("runtime-not-in-image", "Leave it out, or choose an image"),
        ("credentials-binding-missing", "Create it in the project. From Kubernetes 1.34"),
        ("patch-pods-cidr", "Put the former value back"),
    ];
    for (name, remedy) in cases {
        let found = recorded(name, &[]).remove(0);
        assert!(found.remedy.starts_with(remedy), "{found:#?}");
    }
}

#[test]
fn a_pool_is_named_by_its_place_in_the_runtime() {
    let paths =
        ["additionalWorkers[2]", "workers[0]"].map(|it| format!("spec.shoot.provider.{it}"));
    let field = recorded("volume-size-gb", &paths).remove(0).field;
    assert_eq!(field.as_deref(), Some("spec.shoot.provider.additionalWorkers[2].volume.size"));
}

#[test]
fn every_field_is_in_the_runtimes_schema() {
    let crd = json!(Runtime::crd());
    let diagnoses = cases().flat_map(|case| match read(&case.status, &[]) {
        Refusal::Definite(diagnoses) => diagnoses,
        _ => Vec::new(),
    });
    let fields: Vec<_> = diagnoses.filter_map(|diagnosis| diagnosis.field).collect();
    assert!(fields.len() > 100);
    for field in fields {
        let root = &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"];
        let schema = field.split('.').fold(root, |schema, key| match key.split_once('[') {
            Some((list, _)) => &schema["properties"][list]["items"],
            None => &schema["properties"][key],
        });
        assert!(schema.is_object(), "{field}");
    }
}

#[test]
fn an_unreadable_reference_is_named() {
    let status = cases().find(|case| case.name == "resource-unreadable").unwrap().status;
    let secret = json!({"name": "log", "resourceRef": {"kind": "Secret", "name": "audit-eu"}});
    let shoot = json!({"metadata": {"name": "probe"}, "spec": {"resources": [secret]}});
    let Refusal::Definite(found) = Catalogue::builtin().read_write_refusal(&status, &shoot, &[])
    else {
        panic!("it is definite");
    };
    assert!(found[0].summary.contains(r#"Secret "audit-eu""#), "{found:#?}");
}
