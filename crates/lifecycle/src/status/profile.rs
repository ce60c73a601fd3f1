//! Reads a Shoot's versions against its cloud profile.

use trellis_api::gardener::{CloudProfile, OfferedVersion, Shoot};
use trellis_api::{Component, ComponentVersion};
use trellis_diagnose::sanitize;

use super::fact::NAME_BYTES;
use crate::model::facts::Upkeep;
use crate::model::timing::earliest;
use crate::model::{Observation, Seen};

/// A version in the Shoot.
struct InUse<'a> {
    /// The machine image's name, or `None` for Kubernetes.
    image: Option<&'a str>,
    pool: Option<&'a str>,
    version: &'a str,
}

pub(super) fn upkeep<'a>(observed: &Observation, shoot: &'a Shoot) -> Upkeep<'a> {
    let (mut versions, mut reclassified_at) = (Vec::new(), None);
    for used in in_use(shoot) {
        let component = used.image.map_or(Component::Kubernetes, |_| Component::MachineImage);
        let mut version = ComponentVersion::new(component, sanitize(used.version, NAME_BYTES));
        version.pool = used.pool.map(|pool| sanitize(pool, NAME_BYTES));
        match observed.shoot_profile {
            Seen::Present(profile) => {
                if let Some(offer) = offer(profile, &used) {
                    version.classification = Some(offer.classification(observed.now()));
                    version.expires_at = offer.expires_at().cloned();
                    reclassified_at =
                        earliest(reclassified_at, offer.reclassified_at(observed.now()));
                }
            }
            Seen::Absent => {}
            // Otherwise a start without the profiles would rewrite the whole fleet's status, twice.
            Seen::Unknown => version = stored(observed, &version).cloned().unwrap_or(version),
        }
        versions.push(version);
    }
    let failed = shoot.status.last_maintenance.as_ref().filter(|last| last.state == "Failed");
    Upkeep {
        versions,
        reclassified_at,
        failed_maintenance: failed
            .map(|last| last.failure_reason.as_deref().unwrap_or(&last.description)),
        manual_updates: shoot.pending_manual_updates(),
    }
}

/// The control plane's version comes first, because the column shows the first.
fn in_use(shoot: &Shoot) -> impl Iterator<Item = InUse<'_>> {
    let control_plane = shoot.kubernetes_version();
    let pools = shoot.pool_versions().flat_map(move |(pool, versions)| {
        let pool = Some(pool.name.as_str());
        let kubernetes = versions.kubernetes().filter(|own| Some(*own) != control_plane);
        let kubernetes = kubernetes.map(|version| InUse { image: None, pool, version });
        let image =
            versions.image().map(|(name, version)| InUse { image: Some(name), pool, version });
        kubernetes.into_iter().chain(image)
    });
    control_plane.map(|version| InUse { image: None, pool: None, version }).into_iter().chain(pools)
}

fn offer<'a>(profile: &'a CloudProfile, used: &InUse) -> Option<&'a OfferedVersion> {
    let offers = match used.image {
        None => &profile.spec.kubernetes.versions,
        Some(name) => &profile.spec.machine_images.iter().find(|it| it.name == name)?.versions,
    };
    offers.iter().find(|offer| offer.version == used.version)
}

fn stored<'a>(observed: &Observation<'a>, like: &ComponentVersion) -> Option<&'a ComponentVersion> {
    observed.stored()?.versions.iter().find(|stored| {
        (stored.component, &stored.pool, &stored.version)
            == (like.component, &like.pool, &like.version)
    })
}
