//! A rule, and the diagnosis that it makes of a match.

use trellis_api::{Cause, Diagnosis, Owner, Retry};

use super::pattern::{Captures, Pattern, Trigger};
use super::template::Template;
use crate::causes;
use crate::scope::Scope;
use crate::text::{MAX_REMEDY, Outside, sanitize};

pub(crate) struct Rule {
    pub(crate) id: String,
    pub(crate) cause: Cause,
    pub(crate) scope: Scope,
    pub(crate) strength: Strength,
    pub(crate) explains: Vec<Cause>,
    pub(crate) yields_to: Vec<Cause>,
    /// Its codes and patterns.
    pub(crate) triggers: Vec<Trigger>,
    pub(super) when: Vec<Pattern>,
    pub(super) unless: Vec<Pattern>,
    pub(super) details: Vec<Pattern>,
    pub(super) summary: Template,
    pub(super) owner: Option<Owner>,
    pub(super) retry: Option<Retry>,
    pub(super) remedy: Option<Template>,
    pub(super) runbook: Option<String>,
    pub(super) team: Option<String>,
}

/// How much a match proves, the most first.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum Strength {
    Specific,
    Weak,
    LastResort,
}

impl Rule {
    /// Whether `when` and `unless` let the rule speak of a record, given each way to read it.
    pub(crate) fn admits<'a>(&self, readings: impl Iterator<Item = &'a str> + Clone) -> bool {
        let holds = |pattern: &Pattern| readings.clone().any(|text| pattern.is_match(text));
        self.when.iter().all(holds) && !self.unless.iter().any(holds)
    }

    /// The specifics of the match of `trigger` that starts at `start`.
    pub(crate) fn captures<'a>(
        &'a self,
        trigger: &'a Trigger,
        text: &str,
        start: usize,
    ) -> Captures<'a> {
        let mut captures = trigger.pattern.captures(text, start).unwrap_or_default();
        for pattern in self.when.iter().chain(&self.details) {
            let found = pattern.captures(text, start).or_else(|| pattern.captures(text, 0));
            captures.extend(found.unwrap_or_default());
        }
        captures
    }

    /// How many of the summary's blanks these captures fill.
    pub(crate) fn specifics(&self, captures: &Captures) -> usize {
        let filled = |name: &&str| *name != "code" && captures.iter().any(|(it, _)| it == name);
        self.summary.names().filter(filled).count()
    }

    pub(crate) fn diagnosis(&self, captures: &Captures, text: &Outside) -> Diagnosis {
        const MAX_VALUE: usize = 160;
        let value = |name: &str| {
            let (_, span) = captures.iter().find(|(it, _)| *it == name)?;
            Some(text.quote(span.clone(), MAX_VALUE))
        };
        let mut diagnosis = causes::diagnosis(self.cause, &self.id, &self.summary.fill(value));
        diagnosis.owner = self.owner.unwrap_or(diagnosis.owner);
        diagnosis.retry = self.retry.unwrap_or(diagnosis.retry);
        if let Some(remedy) = &self.remedy {
            diagnosis.remedy = sanitize(&remedy.fill(value), MAX_REMEDY);
        }
        diagnosis.docs = self.runbook.clone().unwrap_or(diagnosis.docs);
        diagnosis.team.clone_from(&self.team);
        diagnosis
    }
}
