//! What a cloud profile offers to a new cluster.

use std::cmp::Reverse;

use serde::Serialize;
use trellis_api::Timestamp;
use trellis_api::gardener::{Classification, CloudProfile, OfferedVersion, Zone};
use trellis_api::spec::IntOrString;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Offer<'a> {
    pub(super) provider: &'a str,
    pub(super) cloud_profile: &'a str,
    pub(crate) regions: Vec<Region<'a>>,
    pub(crate) machine_types: Vec<Machine<'a>>,
    pub(crate) volume_types: Vec<Volume<'a>>,
    pub(super) images: Vec<Image<'a>>,
    pub(super) kubernetes_versions: Vec<Version<'a>>,
}

#[derive(Serialize)]
pub(crate) struct Region<'a> {
    pub(super) name: &'a str,
    pub(crate) zones: Vec<&'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Machine<'a> {
    pub(crate) name: &'a str,
    pub(crate) cpu: Option<String>,
    pub(crate) memory: Option<String>,
    pub(crate) architecture: Option<&'a str>,
    pub(crate) unavailable_in: Vec<&'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Volume<'a> {
    pub(crate) name: &'a str,
    pub(super) min_size: Option<String>,
    pub(crate) unavailable_in: Vec<&'a str>,
}

#[derive(Serialize)]
pub(super) struct Image<'a> {
    pub(super) name: &'a str,
    pub(super) versions: Vec<Version<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Version<'a> {
    pub(super) version: &'a str,
    pub(super) classification: Classification,
    pub(super) expires_at: Option<String>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub(super) architectures: &'a [String],
}

impl<'a> Offer<'a> {
    /// Leaves out the types that none of the zones of `region`, or of all regions, can have.
    pub(crate) fn of(profile: &'a CloudProfile, region: Option<&str>, now: Timestamp) -> Self {
        let spec = &profile.spec;
        let regions = || spec.regions.iter().filter(|it| region.is_none_or(|name| it.name == name));
        let zones: Vec<_> = regions().flat_map(|region| &region.zones).collect();
        let unavailable_in = |name: &String, usable, lacks: fn(&Zone) -> &[String]| {
            let lacking = zones.iter().filter(|zone| lacks(zone).contains(name));
            let lacking: Vec<_> = lacking.map(|zone| &*zone.name).collect();
            (usable != Some(false) && (zones.is_empty() || lacking.len() < zones.len()))
                .then_some(lacking)
        };
        let text = |amount: &Option<IntOrString>| amount.as_ref().map(ToString::to_string);

        let machines = spec.machine_types.iter().filter_map(|it| {
            Some(Machine {
                unavailable_in: unavailable_in(&it.name, it.usable, |zone| {
                    &zone.unavailable_machine_types
                })?,
                name: &it.name,
                cpu: text(&it.cpu),
                memory: text(&it.memory),
                architecture: it.architecture(),
            })
        });
        let volumes = spec.volume_types.iter().filter_map(|it| {
            Some(Volume {
                unavailable_in: unavailable_in(&it.name, it.usable, |zone| {
                    &zone.unavailable_volume_types
                })?,
                name: &it.name,
                min_size: text(&it.min_size),
            })
        });
        let images = spec.machine_images.iter();
        let images =
            images.map(|it| Image { name: &it.name, versions: versions(&it.versions, now) });
        let regions = regions().map(|region| Region {
            name: &region.name,
            zones: region.zones.iter().map(|zone| &*zone.name).collect(),
        });
        Self {
            provider: &spec.type_,
            cloud_profile: &profile.metadata.name,
            regions: regions.collect(),
            machine_types: machines.collect(),
            volume_types: volumes.collect(),
            images: images.collect(),
            kubernetes_versions: versions(&spec.kubernetes.versions, now),
        }
    }
}

/// The newest first. An expired version is listed too, as clusters may still run it.
fn versions(offers: &[OfferedVersion], now: Timestamp) -> Vec<Version<'_>> {
    let versions = offers.iter().map(|offer| Version {
        version: &offer.version,
        classification: offer.classification(now),
        expires_at: offer.expires_at().map(|time| time.0.to_string()),
        architectures: &offer.architectures,
    });
    let mut versions: Vec<_> =
        versions.filter(|it| it.classification != Classification::Unavailable).collect();
    versions.sort_by_cached_key(|it| {
        Reverse(Vec::from_iter(it.version.split(['.', '-']).map_while(|n| n.parse::<u64>().ok())))
    });
    versions
}
