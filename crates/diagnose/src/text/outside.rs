//! The one place where outside text comes in, and where its credentials are looked for.

use std::cell::OnceCell;
use std::ops::Range;

use super::bounds::slice;
use super::credentials;
use super::normalise::plain_text;

/// Text that may hold credentials. They are found in the whole of it, because a part may hold a
/// credential without the name that gives it away.
pub(crate) struct Outside {
    text: String,
    credentials: OnceCell<Vec<Range<usize>>>,
}

impl Outside {
    pub(crate) fn verbatim(text: String) -> Self {
        Self { text, credentials: OnceCell::new() }
    }

    /// The text as [`plain_text`] leaves it. A credential whose end only escapes or indentation
    /// show is redacted before those are undone.
    pub(crate) fn normalised(text: &str) -> Self {
        let has_layout =
            |text: &str| memchr::memchr3(b'\\', b'&', b'\n', text.as_bytes()).is_some();
        if !has_layout(text) {
            return Self::verbatim(plain_text(text));
        }
        let starts_line = |at: usize| {
            let before = slice(text, 0..at).trim_end_matches(' ');
            before.ends_with('\n') || before.ends_with("\\n")
        };
        let mut spans = Self::verbatim(text.to_owned()).credentials().to_vec();
        spans.retain(|span| has_layout(slice(text, span.clone())) || starts_line(span.start));
        Self::verbatim(plain_text(&credentials::mask(text, 0..text.len(), &spans)))
    }

    /// To be searched, and never shown. Where a value's end is in doubt more is redacted, which
    /// would hide errors from the rules.
    pub(crate) fn unredacted(&self) -> &str {
        &self.text
    }

    /// A part of the text, with its credentials redacted.
    pub(crate) fn redacted(&self, part: Range<usize>) -> String {
        credentials::mask(&self.text, part, self.credentials())
    }

    fn credentials(&self) -> &[Range<usize>] {
        self.credentials.get_or_init(|| {
            crate::work::count(self.text.len());
            credentials::find(&self.text)
        })
    }
}
