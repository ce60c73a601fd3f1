//! What the scan of an input hands to the ranking: each thing that was seen, and how.

use trellis_api::{Cause, Diagnosis};

use crate::record::{Kind, Level, Time};
use crate::rule::Strength;

/// A point in the inputs.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Moment {
    /// The input, by the order in which they were read.
    pub(crate) input: usize,
    pub(crate) line: usize,
    pub(crate) time: Option<Time>,
    /// How many records of normal work came before.
    pub(crate) routine_records: usize,
}

impl Moment {
    pub(crate) fn position(&self) -> (usize, usize) {
        (self.input, self.line)
    }

    /// Inputs may come from machines whose clocks differ, so only times within one compare.
    pub(crate) fn seconds_since(&self, earlier: &Self) -> Option<i64> {
        let (time, other) = self.time.zip(earlier.time).filter(|_| self.input == earlier.input)?;
        Some(time.seconds_since(other))
    }
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Source {
    /// The status of a Kubernetes object.
    Object,
    Rule(Strength),
    /// An error that no rule knows. One is distinct if it has an identifier or a task of its own,
    /// and so is more than another's wrapper or echo.
    Unknown {
        is_distinct: bool,
    },
}

/// What a program's words say about an error beyond its level, the most serious first.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum Handling {
    GaveUp,
    NotSaid,
    WillRetry,
    /// It comes from a watch, a lease or a connection pool, which any restart of a server upsets.
    Background,
    /// A command reported it, and it may not have mattered.
    Overlooked,
    /// The program went on without, or healthy ones log it too.
    Tolerated,
}

/// One diagnosis, with all the records that gave it.
pub(crate) struct Sighting {
    pub(crate) diagnosis: Diagnosis,
    pub(crate) source: Source,
    pub(crate) yields_to: Vec<Cause>,
    /// Where its evidence is.
    pub(crate) place: (usize, usize),
    pub(crate) kind: Kind,
    /// The most serious of its records' levels, and of their handlings.
    pub(crate) level: Level,
    pub(crate) handling: Handling,
    pub(crate) count: usize,
    pub(crate) last: Moment,
    /// The start of a record that gave it, normalised. It is compared, and never shown.
    pub(crate) record: String,
    /// Why it does not count, if it does not.
    pub(crate) set_aside: Option<String>,
}

impl Sighting {
    /// A single error that says nothing about its handling.
    pub(crate) fn new(diagnosis: Diagnosis, source: Source, at: Moment) -> Self {
        Self {
            diagnosis,
            source,
            yields_to: Vec::new(),
            place: at.position(),
            kind: Kind::Text,
            level: Level::Error,
            handling: Handling::NotSaid,
            count: 1,
            last: at,
            record: String::new(),
            set_aside: None,
        }
    }

    pub(crate) fn is_unknown(&self) -> bool {
        matches!(self.source, Source::Unknown { .. })
    }

    pub(crate) fn is_guess(&self) -> bool {
        self.source == Source::Rule(Strength::LastResort)
    }

    pub(crate) fn is_repeated(&self) -> bool {
        self.count >= 3
    }
}

/// A record that reports a success.
pub(crate) struct Success {
    pub(crate) record: String,
    pub(crate) at: Moment,
}
