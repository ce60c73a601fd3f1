//! The health script, in a plain Lua interpreter.

use trellis_e2e::*;

use super::workbench::{Printed, Workbench};

/// Runs the script as Argo CD does: with `obj`, and without the string library.
const RUN: &str = r#"
    local script = assert(loadfile("config/argocd/health.lua"))
    string = nil
    getmetatable("").__index = nil
    local health = script()
    io.write(health.status, " | ", health.message)
"#;

#[tokio::test]
async fn health_follows_kstatus() {
    let status = |generation: i32, conditions: &[(&str, &str, &str, &str)]| {
        let tables = conditions.iter().map(|(kind, status, reason, message)| {
            format!("{{type={kind:?}, status={status:?}, reason={reason:?}, message={message:?}}},")
        });
        format!("{{observedGeneration={generation}, conditions={{{}}}}}", String::from_iter(tables))
    };
    let ready = ("Ready", "True", "Ready", "");
    let sick = ("Ready", "False", "DiskFull", "No room.");
    let stalled = ("Stalled", "True", "QuotaExceeded", "No cores.");
    let working = ("Reconciling", "True", "Creating", "Workers.");
    let unseen = "Progressing | Waiting for Trellis to look at this generation.";
    let deleted = "deletionTimestamp='2026-01-01T00:00:00Z'";
    let cases = [
        ("no status", "", "nil".to_owned(), unseen),
        ("the default status", "", "{observedGeneration=-1}".to_owned(), unseen),
        ("no verdict", "", status(2, &[]), unseen),
        ("ready at an older generation", "", status(1, &[ready]), unseen),
        ("stalled at an older generation", "", status(1, &[sick, stalled]), unseen),
        ("under way", "", status(2, &[sick, working]), "Progressing | Creating: Workers."),
        ("stalled", "", status(2, &[sick, stalled]), "Degraded | QuotaExceeded: No cores."),
        ("ready", "", status(2, &[ready]), "Healthy | Ready"),
        (
            "stalled no longer",
            "",
            status(2, &[("Stalled", "False", "", ""), ready]),
            "Healthy | Ready",
        ),
        ("sick", "", status(2, &[sick]), "Progressing | DiskFull: No room."),
        (
            "being deleted",
            deleted,
            status(2, &[ready]),
            "Progressing | The cluster is being deleted.",
        ),
    ];
    let bench = Workbench::new();
    for (situation, metadata, status, expected) in cases {
        let object = format!("obj = {{metadata={{generation=2, {metadata}}}, status={status}}}");
        bench.write("case.lua", object + RUN);
        assert_eq!(bench.run("lua case.lua").await.success(), expected, "{situation}");
    }
}

#[tokio::test]
async fn component_adds_the_script_to_argo_cds_settings() {
    let bench = Workbench::new();
    let settings = json!({
        "apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "argocd-cm"}, "data": {"a": "b"},
    });
    bench.write("argo/settings.yaml", settings);
    let overlay = json!({"resources": ["settings.yaml"], "components": ["../config/argocd"]});
    bench.write("argo/kustomization.yaml", overlay);

    let merged = bench.run("kustomize build argo").await.objects().remove(0);
    let [runtime, rollout] = ["Runtime", "RuntimeRollout"].map(|kind| {
        format!("resource.customizations.health.infrastructuremanager.kyma-project.io_{kind}")
    });
    let script = bench.read("config/argocd/health.lua");
    assert_eq!(merged.name(), "argocd-cm");
    assert_eq!(merged["data"], json!({"a": "b", runtime: script, rollout: script}));
}
