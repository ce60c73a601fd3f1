//! Field validation of a Shoot on its own.

use std::collections::HashSet;

use serde_json::Value;

use super::review::{POOLS, Review, VERSION};
use super::version::minor;
use super::{gates, kubelet, networks, pools, syntax};
use crate::status::Faults;
use crate::{ApiError, Json};

pub(super) fn check(review: Review, faults: &mut Faults) {
    let (shoot, version) = (review.new, review.new.text(VERSION));
    check_metadata(shoot, faults);
    if shoot.text("spec.provider.type").is_empty() {
        faults.required("spec.provider.type", "must specify a provider type");
    }
    if !shoot.items(POOLS).is_empty() {
        pools::check(review, faults);
        check_what_pools_need(shoot, faults);
    }
    let mut extensions = HashSet::new();
    for (index, extension) in shoot.items("spec.extensions").iter().enumerate() {
        if !extensions.insert(extension.text("type")) {
            faults.duplicate(&format!("spec.extensions[{index}].type"), extension.text("type"));
        }
    }
    let (gates, kubelet) =
        ("spec.kubernetes.kubeAPIServer.featureGates", "spec.kubernetes.kubelet");
    gates::check(gates, shoot.at(gates), version, faults);
    kubelet::check(kubelet, shoot.at(kubelet), version, faults);
    networks::check_syntax(shoot, faults);
    check_window(shoot.at("spec.maintenance.timeWindow"), faults);
    if shoot.text("spec.region").is_empty() {
        faults.required("spec.region", "must specify a region");
    }
    check_retired(shoot, faults);
    let purposes = ["development", "evaluation", "production", "testing"];
    faults.one_of("spec.purpose", shoot.at("spec.purpose"), &purposes);
    let tolerance = "spec.controlPlane.highAvailability.failureTolerance.type";
    faults.one_of(tolerance, shoot.at(tolerance), &["node", "zone"]);
    if shoot.items(POOLS).iter().any(|pool| pool.has("controlPlane")) {
        let detail = r#"self-hosted shoots must be in the "garden" namespace"#;
        faults.invalid("metadata.namespace", shoot.text("metadata.namespace"), detail);
    }
}

fn check_metadata(shoot: &Value, faults: &mut Faults) {
    syntax::check_dns_label("metadata.name", shoot.name(), faults);
    if shoot.name().contains("--") {
        faults.invalid(
            "metadata.name",
            shoot.name(),
            "name may not contain two consecutive hyphens",
        );
    }
    for (key, _) in shoot.at("metadata.labels").as_object().into_iter().flatten() {
        syntax::check_key("metadata.labels", key, faults);
    }
}

pub(super) fn check_name_length(review: Review) -> Result<(), ApiError> {
    let (name, project) = (review.new.name(), review.project.name());
    let mut faults = Faults::default();
    if review.old.is_none() && name.len() + project.len() > 21 {
        let detail = format!(
            "the length of the shoot name and the project name must not exceed 21 characters \
             (project: {project}; shoot: {name})"
        );
        faults.invalid("name", name, &detail);
    }
    faults.refuse(|faults| review.invalid(faults))
}

fn check_retired(shoot: &Value, faults: &mut Faults) {
    let mut retire = |since: u64, path: &str, detail: &str| {
        if minor(shoot.text(VERSION)) >= since
            && shoot.has(&path.replace('[', ".").replace(']', ""))
        {
            faults.forbidden(path, &format!("for Kubernetes {detail}"));
        }
    };
    let detail = "version >= 1.34, cloudProfileName field is no longer supported, use spec.cloudProfile.name instead";
    retire(34, "spec.cloudProfileName", detail);
    retire(35, "spec.addons", "versions >= 1.35, addons field is no longer supported");
    for index in 0..shoot.items("spec.dns.providers").len() {
        let path = format!("spec.dns.providers[{index}].secretName");
        retire(35, &path, "versions >= 1.35, secretName field is no longer supported");
    }
    let detail = "versions >= 1.34, secretBindingName field is no longer supported, use spec.credentialsBindingName instead";
    retire(34, "spec.secretBindingName", detail);
}

fn check_window(window: &Value, faults: &mut Faults) {
    let minutes = |time: &str| {
        let part = |at: usize| time.get(at..at + 2)?.parse::<i32>().ok();
        let sign = match time.get(6..7).filter(|_| time.len() == 11)? {
            "+" => 1,
            "-" => -1,
            _ => return None,
        };
        Some(part(0)? * 60 + part(2)? - sign * (part(7)? * 60 + part(9)?))
    };
    let ends = minutes(window.text("begin")).zip(minutes(window.text("end")));
    let detail = match ends.map(|(begin, end)| (end - begin).rem_euclid(24 * 60)) {
        None => "could not parse the time window: expected the format HHMMSS+ZZZZ",
        Some(..30) => "time window must not be smaller than 30m0s",
        Some(361..) => "time window must not be greater than 6h0m0s",
        Some(_) => return,
    };
    faults.invalid("spec.maintenance.timeWindow", window.clone(), detail);
}

fn check_what_pools_need(shoot: &Value, faults: &mut Faults) {
    let field = "spec.secretBindingName";
    match [field, "spec.credentialsBindingName"].map(|path| !shoot.text(path).is_empty()) {
        [false, false] => faults.required(field, "must be set when credentialsBindingName is not"),
        [true, true] => faults.forbidden(field, "is incompatible with credentialsBindingName"),
        _ => {}
    }
    if shoot.text("spec.networking.type").is_empty() {
        faults.required("spec.networking.type", "networking type must be provided");
    }
}
