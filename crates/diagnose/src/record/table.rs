//! The tables that `kubectl`, `clusterctl`, `juju` and their like print.

use std::sync::LazyLock;

use super::condition::{Condition, is_good_when_true};
use super::level::Level;
use crate::text::{Expression, ascii, decode, failure_word};

/// A table's columns: where each starts, and its name.
#[derive(Default)]
pub(super) struct Table(Vec<(usize, String)>);

impl Table {
    /// `Some` if the line is a header.
    pub(super) fn with_header(line: &[u8]) -> Option<Self> {
        const USUAL: &str =
            "name namespace status state type kind reason unit app model machine id";
        let is_title = |byte: &u8| byte.is_ascii_alphabetic() || b" \t-_/()%".contains(byte);
        if !line.trim_ascii_start().first()?.is_ascii_uppercase() || !line.iter().all(is_title) {
            return None;
        }
        let line = decode(line);
        let is_usual = |name: &str| USUAL.split(' ').any(|it| it.eq_ignore_ascii_case(name));
        let is_header = words(&line).any(|(_, name)| is_usual(name))
            && !words(&line).any(|(_, word)| is_truth(word))
            && (gaps(line.as_bytes()).count() >= 2
                || (words(&line).count() >= 2 && !line.contains(char::is_lowercase)));
        is_header.then(|| Self(words(&line).map(|(at, name)| (at, name.to_owned())).collect()))
    }

    /// Whether the line has cells. Without a header above it, it takes more to tell.
    pub(super) fn has_row(&self, line: &[u8]) -> bool {
        let (count, widest) = gaps(line).fold((0, 0), |(n, widest), gap| (n + 1, gap.max(widest)));
        count >= 3 || (count == 2 && widest > 2) || (count >= 1 && !self.0.is_empty())
    }

    pub(super) fn level_of(&self, row: &[u8]) -> Level {
        static BAD_STATE: Expression = LazyLock::new(|| {
            ascii(concat!(
                "^(?:Init:)?(?:(?i:error|failed|blocked|lost|down|degraded|unhealthy)",
                r"|NotReady|Evicted|Terminating|<pending>|ContainerStatusUnknown|\w+_FAILED)(?:,\w+)?$",
            ))
        });
        let row = decode(row);
        let cells: Vec<_> = words(&row).collect();
        let cell = |index: usize| cells.get(index).map_or("", |(_, word)| *word);
        let mut stated = None;
        for (index, &(at, word)) in cells.iter().enumerate() {
            let level = match word {
                // An event's type, perhaps after its namespace and age.
                "Normal" if index < 4 && stated.is_none() => return Level::Info,
                "Warning" if index < 4 && stated.is_none() => return Level::Error,
                _ if is_truth(word) => {
                    let (type_, severity) = (self.type_of(&cells, index), cell(index + 1));
                    let reason = cell(index + 1);
                    Condition { type_, status: word, severity, reason }.level()
                }
                _ if stated.is_none() && BAD_STATE.is_match(word.as_bytes()) => Level::Error,
                _ if is_short_of_ready(word, self.column(at), cell(index + 1)) => Level::Error,
                _ if is_unfinished(word) && is_state(self.column(at)) => Level::Error,
                _ => continue,
            };
            stated = stated.max(Some(level));
        }
        // A table of Services or Secrets has no state that could be wrong.
        let is_inventory = !self.0.is_empty()
            && !self
                .0
                .iter()
                .any(|(_, name)| is_state(name) || name.eq_ignore_ascii_case("message"));
        stated.unwrap_or(if is_inventory && failure_word(row.as_bytes()).is_none() {
            Level::Info
        } else {
            Level::Unstated
        })
    }

    /// What a `True` or `False` is about: its column, or else the cell before it.
    fn type_of<'a>(&'a self, cells: &[(usize, &'a str)], index: usize) -> &'a str {
        let column = self.column(cells[index].0);
        let before = index.checked_sub(1).map_or("", |before| cells[before].1);
        if is_good_when_true(column).is_some() { column } else { before }
    }

    fn column(&self, at: usize) -> &str {
        // Pasting shifts a row against its header by a character or two.
        self.0.iter().rfind(|(start, _)| *start <= at + 2).map_or("", |(_, name)| name)
    }
}

fn is_state(column: &str) -> bool {
    let names = ["status", "state", "phase", "workload", "health", "operation"];
    names.iter().any(|name| name.eq_ignore_ascii_case(column))
}

/// A state that should pass. One look cannot tell whether it will.
fn is_unfinished(state: &str) -> bool {
    const STATES: &str =
        "pending unknown warning waiting provisioning creating deleting processing";
    // Juju's `unknown` only says that a charm reports no status.
    state != "unknown" && STATES.split(' ').any(|it| it.eq_ignore_ascii_case(state))
}

fn is_truth(word: &str) -> bool {
    matches!(word, "True" | "False")
}

/// `1/2`, of a pod that has not simply finished.
fn is_short_of_ready(count: &str, column: &str, status: &str) -> bool {
    let counts_ready = column == "READY" || matches!(status, "Running" | "Pending");
    let is_finished = matches!(status, "Completed" | "Succeeded");
    count.split_once('/').is_some_and(|(ready, wanted)| ready != wanted)
        && counts_ready
        && !is_finished
}

/// Each word, and the column on the screen at which it starts.
fn words(line: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut column = 0;
    let placed = line.split([' ', '\t']).map(move |word| {
        let start = column;
        column += word.chars().count() + 1;
        (start, word)
    });
    placed.filter(|(_, word)| !word.is_empty())
}

/// The width of each space between two cells. Prose may have two spaces after its punctuation.
fn gaps(line: &[u8]) -> impl Iterator<Item = usize> {
    const TAB: usize = 8;
    let first_cell = line.iter().position(u8::is_ascii_alphanumeric).unwrap_or(line.len());
    let line = line[first_cell..].trim_ascii_end();
    let is_blank = |byte: &u8| matches!(byte, b' ' | b'\t');
    let runs = line.chunk_by(move |one, next| is_blank(one) == is_blank(next));
    runs.clone().zip(runs.skip(1)).filter_map(move |(before, run)| {
        let width = if run.contains(&b'\t') { TAB } else { run.len() };
        let follows_prose = matches!(before.last(), Some(b'.' | b':' | b','));
        (is_blank(&run[0]) && width >= 2 && !follows_prose).then_some(width)
    })
}
