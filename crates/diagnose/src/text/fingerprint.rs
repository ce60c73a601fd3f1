//! Tells a new failure from the same failure reported again.

use std::sync::LazyLock;

use super::expression::{Expression, ascii};

static INCIDENTAL: Expression = LazyLock::new(|| {
    ascii(
        r#"(?xi)
          (?:request|trace|correlation|activity|tracking|host)[\s_-]?id\\*["']?\s?[:=]\s?\\*["']?[\w+/=:.-]+
        | (?:req-)?[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}
        | operation-\d{10,}[0-9a-f-]*
        | (?:\d{4}[-/]\d\d[-/]\d\d[T\s]|\b[IWEF]\d{4}\s|\w{3},\s\d\d?\s\w{3}\s\d{4}\s|\b)
          \d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|\s?[+-]\d\d:?\d\d)?(?:\sm=[+-][\d.]+)?
        | \d{8}T\d{6}Z
        | (?:response[\s_]?time|elapsed|latency|took)\s?[:=]?\s?[\d.]+[^\s\],)]*
        | (?:[\d.]+(?:ms|[dhms]))+\sago
        | \(x\d+\sover\s\w+\)
        | :\d+->                     # the port that a connection came from"#,
    )
});

/// The text less its request ids, response times and timestamps. Errors with equal
/// fingerprints mean the same.
pub fn error_fingerprint(text: &str) -> String {
    String::from_utf8_lossy(&INCIDENTAL.replace_all(text.as_bytes(), b"")).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_change_of_meaning_changes_the_fingerprint() {
        let cases = [
            ("request ids", "RequestID: 7, denied", "RequestID: a-b1, denied", true),
            ("response times", "[response_time:12ms] (EOF)", "[response_time:1.5s] (EOF)", true),
            ("timestamps", "at 2026-03-04T09:12:44Z", "at 2026-03-05 10:00:01.5 +0000", true),
            ("ages", "updated: 5m3s ago", "updated: 1h2m0s ago", true),
            ("source ports", "192.0.2.1:4001->192.0.2.2:53", "192.0.2.1:977->192.0.2.2:53", true),
            ("status codes", "StatusCode: 403", "StatusCode: 500", false),
            ("limits", "limit of 32", "limit of 64", false),
            ("addresses", "dial 192.0.2.1:443", "dial 192.0.2.2:443", false),
        ];
        for (situation, one, other, same) in cases {
            assert_eq!(error_fingerprint(one) == error_fingerprint(other), same, "{situation}");
        }
    }
}
