//! The diagnoses that Trellis derives itself, without a rule for someone's error text.

use kube::ResourceExt;
use trellis_api::{Binding, Cause, Diagnosis, Owner, Runtime, Timestamp, keys};

use super::claim::Claim;

const SHOOT_NAME: &str = "spec.shoot.name";

/// The command that sets an annotation. Object names are DNS names, so they need no quoting.
fn annotate(runtime: &Runtime, key: &str, value: &str) -> String {
    let (namespace, name) = (runtime.namespace().unwrap_or_default(), runtime.name_any());
    format!("kubectl -n {namespace} annotate --overwrite runtime {name} {key}={value}")
}

/// Gardener does not retry a `Failed` Shoot when its cause is fixed.
pub(crate) fn then_retry(runtime: &Runtime, remedy: &str) -> String {
    let command = annotate(runtime, keys::runtime::RETRY, "$(date +%s)");
    format!("{remedy} Then ask for a retry: {command}").trim_start().to_owned()
}

pub(crate) fn unreadable_spec(error: &str) -> Diagnosis {
    Diagnosis::new(Cause::InvalidSpec, "runtime-unreadable", "The Runtime's spec cannot be read.")
        .needs_action_by(Owner::User)
        .with_evidence(error)
        .with_remedy("Correct the value that the evidence names.")
}

pub(crate) fn unreadable_shoot(shoot: &str, error: &str) -> Diagnosis {
    let summary = format!("The Shoot {shoot:?} cannot be read, so Trellis leaves it alone.");
    Diagnosis::new(Cause::Unclassified, "shoot-unreadable", summary)
        .retried_for(Owner::Platform)
        .with_evidence(error)
        .with_remedy(
            "Look at the Shoot in Gardener; this release of Trellis may be too old for it.",
        )
}

pub(crate) fn damaged_binding(error: &serde_json::Error) -> Diagnosis {
    let summary =
        "The bound-shoot annotation cannot be read, so it is unclear which Shoot is meant.";
    Diagnosis::new(Cause::InvalidSpec, "binding-damaged", summary)
        .needs_action_by(Owner::User)
        .at(format!("metadata.annotations[{}]", keys::runtime::BOUND_SHOOT))
        .with_evidence(error.to_string())
        .with_remedy("Restore the annotation, or remove it to have it written again.")
}

pub(crate) fn bound_elsewhere(binding: &Binding, landscape: &str, project: &str) -> Diagnosis {
    let summary = format!(
        "The Shoot lives in project {:?} of {:?}, but the operator serves project {project:?} of {landscape:?}.",
        binding.project, binding.landscape
    );
    Diagnosis::new(Cause::OperatorMisconfigured, "bound-elsewhere", summary)
        .needs_action_by(Owner::Platform)
        .with_remedy("Point --gardener-kubeconfig-path and --gardener-project-name back at it.")
}

pub(crate) fn landscape_without_identity(binding: &Binding, host: &str) -> Diagnosis {
    let summary = format!(
        "The Shoot lives in {:?}, and Gardener at {host:?} does not say whether that is its name.",
        binding.landscape
    );
    Diagnosis::new(Cause::OperatorMisconfigured, "landscape-nameless", summary)
        .retried_for(Owner::Platform)
        .with_remedy("Let the operator read Gardener's ConfigMap kube-system/cluster-identity, or point it back at that landscape.")
}

pub(crate) fn renamed(bound: &str, wanted: &str) -> Diagnosis {
    let summary = format!("The Shoot {bound:?} cannot be renamed to {wanted:?}.");
    Diagnosis::new(Cause::InvalidSpec, "shoot-renamed", summary)
        .needs_action_by(Owner::User)
        .at(SHOOT_NAME)
        .with_remedy(format!(
            "Set it back to {bound:?}. For a second cluster, make a second Runtime."
        ))
}

fn owned_by_other(rule: &str, summary: String) -> Diagnosis {
    Diagnosis::new(Cause::ShootOwnedByOther, rule, summary).needs_action_by(Owner::User)
}

pub(crate) fn carries_other_id(shoot: &str, id: &str) -> Diagnosis {
    owned_by_other(
        "shoot-has-other-id",
        format!("The Shoot {shoot:?} belongs to the runtime id {id:?}."),
    )
    .at(SHOOT_NAME)
    .with_remedy("Choose another Shoot name.")
}

pub(crate) fn other_control_plane(
    shoot: &str,
    namespace: Option<&str>,
    control_plane: &str,
) -> Diagnosis {
    let place = namespace.map(|name| format!("the namespace {name:?} of ")).unwrap_or_default();
    let summary = format!(
        "The Shoot {shoot:?} belongs to a Runtime in {place}the control plane {control_plane:?}."
    );
    owned_by_other("other-control-plane", summary).at(SHOOT_NAME).with_remedy(
        "Choose another Shoot name, or delete this Runtime; the other is not affected. If that control plane is lost and this is its restore, name it in the operator's --restore-from.",
    )
}

pub(crate) fn owner_missing(runtime: &Runtime, shoot: &str, owner: &str) -> Diagnosis {
    let summary =
        format!("The Shoot {shoot:?} belongs to the Runtime {owner:?}, which is missing.");
    let command = annotate(runtime, keys::runtime::ADOPT_SHOOT, "true");
    owned_by_other("owner-missing", summary)
        .at(SHOOT_NAME)
        .with_remedy(format!("Restore that Runtime, or let this one take its place: {command}"))
}

pub(crate) fn outranked(claim: &Claim, rival: &Claim) -> Diagnosis {
    let (contested, field) = if rival.shoot == claim.shoot {
        (format!("the Shoot {:?}", claim.shoot), SHOOT_NAME.to_owned())
    } else {
        let label = format!("metadata.labels[{}]", keys::label::RUNTIME_ID);
        (format!("the runtime id {:?}", claim.runtime_id), label)
    };
    let summary = format!("The Runtime {:?} has the better claim to {contested}.", rival.runtime);
    owned_by_other("rival-runtime", summary).at(field).with_remedy(
        "Give this Runtime a Shoot name and a runtime id of its own, or delete it; the other is not affected.",
    )
}

pub(crate) fn cluster_serves_other(id: &str, other_shoot: &str) -> Diagnosis {
    let summary = format!("The GardenerCluster {id:?} already serves the Shoot {other_shoot:?}.");
    owned_by_other("cluster-serves-other", summary)
        .with_remedy("Find out who uses it. Trellis makes its own once it is gone.")
}

pub(crate) fn authentication_of_other(name: &str, id: &str) -> Diagnosis {
    let summary = format!("The ConfigMap {name:?} in Gardener belongs to the runtime id {id:?}.");
    Diagnosis::new(Cause::NameConflict, "authentication-of-other", summary)
        .needs_action_by(Owner::User)
        .with_remedy("Choose another Shoot name, or delete the ConfigMap if it is left over.")
}

pub(crate) fn needs_consent(runtime: &Runtime, shoot: &str, differences: &[String]) -> Diagnosis {
    let listed = differences.join("; ");
    let summary = format!("A Shoot {shoot:?} exists and differs from this Runtime: {listed}.");
    let command = annotate(runtime, keys::runtime::ADOPT_SHOOT, "true");
    Diagnosis::new(Cause::AdoptionNeedsConsent, "adoption-differs", summary)
        .needs_action_by(Owner::User)
        .with_evidence(listed)
        .with_remedy(format!(
            "Match the Shoot, or choose another name. To change it, and delete it with this Runtime: {command}"
        ))
}

pub(crate) fn restore_needs_consent(runtime: &Runtime, changes: &[String]) -> Diagnosis {
    let listed = changes.join("; ");
    let summary = format!(
        "This Runtime was restored or recreated, and its spec would cost the Shoot nodes: {listed}."
    );
    let command = annotate(runtime, keys::runtime::ADOPT_SHOOT, "true");
    Diagnosis::new(Cause::AdoptionNeedsConsent, "restore-differs", summary)
        .needs_action_by(Owner::User)
        .with_evidence(listed)
        .with_remedy(format!(
            "Match the Shoot, or restore a newer backup. To change the Shoot: {command}"
        ))
}

pub(crate) fn annotations_dropped(missing: &[&str]) -> Diagnosis {
    let summary =
        "Gardener accepts writes to the Shoot, but does not keep Trellis's annotations as written.";
    let evidence = if missing.is_empty() {
        String::new()
    } else {
        format!("The Shoot lacks {}", missing.join(", "))
    };
    Diagnosis::new(Cause::OperatorMisconfigured, "annotations-dropped", summary)
        .needs_action_by(Owner::Platform)
        .with_evidence(evidence)
        .with_remedy("Find the webhook or controller that changes them, and exempt annotations with the prefix infrastructuremanager.kyma-project.io/.")
}

pub(crate) fn protected(runtime: &Runtime) -> Diagnosis {
    let key = keys::runtime::DELETION_POLICY;
    let why = match runtime.annotation(key) {
        None => "its purpose is in --protect-purposes".to_owned(),
        Some("Protect") => "its deletion policy is Protect".to_owned(),
        Some(other) => format!("its deletion policy {other:?} is unknown, and counts as Protect"),
    };
    let summary = format!("The cluster is left untouched, as {why}.");
    let command = annotate(runtime, key, "Delete");
    Diagnosis::new(Cause::DeletionProtected, "deletion-protected", summary)
        .needs_action_by(Owner::User)
        .with_remedy(format!("To keep the cluster without its Runtime, set the policy to Orphan. To delete it: {command}"))
}

pub(crate) fn deletion_queued(runtime: &Runtime, limit: usize) -> Diagnosis {
    let summary = format!("The deletion waits, as --max-deletions-per-hour={limit} is used up.");
    let command = annotate(runtime, keys::runtime::DELETION_POLICY, "Protect");
    Diagnosis::new(Cause::DeletionQueued, "deletion-queued", summary)
        .retried_for(Owner::Platform)
        .with_remedy(format!("Wait. If it is a mistake: {command}"))
}

pub(crate) fn kubeconfig_expired(expiry: Timestamp) -> Diagnosis {
    let summary = format!("The stored kubeconfig expired at {expiry}, and has not been renewed.");
    Diagnosis::new(Cause::ClusterUnauthorized, "kubeconfig-expired", summary)
        .retried_for(Owner::Platform)
        .with_remedy("Look at the GardenerCluster's status, and at the operator's log.")
}

pub(crate) fn vanished(runtime: &Runtime, shoot: &str, going: bool) -> Diagnosis {
    let fate = if going { "is being deleted" } else { "is gone" };
    let summary = format!("The Shoot {shoot:?} {fate}, although its Runtime was not deleted.");
    let command = annotate(runtime, keys::runtime::RECREATE_SHOOT, "true");
    Diagnosis::new(Cause::ShootVanished, "shoot-vanished", summary)
        .needs_action_by(Owner::User)
        .with_remedy(format!("Delete the Runtime, or ask for an empty replacement: {command}"))
}

pub(crate) fn failed_without_error() -> Diagnosis {
    Diagnosis::new(
        Cause::Unclassified,
        "shoot-failed",
        "Gardener gave up on the Shoot and names no error.",
    )
    .needs_action_by(Owner::Unknown)
    .with_remedy("Read the Shoot's events in Gardener.")
}
