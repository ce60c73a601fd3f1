//! Warning Events, in the form of either API.

use serde_json::Value;
use trellis_api::Timestamp;

use super::condition::bounded;
use super::object::{Object, Reference};
use crate::json::Json;

/// A warning about a custom resource.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Event {
    pub regarding: Reference,
    pub reason: Box<str>,
    /// As it was written: neither redacted nor fit for a terminal.
    pub message: Box<str>,
    pub last: Option<Timestamp>,
    pub(super) first: Option<Timestamp>,
    pub(super) namespace: Box<str>,
    pub(super) name: Box<str>,
    pub(super) revision: u64,
    /// That of the object that it is about.
    uid: Box<str>,
}

impl Event {
    pub(super) fn from_json(value: &Value, revision: u64) -> Option<Self> {
        let regarding = value.get("involvedObject").or(value.get("regarding"))?;
        let time = |paths: &[&str]| paths.iter().find_map(|path| value.time(path));
        let first = time(&["firstTimestamp", "deprecatedFirstTimestamp", "eventTime"]);
        let last = time(&["series.lastObservedTime", "lastTimestamp", "deprecatedLastTimestamp"]);
        (value["type"] == "Warning").then_some(())?;
        Some(Self {
            regarding: Reference::new(regarding, regarding.text("name"))?,
            reason: bounded(value.text("reason")),
            message: bounded(value.first_text(&["message", "note"])),
            last: last.or(first),
            first: first.or(last),
            namespace: regarding["namespace"]
                .as_str()
                .unwrap_or(value.text("metadata.namespace"))
                .into(),
            name: value.text("metadata.name").into(),
            revision,
            uid: regarding.text("uid").into(),
        })
    }

    /// Whether it is about this object, and not about an earlier one of the same name.
    pub(super) fn is_about(&self, object: &Object) -> bool {
        if self.uid.is_empty() || object.uid.is_empty() {
            self.last >= object.created
        } else {
            self.uid == object.uid
        }
    }
}
