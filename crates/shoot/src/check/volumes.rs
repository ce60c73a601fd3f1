//! A pool's disks.

use serde_json::Value;
use trellis_api::Diagnosis;
use trellis_api::spec::IntOrString;

use super::merged::{MergedPool, Refuse};
use super::syntax;
use crate::cloud::Cloud;
use crate::findings::{Findings, invalid, quote, use_one_of};
use crate::json::Json;
use crate::units::{leading_number, parse_quantity};

const GIBIBYTE: f64 = (1_u64 << 30) as f64;

pub(super) fn check(pool: &MergedPool, findings: &mut Findings) {
    let mut refuse = |path: &str, fault: Diagnosis| findings.refuse(fault.at(pool.field(path)));
    disk(pool, "volume", &pool.merged["volume"], &pool.pool.live["volume"], &mut refuse);
    root_disk(pool, &mut refuse);

    let volumes = pool.merged.list("dataVolumes");
    let names: Vec<_> =
        volumes.iter().map(|volume| volume.text("name").unwrap_or_default()).collect();
    for (index, (volume, name)) in volumes.iter().zip(&names).enumerate() {
        let path = format!("dataVolumes[{index}]");
        let live = pool.pool.live.entry("dataVolumes", "name", name);
        let twice = names[..index].contains(name).then(|| {
            let summary = format!("Another volume of the pool is named {}.", quote(name));
            invalid("volume-name-twice", summary).with_remedy("Rename one.")
        });
        if let Some(fault) = name_syntax(name).filter(|_| live.is_none()).or(twice) {
            refuse(&format!("{path}.name"), fault);
        }
        disk(pool, &path, volume, live.unwrap_or(&Value::Null), &mut refuse);
    }

    if !volumes.is_empty() && pool.merged["volume"].is_null() && pool.differs("dataVolumes") {
        let fault = invalid("field-required", "Data volumes need a root volume.");
        refuse("volume", fault.with_remedy("Give it a size."));
    }
    if let Some(name) =
        pool.merged.text("kubeletDataVolumeName").filter(|name| !names.contains(name))
        && (pool.differs("kubeletDataVolumeName") || pool.differs("dataVolumes"))
    {
        let summary = format!("The pool has no data volume {}.", quote(name));
        let fault = invalid("kubelet-volume-unknown", summary);
        refuse(
            "kubeletDataVolumeName",
            fault.with_remedy("Add it to dataVolumes, or leave this out."),
        );
    }
}

fn name_syntax(name: &str) -> Option<Diagnosis> {
    (name.len() > 15 || !syntax::is_dns_label(name)).then(|| {
        let summary = format!("The volume name {} is not valid.", quote(name));
        invalid("volume-name-syntax", summary).with_remedy(syntax::rename(name, 15))
    })
}

/// What Gardener and the provider ask of any disk.
fn disk(pool: &MergedPool, path: &str, volume: &Value, live: &Value, refuse: Refuse) {
    let is_new = |key: &str| !volume.is_null() && (live.is_null() || volume[key] != live[key]);
    if let Some(fault) =
        size_syntax(volume.text("size").unwrap_or_default()).filter(|_| is_new("size"))
    {
        refuse(&format!("{path}.size"), fault);
    }
    match pool.input.cloud {
        Some(Cloud::Alicloud) if is_new("type") && volume["type"].is_null() => {
            let fault = invalid("volume-type-required", "Alicloud has no default volume type.");
            refuse(
                &format!("{path}.type"),
                fault.with_remedy(r#"Name one, such as "cloud_essd"."#),
            );
        }
        Some(Cloud::Azure) if is_new("encrypted") && !volume["encrypted"].is_null() => {
            let fault = invalid(
                "volume-always-encrypted",
                "Azure encrypts every disk, and refuses this switch.",
            );
            refuse(&format!("{path}.encrypted"), fault.with_remedy("Leave it out."));
        }
        _ => {}
    }
}

/// Gardener holds only the root disk against the cloud profile.
fn root_disk(pool: &MergedPool, refuse: Refuse) {
    if let Some(fault) = pool.changed("volume.name").and_then(name_syntax) {
        refuse("volume.name", fault);
    }
    let Some(type_) = pool.merged.text("volume.type") else { return };
    let size = pool.merged.text("volume.size").filter(|size| size_syntax(size).is_none());
    let moves = ["volume.size", "volume.type", "machine.type"].iter().any(|it| pool.differs(it));
    if let Some(fault) = size.filter(|_| moves).and_then(|size| too_small(pool, type_, size)) {
        refuse("volume.size", fault);
    }
    if let Some(fault) = unavailable(pool, type_, pool.differs("volume.type")) {
        refuse("volume.type", fault);
    }
}

/// Gardener takes whole gibibytes, and no other spelling of a size.
fn size_syntax(size: &str) -> Option<Diagnosis> {
    let digits = size.strip_suffix("Gi").unwrap_or_default();
    if !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let measure = leading_number(size.trim())
        .map(|(number, unit)| (number, unit.trim().to_ascii_lowercase()));
    let meant = measure.as_ref().and_then(|(number, unit)| match unit.chars().next() {
        None if *number >= GIBIBYTE => Some(number / GIBIBYTE),
        None | Some('g') => Some(*number),
        Some('m') => Some(number / 1024.),
        Some('t') => Some(number * 1024.),
        Some(_) => None,
    });
    let problem = match measure {
        Some((_, unit)) if unit.is_empty() => "has no unit",
        _ => "is not a whole number of Gi",
    };
    let remedy = match meant.filter(|gibibytes| *gibibytes > 0. && *gibibytes < 1e6) {
        Some(gibibytes) => format!("Set it to \"{}Gi\".", gibibytes.ceil()),
        None => r#"Write it like "50Gi"."#.to_owned(),
    };
    Some(
        invalid("volume-size-unit", format!("The volume size {} {problem}.", quote(size)))
            .with_remedy(remedy),
    )
}

fn too_small(pool: &MergedPool, type_: &str, size: &str) -> Option<Diagnosis> {
    let built_in = pool.machine_type().and_then(|machine| machine.storage.as_ref());
    let offer = pool.input.profile?.spec.volume_types.iter().find(|offer| offer.name == type_);
    let built_in = built_in.filter(|storage| storage.type_ == type_);
    let least = [built_in.map(|storage| &storage.min_size), offer.map(|offer| &offer.min_size)];
    let least = least.into_iter().flatten().flatten().map(IntOrString::to_string);
    let least = least.filter_map(|size| parse_quantity(&size)).reduce(f64::max)?;
    let least = (least / GIBIBYTE).ceil();
    (parse_quantity(size)? / GIBIBYTE < least).then(|| {
        let summary =
            format!("The volume size {} is too small for the type {}.", quote(size), quote(type_));
        invalid("volume-too-small", summary)
            .with_remedy(format!("Set it to \"{least}Gi\" or more."))
    })
}

fn unavailable(pool: &MergedPool, type_: &str, is_new: bool) -> Option<Diagnosis> {
    let usable =
        pool.input.profile?.spec.volume_types.iter().filter(|offer| offer.usable != Some(false));
    let mut names: Vec<_> = usable.map(|offer| &*offer.name).collect();
    if is_new && !names.contains(&type_) {
        let summary = format!("The volume type {} is not in the cloud profile.", quote(type_));
        let none = "Leave it out: the cloud profile has no volume types.";
        let remedy = if names.is_empty() { none.to_owned() } else { use_one_of(&names) };
        return Some(invalid("volume-type-unknown", summary).with_remedy(remedy));
    }
    let zones = pool.zones_to_check(is_new);
    let zone =
        zones.iter().find(|zone| zone.unavailable_volume_types.iter().any(|name| name == type_))?;
    names.retain(|name| !zone.unavailable_volume_types.iter().any(|other| other == name));
    let summary =
        format!("The volume type {} is not offered in {}.", quote(type_), quote(&zone.name));
    Some(invalid("volume-type-not-in-zone", summary).with_remedy(use_one_of(&names)))
}
