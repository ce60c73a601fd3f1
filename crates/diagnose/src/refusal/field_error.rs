//! Takes apart Kubernetes' field errors: `<path>: <kind>[: <value>][: <detail>]`.

use std::sync::LazyLock;

use kube::core::Status;

use crate::text::{Expression, Outside, ascii, both_ends, slice};

const MAX_ERRORS: usize = 32;

/// The start of a field error. Some releases of Gardener separate them by nothing but a space.
static START: Expression = LazyLock::new(|| {
    ascii(concat!(
        r"(?:^|[\[\s])(?<path>[a-zA-Z][\w.-]*(?:\[[^\]\s]*\][\w.-]*)*): ",
        "(?:Required value|Invalid value|Unsupported value|Duplicate value|Forbidden|Too long",
        "|Too many|Not found|Internal error)",
    ))
});

#[derive(Debug, PartialEq)]
pub(super) struct FieldError {
    /// The path in the Shoot.
    pub(super) path: String,
    /// Such as `Invalid value`.
    pub(super) kind: String,
    /// The refused value, if it is a string or a number.
    pub(super) value: Option<String>,
    pub(super) detail: String,
    /// Everything after the path.
    pub(super) text: String,
}

impl FieldError {
    /// The errors in the causes of a 422, or else those packed into the message.
    pub(super) fn all(status: &Status, message: &str) -> Vec<Self> {
        let causes = status.details.iter().flat_map(|details| &details.causes);
        let causes = causes.filter(|cause| !cause.field.is_empty()).take(MAX_ERRORS);
        let listed: Vec<_> =
            causes.map(|it| Self::new(&it.field, &both_ends(&it.message))).collect();
        if listed.is_empty() { Self::packed(message) } else { listed }
    }

    fn packed(message: &str) -> Vec<Self> {
        let mut paths = Vec::<std::ops::Range<usize>>::new();
        let starts = START.captures_iter(message.as_bytes()).filter_map(|it| it.name("path"));
        for path in starts.take(MAX_ERRORS) {
            let since = paths.last().map_or(path.start(), |last| last.end);
            let between = slice(message, since..path.start()).replace("\\\"", "");
            let is_quoted = between.matches('"').count() % 2 == 1;
            if !is_quoted {
                paths.push(path.range());
            }
        }
        let is_list = paths.first().is_some_and(|first| message[..first.start].ends_with('['));
        let whole = message.trim_end();
        let end = whole.strip_suffix(']').filter(|_| is_list).unwrap_or(whole).len();
        let ends = paths.iter().skip(1).map(|next| next.start).chain([end]);
        let errors = paths.iter().zip(ends).map(|(path, end)| {
            let text = slice(message, path.end + ": ".len()..end).trim_end_matches([',', ' ', '[']);
            Self::new(&message[path.clone()], text)
        });
        errors.collect()
    }

    fn new(path: &str, text: &str) -> Self {
        // Only the path shows that a value is a credential.
        let whole = format!("{path}: {text}");
        let detail = path.len() + ": ".len()..whole.len();
        let text = &Outside::verbatim(whole).redacted(detail).replace('\n', " ");
        let (kind, rest) = text.split_once(": ").unwrap_or((text, ""));
        let has_value = matches!(
            kind,
            "Invalid value" | "Unsupported value" | "Duplicate value" | "Too many" | "Not found"
        );
        let (value, detail) = if has_value { split_value(rest) } else { ("", rest) };
        let is_scalar = value.starts_with('"') || value.parse::<f64>().is_ok();
        Self {
            path: path.to_owned(),
            kind: kind.to_owned(),
            value: is_scalar.then(|| value.trim_matches('"').to_owned()),
            detail: detail.to_owned(),
            text: text.to_owned(),
        }
    }

    /// The values that the detail offers instead.
    pub(super) fn offered(&self) -> Vec<&str> {
        let lists = ["supported values: ", " are: [", " are ["];
        let list = lists.iter().find_map(|start| Some(self.detail.split_once(start)?.1));
        let list = list.unwrap_or_default().trim_matches(['[', ']']);
        if list.starts_with('"') {
            list.split('"').skip(1).step_by(2).collect()
        } else {
            list.split([' ', ',']).filter(|value| !value.is_empty()).collect()
        }
    }
}

/// Splits at the first `: ` outside quotes and brackets, since a value may be a whole object.
fn split_value(text: &str) -> (&str, &str) {
    let (mut depth, mut quoted, mut escaped) = (0, false, false);
    for (at, c) in text.char_indices() {
        match c {
            _ if escaped => escaped = false,
            '\\' => escaped = true,
            '"' => quoted = !quoted,
            _ if quoted => {}
            '{' | '[' | '(' => depth += 1,
            '}' | ']' | ')' => depth -= 1,
            ':' if depth == 0 && text[at..].starts_with(": ") => {
                return (&text[..at], &text[at + 2..]);
            }
            _ => {}
        }
    }
    (text, "")
}
