//! Keeps credentials and terminal tricks out of everything that is stored or printed.

use std::cell::RefCell;
use std::num::NonZero;
use std::ops::Range;

use lru::LruCache;

use super::normalise::{is_invisible, skip_terminal_code};
use super::outside::Outside;

const ELLIPSIS: &str = "…";
const CLEAN_TEXTS: NonZero<usize> = NonZero::new(256).unwrap();
const LONGEST_CLEAN_TEXT: usize = 256;

thread_local! {
    /// Texts that needed no change. Each reconcile sanitizes every message of a status, and most of
    /// those are the same in the whole fleet.
    static CLEAN: RefCell<LruCache<String, ()>> = LruCache::new(CLEAN_TEXTS).into();
}

/// Makes outside text fit to store and to print: credentials are redacted, control characters
/// dropped, and what exceeds `max_bytes` is cut off. Sanitizing again changes nothing.
pub fn sanitize(text: &str, max_bytes: usize) -> String {
    let is_short = text.len() <= max_bytes.min(LONGEST_CLEAN_TEXT);
    if is_short && CLEAN.with_borrow_mut(|texts| texts.get(text).is_some()) {
        return text.to_owned();
    }
    let mut clean = sanitize_once(text, max_bytes);
    if clean == text {
        if is_short {
            CLEAN.with_borrow_mut(|texts| texts.put(clean.clone(), ()));
        }
        return clean;
    }
    // A cut can make a harmless word look like a credential, so go on until nothing changes.
    for _ in 0..8 {
        let again = sanitize_once(&clean, max_bytes);
        if again == clean {
            break;
        }
        clean = again;
    }
    clean
}

impl Outside {
    /// A part of the text on one line, fit to store and to print.
    pub(crate) fn quote(&self, part: Range<usize>, max_bytes: usize) -> String {
        sanitize(&self.redacted(part).replace('\n', " "), max_bytes)
    }
}

fn sanitize_once(text: &str, max_bytes: usize) -> String {
    // Enough beyond the limit to recognise a credential that straddles it.
    let looked_at = text.floor_char_boundary(max_bytes.saturating_mul(2).saturating_add(4096));
    let visible = Outside::verbatim(visible(&text[..looked_at]));
    let masked = visible.redacted(0..visible.unredacted().len());
    let lines = masked.lines().map(str::trim).filter(|line| !line.is_empty());
    let mut clean = lines.collect::<Vec<_>>().join(" ");
    if clean.len() > max_bytes || looked_at < text.len() {
        let mark = if max_bytes >= ELLIPSIS.len() { ELLIPSIS } else { "" };
        clean.truncate(clean.floor_char_boundary(max_bytes - mark.len()));
        clean.push_str(mark);
    }
    clean
}

/// The text without invisible characters. Line breaks and indentation stay, for YAML.
fn visible(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        match c {
            '\u{1b}' => chars = skip_terminal_code(chars.as_str()).chars(),
            '\r' if chars.as_str().starts_with('\n') => {}
            '\n' | '\r' => out.push('\n'),
            '\t' => out.push(' '),
            _ if is_invisible(c) => {}
            _ => out.push(c),
        }
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::credentials::REDACTED;

    #[test]
    fn credentials_are_redacted() {
        let blob = "TFMwdExTMUNSVWRKVGlCU1UwRWdVRkpKVmtGVVJTQkxSVmt0TFMwdExRbz0";
        let cases = [
            ("a password", "login password: hunter2 failed".into(), "hunter2"),
            ("a quoted password", r#"{"adminPassword":"two words"}"#.into(), "words"),
            ("an escaped field", r#"{\"client_secret\":\"plain\"}"#.into(), "plain"),
            ("a variable", "AWS_SECRET_ACCESS_KEY=abc/def".into(), "abc/def"),
            ("a flag", "kubeadm join --token abc123 --v=2".into(), "abc123"),
            ("a bootstrap token", "with abcdef.0123456789abcdef".into(), "0123456789"),
            ("a token in YAML", "token: s3cr3tv4lue".into(), "s3cr3t"),
            ("a token behind a chain", "get token: password=x1y2".into(), "x1y2"),
            ("a header", "Authorization: Basic dXNlcjpwYXNz".into(), "dXNl"),
            ("a bearer", "sent Bearer a1b2c3d4e5".into(), "a1b2"),
            ("a URL's user", "https://bob:p@ss@example.com/x".into(), "ss@"),
            ("a signed URL", "https://example.com/b?sv=1&sig=Zm9v%3D&se=2".into(), "Zm9v"),
            ("an S3 URL", "https://example.com/?X-Amz-Signature=0f1e2d".into(), "0f1e2d"),
            ("a key id", format!("key AKIA{} is unknown", "EXAMPLE0".repeat(2)), "EXAMPLE0"),
            ("a web token", "got eyJhbGciOiJub25lIn0.eyJhIjoxfQ.c2ln".into(), "eyJhIjox"),
            ("a PEM block", "-----BEGIN KEY-----\nabcd\n-----END KEY-----".into(), "abcd"),
            ("a PEM block cut short", "-----BEGIN KEY-----\nabcd".into(), "abcd"),
            ("kubeconfig data", "client-key-data: LS0tLS1C".into(), "LS0t"),
            ("bare base64", format!("cannot parse {blob}"), "RWdVRkpK"),
            ("a wrapped token", "token=a1b2c3\nd4e5f6g7 expired".into(), "d4e5"),
            ("a name split by a colour", "pass\u{1b}[0mword=hunter2".into(), "hunter2"),
        ];
        for (situation, text, secret) in cases {
            let clean = sanitize(&text, 500);
            assert!(!clean.contains(secret) && clean.contains(REDACTED), "{situation}: {clean}");
        }
    }

    #[test]
    fn an_earlier_call_makes_no_difference() {
        for _ in 0..2 {
            assert_eq!(sanitize("the pool is ready", 100), "the pool is ready");
            assert_eq!(sanitize("the pool is ready", 11), "the pool…");
            assert_eq!(sanitize("password: hunter2", 100), format!("password: {REDACTED}"));
        }
    }

    #[test]
    fn errors_that_only_speak_of_credentials_are_kept() {
        for text in [
            "oauth2: cannot fetch token: 400 Bad Request",
            "failed to refresh the token: AADSTS7000222: the keys are expired",
            r#"could not get client CA secret: internalsecret.core.gardener.cloud "a" not found"#,
            "invalid bearer token, service account token has expired",
            "LoadBalancingRuleMustDisableSNATSinceSameFrontendIPConfigurationIsReferenced",
            "image sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
            "/subscriptions/0a1b2c3d-4e5f-6a7b-8c9d-0e1f2a3b4c5d/resourceGroups/MC_rg1_k8s",
            "requested: count/secrets=1",
        ] {
            assert_eq!(sanitize(text, 500), text);
        }
    }

    #[test]
    fn text_is_made_one_bounded_line() {
        assert_eq!(sanitize("a\u{1b}[2J\u{202e}b\r\n\t* c\0", 100), "ab * c");
        assert_eq!(sanitize("ééééé", 8), "éé…");
        assert_eq!(sanitize("abc", 2), "ab");
    }
}
