//! Regions, zones and machine types, against the cloud profile where it is known.

use trellis_api::Cause;
use trellis_api::gardener::{MachineType, Region, Zone};

use super::merged::MergedPool;
use crate::cloud::Cloud;
use crate::findings::{
    Findings, alternatives, fault, invalid, not_among, quote, suggest, use_one_of,
};
use crate::input::RenderInput;
use crate::json::Json;
use crate::paths::WORKERS;

pub(super) fn region<'a>(input: &RenderInput<'a>) -> Option<&'a Region> {
    input.profile?.spec.regions.iter().find(|region| region.name == input.wanted.region)
}

/// Says whether the region passed.
pub(super) fn check_region(input: &RenderInput, findings: &mut Findings) -> bool {
    let name = &input.wanted.region;
    let Some(profile) = input.profile.filter(|_| input.creating && !name.is_empty()) else {
        return !name.is_empty();
    };
    let offered: Vec<_> = profile.spec.regions.iter().map(|region| &*region.name).collect();
    let Some(fault) = not_among("region-unknown", "region", name, &offered) else { return true };
    findings.refuse(fault.at("spec.shoot.region"));
    false
}

impl<'a> MergedPool<'a> {
    /// The zones in which a machine or volume type would be new: all of the pool's if the type
    /// is, else those that the pool is entering.
    pub(super) fn zones_to_check(&self, type_is_new: bool) -> Vec<&'a Zone> {
        let (zones, running) = (self.merged.texts("zones"), self.pool.live.texts("zones"));
        let offered = region(self.input).into_iter().flat_map(|region| &region.zones);
        offered
            .filter(|zone| {
                zones.contains(&&*zone.name) && (type_is_new || !running.contains(&&*zone.name))
            })
            .collect()
    }
}

pub(super) fn check_machine(pool: &MergedPool, findings: &mut Findings) {
    let (name, field) = (&*pool.pool.wanted.machine.type_, pool.field("machine.type"));
    if name.is_empty() {
        let fault = invalid("field-required", "The machine type is missing.");
        return findings
            .refuse(fault.at(field).with_remedy("Name a machine type of the cloud profile."));
    }
    let architecture = pool.changed("machine.architecture");
    let known = |name| not_among("architecture-unknown", "architecture", name, &["amd64", "arm64"]);
    if let Some(fault) = architecture.and_then(known) {
        return findings.refuse(fault.at(pool.field("machine.architecture")));
    }
    let Some(profile) = pool.input.profile else { return };
    let is_new = pool.differs("machine.type");
    let lacks =
        |zone: &&Zone, name: &str| zone.unavailable_machine_types.iter().any(|other| other == name);
    let unavailable = |rule, problem: String| {
        fault(
            Cause::MachineTypeUnavailable,
            rule,
            format!("The machine type {} {problem}.", quote(name)),
        )
    };
    let usable = || -> Vec<&str> {
        let zones = pool.zones_to_check(true);
        let offers = profile.spec.machine_types.iter().filter(|offer| offer.usable != Some(false));
        offers
            .map(|offer| &*offer.name)
            .filter(|name| !zones.iter().any(|zone| lacks(zone, name)))
            .collect()
    };

    let offer = pool.machine_type();
    let missing_in = pool.zones_to_check(is_new).into_iter().filter(|zone| lacks(zone, name));
    let missing_in: Vec<_> = missing_in.map(|zone| &*zone.name).collect();
    let fault = match offer {
        None if is_new => Some(
            unavailable("machine-type-unknown", "is not in the cloud profile".into())
                .with_remedy(suggest(name, &usable())),
        ),
        Some(offer) if is_new && offer.usable == Some(false) => Some(
            unavailable("machine-type-unusable", "is no longer offered".into())
                .with_remedy(use_one_of(&usable())),
        ),
        _ if !missing_in.is_empty() => Some(
            unavailable(
                "machine-type-not-in-zone",
                format!("is not offered in {}", alternatives(&missing_in)),
            )
            .with_remedy(format!(
                "Keep the pool out of there, or change the type. {}",
                use_one_of(&usable())
            )),
        ),
        _ => None,
    };
    if let Some(fault) = fault {
        return findings.refuse(fault.at(field));
    }

    let architectures =
        offer.and_then(MachineType::architecture).zip(pool.merged.text("machine.architecture"));
    if let Some((actual, wanted)) = architectures.filter(|(actual, wanted)| actual != wanted)
        && (is_new || pool.differs("machine.architecture"))
    {
        findings.refuse(
            unavailable("machine-architecture", format!("is not built for {}", quote(wanted)))
                .at(pool.field("machine.architecture"))
                .with_remedy(format!("Set it to {}, or leave it out.", quote(actual))),
        );
    }
}

pub(super) fn check_zones(pool: &MergedPool, findings: &mut Findings) {
    let input = pool.input;
    let offered: Option<Vec<_>> =
        region(input).map(|region| region.zones.iter().map(|zone| &*zone.name).collect());
    let azure = input.cloud == Some(Cloud::Azure);
    let unzoned = azure && pool.shoot.at("spec.provider.infrastructureConfig.zoned") != true;
    let remedy = || match offered.as_deref() {
        Some([]) => "Leave the zones out: this region has none.".to_owned(),
        Some(zones) => use_one_of(zones),
        None if azure => r#"Azure numbers its zones, such as "1"."#.to_owned(),
        None => "Name a zone of the region.".to_owned(),
    };

    let (zones, running) = (pool.pool.zones(), pool.pool.live.texts("zones"));
    let needs_zones =
        input.cloud.is_some() && !unzoned && offered.as_ref().is_none_or(|zones| !zones.is_empty());
    if zones.is_empty() && pool.pool.is_new() && needs_zones {
        findings.refuse(
            invalid("zones-missing", "The pool has no zone.")
                .at(pool.field("zones"))
                .with_remedy(remedy()),
        );
    }
    let has_zones = || input.live.list(WORKERS).iter().any(|pool| !pool.list("zones").is_empty());
    for (index, zone) in
        zones.iter().enumerate().filter(|(_, zone)| !running.contains(&zone.as_str()))
    {
        let exists = offered.as_ref().is_none_or(|offered| offered.contains(&zone.as_str()))
            && !zone.is_empty()
            && (!azure || matches!(zone.as_bytes(), [b'1'..=b'8']));
        let fault = if zones[..index].contains(zone) {
            invalid("zone-twice", format!("The zone {} is listed twice.", quote(zone)))
                .with_remedy("Remove this one.")
        } else if !exists {
            let summary =
                format!("The region {} has no zone {}.", quote(&input.wanted.region), quote(zone));
            invalid("zone-unknown", summary).with_remedy(remedy())
        } else if unzoned && !input.creating && !has_zones() {
            invalid("cluster-unzoned", "The cluster was created without zones, and cannot get any.")
                .with_remedy("Leave the zones out, or create a new Runtime.")
        } else {
            continue;
        };
        findings.refuse(fault.at(pool.field(&format!("zones[{index}]"))));
    }
}
