//! `import` of saved Shoots.

use insta::assert_snapshot;
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::plugin::{KYMA_CONFIG, command, finish, fixture, pipe, run};

const FOREIGN: &str = "../../../../shoot/tests/fixtures/foreign-shoot.yaml";

fn foreign() -> Value {
    serde_saphyr::from_str(&fixture(FOREIGN)).unwrap()
}

#[test]
fn the_manifest_says_what_it_leaves_alone() {
    let imported = run(&format!("import legacy --live {FOREIGN}")).exits(0);
    assert_snapshot!(imported.stderr + &imported.stdout);
}

#[test]
fn what_is_printed_passes_check_and_diffs_clean() {
    let mut odd = foreign();
    odd["metadata"]["name"] = "seventeen-letters".into();
    odd["spec"]["provider"]["workers"][0]["annotations"] =
        json!({"y": "010", "null": "~", "lines": "one\n  two\n\n", "long": "word  ".repeat(40)});
    let mut marked = foreign();
    marked["metadata"]["name"] = "marked".into();
    marked["spec"]["provider"]["workers"][0]["annotations"] = json!({"note": "a\u{202e}b"});
    marked["spec"]["a\nkind: Secret"] = true.into();
    let live = NamedTempFile::new().unwrap();
    let probe: Value = serde_saphyr::from_str(&fixture("shoot.yaml")).unwrap();
    std::fs::write(&live, json!([odd, marked, probe]).to_string()).unwrap();

    for format in ["", "-o json"] {
        let with_live =
            |words: &str, input: &str| finish(command(words).arg(live.path()), input).exits(0);
        let imported = with_live(&format!("import --all {format} --live"), "").stdout;
        assert_eq!(pipe("check -o json", &imported).exits(0).json()["checked"], 3);
        with_live(&format!("diff --config {KYMA_CONFIG} --live"), &imported);
    }
}

#[test]
fn the_namespace_is_the_flags_else_the_former_runtimes() {
    let mut shoot = foreign();
    shoot["metadata"]["annotations"] =
        json!({"infrastructuremanager.kyma-project.io/runtime-namespace": "former"});
    for (flag, expected) in [("", "former"), ("-n other", "other")] {
        let imported = pipe(&format!("import --all --live - -o json {flag}"), shoot.to_string());
        assert_eq!(imported.json()["metadata"]["namespace"], expected);
    }
}

#[test]
fn a_shoot_that_cannot_be_imported_holds_up_no_other() {
    let mut workerless = foreign();
    workerless["metadata"]["name"] = "bare".into();
    workerless["spec"]["provider"]["workers"].take();
    let both = json!([workerless, foreign()]).to_string();
    let imported = pipe("import --all --live - -o json", &both).exits(1);
    assert_eq!(imported.json()["metadata"]["name"], "legacy");
    assert!(imported.stderr.starts_with("✗ bare cannot be imported: It has no worker pool"));

    let unknown = pipe("import legacy other --live -", both).exits(2);
    assert_eq!(
        (&*unknown.stdout, &*unknown.stderr),
        ("", "error: --live holds no Shoot named other\n")
    );
}
