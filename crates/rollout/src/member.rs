//! What a rollout needs to know of one Runtime. It depends on neither the time nor the rollout's
//! status, so it can be kept until the Runtime or the rollout's spec changes.

use kube::ResourceExt;
use trellis_api::rollout::{Change, RuntimeRollout};
use trellis_api::{Component, Runtime};
use trellis_shoot::VersionGap;

use crate::assignment::Assignment;
use crate::controls::rollout_id;
use crate::readiness::{Note, Readiness, is_healthy};
use crate::rules::Rules;

#[derive(Clone, Debug)]
pub struct Member {
    pub name: String,
    /// An index into the rules' stages.
    pub stage: Option<usize>,
    pub(crate) readiness: Readiness,
    pub(crate) healthy: bool,
    pub(crate) fit: Fit,
    /// Of this rollout and of others.
    pub(crate) assignments: Box<[Assignment]>,
}

/// What the Runtime's status says about the change. The full checks need its Shoot.
#[derive(Clone, Debug)]
pub(crate) enum Fit {
    Needed,
    Present,
    Ineligible(Box<Note>),
}

impl Member {
    /// `None` if the rollout does not select the Runtime. Once it has started on one, labels no
    /// longer matter.
    pub fn of(runtime: &Runtime, rollout: &RuntimeRollout, rules: &Rules) -> Option<Self> {
        let assignments: Box<[_]> = Assignment::all(runtime).collect();
        let by_labels = rules.stage_for(runtime.labels());
        let stage = match assignments.iter().find(|it| it.id == rollout_id(rollout)) {
            Some(own) => rules.stage_named(&own.stage).or(by_labels).or(Some(0)),
            None if rules.selects(runtime.labels()) => by_labels,
            None => return None,
        };
        Some(Self {
            name: runtime.name_any(),
            stage,
            readiness: Readiness::of(runtime),
            healthy: is_healthy(runtime),
            fit: match is_newcomer(runtime, rollout) {
                true => Fit::Ineligible(Note::new("Creating", "It is still being created.").into()),
                false => fit(runtime, &rules.change),
            },
            assignments,
        })
    }
}

/// In a fleet that keeps growing, a stage that waited for every new cluster would never end.
fn is_newcomer(runtime: &Runtime, rollout: &RuntimeRollout) -> bool {
    let provisioned = runtime.status.as_ref().is_some_and(|status| status.provisioning_completed);
    !provisioned && runtime.creation_timestamp() > rollout.creation_timestamp()
}

fn fit(runtime: &Runtime, change: &Change) -> Fit {
    let (component, wanted) = match (&change.kubernetes_version, &change.machine_image_version) {
        (Some(version), _) => (Component::Kubernetes, version),
        (_, Some(version)) => (Component::MachineImage, version),
        _ => return Fit::Needed,
    };
    let versions = runtime.status.iter().flat_map(|status| &status.versions);
    let running = versions.filter(|it| {
        it.component == component && (component == Component::MachineImage || it.pool.is_none())
    });
    let gaps: Vec<_> =
        running.map(|it| (VersionGap::between(&it.version, wanted), &it.version)).collect();
    let all_are = |kinds: &[VersionGap]| gaps.iter().all(|(gap, _)| kinds.contains(gap));
    let ineligible = |message: String| Fit::Ineligible(Note::ineligible(&message).into());
    if let Some((_, running)) = gaps.iter().find(|(gap, _)| *gap == VersionGap::Suffix)
        && all_are(&[VersionGap::Passed, VersionGap::Reached, VersionGap::Suffix])
    {
        return ineligible(format!("It runs {running}, which differs only in its suffix."));
    }
    match gaps.first() {
        Some((_, running)) if all_are(&[VersionGap::Passed]) => {
            ineligible(format!("It runs {running}, and a version is never lowered."))
        }
        Some(_) if all_are(&[VersionGap::Passed, VersionGap::Reached]) => Fit::Present,
        Some((VersionGap::SeveralMinors, running)) if component == Component::Kubernetes => {
            ineligible(format!("Going from {running} to {wanted} skips a minor version."))
        }
        _ => Fit::Needed,
    }
}
