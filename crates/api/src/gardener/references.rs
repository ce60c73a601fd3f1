//! The little that Trellis follows of a Shoot's extensions and resources.
//!
//! Both lists are read leniently and cut down to that, so most Shoots keep nothing of them.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::keys::registry_cache::COPY_PREFIX;

/// The ranges of an ACL that is switched on.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(from = "Value", into = "Value")]
pub(super) struct Acl(pub(super) Vec<String>);

impl Acl {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl From<Value> for Acl {
    fn from(extensions: Value) -> Self {
        let acl = items(&extensions).filter(|it| it["type"] == "acl" && it["disabled"] != true);
        let ranges = acl.flat_map(|acl| items(&acl["providerConfig"]["rule"]["cidrs"]));
        Self(ranges.filter_map(Value::as_str).map(str::to_owned).collect())
    }
}

impl From<Acl> for Value {
    fn from(Acl(ranges): Acl) -> Self {
        json!([{"type": "acl", "providerConfig": {"rule": {"cidrs": ranges}}}])
    }
}

/// The names of the Secrets that hold a registry cache's credentials.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(from = "Value", into = "Value")]
pub(super) struct CacheSecrets(pub(super) Vec<String>);

impl CacheSecrets {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl From<Value> for CacheSecrets {
    fn from(resources: Value) -> Self {
        let names = items(&resources).filter_map(|it| it["resourceRef"]["name"].as_str());
        Self(names.filter(|name| name.starts_with(COPY_PREFIX)).map(str::to_owned).collect())
    }
}

impl From<CacheSecrets> for Value {
    fn from(CacheSecrets(names): CacheSecrets) -> Self {
        names.iter().map(|name| json!({"resourceRef": {"name": name}})).collect()
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
