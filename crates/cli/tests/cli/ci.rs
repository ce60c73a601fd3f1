//! `check -o sarif` and `-o github`.

use std::fs;

use serde_json::json;
use tempfile::TempDir;

use crate::plugin::{FIXTURES, command, finish, fixture, pipe, run};

#[test]
fn both_formats_have_each_fault_at_the_place_that_json_gives() {
    let report = run("check slips.yaml -o json").exits(1).json();
    let faults = report["diagnoses"].as_array().unwrap();
    let sarif = run("check ./slips.yaml -o sarif").exits(1).json();
    let results = sarif["runs"][0]["results"].as_array().unwrap();
    let commands = run("check ../fixtures/slips.yaml -o github").exits(1).stdout;
    assert_eq!((results.len(), commands.lines().count()), (faults.len(), faults.len()));

    for ((fault, result), command) in faults.iter().zip(results).zip(commands.lines()) {
        let (line, column) = (&fault["line"], &fault["column"]);
        let place = &result["locations"][0]["physicalLocation"];
        assert_eq!(result["ruleId"], fault["rule"]);
        assert_eq!(place["artifactLocation"]["uri"], "slips.yaml");
        assert_eq!(
            (&place["region"]["startLine"], &place["region"]["startColumn"]),
            (line, column)
        );
        let start = format!("::error file=slips.yaml,line={line},col={column},");
        assert!(command.starts_with(&start), "{command}");
    }
}

#[test]
fn columns_count_characters_and_end_after_the_value() {
    let manifest =
        fixture("runtime.yaml").replace("{type: gp2, size: 50Gi}", "{type: \"é😀\", size: 5G}");
    let sarif = pipe("check -o sarif", manifest.replace('\n', "\r\n")).exits(1).json();
    let region = json!({"startLine": 23, "startColumn": 38, "endLine": 23, "endColumn": 40});
    assert_eq!(
        sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["region"],
        region
    );
}

#[test]
fn a_file_is_named_from_the_root_of_the_checkout() {
    let mut command = command("check slips.yaml -o github");
    command.env("GITHUB_WORKSPACE", fs::canonicalize(FIXTURES).unwrap().parent().unwrap());
    assert!(finish(&mut command, "").stdout.starts_with("::error file=fixtures/slips.yaml,"));
}

#[test]
fn a_warning_and_a_syntax_error_have_their_lines_too() {
    let manifest =
        fixture("runtime.yaml").replace("      nodes:", "      dualStack: true\n      nodes:");
    let warned = pipe("check -o github", manifest).exits(0).stdout;
    assert!(warned.starts_with("::warning line=15,col=18,endColumn=22,"), "{warned}");

    let sarif = pipe("check -o sarif", "a: 1\nb: c: d\n").exits(2).json();
    let run = &sarif["runs"][0];
    assert_eq!(run["results"][0]["locations"][0]["physicalLocation"]["region"]["startLine"], 2);
    assert_eq!(run["invocations"][0]["executionSuccessful"], false);
}

#[test]
fn outside_text_stays_text() {
    const TEXT: &str = "a,b:%0A\n::stop-commands::x\r##[error][{0}](x)";
    let folder = TempDir::new().unwrap();
    let manifest = fixture("runtime.yaml").replace("  shoot:", &format!("  {TEXT:?}: 1\n  shoot:"));
    fs::write(folder.path().join(format!("{TEXT}.yaml")), manifest).unwrap();
    fs::write(folder.path().join(format!("{TEXT}.json")), "{").unwrap();
    let check =
        |words: &str, more: &[&str]| finish(command(words).args(more).current_dir(&folder), "");

    let found = check("check . -o github", &[]).exits(2);
    let failed = check("check . -o github --cloud-profile", &[TEXT]).exits(2);
    for line in [&found.stdout, &found.stderr, &failed.stderr].iter().flat_map(|text| text.lines())
    {
        let is_ours = line.starts_with("::error") || line.starts_with("::notice::");
        assert!(is_ours && !line.contains('\r'), "{line}");
    }
    assert_eq!(found.stdout.lines().count(), 2);
    assert!(
        found.stdout.starts_with("::error file=a%2Cb%3A%250A%0A%3A%3Astop"),
        "{}",
        found.stdout
    );

    let sarif = check("check . -o sarif", &[]).json();
    let message = sarif["runs"][0]["results"][0]["message"]["text"].as_str().unwrap();
    assert!(message.contains("[{{0}}] (x)") && !message.contains("]("), "{message}");
}
