//! The series that are computed from the caches at each scrape, so that none outlives its object.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::hash::BuildHasher;
use std::time::Duration;

use trellis_api::{Cause, CauseGroup};
use trellis_controller::label::name_or_invalid;
use trellis_controller::sample::{Names, OrphanSample, Phase};

use super::families::*;
use super::source::Source;
use super::text::{Part, Series};
use crate::values::{ConditionTypes, LabelKeys};

pub(super) struct Fleet {
    pub(super) conditions: ConditionTypes,
    /// KIM's `rotationDuration` and `expirationDuration` labels, in seconds.
    rotation: String,
    lifetime: String,
}

impl Fleet {
    pub(super) fn new(conditions: ConditionTypes, lifetime: Duration, rotation_ratio: f64) -> Self {
        let rotation_minutes = (lifetime.as_secs_f64() * rotation_ratio).round() / 60.0;
        Self {
            conditions,
            rotation: (rotation_minutes.floor() * 60.0).to_string(),
            lifetime: lifetime.as_secs().to_string(),
        }
    }

    pub(super) fn runtimes(&self, source: &dyn Source) -> [Vec<Part>; 9] {
        let (mut conditions, mut transitions) = (Series::of(CONDITION), Series::of(TRANSITION));
        let (mut provisioning, mut deletion) = (Series::of(PROVISIONING), Series::of(DELETION));
        let (mut info, mut diagnoses) = (Series::of(INFO), Series::of(DIAGNOSIS));
        let mut kim = Series::of(KIM_RUNTIME);
        let (mut by_state, mut by_cause) = (BTreeMap::new(), BTreeMap::new());

        source.runtimes(&mut |runtime| {
            let Names { namespace, name, shoot, .. } = &runtime.object;
            let (provider, region) = (&runtime.provider, &runtime.region);
            let place = || (provider.clone(), region.clone());
            info.push([namespace, name, provider, region, &runtime.seed, &runtime.plan], 1);
            *by_state.entry((runtime.state, place())).or_insert(0) += 1;
            for condition in runtime.conditions.iter().filter(|c| self.conditions.contains(c.type_))
            {
                let (type_, status) = (condition.type_.as_str(), condition.status.into());
                conditions.push([namespace, name, type_, status, &condition.reason], 1);
                transitions.push([namespace, name, type_], condition.since);
            }
            if let Some((cause, owner, retry)) = runtime.diagnosis {
                diagnoses.push([namespace, name, cause.into(), owner.into(), retry.into()], 1);
                *by_cause.entry((cause, owner, place())).or_insert(0) += 1;
            }
            match runtime.phase {
                Phase::Provisioning { since } => provisioning.push([namespace, name], since),
                Phase::Deleting { since } => deletion.push([namespace, name], since),
                Phase::Provisioned => {}
            }
            if let Some(id) = runtime.object.runtime_id() {
                kim.push([id, name, shoot, provider, runtime.state.into(), &runtime.message], 1);
            }
        });

        let (mut states, mut causes) = (Series::of(RUNTIMES), Series::of(DIAGNOSED));
        for ((state, (provider, region)), count) in by_state {
            states.push([state.into(), &provider, &region], count);
        }
        for ((cause, owner, (provider, region)), count) in by_cause {
            causes.push([cause.into(), owner.into(), &provider, &region], count);
        }
        [
            states.finish(),
            causes.finish(),
            info.finish(),
            conditions.finish(),
            transitions.finish(),
            diagnoses.finish(),
            provisioning.finish(),
            deletion.finish(),
            kim.finish(),
        ]
    }

    pub(super) fn clusters(&self, source: &dyn Source) -> [Vec<Part>; 4] {
        let (mut issued, mut expiry) =
            (Series::of(KUBECONFIG_ISSUED), Series::of(KUBECONFIG_EXPIRES));
        let (mut kim_state, mut kim_expiry) = (Series::of(KIM_CLUSTER), Series::of(KIM_KUBECONFIG));
        // KIM's labels do not name the object, so a copy of one would repeat its series.
        let mut seen = HashSet::new();

        source.clusters(&mut |cluster, kubeconfig| {
            let Names { namespace, name, shoot, .. } = &cluster.object;
            if let Some(kubeconfig) = kubeconfig {
                issued.push([namespace, name], kubeconfig.issued.as_second());
                expiry.push([namespace, name], kubeconfig.expires.as_second());
            }
            if let Some(id) = cluster.object.runtime_id()
                && seen.insert(seen.hasher().hash_one((id, shoot)))
            {
                kim_state.push([id, shoot, &cluster.state, &cluster.reason], 1);
                if let Some(kubeconfig) = kubeconfig {
                    let expires = kubeconfig.expires.as_second().to_string();
                    kim_expiry
                        .push([id, shoot, &expires, &self.rotation, &self.lifetime], &expires);
                }
            }
        });
        [issued.finish(), expiry.finish(), kim_state.finish(), kim_expiry.finish()]
    }
}

pub(super) fn upkeep(source: &dyn Source, expiry_warning: Duration) -> [Vec<Part>; 4] {
    let (mut due, mut expiries) = (Series::of(UPKEEP), Series::of(VERSION_EXPIRES));
    let mut by_version = BTreeMap::new();
    source.runtimes(&mut |runtime| {
        let Names { namespace, name, .. } = &runtime.object;
        let causes = runtime.conditions.iter().filter_map(|it| it.reason.parse::<Cause>().ok());
        for cause in
            causes.filter(|it| it.group() == CauseGroup::Maintenance).collect::<BTreeSet<_>>()
        {
            due.push([namespace, name, cause.into()], 1);
        }
        if let Some(first) = runtime.versions.first()
            && let Some(expiry) = first.expires()
        {
            expiries.push([namespace, name, first.component.into(), &first.version], expiry);
        }
        for it in &runtime.versions {
            let key = (it.component, it.version.clone(), it.classification.clone());
            *by_version.entry(key).or_insert(0) += 1;
        }
    });
    let (mut versions, mut warning) = (Series::of(VERSIONS), Series::of(EXPIRY_WARNING));
    for ((component, version, classification), count) in by_version {
        versions.push([component.into(), &version, &classification], count);
    }
    warning.push([], expiry_warning.as_secs());
    [due.finish(), expiries.finish(), versions.finish(), warning.finish()]
}

pub(super) fn labels(source: &dyn Source, LabelKeys(keys): &LabelKeys) -> Vec<Part> {
    let mut series = Series::of(RUNTIME_LABELS);
    if !keys.is_empty() {
        source.labels(&mut |Names { namespace, name, .. }, labels| {
            let found = keys.iter().filter_map(|(name, key)| Some((&**name, &**labels.get(key)?)));
            let found: Vec<_> = found.collect();
            if !found.is_empty() {
                series.push_with([namespace, name], found, 1);
            }
        });
    }
    series.finish()
}

pub(super) fn orphans(orphans: &[OrphanSample]) -> [Vec<Part>; 2] {
    let (mut count, mut info) = (Series::of(ORPHANS), Series::of(ORPHAN_INFO));
    count.push([], orphans.len());
    for OrphanSample { shoot, runtime } in orphans {
        info.push([shoot, name_or_invalid(runtime)], 1);
    }
    [count.finish(), info.finish()]
}
