//! How long the parts of a diagnosis may be, and how text is cut.

use std::borrow::Cow;
use std::ops::Range;

pub(crate) const MAX_SUMMARY: usize = 300;
pub(crate) const MAX_EVIDENCE: usize = 500;
pub(crate) const MAX_REMEDY: usize = 600;

/// The part of `text` that a byte pattern matched, widened to whole characters.
pub(crate) fn slice(text: &str, range: Range<usize>) -> &str {
    &text[text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end)]
}

/// The start and the end of a huge error text, which is where its wrappers and its cause are.
pub(crate) fn both_ends(text: &str) -> Cow<'_, str> {
    const END: usize = 32 * 1024;
    if text.len() <= 2 * END {
        return text.into();
    }
    format!("{}\n\n{}", slice(text, 0..END), slice(text, text.len() - END..text.len())).into()
}
