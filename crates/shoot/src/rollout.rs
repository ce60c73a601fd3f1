//! A rollout's change. It is written to the Shoot and not to the Runtime, and lasts because no
//! update lowers a version.

use serde_json::Value;
use trellis_api::rollout::Change;
use trellis_api::spec::Worker;
use trellis_api::{Cause, Diagnosis, Runtime};

use crate::context::{Context, Extras};
use crate::findings::fault;
use crate::identity::Identity;
use crate::input::RenderInput;
use crate::json::Json;
use crate::nodes::replacing_paths;
use crate::paths::{IMAGE_NAME, IMAGE_VERSION, WORKERS};
use crate::plan::{Plan, update_with};
use crate::version::Version;

/// How far a running version is from a wanted one.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum VersionGap {
    Passed,
    Reached,
    /// The numbers are equal and the suffixes are not, so neither is known to be the later.
    Suffix,
    Patch,
    /// Also between versions that cannot be compared.
    Minor,
    SeveralMinors,
}

impl VersionGap {
    pub fn between(running: &str, wanted: &str) -> Self {
        let Some((running, wanted)) = Version::parse(running).zip(Version::parse(wanted)) else {
            return Self::Minor;
        };
        match running.minor().zip(wanted.minor()) {
            _ if wanted.admits(running) => Self::Reached,
            _ if wanted.differs_only_in_suffix(running) => Self::Suffix,
            _ if wanted.is_before(running) => Self::Passed,
            Some((from, to)) if from == to => Self::Patch,
            Some(((major, minor), to)) if to > (major, minor.saturating_add(1)) => {
                Self::SeveralMinors
            }
            _ => Self::Minor,
        }
    }
}

/// Plans the update of `live` with a rollout's change, or gives all its faults.
pub fn roll_out(
    runtime: &Runtime,
    identity: &Identity,
    live: &Value,
    cx: &Context,
    change: &Change,
) -> Result<Plan, Vec<Diagnosis>> {
    roll_out_with(runtime, identity, live, cx, change, &Extras::default())
}

/// As [`roll_out`], with optional features.
pub fn roll_out_with(
    runtime: &Runtime,
    identity: &Identity,
    live: &Value,
    cx: &Context,
    change: &Change,
    extras: &Extras,
) -> Result<Plan, Vec<Diagnosis>> {
    let mut changed = runtime.clone();
    if let Some(version) = &change.kubernetes_version {
        changed.spec.shoot.kubernetes.get_or_insert_default().version = Some(version.clone());
    }
    if let Some(version) = &change.machine_image_version {
        set_image_version(
            &RenderInput::new(runtime, identity, Some(live), cx),
            version,
            &mut changed,
        );
    }
    let plan = update_with(&changed, identity, live, cx, extras)?;

    let sideways = live.list(WORKERS).iter().find_map(|pool| {
        let planned = plan.shoot.entry(WORKERS, "name", pool.text("name")?)?;
        let (from, to) = (pool.text(IMAGE_VERSION)?, planned.text(IMAGE_VERSION)?);
        (VersionGap::between(from, to) == VersionGap::Suffix).then_some((from, to))
    });
    if let Some((from, to)) = sideways {
        let summary = format!("{from} and {to} differ only in their suffix.");
        let fault = fault(Cause::UnsupportedVersion, "rollout-changes-only-suffix", summary);
        return Err(vec![fault.with_remedy("Change the version in the Runtime.")]);
    }

    // Versions that differ only in their suffix have no order, so the spec's would come back.
    let next = update_with(runtime, identity, &plan.shoot, cx, extras).map(|next| next.changes);
    match next.unwrap_or_default().iter().find(|it| it.path.ends_with(IMAGE_VERSION)) {
        Some(undone) => {
            let summary = format!("The next update would undo it: {undone}.");
            let fault = fault(Cause::UnsupportedVersion, "rollout-would-be-undone", summary);
            Err(vec![fault.with_remedy("Change the version in the Runtime.")])
        }
        None => Ok(plan),
    }
}

/// On the pools whose image has that version. If none has, on all, so that the checks say why.
fn set_image_version(input: &RenderInput, version: &str, changed: &mut Runtime) {
    let has_version = |name: &str| {
        let images = input.profile.iter().flat_map(|profile| &profile.spec.machine_images);
        let mut offers = images.filter(|image| image.name == name).flat_map(|it| &it.versions);
        offers.any(|offer| VersionGap::between(&offer.version, version) == VersionGap::Reached)
    };
    let image_of = |worker: &Worker| {
        let pool = input.pools.iter().find(|pool| std::ptr::eq(pool.wanted, worker))?;
        pool.live.text(IMAGE_NAME)
    };
    let images: Vec<_> = input.wanted.provider.pools().map(image_of).collect();
    let is_known = images.iter().any(|name| name.is_some_and(has_version));

    let provider = &mut changed.spec.shoot.provider;
    let workers =
        provider.workers.iter_mut().chain(provider.additional_workers.iter_mut().flatten());
    for (worker, name) in workers.zip(images) {
        if !is_known || name.is_some_and(has_version) {
            let image = worker.machine.image.get_or_insert_default();
            image.name = name.map(str::to_owned).or(image.name.take());
            image.version = Some(version.to_owned());
        }
    }
}

impl Plan {
    /// The names of the pools of `live` whose nodes are replaced or removed.
    pub fn replaced_pools<'a>(&self, live: &'a Value) -> Vec<&'a str> {
        let is_replaced = |pool: &&Value| {
            let mut alone = live.clone();
            alone.set(WORKERS, vec![Value::clone(pool)]);
            self.shoot.entry(WORKERS, "name", pool.text("name").unwrap_or_default()).is_none()
                || !replacing_paths(&alone, &self.shoot).is_empty()
        };
        live.list(WORKERS).iter().filter(is_replaced).filter_map(|it| it.text("name")).collect()
    }
}
