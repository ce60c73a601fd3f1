//! Hashes of the inputs that a remembered result depends on. They are never stored.

use kube::ResourceExt;
use trellis_api::gardener::Shoot;
use trellis_api::keys;

use super::action::Stop;
use super::annotations;
use super::live::assignments;
use super::observation::Observation;
use super::state::LastWrite;
use super::timing::{after, fingerprint};
use super::verdict::Stage;

/// Everything whose change could turn a terminal error into a success.
pub(crate) fn input_hash(observed: &Observation) -> u64 {
    use keys::runtime::{ADOPT_SHOOT, EXPERIMENTAL_AUDIT_POLICY, FORCE, RECREATE_SHOOT, RETRY};
    let switches = [
        keys::runtime::DELETION_POLICY,
        keys::runtime::KEEP_SHOOT_SETTINGS,
        ADOPT_SHOOT,
        EXPERIMENTAL_AUDIT_POLICY,
        FORCE,
        RECREATE_SHOOT,
        RETRY,
    ];
    // The cached Shoot: a reconcile without live reads must get the same value.
    let shoot = observed.shoot.present().and_then(Result::ok);
    fingerprint((
        observed.generation(),
        observed.context_revision,
        observed.runtime.labels(),
        observed.current_cache_sync().map(|last| &last.result.secrets),
        switches.map(|key| observed.annotation(key)),
        assignments(&observed.runtime.metadata),
        shoot.map(|shoot| {
            // Gardener's validation also reads these two fields of the status.
            let status = (shoot.status.hibernated, &shoot.status.seed_name);
            (&shoot.metadata.uid, shoot.metadata.generation, annotations::runtime_id(shoot), status)
        }),
    ))
}

/// Changes when the Runtime asks for another write to its Shoot.
pub(super) fn request_hash(observed: &Observation) -> u64 {
    use keys::runtime::{DELETION_POLICY, FORCE, RETRY};
    fingerprint((
        observed.generation(),
        [DELETION_POLICY, FORCE, RETRY].map(|key| observed.annotation(key)),
        assignments(&observed.runtime.metadata),
    ))
}

/// The latest write, if the Shoot lacks its annotations and nothing new has been asked for since.
pub(crate) fn ineffective_write<'a>(observed: &Observation<'a>) -> Option<&'a LastWrite> {
    let shoot = observed.latest_shoot().present()?.ok()?;
    observed.state.last_write.as_deref().filter(|last| {
        last.request_hash == request_hash(observed)
            && last.annotations_hash != annotations::hash(|key| shoot.annotation(key))
            && observed.now() < after(last.at, observed.policy.recheck_interval.saturating_mul(3))
    })
}

/// A set-up is valid for one generation of the Runtime in one cluster.
pub(crate) fn set_up_hash(observed: &Observation) -> u64 {
    let shoot = observed.latest_shoot().present().and_then(Result::ok);
    fingerprint((observed.generation(), shoot.map(|shoot| &shoot.metadata.uid)))
}

/// A set-up that has stopped is tried again at once when this changes.
pub(crate) fn retry_hash(observed: &Observation) -> u64 {
    fingerprint((access_hash(observed), observed.audit_logs, observed.bootstrapper_sources))
}

/// The stage at which the current set-up waits for an update of the Shoot.
pub(crate) fn stage_with_outdated_shoot(observed: &Observation) -> Option<Stage> {
    let tried = observed.state.set_up.as_ref()?;
    let stopped = tried.stopped.as_ref().filter(|it| matches!(it.why, Stop::ShootOutdated(_)))?;
    (tried.input_hash == set_up_hash(observed)).then_some(stopped.stage)
}

/// After a new kubeconfig, or a request to retry, the cluster is tried again at once.
pub(crate) fn access_hash(observed: &Observation) -> u64 {
    let kubeconfig = observed.secret.present().map(|secret| &secret.resource_version);
    fingerprint((kubeconfig, observed.annotation(keys::runtime::RETRY)))
}

/// Changes when there is a new reason to probe.
pub(crate) fn symptoms_hash(observed: &Observation) -> u64 {
    let Some(Ok(shoot)) = observed.latest_shoot().present() else { return 0 };
    let shoot = observed.unmasked(shoot);
    let failing = shoot.status.conditions.iter().filter(|check| check.status == "False");
    fingerprint((
        failing.map(|check| (&check.type_, &check.reason)).collect::<Vec<_>>(),
        shoot.status.last_errors.is_empty(),
        shoot.api_endpoints().collect::<Vec<_>>(),
        access_hash(observed),
    ))
}

/// The Runtime that the Shoot's annotations name.
pub(crate) fn owner_hash(shoot: &Shoot) -> u64 {
    fingerprint(
        [keys::shoot::RUNTIME_NAME, keys::shoot::RUNTIME_UID].map(|key| shoot.annotation(key)),
    )
}
