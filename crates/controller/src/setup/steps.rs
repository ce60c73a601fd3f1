//! The steps of a cluster's set-up. Each is a read, and a pure diff of desired and live objects.
//!
//! What is new comes before what goes, and an object without our label is never touched.

use serde_json::{Value, json};
use trellis_api::keys::label;
use trellis_lifecycle::Stage;
use trellis_shoot::Setup;

use crate::request::{Kind, Request, Verb};

pub(super) const NAMESPACE: &str = "kyma-system";
const ADMIN_ROLE: &str = "cluster-admin";

pub(super) struct Step {
    /// Names the condition that reports it.
    pub(super) stage: Stage,
    /// Whether it runs even if the step before it failed.
    pub(super) independent: bool,
    /// The request for the live objects. `None` if the step does not apply.
    pub(super) read: fn(&Setup) -> Option<Request>,
    pub(super) diff: fn(&Setup, Vec<Value>) -> Result<Vec<Request>, NameTaken>,
}

/// An object of a name that is needed, which Trellis did not make.
#[derive(Debug)]
pub(super) struct NameTaken(pub(super) String);

pub(super) const STEPS: [Step; 4] = [
    Step {
        stage: Stage::Namespace,
        independent: false,
        read: |_| Some(Kind::Namespace.get(NAMESPACE)),
        diff: namespace,
    },
    Step {
        stage: Stage::Oidc,
        independent: false,
        read: |setup| Some(Kind::ConfigMap.get(setup.provisioning_info.metadata.name.as_ref()?)),
        diff: provisioning_info,
    },
    Step {
        stage: Stage::Oidc,
        independent: false,
        read: |setup| setup.oidc.as_ref().map(|_| ours(Kind::OpenIdConnect, label::MANAGED_BY)),
        diff: issuers,
    },
    Step {
        stage: Stage::Administrators,
        // The failure of another step must not keep a removed administrator in.
        independent: true,
        read: |_| Some(ours(Kind::ClusterRoleBinding, label::RECONCILED_BY)),
        diff: administrators,
    },
];

fn ours(kind: Kind, label: &str) -> Request {
    let labels = Some(format!("{label}={}", label::MANAGER));
    kind.request("", Verb::List { labels, limit: None, continue_token: None })
}

fn namespace(_: &Setup, live: Vec<Value>) -> Result<Vec<Request>, NameTaken> {
    let namespace =
        json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": NAMESPACE}});
    Ok(live.is_empty().then(|| Kind::Namespace.create(&namespace)).into_iter().collect())
}

fn provisioning_info(setup: &Setup, mut live: Vec<Value>) -> Result<Vec<Request>, NameTaken> {
    let wanted = &setup.provisioning_info;
    let Some(live) = live.pop() else { return Ok(vec![Kind::ConfigMap.create(wanted)]) };
    if live["metadata"]["labels"][label::RECONCILED_BY] != label::MANAGER {
        return Err(NameTaken(format!("ConfigMap {NAMESPACE}/{}", name(&live))));
    }
    let mut data = live["data"].as_object().cloned().unwrap_or_default();
    data.extend(wanted.data.iter().flatten().map(|(key, text)| (key.clone(), json!(text))));
    let mut changed = live.clone();
    changed["data"] = data.into();
    Ok((changed != live)
        .then(|| Kind::ConfigMap.update(name(&live), &changed))
        .into_iter()
        .collect())
}

fn issuers(setup: &Setup, mut live: Vec<Value>) -> Result<Vec<Request>, NameTaken> {
    let mut writes = Vec::new();
    for issuer in setup.oidc.iter().flatten() {
        match live.extract_if(.., |live| name(live) == name(issuer)).next() {
            Some(live) if live["spec"] == issuer["spec"] => {}
            Some(live) => {
                let mut changed = issuer.clone();
                changed["metadata"] = live["metadata"].clone();
                writes.push(Kind::OpenIdConnect.update(name(issuer), &changed));
            }
            None => writes.push(Kind::OpenIdConnect.create(issuer)),
        }
    }
    writes.extend(live.iter().map(|surplus| delete(Kind::OpenIdConnect, surplus)));
    Ok(writes)
}

fn administrators(setup: &Setup, mut live: Vec<Value>) -> Result<Vec<Request>, NameTaken> {
    let wanted = &setup.administrators;
    live.retain(|binding| binding["roleRef"]["name"] == ADMIN_ROLE && users(binding).count() > 0);
    let missing = wanted.iter().filter(|name| !live.iter().flat_map(users).any(|it| it == *name));
    let creates = missing.map(|name| {
        Kind::ClusterRoleBinding.create(&json!({
            "apiVersion": "rbac.authorization.k8s.io/v1",
            "kind": "ClusterRoleBinding",
            "metadata": {"generateName": "admin-", "labels": {label::RECONCILED_BY: label::MANAGER}},
            "subjects": [{"apiGroup": "rbac.authorization.k8s.io", "kind": "User", "name": name}],
            "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": ADMIN_ROLE},
        }))
    });
    let surplus = live.iter().filter(|binding| !users(binding).any(|user| wanted.contains(user)));
    Ok(creates.chain(surplus.map(|binding| delete(Kind::ClusterRoleBinding, binding))).collect())
}

fn users(binding: &Value) -> impl Iterator<Item = &str> {
    let subjects = binding["subjects"].as_array().into_iter().flatten();
    subjects.filter(|subject| subject["kind"] == "User").filter_map(|user| user["name"].as_str())
}

pub(super) fn name(object: &Value) -> &str {
    object["metadata"]["name"].as_str().unwrap_or_default()
}

pub(super) fn delete(kind: Kind, object: &Value) -> Request {
    kind.delete(name(object), object["metadata"]["uid"].as_str().unwrap_or_default(), None)
}
