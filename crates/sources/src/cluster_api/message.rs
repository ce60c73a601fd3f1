//! What a condition's or an Event's text means. New conditions have no severity, and a normal
//! create is full of false ones, so the words and the time decide.

use trellis_api::{Cause, CauseGroup, Diagnosis, SignedDuration};
use trellis_diagnose::{Catalogue, unclassified};

use super::condition::{Condition, ConditionState, Severity};
use super::finding::{GRACE, NODE_GRACE, is_vague};
use super::object::{GROUP, Object};

/// How sure it is that a text reports a failure, the least first.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(super) enum Tone {
    /// It tells of work under way, or of waiting for another object.
    Waiting,
    /// Only a rule can tell.
    Unstated,
    /// It speaks of a failure, which may pass.
    Failing,
    /// Its controller calls it an error.
    Error,
}

const FAILURE_WORDS: [&str; 12] = [
    "fail",
    "error",
    "unable to",
    "cannot",
    "can't",
    "could not",
    "couldn't",
    "invalid",
    "denied",
    "forbidden",
    "refused",
    "rejected",
];

pub(super) fn speaks_of_failure(text: &str) -> bool {
    // Failure domains are zones.
    let text = text.to_ascii_lowercase().replace("failure domain", "").replace("failuredomain", "");
    FAILURE_WORDS.iter().any(|word| text.contains(word))
}

pub(super) fn tone(condition: &Condition) -> Tone {
    let Condition { reason, message, severity, state, .. } = condition;
    // A MachineSet calls it a failed preflight check when it waits for the control plane.
    let awaits_control_plane =
        message.contains("ControlPlaneIsStable") && !message.to_ascii_lowercase().contains("skew");
    let is_waiting = *severity == Some(Severity::Info)
        || *state == ConditionState::Active
        || reason.starts_with("Waiting")
        || reason.ends_with("ing")
        || message.trim_start_matches(['*', ' ']).starts_with("Waiting");
    match (speaks_of_failure(message), is_waiting) {
        _ if awaits_control_plane => Tone::Waiting,
        (true, true) => Tone::Unstated,
        (false, true) if *severity != Some(Severity::Error) || message.starts_with("Waiting") => {
            Tone::Waiting
        }
        _ if *severity == Some(Severity::Error) => Tone::Error,
        // The check could not be made, which is no finding about the cluster.
        _ if *state == ConditionState::Unknown && reason.contains("Inspection") => Tone::Unstated,
        (says_so, _) if says_so || speaks_of_failure(reason) => Tone::Failing,
        _ => Tone::Unstated,
    }
}

/// The leading diagnosis that a rule makes of a text on `object`.
pub(super) fn by_rule(catalogue: &Catalogue, object: &Object, text: &str) -> Option<Diagnosis> {
    // A rule blames the cloud controller for this line, which every machine shows while it boots.
    let lines = text.lines().filter(|line| !line.contains("Waiting for a Node with"));
    let text = lines.collect::<Vec<_>>().join("\n");
    // The first line keeps out the rules of other clouds and other cluster managers.
    let found = catalogue.diagnose_text(&format!("{} {GROUP}\n\n{text}", object.id.kind));
    let is_ours =
        |it: &Diagnosis| !matches!(it.cause.group(), CauseGroup::Gardener | CauseGroup::Ownership);
    found.into_iter().find(is_ours)
}

/// The diagnosis of a text that names a cause, or that at least reports a failure.
pub(super) fn diagnose(
    catalogue: &Catalogue,
    object: &Object,
    text: &str,
    tone: Tone,
) -> Option<Diagnosis> {
    let known = by_rule(catalogue, object, text).filter(|it| !is_vague(it.cause));
    known.or_else(|| (tone >= Tone::Failing).then(|| unclassified(text)))
}

/// How long a cause must last before it counts.
pub(super) fn grace(cause: Cause, tone: Tone) -> SignedDuration {
    use Cause::*;
    match cause {
        // Clouds are eventually consistent, and release what was deleted with a delay.
        CloudResourceMissing | NameConflict | Unclassified if tone == Tone::Error => {
            SignedDuration::ZERO
        }
        CloudResourceMissing | NameConflict | DependencyBlocking => GRACE,
        CapacityUnavailable | BootstrapFailed | NodeJoinTimeout | DiskFull | OutOfMemory => {
            SignedDuration::ZERO
        }
        NetworkPluginNotReady | CloudControllerMissing => NODE_GRACE,
        _ if matches!(cause.group(), CauseGroup::Spec | CauseGroup::Account) => {
            SignedDuration::ZERO
        }
        _ => GRACE,
    }
}
