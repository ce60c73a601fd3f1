//! What a scrape needs to know of one object. The caches hold one each, so they are small.

use std::collections::BTreeSet;

use kube::ResourceExt;
use trellis_api::keys::label;
use trellis_api::{
    Cause, Component, ComponentVersion, Condition, ConditionStatus, ConditionType, GardenerCluster,
    Owner, Retry, Runtime, RuntimeStatus, State, Timestamp,
};
use trellis_diagnose::sanitize;

use crate::label::{InternedLabel, name_or_invalid};

const MAX_MESSAGE_BYTES: usize = 256;

#[derive(Clone, Debug, PartialEq)]
pub struct RuntimeSample {
    pub object: Names,
    pub provider: InternedLabel,
    pub region: InternedLabel,
    pub seed: InternedLabel,
    pub plan: InternedLabel,
    pub state: State,
    pub phase: Phase,
    pub diagnosis: Option<(Cause, Owner, Retry)>,
    pub conditions: Box<[ConditionSample]>,
    /// Each once, the one that expires first at the front.
    pub versions: Box<[VersionSample]>,
    /// For KIM's metric, the only one with free text.
    pub message: InternedLabel,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    Provisioning { since: u32 },
    Provisioned,
    Deleting { since: u32 },
}

#[derive(Clone, Debug, PartialEq)]
pub struct ConditionSample {
    pub type_: ConditionType,
    pub status: ConditionStatus,
    pub reason: InternedLabel,
    pub since: u32,
}

#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct VersionSample {
    /// `u32::MAX` if it has no date, which sorts it last.
    expires: u32,
    pub component: Component,
    pub version: InternedLabel,
    pub classification: InternedLabel,
}

impl VersionSample {
    pub fn expires(&self) -> Option<u32> {
        Some(self.expires).filter(|time| *time != u32::MAX)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct ClusterSample {
    pub object: Names,
    pub state: InternedLabel,
    pub reason: InternedLabel,
}

/// A Shoot that has the annotations of Trellis or KIM, and no Runtime.
#[derive(Clone, Debug, PartialEq)]
pub struct OrphanSample {
    pub shoot: String,
    /// The Runtime that it names, or else its runtime id.
    pub runtime: String,
}

/// The lifetime of a stored kubeconfig.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KubeconfigTimes {
    pub issued: Timestamp,
    pub expires: Timestamp,
}

/// An object's namespace, name, runtime id and Shoot.
#[derive(Clone, Debug, PartialEq)]
pub struct Names {
    pub namespace: InternedLabel,
    pub name: Box<str>,
    /// None where the id is the name, as it nearly always is.
    other_id: Option<Box<str>>,
    pub shoot: Box<str>,
}

impl Names {
    fn of(object: &impl ResourceExt, shoot: &str) -> Self {
        let name = object.meta().name.as_deref().unwrap_or_default();
        let id = label_of(object, label::RUNTIME_ID);
        Self {
            namespace: InternedLabel::new(object.meta().namespace.as_deref().unwrap_or_default()),
            name: name.into(),
            other_id: (id != name).then(|| id.into()),
            shoot: name_or_invalid(shoot).into(),
        }
    }

    /// The id label. KIM's metrics leave out an object that has none.
    pub fn runtime_id(&self) -> Option<&str> {
        Some(self.other_id.as_deref().unwrap_or(&self.name)).filter(|id| !id.is_empty())
    }
}

impl RuntimeSample {
    pub fn of(runtime: &Runtime) -> Self {
        let unseen = RuntimeStatus::default();
        let status = runtime.status.as_ref().unwrap_or(&unseen);
        let shoot = status.shoot.as_ref();
        let metadata = &runtime.metadata;
        let named = shoot.map(|shoot| &shoot.name).or(runtime.spec.shoot.name.as_ref());
        let shoot_name = named.or(metadata.name.as_ref()).map_or("", String::as_str);
        Self {
            object: Names::of(runtime, shoot_name),
            provider: InternedLabel::name(runtime.provider()),
            region: InternedLabel::name(runtime.region()),
            seed: InternedLabel::name(
                shoot.and_then(|shoot| shoot.seed.as_deref()).unwrap_or_default(),
            ),
            plan: InternedLabel::name(label_of(runtime, label::PLAN_NAME)),
            state: status.state,
            phase: match (&metadata.deletion_timestamp, &metadata.creation_timestamp) {
                (Some(deleted), _) => Phase::Deleting { since: unix(deleted.0) },
                (None, Some(created))
                    if !status.provisioning_completed && status.state != State::Ready =>
                {
                    Phase::Provisioning { since: unix(created.0) }
                }
                (None, _) => Phase::Provisioned,
            },
            diagnosis: status.diagnoses.first().map(|lead| (lead.cause, lead.owner, lead.retry)),
            conditions: conditions(&status.conditions),
            versions: versions(&status.versions),
            message: message(status),
        }
    }
}

impl ClusterSample {
    pub fn of(cluster: &GardenerCluster) -> Self {
        let status = cluster.status.as_ref();
        let condition = status.and_then(|status| status.conditions.first());
        Self {
            object: Names::of(cluster, &cluster.spec.shoot.name),
            state: InternedLabel::name(
                status.and_then(|status| status.state.as_deref()).unwrap_or(""),
            ),
            reason: InternedLabel::name(condition.map_or("", |condition| &condition.reason)),
        }
    }
}

/// The conditions of known types, each once: under KIM's CRD the list is not keyed.
fn conditions(conditions: &[Condition]) -> Box<[ConditionSample]> {
    let mut samples: Vec<ConditionSample> = Vec::with_capacity(conditions.len());
    for condition in conditions {
        if let Ok(type_) = condition.type_.parse()
            && samples.iter().all(|sample| sample.type_ != type_)
        {
            samples.push(ConditionSample {
                type_,
                status: condition.status,
                reason: InternedLabel::name(&condition.reason),
                since: unix(condition.last_transition_time.0),
            });
        }
    }
    samples.into()
}

fn versions(versions: &[ComponentVersion]) -> Box<[VersionSample]> {
    let samples = versions.iter().map(|version| VersionSample {
        expires: version.expires_at.as_ref().map_or(u32::MAX, |time| unix(time.0)),
        component: version.component,
        // An image's version may have build metadata, which a label of ours cannot hold.
        version: InternedLabel::name(&version.version.replace('+', "_")),
        classification: InternedLabel::new(version.classification.map_or("unknown", Into::into)),
    });
    samples.collect::<BTreeSet<_>>().into_iter().collect()
}

/// KIM appends conditions as it goes, so its last one says where a Runtime stands. Our order is
/// fixed, and `Ready` says it.
fn message(status: &RuntimeStatus) -> InternedLabel {
    match (status.condition(ConditionType::Ready), status.conditions.last()) {
        (Some(Condition { message, .. }), _) => {
            InternedLabel::new(&message[..message.floor_char_boundary(MAX_MESSAGE_BYTES)])
        }
        // Still KIM's text, which nobody has redacted.
        (None, Some(last)) => InternedLabel::new(&sanitize(&last.message, MAX_MESSAGE_BYTES)),
        (None, None) => InternedLabel::new("No value"),
    }
}

fn label_of<'a>(object: &'a impl ResourceExt, key: &str) -> &'a str {
    object.labels().get(key).map_or("", String::as_str)
}

/// Whole seconds in 32 bits, which last until 2106.
fn unix(time: Timestamp) -> u32 {
    u32::try_from(time.as_second().max(0)).unwrap_or(u32::MAX)
}
