//! Takes lines, and spends on each record no more than it may be worth.

use std::collections::HashMap;
use std::sync::Arc;

use super::budget::Budget;
use super::index::{Index, Prefilter};
use super::matches::Matches;
use super::recent::Recent;
use super::shape::Shape;
use super::{reading, tone};
use crate::record::{Kind, Level, Record, Splitter, Time};
use crate::scope::Scope;
use crate::sighting::{Moment, Sighting, Success};
use crate::text::{decode, plain_text};

/// So many records are an excerpt that someone chose, and are judged one by one. After them
/// look-alikes count as repeats, and the info level is taken at its word.
const EXCERPT: usize = 2_000;
/// Nobody pastes so few records of warnings or waits to show that all is well.
const FEW_LINES: usize = 20;
const MAX_REMEMBERED: usize = 50_000;

pub(crate) struct Scanner<'a> {
    splitter: Splitter,
    records: Records<'a>,
}

/// Everything that was seen in the inputs.
pub(crate) struct Scan {
    pub(crate) sightings: Vec<Sighting>,
    pub(crate) successes: Vec<Success>,
    /// By input.
    pub(crate) coverage: Vec<Coverage>,
}

/// How much of an input was understood.
#[derive(Clone, Copy, Default)]
pub(crate) struct Coverage {
    pub(crate) scope: Scope,
    pub(crate) read_lines: usize,
    pub(crate) unread_lines: usize,
    pub(crate) routine_records: usize,
}

#[derive(Clone)]
enum Meaning {
    /// The sightings that the record counts for.
    Known(Arc<[usize]>),
    Failure,
    Success,
    Nothing,
}

struct Records<'a> {
    index: &'a Index,
    prefilter: Prefilter<'a>,
    matches: Matches<'a>,
    count: usize,
    budget: Budget,
    repeats: HashMap<Shape, Meaning>,
    failures: Recent,
    successes: Recent,
    earlier_inputs: Vec<Coverage>,
    input: Coverage,
}

impl<'a> Scanner<'a> {
    pub(crate) fn new(index: &'a Index) -> Self {
        let records = Records {
            index,
            prefilter: Prefilter::new(index),
            matches: Matches::new(index),
            count: 0,
            budget: Budget::new(),
            repeats: HashMap::new(),
            failures: Recent::default(),
            successes: Recent::default(),
            earlier_inputs: Vec::new(),
            input: Coverage::default(),
        };
        Self { splitter: Splitter::new(), records }
    }

    /// Learns from the start of an input which systems it is from.
    pub(crate) fn start_input(&mut self, start: &[u8]) {
        self.records.input.scope = Scope::of(start);
    }

    pub(crate) fn end_input(&mut self) {
        self.end_record();
        self.records.earlier_inputs.push(std::mem::take(&mut self.records.input));
        self.records.repeats.clear();
    }

    /// Takes one line, without its line break.
    pub(crate) fn line(&mut self, number: usize, line: &[u8]) {
        self.splitter.push(number, line, &mut |record| self.records.add(record));
    }

    pub(crate) fn text(&mut self, first_line: usize, text: &[u8]) {
        for (number, line) in (first_line..).zip(text.split(|&byte| byte == b'\n')) {
            self.line(number, line.strip_suffix(b"\r").unwrap_or(line));
        }
    }

    /// Passes over lines that were read as an object.
    pub(crate) fn skip(&mut self, text: &[u8]) {
        self.end_record();
        self.records.input.read_lines += line_count(text);
    }

    pub(crate) fn finish(self) -> Scan {
        let Records {
            mut prefilter, mut matches, budget, failures, successes, earlier_inputs, ..
        } = self.records;
        for kept in failures.into_sorted() {
            let is_known = budget.has_refused() && {
                let candidates = prefilter.candidates(kept.record().text);
                !matches.judge(kept.record(), candidates, kept.scope, kept.last).is_empty()
            };
            if !is_known {
                matches.add_unknown(kept.record(), kept.count, kept.last);
            }
        }
        let successes = successes.into_sorted().into_iter();
        let successes = successes
            .map(|it| Success { record: plain_text(&decode(it.record().text)), at: it.last });
        Scan {
            sightings: matches.sightings,
            successes: successes.collect(),
            coverage: earlier_inputs,
        }
    }

    fn end_record(&mut self) {
        self.splitter.flush(&mut |record| self.records.add(record));
    }
}

impl Records<'_> {
    fn add(&mut self, record: Record) {
        if let Some((first, rest)) = record.loose_parts()
            && !reading::belong_together(
                self.index,
                [first, rest],
                self.prefilter.candidates(record.text),
            )
        {
            self.add(first);
            return self.add(rest);
        }
        self.count += 1;
        self.input.routine_records += usize::from(record.level == Level::Info);
        self.budget.earn(record.text.len());
        let lines = if record.kind == Kind::Text { line_count(record.text) } else { 1 };
        match tone::could_be_healthy(record, self.count <= FEW_LINES) {
            true => self.input.read_lines += lines,
            false => self.input.unread_lines += lines,
        }
        if record.level > Level::Healthy {
            self.examine(record);
        }
    }

    fn examine(&mut self, record: Record) {
        if self.count <= EXCERPT {
            let meaning = self.meaning(record);
            return self.keep(&meaning, record, None);
        }
        let shape = Shape::of(record);
        if let Some(meaning) = self.repeats.get(&shape).cloned() {
            if let Meaning::Known(positions) = &meaning {
                self.matches.count_again(positions, self.moment(record));
            }
            return self.keep(&meaning, record, Some(shape));
        }
        let meaning = self.meaning(record);
        self.keep(&meaning, record, Some(shape));
        if self.repeats.len() == MAX_REMEMBERED {
            self.repeats.clear();
        }
        self.repeats.insert(shape, meaning);
    }

    fn meaning(&mut self, record: Record) -> Meaning {
        let at = self.moment(record);
        let candidates = self.prefilter.candidates(record.text);
        if !candidates.is_empty() && self.budget.allows(candidates) {
            let positions = self.matches.judge(record, candidates, self.input.scope, at);
            if !positions.is_empty() {
                return Meaning::Known(positions.into());
            }
        }
        if (self.count <= EXCERPT || record.level > Level::Info) && tone::is_failure(record) {
            Meaning::Failure
        } else if tone::is_success(record.text) {
            Meaning::Success
        } else {
            Meaning::Nothing
        }
    }

    fn keep(&mut self, meaning: &Meaning, record: Record, shape: Option<Shape>) {
        if matches!(meaning, Meaning::Known(_) | Meaning::Nothing) {
            return;
        }
        let at = self.moment(record);
        let (recent, shape) = match meaning {
            Meaning::Failure => (&mut self.failures, shape.unwrap_or_else(|| Shape::of(record))),
            // Which thing succeeded matters, and a shape leaves out most names.
            _ => (&mut self.successes, shape.unwrap_or(Shape::of_numbers([at.input, at.line]))),
        };
        recent.keep(shape, record, self.input.scope, at);
    }

    fn moment(&self, record: Record) -> Moment {
        Moment {
            input: self.earlier_inputs.len(),
            line: record.line,
            time: (record.kind == Kind::Log).then(|| Time::of(record.text)).flatten(),
            routine_records: self.input.routine_records,
        }
    }
}

fn line_count(text: &[u8]) -> usize {
    text.split(|&byte| byte == b'\n').filter(|line| line.iter().any(u8::is_ascii_graphic)).count()
}
