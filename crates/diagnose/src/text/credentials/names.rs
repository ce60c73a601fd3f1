//! The keys that credentials go by, in any case and with any separators.

use std::ops::Range;
use std::sync::LazyLock;

use super::words::is_name_byte;
use crate::text::{Expression, ascii};

/// What a key says about its value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    /// `password`, `X-Auth-Token`: a credential.
    Credential,
    /// `token`, `auth`: a credential, or a word of a sentence.
    Word,
    /// `secret`, `imagePullSecret`: a credential, or the name of a Secret.
    Secret,
    /// `stripeKey`, `sessionId`: a credential only if the value looks generated.
    Key,
    /// `stringData`, `data`: in a Secret, a map of credentials.
    Data,
    /// `value`: a credential if a `name` beside it says so.
    Value,
}

/// Every key of a [`Kind`] holds one of these.
static STEM: Expression = LazyLock::new(|| {
    ascii(
        "(?i)pass|pw|secret|token|cred|sig|auth|assertion|kubeconfig|cookie|key|data|account|\
         connection|sas|psk|session|jwt|bearer|value",
    )
});

/// Over a key in snake case. The first that matches decides.
static KINDS: LazyLock<[(Kind, regex::bytes::Regex); 6]> = LazyLock::new(|| {
    let encoding = r"(?:_?(?:value|data|base64|b64|hash|string|json|pem|plain|text|raw|\d+))*$";
    [
        (Kind::Value, r"^(?:parameter_|string_|raw_)?values?$".to_owned()),
        (Kind::Data, r"^(?:string_)?data$".to_owned()),
        (Kind::Secret, r"(?:^|(?:^|_)(?:pull|existing|tls|ca|k8s|backup|provider|source|target|config|credentials)_?)secret$".into()),
        (
            Kind::Word,
            r"(?x) ^(?:token|pwd|bearer)$ | ^(?:invalid|expired|missing|bad|no)_.*(?:token|password|key|secret)$
            | (?:credentials?|signature|authorization|kubeconfig|cookies?|assertion)$
            | (?:^|_)(?:pass|pw|sig|o?auth|sas|psk|jwt|creds?)$"
                .into(),
        ),
        (
            Kind::Credential,
            r"(?x) (?: pass_?(?:words?|wd|phrase|code) | pwd | secret | token | credentials? | kubeconfig
            | (?:api|access|account|private|secret|client|certificate|encryption|master|signing|shared
              |licen[cs]e|subscription|storage|auth|app|application|consumer|session|admin|primary
              |secondary|hmac|registration|activation|tls|server|ca)_?key(?:_?id)?
            | (?:key|certificate|authority|user|custom)_?data | service_?account_json
            | connection_?string | dockerconfigjson )"
                .to_owned()
                + encoding,
        ),
        (Kind::Key, r"(?:keys?|(?:password|token)_\w+|tokens|secrets|secret_?id|session(?:_?id)?|authentication)$".into()),
    ]
    .map(|(kind, pattern)| (kind, ascii(&pattern)))
});

/// The next key of any kind that starts at `from` or later.
pub(super) fn next(text: &[u8], mut from: usize) -> Option<(Range<usize>, Kind)> {
    const LONGEST: usize = 256;
    loop {
        let stem = STEM.find_at(text, from)?;
        let before = text[from..stem.start()].iter().rev().take_while(|&&byte| is_name_byte(byte));
        let after = text[stem.end()..].iter().take_while(|&&byte| is_name_byte(byte));
        let name = stem.start() - before.count()..stem.end() + after.count();
        from = name.end;
        let snake = snake_case(&text[name.start.max(from.saturating_sub(LONGEST))..from]);
        if let Some((kind, _)) = KINDS.iter().find(|(_, pattern)| pattern.is_match(&snake)) {
            return Some((name, *kind));
        }
    }
}

fn snake_case(name: &[u8]) -> Vec<u8> {
    let mut snake = Vec::with_capacity(name.len() + 4);
    let mut previous = b'_';
    for &byte in name.iter().skip_while(|byte| !byte.is_ascii_alphanumeric()) {
        if byte.is_ascii_uppercase() && previous.is_ascii_lowercase() {
            snake.push(b'_');
        }
        snake.push(if byte.is_ascii_alphanumeric() { byte.to_ascii_lowercase() } else { b'_' });
        previous = byte;
    }
    snake
}
