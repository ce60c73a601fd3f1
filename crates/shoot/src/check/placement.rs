//! Where the cluster and its control plane may run.

use serde_json::Value;
use trellis_api::gardener::Seed;
use trellis_api::{Cause, Diagnosis, Owner};

use super::offers;
use crate::findings::{Findings, alternatives, fault, invalid, quote};
use crate::input::RenderInput;
use crate::json::Json;

pub(super) fn check(input: &RenderInput, shoot: &Value, findings: &mut Findings) {
    if !offers::check_region(input, findings) {
        return;
    }
    let name = input.live.text("spec.seedName");
    let seed = input.cx.seeds.into_iter().flatten().find(|seed| name == Some(&seed.metadata.name));
    access_restrictions(input, shoot, seed, findings);
    if input.creating {
        seed_location(input, findings);
    } else if let Some(seed) = seed.filter(|seed| seed.region() != input.runtime.region())
        && shoot.at("spec.seedSelector") != input.live.at("spec.seedSelector")
    {
        let summary = format!("The control plane already runs in {}.", quote(seed.region()));
        findings.refuse(
            invalid("seed-elsewhere", summary)
                .at("spec.shoot.enforceSeedLocation")
                .with_remedy("Set it to false, or create a new Runtime."),
        );
    }
}

fn access_restrictions(
    input: &RenderInput,
    shoot: &Value,
    seed: Option<&Seed>,
    findings: &mut Findings,
) {
    const PATH: &str = "spec.accessRestrictions";
    let names = shoot.list(PATH).iter().filter_map(|restriction| restriction.text("name"));
    for name in names.filter(|name| input.live.entry(PATH, "name", name).is_none()) {
        let offered = offers::region(input).map(|region| &region.access_restrictions);
        let place = if offered.is_some_and(|offered| offered.iter().all(|it| it.name != name)) {
            format!("the region {}", quote(input.runtime.region()))
        } else if seed.is_some_and(|seed| !seed.supports_access_restriction(name)) {
            "the cluster's seed".to_owned()
        } else {
            continue;
        };
        let summary = format!("This platform region needs {}, which {place} lacks.", quote(name));
        findings.refuse(
            invalid("access-restriction-unavailable", summary)
                .at("spec.shoot.platformRegion")
                .with_remedy(
                    "Name another platform region, or create the cluster where Gardener offers it.",
                ),
        );
    }
}

fn seed_location(input: &RenderInput, findings: &mut Findings) {
    let Some(seeds) = input.cx.seeds.filter(|_| input.wanted.enforce_seed_location == Some(true))
    else {
        return;
    };
    let (provider, region) = (input.runtime.provider(), input.runtime.region());
    let offered = || seeds.iter().filter(|seed| seed.provider() == provider && seed.is_offered());
    let here: Vec<_> = offered().filter(|seed| seed.region() == region).collect();
    if here.iter().any(|seed| seed.is_usable()) {
        return;
    }
    let fault = if here.is_empty() {
        let mut regions: Vec<_> = offered().map(Seed::region).collect();
        regions.sort_unstable();
        regions.dedup();
        let elsewhere = if regions.is_empty() {
            String::new()
        } else {
            format!(", or move to {}", alternatives(&regions))
        };
        let summary = format!("Gardener has no seed for {} in {}.", quote(provider), quote(region));
        fault(Cause::NoSeedAvailable, "no-seed-in-region", summary)
            .with_remedy(format!("Set it to false{elsewhere}."))
    } else {
        Diagnosis::new(
            Cause::NoSeedAvailable,
            "no-ready-seed-in-region",
            format!("No seed in {} is ready.", quote(region)),
        )
        .retried_for(Owner::Gardener)
        .with_remedy("Wait for a seed to recover, or set it to false.")
    };
    findings.refuse(fault.at("spec.shoot.enforceSeedLocation"));
}
