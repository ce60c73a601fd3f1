//! What an incident's inputs say, with the work shown.

use serde::Serialize;
use trellis_api::Diagnosis;

/// The outcome of reading an incident.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// The deepest cause first. Empty if nothing looks wrong in what was understood.
    pub findings: Vec<Finding>,
    /// What matched too, and does not count.
    pub set_aside: Vec<Finding>,
    pub inputs: Vec<Input>,
}

/// A diagnosis, and where its evidence is.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    #[serde(flatten)]
    pub diagnosis: Diagnosis,
    pub file: String,
    /// Counted from one.
    pub line: usize,
    /// How many records gave it.
    pub count: usize,
    /// Why it does not lead. `None` for the one that does.
    #[serde(skip)]
    pub lost_because: Option<String>,
}

/// How much of one input was understood.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Input {
    pub file: String,
    /// The clouds and cluster managers that it names, which decide the rules that apply.
    pub systems: Vec<&'static str>,
    /// Lines of objects, logs, tables, conditions, and output that reports a success.
    pub read_lines: usize,
    /// Lines of other text. Rules see them too, but finding nothing in them proves nothing.
    pub unread_lines: usize,
    /// The line of the first object that was read as text, being malformed or too large.
    #[serde(skip)]
    pub malformed_object: Option<usize>,
}

impl Input {
    /// Whether too little was understood to say that the input shows no failure.
    pub fn is_unread(&self) -> bool {
        self.unread_lines > self.read_lines
    }
}
