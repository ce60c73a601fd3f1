//! The words by which any program says that something went wrong.

use std::ops::Range;
use std::sync::LazyLock;

use super::expression::{Expression, ascii};

/// Where a text first speaks of a failure. Names, flags and counts of zero do not.
pub(crate) fn failure_word(text: &[u8]) -> Option<Range<usize>> {
    static WORD: Expression = LazyLock::new(|| {
        ascii(
            r#"(?x)
              \b(?i: err(?:ors?|ored)? | fail(?:ed|s|ing|ures?) | fatal | panic | exception | traceback
                | unable\sto | cannot | can't | could\s?n[o']t
                | won't | insufficient | bad\s(?:\w+\s)?request | denied | refused | rejected | forbidden | unauthori[sz]ed | invalid | unsupported
                | timed\sout | timeout\s(?:waiting|while|after|expired|reached) | exceeded
                | un(?:healthy|available|reachable|schedulable) | not\s?(?:ready|healthy|found)
                | not\s(?:allowed|supported|permitted) | no\ssuch | does\snot\sexist | is\smissing
                | g[ai]v(?:e|ing)\sup | aborted | aborting | crash(?:ed|ing) | stuck | blocked
                | degraded | operation\swill\sbe\sretried | 0/\d+\snodes\sare\savailable
                | no\sspace | did\s?n[o']t\s\w+ | was\skilled | segmentation\sfault | core\sdumped | non-zero
                | exit(?:ed\swith)?\s(?:status|code):?\s[1-9]\d*
                | (?:status|ready|healthy)"?:\s+["']?false )\b
            | [a-zA-Z](?:Error|Exception|Failed|Failure)\b | \bFailed[A-Z]\w+ | _(?:FAILED|ERROR)\b
            | (?m:^E:\s) | \bFAIL\b | \bCode="[A-Z] | \(owner:\s\w+,\sretry | \bERR_[A-Z_]+ | (?u:[✗✖✘❌×⨯])\s"#,
        )
    });
    static ABSENT: Expression = LazyLock::new(|| {
        ascii(
            r#"^(?:[_/-]|\.\w|"?\s?[:=]\s*(?:"?(?:0\b|false|null|<?nil\b|<?[Nn]one)|""|\[\]|\{\}))"#,
        )
    });
    static NEGATED: Expression =
        LazyLock::new(|| ascii(r"(?i)(?:[_/.=-]|\b(?:0|no|without|ignoring|zero)\s)$"));
    const CONTEXT: usize = 16;
    crate::work::count(text.len());
    let counts = |word: &Range<usize>| {
        !ABSENT.is_match(&text[word.end..])
            && !NEGATED.is_match(&text[word.start.saturating_sub(CONTEXT)..word.start])
    };
    WORD.find_iter(text).map(|word| word.range()).find(counts).or_else(|| own_identifier(text))
}

/// Where a text has an identifier such as `ACME-IPAM-4711:`, which is its owner's to explain.
pub(crate) fn own_identifier(text: &[u8]) -> Option<Range<usize>> {
    static IDENTIFIER: Expression =
        LazyLock::new(|| ascii(r"\b[A-Z][A-Z\d]+(?:[-_][A-Z][A-Z\d]*)*[-_]E?\d{2,6}(?:: |\] )"));
    const STANDARDS: [&[u8]; 6] = [b"CVE-", b"SHA-", b"RFC-", b"ISO-", b"KEP-", b"UTF-"];
    let mut found = IDENTIFIER.find_iter(text);
    found
        .find(|it| !STANDARDS.iter().any(|name| it.as_bytes().starts_with(name)))
        .map(|it| it.range())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_failure_that_happened_counts() {
        let cases = [
            ("the sync failed", true),
            ("api error Odd: no", true),
            (r#"msg="done" err="odd""#, true),
            ("ok=3 failed=1", true),
            ("ACME-IPAM-4711: address pool is frozen", true),
            ("ok=3 unreachable=0 failed=0", false),
            (r#"{"error":"","failed":false} err=<nil> error="<nil>""#, false),
            ("finished with 0 errors and no failures", false),
            ("pod/error-pages-0 created, --fail-on-error, see errors.log", false),
        ];
        for (text, expected) in cases {
            assert_eq!(failure_word(text.as_bytes()).is_some(), expected, "{text}");
        }
    }
}
