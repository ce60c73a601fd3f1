//! Keeps the pools' `maxPods` within what a node and the pods' range can hold.

use ipnet::Ipv4Net;
use serde_json::Value;
use trellis_api::Cause;

use crate::findings::{Findings, fault};
use crate::input::RenderInput;
use crate::json::Json;
use crate::paths::MAX_PODS;

const MOST_ON_A_NODE: i64 = 254;

pub(super) fn limit(
    input: &RenderInput,
    shoot: &Value,
    pools: &mut [Value],
    findings: &mut Findings,
) {
    let mut asking: Vec<_> = (input.pools.iter().zip(pools))
        .filter_map(|(pool, merged)| {
            let asked = pool.wanted.kubernetes.as_ref()?.kubelet.as_ref()?.max_pods?;
            (asked > 0).then_some((pool, merged, i64::from(asked)))
        })
        .collect();
    // What the running pools have is never refused, and so is not cut either.
    if asking.iter().all(|(pool, _, asked)| pool.live.at(MAX_PODS) == asked) {
        return;
    }
    let range = shoot.text("spec.networking.pods").and_then(|range| range.parse().ok());
    let asked: Vec<_> = asking.iter().map(|(.., asked)| *asked).collect();
    let Some(granted) = share(range.map(budget), &asked) else {
        let summary =
            format!("The pods' range cannot hold one pod for each of {} pools.", asked.len());
        return findings.refuse(
            fault(Cause::NetworkConflict, "pods-range-too-small", summary)
                .at("spec.shoot.networking.pods")
                .with_remedy(r#"Use a wider range, such as "10.96.0.0/13"."#),
        );
    };
    for ((pool, merged, asked), granted) in asking.iter_mut().zip(granted) {
        if granted < *asked {
            merged.set(MAX_PODS, granted);
            findings.warn(
                pool.field(MAX_PODS),
                format!("There are addresses for {granted} pods, not {asked}."),
            );
        }
    }
}

fn budget(range: Ipv4Net) -> i64 {
    let size = 1_i64 << (32 - range.prefix_len());
    if size > 2 { size - 2 } else { size }
}

/// Caps each request, then takes what exceeds the budget from the last pools first.
fn share(budget: Option<i64>, asked: &[i64]) -> Option<Vec<i64>> {
    let mut granted: Vec<_> = asked.iter().map(|asked| MOST_ON_A_NODE.min(*asked)).collect();
    let mut excess = budget.map_or(0, |budget| (granted.iter().sum::<i64>() - budget).max(0));
    for pods in granted.iter_mut().rev() {
        let cut = excess.min(*pods - 1);
        *pods -= cut;
        excess -= cut;
    }
    (excess == 0).then_some(granted)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_pools_give_way_first() {
        let of = |range: &str| Some(budget(range.parse().unwrap()));
        let cases = [
            ("there is room", of("10.0.0.0/22"), vec![100], Some(vec![100])),
            ("there is no range", None, vec![500], Some(vec![254])),
            ("the cap is not enough", of("10.0.0.0/24"), vec![100, 1000], Some(vec![100, 154])),
            ("the last pool can bear it", Some(200), vec![100, 50, 100], Some(vec![100, 50, 50])),
            ("the last pool has only one", Some(50), vec![100, 1], Some(vec![49, 1])),
            ("a /31 has two addresses", of("10.0.0.0/31"), vec![5, 5], Some(vec![1, 1])),
            ("a /32 has one", of("10.0.0.0/32"), vec![1, 1], None),
        ];
        for (situation, budget, asked, expected) in cases {
            assert_eq!(share(budget, &asked), expected, "{situation}");
        }
    }
}
