//! Whose nodes a rollout's change would replace.

use std::collections::BTreeMap;

use kube::ResourceExt;
use serde_json::Value;
use trellis_api::rollout::Change;
use trellis_api::{Component, Runtime};
use trellis_lifecycle::identity;
use trellis_rollout::Note;
use trellis_shoot::VersionGap;

use crate::cluster::Garden;
use crate::planner::Planner;

/// By Runtime: the pools whose nodes are replaced, or why the change does not fit.
pub(super) type Effects = BTreeMap<String, Result<Vec<String>, Note>>;

/// Plans the change on each Runtime's Shoot.
pub(super) async fn check(
    runtimes: impl Iterator<Item = &Runtime>,
    change: &Change,
    garden: &Garden,
    planner: &Planner,
) -> anyhow::Result<Effects> {
    let mut by_shoot = BTreeMap::<_, Vec<_>>::new();
    runtimes.for_each(|it| by_shoot.entry(identity(it).shoot).or_default().push(it));
    let mut effects = Effects::new();
    let visit = |live: Value| {
        let name = live["metadata"]["name"].as_str().unwrap_or_default();
        for runtime in by_shoot.remove(name).unwrap_or_default() {
            let effect = match planner.roll_out(runtime, &live, change) {
                Ok(plan) => Ok(plan.replaced_pools(&live).into_iter().map(Into::into).collect()),
                Err(faults) => Err(Note::ineligible(&Note::of(&faults[0]).message)),
            };
            effects.insert(runtime.name_any(), effect);
        }
    };
    garden.each_shoot(visit).await?;
    Ok(effects)
}

/// The pools whose nodes a new version replaces, going by the versions in status.
pub(super) fn estimate(runtime: &Runtime, change: &Change) -> Option<Vec<String>> {
    let versions = &runtime.status.as_ref()?.versions;
    let version_of = |component, pool: Option<&str>| {
        let found =
            versions.iter().find(|it| it.component == component && it.pool.as_deref() == pool);
        found.map(|found| &*found.version)
    };
    let gap = |running: Option<&str>, wanted: &Option<String>| {
        Some(VersionGap::between(running?, wanted.as_ref()?))
    };
    let cluster =
        version_of(Component::Kubernetes, None).filter(|_| !change.reapply_configuration)?;
    let new_minor = gap(Some(cluster), &change.kubernetes_version) == Some(VersionGap::Minor);
    let is_replaced = |pool: &&str| {
        let stated =
            runtime.spec.shoot.provider.pools().find(|it| it.name.as_deref() == Some(pool));
        let strategy = stated.and_then(|stated| stated.update_strategy.as_deref());
        let own_version = stated.and_then(|stated| stated.kubernetes.as_ref()?.version.as_ref());
        let image =
            gap(version_of(Component::MachineImage, Some(pool)), &change.machine_image_version);
        let new_image = !matches!(
            image,
            None | Some(VersionGap::Passed | VersionGap::Reached | VersionGap::Suffix)
        );
        !strategy.is_some_and(|strategy| strategy.ends_with("InPlaceUpdate"))
            && (new_image || new_minor && own_version.is_none())
    };
    let images = versions.iter().filter(|it| it.component == Component::MachineImage);
    Some(images.filter_map(|it| it.pool.as_deref()).filter(is_replaced).map(Into::into).collect())
}
