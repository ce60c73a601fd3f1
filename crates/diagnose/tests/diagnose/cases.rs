//! Labelled failures, from single error texts to incidents of several files.

use serde::Deserialize;
use trellis_api::Cause;
use trellis_diagnose::Catalogue;

use crate::{causes, fixture, incident_of, yaml};

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Failure {
    pub(crate) id: String,
    /// `None` reads as `Unclassified`.
    pub(crate) cause: Cause,
    pub(crate) text: String,
}

pub(crate) fn failures() -> Vec<Failure> {
    yaml(&fixture("failures.yaml"))
}

/// The single errors, and the texts of several records.
pub(crate) fn all_cases() -> Vec<Failure> {
    let files = ["failures.yaml", "logs.yaml", "records.yaml"];
    files.into_iter().flat_map(|name| yaml::<Vec<Failure>>(&fixture(name))).collect()
}

#[derive(Deserialize)]
struct Case {
    files: Vec<String>,
    first: Cause,
    #[serde(default)]
    also: Vec<Cause>,
    mentions: Vec<String>,
}

#[test]
fn each_failure_leads_with_its_cause() {
    let mut missed = Vec::new();
    for Failure { id, cause, text } in all_cases() {
        let ways =
            [("error", Catalogue::builtin().diagnose_error(&text)), ("file", incident_of([&text]))];
        for (way, found) in ways {
            if found.first().map_or(Cause::Unclassified, |it| it.cause) != cause {
                missed.push(format!("{id}, as {way}: {:?}", found.first()));
            }
        }
    }
    assert!(missed.is_empty(), "{}", missed.join("\n"));
}

#[test]
fn each_incident_is_explained_whatever_the_order_of_its_files() {
    for mut case in yaml::<Vec<Case>>(&fixture("evidence/expected.yaml")) {
        for _ in 0..2 {
            let found = incident_of(case.files.iter().map(|it| fixture(&format!("evidence/{it}"))));
            let said: String = found.iter().map(|it| it.message() + &it.evidence).collect();
            let causes = causes(&found);
            assert_eq!(causes.first(), Some(&case.first), "{found:#?}");
            assert!(case.also.iter().all(|cause| causes.contains(cause)), "{found:#?}");
            assert!(case.mentions.iter().all(|word| said.contains(word)), "{found:#?}");
            case.files.reverse();
        }
    }
}

#[test]
fn evidence_is_the_innermost_error() {
    let failure = failures().into_iter().find(|it| it.id == "gcp-disk-quota-folded").unwrap();
    let found = Catalogue::builtin().diagnose_text(&failure.text).remove(0);
    let innermost = "[{QUOTA_EXCEEDED Quota 'SSD_TOTAL_GB' exceeded. Limit: 500.0 in region europe-west3. [] []}]";
    assert_eq!(found.evidence, innermost);
    assert!(found.summary.contains("SSD_TOTAL_GB"), "{}", found.summary);
}

#[test]
fn a_huge_error_is_read_at_both_ends() {
    let filler = "and so on ".repeat(200_000);
    for text in
        [format!("{filler} no space left on device"), format!("no space left on device {filler}")]
    {
        assert_eq!(causes(&Catalogue::builtin().diagnose_error(&text)), [Cause::DiskFull]);
    }
    assert!(Catalogue::builtin().diagnose_error(&filler)[0].evidence.len() <= 500);
}
