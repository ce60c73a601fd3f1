//! What an update may not change, or not now.

use serde_json::Value;

use super::review::{Review, VERSION};
use super::version::{minor, numbers};
use crate::gardener::generation::FORCE_DELETION;
use crate::gardener::shoot::{FINALIZER, is_deleting};
use crate::status::Faults;
use crate::{ApiError, Json};

const IMMUTABLE: [&str; 5] = [
    "spec.region",
    "spec.provider.type",
    "spec.networking.type",
    "spec.schedulerName",
    "spec.kubernetes.kubeControllerManager.nodeCIDRMaskSize",
];
const IMMUTABLE_ONCE_SET: [&str; 3] =
    ["spec.networking.pods", "spec.networking.services", "spec.dns.domain"];
const TOLERANCE: &str = "spec.controlPlane.highAvailability.failureTolerance.type";

/// Field validation, answered with 422.
pub(super) fn check(review: Review, faults: &mut Faults) {
    let (new, Some(old)) = (review.new, review.old) else { return };
    if !is_deleting(old) && new.annotation(FORCE_DELETION) == Some("true") {
        let detail = "force-deletion annotation cannot be set when Shoot deletionTimestamp is nil";
        faults.forbidden(&format!("metadata.annotations[{FORCE_DELETION}]"), detail);
    }
    if is_deleting(old) && review.changed("spec") {
        let changes = json_patch::diff(&old["spec"], &new["spec"]).0;
        let changes: Vec<_> =
            changes.iter().map(|change| change.path().as_str()[1..].replace('/', ".")).collect();
        let detail = format!(
            "cannot update shoot spec if deletion timestamp is set. Requested changes: {}",
            changes.join(",")
        );
        return faults.forbidden("spec", &detail);
    }

    let mut fixed = IMMUTABLE.to_vec();
    fixed.extend(IMMUTABLE_ONCE_SET.into_iter().filter(|path| old.has(path)));
    if old.has(TOLERANCE) && old.has("spec.seedName") {
        fixed.push(TOLERANCE);
    }
    // The one way to change it is to move on to a CredentialsBinding.
    if new.has("spec.secretBindingName") {
        fixed.push("spec.secretBindingName");
    }
    for path in fixed {
        faults.immutable(path, new.at(path), old.at(path));
    }
    if old.has("spec.credentialsBindingName") && !new.has("spec.credentialsBindingName") {
        faults.forbidden("spec.credentialsBindingName", "the field cannot be unset");
    }
    let hibernated =
        new.at("spec.hibernation.enabled") == true || old.at("status.hibernated") == true;
    if !old.has(TOLERANCE) && new.has(TOLERANCE) && hibernated {
        let detail = "Shoot is currently hibernated and cannot be scaled up to HA. Please make sure \
                      your cluster has woken up before scaling it up to HA";
        faults.forbidden(TOLERANCE, detail);
    }
    check_version(review, old, faults);
}

fn check_version(review: Review, old: &Value, faults: &mut Faults) {
    const DOWNGRADE: &str = "kubernetes version downgrade is not supported";
    let (from, to) = (old.text(VERSION), review.new.text(VERSION));
    if numbers(to) < numbers(from) {
        faults.forbidden(VERSION, DOWNGRADE);
    } else if minor(to).saturating_sub(minor(from)) > 1 {
        faults.forbidden(VERSION, "kubernetes version upgrade cannot skip a minor version");
    }
    for pool in review.pools() {
        let before = pool.old.map(|old| old.at("kubernetes.version").as_str().unwrap_or(from));
        if before.is_some_and(|before| numbers(pool.version(review.new)) < numbers(before)) {
            faults.forbidden(&pool.field("kubernetes.version"), DOWNGRADE);
        }
    }
}

/// The shoot validator's plain refusals, answered with 403.
pub(super) fn check_timing(review: Review) -> Result<(), ApiError> {
    let (new, Some(old)) = (review.new, review.old) else { return Ok(()) };
    let (kind, state) =
        (old.text("status.lastOperation.type"), old.text("status.lastOperation.state"));
    let finalized = |shoot: &Value| shoot.texts("metadata.finalizers").contains(&FINALIZER);
    let hibernation = old.entry("status.constraints", "type", "HibernationPossible");
    let hibernates =
        review.changed("spec.hibernation.enabled") && new.at("spec.hibernation.enabled") == true;

    let why = if old.has("spec.seedName") && !new.has("spec.seedName") {
        let seed = old.text("spec.seedName");
        format!("spec.seedName is already set to '{seed}' and cannot be changed to 'nil'")
    } else if review.changed("spec")
        && (kind == "Migrate" || (kind == "Restore" && state != "Succeeded"))
    {
        format!("cannot change shoot spec during {kind} operation that is in state {state}")
    } else if let Some(constraint) = hibernation.filter(|one| hibernates && one["status"] != "True")
    {
        let (status, message) = (constraint.text("status"), constraint.text("message"));
        format!("'HibernationPossible' constraint is '{status}': {message}")
    } else if is_deleting(old)
        && finalized(old)
        && !finalized(new)
        && (kind, state) != ("Delete", "Succeeded")
    {
        format!(
            "finalizer {FINALIZER:?} cannot be removed because shoot deletion has not completed successfully yet"
        )
    } else {
        return Ok(());
    };
    Err(review.forbidden(why))
}
