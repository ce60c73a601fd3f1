//! Telling a Runtime from the one that last wrote its Shoot.
//!
//! A restore from a backup changes the UID and resets the generation. A restore of etcd keeps the
//! UID, and reuses generations. So specs are compared by a hash of their content.

use ring::digest::{SHA256, digest};
use serde_json::{Value, json};
use trellis_api::gardener::Shoot;
use trellis_api::{Binding, Runtime, keys};

use super::annotations::runtime_generation;

/// The value of the `spec-hash` annotation. It is stored, so its definition must not change.
pub(crate) fn spec_hash(runtime: &Runtime) -> String {
    format!("{}/{}", runtime.metadata.generation.unwrap_or(1), content_hash(runtime))
}

fn content_hash(runtime: &Runtime) -> String {
    stored_hash(json!(runtime.spec))
}

/// A hash that every release computes alike.
pub fn stored_hash(mut content: Value) -> String {
    content.sort_all_objects();
    drop_nulls(&mut content);
    let hash = digest(&SHA256, content.to_string().as_bytes());
    hash.as_ref()[..12].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Keeps the hash the same when a later release adds a field.
fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(members) => members.retain(|_, member| {
            drop_nulls(member);
            !member.is_null()
        }),
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

/// Whether the Shoot was last written with this Runtime's spec. `None` if no hash was recorded for
/// that write: KIM and the first release update only the generation.
pub(crate) fn has_spec(
    shoot: &Shoot,
    runtime: &Runtime,
    binding: Option<&Binding>,
) -> Option<bool> {
    let recorded = [
        shoot.annotation(keys::shoot::SPEC_HASH),
        binding.and_then(|binding| binding.spec_hash.as_deref()),
    ];
    let mut recorded = recorded.into_iter().filter_map(|value| value?.split_once('/'));
    let written = runtime_generation(shoot)?;
    let (_, hash) = recorded.find(|(generation, _)| generation.parse() == Ok(written))?;
    Some(hash == content_hash(runtime))
}

/// Identifies the latest write of a Runtime's spec to the Shoot.
pub(crate) fn last_write(shoot: &Shoot) -> String {
    use keys::shoot::{RUNTIME_GENERATION, RUNTIME_UID, SPEC_HASH};
    [RUNTIME_UID, RUNTIME_GENERATION, SPEC_HASH]
        .map(|key| shoot.annotation(key).unwrap_or_default())
        .join(",")
}

/// Whether writing this Runtime's spec would leave [`last_write`] as it is.
pub(crate) fn is_last_write(shoot: &Shoot, runtime: &Runtime) -> bool {
    shoot.annotation(keys::shoot::RUNTIME_UID) == runtime.metadata.uid.as_deref()
        && runtime_generation(shoot) == runtime.metadata.generation
        && shoot.annotation(keys::shoot::SPEC_HASH) == Some(&spec_hash(runtime))
}

/// Whether the binding says that its Runtime was restored, and has not written the Shoot since.
pub(crate) fn is_recorded(shoot: &Shoot, runtime: &Runtime, binding: Option<&Binding>) -> bool {
    binding.is_some_and(|binding| {
        binding.runtime_uid == runtime.metadata.uid
            && binding.restored_over.as_ref().is_some_and(|over| *over == last_write(shoot))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hash_is_a_stored_format() {
        let spec = json!({"shoot": {"region": "eu", "name": "a", "provider": {"type": "aws"}}});
        let runtime = Runtime::new("a", serde_json::from_value(spec).unwrap());
        assert_eq!(spec_hash(&runtime), "1/2873eb351f5c31b6c13e2bb3");
    }
}
