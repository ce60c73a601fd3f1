//! What Gardener fills in on every write.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::pools::max_pods;
use super::profile::{Profile, runs_on};
use super::review::{POOLS, VERSION, list_mut};
use super::version::{highest, is_partial, minor};
use crate::gardener::shoot::{CONFIRMATION, DNS_TASKS, INFRASTRUCTURE_TASK, SHOOTS, add_tasks};
use crate::json::fill;
use crate::status::Faults;
use crate::{ApiError, Json};

static DEFAULTS: LazyLock<Value> = LazyLock::new(|| {
    serde_saphyr::from_str(include_str!("../../../data/shoot-defaults.yaml"))
        .expect("a test loads this file")
});

pub(super) fn record_caller(shoot: &mut Value, old: Option<&Value>, caller: &str) {
    let confirmed = |shoot: &Value| shoot.annotation(CONFIRMATION) == Some("true");
    if old.is_none() {
        shoot.annotate("gardener.cloud/created-by", caller);
    }
    if confirmed(shoot) && !old.is_some_and(confirmed) {
        shoot.annotate("deletion.gardener.cloud/confirmed-by", caller);
    }
}

pub(super) fn apply(shoot: &mut Value, old: Option<&Value>, profile: &Profile) {
    let begin = fastrand::u8(..24);
    let window = [begin, (begin + 1) % 24].map(|hour| format!("{hour:02}0000+0000"));
    // A node gets twice as many addresses as it has pods.
    let mask =
        32 - (max_pods(shoot).clamp(1, i32::MAX.into()) as u64 * 2).next_power_of_two().ilog2();
    let serial = shoot.number("spec.kubernetes.kubelet.maxParallelImagePulls") < 2;
    let spec = shoot.at_mut("spec");
    let derived = json!({
        "cloudProfile": {"kind": "CloudProfile", "name": profile.name()},
        "kubernetes": {
            "kubeControllerManager": {"nodeCIDRMaskSize": mask},
            "kubelet": {"serializeImagePulls": serial},
        },
        "maintenance": {
            "autoUpdate": {"kubernetesVersion": !spec.has("maintenance.autoUpdate")},
            "timeWindow": {"begin": window[0], "end": window[1]},
        },
    });
    fill(spec, derived);
    fill(spec, DEFAULTS["always"].clone());
    if old.is_none() {
        fill(spec, DEFAULTS["create"].clone());
    }
    default_swap(spec.at_mut("kubernetes.kubelet"));
    list_mut(shoot, POOLS).for_each(|pool| default_pool(pool, profile));

    let wakes = old.is_none_or(|old| {
        old.at("spec.hibernation.enabled") == true && shoot.at("spec.hibernation.enabled") != true
    });
    if wakes {
        add_tasks(shoot, &[INFRASTRUCTURE_TASK]);
    }
    if wakes || old.is_some_and(|old| old.at("spec.dns") != shoot.at("spec.dns")) {
        add_tasks(shoot, &DNS_TASKS);
    }
    if let Some(seed) = shoot.at("spec.seedName").as_str() {
        let label = format!("name.seed.gardener.cloud/{seed}");
        fill(shoot.at_mut("metadata.labels"), json!({label: "true"}));
    }
}

fn default_pool(pool: &mut Value, profile: &Profile) {
    let defaults = json!({
        "cri": {"name": "containerd"},
        "machine": {"architecture": profile.architecture(pool.text("machine.type"))},
        "minimum": 0,
        "maximum": 0,
        "systemComponents": {"allow": true},
        "updateStrategy": "AutoRollingUpdate",
    });
    fill(pool, defaults);
    let in_place = json!({"disableHealthTimeout": true});
    let rollout = match pool.text("updateStrategy") {
        "AutoInPlaceUpdate" => {
            json!({"maxSurge": 0, "maxUnavailable": 1, "machineControllerManager": in_place})
        }
        "ManualInPlaceUpdate" => json!({"machineControllerManager": in_place}),
        _ => json!({"maxSurge": 1, "maxUnavailable": 0}),
    };
    fill(pool, rollout);
    if let Some(kubelet) = pool.pointer_mut("/kubernetes/kubelet") {
        default_swap(kubelet);
    }
}

fn default_swap(kubelet: &mut Value) {
    fill(kubelet, json!({"failSwapOn": true}));
    if kubelet["failSwapOn"] == false && kubelet.at("featureGates.NodeSwap") == true {
        fill(kubelet, json!({"memorySwap": {"swapBehavior": "LimitedSwap"}}));
    }
}

/// Turns partial and absent versions into full ones.
pub(super) fn resolve_versions(
    shoot: &mut Value,
    old: Option<&Value>,
    profile: &Profile,
) -> Result<(), ApiError> {
    let mut faults = Faults::default();
    resolve_kubernetes(VERSION, shoot.at_mut(VERSION), profile, &mut faults);
    for (index, pool) in list_mut(shoot, POOLS).enumerate() {
        let path = format!("{POOLS}[{index}]");
        if let Some(version) = pool.pointer_mut("/kubernetes/version") {
            resolve_kubernetes(
                &format!("{path}.kubernetes.version"),
                version,
                profile,
                &mut faults,
            );
        }
        let stored = old.and_then(|old| old.entry(POOLS, "name", pool.text("name")));
        resolve_image(&path, pool.at_mut("machine"), stored, profile, &mut faults);
    }
    faults.refuse(|faults| ApiError::forbidden(SHOOTS, shoot.name(), faults))
}

fn resolve_kubernetes(field: &str, version: &mut Value, profile: &Profile, faults: &mut Faults) {
    let asked = version.as_str().unwrap_or_default();
    if asked.split('.').count() == 3 {
        return;
    }
    if !is_partial(asked) {
        return faults.invalid(field, asked, "must be a semantic version");
    }
    match highest(profile.kubernetes_versions().iter(), asked, "supported") {
        Some(full) => *version = full.into(),
        None => {
            let detail = format!(
                "couldn't find a suitable version for {asked}. Suitable versions have a non-expired \
                 expiration date and are no 'preview' versions. 'Preview'-classified versions have \
                 to be selected explicitly"
            );
            faults.invalid(field, asked, &detail);
        }
    }
}

fn resolve_image(
    path: &str,
    machine: &mut Value,
    stored: Option<&Value>,
    profile: &Profile,
    faults: &mut Faults,
) {
    let architecture = machine.text("architecture").to_owned();
    let image = machine.at_mut("image");
    if let Some(stored) = stored.map(|pool| pool.at("machine.image"))
        && (!image.has("name") || image["name"] == stored["name"])
    {
        fill(image, json!({"name": stored["name"], "version": stored["version"]}));
        if image["version"] == stored["version"] {
            return;
        }
    }
    fill(image, json!({"name": profile.first_image()}));
    let (name, asked) = (image.text("name"), image.text("version"));
    let offers = profile.image_versions(name);
    if offers.is_empty() {
        return faults.invalid(path, name, "image is not supported");
    }
    if asked.split('.').count() == 3 {
        return;
    }
    let partial = asked.trim_start_matches('v');
    let fitting = || offers.iter().filter(|offer| runs_on(offer, &architecture));
    let best =
        ["supported", "deprecated"].iter().find_map(|kind| highest(fitting(), partial, kind));
    match best.filter(|_| is_partial(partial)) {
        Some(version) => image.set("version", version),
        None => {
            let detail = "failed to determine latest machine image from cloud profile";
            faults.invalid(path, format!("{name}@{asked}"), detail);
        }
    }
}

/// Keeps each deprecated field in step with its successor, as long as the version allows it.
pub(super) fn sync_deprecated_fields(shoot: &mut Value, old: Option<&Value>) {
    let minor = minor(shoot.text(VERSION));
    let name = "spec.cloudProfileName";
    if minor >= 34 && old.is_some_and(|old| old.at(name) == shoot.at(name)) {
        shoot.unset("spec", "cloudProfileName");
    }
    for provider in list_mut(shoot, "spec.dns.providers").filter(|_| minor < 35) {
        if let Some(name) = provider["secretName"].as_str() {
            let reference = json!({"apiVersion": "v1", "kind": "Secret", "name": name});
            fill(provider.at_mut("credentialsRef"), reference);
        } else if provider.at("credentialsRef.kind") == "Secret" {
            provider.set("secretName", provider.at("credentialsRef.name").clone());
        }
    }
}

/// Gardener does this before it picks images, so a pool that names none earns no label.
pub(super) fn label_extensions(shoot: &mut Value) {
    if let Some(labels) = shoot.at_mut("metadata.labels").as_object_mut() {
        labels.retain(|label, _| !label.contains(".extensions.gardener.cloud/"));
    }
    let mut used = vec![
        ("provider", shoot.text("spec.provider.type")),
        ("networking", shoot.text("spec.networking.type")),
    ];
    let enabled =
        shoot.items("spec.extensions").iter().filter(|extension| extension["disabled"] != true);
    used.extend(enabled.map(|extension| ("extensions", extension.text("type"))));
    used.extend(
        shoot
            .items("spec.dns.providers")
            .iter()
            .map(|provider| ("dnsrecord", provider.text("type"))),
    );
    for pool in shoot.items(POOLS) {
        used.push(("operatingsystemconfig", pool.text("machine.image.name")));
        let runtimes = pool.items("cri.containerRuntimes").iter();
        used.extend(runtimes.map(|runtime| ("containerruntime", runtime.text("type"))));
    }
    let labels = used.into_iter().filter(|(_, name)| !name.is_empty());
    let labels =
        labels.map(|(kind, name)| (format!("{kind}.extensions.gardener.cloud/{name}"), "true"));
    let labels = labels.collect();
    fill(shoot.at_mut("metadata.labels"), labels);
}
