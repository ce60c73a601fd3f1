//! A Shoot held against its cloud profile.

use serde_json::Value;

use super::review::{POOLS, Pool, Review, VERSION, lookup};
use super::syntax::{gibibytes, quantity};
use super::version::classification;
use crate::gardener::shoot::CORE;
use crate::status::Faults;
use crate::{Api, ApiError, Json};

pub(crate) struct Profile(Value);

impl Profile {
    pub(super) async fn of(
        api: &Api,
        shoot: &Value,
        old: Option<&Value>,
    ) -> Result<Self, ApiError> {
        fn name(shoot: &Value) -> &str {
            shoot
                .at("spec.cloudProfile.name")
                .as_str()
                .unwrap_or(shoot.text("spec.cloudProfileName"))
        }
        let wanted = name(shoot);
        let refusal = match old.map(name) {
            None if shoot.has("spec.cloudProfile") && shoot.has("spec.cloudProfileName") => {
                "new shoot can only specify either cloudProfileName or cloudProfile reference"
                    .to_owned()
            }
            Some(stored) if stored != wanted => format!(
                "cloud profile reference change is invalid: cannot change from {stored:?} to {wanted:?}."
            ),
            _ => {
                let profile = lookup(api, &format!("{CORE}/cloudprofiles/{wanted}")).await?;
                return profile.map(Self).ok_or(ApiError::internal(format!(
                    "could not find referenced cloud profile: cloudprofile.core.gardener.cloud {wanted:?} not found"
                )));
            }
        };
        Err(ApiError::new(500, "", refusal))
    }

    pub(super) fn name(&self) -> &str {
        self.0.name()
    }

    pub(super) fn kubernetes_versions(&self) -> &[Value] {
        self.0.items("spec.kubernetes.versions")
    }

    pub(super) fn first_image(&self) -> &str {
        self.0.text("spec.machineImages.0.name")
    }

    pub(super) fn image_versions(&self, image: &str) -> &[Value] {
        self.0
            .entry("spec.machineImages", "name", image)
            .map_or(&[], |image| image.items("versions"))
    }

    pub(super) fn architecture(&self, machine: &str) -> &str {
        self.0.entry("spec.machineTypes", "name", machine).map_or("amd64", architecture)
    }

    pub(super) fn check(&self, review: Review, faults: &mut Faults) {
        let shoot = review.new;
        let (provider, offered) = (shoot.text("spec.provider.type"), self.0.text("spec.type"));
        if provider != offered {
            let detail = format!(
                "provider type in shoot must equal provider type of referenced CloudProfile: {offered:?}"
            );
            return faults.invalid("spec.provider.type", provider, &detail);
        }
        if review.changed(VERSION) {
            self.check_kubernetes(VERSION, shoot.text(VERSION), review.old.is_none(), faults);
        }
        let region = self.0.entry("spec.regions", "name", shoot.text("spec.region"));
        if region.is_none() && review.changed("spec.region") {
            faults.unsupported(
                "spec.region",
                shoot.text("spec.region"),
                &names(self.0.items("spec.regions")),
            );
        }
        if review.changed("spec.accessRestrictions") {
            let offered = names(region.map_or(&[], |region| region.items("accessRestrictions")));
            for (index, restriction) in shoot.items("spec.accessRestrictions").iter().enumerate() {
                faults.one_of(
                    &format!("spec.accessRestrictions[{index}]"),
                    &restriction["name"],
                    &offered,
                );
            }
        }

        let zones = region.map_or(&[][..], |region| region.items("zones"));
        for pool in review.pools() {
            if check_type(&pool, "machine", self.0.items("spec.machineTypes"), zones, faults) {
                self.check_image(&pool, faults);
            }
            self.check_volume(&pool, zones, faults);
            if pool.new.has("kubernetes") {
                self.check_reservations(&pool, pool.kubelet(shoot), faults);
            }
            let path = "kubernetes.version";
            if pool.new.has(path) && pool.changed(path) {
                self.check_kubernetes(
                    &pool.field(path),
                    pool.new.text(path),
                    pool.old.is_none(),
                    faults,
                );
            }
            check_zones(&pool, shoot.text("spec.region"), zones, faults);
        }
        let nodes: i64 = review.pools().map(|pool| pool.new.number("minimum")).sum();
        if let Some(limit) =
            self.0.at("spec.limits.maxNodesTotal").as_i64().filter(|limit| nodes > *limit)
        {
            let detail = format!(
                "the total minimum node count of all worker pools must not exceed the limit of \
                 {limit} configured in the CloudProfile"
            );
            faults.forbidden(POOLS, &detail);
        }
    }

    fn check_kubernetes(&self, field: &str, version: &str, is_new: bool, faults: &mut Faults) {
        // An update may pass through an expired version, on its way to a supported one.
        let usable = |offer: &&Value| !is_new || classification(offer) != "expired";
        let offers: Vec<_> = self.kubernetes_versions().iter().filter(usable).collect();
        if !offers.iter().any(|offer| offer["version"] == version) {
            let listed = offers.iter().map(|offer| match classification(offer) {
                "preview" => format!("{} (preview)", offer.text("version")),
                _ => offer.text("version").to_owned(),
            });
            faults.unsupported(field, version, &listed.collect::<Vec<_>>());
        }
    }

    fn check_reservations(&self, pool: &Pool, kubelet: &Value, faults: &mut Faults) {
        let Some(machine) =
            self.0.entry("spec.machineTypes", "name", pool.new.text("machine.type"))
        else {
            return;
        };
        for (resource, shown) in [("cpu", "CPU"), ("memory", "memory")] {
            let (reserved, capacity) = (&kubelet["kubeReserved"], machine.text(resource));
            if quantity(&reserved[resource])
                .zip(quantity(&machine[resource]))
                .is_some_and(|(reserved, all)| reserved >= all)
            {
                let value = format!("kubeReserved {shown}: {}", reserved.text(resource));
                let detail = format!(
                    "total reserved {shown} (kubeReserved) cannot be more than the Node's {shown} capacity '{capacity}'"
                );
                faults.invalid(&pool.field("kubernetes.kubelet"), value, &detail);
            }
        }
    }

    fn check_volume(&self, pool: &Pool, zones: &[Value], faults: &mut Faults) {
        let Some(kind) = pool.new.at("volume.type").as_str() else { return };
        check_type(pool, "volume", self.0.items("spec.volumeTypes"), zones, faults);
        let least = self
            .0
            .entry("spec.volumeTypes", "name", kind)
            .map_or("", |offer| offer.text("minSize"));
        let size = pool.new.text("volume.size");
        if gibibytes(size) < gibibytes(least) {
            faults.invalid(&pool.field("volume.size"), size, &format!("size must be >= {least}"));
        }
    }

    fn check_image(&self, pool: &Pool, faults: &mut Faults) {
        let (name, version) =
            (pool.new.text("machine.image.name"), pool.new.text("machine.image.version"));
        let offers = self.image_versions(name);
        let wanted = pool.new.text("machine.architecture");
        let current = offers
            .iter()
            .filter(|offer| classification(offer) != "expired" && runs_on(offer, wanted));
        let mut current: Vec<_> =
            current.map(|offer| format!("{name}:{}", offer.text("version"))).collect();
        current.sort();

        let problem = match offers.iter().find(|offer| offer["version"] == version) {
            offer if !pool.changed("machine.image") && !pool.changed("machine.architecture") => {
                return offer.into_iter().for_each(|offer| check_runtimes(pool, offer, faults));
            }
            None => {
                return faults.unsupported(&pool.field("machine.image.version"), version, &current);
            }
            Some(offer) if classification(offer) == "expired" => "is expired".to_owned(),
            Some(offer) if !runs_on(offer, wanted) => {
                format!("does not support CPU architecture {wanted:?}")
            }
            Some(offer) => return check_runtimes(pool, offer, faults),
        };
        let detail = format!(
            "machine image version '{name}:{version}' {problem}, supported machine image versions are: [{}]",
            current.join(" ")
        );
        faults.invalid(&pool.field("machine.image"), pool.new.at("machine.image").clone(), &detail);
    }
}

pub(super) fn runs_on(image: &Value, architecture: &str) -> bool {
    !image.has("architectures") || image.texts("architectures").contains(&architecture)
}

fn check_runtimes(pool: &Pool, image: &Value, faults: &mut Faults) {
    if !pool.changed("cri") && !pool.changed("machine.image") {
        return;
    }
    let interface = image.entry("cri", "name", pool.new.text("cri.name"));
    let offered = interface.map_or(&[][..], |interface| interface.items("containerRuntimes"));
    let offered: Vec<_> = offered.iter().map(|runtime| runtime.text("type")).collect();
    for (index, runtime) in pool.new.items("cri.containerRuntimes").iter().enumerate() {
        let kind = runtime.text("type");
        if !offered.contains(&kind) {
            let detail = format!(
                "machine image '{}@{}' does not support container runtime '{kind}', supported values: [{}]",
                pool.new.text("machine.image.name"),
                image.text("version"),
                offered.join(" "),
            );
            faults.invalid(
                &pool.field(&format!("cri.containerRuntimes[{index}].type")),
                kind,
                &detail,
            );
        }
    }
}

fn architecture(machine: &Value) -> &str {
    machine["architecture"].as_str().unwrap_or("amd64")
}

fn names(offers: &[Value]) -> Vec<&str> {
    offers.iter().map(|offer| offer.text("name")).collect()
}

/// Judges `machine.type` or `volume.type`, and says whether it passed.
fn check_type(
    pool: &Pool,
    what: &str,
    offers: &[Value],
    zones: &[Value],
    faults: &mut Faults,
) -> bool {
    // A new zone alone is not held against the type.
    if !pool.changed(&format!("{what}.type")) && !pool.changed(&format!("{what}.architecture")) {
        return true;
    }
    let list = if what == "machine" { "unavailableMachineTypes" } else { "unavailableVolumeTypes" };
    let used = zones.iter().filter(|zone| pool.new.items("zones").contains(&zone["name"]));
    let lacking: Vec<_> = used.flat_map(|zone| zone.texts(list)).collect();
    let wanted = pool.new.text("machine.architecture");
    let problem = |offer: &Value| {
        if offer["usable"] == false {
            Some("is unusable".to_owned())
        } else if lacking.contains(&offer.text("name")) {
            Some("is unavailable in at least one zone".to_owned())
        } else {
            (what == "machine" && architecture(offer) != wanted)
                .then(|| format!("does not support CPU architecture {wanted:?}"))
        }
    };
    let fitting = offers.iter().filter(|offer| problem(offer).is_none());
    let mut fitting: Vec<_> = fitting.map(|offer| offer.text("name")).collect();
    fitting.sort_unstable();

    let (field, name) = (pool.field(&format!("{what}.type")), pool.new[what].text("type"));
    match offers.iter().find(|offer| offer["name"] == name).map(problem) {
        None => faults.unsupported(&field, name, &fitting),
        Some(Some(problem)) => {
            let detail = format!(
                "{what} type {name:?} {problem}, supported types are [{}]",
                fitting.join(" ")
            );
            faults.invalid(&field, name, &detail);
        }
        Some(None) => return true,
    }
    false
}

fn check_zones(pool: &Pool, region: &str, zones: &[Value], faults: &mut Faults) {
    if !pool.changed("zones") {
        return;
    }
    let (used, offered) = (pool.new.texts("zones"), names(zones));
    for (index, zone) in used.iter().enumerate() {
        let field = pool.field(&format!("zones[{index}]"));
        if offered.is_empty() {
            let detail =
                "this region does not support availability zones, please do not configure them";
            faults.invalid(&field, region, detail);
        } else if !offered.contains(zone) {
            faults.unsupported(&field, zone, &offered);
        } else if used[..index].contains(zone) {
            faults.duplicate(&field, zone);
        }
    }
}
