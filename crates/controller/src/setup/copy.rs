//! Copies, in a cluster, of objects of the control plane.

use serde_json::{Value, json};

use super::cluster::Cluster;
use super::steps::{delete, name};
use crate::request::{Failure, Kind, Request};

/// What is copied. An object has only some of these.
const CONTENT: [&str; 4] = ["data", "binaryData", "type", "spec"];
/// What cannot be changed in place.
const FIXED: [&str; 2] = ["/type", "/spec/signerName"];

pub(super) fn of(source: &Value, name: &str) -> Value {
    let mut copy = json!({"metadata": {"name": name}});
    for key in ["apiVersion", "kind"].into_iter().chain(CONTENT) {
        if let Some(value) = source.get(key) {
            copy[key] = value.clone();
        }
    }
    copy
}

/// Gives `live` the content of `wanted`.
pub(super) async fn write(
    (kind, namespace): (Kind, &str),
    wanted: &Value,
    live: Option<Value>,
    cluster: Cluster<'_>,
) -> Result<(), Failure> {
    for write in diff(kind, wanted, live) {
        let sent = cluster.send(write.in_namespace(namespace)).await;
        sent.map_err(|it| if kind == Kind::Secret { it.without_message() } else { it })?;
    }
    Ok(())
}

fn diff(kind: Kind, wanted: &Value, live: Option<Value>) -> Vec<Request> {
    let Some(mut live) = live else { return vec![kind.create(wanted)] };
    if CONTENT.iter().all(|key| live[key] == wanted[key]) {
        return Vec::new();
    }
    if live["immutable"] == true || FIXED.iter().any(|it| live.pointer(it) != wanted.pointer(it)) {
        return vec![delete(kind, &live), kind.create(wanted)];
    }
    if let Some(fields) = live.as_object_mut() {
        fields.retain(|key, _| !CONTENT.contains(&key.as_str()));
        fields
            .extend(CONTENT.iter().filter_map(|&key| Some((key.into(), wanted.get(key)?.clone()))));
    }
    vec![kind.update(name(wanted), &live)]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::request::Verb;

    #[test]
    fn a_copy_is_written_only_if_its_content_differs() {
        let source = json!({"kind": "Secret", "metadata": {"name": "a", "uid": "1"},
            "type": "Opaque", "data": {"key": "bmV3"}});
        let wanted = of(&source, "b");
        let cases = [
            (json!({"metadata": {"labels": {"theirs": "yes"}}}), &[][..]),
            (json!({"data": {"key": "b2xk"}}), &["update"]),
            (json!({"data": {"surplus": "b2xk"}}), &["update"]),
            (json!({"type": "kubernetes.io/basic-auth"}), &["delete", "create"]),
            (json!({"immutable": true, "data": null}), &["delete", "create"]),
        ];
        for (patch, verbs) in cases {
            let mut live = wanted.clone();
            json_patch::merge(&mut live, &patch);
            let writes = diff(Kind::Secret, &wanted, Some(live));
            assert_eq!(Vec::from_iter(writes.iter().map(|it| it.verb.label())), verbs, "{patch}");
            if let Some(Verb::Update(body) | Verb::Create(body)) = writes.last().map(|it| &it.verb)
            {
                assert_eq!(serde_json::from_str::<Value>(body).unwrap(), wanted, "{patch}");
            }
        }
    }
}
