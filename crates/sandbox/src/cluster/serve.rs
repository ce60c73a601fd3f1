//! The HTTP API of an in-memory cluster.

use serde_json::{Value, json};

use super::deployment;
use super::state::State;
use super::store::Store;
use crate::api::{APPLY_PATCH, MERGE_PATCH, plural};
use crate::wire::{Call, Reply, Target};
use crate::{ApiError, Json};

#[derive(Clone, Copy)]
struct Kind<'a> {
    api_version: &'a str,
    name: &'a str,
    namespaced: bool,
}

const RBAC: &str = "rbac.authorization.k8s.io/v1";
const OIDC: &str = "authentication.gardener.cloud/v1alpha1";
const CRDS: &str = "apiextensions.k8s.io/v1";
const APPS: &str = "apps/v1";
const CERTIFICATES: &str = "certificates.k8s.io/v1beta1";

const KINDS: [Kind; 11] = [
    Kind { api_version: "v1", name: "Namespace", namespaced: false },
    Kind { api_version: "v1", name: "Node", namespaced: false },
    Kind { api_version: "v1", name: "Pod", namespaced: true },
    Kind { api_version: "v1", name: "ConfigMap", namespaced: true },
    Kind { api_version: "v1", name: "Secret", namespaced: true },
    Kind { api_version: "v1", name: "ServiceAccount", namespaced: true },
    Kind { api_version: APPS, name: "Deployment", namespaced: true },
    Kind { api_version: CERTIFICATES, name: "ClusterTrustBundle", namespaced: false },
    Kind { api_version: RBAC, name: "ClusterRoleBinding", namespaced: false },
    Kind { api_version: OIDC, name: "OpenIDConnect", namespaced: false },
    Kind { api_version: CRDS, name: "CustomResourceDefinition", namespaced: false },
];

pub(super) fn answer(state: &mut State, call: &Call) -> Result<Reply, ApiError> {
    if !call.certificate.as_ref().is_some_and(|certificate| state.authenticates(certificate)) {
        return Err(ApiError::new(401, "Unauthorized", "Unauthorized"));
    }
    let path = call.uri.path().trim_end_matches('/');
    if matches!(path, "/readyz" | "/livez" | "/healthz") {
        return Ok(match &state.failing_check {
            None => Reply::new(200, "text/plain", "ok"),
            Some(check) => {
                let report = format!(
                    "[+]ping ok\n[-]{check} failed: reason withheld\nreadyz check failed\n"
                );
                Reply::new(500, "text/plain", report)
            }
        });
    }
    let resource = call.target.resource.trim_end_matches("/status");
    let crd = format!("{resource}.{}", call.target.group);
    let crd = state.store.get("customresourcedefinitions", "", &crd).unwrap_or_default();
    let custom = Kind {
        api_version: &format!("{}/{}", crd.text("spec.group"), crd.text("spec.versions.0.name")),
        name: crd.text("spec.names.kind"),
        namespaced: crd.at("spec.scope") == "Namespaced",
    };
    let served = |kind: &Kind| {
        plural(kind.name) == resource && path.contains(&format!("/{}/", kind.api_version))
    };
    match (KINDS.into_iter().chain([custom]).find(served), discovery(path, &state.version)) {
        (Some(kind), _) => operate(&mut state.store, &kind, call),
        (None, Some(document)) => Ok(Reply::json(200, &document)),
        (None, None) => {
            Err(ApiError::new(404, "NotFound", "the server could not find the requested resource"))
        }
    }
}

fn discovery(path: &str, version: &str) -> Option<Value> {
    Some(match path {
        "/version" => {
            let mut parts = version.split('.');
            json!({
                "major": parts.next(), "minor": parts.next(), "gitVersion": format!("v{version}"),
                "gitCommit": "", "gitTreeState": "clean", "buildDate": "1970-01-01T00:00:00Z",
                "goVersion": "", "compiler": "gc", "platform": "linux/amd64",
            })
        }
        "/api" => {
            json!({"kind": "APIVersions", "versions": ["v1"], "serverAddressByClientCIDRs": []})
        }
        "/apis" => {
            let groups = [RBAC, OIDC, CRDS, APPS, CERTIFICATES].map(|api_version| {
                let (name, version) = api_version.split_once('/').unwrap_or_default();
                let version = json!({"groupVersion": api_version, "version": version});
                json!({"name": name, "versions": [version], "preferredVersion": version})
            });
            json!({"kind": "APIGroupList", "apiVersion": "v1", "groups": groups})
        }
        _ => {
            let api_version = path.strip_prefix("/apis/").or(path.strip_prefix("/api/"))?;
            let kinds = KINDS.iter().filter(|kind| kind.api_version == api_version);
            let resources = kinds.map(|kind| {
                json!({
                    "name": plural(kind.name), "singularName": kind.name.to_lowercase(),
                    "kind": kind.name, "namespaced": kind.namespaced,
                    "verbs": ["create", "delete", "get", "list", "patch", "update"],
                })
            });
            let resources = Some(resources.collect::<Vec<_>>()).filter(|all| !all.is_empty())?;
            json!({"kind": "APIResourceList", "groupVersion": api_version, "resources": resources})
        }
    })
}

fn operate(store: &mut Store, kind: &Kind, call: &Call) -> Result<Reply, ApiError> {
    let Target { verb, namespace, resource, name, .. } = &call.target;
    let (resource, subresource) = resource.split_once('/').unwrap_or((resource, ""));
    let live =
        store.get(resource, namespace, name).ok_or_else(|| ApiError::not_found(resource, name));
    let object = match *verb {
        "get" => live?,
        "list" => list(store, kind, call),
        "create" => return create(store, kind, call).map(|created| Reply::json(201, &created)),
        "update" if subresource == "status" => {
            let (live, sent) = (live?, call.object()?);
            let mut changed = live.clone();
            for path in ["status", "metadata.resourceVersion"] {
                changed.set(path, sent.at(path).clone());
            }
            replace(store, call, &live, changed)?
        }
        "update" => replace(store, call, &live?, call.object()?)?,
        "patch" if call.content_type() == MERGE_PATCH => {
            let live = live?;
            let mut patched = live.clone();
            json_patch::merge(&mut patched, &call.object()?);
            replace(store, call, &live, patched)?
        }
        // With one field manager, an apply comes to a create or an update.
        "patch" if call.content_type() == APPLY_PATCH => {
            let generation = live.as_ref().map_or(0, |live| live.number("metadata.generation"));
            let applied = match live {
                Ok(live) => replace(store, call, &live, call.object()?)?,
                Err(_) => create(store, kind, call)?,
            };
            match kind.name {
                "Deployment" => deployment::roll_out(store, applied, generation + 1),
                _ => applied,
            }
        }
        "delete" => {
            store.remove(resource, namespace, name);
            live?
        }
        _ => {
            let message = format!("a simulated cluster does not serve this kind of {verb}");
            return Err(ApiError::new(405, "MethodNotAllowed", message));
        }
    };
    Ok(Reply::json(200, &object))
}

fn list(store: &Store, kind: &Kind, call: &Call) -> Value {
    let [labels, fields] =
        ["labelSelector", "fieldSelector"].map(|name| call.parameter(name).unwrap_or_default());
    let mut items = store.list(&call.target.resource, &call.target.namespace);
    items.retain(|item| {
        selects(&labels, |key| item.at("metadata.labels")[key].as_str())
            && selects(&fields, |path| Some(item.text(path)))
    });
    json!({
        "apiVersion": kind.api_version,
        "kind": format!("{}List", kind.name),
        "metadata": {"resourceVersion": store.revision()},
        "items": items,
    })
}

/// Judges a selector of `a=b`, `a!=b`, `a` and `!a` terms.
fn selects<'a>(selector: &str, lookup: impl Fn(&str) -> Option<&'a str>) -> bool {
    selector.split(',').filter(|term| !term.is_empty()).all(|term| {
        if let Some((key, value)) = term.split_once("!=") {
            lookup(key) != Some(value)
        } else if let Some((key, value)) = term.split_once('=') {
            lookup(key) == Some(value.trim_start_matches('='))
        } else if let Some(key) = term.strip_prefix('!') {
            lookup(key).is_none()
        } else {
            lookup(term).is_some()
        }
    })
}

fn create(store: &mut Store, kind: &Kind, call: &Call) -> Result<Value, ApiError> {
    let Target { namespace, resource, .. } = &call.target;
    let mut object = call.object()?;
    object.set("apiVersion", kind.api_version);
    object.set("kind", kind.name);
    if kind.namespaced {
        store
            .get("namespaces", "", namespace)
            .ok_or(ApiError::not_found("namespaces", namespace))?;
        object.set("metadata.namespace", namespace.as_str());
    }
    let name = match (object.name(), object.text("metadata.generateName")) {
        ("", "") => return Err(ApiError::new(422, "Invalid", "name or generateName is required")),
        ("", prefix) => format!("{prefix}{:05x}", fastrand::u32(..1 << 20)),
        (name, _) => name.to_owned(),
    };
    if store.get(resource, namespace, &name).is_some() {
        let message = format!("{resource} {name:?} already exists");
        return Err(ApiError::new(409, "AlreadyExists", message).about(resource, &name));
    }
    object.set("metadata.name", name);
    Ok(store.put(object))
}

fn replace(
    store: &mut Store,
    call: &Call,
    live: &Value,
    mut new: Value,
) -> Result<Value, ApiError> {
    let version = "metadata.resourceVersion";
    if new.has(version) && new.at(version) != live.at(version) {
        return Err(ApiError::conflict(&call.target.resource, live.name()));
    }
    let fixed =
        ["metadata.name", "metadata.namespace", "metadata.uid", "metadata.creationTimestamp"];
    for path in fixed.into_iter().chain(["apiVersion", "kind"]).filter(|path| live.has(path)) {
        new.set(path, live.at(path).clone());
    }
    Ok(store.put(new))
}
