//! Field validation of the worker pools.

use std::collections::{BTreeSet, HashSet};

use rustls::RootCertStore;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use serde_json::Value;

use super::kubelet::{self, NEGATIVE, check_duration};
use super::review::{POOLS, Pool, Review, VERSION};
use super::syntax::{self, gibibytes, percentage, seconds};
use super::version::{minor, numbers};
use crate::Json;
use crate::status::Faults;

const IN_PLACE_ONLY: &str =
    "when the update strategy is `AutoInPlaceUpdate` or `ManualInPlaceUpdate`";

pub(super) fn check(review: Review, faults: &mut Faults) {
    for pool in review.pools() {
        check_size(&pool, faults);
        check_rollout(&pool, faults);
        check_node_metadata(&pool, faults);
        check_kubernetes(review.new, &pool, faults);
        check_volumes(&pool, faults);
        check_node_software(&pool, faults);
        check_controllers(&pool, faults);
    }
    let mut names = HashSet::new();
    for pool in review.pools().filter(|pool| !names.insert(pool.new.text("name"))) {
        faults.duplicate(&pool.field("name"), pool.new.text("name"));
    }
    check_system_components(review, faults);

    let mask = "spec.kubernetes.kubeControllerManager.nodeCIDRMaskSize";
    let (size, pods) = (review.new.number(mask), max_pods(review.new));
    let addresses = (1_i64 << (32 - size.clamp(0, 32))) - 2;
    if addresses < pods {
        let detail = format!(
            "kubelet or kube-controller-manager configuration incorrect. Please adjust the \
             nodeCIDRMaskSize to support the highest maxPod on any worker pool. The \
             nodeCIDRMaskSize of {size} (default: 24) only supports {addresses} IP addresses. The \
             highest maxPod setting is {pods} (default: 110). Please choose a nodeCIDRMaskSize that \
             at least supports {pods} IP addresses"
        );
        faults.invalid(mask, size, &detail);
    }
}

/// The most pods that any node of the cluster may run.
pub(super) fn max_pods(shoot: &Value) -> i64 {
    let pools = shoot.items(POOLS).iter().map(|pool| pool.number("kubernetes.kubelet.maxPods"));
    pools.fold(shoot.at("spec.kubernetes.kubelet.maxPods").as_i64().unwrap_or(110), i64::max)
}

fn check_short_name(field: &str, name: &str, faults: &mut Faults) {
    syntax::check_dns_label(field, name, faults);
    if name.len() > 15 {
        faults.too_long(field, 15);
    }
}

fn check_size(pool: &Pool, faults: &mut Faults) {
    check_short_name(&pool.field("name"), pool.new.text("name"), faults);
    if pool.new.text("machine.type").is_empty() {
        faults.required(&pool.field("machine.type"), "must specify a machine type");
    }
    for bound in ["minimum", "maximum"].into_iter().filter(|bound| pool.new.number(bound) < 0) {
        let detail = format!("{bound} value must not be negative");
        faults.invalid(&pool.field(bound), pool.new.number(bound), &detail);
    }
    if pool.new.number("maximum") < pool.new.number("minimum") {
        faults
            .forbidden(&pool.field("maximum"), "maximum value must not be less than minimum value");
    }
    if let priority @ ..-1 = pool.new.number("priority") {
        faults.invalid(&pool.field("priority"), priority, "can not be less than -1");
    }
}

fn check_rollout(pool: &Pool, faults: &mut Faults) {
    let (field, strategy) = (pool.field("updateStrategy"), &pool.new["updateStrategy"]);
    faults.one_of(
        &field,
        strategy,
        &["AutoInPlaceUpdate", "AutoRollingUpdate", "ManualInPlaceUpdate"],
    );
    if pool.is_in_place() && pool.changed("updateStrategy") {
        let detail = match pool.old {
            Some(_) => {
                "update strategy cannot be changed from AutoRollingUpdate to AutoInPlaceUpdate/ManualInPlaceUpdate"
            }
            None => {
                "can not configure `AutoInPlaceUpdate` or `ManualInPlaceUpdate` update strategies \
                 when the `InPlaceNodeUpdates` feature gate is disabled."
            }
        };
        faults.invalid(&field, strategy.clone(), detail);
    }

    let amounts = ["maxSurge", "maxUnavailable"].map(|field| {
        let value = pool.new.get(field)?;
        let percentage = value.as_str().and_then(percentage);
        let amount = percentage.map(i64::from).or(value.as_i64());
        let detail = match amount {
            None => "must be an integer or percentage (e.g '5%')",
            Some(..0) => NEGATIVE,
            Some(101..) if percentage.is_some() && field == "maxUnavailable" => {
                "must not be greater than 100%"
            }
            Some(_) => return amount,
        };
        faults.invalid(&pool.field(field), value.clone(), detail);
        amount
    });
    if amounts == [Some(0), Some(0)] {
        faults.invalid(&pool.field("maxUnavailable"), 0, "may not be 0 when `maxSurge` is 0");
    }
}

fn entries(map: &Value) -> impl Iterator<Item = (&str, &str)> {
    let entries = map.as_object().into_iter().flatten();
    entries.map(|(key, value)| (key.as_str(), value.as_str().unwrap_or_default()))
}

fn check_node_metadata(pool: &Pool, faults: &mut Faults) {
    for (key, value) in entries(&pool.new["labels"]) {
        syntax::check_key(&pool.field("labels"), key, faults);
        syntax::check_label_value(&pool.field("labels"), value, faults);
    }
    for (key, _) in entries(&pool.new["annotations"]) {
        syntax::check_key(&pool.field("annotations"), &key.to_lowercase(), faults);
    }
    let mut seen = HashSet::new();
    for (index, taint) in pool.new.items("taints").iter().enumerate() {
        let (path, key) = (pool.field(&format!("taints[{index}]")), taint.text("key"));
        syntax::check_key(&format!("{path}.key"), key, faults);
        if key == "node.gardener.cloud/critical-components-not-ready" {
            faults.forbidden(&format!("{path}.key"), "taint key is reserved by gardener");
        }
        syntax::check_label_value(&format!("{path}.value"), taint.text("value"), faults);
        let effects = ["NoSchedule", "PreferNoSchedule", "NoExecute"];
        faults.one_of(&format!("{path}.effect"), &taint.text("effect").into(), &effects);
        if !seen.insert((key, taint.text("effect"))) {
            faults.duplicate(&path, key);
        }
    }
}

fn check_kubernetes(shoot: &Value, pool: &Pool, faults: &mut Faults) {
    let (cluster, version) = (shoot.text(VERSION), pool.version(shoot));
    let field = pool.field("kubernetes.version");
    if numbers(version) > numbers(cluster) {
        faults.forbidden(
            &field,
            "worker group kubernetes version must not be higher than control plane version",
        );
    } else if minor(cluster).saturating_sub(minor(version)) > 3 {
        let detail = "worker group kubernetes version must be at most three minor versions behind control plane version";
        faults.forbidden(&field, detail);
    }
    kubelet::check(&pool.field("kubernetes.kubelet"), pool.kubelet(shoot), version, faults);
}

fn check_volumes(pool: &Pool, faults: &mut Faults) {
    const SIZE: &str = r"volume size must match the regex ^(\d)+Gi$";
    let size = pool.new.text("volume.size");
    if let Some(name) = pool.new.at("volume.name").as_str() {
        check_short_name(&pool.field("volume.name"), name, faults);
    }
    if pool.new.has("volume") && gibibytes(size).is_none() {
        faults.invalid(&pool.field("volume.size"), size, SIZE);
    }
    if pool.new.has("dataVolumes.0") && !pool.new.has("volume") {
        faults.required(
            &pool.field("volume"),
            "a worker volume must be defined if data volumes are defined",
        );
    }
    let mut names = HashSet::new();
    for (index, volume) in pool.new.items("dataVolumes").iter().enumerate() {
        let field = |name: &str| pool.field(&format!("dataVolumes[{index}].{name}"));
        check_short_name(&field("name"), volume.text("name"), faults);
        if !names.insert(volume.text("name")) {
            faults.duplicate(&field("name"), volume.text("name"));
        }
        if gibibytes(volume.text("size")).is_none() {
            faults.invalid(&field("size"), volume.text("size"), &format!("data {SIZE}"));
        }
    }
    if let Some(name) =
        pool.new["kubeletDataVolumeName"].as_str().filter(|name| !names.contains(name))
    {
        let detail = format!("KubeletDataVolumeName refers to unrecognized data volume {name}");
        faults.invalid(&pool.field("kubeletDataVolumeName"), name, &detail);
    }
}

fn check_node_software(pool: &Pool, faults: &mut Faults) {
    let is_certificate = |pem: &str| {
        CertificateDer::from_pem_slice(pem.as_bytes())
            .is_ok_and(|der| RootCertStore::empty().add(der).is_ok())
    };
    if let Some(bundle) = pool.new["caBundle"].as_str().filter(|pem| !is_certificate(pem)) {
        faults.invalid(
            &pool.field("caBundle"),
            bundle,
            "caBundle is not a valid PEM-encoded certificate",
        );
    }
    faults.one_of(&pool.field("cri.name"), pool.new.at("cri.name"), &["containerd"]);
    let mut kinds = HashSet::new();
    for (index, runtime) in pool.new.items("cri.containerRuntimes").iter().enumerate() {
        let (field, kind) =
            (pool.field(&format!("cri.containerruntimes[{index}].type")), runtime.text("type"));
        if kind.is_empty() {
            faults.required(&field, "must specify a container runtime type");
        } else if !kinds.insert(kind) {
            faults.duplicate(&field, &format!("must specify different type, {kind} already exist"));
        }
    }
    let architecture = "machine.architecture";
    faults.one_of(&pool.field(architecture), pool.new.at(architecture), &["amd64", "arm64"]);
    for (key, value) in entries(&pool.new["sysctls"]) {
        let field = pool.field(&format!("sysctls.{key}"));
        if !syntax::is_sysctl(key) {
            faults.invalid(
                &field,
                key,
                &format!("sysctl key must must match regex {:?}", syntax::SYSCTL),
            );
        }
        if value.is_empty() {
            faults.required(&field, "sysctl requires a non-empty value");
        }
    }
}

/// Gardener's refusals name these two sections otherwise than the Shoot does.
fn check_controllers(pool: &Pool, faults: &mut Faults) {
    for (name, value) in pool.new["clusterAutoscaler"].as_object().into_iter().flatten() {
        let field = pool.field(&format!("autoscaler.{name}"));
        if value.as_f64().or(seconds(value)).is_some_and(|amount| amount < 0.0) {
            faults.invalid(&field, value.clone(), "can not be negative");
        } else if value.as_f64().is_some_and(|threshold| threshold > 1.0) {
            faults.invalid(&field, value.clone(), "can not be greater than 1.0");
        }
    }

    let settings = &pool.new["machineControllerManager"];
    let field = |name: &str| pool.field(&format!("machineControllerManagerSettings.{name}"));
    for name in ["machineDrainTimeout", "machineHealthTimeout", "machineCreationTimeout"] {
        check_duration(&field(name), &settings[name], faults);
    }
    if let retries @ ..0 = settings.number("maxEvictRetries") {
        faults.invalid(&field("maxEvictRetries"), retries, NEGATIVE);
    }
    if !pool.is_in_place() && settings.has("inPlaceUpdateTimeout") {
        faults
            .forbidden(&field("inPlaceUpdateTimeout"), &format!("can only be set {IN_PLACE_ONLY}"));
    }
    if !pool.is_in_place() && settings["disableHealthTimeout"] == true {
        faults.forbidden(
            &field("disableHealthTimeout"),
            &format!("can only be set to true {IN_PLACE_ONLY}"),
        );
    }
}

fn check_system_components(review: Review, faults: &mut Faults) {
    let is_host = |pool: &Pool| {
        pool.new.at("systemComponents.allow") == true && pool.new.number("maximum") != 0
    };
    let spans_zones =
        |pool: &Pool| pool.new.number("maximum") >= pool.new.items("zones").len() as i64;
    let hosts: Vec<_> = review.pools().filter(is_host).collect();
    for pool in &hosts {
        let zones = BTreeSet::from_iter(pool.new.texts("zones"));
        let covers = |other: &Pool| {
            BTreeSet::from_iter(other.new.texts("zones")) == zones && spans_zones(other)
        };
        if !hosts.iter().any(covers) {
            let detail = "maximum node count should be greater than or equal to the number of zones \
                          specified for this pool";
            faults.forbidden(&pool.field("maximum"), detail);
        }
    }
    if hosts.is_empty() {
        let detail = "at least one active (workers[i].maximum > 0) worker pool with systemComponents.allow=true needed";
        faults.forbidden(POOLS, detail);
    }
}
