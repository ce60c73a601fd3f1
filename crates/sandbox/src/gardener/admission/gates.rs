//! Which Kubernetes feature gates Gardener knows, in which versions.

use serde_json::Value;

use super::version::minor;
use crate::status::Faults;

const GATES: &str = include_str!("../../../data/feature-gates.txt");

pub(super) fn check(path: &str, gates: &Value, version: &str, faults: &mut Faults) {
    for (gate, enabled) in gates.as_object().into_iter().flatten() {
        let field = format!("{path}.{gate}");
        let mut rows = GATES.lines().map(|line| line.split(' ').collect::<Vec<_>>());
        let Some(row) = rows.find(|row| row[0] == gate) else {
            faults.invalid(&field, gate.as_str(), &format!("unknown feature gate {gate}"));
            continue;
        };
        let reached = |event: &str| {
            let since = row.iter().find_map(|entry| entry.strip_prefix(event)?.parse::<u64>().ok());
            since.map(|since| minor(version) >= since)
        };
        let locked = [("on=", true), ("off=", false)]
            .into_iter()
            .find(|(event, _)| reached(event) == Some(true));
        if reached("added=") == Some(false) || reached("removed=") == Some(true) {
            faults.forbidden(&field, &format!("not supported in Kubernetes version {version}"));
        } else if let Some((_, value)) = locked.filter(|(_, value)| enabled != value) {
            faults.forbidden(
                &field,
                &format!("cannot set feature gate to {enabled}, feature is locked to {value}"),
            );
        }
    }
}
