//! `explain -o markdown`, as a ticket system reads it.

use insta::assert_snapshot;
use pulldown_cmark::{Event, Options, Parser};
use serde_json::json;

use crate::plugin::{pipe, run};

#[test]
fn a_ticket_has_the_diagnosis_first() {
    let words = "explain over-quota -f saved.yaml --at 2026-03-01T03:22:00Z -o markdown";
    assert_snapshot!(run(words).exits(1).stdout);
}

#[test]
fn a_ticket_tells_of_running_and_deleted_clusters() {
    let explain =
        |name| format!("explain {name} -f fleet.yaml --at 2025-03-10T12:00:00Z -o markdown");
    assert_snapshot!(["revoked", "billing"].map(|name| run(&explain(name)).stdout).join("\n"));
}

/// The markup and the text of the ticket for a Runtime that has `text` wherever errors are quoted.
fn ticket(text: &str) -> (Vec<String>, String) {
    let diagnosis = json!({"cause": "Unclassified", "rule": "r", "owner": "User", "retry": "Unknown",
        "summary": text, "evidence": text, "remedy": text, "field": text});
    let saved = json!([
        {"kind": "Runtime", "metadata": {"name": "a"}, "status": {"state": "Failed", "diagnoses": [diagnosis]}},
        {"kind": "Event", "metadata": {}, "involvedObject": {"kind": "Runtime", "name": "a"}, "message": text},
    ]);
    let markdown = pipe("explain - -o markdown", saved.to_string()).exits(1).stdout;
    let (mut markup, mut words) = (Vec::new(), String::new());
    for event in Parser::new_ext(&markdown, Options::all() - Options::ENABLE_SMART_PUNCTUATION) {
        match event {
            Event::Text(text) | Event::Code(text) => words.push_str(&text),
            other => markup.push(format!("{other:?}")),
        }
    }
    (markup, words)
}

#[test]
fn outside_text_adds_no_markup_and_loses_no_word() {
    let (plain, _) = ticket("plain");
    for text in [
        "<script>alert(1)</script> <img src=x>",
        "**bold** _italic_ ~~struck~~ $x$ &amp; a\\",
        "[a link](https://example.com) ![an image](https://example.com/a.png)",
        "one\n\n# A heading\n| a | b |\n|---|---|\n- an item",
        "one ` tick *and* ``` a fence",
    ] {
        let (markup, words) = ticket(text);
        assert_eq!(markup, plain, "{text}");
        let last = text.split_whitespace().last().unwrap();
        assert!(words.matches(last).count() >= 5, "{words}");
    }
}

#[test]
fn a_ticket_has_no_credentials() {
    let (_, words) = ticket("login failed with password=hunter2hunter2");
    assert!(words.contains("login failed") && !words.contains("hunter2"), "{words}");
}
