//! A pool's image: the one that it names, or the one that Gardener would pick.

use semver::VersionReq;
use trellis_api::gardener::{Classification, ImageOffer, OfferedVersion};
use trellis_api::{Cause, Diagnosis};

use super::merged::MergedPool;
use super::versions::{Offers, of_default, unsupported};
use crate::findings::{Findings, fault, invalid, quote, suggest, use_one_of};
use crate::json::{Json, stated};
use crate::paths::{IMAGE_NAME, IMAGE_VERSION};
use crate::version::Version;

const IMAGE: &str = "machine.image";

pub(super) fn check(pool: &MergedPool, findings: &mut Findings) {
    match resolve(pool) {
        Ok(Some((offers, version))) => {
            let faults = [kubelet(pool, offers, version), in_place(pool, version)];
            for fault in faults.into_iter().flatten() {
                findings.refuse(fault.at(pool.field(IMAGE)));
            }
            container_runtimes(pool, offers, version, findings);
        }
        Ok(None) => {}
        Err(fault) => findings.refuse(*fault),
    }
}

impl MergedPool<'_> {
    fn image_differs(&self) -> bool {
        self.pool.is_new() || self.differs(IMAGE_NAME) || self.differs(IMAGE_VERSION)
    }

    /// Whether some build of the image suits the machine type.
    fn can_run(&self, image: &OfferedVersion) -> bool {
        let Some(machine) = self.machine_type() else { return true };
        let needs = |capability: &str| match (capability, machine.architecture()) {
            ("architecture", Some(architecture)) => vec![architecture.to_owned()],
            _ => machine.capabilities.get(capability).cloned().unwrap_or_default(),
        };
        let suits = |capability: &str, offered: &[String]| {
            let needed = needs(capability);
            needed.is_empty() || offered.is_empty() || needed.iter().any(|it| offered.contains(it))
        };
        let mut flavors = image.capability_flavors.iter();
        suits("architecture", &image.architectures)
            && (image.capability_flavors.is_empty()
                || flavors.any(|flavor| flavor.iter().all(|(key, offered)| suits(key, offered))))
    }
}

type Resolved<'a> = Result<Option<(Offers<'a>, &'a OfferedVersion)>, Box<Diagnosis>>;

/// The version that the pool would run, among the image's others. `None` if it cannot be known.
fn resolve<'a>(pool: &MergedPool<'a>) -> Resolved<'a> {
    let Some(image) = image(pool)? else { return Ok(None) };
    let offers = Offers { versions: &image.versions, now: pool.input.cx.now };
    let accepts = |partial: bool, class| match class {
        _ if !pool.image_differs() => true,
        Classification::Preview => !partial,
        Classification::Expired => !partial && !pool.differs(IMAGE_NAME),
        class => class != Classification::Unavailable,
    };
    let what = format!("The image {} in version", quote(&image.name));
    let mut matches =
        match pool.merged.text(IMAGE_VERSION).map(|it| offers.resolve(&what, it, accepts)) {
            None => image
                .versions
                .iter()
                .filter(|it| accepts(true, it.classification(offers.now)))
                .collect(),
            Some(Ok(matches)) => matches,
            Some(Err(_)) if !pool.image_differs() => return Ok(None),
            Some(Err(fault)) => {
                let own =
                    pool.pool.wanted.machine.image.as_ref().and_then(|it| stated(&it.version));
                let key = "converter.machineImage.defaultVersion";
                let fault = if own.is_some() { *fault } else { of_default(*fault, key) };
                return Err(fault.at(pool.field(IMAGE)).into());
            }
        };

    if pool.image_differs() || pool.differs("machine.type") {
        matches.retain(|version| pool.can_run(version));
        if matches.is_empty() {
            let machine = pool.machine_type();
            let architecture = machine.and_then(|it| it.architecture()).unwrap_or("these");
            let summary = format!(
                "This version of the image does not run on {} machines.",
                quote(architecture)
            );
            let remedy = use_one_of(&offers.current(|version| pool.can_run(version)));
            let fault = fault(Cause::ImageNotFound, "image-architecture", summary);
            return Err(fault.at(pool.field(IMAGE)).with_remedy(remedy).into());
        }
    }
    if pool.updates_in_place() && pool.pool.is_new() {
        matches.retain(|version| version.in_place_updates.supported);
        if matches.is_empty() {
            let summary = "The pool's image cannot be updated in place.";
            let remedy = "Use AutoRollingUpdate, or an image that the cloud profile marks for it.";
            let fault = invalid("image-not-in-place", summary).with_remedy(remedy);
            return Err(fault.at(pool.field("updateStrategy")).into());
        }
    }
    let newest = matches.into_iter().max_by_key(|offer| {
        let is_current = offer.classification(offers.now) != Classification::Deprecated;
        (is_current, Version::parse(&offer.version))
    });
    Ok(newest.map(|version| (offers, version)))
}

fn image<'a>(pool: &MergedPool<'a>) -> Result<Option<&'a ImageOffer>, Box<Diagnosis>> {
    let name = pool.merged.text(IMAGE_NAME);
    let is_full = |version| !Version::parse(version).is_some_and(Version::is_partial);
    if name.is_none() && pool.changed(IMAGE_VERSION).is_some_and(is_full) {
        let fault = invalid("field-required", "The image has a version but no name.");
        return Err(fault.at(pool.field(IMAGE_NAME)).with_remedy("Name the image.").into());
    }
    let Some(profile) = pool.input.profile else { return Ok(None) };
    let images = &profile.spec.machine_images;
    let Some(name) = name else {
        let suits = |image: &&ImageOffer| image.versions.iter().any(|it| pool.can_run(it));
        return Ok(images.iter().find(suits).or(images.first()));
    };
    let image = images.iter().find(|image| image.name == name);
    if image.is_some() || !pool.differs(IMAGE_NAME) {
        return Ok(image);
    }
    let names: Vec<_> = images.iter().map(|image| &*image.name).collect();
    let summary = format!("The image {} is not in the cloud profile.", quote(name));
    let fault =
        fault(Cause::ImageNotFound, "image-unknown", summary).with_remedy(suggest(name, &names));
    let own = pool.pool.wanted.machine.image.as_ref().and_then(|image| stated(&image.name));
    let fault =
        if own.is_some() { fault } else { of_default(fault, "converter.machineImage.defaultName") };
    Err(fault.at(pool.field(IMAGE_NAME)).into())
}

fn kubelet(pool: &MergedPool, offers: Offers, image: &OfferedVersion) -> Option<Diagnosis> {
    let wanted = pool.kubelet_version()?;
    let kubelet = semver::Version::parse(pool.input.resolve_version(wanted)?).ok()?;
    // A constraint that the crate cannot read is left to Gardener.
    let supports = |image: &OfferedVersion| {
        let mut alternatives =
            image.kubelet_version_constraint.as_deref().unwrap_or("*").split("||");
        alternatives.any(|it| VersionReq::parse(it).ok().is_none_or(|it| it.matches(&kubelet)))
    };
    let moves = pool.image_differs() || pool.running_kubelet_version() != Some(wanted);
    (moves && !supports(image)).then(|| {
        let version = quote(&image.version);
        let summary =
            format!("The image in version {version} does not support Kubernetes {kubelet}.");
        unsupported("image-kubelet-version", summary)
            .with_remedy(use_one_of(&offers.current(supports)))
    })
}

fn in_place(pool: &MergedPool, image: &OfferedVersion) -> Option<Diagnosis> {
    let running = pool.pool.live.text(IMAGE_VERSION)?;
    let (from, updates) = (Version::parse(running)?, &image.in_place_updates);
    let oldest = updates.min_version_for_update.as_deref().and_then(Version::parse);
    let reachable = updates.supported && oldest.is_some_and(|oldest| !from.is_before(oldest));
    (pool.updates_in_place() && pool.differs(IMAGE_VERSION) && !reachable).then(|| {
        let (from, to) = (quote(running), quote(&image.version));
        unsupported(
            "image-not-in-place",
            format!("The image cannot go from {from} to {to} in place."),
        )
        .with_remedy("Keep the version, or add a new pool.")
    })
}

fn container_runtimes(
    pool: &MergedPool,
    offers: Offers,
    image: &OfferedVersion,
    findings: &mut Findings,
) {
    // A profile that Gardener has stored always lists containerd, so one without says nothing.
    let has = |image: &OfferedVersion, type_: &str| {
        let mut runtimes = image.cri.iter().flat_map(|cri| &cri.container_runtimes);
        image.cri.is_empty() || runtimes.any(|runtime| runtime.type_ == type_)
    };
    if !pool.image_differs() && !pool.differs("cri") {
        return;
    }
    for (index, runtime) in pool.merged.list("cri.containerRuntimes").iter().enumerate() {
        let Some(type_) = runtime.text("type").filter(|type_| !has(image, type_)) else { continue };
        let remedy = match &offers.current(|image| has(image, type_))[..] {
            [] => "Leave it out: no version of the image has it.".to_owned(),
            versions => {
                format!("Leave it out, or change the image's version. {}", use_one_of(versions))
            }
        };
        let summary = format!(
            "The image in version {} lacks the runtime {}.",
            quote(&image.version),
            quote(type_)
        );
        let field = pool.field(&format!("cri.containerRuntimes[{index}].type"));
        findings.refuse(invalid("runtime-not-in-image", summary).at(field).with_remedy(remedy));
    }
}
