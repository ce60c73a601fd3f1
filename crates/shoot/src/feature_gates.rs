//! Which feature gates each Kubernetes version has.

use std::fmt;

use serde_json::Value;

use crate::json::fields;

const TABLE: &str = include_str!("feature_gates.txt");

/// The minor versions of Kubernetes 1 that the table is complete for. Gardener judges the others.
const COVERED: std::ops::RangeInclusive<u64> = 30..=37;

/// Why a version does not take a gate. It reads as the end of a sentence about the gate.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Objection {
    Unknown,
    AddedIn(u64),
    Removed,
    Locked(bool),
}

impl fmt::Display for Objection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown => write!(f, "is not known"),
            Self::AddedIn(minor) => write!(f, "needs Kubernetes 1.{minor}"),
            Self::Removed => write!(f, "is gone from this Kubernetes version"),
            Self::Locked(value) => write!(f, "is locked to {value} in this Kubernetes version"),
        }
    }
}

/// The `featureGates` of `component` that Gardener refuses at this version.
pub(crate) fn refused(component: &Value, version: Option<(u64, u64)>) -> Vec<(String, Objection)> {
    let Some((1, minor)) = version else { return Vec::new() };
    let gates = fields(&component["featureGates"]);
    gates
        .filter_map(|(name, on)| Some((name.clone(), objection(name, on == true, minor)?)))
        .collect()
}

fn objection(name: &str, on: bool, minor: u64) -> Option<Objection> {
    let mut rows = TABLE.lines().filter(|line| !line.starts_with('#')).map(|line| line.split(' '));
    let Some(row) = rows.find_map(|mut row| (row.next()? == name).then_some(row)) else {
        return COVERED.contains(&minor).then_some(Objection::Unknown);
    };
    row.filter_map(|event| event.split_once('=')).find_map(|(event, since)| {
        let since = since.parse().ok()?;
        match event {
            "added" if minor < since => Some(Objection::AddedIn(since)),
            "removed" if minor >= since => Some(Objection::Removed),
            "true" if minor >= since && !on => Some(Objection::Locked(true)),
            "false" if minor >= since && on => Some(Objection::Locked(false)),
            _ => None,
        }
    })
}
