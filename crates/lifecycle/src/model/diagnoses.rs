//! The diagnoses that Trellis derives itself, without a rule for someone's error text.

use kube::ResourceExt;
use trellis_api::{Binding, Cause, Diagnosis, Owner, Runtime, keys};

use super::ownership::Claim;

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
