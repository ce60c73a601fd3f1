//! A rule's regular expression: checked when it is read, compiled when it is first needed.

use std::ops::Range;
use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Hir, HirKind};

use super::literals;

/// Where in a record a rule's captures are, by name. The first of a name counts.
pub(crate) type Captures<'a> = Vec<(&'a str, Range<usize>)>;

pub(crate) struct Pattern {
    source: Box<str>,
    compiled: OnceLock<Option<Regex>>,
}

/// A pattern that makes its rule match.
pub(crate) struct Trigger {
    pub(crate) pattern: Pattern,
    /// Every match holds one of these, in the form of [`literals::skeleton`].
    pub(crate) literals: Vec<Box<[u8]>>,
    /// The length of its shortest match: how unlikely it is to match by chance.
    pub(crate) weight: usize,
    pub(crate) is_code: bool,
}

impl Trigger {
    pub(super) fn new(source: &str, names: &mut Vec<String>) -> Result<Self, String> {
        let hir = parse(source, names)?;
        let literals = literals::required(&hir)
            .ok_or("each of its alternatives needs fixed text of at least 4 letters or digits")?;
        let weight = hir.properties().minimum_len().unwrap_or(0);
        Ok(Self { pattern: Pattern::unchecked(source), literals, weight, is_code: false })
    }

    /// An error identifier: with its case, and as a whole word.
    pub(super) fn code(source: &str, names: &mut Vec<String>) -> Result<Self, String> {
        let word = format!(r"(?-i)\b{{start-half}}(?<code>{source})\b{{end-half}}");
        Ok(Self { is_code: true, ..Self::new(&word, names)? })
    }
}

impl Pattern {
    /// Checks the pattern, and adds the names of its captures to `names`.
    pub(super) fn new(source: &str, names: &mut Vec<String>) -> Result<Self, String> {
        parse(source, names).map(|_| Self::unchecked(source))
    }

    fn unchecked(source: &str) -> Self {
        Self { source: source.into(), compiled: OnceLock::new() }
    }

    /// `None` for a pattern that is too large to compile.
    pub(super) fn regex(&self) -> Option<&Regex> {
        const MAX_BYTES: usize = 1 << 20;
        let compile = || {
            let mut builder = RegexBuilder::new(&self.source);
            builder.unicode(false).case_insensitive(true);
            builder.size_limit(MAX_BYTES).dfa_size_limit(MAX_BYTES / 8).build().ok()
        };
        self.compiled.get_or_init(compile).as_ref()
    }

    pub(super) fn is_match(&self, text: &str) -> bool {
        self.regex().is_some_and(|regex| regex.is_match(text.as_bytes()))
    }

    pub(crate) fn matches(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        let matches = self.regex().into_iter().flat_map(|regex| regex.find_iter(text.as_bytes()));
        matches.map(|found| found.range())
    }

    /// The named captures of the first match from `start` on, if there is one.
    pub(super) fn captures(&self, text: &str, start: usize) -> Option<Captures<'_>> {
        let regex = self.regex()?;
        let found = regex.captures_at(text.as_bytes(), start)?;
        let names = regex.capture_names().flatten();
        let spans = names.filter_map(|name| Some((name, found.name(name)?.range())));
        Some(spans.filter(|(_, span)| !span.is_empty()).collect())
    }
}

fn parse(source: &str, names: &mut Vec<String>) -> Result<Hir, String> {
    let parsed = ParserBuilder::new().unicode(false).utf8(false).build().parse(source);
    let hir = parsed.map_err(|error| match error {
        regex_syntax::Error::Parse(error) => error.kind().to_string(),
        regex_syntax::Error::Translate(error) => error.kind().to_string(),
        error => error.to_string(),
    })?;
    collect_names(&hir, names);
    Ok(hir)
}

fn collect_names(hir: &Hir, names: &mut Vec<String>) {
    if let HirKind::Capture(capture) = hir.kind() {
        names.extend(capture.name.as_deref().map(str::to_owned));
    }
    for part in hir.kind().subs() {
        collect_names(part, names);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_unavoidable_text_is_chosen() {
        let cases = [
            ("punctuation and case", r#"I/O\s+["']Time-out"#, Some("iotimeout")),
            ("a gap", r"disk \d+ is too full", Some("istoofull")),
            (
                "alternatives",
                "no (?:space|inodes?) left",
                Some("noinodeleft noinodesleft nospaceleft"),
            ),
            ("a gap in one alternative", r"quota \w+ gone|limit", Some("limit quota")),
            ("an optional part", r"(?:very long text \d)?short", Some("short")),
            ("one alternative is too short", "timeout|EOF", None),
            ("no fixed text", r"\w+", None),
        ];
        for (situation, pattern, expected) in cases {
            let literals =
                Trigger::new(pattern, &mut Vec::new()).ok().map(|it| it.literals.join(&b' '));
            assert_eq!(literals.as_deref(), expected.map(str::as_bytes), "{situation}");
        }
    }
}
