//! Which changes replace nodes.
//!
//! Gardener names a pool's machines by a hash of the settings that are in effect for the pool, and
//! replaces them when the hash changes. So a change counts by its effect, not by its path.

use serde_json::{Value, json};

use crate::cloud::Cloud;
use crate::json::{Json, fields, same};
use crate::paths::{
    CLUSTER_KUBELET, IMAGE_NAME, IMAGE_VERSION, KUBELET, KUBERNETES_VERSION, POOL_VERSION, WORKERS,
};
use crate::units::parse_quantity;
use crate::version::minor_of;

pub(crate) fn updates_in_place(pool: &Value) -> bool {
    matches!(pool.text("updateStrategy"), Some("AutoInPlaceUpdate" | "ManualInPlaceUpdate"))
}

/// The Kubernetes version that a pool's nodes run.
pub(crate) fn kubelet_version<'a>(shoot: &'a Value, pool: &'a Value) -> Option<&'a str> {
    pool.text(POOL_VERSION).or(shoot.text(KUBERNETES_VERSION))
}

/// The paths of the Shoot under which a change from `before` to `after` replaces nodes.
pub(crate) fn replacing_paths(before: &Value, after: &Value) -> Vec<String> {
    let mut paths = Vec::new();
    for new in after.list(WORKERS).iter().filter(|pool| !updates_in_place(pool)) {
        let name = new.text("name").unwrap_or_default();
        let Some(old) = before.entry(WORKERS, "name", name) else { continue };
        let settings = hashed(before, old).into_iter().zip(hashed(after, new));
        for ((path, _), _) in settings.filter(|((_, old), (_, new))| !same(old, new)) {
            let is_inherited = |block| [old, new].map(|pool| pool.at(block).is_null());
            let in_pool = |path| format!("{WORKERS}[{name}].{path}");
            let block = if path.starts_with(KUBELET) { KUBELET } else { path };
            match is_inherited(block) {
                [true, true] => paths.push(format!("spec.{path}")),
                // Whatever makes the pool's own block come or go displaces the cluster's whole.
                [true, false] | [false, true] => paths.push(in_pool(block)),
                [false, false] => paths.push(in_pool(path)),
            }
            if path == "machine.type" {
                paths.push(in_pool("machine.architecture"));
            } else if path == POOL_VERSION && new.at(path).is_null() {
                paths.push(KUBERNETES_VERSION.to_owned());
            }
        }
    }
    paths
}

/// What Gardener and the provider extension hash, by its path in the pool.
fn hashed(shoot: &Value, pool: &Value) -> Vec<(&'static str, Value)> {
    let kubelet = match pool.at(KUBELET) {
        Value::Null => shoot.at(CLUSTER_KUBELET),
        own => own,
    };
    let cloud = shoot.text("spec.provider.type").and_then(Cloud::named);
    let (encrypted, volume_keys): (_, &[&str]) = match cloud {
        Some(Cloud::Aws | Cloud::Alicloud) => (true, &["size", "type", "encrypted"]),
        Some(Cloud::Azure) => (false, &["size", "type"]),
        Some(Cloud::Gcp) => (false, &["name", "size", "type"]),
        Some(Cloud::OpenStack) => (false, &[]),
        // Its extension's source is not public, so everything counts.
        Some(Cloud::Gdch) | None => (true, &["name", "size", "type", "encrypted"]),
    };
    let data_volumes = (pool.list("dataVolumes").iter())
        .flat_map(|volume| volume_keys.iter().map(|key| volume[key].clone()));

    let as_written = ["machine.type", IMAGE_NAME, IMAGE_VERSION, "volume.size", "volume.type"];
    let mut settings = Vec::from(as_written.map(|path| (path, pool.at(path).clone())));
    settings.extend([
        (POOL_VERSION, json!(minor_of(kubelet_version(shoot, pool)))),
        ("cri.name", json!(pool.text("cri.name").unwrap_or("containerd"))),
        ("kubernetes.kubelet.kubeReserved", amounts(&kubelet["kubeReserved"])),
        ("kubernetes.kubelet.systemReserved", amounts(&kubelet["systemReserved"])),
        ("kubernetes.kubelet.evictionHard", kubelet["evictionHard"].clone()),
        ("kubernetes.kubelet.cpuManagerPolicy", kubelet["cpuManagerPolicy"].clone()),
        ("volume.encrypted", json!(encrypted.then(|| pool.at("volume.encrypted")))),
        ("dataVolumes", data_volumes.collect()),
        ("providerConfig", provider_config(cloud, &pool["providerConfig"])),
    ]);
    settings
}

/// Quantities as Gardener prints them: `1024Mi` is `1Gi`, but the same in bytes is another text.
fn amounts(reserved: &Value) -> Value {
    let canonical = |amount: &Value| {
        let number = amount.as_f64().or_else(|| parse_quantity(amount.as_str()?));
        let is_binary = amount.as_str().is_some_and(|text| text.ends_with('i'));
        json!([number.map(|number| (number * 1e3).round()), is_binary])
    };
    fields(reserved).map(|(key, amount)| (key.clone(), canonical(amount))).collect()
}

fn provider_config(cloud: Option<Cloud>, config: &Value) -> Value {
    match cloud {
        Some(Cloud::Alicloud) => Value::Null,
        Some(Cloud::OpenStack) => {
            let labels = config.list("machineLabels").iter();
            json!({
                "serverGroup": config["serverGroup"],
                "securityGroups": config["additionalSecurityGroups"],
                "labels": Vec::from_iter(labels.filter(|it| it["triggerRollingOnUpdate"] == true)),
            })
        }
        _ => config.clone(),
    }
}
