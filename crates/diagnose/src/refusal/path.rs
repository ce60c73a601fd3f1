//! Finds the field of the Runtime that a path in one of Gardener's errors comes from.

use std::sync::LazyLock;

use kube::core::CustomResourceExt;
use serde_json::{Value, json};
use trellis_api::Runtime;

pub(super) const POOLS: &str = "spec.provider.workers[";

/// Shoot paths and the paths under the Runtime's `spec.shoot` that they are made from. Whatever is
/// not here comes from the operator and its configuration. Provider webhooks start further in.
const SOURCES: [(&str, &str); 22] = [
    ("name", "name"),
    ("metadata.name", "name"),
    ("spec.region", "region"),
    ("spec.purpose", "purpose"),
    ("spec.controlPlane", "controlPlane"),
    ("spec.kubernetes.version", "kubernetes.version"),
    ("spec.kubernetes.kubeControllerManager.nodeCIDRMaskSize", "provider.workers"),
    ("spec.secretBindingName", "secretBindingName"),
    ("spec.credentialsBindingName", "secretBindingName"),
    ("spec.networking.ipFamilies", "networking.dualStack"),
    ("spec.networking.type", "networking.type"),
    ("spec.networking.nodes", "networking.nodes"),
    ("spec.networking.pods", "networking.pods"),
    ("spec.networking.services", "networking.services"),
    ("spec.provider.type", "provider.type"),
    ("spec.provider.workers", "provider.workers"),
    ("spec.provider.controlPlaneConfig.zone", "provider.workers"),
    ("spec.seedSelector", "enforceSeedLocation"),
    ("spec.accessRestrictions", "platformRegion"),
    ("networking.nodes", "networking.nodes"),
    ("networking.pods", "networking.pods"),
    ("networking.services", "networking.services"),
];

/// The names that Gardener's errors use for a field, where more than the letter case differs.
const ALIASES: [(&str, &str); 2] = [
    ("machineControllerManagerSettings", "machineControllerManager"),
    ("autoscaler", "clusterAutoscaler"),
];

static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
    json!(Runtime::crd())["spec"]["versions"][0]["schema"]["openAPIV3Schema"].take()
});

/// A path that is in the Runtime's schema, or `None` for what the Runtime does not decide.
pub(super) fn in_runtime(path: &str, pool_paths: &[String]) -> Option<String> {
    if let Some(pool) = path.strip_prefix(POOLS).or(path.strip_prefix("workers[")) {
        let (index, rest) = pool.split_once(']')?;
        let pool = match index.parse::<usize>() {
            Ok(index) if index < pool_paths.len() => pool_paths[index].clone(),
            Ok(0) => "spec.shoot.provider.workers[0]".into(),
            Ok(index) => format!("spec.shoot.provider.additionalWorkers[{}]", index - 1),
            Err(_) => return Some("spec.shoot.provider.workers".into()),
        };
        return Some(known_part(&(pool + rest)));
    }
    SOURCES.iter().find_map(|(from, to)| {
        let rest =
            path.strip_prefix(from).filter(|it| it.is_empty() || it.starts_with(['.', '[']))?;
        let rest = if rest.starts_with('.') { rest } else { "" };
        Some(known_part(&format!("spec.shoot.{to}{rest}")))
    })
}

/// `path` in the schema's spelling, as far as the schema goes. It ends at a map, such as `sysctls`.
fn known_part(path: &str) -> String {
    let (mut schema, mut known) = (&*SCHEMA, Vec::new());
    for step in path.split('.') {
        let (key, index) = step.split_at(step.find('[').unwrap_or(step.len()));
        let key = ALIASES.iter().find(|(alias, _)| *alias == key).map_or(key, |(_, key)| key);
        let mut properties = schema["properties"].as_object().into_iter().flatten();
        let Some((key, child)) = properties.find(|(name, _)| name.eq_ignore_ascii_case(key)) else {
            break;
        };
        let is_item =
            child["items"].is_object() && index.trim_matches(['[', ']']).parse::<u32>().is_ok();
        schema = if is_item { &child["items"] } else { child };
        known.push(format!("{key}{}", if is_item { index } else { "" }));
    }
    known.join(".")
}
