//! A rule's regular expression: checked when it is read, compiled when it is first needed.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use regex_automata::Input;
use regex_automata::meta::{Config, Regex};
use regex_automata::util::syntax;
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Hir, HirKind};

use super::literals;

/// Where in a record a rule's captures are, by name. The first of a name counts.
pub(crate) type Captures<'a> = Vec<(&'a str, Range<usize>)>;

/// A pattern that has searched so many bytes gets a DFA. One for each of the thousands of patterns
/// would take some 50 MB, and most of them only ever see a few short records.
const BUSY_BYTES: usize = 128 * 1024;

#[derive(Clone)]
pub(crate) struct Pattern {
    source: Box<str>,
    engines: Arc<Engines>,
}

/// Both find the same matches. `None` for a pattern that is too large to compile.
#[derive(Default)]
struct Engines {
    small: OnceLock<Option<Regex>>,
    fast: OnceLock<Option<Regex>>,
    searched_bytes: AtomicUsize,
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
        Self { source: source.into(), engines: Arc::default() }
    }

    /// Makes this one pattern with any other of its source in `seen`, to be compiled once.
    pub(super) fn share(&mut self, seen: &mut HashMap<Box<str>, Self>) {
        *self = seen.entry(self.source.clone()).or_insert_with(|| self.clone()).clone();
    }

    pub(super) fn compiles(&self) -> bool {
        self.regex_for("").is_some()
    }

    pub(super) fn is_match(&self, text: &str) -> bool {
        // Without a DFA, `Regex::is_match` takes a slower engine than `find` does.
        self.matches(text).next().is_some()
    }

    pub(crate) fn matches(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        let matches = self.regex_for(text).into_iter().flat_map(move |regex| regex.find_iter(text));
        matches.map(|found| found.range())
    }

    /// The named captures of the first match from `start` on, if there is one.
    pub(super) fn captures(&self, text: &str, start: usize) -> Option<Captures<'_>> {
        let regex = self.regex_for(text)?;
        let found = regex.captures_iter(Input::new(text).range(start..)).next()?;
        let names = regex.group_info().pattern_names(found.pattern()?).flatten();
        let spans = names.filter_map(|name| Some((name, found.get_group_by_name(name)?.range())));
        Some(spans.filter(|(_, span)| !span.is_empty()).collect())
    }

    fn regex_for(&self, text: &str) -> Option<&Regex> {
        crate::work::count(text.len());
        let Engines { small, fast, searched_bytes } = &*self.engines;
        let is_busy = searched_bytes.fetch_add(text.len(), Ordering::Relaxed) > BUSY_BYTES;
        let fast = is_busy.then(|| fast.get_or_init(|| self.compile(true)).as_ref()).flatten();
        fast.or_else(|| small.get_or_init(|| self.compile(false)).as_ref())
    }

    fn compile(&self, with_dfa: bool) -> Option<Regex> {
        const MAX_BYTES: usize = 1 << 20;
        let syntax = syntax::Config::new().unicode(false).utf8(false).case_insensitive(true);
        // No prefilter: the index has found the pattern's literals in the text already.
        let engines =
            Config::new().auto_prefilter(false).dfa(false).onepass(false).hybrid(with_dfa);
        let config = engines
            .utf8_empty(false)
            .nfa_size_limit(Some(MAX_BYTES))
            .hybrid_cache_capacity(MAX_BYTES / 8);
        Regex::builder().syntax(syntax).configure(config).build(&self.source).ok()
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
    fn only_a_busy_pattern_gets_a_dfa_and_it_finds_the_same() {
        let pattern = Pattern::unchecked(r"disk (?<name>\w+) is FULL");
        let text = "é".repeat(500) + " disk sda is full";
        let search = || (Vec::from_iter(pattern.matches(&text)), pattern.captures(&text, 1));
        let first = search();
        assert_eq!(first.1, Some(vec![("name", 1006..1009)]));
        assert!(pattern.engines.fast.get().is_none());
        assert!((0..BUSY_BYTES / text.len()).all(|_| search() == first));
        assert!(pattern.engines.fast.get().is_some_and(Option::is_some));
    }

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
