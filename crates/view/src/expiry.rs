//! The versions in a fleet that expire, with the clusters that run them.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use trellis_api::{Component, ComponentVersion, Timestamp};

use crate::name::Name;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Expiring<'a> {
    pub component: Component,
    pub version: &'a str,
    pub expires_at: Timestamp,
    pub runtimes: Vec<Name<'a>>,
}

impl<'a> Expiring<'a> {
    /// The versions that expire by `horizon`, the earliest first. Each cloud profile has its own
    /// dates, so a version may be listed several times.
    pub(crate) fn among(
        clusters: impl IntoIterator<Item = (Name<'a>, &'a [ComponentVersion])>,
        horizon: Timestamp,
    ) -> Vec<Self> {
        let mut groups = BTreeMap::<_, BTreeSet<_>>::new();
        for (name, versions) in clusters {
            for version in versions {
                if let Some(time) = expiry(version).filter(|time| *time <= horizon) {
                    let key = (time, version.component, version.version.as_str());
                    groups.entry(key).or_default().insert(name);
                }
            }
        }
        let group = |((expires_at, component, version), names)| Self {
            component,
            version,
            expires_at,
            runtimes: Vec::from_iter(names),
        };
        groups.into_iter().map(group).collect()
    }
}

pub fn expiry(version: &ComponentVersion) -> Option<Timestamp> {
    version.expires_at.as_ref().map(|time| time.0)
}
