//! The settings of the cluster as a whole.

use serde_json::Value;
use trellis_api::keys::label;

use super::syntax;
use crate::cloud::Cloud;
use crate::feature_gates;
use crate::findings::{Findings, immutable, invalid, misconfigured, not_among, quote};
use crate::input::RenderInput;
use crate::json::{Json, stated};
use crate::paths::{KUBELET, KUBERNETES_VERSION, POOL_VERSION, WORKERS};
use crate::version::minor_of;

/// Gardener's limit for the names of project and Shoot together.
const LONGEST_NAMES: usize = 21;

pub(super) fn check(input: &RenderInput, shoot: &Value, findings: &mut Findings) {
    if input.creating {
        names(input, findings);
        profile_type(input, findings);
    }
    required(input, findings);
    unchangeable(input, shoot, findings);

    let clouds = Cloud::ALL.map(Cloud::name);
    let purposes = ["evaluation", "testing", "development", "production"];
    for (path, field, rule, what, allowed) in [
        (
            "spec.provider.type",
            "spec.shoot.provider.type",
            "provider-unknown",
            "provider",
            &clouds[..],
        ),
        ("spec.purpose", "spec.shoot.purpose", "purpose-unknown", "purpose", &purposes),
    ] {
        if let Some(fault) =
            input.changed(shoot, path).and_then(|value| not_among(rule, what, value, allowed))
        {
            findings.refuse(fault.at(field));
        }
    }
    high_availability(input, shoot, findings);
    label_values(input, findings);
    configured_gates(input, shoot, findings);
}

fn names(input: &RenderInput, findings: &mut Findings) {
    let (name, project) = (&*input.identity.shoot, input.cx.project);
    let most = LONGEST_NAMES.saturating_sub(project.len());
    let problem = if !syntax::is_dns_label(name) || name.contains("--") {
        Some(("shoot-name-syntax", "is not valid".to_owned()))
    } else {
        let problem = || {
            format!(
                "is too long: with the project {} it exceeds {LONGEST_NAMES} characters",
                quote(project)
            )
        };
        (name.len() > most).then(|| ("shoot-name-length", problem()))
    };
    if let Some((rule, problem)) = problem {
        let origin =
            if stated(&input.wanted.name).is_some() { "" } else { ", taken from the Runtime's," };
        let summary = format!("The Shoot's name {}{origin} {problem}.", quote(name));
        findings.refuse(
            invalid(rule, summary).at("spec.shoot.name").with_remedy(syntax::rename(name, most)),
        );
    }

    // The id becomes a label's value, and the name of the GardenerCluster.
    let id = &*input.identity.runtime_id;
    if id != name && (id.len() > 63 || !syntax::is_dns_name(id)) {
        findings.refuse(
            invalid(
                "runtime-id-syntax",
                format!("The runtime id {} cannot name an object.", quote(id)),
            )
            .at("metadata.labels")
            .with_remedy(format!(
                "Set the label {}. {}",
                label::RUNTIME_ID,
                syntax::rename(id, 63)
            )),
        );
    }
}

fn profile_type(input: &RenderInput, findings: &mut Findings) {
    let (Some(cloud), Some(profile)) = (input.cloud, input.cx.profile) else { return };
    let (name, type_) = (&profile.metadata.name, &profile.spec.type_);
    if input.config.profile_name(input.runtime) == Some(name)
        && !type_.is_empty()
        && type_ != cloud.name()
    {
        let summary = format!(
            "The cloud profile {} is for {}, not {}.",
            quote(name),
            quote(type_),
            cloud.name()
        );
        let remedy = format!("Set converter.provider.{}.cloudProfileName.", cloud.name());
        findings.refuse(misconfigured("profile-of-other-provider", summary).with_remedy(remedy));
    }
}

fn required(input: &RenderInput, findings: &mut Findings) {
    let wanted = input.wanted;
    for (value, field, what, remedy) in [
        (&wanted.provider.type_, "provider.type", "provider", r#"Name the cloud, such as "aws"."#),
        (&wanted.region, "region", "region", "Name a region of the cloud profile."),
        (
            &wanted.secret_binding_name,
            "secretBindingName",
            "binding",
            "Name a binding in the Gardener project.",
        ),
    ] {
        if value.is_empty() {
            let fault = invalid("field-required", format!("The {what} is missing."));
            findings.refuse(fault.at(format!("spec.shoot.{field}")).with_remedy(remedy));
        }
    }
    let (summary, remedy) = match wanted.provider.workers.len() {
        1 => return,
        0 => ("There is no main pool.".to_owned(), "List exactly one pool here."),
        count => {
            (format!("There are {count} main pools."), "Move all but one to additionalWorkers.")
        }
    };
    findings.refuse(
        invalid("main-pool-count", summary).at("spec.shoot.provider.workers").with_remedy(remedy),
    );
}

fn unchangeable(input: &RenderInput, shoot: &Value, findings: &mut Findings) {
    for (path, what) in [
        ("provider.type", "provider"),
        ("region", "region"),
        ("secretBindingName", "SecretBinding"),
        ("networking.type", "network plugin"),
    ] {
        let in_shoot = format!("spec.{path}");
        if let Some(before) = input.changed(shoot, &in_shoot).and(input.live.text(&in_shoot)) {
            findings.refuse(immutable(what, before).at(format!("spec.shoot.{path}")));
        }
    }
}

fn high_availability(input: &RenderInput, shoot: &Value, findings: &mut Findings) {
    const PATH: &str = "spec.controlPlane.highAvailability.failureTolerance.type";
    let live = input.live;
    let Some(wanted) = shoot.at(PATH).as_str().filter(|wanted| live.at(PATH) != wanted) else {
        return;
    };
    let fault = match live.text(PATH) {
        Some(before) if live.text("spec.seedName").is_some() => {
            Some(immutable("failure tolerance", before))
        }
        None if live.at("spec.hibernation.enabled") == true => Some(
            invalid(
                "high-availability-while-hibernated",
                "A hibernated cluster cannot be made highly available.",
            )
            .with_remedy("Wake the Shoot first, or leave this out."),
        ),
        _ => not_among("failure-tolerance-unknown", "failure tolerance", wanted, &["node", "zone"]),
    };
    if let Some(fault) = fault {
        findings.refuse(fault.at("spec.shoot.controlPlane.highAvailability.failureTolerance.type"));
    }
}

/// These become labels of the Shoot or of the GardenerCluster, without which there is no kubeconfig.
fn label_values(input: &RenderInput, findings: &mut Findings) {
    let labels = input.runtime.metadata.labels.iter().flatten();
    let labels = labels.filter(|(key, _)| *key != label::RUNTIME_ID);
    // Where there is a profile, it has judged the region.
    let region = Some(input.runtime.region()).filter(|_| input.creating && input.profile.is_none());
    let values = (labels.map(|(_, value)| ("metadata.labels", Some(&**value)))).chain([
        ("spec.shoot.region", region),
        ("spec.shoot.platformRegion", stated(&input.wanted.platform_region)),
    ]);
    for (field, value) in values {
        if let Some(value) = value.filter(|value| !syntax::is_label_value(value)) {
            let summary = format!("{} cannot be the value of a label.", quote(value));
            let remedy = format!("Use {}.", syntax::LABEL_CHARACTERS);
            findings.refuse(invalid("label-syntax", summary).at(field).with_remedy(remedy));
        }
    }
}

fn configured_gates(input: &RenderInput, shoot: &Value, findings: &mut Findings) {
    let version = minor_of(shoot.text(KUBERNETES_VERSION));
    // A pool that is held back without kubelet settings of its own runs with the cluster's.
    let held_back = shoot.list(WORKERS).iter().filter(|pool| pool.at(KUBELET).is_null());
    let oldest =
        held_back.filter_map(|pool| minor_of(pool.text(POOL_VERSION))).chain(version).min();
    for (component, key, version) in
        [("kubeAPIServer", "kubeApiServer", version), ("kubelet", "kubelet", oldest)]
    {
        let path = format!("spec.kubernetes.{component}");
        for (name, objection) in feature_gates::refused(shoot.at(&path), version) {
            if input.live.at(&path)["featureGates"][&name].is_null() {
                let summary = format!("The feature gate {} {objection}.", quote(&name));
                let remedy = format!("Correct converter.kubernetes.{key}.featureGates.");
                findings
                    .refuse(misconfigured("feature-gate-configured", summary).with_remedy(remedy));
            }
        }
    }
}
