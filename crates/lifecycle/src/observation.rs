//! Everything that is known about one Runtime at one moment.

use kube::ResourceExt;
use trellis_api::gardener::Shoot;
use trellis_api::{
    ConditionType, Diagnosis, GardenerCluster, Runtime, RuntimeStatus, State, Timestamp,
};
use trellis_diagnose::Catalogue;
use trellis_shoot::Context;

use crate::kubeconfig::StoredKubeconfig;
use crate::pace::after;
use crate::{Claim, Landscape, LiveReads, Policy, ReconcileState};

/// A fact about an object. Doubt is a variant, so that it cannot be mistaken for absence.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Seen<T> {
    Present(T),
    Absent,
    #[default]
    Unknown,
}

impl<T> Seen<T> {
    pub fn present(self) -> Option<T> {
        match self {
            Self::Present(object) => Some(object),
            Self::Absent | Self::Unknown => None,
        }
    }

    pub fn as_ref(&self) -> Seen<&T> {
        match self {
            Self::Present(object) => Seen::Present(object),
            Self::Absent => Seen::Absent,
            Self::Unknown => Seen::Unknown,
        }
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Seen<U> {
        match self {
            Self::Present(object) => Seen::Present(change(object)),
            Self::Absent => Seen::Absent,
            Self::Unknown => Seen::Unknown,
        }
    }

    pub(crate) fn or(self, fallback: Self) -> Self {
        if matches!(self, Self::Unknown) { fallback } else { self }
    }
}

/// The result of a lookup that could not have missed anything.
impl<T> From<Option<T>> for Seen<T> {
    fn from(found: Option<T>) -> Self {
        found.map_or(Self::Absent, Self::Present)
    }
}

/// Gardener as a whole is out of reach, or shuts the operator out.
#[derive(Clone, Debug)]
pub struct Outage {
    pub since: Timestamp,
    pub diagnosis: Diagnosis,
}

#[derive(Clone, Copy)]
pub struct Observation<'a> {
    pub policy: &'a Policy,
    pub catalogue: &'a Catalogue,
    /// The configuration, the cloud profile, and the time.
    pub context: &'a Context<'a>,
    /// Changes whenever anything in `context` but the time does.
    pub context_revision: u64,
    /// `None` until Gardener has said who it is.
    pub landscape: Option<&'a Landscape>,
    pub outage: Option<&'a Outage>,

    pub runtime: &'a Runtime,
    /// Why the Runtime's spec could not be decoded. It then reads as empty.
    pub unreadable_spec: Option<&'a str>,
    /// The other Runtimes that want the same Shoot or the same id.
    pub rivals: &'a [Claim],
    /// The watched Shoot, or why it could not be decoded.
    pub shoot: Seen<Result<&'a Shoot, &'a str>>,
    pub cluster: Seen<&'a GardenerCluster>,
    pub secret: Seen<&'a StoredKubeconfig>,
    /// Why the latest attempt to store the kubeconfig failed.
    pub kubeconfig_error: Option<&'a Diagnosis>,

    /// What this pass has read from the servers themselves. It overrules the watches.
    pub live: &'a LiveReads,
    pub state: &'a ReconcileState,
}

impl<'a> Observation<'a> {
    pub(crate) fn now(&self) -> Timestamp {
        self.context.now
    }

    pub(crate) fn generation(&self) -> i64 {
        self.runtime.metadata.generation.unwrap_or_default()
    }

    pub(crate) fn uid(&self) -> &'a str {
        self.runtime.metadata.uid.as_deref().unwrap_or_default()
    }

    pub(crate) fn annotation(&self, key: &str) -> Option<&'a str> {
        self.runtime.annotations().get(key).map(String::as_str)
    }

    pub(crate) fn is_set(&self, switch: &str) -> bool {
        self.annotation(switch) == Some("true")
    }

    pub(crate) fn stored(&self) -> Option<&'a RuntimeStatus> {
        self.runtime.status.as_ref()
    }

    pub(crate) fn latest_shoot(&self) -> Seen<Result<&'a Shoot, &'a str>> {
        self.live.shoot().or(self.shoot)
    }

    pub(crate) fn latest_cluster(&self) -> Seen<&'a GardenerCluster> {
        self.live.cluster.as_ref().or(self.cluster)
    }

    /// The stored state, provided that it speaks of the current generation.
    pub(crate) fn current_state(&self) -> Option<State> {
        let status = self.stored()?;
        let judged = match status.condition(ConditionType::Ready) {
            Some(ready) => ready.observed_generation,
            // KIM names no generation. It can only have meant the one that we found.
            None if status.state != State::Pending => Some(self.state.first_generation),
            None => None,
        };
        (judged == Some(self.generation())).then_some(status.state)
    }

    /// When the outage outlasts its grace period.
    pub(crate) fn grace_ends(&self) -> Option<Timestamp> {
        self.outage.map(|outage| after(outage.since, self.policy.grace_period))
    }

    pub(crate) fn past_grace(&self) -> bool {
        self.grace_ends().is_some_and(|end| end <= self.now())
    }
}
