//! How two Shoot specs differ, and what each difference does to the cluster.

use std::collections::BTreeSet;
use std::fmt;

use serde_json::Value;

use crate::findings::shorten;
use crate::json::{fields, is_void, same};
use crate::nodes;
use crate::paths::WORKERS;

/// One difference in a Shoot's spec.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    /// A path in the Shoot. List entries go by name: `spec.provider.workers[main].maximum`.
    pub path: String,
    pub before: Option<Value>,
    pub after: Option<Value>,
    pub impact: Impact,
}

/// What a change does to the cluster, from the mildest up.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Impact {
    Harmless,
    /// Who can reach the cluster, or what it can reach, changes.
    ChangesAccess,
    ReplacesNodes,
    RemovesPool,
}

impl Impact {
    pub(crate) fn costs_nodes(self) -> bool {
        self >= Self::ReplacesNodes
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let show = |value: &Value| shorten(&value.to_string(), 80);
        let what = match (&self.before, &self.after) {
            (Some(before), Some(after)) => format!("{} -> {}", show(before), show(after)),
            (_, Some(after)) => format!("added {}", show(after)),
            (Some(before), _) if !before.is_object() => format!("removed {}", show(before)),
            _ => "removed".to_owned(),
        };
        let note = match self.impact {
            Impact::Harmless => "",
            Impact::ChangesAccess => " (changes access)",
            Impact::ReplacesNodes => " (replaces nodes)",
            Impact::RemovesPool => " (deletes the pool's nodes)",
        };
        for c in format!("{}: {what}{note}", shorten(&self.path, 200)).chars() {
            if matches!(c, '"' | '\'' | '\\') {
                write!(f, "{c}")
            } else {
                write!(f, "{}", c.escape_debug())
            }?;
        }
        Ok(())
    }
}

/// The lists whose entries are told apart by a key.
const KEYED: [(&str, &str); 6] = [
    (WORKERS, "name"),
    ("spec.extensions", "type"),
    ("spec.extensions[registry-cache].providerConfig.caches", "upstream"),
    ("spec.resources", "name"),
    ("spec.accessRestrictions", "name"),
    ("spec.provider.infrastructureConfig.networks.zones", "name"),
];

const ACCESS: [&str; 11] = [
    "spec.addons",
    "spec.kubernetes.kubeAPIServer.enableAnonymousAuthentication",
    "spec.dns",
    "spec.accessRestrictions",
    "spec.kubernetes.kubeAPIServer.structuredAuthentication",
    "spec.kubernetes.kubeAPIServer.oidcConfig",
    "spec.provider.workersSettings.sshAccess",
    "spec.extensions[acl]",
    "spec.extensions[shoot-dns-service]",
    "spec.extensions[shoot-networking-filter]",
    "spec.extensions[shoot-oidc-service]",
];

pub(crate) fn between(before: &Value, after: &Value) -> Vec<Change> {
    let mut changes = Vec::new();
    compare("spec", &before["spec"], &after["spec"], &mut changes);
    let replacing = nodes::replacing_paths(before, after);
    for change in &mut changes {
        change.impact = impact(change, &replacing);
        if within(&change.path, "spec.extensions[registry-cache]") {
            change.before.iter_mut().chain(&mut change.after).for_each(hide_logins);
        }
    }
    changes
}

/// A cache's proxy may have a password in its address. Once a value has been shortened for a
/// message, that can no longer be recognised.
fn hide_logins(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(hide_logins),
        Value::Object(fields) => fields.values_mut().for_each(hide_logins),
        Value::String(text) => {
            if let Some((scheme, rest)) = text.split_once("://")
                && let Some((_, host)) = rest.rsplit_once('@')
            {
                *text = format!("{scheme}://[redacted]@{host}");
            }
        }
        _ => {}
    }
}

fn compare(path: &str, before: &Value, after: &Value, changes: &mut Vec<Change>) {
    if same(before, after) {
        return;
    }
    let is_entry = path.ends_with(']') && (before.is_null() || after.is_null());
    let is_object = |value: &Value| value.is_object() || value.is_null();
    let count = changes.len();
    if let Some((_, key)) = KEYED.iter().find(|(list, _)| *list == path) {
        let (before, after) = (entries(before, key), entries(after, key));
        let names: BTreeSet<_> = before.iter().chain(&after).map(|(name, _)| name).collect();
        for name in names {
            compare(&format!("{path}[{name}]"), named(&before, name), named(&after, name), changes);
        }
    } else if !is_entry && is_object(before) && is_object(after) {
        for key in fields(before).chain(fields(after)).map(|(key, _)| key).collect::<BTreeSet<_>>()
        {
            compare(&format!("{path}.{key}"), &before[key], &after[key], changes);
        }
    }
    if changes.len() == count {
        let [before, after] = [before, after].map(|value| (!is_void(value)).then(|| value.clone()));
        changes.push(Change { path: path.to_owned(), before, after, impact: Impact::Harmless });
    }
}

fn entries<'a>(list: &'a Value, key: &str) -> Vec<(String, &'a Value)> {
    let name =
        |entry: &Value| entry[key].as_str().map_or_else(|| entry[key].to_string(), str::to_owned);
    list.as_array().into_iter().flatten().map(|entry| (name(entry), entry)).collect()
}

fn named<'a>(entries: &[(String, &'a Value)], name: &str) -> &'a Value {
    entries.iter().find(|(other, _)| other == name).map_or(&Value::Null, |(_, entry)| entry)
}

fn impact(change: &Change, replacing: &[String]) -> Impact {
    let path = &*change.path;
    let is_pool = path.starts_with(WORKERS) && path.ends_with(']');
    // Moving from a SecretBinding keeps the account, while another CredentialsBinding may not.
    let other_account = path == "spec.credentialsBindingName" && change.before.is_some();
    if is_pool && change.after.is_none() {
        Impact::RemovesPool
    } else if replacing.iter().any(|parent| within(path, parent)) {
        Impact::ReplacesNodes
    } else if other_account || ACCESS.iter().any(|parent| within(path, parent)) {
        Impact::ChangesAccess
    } else {
        Impact::Harmless
    }
}

fn within(path: &str, parent: &str) -> bool {
    path.strip_prefix(parent).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
