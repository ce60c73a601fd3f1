//! Conditions of both styles, as one list.

use serde_json::Value;
use trellis_api::Timestamp;

use crate::json::Json;

/// The API allows 32 in each style.
const MAX_CONDITIONS: usize = 64;
const MAX_MESSAGE_BYTES: usize = 16 * 1024;

/// The only conditions that are kept while they are met. Most objects are healthy, and stay small.
const MILESTONES: [&str; 11] = [
    "Ready",
    "Available",
    "InfrastructureReady",
    "BootstrapReady",
    "BootstrapConfigReady",
    "ControlPlaneInitialized",
    "ControlPlaneAvailable",
    "NodeHealthy",
    "RemoteConnectionProbe",
    "Remediating",
    "ReplicasReady",
];

/// How the types end that report a fault when they are true.
const FAULTS: [&str; 9] = [
    "Pressure",
    "Degraded",
    "Stalled",
    "Failed",
    "Failure",
    "Error",
    "Exceeded",
    "Unhealthy",
    "Unavailable",
];

#[derive(Clone, Debug)]
pub(super) struct Condition {
    pub(super) type_: Box<str>,
    pub(super) state: ConditionState,
    /// Only the old style has one.
    pub(super) severity: Option<Severity>,
    pub(super) reason: Box<str>,
    pub(super) message: Box<str>,
    pub(super) since: Option<Timestamp>,
}

/// A condition's status, with its polarity taken out.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum ConditionState {
    Met,
    Unmet,
    Unknown,
    /// One that is false at rest, such as `Deleting` or `ScalingUp`, is true.
    Active,
}

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(super) enum Severity {
    Info,
    Warning,
    Error,
}

impl Condition {
    fn from_json(value: &Value) -> Self {
        let type_ = value.text("type");
        // Unquoted, YAML makes a Boolean of it.
        let status = value["status"].as_bool().or(match value.text("status") {
            "True" => Some(true),
            "False" => Some(false),
            _ => None,
        });
        let is_activity = matches!(type_, "Paused" | "RollingOut" | "ScalingUp" | "ScalingDown")
            || (type_.ends_with("ing") && !type_.ends_with("Running"));
        let is_fault = FAULTS.iter().any(|ending| type_.ends_with(ending));
        let severity = match value.text("severity") {
            "Info" => Some(Severity::Info),
            "Warning" => Some(Severity::Warning),
            "Error" => Some(Severity::Error),
            _ => None,
        };
        let state = match status {
            // Old conditions are good when true, whatever their names.
            Some(false) if severity > Some(Severity::Info) => ConditionState::Unmet,
            Some(true) if is_activity => ConditionState::Active,
            _ if is_activity => ConditionState::Met,
            Some(status) if status == is_fault => ConditionState::Unmet,
            Some(_) => ConditionState::Met,
            None => ConditionState::Unknown,
        };
        let text =
            |key| if state == ConditionState::Met { "".into() } else { bounded(value.text(key)) };
        Self {
            type_: type_.into(),
            state,
            severity,
            reason: text("reason"),
            message: text("message"),
            since: value.time("lastTransitionTime"),
        }
    }

    pub(super) fn is_met(&self) -> bool {
        self.state == ConditionState::Met
    }

    /// Whether it is a first placeholder, and its controller has since reported in the old style
    /// alone. A control plane does so for an external etcd.
    fn is_abandoned_for(&self, old: &Self) -> bool {
        self.type_ == old.type_
            && self.state == ConditionState::Unknown
            && self.message.starts_with("Waiting")
            && old.is_met()
            && old.since > self.since
    }

    /// As `kubectl` users know it from a table, which is also what the rules expect.
    pub(super) fn line(&self) -> String {
        let is_fault = FAULTS.iter().any(|ending| self.type_.ends_with(ending));
        let status = match self.state {
            ConditionState::Unknown => "Unknown",
            ConditionState::Unmet if !is_fault => "False",
            _ => "True",
        };
        let Self { type_, reason, message, .. } = self;
        format!("{type_} {status} {reason}: {message}").trim_end_matches([':', ' ']).to_owned()
    }
}

/// The conditions of an object that matter, the new style first, and when any last changed.
pub(super) fn conditions(object: &Value) -> (Box<[Condition]>, Option<Timestamp>) {
    let lists =
        ["status.v1beta2.conditions", "status.conditions", "status.deprecated.v1beta1.conditions"];
    let mut all: Vec<Condition> = Vec::new();
    for value in lists.iter().flat_map(|path| object.items(path).iter().take(MAX_CONDITIONS)) {
        let condition = Condition::from_json(value);
        all.retain(|newer| !newer.is_abandoned_for(&condition));
        // Where the styles disagree, the new one is the one that controllers keep up.
        if !all
            .iter()
            .any(|newer| newer.type_ == condition.type_ && (newer.is_met() || condition.is_met()))
        {
            all.push(condition);
        }
    }
    let changed = all.iter().filter_map(|condition| condition.since).max();
    all.retain(|condition| !condition.is_met() || MILESTONES.contains(&&*condition.type_));
    (all.into(), changed)
}

pub(super) fn bounded(text: &str) -> Box<str> {
    text[..text.floor_char_boundary(MAX_MESSAGE_BYTES)].into()
}
