//! Gardener's rules for `metadata.generation`.
//!
//! The store raises a custom resource's generation on every spec change and on nothing else, and
//! no client can set it. Where Gardener would count otherwise, the stored Shoot carries the
//! difference in an annotation, which is folded into the generation on the way out.

use std::collections::BTreeMap;

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use super::shoot::is_deleting;
use super::spelling::{self, Spellings};
use crate::Json;
use crate::wire::{Body, Reply};

const OFFSET: &str = "sandbox.trellis/generation-offset";
const OPERATION: &str = "gardener.cloud/operation";
const NEEDS_RETRY: &str = "maintenance.shoot.gardener.cloud/needs-retry-operation";
pub(super) const FORCE_DELETION: &str = "confirmation.gardener.cloud/force-deletion";

/// Prepares `new` to be written over the Shoot as it is `stored`, with the generation that
/// Gardener would give it. `old` is that Shoot as clients see it, and `spec_changed` whether
/// Gardener would see a change.
pub(super) fn advance(new: &mut Value, old: &Value, stored: &Value, spec_changed: bool) {
    let wanted = old.number("metadata.generation") + i64::from(rises(new, old, spec_changed));
    let counted = stored.number("metadata.generation") + i64::from(new["spec"] != stored["spec"]);
    conceal(new, wanted, counted);
}

/// Also strips an operation annotation that is honoured.
fn rises(new: &mut Value, old: &Value, spec_changed: bool) -> bool {
    let failed = old.at("status.lastOperation.state") == "Failed";
    if spec_changed {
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

/// A stored Shoot as clients see it.
pub(super) fn revealed(mut shoot: Value) -> Value {
    if let Some(offset) = shoot.annotation(OFFSET).and_then(|text| text.parse::<i64>().ok()) {
        let generation = shoot.number("metadata.generation").saturating_add(offset);
        shoot.set("metadata.generation", generation);
    }
    shoot.unset("metadata.annotations", OFFSET);
    shoot.unset("metadata.annotations", spelling::ANNOTATION);
    shoot
}

/// Works on the text of a Shoot, a list, a table or a watch event.
fn reveal(text: &str) -> serde_json::Result<Box<RawValue>> {
    let mut document: BTreeMap<String, Box<RawValue>> = serde_json::from_str(text)?;
    if let Some(object) = document.get_mut("object") {
        *object = reveal(object.get())?;
    } else if let Some((_, list)) =
        document.iter_mut().find(|(key, _)| matches!(key.as_str(), "items" | "rows"))
    {
        let items: Vec<&RawValue> = serde_json::from_str(list.get())?;
        let items: Vec<_> =
            items.iter().map(|item| reveal(item.get())).collect::<Result<_, _>>()?;
        *list = to_raw_value(&items)?;
    } else {
        let shoot: Value = serde_json::from_str(text)?;
        return RawValue::from_string(Spellings::stored(&shoot).write(&revealed(shoot)));
    }
    to_raw_value(&document)
}

/// An answer as clients should see it. What has neither annotation passes without being parsed.
pub(super) fn reveal_reply(reply: Reply) -> Reply {
    fn rewrite(text: Bytes) -> Bytes {
        let has = |annotation: &str| memchr::memmem::find(&text, annotation.as_bytes()).is_some();
        let annotated = (has(OFFSET) || has(spelling::ANNOTATION)).then_some(&text);
        match annotated.and_then(|text| reveal(str::from_utf8(text).ok()?).ok()) {
            Some(document) => format!("{document}\n").into(),
            None => text,
        }
    }
    let body = match reply.body {
        Body::Whole(text) => Body::Whole(rewrite(text)),
        Body::Events(events) => Body::Events(events.map_ok(rewrite).boxed()),
    };
    Reply { body, ..reply }
}
