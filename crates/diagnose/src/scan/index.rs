//! Finds the few patterns that can match a record, without running any of them.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::literal_set::LiteralSet;
use crate::rule::{Rule, skeleton};
use crate::text::{decode, plain_text};

/// A code or pattern of a rule, by position.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub(super) struct Candidate {
    pub(super) rule: usize,
    pub(super) trigger: usize,
}

pub(crate) struct Index {
    /// The operator's own rules, then the built-in ones.
    pub(super) rules: Vec<Arc<Rule>>,
    own: usize,
    /// Who needs each literal, in the order that the set numbers them.
    wanted_by: Vec<Vec<Candidate>>,
    literals: LiteralSet,
}

impl Index {
    pub(crate) fn new(mut rules: Vec<Arc<Rule>>, builtin: Vec<Arc<Rule>>) -> Self {
        let own = rules.len();
        rules.extend(builtin);
        let wanted = literals(&rules);
        let literals = LiteralSet::new(wanted.keys().map(|&literal| literal.into()).collect());
        let wanted_by = wanted.into_values().collect();
        Self { rules, own, wanted_by, literals }
    }

    pub(super) fn is_own(&self, candidate: Candidate) -> bool {
        candidate.rule < self.own
    }
}

fn literals(rules: &[Arc<Rule>]) -> BTreeMap<&[u8], Vec<Candidate>> {
    let mut literals = BTreeMap::<_, Vec<_>>::new();
    for (rule, triggers) in rules.iter().map(|rule| &rule.triggers).enumerate() {
        for (trigger, needed) in triggers.iter().map(|trigger| &trigger.literals).enumerate() {
            for literal in needed {
                literals.entry(&**literal).or_default().push(Candidate { rule, trigger });
            }
        }
    }
    literals
}

/// The search through one input, with its buffers.
pub(super) struct Prefilter<'a> {
    index: &'a Index,
    skeleton: Vec<u8>,
    candidates: Vec<Candidate>,
}

impl<'a> Prefilter<'a> {
    pub(super) fn new(index: &'a Index) -> Self {
        Self { index, skeleton: Vec::new(), candidates: Vec::new() }
    }

    /// The patterns whose literals a raw record holds, in the order of their rules.
    pub(super) fn candidates(&mut self, record: &[u8]) -> &[Candidate] {
        crate::work::count(record.len());
        // Only escapes such as `\n`, `&quot;` and colours put letters where the text had none.
        let mut escapes = memchr::memchr3_iter(b'\\', b'&', 0x1b, record);
        if escapes.any(|at| record.get(at + 1) != Some(&b'"')) {
            skeleton(plain_text(&decode(record)).as_bytes(), &mut self.skeleton);
        } else {
            skeleton(record, &mut self.skeleton);
        }

        self.candidates.clear();
        let Index { literals, wanted_by, .. } = self.index;
        literals.find(&self.skeleton, |literal| self.candidates.extend(&wanted_by[literal]));
        self.candidates.sort_unstable();
        self.candidates.dedup();
        &self.candidates
    }
}
