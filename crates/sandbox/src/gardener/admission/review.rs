//! The Shoot under review, as each stage of admission sees it.

use serde_json::Value;

use crate::gardener::shoot::SHOOTS;
use crate::status::Faults;
use crate::{Api, ApiError, Json};

pub(super) const VERSION: &str = "spec.kubernetes.version";
pub(super) const POOLS: &str = "spec.provider.workers";

#[derive(Clone, Copy)]
pub(super) struct Review<'a> {
    pub(super) new: &'a Value,
    /// Absent on create.
    pub(super) old: Option<&'a Value>,
    pub(super) project: &'a Value,
}

pub(super) struct Pool<'a> {
    pub(super) path: String,
    pub(super) new: &'a Value,
    /// The stored pool of the same name.
    pub(super) old: Option<&'a Value>,
}

pub(super) fn list_mut<'a>(
    value: &'a mut Value,
    path: &str,
) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    let list = path.split('.').try_fold(value, |value, key| value.get_mut(key));
    list.and_then(Value::as_array_mut).into_iter().flatten()
}

/// Reads from the store's cache, which spares etcd, and asks again before reporting absence.
pub(super) async fn lookup(api: &Api, path: &str) -> Result<Option<Value>, ApiError> {
    // A name from a spec may hold anything, and what is no object name names no object.
    let name_like =
        |character: char| character.is_ascii_alphanumeric() || "/.-".contains(character);
    if path.ends_with('/') || path.contains("..") || !path.chars().all(name_like) {
        return Ok(None);
    }
    match api.find(&format!("{path}?resourceVersion=0")).await? {
        None => api.find(path).await,
        found => Ok(found),
    }
}

impl<'a> Review<'a> {
    /// True on create as well. Gardener does not judge again what an update leaves as it is.
    pub(super) fn changed(self, path: &str) -> bool {
        self.old.is_none_or(|old| old.at(path) != self.new.at(path))
    }

    pub(super) fn pools(self) -> impl Iterator<Item = Pool<'a>> {
        self.new.items(POOLS).iter().enumerate().map(move |(index, new)| Pool {
            path: format!("{POOLS}[{index}]"),
            new,
            old: self.old.and_then(|old| old.entry(POOLS, "name", new.text("name"))),
        })
    }

    pub(super) fn invalid(self, faults: &Faults) -> ApiError {
        ApiError::invalid("Shoot.core.gardener.cloud", self.new.name(), faults)
    }

    pub(super) fn forbidden(self, why: impl std::fmt::Display) -> ApiError {
        ApiError::forbidden(SHOOTS, self.new.name(), why)
    }
}

impl<'a> Pool<'a> {
    /// Its own Kubernetes version, else the cluster's.
    pub(super) fn version(&self, shoot: &'a Value) -> &'a str {
        self.new.at("kubernetes.version").as_str().unwrap_or(shoot.text(VERSION))
    }

    /// Its own kubelet settings, which replace the cluster's whole.
    pub(super) fn kubelet(&self, shoot: &'a Value) -> &'a Value {
        self.new.pointer("/kubernetes/kubelet").unwrap_or(shoot.at("spec.kubernetes.kubelet"))
    }

    pub(super) fn is_in_place(&self) -> bool {
        matches!(self.new.text("updateStrategy"), "AutoInPlaceUpdate" | "ManualInPlaceUpdate")
    }

    pub(super) fn changed(&self, path: &str) -> bool {
        self.old.is_none_or(|old| old.at(path) != self.new.at(path))
    }

    pub(super) fn field(&self, path: &str) -> String {
        format!("{}.{path}", self.path)
    }
}
