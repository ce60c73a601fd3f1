//! Finds the part of a nested error that is worth showing.

use std::ops::Range;
use std::sync::LazyLock;

use super::bounds::{MAX_EVIDENCE, both_ends};
use super::expression::{Expression, ascii};
use super::outside::Outside;
use super::wording::own_identifier;

/// What flows, tasks, extensions and machine controllers put before an error that they pass on.
static WRAPPER: Expression = LazyLock::new(|| {
    let wrappers = [
        r#"encountered task errors: \["#,
        r#"task "[^"]{1,120}" failed: "#,
        r"Error while waiting for \w+ \S+ to become ready: ",
        r"error during reconciliation: ",
        r"Error (?:reconciling|deleting) \w+: ",
        r"Failed to delete \w+ \S+/\S+: ",
        r"failed while waiting for all machine deployments to be ready: ",
        r#"\d+ errors? occurred: (?:\* |\[?(?:"[^"]{1,120}"[,:] )+)?"#,
        r"retry failed with [\w\x20]+, last error: ",
        r"machine codes error: code = \[\w+\] message = \[",
        r"reports failing health check: ",
        r"Could not initialize a new operation for Shoot cluster: ",
    ];
    ascii(&wrappers.join("|").replace(' ', r"\s"))
});

/// What they put after it.
static TRAILER: Expression =
    LazyLock::new(|| ascii(r#"\]?\sOperation\swill\sbe\sretried|\stask\s"[^"]{1,120}"\sfailed:"#));

/// The innermost text of an error that no rule knows, ready to be evidence.
pub(crate) fn innermost(error: &str) -> String {
    let error = Outside::normalised(&both_ends(error));
    let text = error.unredacted();
    error.quote(unwrapped(text, 0..text.len()), MAX_EVIDENCE)
}

/// What is left of a part of normalised text without the wrappers around it.
pub(crate) fn unwrapped(text: &str, part: Range<usize>) -> Range<usize> {
    let bytes = &text.as_bytes()[part.clone()];
    let end = TRAILER.find(bytes).map_or(bytes.len(), |trailer| trailer.start());
    let says_something = |start: &usize| bytes[*start..end].iter().any(u8::is_ascii_alphanumeric);
    let wrappers = WRAPPER.find_iter(&bytes[..end]).map(|wrapper| wrapper.end());
    let start = wrappers.filter(says_something).last().unwrap_or(0);
    balanced(text, part.start + start..part.start + end)
}

/// Divides normalised text into the things that it says: its sentences on lines of their own, and
/// the errors of a flow's tasks.
pub(crate) fn statements(text: &str) -> Vec<Range<usize>> {
    static TASK: Expression = LazyLock::new(|| ascii(r#"\stask\s"[^"]{1,120}"\sfailed:"#));
    let bytes = text.as_bytes();
    let mut ends = statement_breaks(text);
    ends.extend(TASK.find_iter(bytes).map(|task| task.start()));
    ends.sort_unstable();
    ends.dedup();
    let starts = std::iter::once(0).chain(ends.iter().map(|end| end + 1));
    starts.zip(ends.iter().copied().chain([text.len()])).map(|(start, end)| start..end).collect()
}

/// The error around a match in normalised text: from its wrapper, or from the start of its line,
/// to its end.
pub(crate) fn excerpt(text: &str, found: Range<usize>) -> Range<usize> {
    const LEAD: usize = MAX_EVIDENCE / 2;
    let bytes = text.as_bytes();
    let earliest = found.start.saturating_sub(LEAD);
    let wrapper = WRAPPER.find_iter(&bytes[..found.start]).last().map(|wrapper| wrapper.end());
    let breaks = statement_breaks(text);
    let line = || breaks.iter().rfind(|at| (earliest..found.start).contains(at)).map(|at| at + 1);
    let word = || (earliest..found.start).find(|&at| at == 0 || bytes[at - 1] == b' ');
    let start = wrapper.filter(|&at| at >= earliest).or_else(line).or_else(word);

    let trailer = TRAILER.find_at(bytes, found.end).map_or(bytes.len(), |trailer| trailer.start());
    let end =
        breaks.iter().copied().find(|at| (found.end..trailer).contains(at)).unwrap_or(trailer);
    balanced(text, start.unwrap_or(found.start)..end)
}

/// The line breaks that do not merely fold a sentence.
fn statement_breaks(text: &str) -> Vec<usize> {
    /// Indentation, which normalising removes, makes folded lines differ by about this much.
    const SLACK: usize = 12;
    crate::work::count(text.len());
    let margin = text.lines().map(str::len).max().unwrap_or(0);
    let mut end = 0;
    let pairs = text.split('\n').zip(text.split('\n').skip(1));
    let breaks = pairs.filter_map(|(line, next)| {
        end += line.len() + 1;
        let word = next.split(' ').next().unwrap_or_default();
        let is_key = word.ends_with(':') && !word.contains(|c: char| c.is_ascii_digit());
        let goes_on = word.starts_with(|c: char| c.is_ascii_lowercase() || c.is_ascii_digit());
        // Folding breaks a line only where the next word does not fit.
        let had_room = line.len() + word.len() + SLACK < margin;
        let has_own_error = own_identifier(line.as_bytes()).is_some_and(|id| id.start < SLACK);
        let is_unfinished = line.ends_with([':', ',', '=', '{', '[']) || line == "*";
        (!is_unfinished && (is_key || !goes_on || had_room || has_own_error)).then_some(end - 1)
    });
    breaks.collect()
}

/// Leaves off the closing brackets of the wrappers.
fn balanced(text: &str, mut part: Range<usize>) -> Range<usize> {
    let bytes = &text.as_bytes()[part.clone()];
    let count = |bracket| memchr::memchr_iter(bracket, bytes).count();
    let surplus = count(b']').saturating_sub(count(b'['));
    part.end -= bytes.iter().rev().take(surplus).take_while(|&&byte| byte == b']').count();
    part
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrappers_are_peeled_off() {
        let cases = [
            ("no wrapper", "it broke", "it broke"),
            (
                "a flow",
                r#"Flow "f" encountered task errors: [task "a" failed: it [1] task "b" failed: x]"#,
                "it [1]",
            ),
            (
                "a machine",
                "task \"t\" failed: machine(s) failed: 1 error occurred: \"m\": Cloud provider \
                 message - machine codes error: code = [Internal] message = [it broke]",
                "it broke",
            ),
            (
                "a wrapper around nothing",
                "error during reconciliation: ",
                "error during reconciliation:",
            ),
        ];
        for (situation, error, expected) in cases {
            assert_eq!(innermost(error), expected, "{situation}");
        }
    }
}
