//! The set-up steps of optional features, each with its condition.

use serde_json::Value;
use trellis_api::{Condition, ConditionStatus, ConditionType, Milestone, State, keys};

use super::action::Stop;
use super::audit_log::{self, AuditLog};
use super::observation::Observation;
use super::timing::fingerprint;
use super::verdict::Stage;

pub(crate) struct FeatureStep {
    pub(crate) stage: Stage,
    pub(crate) condition: ConditionType,
    /// The reason and the message once it is done.
    pub(crate) done: (Milestone, &'static str),
    /// Whether the set-up of this Runtime's cluster has the step.
    is_wanted: fn(&Observation) -> bool,
}

impl FeatureStep {
    /// Whether it is to run again in an update of the whole fleet.
    pub(crate) fn is_queued(&self, observed: &Observation) -> bool {
        self.stage == Stage::Bootstrapper && observed.awaits_bootstrapper_update()
    }
}

const STEPS: &[FeatureStep] = &[
    FeatureStep {
        stage: Stage::AuditLog,
        condition: ConditionType::CustomAuditLogConfigured,
        done: (Milestone::CustomAuditLogConfigured, "The Shoot writes to its own audit log."),
        is_wanted: sets_up_audit_log,
    },
    FeatureStep {
        stage: Stage::AuditCredentials,
        condition: ConditionType::AuditLogCredentialsCopied,
        done: (Milestone::CredentialsCopied, "The audit log can be read from the cluster."),
        is_wanted: sets_up_audit_log,
    },
    FeatureStep {
        stage: Stage::Bootstrapper,
        condition: ConditionType::RuntimeBootstrapperReady,
        done: (Milestone::RuntimeBootstrapperConfigured, "The runtime bootstrapper is running."),
        is_wanted: |observed| observed.policy.bootstrapper.is_some(),
    },
];

/// The steps that status reports. A cluster that was ready before a feature was switched on has no
/// condition for it until its next set-up.
pub(crate) fn reported(observed: &Observation) -> impl Iterator<Item = &'static FeatureStep> {
    STEPS.iter().filter(|step| {
        (step.is_wanted)(observed)
            && (observed.state.set_up.is_some()
                || is_open_or_stored(observed, step.condition)
                || step.is_queued(observed))
    })
}

fn is_open_or_stored(observed: &Observation, condition: ConditionType) -> bool {
    observed.current_state() != Some(State::Ready) || stored(observed, condition).is_some()
}

/// A step's stored condition, unless it only announces the step's first run.
pub(crate) fn stored<'a>(
    observed: &Observation<'a>,
    type_: ConditionType,
) -> Option<&'a Condition> {
    observed.stored()?.condition(type_).filter(|stored| {
        stored.status == ConditionStatus::True || stored.reason != Milestone::RolloutQueued.as_str()
    })
}

/// A cluster that is ready without one gets it at its next update, and not by itself.
fn sets_up_audit_log(observed: &Observation) -> bool {
    observed.has_or_lacks_audit_log()
        && is_open_or_stored(observed, ConditionType::AuditLogCredentialsCopied)
}

impl<'a> Observation<'a> {
    /// The bootstrapper's sources, if the fleet follows them and the Runtime names others.
    pub(crate) fn unrecorded_sources(&self) -> Option<&'a str> {
        let sources = self.bootstrapper_sources.filter(|_| self.policy.update_fleet_on_change)?;
        (self.annotation(keys::runtime::BOOTSTRAPPER_SOURCES) != Some(sources)).then_some(sources)
    }

    pub(crate) fn has_set_up_from(&self, sources: &str) -> bool {
        self.state.set_up.as_ref().is_some_and(|it| it.sources_hash == fingerprint(Some(sources)))
    }

    pub(crate) fn awaits_bootstrapper_update(&self) -> bool {
        self.unrecorded_sources().is_some_and(|sources| !self.has_set_up_from(sources))
            && self.current_state() == Some(State::Ready)
    }

    /// Once there is one, it stays, even if the spec no longer asks for it.
    pub(crate) fn audit_log(&self) -> Option<&'a AuditLog> {
        self.audit_logs?.own.first().map(AsRef::as_ref)
    }

    pub(crate) fn lacks_audit_log(&self) -> bool {
        self.runtime.spec.audit_log_access_enabled == Some(true)
            && self.audit_logs.is_some_and(|logs| logs.own.is_empty())
    }

    pub(crate) fn has_or_lacks_audit_log(&self) -> bool {
        self.audit_log().is_some() || self.lacks_audit_log()
    }

    /// The set-up step: the claimed AuditLog that the Shoot `live` writes to, if it is to have one.
    pub fn audit_log_of(&self, live: &Value) -> Result<Option<&'a AuditLog>, Box<Stop>> {
        let Some(logs) = self.audit_logs.filter(|_| sets_up_audit_log(self)) else {
            return Ok(None);
        };
        Err(Box::new(match self.audit_log() {
            None if logs.free.is_none() => {
                Stop::Failed(audit_log::pool_empty(self.runtime.region()))
            }
            Some(log) if log.is_claimed => match &log.tenant {
                Some(tenant) if tenant.is_set_in(live) => return Ok(Some(log)),
                Some(_) => Stop::ShootOutdated(audit_log::tenant_not_kept(log)),
                None => Stop::Failed(audit_log::without_tenant(log)),
            },
            _ => CLAIMING,
        }))
    }
}

pub(crate) const CLAIMING: Stop = Stop::Waiting(Milestone::SettingUp, "Claiming an AuditLog.");
