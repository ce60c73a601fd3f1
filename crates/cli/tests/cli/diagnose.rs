//! `diagnose`, run as a user runs it. What it finds is tested with the engine.

use std::io::Read;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::plugin::{Run, command, finish};

const SYMPTOM: &str = "Machine m failed to join the cluster in 20m0s minutes.\n";
const CAUSE: &str = "write /var/lib/containerd/x: no space left on device, password=hunter2\n";

/// From JSON or YAML.
fn causes(run: &Run) -> Value {
    let view: Value = serde_saphyr::from_str(&run.stdout).unwrap();
    view["diagnoses"].as_array().unwrap().iter().map(|it| it["cause"].clone()).collect()
}

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

fn diagnose(files: &[(&str, &str)], arguments: &str, input: &str) -> Run {
    let folder = folder(files);
    finish(
        command(&format!("diagnose {arguments}")).current_dir(&folder).env_remove("COLUMNS"),
        input,
    )
}

#[test]
fn files_and_standard_input_are_one_incident() {
    for format in ["json", "yaml"] {
        let run = diagnose(&[("a.log", SYMPTOM)], &format!("a.log - -o {format}"), CAUSE);
        assert_eq!((run.code, causes(&run)), (1, json!(["DiskFull", "NodeJoinTimeout"])));
    }
}

#[test]
fn an_object_that_is_read_as_text_gets_a_warning() {
    let shoot = "apiVersion: v1\nkind: Shoot\nmetadata: {name: a}\nstatus:\n  lastOperation:\n";
    let logged = r#"{"msg":"ok","status":1,"owner":{"apiVersion":"v1","kind":"Pod"}}"#;
    for (situation, text, is_warned) in [
        ("a tab", format!("{shoot}\tprogress: 1\n"), true),
        ("a wrong type", format!("{shoot}    progress: '1'\n"), true),
        ("no fault", format!("{shoot}    progress: 1\n"), false),
        ("a log that names an object", format!("{logged}\n"), false),
    ] {
        let run = diagnose(&[("a", &format!("{CAUSE}{text}"))], "a -o json", "");
        assert_eq!(causes(&run), json!(["DiskFull"]), "{situation}");
        assert_eq!(run.stderr.contains("warning: a:2: "), is_warned, "{situation}: {}", run.stderr);
    }
}

#[test]
fn text_gives_the_cause_its_evidence_and_its_fix() {
    let Run { stdout, .. } = diagnose(&[], "", CAUSE);
    for expected in ["DiskFull: ", "password=[redacted]", "Fix ", "docs/causes.md#diskfull"] {
        assert!(stdout.contains(expected), "{stdout}");
    }
}

#[test]
fn the_exit_code_tells_health_from_trouble_from_bad_usage() {
    let files = [
        ("quiet", "all is well\n"),
        ("empty", ""),
        ("odd", "Error: odd\n"),
        ("prose", "Der Knoten ist nicht bereit.\n"),
        ("a.zip", "PK\x03\x04"),
    ];
    let cases = [
        ("quiet", 0, "No failure found."),
        ("quiet -o json", 0, r#""diagnoses": []"#),
        ("empty", 0, "warning: empty is empty"),
        ("odd", 1, "Unclassified"),
        ("prose", 2, "? Unread: 1 of 1 line in prose."),
        ("quiet prose -o json", 2, r#""unreadLines": 1"#),
        ("odd prose", 1, "Unread: 1 of 1 line in prose."),
        ("odd absent", 2, "cannot read absent: No such file"),
        ("a.zip", 2, "cannot read a.zip: it is zip data"),
        (".", 2, "cannot read .: Is a directory"),
        ("quiet --rules absent", 2, "cannot read the rules in absent"),
        ("quiet --timeout 1s", 2, "--wait-for"),
        ("--wait-for x --timeout soon", 2, "such as 90s"),
    ];
    for (arguments, expected_code, expected) in cases {
        let Run { code, stdout, stderr } = diagnose(&files, arguments, "");
        assert_eq!(code, expected_code, "{arguments}");
        assert!(
            stdout.contains(expected) || stderr.contains(expected),
            "{arguments}: {stdout}{stderr}"
        );
    }
}

#[test]
fn evidence_has_its_file_and_line_and_the_rest_is_explained() {
    let noise = "E0304 09:12:44.1 1 reflector.go:1] dial tcp 192.0.2.1:443: i/o timeout\n";
    let files = [("a.log", SYMPTOM), ("b.log", &format!("{noise}{CAUSE}"))];
    let Run { stdout, .. } = diagnose(&files, "a.log b.log --explain", "");
    for expected in ["b.log:2", "Ranks lower: it is a symptom.", "endpoint-timeout", "Set aside: "]
    {
        assert!(stdout.contains(expected), "{stdout}");
    }
    let view: Value =
        serde_json::from_str(&diagnose(&files, "a.log b.log --explain -o json", "").stdout)
            .unwrap();
    assert_eq!(
        [&view["diagnoses"][0]["file"], &view["diagnoses"][0]["line"]],
        [&json!("b.log"), &json!(2)]
    );
    assert_eq!(view["explanation"]["others"][0]["lostBecause"], "it is a symptom");
}

#[test]
fn a_pasted_runtime_gets_the_checks_of_a_manifest() {
    let runtime = include_str!("fixtures/runtime.yaml");
    assert_eq!(diagnose(&[], "", runtime).code, 0);

    let report = format!("It hangs:\n```\n{}```\n", runtime.replace("50Gi", "\"50\""));
    let run = diagnose(&[], "-o json", &report);
    let found = &serde_json::from_str::<Value>(&run.stdout).unwrap()["diagnoses"][0];
    assert_eq!(found["field"], "spec.shoot.provider.workers[0].volume.size");
    assert_eq!(found["line"], report.lines().position(|it| it.contains("\"50\"")).unwrap() + 1);
}

#[test]
fn own_rules_apply_and_a_broken_one_is_named() {
    let rules =
        "- {id: broken}\n- {id: moon, cause: RateLimited, patterns: [full moon], summary: Wait.}";
    for path in ["own.yaml", "."] {
        let files = [("own.yaml", rules), ("log", "Error: full moon")];
        let run = diagnose(&files, &format!("log --rules {path} -o json"), "");
        assert_eq!(causes(&run), json!(["RateLimited"]));
        assert!(run.stderr.contains("own.yaml: rule broken: "), "{}", run.stderr);
    }
}

#[test]
fn hidden_files_in_a_folder_of_rules_are_left_out() {
    let run = diagnose(&[("._own.yaml", "- {id: broken}"), ("log", CAUSE)], "log --rules .", "");
    assert_eq!(run.stderr, "");
}

#[test]
fn waiting_ends_well_once_the_file_exists_whatever_the_logs_say() {
    let folder = folder(&[("log", CAUSE), ("own.yaml", "- {id: broken}")]);
    let mut waiting = command("diagnose log --rules own.yaml --wait-for done --timeout 10m");
    let mut child = waiting.current_dir(&folder).spawn().unwrap();
    // The warning about the broken rule comes just before the wait begins.
    child.stderr.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    std::fs::write(folder.path().join("done"), "").unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stdout.ends_with(b"done exists.\n"), "{output:?}");
}

#[test]
fn waiting_in_vain_gives_the_cause_in_few_words() {
    let log = format!("{SYMPTOM}{} {}", CAUSE.trim_end(), "and so on ".repeat(500));
    let cases = [
        ("a cause in one log, and another log missing", "absent log", "DiskFull: "),
        ("no log at all", "absent", "BootstrapFailed: "),
    ];
    for (situation, logs, start) in cases {
        let arguments = format!("{logs} --wait-for done --timeout 300ms");
        let Run { code, stdout, stderr } = diagnose(&[("log", &log)], &arguments, "");
        assert_eq!(code, 1, "{situation}");
        assert!(stdout.starts_with(start) && stdout.len() <= 1000, "{situation}: {stdout}");
        assert!(stdout.contains("done did not appear within 300ms."), "{situation}: {stdout}");
        assert!(stderr.contains("cannot read absent"), "{situation}: {stderr}");
    }
}
