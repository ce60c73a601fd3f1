//! A pool's name, its size and how it is updated.

use std::collections::BTreeSet;

use serde_json::Value;
use trellis_api::Diagnosis;

use super::merged::{MergedPool, Refuse};
use super::syntax;
use crate::findings::{Findings, immutable, invalid, not_among, quote};
use crate::input::RenderInput;
use crate::json::Json;
use crate::nodes;
use crate::paths::{IMAGE_NAME, WORKERS};

const LONGEST_NAME: usize = 15;

pub(super) fn check(
    pool: &MergedPool,
    all: &[MergedPool],
    earlier: &[MergedPool],
    findings: &mut Findings,
) {
    let mut refuse = |path: &str, fault: Diagnosis| findings.refuse(fault.at(pool.field(path)));
    name(pool, earlier, &mut refuse);
    size(pool, all, &mut refuse);
    rollout(pool, &mut refuse);
    fixed_in_place(pool, &mut refuse);
    if !pool.merged["controlPlane"].is_null() && pool.pool.live["controlPlane"].is_null() {
        let summary = "Only a self-hosted Shoot runs its control plane in a pool.";
        refuse("controlPlane", invalid("pool-control-plane", summary).with_remedy("Leave it out."));
    }
}

impl MergedPool<'_> {
    fn hosts_system_components(&self) -> bool {
        self.pool.wanted.maximum > 0 && self.merged.at("systemComponents.allow") != false
    }

    fn zone_set(&self) -> BTreeSet<&str> {
        self.merged.texts("zones").into_iter().collect()
    }

    fn covers_its_zones(&self) -> bool {
        usize::try_from(self.pool.wanted.maximum).is_ok_and(|most| most >= self.zone_set().len())
    }
}

fn name(pool: &MergedPool, earlier: &[MergedPool], refuse: Refuse) {
    let name = &*pool.pool.name;
    let fault =
        |rule, problem: &str| invalid(rule, format!("The pool name {} {problem}.", quote(name)));
    if earlier.iter().any(|other| other.pool.name == name) {
        refuse(
            "name",
            fault("pool-name-twice", "is used twice").with_remedy("Give each pool its own name."),
        );
    } else if pool.pool.is_new() && !syntax::is_dns_label(name) {
        refuse(
            "name",
            fault("pool-name-syntax", "is not valid")
                .with_remedy(syntax::rename(name, LONGEST_NAME)),
        );
    } else if pool.pool.is_new() && name.len() > LONGEST_NAME {
        refuse(
            "name",
            fault("pool-name-length", "is too long")
                .with_remedy(syntax::rename(name, LONGEST_NAME)),
        );
    }
}

fn size(pool: &MergedPool, all: &[MergedPool], refuse: Refuse) {
    // A small pool depends on another that covers its zones.
    let paths = ["minimum", "maximum", "zones", "systemComponents"];
    let resized = |pool: &MergedPool| paths.iter().any(|path| pool.differs(path));
    if !all.iter().any(resized) && all.len() == pool.input.live.list(WORKERS).len() {
        return;
    }
    let (minimum, maximum) = (pool.pool.wanted.minimum, pool.pool.wanted.maximum);
    for (path, count) in
        [("minimum", minimum), ("maximum", maximum)].into_iter().filter(|(_, count)| *count < 0)
    {
        let fault = invalid("pool-size-negative", format!("The {path} {count} is negative."));
        refuse(path, fault.with_remedy("Set it to 0 or more."));
    }
    let zones = pool.zone_set();
    let covers_it = |other: &MergedPool| {
        other.hosts_system_components() && other.covers_its_zones() && other.zone_set() == zones
    };
    if (0..minimum).contains(&maximum) {
        let summary = format!("The maximum {maximum} is below the minimum {minimum}.");
        let remedy = format!("Raise it to {minimum} or more, or lower the minimum.");
        refuse("maximum", invalid("maximum-below-minimum", summary).with_remedy(remedy));
    } else if pool.hosts_system_components() && !all.iter().any(covers_it) {
        let summary = format!(
            "The maximum {maximum} leaves one of the pool's {} zones without a node.",
            zones.len()
        );
        let remedy = format!("Raise it to {} or more.", zones.len());
        refuse("maximum", invalid("maximum-below-zones", summary).with_remedy(remedy));
    }
}

/// A number of nodes, or a percentage of them.
fn share(value: &Value) -> Option<u64> {
    let percentage = || syntax::percentage(value.as_str()?);
    value.as_u64().or_else(percentage).filter(|share| i32::try_from(*share).is_ok())
}

fn rollout(pool: &MergedPool, refuse: Refuse) {
    for path in ["maxSurge", "maxUnavailable"].into_iter().filter(|path| pool.differs(path)) {
        let value = pool.merged.at(path);
        if value.is_null() {
            continue;
        }
        let (shown, bare) = match value.as_str() {
            Some(text) => (quote(text), text.parse::<u16>().ok()),
            None => (value.to_string(), None),
        };
        let beyond_all = |share| path == "maxUnavailable" && value.is_string() && share > 100;
        if share(value).is_none_or(beyond_all) {
            let remedy = match bare {
                Some(number) => format!("Write {number} without quotes, or \"{number}%\"."),
                None => r#"Write it like 1 or "25%"."#.to_owned(),
            };
            let summary = format!("{shown} is neither a number of nodes nor a share of them.");
            refuse(path, invalid("rollout-share-syntax", summary).with_remedy(remedy));
        }
    }

    let moves = ["maxSurge", "maxUnavailable", "updateStrategy"].iter().any(|it| pool.differs(it));
    let is_zero = |path, by_default| match pool.merged.at(path) {
        Value::Null => by_default,
        value => share(value) == Some(0),
    };
    let in_place = pool.updates_in_place();
    if moves && pool.merged["updateStrategy"] == "ManualInPlaceUpdate" {
        for path in
            ["maxSurge", "maxUnavailable"].into_iter().filter(|it| !pool.merged[it].is_null())
        {
            let fault = invalid("rollout-manual", "It has no meaning for updates by hand.");
            refuse(path, fault.with_remedy("Leave it out."));
        }
    } else if moves && is_zero("maxSurge", in_place) && is_zero("maxUnavailable", !in_place) {
        let fault = invalid(
            "rollout-stuck",
            "With maxSurge and maxUnavailable both 0, no node can be replaced.",
        );
        refuse("maxSurge", fault.with_remedy("Set one of them to 1 or more."));
    }

    if let Some(strategy) = pool.changed("updateStrategy") {
        let known = ["AutoRollingUpdate", "AutoInPlaceUpdate", "ManualInPlaceUpdate"];
        let before = pool.pool.live.text("updateStrategy").unwrap_or(known[0]);
        if let Some(fault) =
            not_among("update-strategy-unknown", "update strategy", strategy, &known)
        {
            refuse("updateStrategy", fault);
        } else if !pool.pool.is_new() && in_place != nodes::updates_in_place(pool.pool.live) {
            let remedy = format!("Set it back to {}, or add a new pool.", quote(before));
            refuse(
                "updateStrategy",
                immutable("choice of rolling or in-place updates", before).with_remedy(remedy),
            );
        }
    }
}

/// What an update in place cannot do to a machine.
fn fixed_in_place(pool: &MergedPool, refuse: Refuse) {
    if !pool.updates_in_place() || !nodes::updates_in_place(pool.pool.live) {
        return;
    }
    let paths = ["machine.type", IMAGE_NAME, "volume", "dataVolumes", "providerConfig"];
    for path in paths.into_iter().filter(|path| pool.differs(path)) {
        let fault = invalid("field-immutable", "A pool that updates in place cannot change this.");
        refuse(path, fault.with_remedy("Set it back, or add a new pool."));
    }
}

/// The rules that hold for the pools as a whole.
pub(super) fn check_together(input: &RenderInput, pools: &[MergedPool], findings: &mut Findings) {
    let Some(first) = pools.first() else { return };
    let live = input.live.list(WORKERS);
    let resized = live.len() != pools.len()
        || pools.iter().any(|pool| pool.differs("maximum") || pool.differs("systemComponents"));
    let sound =
        pools.iter().all(|pool| (0..=pool.pool.wanted.maximum).contains(&pool.pool.wanted.minimum));
    if resized && sound && !pools.iter().any(MergedPool::hosts_system_components) {
        let path = if first.pool.wanted.maximum > 0 { "systemComponents.allow" } else { "maximum" };
        findings.refuse(
            invalid("no-pool-for-system", "No pool can run the cluster's system components.")
                .at(first.field(path))
                .with_remedy(
                    "Give one pool a maximum above 0, and let it allow system components.",
                ),
        );
    }

    let total: i64 = pools.iter().map(|pool| i64::from(pool.pool.wanted.minimum)).sum();
    let before =
        live.iter().filter_map(|pool| pool["minimum"].as_i64()).fold(0, i64::saturating_add);
    let limit = input.profile.and_then(|profile| profile.spec.limits.max_nodes_total);
    if let Some(limit) = limit.filter(|limit| total > before.max(*limit)) {
        let grown = pools.iter().find(|pool| pool.differs("minimum")).unwrap_or(first);
        let summary = format!(
            "The pools' minimums add up to {total} nodes, and the cloud profile allows {limit}."
        );
        findings.refuse(
            invalid("too-many-nodes", summary)
                .at(grown.field("minimum"))
                .with_remedy("Lower the minimums."),
        );
    }
}
