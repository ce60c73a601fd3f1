//! What holds for any text. The seed is fixed, so a failure repeats.

use kube::core::Status;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use trellis_api::{Cause, Diagnosis};
use trellis_diagnose::{Catalogue, Finding, Incident, Refusal, error_fingerprint, rank, sanitize};

use crate::cases::{all_cases, failures};
use crate::incident_of;

const TROUBLEMAKERS: [&str; 40] = [
    "\nE0304 09:12:44.1 1 a.go:1] ",
    "\nMar  4 09:12:44 é[1]: level=warn msg=\"",
    "\n{\"level\":\"error\",\"error\":\"",
    "\nI0304 09:12:45.1 1 a.go:1] Successfully ",
    "\nNAME   READY   STATUS\n",
    "   False   ",
    "\n- type: Ready\n  status: False\n  message: ",
    "ACME-7é-12: ",
    "failed to ",
    "\t",
    "\n",
    "\r\n",
    " ",
    "\\",
    "\\u",
    "\\x1b",
    "\"",
    "'",
    "[",
    "]",
    "{",
    "}",
    ": ",
    "é",
    "…",
    "💥",
    "\u{1b}[",
    "\u{202e}",
    "\0",
    "&",
    "password=",
    "token: ",
    "[redacted]",
    "-----BEGIN A-----",
    "\nkind: Shoot\n",
    "\nitems:\n- ",
    "spec.provider.workers[9]: Invalid value: ",
    " spec: Too many",
    "task \"t\" failed: ",
    "supported values: ",
];

/// Shreds of real errors, mixed with what parsers stumble over.
fn any_text() -> impl Strategy<Value = String> {
    let shred = (select(failures()), any::<Index>()).prop_map(|(failure, from)| {
        failure.text[failure.text.floor_char_boundary(from.index(failure.text.len()))..].to_owned()
    });
    let part = prop_oneof![1 => shred, 6 => select(&TROUBLEMAKERS[..]).prop_map(String::from), 2 => ".{0,12}"];
    prop::collection::vec(part, 0..14).prop_map(|parts| parts.concat())
}

/// Lines of real logs and pieces of their syntax, with no escapes that would add or drop letters.
fn any_log() -> impl Strategy<Value = String> {
    let is_plain = |text: &String| {
        !text.contains(['\\', '&', '\u{1b}', '\0', '\r']) && !text.contains("kind:")
    };
    let lines = all_cases()
        .into_iter()
        .flat_map(|it| Vec::from_iter(it.text.lines().map(|line| format!("{line}\n"))));
    let parts: Vec<_> = lines.filter(is_plain).collect();
    let syntax: Vec<_> = TROUBLEMAKERS.into_iter().map(String::from).filter(is_plain).collect();
    prop::collection::vec(prop_oneof![select(parts), select(syntax)], 0..8)
        .prop_map(|parts| parts.concat())
}

fn letters(text: &str) -> String {
    text.chars().filter(char::is_ascii_alphanumeric).collect()
}

/// What can happen to a text on its way into a bug report.
#[derive(Clone, Copy, Debug)]
enum Transport {
    Terminal(usize),
    Folded(usize),
    Json,
    Crlf,
    Colours,
    WordProcessor,
    TerraformBox,
    Task,
}

impl Transport {
    fn apply(self, text: &str) -> String {
        let by_line = |change: &dyn Fn(&str) -> String| {
            text.lines().map(|line| change(line) + "\n").collect()
        };
        match self {
            Self::Terminal(width) => by_line(&|line| {
                let chars: Vec<_> = line.chars().collect();
                chars.chunks(width).map(String::from_iter).collect::<Vec<_>>().join("\n")
            }),
            Self::Folded(width) => by_line(&|line| {
                let mut column = 0;
                let words = line.split(' ').map(|word| {
                    let folds = column > 0 && column + word.len() > width;
                    column = if folds { 0 } else { column } + word.len() + 1;
                    format!("{}{word}", if folds { "\n  " } else { " " })
                });
                words.collect()
            }),
            Self::Json => serde_json::json!({ "error": text }).to_string(),
            Self::Crlf => text.replace('\n', "\r\n"),
            Self::Colours => text.replace(": ", ":\u{1b}[0m \u{1b}[1;31m"),
            Self::WordProcessor => {
                text.replace(" \"", " “").replace("\" ", "” ").replace('\'', "’")
            }
            Self::TerraformBox => format!("╷\n{}╵\n", by_line(&|line| format!("│ {line}"))),
            Self::Task => format!("task \"Deploying\" failed: {text}"),
        }
    }
}

/// Any layers of escaping, and then perhaps one of line breaking.
fn any_journey() -> impl Strategy<Value = Vec<Transport>> {
    use Transport::*;
    let layers = prop::collection::vec(select(&[Json, Crlf, WordProcessor, Task][..]), 0..4);
    let last = prop_oneof![
        3 => (60..200usize).prop_map(Terminal),
        2 => (30..120usize).prop_map(Folded),
        1 => select(&[Colours, TerraformBox][..]),
    ];
    (layers, prop::option::weighted(0.8, last))
        .prop_map(|(layers, last)| [layers, Vec::from_iter(last)].concat())
}

/// A condition takes a reason of letters and a message that is far below its limit.
fn is_fit_for_a_condition(diagnosis: &Diagnosis) -> bool {
    let said = diagnosis.message() + &diagnosis.evidence;
    diagnosis.cause.as_str().chars().all(|c| c.is_ascii_alphabetic())
        && !diagnosis.summary.is_empty()
        && said.len() <= 2048
        && !said.contains(|c: char| c.is_control() || c == '\u{202e}')
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_error_gets_diagnoses_that_fit_a_condition(text in any_text()) {
        let found = Catalogue::builtin().diagnose_error(&text);
        prop_assert!(!found.is_empty() && found.iter().all(is_fit_for_a_condition), "{found:#?}");
        prop_assert_eq!(rank(found.clone()), found);
    }

    #[test]
    fn any_bytes_get_an_answer_or_a_refusal(text in any_text(), noise in any::<Vec<u8>>(), at in any::<Index>()) {
        let mut bytes = text.into_bytes();
        let at = at.index(bytes.len() + 1);
        bytes.splice(at..at, noise.into_iter().take(8));
        let catalogue = Catalogue::builtin();
        let mut incident = Incident::new(&catalogue);
        if incident.read(&bytes[..]).is_ok() {
            prop_assert!(incident.diagnoses().iter().all(is_fit_for_a_condition));
        }
    }

    #[test]
    fn evidence_is_a_redacted_part_of_its_input(before in any_log(), after in any_log()) {
        let text = format!("{before} password=hunter2 {after}");
        let catalogue = Catalogue::builtin();
        let mut incident = Incident::new(&catalogue);
        incident.read(text.as_bytes()).unwrap();
        let report = incident.report();
        for Finding { diagnosis, line, .. } in report.findings.iter().chain(&report.set_aside) {
            prop_assert!(!format!("{diagnosis:?}").contains("hunter2"), "{diagnosis:?}");
            prop_assert!((1..=text.lines().count()).contains(line));
            for part in diagnosis.evidence.split("[redacted]") {
                let part = letters(part.split("[red").next().unwrap_or_default());
                prop_assert!(letters(&text).contains(&part), "{diagnosis:?}");
            }
        }
    }

    #[test]
    fn no_message_makes_a_shoot_absent(text in any_text(), code in select(&[403, 404, 422, 500][..])) {
        let status = Status::failure(&text, "NotFound").with_code(code);
        match Catalogue::builtin().read_refusal(&status, "a", &[]) {
            Refusal::Definite(all) => prop_assert!(!all.is_empty() && all.iter().all(is_fit_for_a_condition)),
            Refusal::Passing(one) => prop_assert!(is_fit_for_a_condition(&one)),
            other => prop_assert_ne!(other, Refusal::Absent),
        }
    }

    #[test]
    fn sanitizing_bounds_and_is_done_at_once(text in any_text(), max in 0..300usize) {
        let clean = sanitize(&text, max);
        prop_assert!(clean.len() <= max);
        prop_assert_eq!(sanitize(&clean, max), clean);
    }

    #[test]
    fn a_timestamp_is_no_part_of_the_fingerprint(text in any_text(), minute in 10..60) {
        let at = |minute| error_fingerprint(&format!("2026-03-04T09:{minute}:00Z : {text}"));
        prop_assert_eq!(at(minute), at(10));
    }

    #[test]
    fn transport_keeps_the_cause(failure in select(failures()), journey in any_journey()) {
        let text = journey.iter().fold(failure.text, |text, transport| transport.apply(&text));
        let cause = incident_of([&text]).first().map_or(Cause::Unclassified, |it| it.cause);
        prop_assert_eq!(cause, failure.cause, "{}", text);
    }
}
