//! Decides, line by line, where one record ends and the next begins.

use super::condition::{Condition, Fields};
use super::header;
use super::level::Level;
use super::table::Table;
use crate::text::failure_word;

/// A longer record is handed on in pieces.
const MAX_RECORD: usize = 8 * 1024;
/// What the next piece repeats, so that no match falls into the cut.
const OVERLAP: usize = 512;
/// A blank line ends a record of this length. In a shorter one it only sets off a part.
const PARAGRAPH: usize = 1024;
/// Input that has filled so many records is a log without headers, whose lines are its records.
const HEADERLESS_LOG: usize = 32;

/// How the lines start with which tools begin a new matter.
const OPENINGS: [&str; 10] = [
    "Error: ",
    "error: ",
    "Error from server",
    "error execution phase",
    "panic: ",
    "TASK [",
    "╷",
    "```",
    "$ ",
    "❯ ",
];

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Kind {
    Log,
    Row,
    Condition,
    Text,
}

#[derive(Clone, Copy)]
pub(crate) struct Record<'a> {
    /// Its lines as they were written.
    pub(crate) text: &'a [u8],
    /// The number of its first line.
    pub(crate) line: usize,
    pub(crate) kind: Kind,
    pub(crate) level: Level,
}

impl Record<'_> {
    /// The entry that a log record starts with, and the rest, if nothing in their layout ties the
    /// two together. The rest is then other output, unless a terminal wrapped the line.
    pub(crate) fn loose_parts(self) -> Option<(Self, Self)> {
        let mut lines = self.text.split(|&byte| byte == b'\n');
        let mut end = memchr::memchr(b'\n', self.text).filter(|_| self.kind == Kind::Log)?;
        let (line, next) = (lines.next()?, lines.clone().next()?);
        let is_unfinished = line.trim_ascii_end().last().is_some_and(|it| b":,<[{\\".contains(it));
        let is_detail = self.level >= Level::Error && next.starts_with(b"\t");
        let is_wrapped = next.len() == line.len() && end + 1 + next.len() < self.text.len();
        if is_unfinished || is_detail || is_wrapped {
            return None;
        }
        // What is indented under a warning is no graver than it, such as an SDK's status line.
        let warns = || {
            self.level == Level::Warning
                || (self.level == Level::Info && failure_word(line).is_some())
        };
        let is_under = |next: &&[u8]| indent(next) > indent(line) && warns();
        let mut number = self.line + 1;
        for next in lines.take_while(is_under) {
            (end, number) = (end + 1 + next.len(), number + 1);
        }
        let (first, rest) = (&self.text[..end], self.text.get(end + 1..)?);
        let rest = Self { text: rest, line: number, kind: Kind::Text, level: Level::Unstated };
        Some((Self { text: first, ..self }, rest))
    }
}

fn indent(line: &[u8]) -> usize {
    line.len() - line.trim_ascii_start().len()
}

pub(crate) struct Splitter {
    text: Vec<u8>,
    line: usize,
    kind: Kind,
    level: Level,
    condition: Option<Fields>,
    table: Table,
    after_json: bool,
    filled: usize,
}

impl Splitter {
    pub(crate) fn new() -> Self {
        Self {
            text: Vec::new(),
            line: 0,
            kind: Kind::Text,
            level: Level::Unstated,
            condition: None,
            table: Table::default(),
            after_json: false,
            filled: 0,
        }
    }

    /// Takes a line without its line break, and emits each record that is now complete.
    pub(crate) fn push(&mut self, number: usize, line: &[u8], emit: &mut impl FnMut(Record)) {
        let mut condition = self.condition;
        if let Some((kind, level)) = self.starts_record(line, &mut condition) {
            self.flush(emit);
            (self.kind, self.level) = (kind, level);
        }
        self.condition = condition.filter(|_| self.kind == Kind::Condition);
        if self.text.is_empty() {
            self.line = number;
        } else {
            self.text.push(b'\n');
        }
        self.append(number, line, emit);
    }

    /// Emits the open record. What comes next does not continue it.
    pub(crate) fn flush(&mut self, emit: &mut impl FnMut(Record)) {
        self.emit(self.text.len(), emit);
        self.text.clear();
        (self.kind, self.level, self.condition) = (Kind::Text, Level::Unstated, None);
    }

    fn starts_record(
        &mut self,
        line: &[u8],
        condition: &mut Option<Fields>,
    ) -> Option<(Kind, Level)> {
        const TEXT: Option<(Kind, Level)> = Some((Kind::Text, Level::Unstated));
        let content = line.trim_ascii_start();
        let indent = indent(line);
        // One line of JSON may be an error's body; several in a row are a log.
        let is_json = line.starts_with(b"{\"") && line.ends_with(b"}");
        let follows_json = std::mem::replace(&mut self.after_json, is_json);

        if content.is_empty() {
            self.table = Table::default();
            let is_complete = self.text.len() > PARAGRAPH || self.kind == Kind::Row;
            return TEXT.filter(|_| is_complete);
        }
        if condition.as_mut().is_some_and(|fields| fields.accept(content, indent)) {
            return None;
        }
        if let Some(level) = header::log_level(content) {
            return Some((Kind::Log, level));
        }
        *condition = Fields::start(content, indent);
        if condition.is_some() {
            return Some((Kind::Condition, Level::Unstated));
        }
        if let Some(table) = Table::with_header(line) {
            self.table = table;
            return Some((Kind::Row, Level::Healthy));
        }
        if self.table.has_row(line) {
            return Some((Kind::Row, self.table.level_of(line)));
        }
        let is_awaited = self.text.trim_ascii_end().ends_with(b":");
        let opens = || OPENINGS.iter().any(|opening| line.starts_with(opening.as_bytes()));
        let is_new = self.kind == Kind::Condition
            || (self.kind == Kind::Row && self.level < Level::Unstated)
            || (is_json && follows_json)
            || (indent == 0 && self.filled >= HEADERLESS_LOG)
            || (opens() && !is_awaited);
        TEXT.filter(|_| is_new)
    }

    fn append(&mut self, number: usize, mut line: &[u8], emit: &mut impl FnMut(Record)) {
        self.filled +=
            usize::from(line.len() < MAX_RECORD && self.text.len() + line.len() > MAX_RECORD);
        while self.text.len() + line.len() > MAX_RECORD {
            let (fits, rest) = line.split_at(MAX_RECORD.saturating_sub(self.text.len()));
            self.text.extend_from_slice(fits);
            line = rest;
            // Half a word could pass for another: `RequestLimitExceeded` for `LimitExceeded`.
            self.emit(self.word_start(self.text.len() - OVERLAP / 4), emit);
            self.text.drain(..self.word_start(self.text.len() - OVERLAP));
            self.line = number - memchr::memchr_iter(b'\n', &self.text).count().min(number);
            // A level speaks for its own line, which has ended if the record had others.
            if memchr::memchr(b'\n', &self.text).is_some() {
                (self.kind, self.level) = (Kind::Text, Level::Unstated);
            }
        }
        self.text.extend_from_slice(line);
    }

    fn emit(&self, end: usize, emit: &mut impl FnMut(Record)) {
        let text = self.text[..end].trim_ascii_end();
        crate::work::count(text.len());
        let level = match self.kind {
            Kind::Condition => Condition::in_text(text).level(),
            _ => self.level,
        };
        if !text.is_empty() {
            emit(Record { text, line: self.line, kind: self.kind, level });
        }
    }

    /// The first place from `from` on that is inside no word, or `from` if there is none.
    fn word_start(&self, from: usize) -> usize {
        let is_gap = |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric();
        from + self.text[from..].iter().position(is_gap).unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    const PIECES: [&str; 10] = [
        "\n",
        "\n\n",
        "  ",
        "é",
        "word ",
        "\nE0304 09:12:44.1 ",
        "\n- type: Ready",
        "\nNAME  READY  AGE",
        "\nError: ",
        ":",
    ];

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 64, ..Config::default() })]

        #[test]
        fn records_are_bounded_and_repeat_little_of_the_input(
            runs in prop::collection::vec((prop::sample::select(&PIECES[..]), prop_oneof![1..3usize, 1..4000usize]), 0..10),
        ) {
            let text: String = runs.iter().map(|(piece, times)| piece.repeat(*times)).collect();
            let (mut splitter, mut sizes) = (Splitter::new(), Vec::new());
            let mut emit = |record: Record| sizes.push(record.text.len());
            for (index, line) in text.lines().enumerate() {
                splitter.push(index + 1, line.as_bytes(), &mut emit);
            }
            splitter.flush(&mut emit);
            prop_assert!(sizes.iter().all(|&size| size <= MAX_RECORD));
            prop_assert!(sizes.iter().sum::<usize>() <= text.len() + text.len() / 10);
        }
    }
}
