//! What status needs to know about a cluster, whichever system runs it.

use trellis_api::gardener::Shoot;
use trellis_api::{Cause, ComponentVersion, ConditionType, Diagnosis, StepName, Timestamp};

pub(crate) struct ClusterFacts<'a> {
    /// The step that the operation under way is in.
    pub(crate) step: StepName,
    /// How far the operation on the current spec has come, in percent.
    pub(crate) percent: i32,
    /// Whether that operation deletes the cluster.
    pub(crate) deleting: bool,
    pub(crate) deleted_at: Option<Timestamp>,
    /// Whether its latest attempt had errors.
    pub(crate) has_errors: bool,
    /// Whether fewer machines are left to replace than the stored status shows.
    pub(crate) machines_moved: bool,
    pub(crate) hibernated: bool,
    /// Whether errors or failing checks make the findings of a probe relevant.
    pub(crate) unhealthy: bool,
    pub(crate) checks: Vec<Check<'a>>,
    pub(crate) kubeconfig: Kubeconfig,
    /// Set if the stored kubeconfig is for an address that the cluster no longer has.
    pub(crate) stale_endpoint: Option<Diagnosis>,
    pub(crate) upkeep: Upkeep<'a>,
}

pub(crate) struct Upkeep<'a> {
    pub(crate) versions: Vec<ComponentVersion>,
    /// When time alone changes the classification of one of them.
    pub(crate) reclassified_at: Option<Timestamp>,
    /// Why the latest maintenance failed, if it did.
    pub(crate) failed_maintenance: Option<&'a str>,
    /// The pools whose nodes wait for someone to update them.
    pub(crate) manual_updates: &'a [String],
}

pub(crate) struct Check<'a> {
    pub(crate) type_: ConditionType,
    pub(crate) result: CheckResult,
    pub(crate) message: &'a str,
}

#[derive(Clone, Copy)]
pub(crate) enum CheckResult {
    Healthy,
    Failing(Cause),
    Progressing,
    Unknown,
}

pub(crate) enum Kubeconfig {
    Usable,
    Pending,
    Failing(Box<Diagnosis>),
}

/// Whether Gardener reports errors or failing checks, so that a probe should look at nodes and pods.
pub fn is_unhealthy(shoot: &Shoot) -> bool {
    !shoot.status.last_errors.is_empty()
        || shoot.status.conditions.iter().any(|check| check.status == "False")
}
