//! Collects what the rules say about records, and merges what they say again.

use std::collections::HashMap;
use std::ops::Range;

use trellis_api::Diagnosis;

use super::index::{Candidate, Index};
use super::judge::{self, Judgement};
use super::locate::line_of;
use super::reading::{Hit, Reading};
use super::{tone, unknown};
use crate::record::Record;
use crate::rule::Captures;
use crate::scope::Scope;
use crate::sighting::{Handling, Moment, Sighting, Source};
use crate::text::{MAX_EVIDENCE, error_fingerprint, excerpt, slice, statements};

/// How many different things one rule may say about an incident.
const MAX_PER_RULE: usize = 5;
const MAX_UNKNOWN: usize = 256;
/// How much of a record is kept to compare it with later successes.
const MAX_KEPT: usize = 1024;

pub(super) struct Matches<'a> {
    index: &'a Index,
    pub(super) sightings: Vec<Sighting>,
    /// By rule.
    tallies: Vec<Tally>,
    /// The sighting of each unknown error, by its fingerprint.
    unknown: HashMap<String, usize>,
}

#[derive(Clone, Default)]
struct Tally {
    sightings: Vec<usize>,
    has_lost: bool,
}

/// A record that is being looked at.
struct Context<'r> {
    record: Record<'r>,
    reading: &'r Reading,
    handling: Handling,
    at: Moment,
}

impl<'a> Matches<'a> {
    pub(super) fn new(index: &'a Index) -> Self {
        let tallies = vec![Tally::default(); index.rules.len()];
        Self { index, sightings: Vec::new(), tallies, unknown: HashMap::new() }
    }

    /// Counts one more record for these sightings.
    pub(super) fn count_again(&mut self, positions: &[usize], at: Moment) {
        for &position in positions {
            let sighting = &mut self.sightings[position];
            (sighting.count, sighting.last) = (sighting.count + 1, at);
        }
    }

    /// Runs the candidates over a record, and returns the sightings that it counts for.
    pub(super) fn judge(
        &mut self,
        record: Record,
        candidates: &[Candidate],
        scope: Scope,
        at: Moment,
    ) -> Vec<usize> {
        let (reading, hits) = Reading::best(self.index, record, candidates);
        if hits.is_empty() {
            return Vec::new();
        }
        let record = Record { level: tone::level(record), ..record };
        let handling = tone::handling(reading.lines(), record.kind, record.level);
        let context = Context { record, reading: &reading, handling, at };

        let Judgement { standing, lost, statements } =
            Judgement::of(&reading, hits, record.level, scope);
        for (hit, reason) in lost {
            if !std::mem::replace(&mut self.tallies[hit.candidate.rule].has_lost, true) {
                let captures = hit.rule.captures(hit.trigger, reading.flat(), hit.span.start);
                let sighting = context.of_rule(&hit, &captures);
                self.sightings.push(Sighting { set_aside: Some(reason), ..sighting });
            }
        }
        let is_unmatched = |part: &Range<usize>| {
            standing.iter().all(|hit| hit.span.end <= part.start || part.end <= hit.span.start)
        };
        let unmatched: Vec<_> = statements.into_iter().filter(is_unmatched).collect();

        let mut counted = Vec::new();
        for (hit, captures) in judge::most_telling(&reading, standing) {
            counted.push(self.add(hit.candidate.rule, context.of_rule(&hit, &captures)));
        }
        if !counted.is_empty() {
            counted.extend(self.add_distinct(&context, &unmatched));
        }
        counted
    }

    /// Notes a record that reports a failure, and that no rule knows.
    pub(super) fn add_unknown(&mut self, record: Record, count: usize, at: Moment) {
        let (reading, _) = Reading::best(self.index, record, &[]);
        let record = Record { level: tone::level(record), ..record };
        let handling = tone::handling(reading.lines(), record.kind, record.level);
        let context = Context { record, reading: &reading, handling, at };
        if self.add_distinct(&context, &statements(reading.lines())).is_empty() {
            let part = unknown::error_in(reading.lines(), record.kind);
            self.merge_unknown(Sighting { count, ..context.of_unknown(part, false) });
        }
    }

    fn add_distinct(&mut self, context: &Context, statements: &[Range<usize>]) -> Vec<usize> {
        let parts = unknown::distinct_errors(context.reading.lines(), statements).into_iter();
        let parts = parts.take(MAX_PER_RULE);
        parts.filter_map(|part| self.merge_unknown(context.of_unknown(part, true))).collect()
    }

    fn merge_unknown(&mut self, sighting: Sighting) -> Option<usize> {
        let fingerprint = error_fingerprint(&sighting.diagnosis.evidence);
        let earlier = self.unknown.get(&fingerprint).copied();
        if earlier.is_none() && self.unknown.len() >= MAX_UNKNOWN {
            return None;
        }
        let position = self.merge(earlier, sighting);
        self.unknown.insert(fingerprint, position);
        Some(position)
    }

    fn add(&mut self, rule: usize, sighting: Sighting) -> usize {
        let said = &self.tallies[rule].sightings;
        let is_same =
            |it: &&usize| self.sightings[**it].diagnosis.summary == sighting.diagnosis.summary;
        // A rule that has said all it may still counts the record, for the last thing that it said.
        let last = said.last().filter(|_| said.len() >= MAX_PER_RULE);
        let earlier = said.iter().find(is_same).or(last).copied();
        let position = self.merge(earlier, sighting);
        if earlier.is_none() {
            self.tallies[rule].sightings.push(position);
        }
        position
    }

    fn merge(&mut self, earlier: Option<usize>, sighting: Sighting) -> usize {
        let Some(position) = earlier else {
            self.sightings.push(sighting);
            return self.sightings.len() - 1;
        };
        let known = &mut self.sightings[position];
        let gravity = |it: &Sighting| (it.handling < Handling::Background, it.level);
        if gravity(&sighting) > gravity(known) {
            (known.diagnosis, known.place) = (sighting.diagnosis, sighting.place);
            (known.kind, known.level) = (sighting.kind, sighting.level);
        }
        known.handling = known.handling.min(sighting.handling);
        known.count += sighting.count;
        if sighting.last.position() >= known.last.position() {
            (known.last, known.record) = (sighting.last, sighting.record);
        }
        position
    }
}

impl Context<'_> {
    fn of_rule(&self, hit: &Hit, captures: &Captures) -> Sighting {
        let text = &self.reading.text;
        let evidence = text.quote(excerpt(text.unredacted(), hit.span.clone()), MAX_EVIDENCE);
        let diagnosis = hit.rule.diagnosis(captures, text).with_evidence(evidence);
        let mut sighting =
            self.sighting(diagnosis, Source::Rule(hit.rule.strength), hit.span.start);
        sighting.yields_to.clone_from(&hit.rule.yields_to);
        // Whoever writes a rule for an error does not take it for harmless.
        if hit.is_own {
            sighting.handling = sighting.handling.min(Handling::NotSaid);
        }
        sighting
    }

    fn of_unknown(&self, part: Range<usize>, is_distinct: bool) -> Sighting {
        let diagnosis = unknown::diagnosis(&self.reading.text, part.clone());
        self.sighting(diagnosis, Source::Unknown { is_distinct }, part.start)
    }

    fn sighting(&self, diagnosis: Diagnosis, source: Source, start: usize) -> Sighting {
        let Self { record, reading, handling, at } = *self;
        let line = line_of(record.text, slice(reading.lines(), start..reading.lines().len()));
        Sighting {
            place: (at.input, record.line + line),
            kind: record.kind,
            level: record.level,
            handling,
            record: slice(reading.lines(), 0..MAX_KEPT.min(reading.lines().len())).to_owned(),
            ..Sighting::new(diagnosis, source, at)
        }
    }
}
