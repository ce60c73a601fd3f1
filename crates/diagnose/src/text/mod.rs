//! Outside text: undoing its transport, finding its core, and making it safe to show.

mod credentials;
mod gist;
mod innermost;
mod normalise;
mod redact;

use std::sync::LazyLock;

pub use gist::gist;
pub(crate) use innermost::{excerpt, innermost};
pub(crate) use normalise::{decode, glue_wrapped_lines, is_hard_wrapped, normalise};
pub(crate) use redact::Secrets;
pub use redact::sanitize;
use regex::bytes::{Regex, RegexBuilder};

pub(crate) const MAX_SUMMARY: usize = 300;
pub(crate) const MAX_EVIDENCE: usize = 500;
pub(crate) const MAX_REMEDY: usize = 600;

/// A regular expression of our own, compiled on first use.
pub(crate) type Expression = LazyLock<Regex>;

/// Compiles in ASCII mode, where classes cost bytes instead of kilobytes.
pub(crate) fn ascii(source: &str) -> Regex {
    RegexBuilder::new(source).unicode(false).build().expect("the crate's own patterns are valid")
}

/// The part of `text` that a byte pattern matched, widened to whole characters.
pub(crate) fn slice(text: &str, range: std::ops::Range<usize>) -> &str {
    &text[text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end)]
}

/// The start and the end of a huge error text, which is where its wrappers and its cause are.
pub(crate) fn both_ends(text: &str) -> std::borrow::Cow<'_, str> {
    const END: usize = 32 * 1024;
    if text.len() <= 2 * END {
        return text.into();
    }
    format!("{}\n\n{}", slice(text, 0..END), slice(text, text.len() - END..text.len())).into()
}
