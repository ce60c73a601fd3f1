//! No credential comes out, in whichever shape it went in, and the error around it does.

use std::collections::BTreeMap;

use kube::core::Status;
use trellis_diagnose::{Catalogue, sanitize};

use crate::incident_of;
use crate::leaks::{AFTER, BEFORE, Leak, SHAPES};

/// For each shape, the first of `rounds` seeds for which `fault` has a complaint.
fn assert_for_every_shape(rounds: u64, fault: impl Fn(&Leak) -> Option<String>) {
    let faults = SHAPES.iter().filter_map(|shape| {
        let mut leaks =
            (0..rounds).map(|seed| Leak::new(shape, &mut fastrand::Rng::with_seed(seed)));
        leaks.find_map(|leak| Some((shape, format!("\n{}\n{}\n\n", leak.text, fault(&leak)?))))
    });
    let faults: BTreeMap<_, _> = faults.collect();
    let shown: String = faults.values().map(String::as_str).collect();
    assert!(faults.is_empty(), "{} of {} shapes fail:\n{shown}", faults.len(), SHAPES.len());
}

#[test]
fn sanitizing_hides_a_secret_in_any_shape_and_keeps_the_error() {
    assert_for_every_shape(150, |leak| {
        let clean = sanitize(&leak.text, 2000);
        let keeps_error = clean.contains(BEFORE) && clean.contains(AFTER);
        (leak.shows_in(&clean) || !keeps_error).then_some(clean)
    });
}

#[test]
fn a_text_that_is_cut_short_leaks_nothing() {
    assert_for_every_shape(20, |leak| {
        let cuts = (60..leak.text.len()).step_by(23);
        cuts.map(|max| sanitize(&leak.text, max)).find(|clean| leak.shows_in(clean))
    });
}

#[test]
fn no_diagnosis_shows_a_secret() {
    let catalogue = Catalogue::builtin();
    assert_for_every_shape(12, |leak| {
        let known = format!("write /data: no space left on device: {}", leak.text);
        let refusal = |code| Status::failure(&leak.text, "Invalid").with_code(code);
        let outputs = [
            format!("{:?}", catalogue.diagnose_error(&leak.text)),
            format!("{:?}", catalogue.diagnose_error(&known)),
            format!("{:?}", incident_of([format!("Error: {}", leak.text), known])),
            format!(
                "{:?}",
                [422, 500].map(|code| catalogue.read_refusal(&refusal(code), "a", &[]))
            ),
        ];
        outputs.into_iter().find(|output| leak.shows_in(output))
    });
}

#[test]
fn a_refused_credential_is_named_by_its_field_alone() {
    let cause = serde_json::json!({
        "field": "spec.provider.workers[0].providerConfig.password",
        "message": r#"Invalid value: "swordfish": must have a digit"#,
    });
    let status =
        serde_json::json!({"code": 422, "reason": "Invalid", "details": {"causes": [cause]}});
    let refusal =
        Catalogue::builtin().read_refusal(&serde_json::from_value(status).unwrap(), "a", &[]);
    let said = format!("{refusal:?}");
    assert!(said.contains("Invalid value") && said.contains("must have a digit"), "{said}");
    assert!(!said.contains("swordfish"), "{said}");
}

/// In each line of the file, what stands between ‹ and › is to be redacted, and nothing else.
#[test]
fn exactly_the_marked_parts_are_redacted() {
    let marked = regex::Regex::new("‹[^›]*›").unwrap();
    let examples = crate::fixture("redaction.txt");
    let examples = examples.lines().filter(|line| !line.is_empty() && !line.starts_with("# "));
    let wrong = examples.filter_map(|example| {
        let clean = sanitize(&example.replace(['‹', '›'], "").replace('⏎', "\n"), 1000);
        let expected = marked.replace_all(example, "[redacted]").replace('⏎', " ");
        let is_right = clean.split_whitespace().eq(expected.split_whitespace());
        (!is_right).then(|| format!("{example}\n{clean}\n\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "\n{wrong}");
}
