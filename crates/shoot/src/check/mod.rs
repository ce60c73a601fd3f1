//! Finds what Gardener would refuse, all at once and in the Runtime's terms.
//!
//! The checks read the merged Shoot and pass over every value that the live one has already: a
//! running cluster must stay updatable when its version expires or its machine type is delisted.

mod cluster;
mod images;
mod issuers;
mod kubelet;
mod merged;
mod networks;
mod node_settings;
mod offers;
mod placement;
mod pool;
mod registry_cache;
mod syntax;
mod values;
mod versions;
mod volumes;

use serde_json::Value;
use trellis_api::{Diagnosis, RuntimeSpec};

use self::merged::MergedPool;
pub use self::registry_cache::cache_faults;
use crate::findings::{Findings, invalid};
use crate::input::RenderInput;
use crate::json::Json;
use crate::paths::WORKERS;
use crate::registry_cache::{FIELD as CACHES, caches};

/// The one fault of a Runtime that is not worth rendering: it is empty, or so large that
/// comparing its lists would hold up the other Runtimes.
pub(crate) fn empty_or_oversized(input: &RenderInput) -> Option<Diagnosis> {
    if *input.wanted == RuntimeSpec::default().shoot {
        let remedy = "Give it a region, a secretBindingName, and a provider with one worker pool.";
        let fault = invalid("spec-missing", "The Runtime describes no cluster.");
        return Some(fault.at("spec.shoot").with_remedy(remedy));
    }
    let lists = input.pools.iter().flat_map(|pool| {
        [
            (pool.field("zones"), pool.zones().len(), 32),
            (pool.field("taints"), pool.wanted.taints.as_ref().map_or(0, Vec::len), 256),
            (pool.field("dataVolumes"), pool.wanted.data_volumes.as_ref().map_or(0, Vec::len), 256),
        ]
    });
    let pools = ("spec.shoot.provider.additionalWorkers".to_owned(), input.pools.len(), 256);
    let caches = (CACHES.to_owned(), caches(input.runtime).len(), 256);
    let (field, length, most) =
        lists.chain([pools, caches]).find(|(_, length, most)| length > most)?;
    let fault = invalid("list-too-long", format!("There are {length} of these."));
    Some(fault.at(field).with_remedy(format!("List at most {most}.")))
}

pub(crate) fn shoot(input: &RenderInput, shoot: &Value) -> Findings {
    let mut findings = Findings::default();
    cluster::check(input, shoot, &mut findings);
    placement::check(input, shoot, &mut findings);
    issuers::check(input, &mut findings);
    versions::check_cluster(input, shoot, &mut findings);
    networks::check(input, shoot, &mut findings);
    registry_cache::check(input, &mut findings);

    let pools: Vec<_> = (input.pools.iter().zip(shoot.list(WORKERS)))
        .map(|(pool, merged)| MergedPool { input, shoot, pool, merged })
        .collect();
    for (index, pool) in pools.iter().enumerate() {
        pool::check(pool, &pools, &pools[..index], &mut findings);
        node_settings::check(pool, &mut findings);
        values::check(pool, &mut findings);
        kubelet::check(pool, &mut findings);
        offers::check_machine(pool, &mut findings);
        versions::check_pool(pool, &mut findings);
        images::check(pool, &mut findings);
        volumes::check(pool, &mut findings);
        offers::check_zones(pool, &mut findings);
    }
    pool::check_together(input, &pools, &mut findings);
    findings
}
