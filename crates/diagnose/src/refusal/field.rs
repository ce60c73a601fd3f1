//! Turns errors about a Shoot's fields into diagnoses about the Runtime's.

use trellis_api::{Cause, Diagnosis, Owner};

use super::field_error::FieldError;
use super::path::{self, POOLS};
use crate::causes;
use crate::text::{MAX_EVIDENCE, MAX_REMEDY, sanitize};

const CLUSTER_KUBELET: &str = "spec.kubernetes.kubelet";

/// One diagnosis for each field at fault, less the faults that only follow from another.
pub(super) fn diagnose(errors: Vec<FieldError>, pool_paths: &[String]) -> Vec<Diagnosis> {
    let errors = with_precise_paths(errors);
    let at_fault = |path: &str| errors.iter().any(|error| error.path == path);
    // Gardener judges the cluster's kubelet settings again for a pool that has its own version.
    let is_inherited = |error: &FieldError| {
        let setting = error.path.split_once("].kubernetes.kubelet");
        setting.is_some_and(|(_, setting)| at_fault(&format!("{CLUSTER_KUBELET}{setting}")))
    };
    let follows = |error: &FieldError| {
        error.path.starts_with(POOLS)
            && ((error.path.contains(".zones") && at_fault("spec.region"))
                || is_inherited(error)
                || (error.path.ends_with(".kubernetes.version")
                    && at_fault("spec.kubernetes.version")))
    };
    let mut diagnoses = Vec::new();
    for (index, error) in errors.iter().enumerate() {
        let is_same_field = |other: &&FieldError| other.path == error.path;
        if !follows(error) && !errors[..index].iter().any(|other| is_same_field(&other)) {
            let offered: Vec<_> =
                errors.iter().filter(is_same_field).flat_map(FieldError::offered).collect();
            diagnoses.push(diagnosis(error, &offered, pool_paths));
        }
    }
    diagnoses
}

/// Moves the errors that Gardener reports beside the field at fault, or above it.
fn with_precise_paths(mut errors: Vec<FieldError>) -> Vec<FieldError> {
    let is_self_hosted = |error: &FieldError| error.detail.contains("self-hosted");
    let pool = errors.iter().filter(|error| is_self_hosted(error)).find_map(|error| {
        let (index, _) = error.path.strip_prefix(POOLS)?.split_once(']')?;
        Some(format!("{POOLS}{index}].controlPlane"))
    });
    for error in &mut errors {
        let says = |sign| error.detail.contains(sign);
        if is_self_hosted(error) {
            error.path = pool.clone().unwrap_or_else(|| "spec.provider.workers".into());
            error.kind = "Forbidden".into();
            error.value = None;
            error.detail = "a pool with controlPlane makes the Shoot self-hosted".into();
        } else if says("(kubeReserved)") && error.path.ends_with(".kubelet") {
            error.path.push_str(".kubeReserved");
        } else if says("machine image") && error.path.ends_with(']') {
            error.path.push_str(".machine.image");
        } else if is_about_range(error) && error.path.contains("networks.") {
            // The provider's subnets are all cut from this range.
            error.path = "spec.networking.nodes".into();
        }
    }
    errors
}

fn is_about_range(error: &FieldError) -> bool {
    let signs = ["intersects with", "must not overlap", "must be a subset of"];
    signs.iter().any(|sign| error.detail.contains(sign))
}

fn diagnosis(error: &FieldError, offered: &[&str], pool_paths: &[String]) -> Diagnosis {
    let is_retired = error.detail.contains("no longer supported") && error.path.ends_with("Name");
    let diagnosis = match path::in_runtime(&error.path, pool_paths).filter(|_| !is_retired) {
        Some(path) => {
            let (cause, rule) = cause(error);
            causes::diagnosis(cause, rule, &summary(error))
                .with_remedy(sanitize(&remedy(error, cause, offered), MAX_REMEDY))
                .at(path)
                .needs_action_by(Owner::User)
        }
        None => {
            let summary =
                format!("{} The operator sets {}, not the Runtime.", summary(error), error.path);
            let diagnosis =
                causes::diagnosis(Cause::OperatorMisconfigured, "refused-setting", &summary);
            match &*error.path {
                "spec.secretBindingName" => diagnosis.with_remedy(
                    "Turn gardener.enableCredentialBinding on in the converter configuration.",
                ),
                "spec.expirationSeconds" => {
                    diagnosis.with_remedy("Give kubeconfigs a lifetime of at least 10 minutes.")
                }
                _ => diagnosis,
            }
        }
    };
    diagnosis.with_evidence(sanitize(&error.text, MAX_EVIDENCE))
}

fn cause(error: &FieldError) -> (Cause, &'static str) {
    let (path, says) = (&*error.path, |sign| error.detail.contains(sign));
    let is_image = path.contains(".machine.image");
    if is_about_range(error) {
        (Cause::NetworkConflict, "refused-network")
    } else if error.kind == "Required value" {
        (Cause::InvalidSpec, "refused-field")
    } else if path.ends_with(".machine.type") {
        (Cause::MachineTypeUnavailable, "refused-machine-type")
    } else if says("image is not supported") || path.ends_with(".image.name") {
        (Cause::ImageNotFound, "refused-image")
    } else if is_image || path.ends_with("kubernetes.version") {
        (Cause::UnsupportedVersion, "refused-version")
    } else {
        (Cause::InvalidSpec, "refused-field")
    }
}

fn summary(error: &FieldError) -> String {
    let value = match &error.value {
        Some(value) => format!("\"{}\"", sanitize(value, 80)),
        None => "this value".to_owned(),
    };
    // Lists and examples belong in the remedy and the evidence.
    let asides = [", supported ", "supported values: ", " (e.g", ". "];
    let end = asides.iter().filter_map(|aside| error.detail.find(aside)).min();
    let reason =
        error.detail[..end.unwrap_or(error.detail.len())].trim_end_matches(['.', ' ', ',']);
    let verdict = match &*error.kind {
        "Required value" => "Gardener needs a value here".to_owned(),
        "Unsupported value" => format!("Gardener does not offer {value}"),
        "Duplicate value" => format!("Gardener finds {value} twice"),
        _ => format!("Gardener refuses {value}"),
    };
    if reason.is_empty() { format!("{verdict}.") } else { format!("{verdict}: {reason}.") }
}

fn remedy(error: &FieldError, cause: Cause, offered: &[&str]) -> String {
    const MAX_LISTED: usize = 8;
    let says = |sign| error.detail.contains(sign);
    let value = error.value.as_deref().unwrap_or_default();
    if !offered.is_empty() {
        let distance =
            |other: &str| strsim::damerau_levenshtein(&sanitize(value, 80), &sanitize(other, 80));
        let more = if offered.len() > MAX_LISTED { ", …" } else { "" };
        let list = offered[..offered.len().min(MAX_LISTED)].join(", ");
        let least = offered.iter().map(|it| distance(it)).min();
        // A version that is one digit off is another version, and no typing error.
        let may_be_typo = error.kind == "Unsupported value" && cause != Cause::UnsupportedVersion;
        let is_typo =
            |it: &&&str| may_be_typo && matches!(least, Some(1 | 2)) && least == Some(distance(it));
        return match offered.iter().filter(is_typo).collect::<Vec<_>>()[..] {
            [meant] => format!("Did you mean \"{meant}\"? On offer: {list}{more}."),
            _ => format!("Choose one of: {list}{more}."),
        };
    }
    if error.path.ends_with("volume.size") {
        let digits =
            |text: &str| text.split(|c: char| !c.is_ascii_digit()).next()?.parse::<u32>().ok();
        let least = error.detail.split_once(">= ").and_then(|(_, size)| digits(size));
        if let Some(size) = digits(value).max(least) {
            return format!("Set it to \"{size}Gi\".");
        }
    }
    let advice = match &*error.kind {
        _ if says("immutable") => "Put the former value back: only a new cluster can have another.",
        _ if says("does not support container runtime") => {
            "Leave it out, or choose an image version that has this runtime."
        }
        _ if says("self-hosted") => "Leave controlPlane out of the pool.",
        _ if says("feature gate is disabled") => {
            "Use AutoRollingUpdate: this landscape has no other."
        }
        _ if says("downgrade") => "Keep the version that the cluster runs, or choose a later one.",
        _ if says("skip a minor") => "Upgrade by one minor version at a time.",
        _ if says("less than minimum") => "Raise the maximum, or lower the minimum.",
        _ if says("must not exceed 21") => "Choose a shorter name.",
        _ if says("invalid CIDR") => {
            "Write an address and a prefix length, such as \"10.96.0.0/13\"."
        }
        _ if says("RFC 1123") => {
            "Use lower-case letters, digits and \"-\", with a letter or digit at each end."
        }
        "Required value" => "Set it.",
        "Duplicate value" => "Make each one unique.",
        "Too long" => "Shorten it.",
        _ => return causes::diagnosis(cause, "", "").remedy,
    };
    advice.to_owned()
}
