//! What the checks of nodes and of pods have in common.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use serde::Deserialize;
use trellis_api::{CauseGroup, Diagnosis};
use trellis_diagnose::Catalogue;

/// What a check saw, in a line, and what it found wrong.
pub(super) struct Verdict {
    pub(super) detail: String,
    pub(super) findings: Vec<Diagnosis>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Metadata {
    pub(super) name: String,
    pub(super) labels: BTreeMap<String, String>,
    pub(super) creation_timestamp: Option<Time>,
    pub(super) deletion_timestamp: Option<Time>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Condition {
    #[serde(rename = "type")]
    pub(super) type_: String,
    pub(super) status: String,
    pub(super) reason: String,
    pub(super) message: String,
}

/// One finding for each rule, however many objects have the fault.
#[derive(Default)]
pub(super) struct Faults(BTreeMap<String, (Diagnosis, usize)>);

impl Faults {
    /// Lists come sorted by name, so the object that stands for the others is always the same.
    pub(super) fn add(&mut self, diagnosis: Diagnosis) {
        let entry = self.0.entry(diagnosis.rule.clone());
        entry.and_modify(|(_, others)| *others += 1).or_insert((diagnosis, 0));
    }

    pub(super) fn into_findings(self, noun: &str) -> Vec<Diagnosis> {
        let finding = |(mut diagnosis, others): (Diagnosis, usize)| {
            match others {
                0 => {}
                1 => diagnosis.summary += &format!(" 1 more {noun} has the same fault."),
                _ => diagnosis.summary += &format!(" {others} more {noun}s have the same fault."),
            }
            diagnosis
        };
        self.0.into_values().map(finding).collect()
    }
}

/// `symptom`, with the cause and the remedy that the catalogue finds in its evidence, if it does.
pub(super) fn with_root_cause(mut symptom: Diagnosis, catalogue: &Catalogue) -> Diagnosis {
    let is_cause = |found: &Diagnosis| {
        !matches!(found.cause.group(), CauseGroup::Symptom | CauseGroup::Fallback)
    };
    let text = trellis_diagnose::sanitize(&symptom.evidence, 4096);
    if let Some(found) = catalogue.diagnose_text(&text).into_iter().find(is_cause)
        && found.cause != symptom.cause
    {
        symptom.rule = format!("{}-{}", symptom.rule, found.rule);
        (symptom.cause, symptom.owner) = (found.cause, found.owner);
        (symptom.remedy, symptom.docs) = (found.remedy, found.docs);
    }
    symptom
}
