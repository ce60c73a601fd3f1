//! What `rollout plan` finds before it asks any server.

use crate::plugin::{KYMA_CONFIG, pipe};

const SAMPLE: &str = include_str!("../../../../config/samples/rollouts/to-1-30.yaml");

#[test]
fn a_fault_is_refused_with_its_field_and_line() {
    let cases = [
        ("matchLabels", "matchLabel", "spec.stages[0].selector.matchLabel", 15),
        ("{tier: canary}", "{tier: a canary}", "spec.stages[0].selector.matchLabels", 15),
        ("\"1.30\"", "1.30", "spec.change.kubernetesVersion", 11),
        ("\"1.30\"", "latest", "spec.change.kubernetesVersion", 11),
        ("kubernetesVersion: \"1.30\"", "reapplyConfiguration: false", "spec.change", 10),
        ("soak: 1h", "soak: 1 day", "spec.stages[0].soak", 16),
        ("10%", "0%", "spec.stages[1].maxConcurrent", 18),
        ("name: rest", "name: canary", "spec.stages[1].name", 17),
    ];
    for (right, wrong, field, line) in cases {
        let report =
            pipe("rollout plan -f - -o json", SAMPLE.replace(right, wrong)).exits(1).json();
        let fault = &report["diagnoses"][0];
        assert_eq!((fault["field"].as_str(), fault["line"].as_i64()), (Some(field), Some(line)));
    }
}

#[test]
fn a_file_must_hold_exactly_one_rollout() {
    let cases = [
        (String::new(), "there is no RuntimeRollout"),
        (format!("{SAMPLE}---\n{SAMPLE}"), "has 2 RuntimeRollouts"),
        (SAMPLE.to_owned(), "cannot read the kubeconfig"),
    ];
    for (input, expected) in cases {
        let error = pipe("rollout plan -f -", input).exits(2).stderr;
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn without_gardener_each_of_the_operators_settings_gets_one_warning() {
    let config = format!("--config={KYMA_CONFIG}");
    let flags = [
        &*config,
        "--project=demo",
        "--cloud-profile=profile.yaml",
        "--audit-log-mandatory",
        "--apply-defaults-on-update",
        "--network-restriction-enabled=false",
    ];
    let said = pipe(&format!("rollout plan -f - {}", flags.join(" ")), SAMPLE).stderr;
    let said = said.replace("\n  ", " ");
    for flag in flags.map(|flag| flag.split('=').next().unwrap()) {
        let warning = format!("{flag} has no effect without --gardener-kubeconfig");
        assert_eq!(said.matches(&warning).count(), 1, "{flag}: {said}");
    }
    assert_eq!(said.matches("has no effect").count(), flags.len(), "{said}");
}
