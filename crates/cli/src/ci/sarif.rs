//! SARIF 2.1.0, which code scanning reads.

use std::collections::BTreeMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::finding::Finding;
use crate::manifest::Place;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub(super) fn log(findings: &[Finding], note: Option<String>, complete: bool) -> Value {
    let titles: BTreeMap<_, _> = findings.iter().map(|it| (&it.rule, it.title)).collect();
    let rules = titles.into_iter().map(
        |(id, title)| json!({"id": id, "shortDescription": message(&format!("{title}: {id}"))}),
    );
    let note = note.map(|note| json!({"level": "note", "message": message(&note)}));
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": env!("CARGO_BIN_NAME"),
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Vec::from_iter(rules),
            }},
            "invocations": [{
                "executionSuccessful": complete,
                "toolConfigurationNotifications": Vec::from_iter(note),
            }],
            "columnKind": "unicodeCodePoints",
            "results": Vec::from_iter(findings.iter().map(result)),
        }],
    })
}

fn result(finding: &Finding) -> Value {
    let path = finding.path().unwrap_or_else(|| "stdin".to_owned());
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    let Place { start, end, .. } = finding.place;
    json!({
        "ruleId": finding.rule,
        "level": finding.level,
        "message": message(&finding.message),
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": format!("{scheme}{}", utf8_percent_encode(&path, RESERVED))},
            "region": {"startLine": start.0, "startColumn": start.1, "endLine": end.0, "endColumn": end.1},
        }}],
    })
}

/// Even in plain text, SARIF takes `{0}` for a placeholder and `[text](target)` for a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}").replace("](", "] (")})
}
