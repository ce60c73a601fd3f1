//! Puts the deepest cause first.

use std::collections::{HashSet, VecDeque};

use trellis_api::{Cause, Diagnosis};

use crate::causes;
use crate::text::error_fingerprint;

/// Rules with this prefix give advice about a cluster that may well be healthy.
const ADVISORY: &str = "constraint-";

#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
enum Depth {
    Cause,
    Symptom,
    /// An unknown error says more than that some component is unhealthy.
    Unclassified,
    VagueSymptom,
    Advice,
}

fn depth(diagnosis: &Diagnosis) -> Depth {
    match diagnosis.cause {
        _ if is_advice(diagnosis) => Depth::Advice,
        Cause::Unclassified => Depth::Unclassified,
        cause if causes::is_root(cause) => Depth::Cause,
        cause if causes::is_vague(cause) => Depth::VagueSymptom,
        _ => Depth::Symptom,
    }
}

/// Whether it only warns about a cluster that may well be healthy.
pub fn is_advice(diagnosis: &Diagnosis) -> bool {
    diagnosis.rule.starts_with(ADVISORY)
}

/// Whether [`rank`] puts `one` before `other`, in whichever order it gets them.
pub(crate) fn outranks(one: &Diagnosis, other: &Diagnosis) -> bool {
    let (depth, others) = (depth(one), depth(other));
    depth < others || (depth == others && causes::explains(one.cause, other.cause))
}

/// Merges repeats, and moves each cause above what it explains. Otherwise the order stays.
pub fn rank(diagnoses: Vec<Diagnosis>) -> Vec<Diagnosis> {
    rank_by(diagnoses, |diagnosis| ((), diagnosis))
}

/// The same for items that hold a diagnosis, and that do not leave their tier.
pub(crate) fn rank_by<T, Tier: Ord>(
    mut items: Vec<T>,
    parts: impl Fn(&T) -> (Tier, &Diagnosis),
) -> Vec<T> {
    let mut seen = HashSet::new();
    items.retain(|item| {
        let (_, it) = parts(item);
        // Only an unknown error is quoted with its request id. Elsewhere a UUID names an object.
        let is_quote = it.cause == Cause::Unclassified;
        let meaning = if is_quote { error_fingerprint(&it.summary) } else { it.summary.clone() };
        seen.insert((it.cause, it.field.clone(), meaning))
    });
    let place = |item: &T| (parts(item).0, depth(parts(item).1));
    items.sort_by_key(place);

    let mut waiting = VecDeque::from(items);
    let mut ranked = Vec::with_capacity(waiting.len());
    while !waiting.is_empty() {
        let mut next = 0;
        while let Some(deeper) = waiting.iter().position(|other| {
            place(other) == place(&waiting[next])
                && outranks(parts(other).1, parts(&waiting[next]).1)
        }) {
            next = deeper;
        }
        ranked.extend(waiting.remove(next));
    }
    ranked
}

#[cfg(test)]
mod tests {
    use Cause::*;

    use super::*;

    #[test]
    fn causes_rise_above_what_they_explain() {
        let cases: [(_, &[_], &[_]); 6] = [
            ("a symptom", &[NodeJoinTimeout, QuotaExceeded], &[QuotaExceeded, NodeJoinTimeout]),
            (
                "a chain",
                &[NetworkPluginNotReady, ImagePullFailed, DiskFull],
                &[DiskFull, ImagePullFailed, NetworkPluginNotReady],
            ),
            (
                "among symptoms",
                &[NodeJoinTimeout, BootstrapFailed],
                &[BootstrapFailed, NodeJoinTimeout],
            ),
            ("unrelated causes", &[DiskFull, InvalidSpec], &[DiskFull, InvalidSpec]),
            (
                "an unknown error",
                &[NoProgress, Unclassified, DnsPlaceholder],
                &[DnsPlaceholder, Unclassified, NoProgress],
            ),
            ("a repeat", &[DiskFull, DiskFull], &[DiskFull]),
        ];
        for (situation, given, expected) in cases {
            let ranked = rank(given.iter().map(|&cause| Diagnosis::new(cause, "r", "s")).collect());
            let causes: Vec<_> = ranked.iter().map(|diagnosis| diagnosis.cause).collect();
            assert_eq!(causes, expected, "{situation}");
        }
    }
}
