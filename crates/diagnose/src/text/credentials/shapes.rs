//! Credentials that need no key: those with a known format, and those in URLs and commands.

use std::ops::Range;
use std::sync::LazyLock;

use super::unescaped::Unescaped;
use super::words::{is_prose, looks_random};
use crate::text::{Expression, ascii};

static FORMAT: Expression = LazyLock::new(|| {
    ascii(
        r"(?x)
          -----BEGIN\s[A-Z0-9\s]{1,40}-----(?s:.*?)(?:-----END\s[A-Z0-9\s]{1,40}-----|\z)
        | \b(?:AKIA|ASIA)[A-Z0-9]{16}\b | \bLTAI[A-Za-z0-9]{12,}  # AWS, Alicloud
        | \beyJ[\w-]{8,}(?:\.[\w-]*){1,2}                         # JSON web tokens
        | \bya29\.[\w.-]{10,} | \b(?:AIza|GOCSPX-)[\w-]{24,}      # Google
        | [\w.~-]{3}\dQ~[\w.~-]{28,}                              # Entra ID
        | \bgAAAAA[\w=-]{20,} | \bhv[sb]\.[\w-]{20,}              # Keystone, Vault
        | \b(?:gh[pousr]|github_pat|dckr_pat|npm|[sr]k_live)_[\w-]{20,} | \bglpat-[\w-]{16,}
        | \bxox[abps]-[\w-]{10,} | \bT[A-Z0-9]{8,}/B[A-Z0-9]{8,}/\w{20,}  # Slack",
    )
});

/// The one group that matches is the credential.
static POSITION: Expression = LazyLock::new(|| {
    ascii(
        r#"(?x)
          :(\S{1,128})@(?:tcp|unix)\(                             # Go's MySQL driver
        | \w:([^\s@/:]{4,128})@[\w.-]{1,253}:\d{2,5}\b              # a URL without its scheme
        | \bcurl\s[^\n]{0,100}?(?:-u|-user)[\s=]?["']?[^\s:]{1,64}:(\S+)
        | \b(?:(?:docker|podman|az|oc|registry)\slogin|sshpass|mysql)\s(?:[^\n]{0,100}?\s)?-p\s?
          ("[^"]*"|'[^']*'|\S+)"#,
    )
});

/// Words that may be credentials, or may be names.
static SUSPECT: Expression = LazyLock::new(|| {
    ascii(
        r#"(?x) \b(?:(?i:bearer)|Basic)\x20+(?<token>[\w.~+/=-]{8,}[^\s"',;)\]}]*)
        | \b(?<bootstrap>[a-z0-9]{6}\.[a-z0-9]{16})\b
        | (?<blob>[A-Za-z0-9+/_-]{40,}={0,2})"#,
    )
});

pub(super) fn find(plain: &Unescaped) -> Vec<Range<usize>> {
    let text = &plain.bytes;
    let mut spans: Vec<_> = FORMAT.find_iter(text).map(|found| found.range()).collect();
    let positioned = POSITION.captures_iter(text);
    spans.extend(
        positioned.filter_map(|found| Some(found.iter().skip(1).flatten().next()?.range())),
    );
    spans.extend(SUSPECT.captures_iter(text).filter_map(|found| {
        let has_digit = |word: &[u8]| word.iter().any(u8::is_ascii_digit);
        let token = found.name("token").filter(|word| !is_prose(word.as_bytes()));
        let token = token.filter(|word| !word.as_bytes().starts_with(b"realm="));
        let bootstrap = found.name("bootstrap").filter(|word| has_digit(word.as_bytes()));
        let blob = found.name("blob").filter(|word| looks_random(word.as_bytes()));
        Some(token.or(bootstrap).or(blob)?.range())
    }));
    spans.extend(memchr::memmem::find_iter(text, "://").filter_map(|at| user_info(plain, at)));
    spans
}

/// The secret part of `user:password@` in the URL whose `://` is at `separator`. A password that
/// was not encoded may hold `/` and `@`, and a token may stand in for the user.
fn user_info(text: &Unescaped, separator: usize) -> Option<Range<usize>> {
    let (scheme, start) = (&text.bytes[..separator], separator + "://".len());
    let rest = &text.bytes[start..];
    // `%2F` is no slash, unless the whole URL is encoded.
    let is_syntax =
        |at: usize| text.spelling(start + at).is_encoded <= text.spelling(separator).is_encoded;
    let ends_url = |&at: &usize| match rest[at..] {
        [b' ' | b'\n', ..] => is_syntax(at),
        [b':', b'/', b'/', ..] | [b'"', b',', b'"', ..] => true,
        _ => false,
    };
    let url = &rest[..(0..rest.len()).find(ends_url).unwrap_or(rest.len())];
    let ends_user = |&at: &usize| b":/?".contains(&url[at]) && is_syntax(at);
    let user = &url[..(0..url.len()).find(ends_user).unwrap_or(url.len())];
    let Some(password) = url[user.len()..].strip_prefix(b":") else {
        let names_a_user = ["ssh", "abfs", "abfss", "wasbs"].map(str::as_bytes);
        let user = &user[..memchr::memrchr(b'@', user)?];
        let is_name = user == b"git" || names_a_user.iter().any(|name| scheme.ends_with(name));
        return (!is_name).then_some(start..start + user.len());
    };
    let digits = password.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let is_port = (1..=5).contains(&digits) && matches!(password[digits..], [] | [b'/' | b'"', ..]);
    let login = if is_port || user.starts_with(b"[") && is_syntax(0) { user } else { url };
    let end = memchr::memrchr(b'@', login)?;
    let keeps_user = end > user.len() + 1 && is_prose(user) && !password.starts_with(b"x-oauth");
    Some(start + if keeps_user { user.len() + 1 } else { 0 }..start + end)
}
