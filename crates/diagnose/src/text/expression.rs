//! The crate's own regular expressions.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

/// A regular expression of our own, compiled on first use.
pub(crate) type Expression = LazyLock<Regex>;

/// Compiles in ASCII mode, where classes cost bytes instead of kilobytes.
pub(crate) fn ascii(source: &str) -> Regex {
    RegexBuilder::new(source).unicode(false).build().expect("the crate's own patterns are valid")
}
