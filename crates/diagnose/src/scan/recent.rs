//! Keeps a bounded number of distinct records, to be looked at when the input has ended.

use std::collections::HashMap;

use super::shape::Shape;
use crate::record::{Kind, Level, Record};
use crate::scope::Scope;
use crate::sighting::Moment;

const KEPT: usize = 128;

/// The most serious records, and among them the latest.
#[derive(Default)]
pub(super) struct Recent(HashMap<Shape, Kept>);

pub(super) struct Kept {
    text: Vec<u8>,
    first_line: usize,
    kind: Kind,
    level: Level,
    pub(super) scope: Scope,
    pub(super) count: usize,
    pub(super) last: Moment,
}

impl Recent {
    pub(super) fn keep(&mut self, shape: Shape, record: Record, scope: Scope, at: Moment) {
        if self.0.len() >= 2 * KEPT {
            let worth = |kept: &Kept| (kept.level, kept.count > 1, kept.last.position());
            let mut all: Vec<_> = self.0.values().map(worth).collect();
            let least = *all.select_nth_unstable(KEPT).1;
            self.0.retain(|_, kept| worth(kept) > least);
        }
        let Record { text, line: first_line, kind, level } = record;
        let kept = self.0.entry(shape).or_insert_with(|| Kept {
            text: Vec::new(),
            first_line,
            kind,
            level,
            scope,
            count: 0,
            last: at,
        });
        kept.text.clear();
        kept.text.extend_from_slice(text);
        (kept.first_line, kept.count, kept.last) = (first_line, kept.count + 1, at);
    }

    /// The last record of each shape, in the order of the input.
    pub(super) fn into_sorted(self) -> Vec<Kept> {
        let mut all: Vec<_> = self.0.into_values().collect();
        all.sort_by(|one, other| {
            (one.last.position(), &one.text).cmp(&(other.last.position(), &other.text))
        });
        all
    }
}

impl Kept {
    pub(super) fn record(&self) -> Record<'_> {
        Record { text: &self.text, line: self.first_line, kind: self.kind, level: self.level }
    }
}
