//! The bootstrapper's manifests, and where each object goes.

use serde_json::{Value, json};
use trellis_api::keys::MANIFESTS_HASH;
use trellis_lifecycle::{Bootstrapper, stored_hash};

const DEFAULT_NAMESPACE: &str = "default";

#[derive(Debug)]
pub(crate) struct Manifests {
    /// In the order in which they are applied.
    pub(super) objects: Vec<Value>,
    pub(super) hash: String,
    has_deployment: bool,
}

impl Manifests {
    /// An error completes a sentence about the file, and never quotes it, as it may hold a Secret.
    pub(super) fn parse(text: &str, names: &Bootstrapper) -> Result<Self, String> {
        // Kubernetes reads YAML 1.1, in which a `defaultMode` of 0644 is octal.
        let options = serde_saphyr::options! { legacy_octal_numbers: true };
        let documents: Vec<Value> = serde_saphyr::from_multiple_with_options(text, options)
            .map_err(|error| match error.location() {
                Some(place) => format!("is not YAML at line {}", place.line()),
                None => "is not YAML".to_owned(),
            })?;
        let mut objects = Vec::new();
        for (document, number) in documents.into_iter().filter(|it| !it.is_null()).zip(1..) {
            let items = document["items"].as_array().filter(|_| document["kind"] == "List");
            for object in items.cloned().unwrap_or_else(|| vec![document]) {
                let lacks = |path: &&str| {
                    object.pointer(path).and_then(Value::as_str).is_none_or(str::is_empty)
                };
                if let Some(path) =
                    ["/apiVersion", "/kind", "/metadata/name"].into_iter().find(lacks)
                {
                    let field = path[1..].replace('/', ".");
                    return Err(format!("has no {field} in its document {number}"));
                }
                objects.push(object);
            }
        }

        let hash = stored_hash(json!(objects));
        let position = objects.iter().position(|object| {
            object["kind"] == "Deployment"
                && object["metadata"]["name"] == *names.deployment
                && namespace(object) == names.namespace
        });
        // The Deployment tells what is installed, so it goes last: an installation that is cut
        // short must not look complete.
        if let Some(mut deployment) = position.map(|position| objects.remove(position)) {
            let annotations = json!({"metadata": {"annotations": {MANIFESTS_HASH: hash}}});
            json_patch::merge(&mut deployment, &annotations);
            objects.push(deployment);
        }
        Ok(Self { objects, hash, has_deployment: position.is_some() })
    }

    pub(super) fn deployment(&self) -> Option<&Value> {
        self.objects.last().filter(|_| self.has_deployment)
    }
}

fn namespace(object: &Value) -> &str {
    object["metadata"]["namespace"]
        .as_str()
        .filter(|it| !it.is_empty())
        .unwrap_or(DEFAULT_NAMESPACE)
}

/// Where a server lists the resources of the object's group and version.
pub(super) fn group_path(object: &Value) -> String {
    let version = object["apiVersion"].as_str().unwrap_or_default();
    format!("/{}/{version}", if version.contains('/') { "apis" } else { "api" })
}

/// The object's collection among the `served` resources, and the object as it belongs there.
pub(super) fn place(object: &Value, served: &Value) -> Option<(String, Value)> {
    let resource = served["resources"].as_array()?.iter().find(|resource| {
        resource["kind"] == object["kind"]
            && resource["name"].as_str().is_some_and(|name| !name.contains('/'))
    })?;
    let namespace = (resource["namespaced"] == true).then(|| namespace(object));
    let scope = namespace.map(|name| format!("/namespaces/{name}")).unwrap_or_default();
    let mut placed = object.clone();
    json_patch::merge(&mut placed, &json!({"metadata": {"namespace": namespace}}));
    Some((format!("{}{scope}/{}", group_path(object), resource["name"].as_str()?), placed))
}

#[cfg(test)]
pub(super) mod tests {
    use trellis_lifecycle::Copied;

    use super::*;
    use crate::setup::steps::name;

    pub(crate) fn parse(text: &str) -> Result<Manifests, String> {
        let names = Bootstrapper {
            manifests: "manifests".into(),
            config: Copied { source: "config".into(), target: "config".into() },
            pull_secret: None,
            trust_bundle: None,
            namespace: "default".into(),
            deployment: "manager".into(),
        };
        Manifests::parse(text, &names)
    }

    #[test]
    fn documents_are_read_as_kubernetes_reads_them_and_the_deployment_goes_last() {
        let text = "---\r\n\
            {apiVersion: apps/v1, kind: Deployment, metadata: {name: manager}, mode: 0644}\r\n\
            ---\n# nothing\n---\n\
            apiVersion: v1\nkind: ConfigMap\nmetadata: {name: pem}\ndata:\n  ca: |\n    -----BEGIN\n    ---\n\
            ---\n\
            {kind: List, items: [{apiVersion: apps/v1, kind: Deployment, metadata: {name: other}}]}\n";
        let manifests = parse(text).unwrap();
        assert_eq!(Vec::from_iter(manifests.objects.iter().map(name)), ["pem", "other", "manager"]);
        assert_eq!(manifests.objects[0]["data"]["ca"], "-----BEGIN\n---\n");
        assert_eq!(manifests.deployment().unwrap()["mode"], 420);
    }

    #[test]
    fn a_fault_is_placed_and_not_quoted() {
        let cases = [
            ("kind: Secret\nstringData: {password: hunter2]\n", "is not YAML at line 2"),
            (
                "{apiVersion: v1, kind: Pod, metadata: {name: a}}\n---\nhunter2",
                "has no apiVersion in its document 2",
            ),
            ("{apiVersion: v1, kind: Pod, metadata: 7}", "has no metadata.name in its document 1"),
        ];
        for (text, fault) in cases {
            assert_eq!(parse(text).unwrap_err(), fault);
        }
    }

    #[test]
    fn the_server_says_where_an_object_goes() {
        let served = json!({"resources": [
            {"kind": "Mouse", "name": "mice/status", "namespaced": true},
            {"kind": "Mouse", "name": "mice", "namespaced": true},
            {"kind": "Moon", "name": "moons", "namespaced": false},
        ]});
        let place = |kind, namespace: Option<&str>| {
            let object = json!({"apiVersion": "a.io/v1", "kind": kind, "metadata": {"namespace": namespace}});
            place(&object, &served).map(|(path, object)| (path, object["metadata"].clone()))
        };
        let in_default =
            ("/apis/a.io/v1/namespaces/default/mice".into(), json!({"namespace": "default"}));
        assert_eq!(place("Mouse", None), Some(in_default));
        assert_eq!(place("Moon", Some("b")), Some(("/apis/a.io/v1/moons".into(), json!({}))));
        assert_eq!(place("Sun", None), None);
    }
}
