//! Errors that no rule knows: which part of a record says what failed.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::LazyLock;

use trellis_api::Diagnosis;

use crate::causes;
use crate::record::{Kind, component, message_start};
use crate::text::{
    Expression, MAX_EVIDENCE, Outside, ascii, failure_word, own_identifier, slice, statements,
    unwrapped,
};

/// Words that say that something failed, and nothing about why.
static NO_REASON: Expression = LazyLock::new(|| {
    ascii(concat!(
        r"(?i)(?:timed out waiting for the condition.{0,80}|deadline exceeded|context canceled|exit (?:status|code):? \d+",
        r"|observed generation outdated.{0,20}|Reconciler error|most recent call last\)|\berrors?(?: occurred)?|failed)\W*$",
    ))
});

/// The diagnosis of a part of a normalised record.
pub(super) fn diagnosis(record: &Outside, part: Range<usize>) -> Diagnosis {
    let evidence = record.quote(unwrapped(record.unredacted(), part), MAX_EVIDENCE);
    let writer = component(record.unredacted()).map(|name| record.quote(name, 80));
    let diagnosis = causes::unclassified_with(evidence);
    match writer {
        Some(writer) => diagnosis.with_remedy(format!(
            "Read the log of {writer} around this line, and take the error to whoever runs it. \
             Once the cause is known, a rule can teach it to Trellis."
        )),
        None => diagnosis,
    }
}

pub(crate) fn gives_no_reason(evidence: &str) -> bool {
    NO_REASON.is_match(evidence.as_bytes())
}

/// The parts of a record that are errors in their own right, whatever else it holds.
pub(super) fn distinct_errors(record: &str, statements: &[Range<usize>]) -> Vec<Range<usize>> {
    let is_distinct = |part: &&Range<usize>| {
        let text = slice(record, (*part).clone());
        let core = slice(record, unwrapped(record, (*part).clone()));
        let is_task = text.contains("task \"") && text.contains("\" failed: ");
        own_identifier(text.as_bytes()).is_some()
            || (is_task && !gives_no_reason(core) && !causes::is_merely_slow(core))
    };
    statements.iter().filter(is_distinct).map(|part| message(record, part.clone())).collect()
}

/// The part of a normalised record that best says what failed.
pub(super) fn error_in(record: &str, kind: Kind) -> Range<usize> {
    static MESSAGE: Expression = LazyLock::new(|| {
        ascii(
            r#"(?is)\bmessage"?:\s(?:[|>][+-]?\s)?(.+?)(?:\n"?(?:reason|severity|status|type|last[\w ]+time|observed ?generation)"?:|$)"#,
        )
    });
    let whole = 0..record.len();
    match kind {
        Kind::Row => whole,
        Kind::Condition => MESSAGE
            .captures(record.as_bytes())
            .and_then(|it| it.get(1))
            .map_or(whole, |it| it.range()),
        Kind::Log | Kind::Text => {
            let worth = |part: &Range<usize>| {
                let text = slice(record, part.clone());
                let is_failure = failure_word(text.as_bytes()).is_some();
                let is_marked = text.get(..5).is_some_and(|it| it.eq_ignore_ascii_case("error"));
                let is_own = own_identifier(text.as_bytes()).is_some();
                (
                    is_own,
                    is_failure && !gives_no_reason(text),
                    is_failure,
                    is_marked,
                    Reverse(part.start),
                )
            };
            message(record, statements(record).into_iter().max_by_key(worth).unwrap_or(whole))
        }
    }
}

/// A statement without its logger's header and, if it has fields, without all but the message
/// and the error.
fn message(record: &str, statement: Range<usize>) -> Range<usize> {
    static FIELD: Expression = LazyLock::new(|| {
        ascii(
            r#"(?s)\b(msg|message|err|error)"?[=:]\s?"(.+?)"(?:,\s?"[\w.@-]+":|\s"?[\w.]+"?=|\s?\}?$)"#,
        )
    });
    const SELF_SUFFICIENT: usize = 30;
    let text = slice(record, statement.clone());
    let (mut said, mut error, mut from) = (None, None, 0);
    while let Some(field) = FIELD.captures_at(text.as_bytes(), from) {
        let value = field.get(2).map_or(0..0, |value| value.range());
        from = value.end;
        let slot = if field[1].starts_with(b"err") { &mut error } else { &mut said };
        slot.get_or_insert(value);
    }
    let after_header = message_start(text);
    let is_structured = after_header > 0 || text.starts_with(['{', '"']) || text.contains("level=");
    let part = match (said, error) {
        (_, Some(error)) if error.len() >= SELF_SUFFICIENT && is_structured => error,
        (Some(said), Some(error)) if is_structured => {
            said.start.min(error.start)..said.end.max(error.end)
        }
        (Some(said), None) if is_structured && !gives_no_reason(slice(text, said.clone())) => said,
        _ => after_header..text.len(),
    };
    statement.start + part.start..statement.start + part.end
}
