//! What holds for a cause whichever rule found it: `rules/causes.yaml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use trellis_api::{Cause, CauseGroup, Diagnosis, Owner, Retry};

use crate::text::{Expression, MAX_SUMMARY, ascii, innermost, sanitize};

pub(crate) const SOURCE: &str = include_str!("../rules/causes.yaml");

#[derive(Deserialize)]
struct Defaults {
    owner: Owner,
    retry: Retry,
    remedy: String,
    /// The causes that this one can bring about.
    #[serde(default)]
    explains: Vec<Cause>,
}

static DEFAULTS: LazyLock<BTreeMap<Cause, Defaults>> =
    LazyLock::new(|| serde_saphyr::from_str(SOURCE).expect("the runbook's test reads this file"));

/// A diagnosis with its cause's usual owner, retry and remedy.
pub(crate) fn diagnosis(cause: Cause, rule: &str, summary: &str) -> Diagnosis {
    let mut diagnosis = Diagnosis::new(cause, rule, sanitize(summary, MAX_SUMMARY));
    if let Some(defaults) = DEFAULTS.get(&cause) {
        diagnosis.owner = defaults.owner;
        diagnosis.retry = defaults.retry;
        diagnosis.remedy.clone_from(&defaults.remedy);
    }
    diagnosis
}

/// Whether `cause` can bring `effect` about, directly or through others. The relation has no cycle.
pub(crate) fn explains(cause: Cause, effect: Cause) -> bool {
    let direct = DEFAULTS.get(&cause).map_or(&[][..], |defaults| &defaults.explains);
    direct.iter().any(|&next| next == effect || explains(next, effect))
}

/// Whether this names what is wrong, and not just how it shows.
pub(crate) fn is_root(cause: Cause) -> bool {
    !matches!(cause.group(), CauseGroup::Symptom | CauseGroup::Fallback)
}

/// Whether this says no more than that something is wrong.
pub(crate) fn is_vague(cause: Cause) -> bool {
    matches!(cause, Cause::ComponentUnhealthy | Cause::NoProgress | Cause::Unclassified)
}

/// Whether this is a reason for which a cloud or an API server refuses a request.
pub(crate) fn is_about_the_request(cause: Cause) -> bool {
    matches!(cause.group(), CauseGroup::Spec | CauseGroup::Account | CauseGroup::Cloud)
}

/// Whether an innermost error only says that Gardener's own wait ran out before the work did.
pub(crate) fn is_merely_slow(error: &str) -> bool {
    static STILL_WAITING: Expression = LazyLock::new(|| {
        ascii(concat!(
            "extension state is not succeeded but (?:Processing|Pending)|observed generation outdated",
            "|is not yet picked up by|did not record a last operation yet|is still present$",
            "|extension (?:is not reconciled yet|operation has not been updated yet)|is still progressing$",
            r"|^Waiting until (?:machines are available|all old machines are drained|\d+ old machines are updated",
            "|all machines have been hibernated)|at least one unwanted machine deployment .{1,200} still exists",
            "|^waiting (?:for the machine-controller-manager to create|until the following machine resources)",
            "|worker status machineDeployments has not been updated",
        ))
    });
    STILL_WAITING.is_match(error.as_bytes())
}

/// The diagnosis of an error that no rule knows.
pub fn unclassified(error: &str) -> Diagnosis {
    unclassified_with(innermost(error))
}

/// The summary quotes the evidence, because a condition's message has none beside it.
pub(crate) fn unclassified_with(evidence: String) -> Diagnosis {
    let summary = match sanitize(&evidence, 200).trim_end_matches('.') {
        "" => "Something failed without saying why.".to_owned(),
        quote => format!("No rule knows this error: {quote}."),
    };
    diagnosis(Cause::Unclassified, "unclassified", &summary).with_evidence(evidence)
}
