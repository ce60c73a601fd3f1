//! Gardener's rules for `metadata.generation`.
//!
//! The store raises a custom resource's generation on every spec change and on nothing else, and
//! no client can set it. Where Gardener would count otherwise, the stored Shoot carries the
//! difference in an annotation, which is folded into the generation on the way out.

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt};
use serde_json::Value;

use super::shoot::is_deleting;
use crate::Json;
use crate::wire::{Body, Reply};

const OFFSET: &str = "sandbox.trellis/generation-offset";
const OPERATION: &str = "gardener.cloud/operation";
const NEEDS_RETRY: &str = "maintenance.shoot.gardener.cloud/needs-retry-operation";
pub(super) const FORCE_DELETION: &str = "confirmation.gardener.cloud/force-deletion";

/// Prepares `new` to be written over the Shoot as it is `stored`, with the generation that
/// Gardener would give it. `old` is that Shoot as clients see it.
pub(super) fn advance(new: &mut Value, old: &Value, stored: &Value) {
    let wanted = old.number("metadata.generation") + i64::from(rises(new, old));
    let counted = stored.number("metadata.generation") + i64::from(new["spec"] != stored["spec"]);
    conceal(new, wanted, counted);
}

/// Also strips an operation annotation that is honoured.
fn rises(new: &mut Value, old: &Value) -> bool {
    let failed = old.at("status.lastOperation.state") == "Failed";
    if new["spec"] != old["spec"] {
        let hibernates = |shoot: &Value| shoot.at("spec.hibernation.enabled") == true;
        let confined = new.at("spec.maintenance.confineSpecUpdateRollout") == true;
        if !confined || hibernates(new) != hibernates(old) {
            return true;
        }
        if failed {
            new.annotate(NEEDS_RETRY, "true");
        }
    }
    let honoured = match new.annotation(OPERATION) {
        Some("retry") => failed,
        Some("reconcile") => !failed && old.has("status.lastOperation"),
        // The maintenance controller would take this one a moment later, and end with the above.
        Some("maintain") => !failed || new.annotation(NEEDS_RETRY).is_some(),
        _ => false,
    };
    if honoured {
        new.unset("metadata.annotations", OPERATION);
        new.unset("metadata.annotations", NEEDS_RETRY);
    }
    honoured
        || (is_deleting(old) && new.annotation(FORCE_DELETION) != old.annotation(FORCE_DELETION))
}

/// Makes clients see the generation `wanted` where the store has `counted`.
pub(super) fn conceal(shoot: &mut Value, wanted: i64, counted: i64) {
    match wanted - counted {
        0 => shoot.unset("metadata.annotations", OFFSET),
        offset => shoot.annotate(OFFSET, &offset.to_string()),
    }
}

pub(super) fn revealed(mut shoot: Value) -> Value {
    reveal(&mut shoot);
    shoot
}

/// Works on a Shoot, a list, a table or a watch event.
fn reveal(document: &mut Value) {
    if let Some(offset) = document.annotation(OFFSET).and_then(|text| text.parse::<i64>().ok()) {
        let generation = document.number("metadata.generation").saturating_add(offset);
        document.set("metadata.generation", generation);
        document.unset("metadata.annotations", OFFSET);
    }
    for key in ["object", "items", "rows"] {
        match document.get_mut(key) {
            Some(Value::Array(items)) => items.iter_mut().for_each(reveal),
            Some(object) => reveal(object),
            None => {}
        }
    }
}

/// An answer as clients should see it. What carries no offset passes without being parsed.
pub(super) fn reveal_reply(reply: Reply) -> Reply {
    fn rewrite(text: Bytes) -> Bytes {
        let marked = memchr::memmem::find(&text, OFFSET.as_bytes());
        match marked.and_then(|_| serde_json::from_slice(&text).ok()) {
            Some(document) => format!("{}\n", revealed(document)).into(),
            None => text,
        }
    }
    let body = match reply.body {
        Body::Whole(text) => Body::Whole(rewrite(text)),
        Body::Events(events) => Body::Events(events.map_ok(rewrite).boxed()),
    };
    Reply { body, ..reply }
}
