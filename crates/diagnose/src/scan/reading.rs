//! A record's text as patterns see it, and where they match it.

use std::ops::Range;

use super::index::{Candidate, Index};
use crate::record::{Kind, Record};
use crate::rule::{Rule, Trigger};
use crate::text::{Outside, Wrapped, decode, plain_text};

const MAX_HITS_PER_PATTERN: usize = 8;

/// One way to read a record's line breaks.
pub(super) struct Reading {
    /// Normalised, with its line breaks.
    pub(super) text: Outside,
    /// The same with spaces in their place, if it has any.
    flattened: Option<String>,
}

#[derive(Clone)]
pub(super) struct Hit<'a> {
    pub(super) candidate: Candidate,
    pub(super) rule: &'a Rule,
    pub(super) trigger: &'a Trigger,
    pub(super) span: Range<usize>,
    pub(super) is_own: bool,
}

impl Reading {
    fn of(text: &str) -> Self {
        let text = Outside::normalised(text);
        let lines = text.unredacted();
        Self { flattened: lines.contains('\n').then(|| lines.replace('\n', " ")), text }
    }

    pub(super) fn lines(&self) -> &str {
        self.text.unredacted()
    }

    /// What patterns see.
    pub(super) fn flat(&self) -> &str {
        self.flattened.as_deref().unwrap_or(self.lines())
    }

    /// The reading that makes the most sense, and its hits. A line break is a space where YAML
    /// folded the text and nothing where a terminal wrapped it, and the text does not say which.
    pub(super) fn best<'a>(
        index: &'a Index,
        record: Record,
        candidates: &[Candidate],
    ) -> (Self, Vec<Hit<'a>>) {
        let text = decode(record.text);
        let folded = Self::of(&text);
        let Some(wrapped) = Wrapped::of(&text).filter(|_| record.kind != Kind::Condition) else {
            let hits = folded.hits(index, &[&folded], candidates);
            return (folded, hits);
        };
        let glued = Self::of(&wrapped.glued);
        let [as_folded, as_glued] =
            [&folded, &glued].map(|reading| reading.hits(index, &[&folded, &glued], candidates));
        let sense = |hits: &[Hit]| hits.iter().map(|hit| hit.trigger.weight).sum::<usize>();
        let (folded_sense, glued_sense) = (sense(&as_folded), sense(&as_glued));
        if glued_sense > folded_sense || (glued_sense == folded_sense && wrapped.is_evident) {
            (glued, as_glued)
        } else {
            (folded, as_folded)
        }
    }

    fn hits<'a>(&self, index: &'a Index, all: &[&Self], candidates: &[Candidate]) -> Vec<Hit<'a>> {
        let mut hits = Vec::new();
        for of_one_rule in candidates.chunk_by(|one, next| one.rule == next.rule) {
            let rule = &*index.rules[of_one_rule[0].rule];
            let before = hits.len();
            for &candidate in of_one_rule {
                let (trigger, is_own) =
                    (&rule.triggers[candidate.trigger], index.is_own(candidate));
                let spans = trigger.pattern.matches(self.flat()).take(MAX_HITS_PER_PATTERN);
                hits.extend(spans.map(|span| Hit { candidate, rule, trigger, span, is_own }));
            }
            if hits.len() > before && !rule.admits(all.iter().map(|reading| reading.flat())) {
                hits.truncate(before);
            }
        }
        hits
    }
}

/// Whether a credential, or some pattern's match, lies across the break between two records, which
/// are then one.
pub(super) fn belong_together(
    index: &Index,
    [first, rest]: [Record; 2],
    candidates: &[Candidate],
) -> bool {
    let next = rest.text.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let may_go_on = !next.is_empty() && (next.len() <= first.text.len() || next[0] == b' ');
    let [first, next] = [first.text, next].map(|text| plain_text(&decode(text)));
    let after = |start: String| {
        let part = start.len()..start.len() + next.len();
        Outside::verbatim(start + &next).redacted(part)
    };
    if after(format!("{first}\n")) != after(String::new()) {
        return true;
    }
    may_go_on
        && ["", " "].into_iter().any(|gap| {
            let text = Outside::verbatim([&*first, &next].join(gap));
            let joined = Reading { text, flattened: None };
            let hits = joined.hits(index, &[&joined], candidates);
            hits.iter().any(|hit| hit.span.start < first.len() && first.len() < hit.span.end)
        })
}
