//! Bounds the time spent on records that all differ, and that all resemble what rules look for.
//!
//! Running the rules costs some fifty times as much as reading a record. An ordinary log repeats
//! itself, and never uses its budget up.

use std::collections::HashSet;

use super::index::Candidate;
use super::shape::Shape;

/// So many bytes of input pay for one run of the rules.
const BYTES_PER_RUN: usize = 64 * 1024;
const FREE_RUNS: usize = 5_000;
const MAX_REMEMBERED: usize = 100_000;

pub(super) struct Budget {
    bytes: usize,
    /// The sets of patterns that have been run.
    tried: HashSet<Shape>,
    has_refused: bool,
}

impl Budget {
    pub(super) fn new() -> Self {
        Self { bytes: FREE_RUNS * BYTES_PER_RUN, tried: HashSet::new(), has_refused: false }
    }

    pub(super) fn earn(&mut self, bytes: usize) {
        self.bytes = self.bytes.saturating_add(bytes);
    }

    /// Whether to run these patterns. A set that no record has called for yet is always run.
    pub(super) fn allows(&mut self, candidates: &[Candidate]) -> bool {
        if self.tried.len() == MAX_REMEMBERED {
            self.tried.clear();
        }
        let set = Shape::of_numbers(candidates.iter().flat_map(|it| [it.rule, it.trigger]));
        let is_allowed = self.tried.insert(set) || self.bytes >= BYTES_PER_RUN;
        if is_allowed {
            self.bytes = self.bytes.saturating_sub(BYTES_PER_RUN);
        }
        self.has_refused |= !is_allowed;
        is_allowed
    }

    pub(super) fn has_refused(&self) -> bool {
        self.has_refused
    }
}
