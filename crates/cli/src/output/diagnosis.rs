//! The one way in which a diagnosis is printed.

use trellis_api::{Condition, Diagnosis, Owner, Retry};
use trellis_view::escape;

use super::page::Page;
use super::text::{Colour, Mark};

impl Page {
    /// Ranked diagnoses: the first in full, and the rest in brief unless they need a fix of their
    /// own.
    pub(crate) fn diagnoses(&mut self, diagnoses: &[Diagnosis]) {
        let Some((first, rest)) = diagnoses.split_first() else { return };
        self.diagnosis(first);
        for diagnosis in rest {
            self.gap();
            self.headline(diagnosis);
            self.field("Field", &escape(diagnosis.field.as_deref().unwrap_or_default()));
            if diagnosis.cause.group() != trellis_api::CauseGroup::Symptom {
                self.field("Evidence", &escape(&diagnosis.evidence));
                self.field("Fix", &escape(&diagnosis.remedy));
            }
        }
    }

    pub(crate) fn diagnosis(&mut self, diagnosis: &Diagnosis) {
        self.headline(diagnosis);
        self.details(diagnosis);
    }

    /// All but the cause and the summary.
    pub(super) fn details(&mut self, diagnosis: &Diagnosis) {
        self.field("Field", &escape(diagnosis.field.as_deref().unwrap_or_default()));
        self.field("Evidence", &escape(&diagnosis.evidence));
        self.field("Owner", &responsibility(diagnosis.owner, diagnosis.retry));
        self.field("Team", &escape(diagnosis.team.as_deref().unwrap_or_default()));
        self.field("Fix", &escape(&diagnosis.remedy));
        self.field("Docs", &escape(&diagnosis.docs));
    }

    /// A condition that says that upkeep is due.
    pub(crate) fn upkeep(&mut self, due: &Condition) {
        let lead = format!("{} {}: ", Mark::Due, Colour::Warning.paint(&due.reason));
        self.hanging(&lead, "  ", &escape(&due.message));
    }

    /// The cause and the summary alone.
    pub(crate) fn headline(&mut self, diagnosis: &Diagnosis) {
        let lead = format!("{} {}: ", Mark::Bad, Colour::Bad.paint(diagnosis.cause));
        self.hanging(&lead, "  ", &escape(&diagnosis.summary));
    }
}

/// Whose problem it is, and whether anything still tries.
pub(crate) fn responsibility(owner: Owner, retry: Retry) -> String {
    match (owner, retry) {
        (Owner::Unknown, Retry::Unknown) => String::new(),
        (_, Retry::Automatic) => format!("{owner}; retried automatically"),
        (_, Retry::NeedsAction) => format!("{owner}; nothing succeeds until someone acts"),
        _ => owner.to_string(),
    }
}
