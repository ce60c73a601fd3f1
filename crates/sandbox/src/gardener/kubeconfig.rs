//! `shoots/adminkubeconfig`.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

use super::garden::Garden;
use super::shoot::shoots_path;
use crate::json::time;
use crate::status::Faults;
use crate::wire::{Call, Reply, Target};
use crate::{ApiError, Json};

const KIND: &str = "AdminKubeconfigRequest.authentication.gardener.cloud";
const API_ADDRESSES: [&str; 4] = ["external", "wildcard-tls-seed-bound", "internal", "unmanaged"];

pub(super) async fn issue(garden: &Garden, call: &Call, caller: &str) -> Result<Reply, ApiError> {
    let Target { namespace, name, .. } = &call.target;
    let asked = call.object()?.at("spec.expirationSeconds").as_i64().unwrap_or(3600);
    let mut faults = Faults::default();
    if asked < 600 {
        faults.invalid(
            "spec.expirationSeconds",
            asked,
            "may not specify a duration less than 10 minutes",
        );
    }
    faults.refuse(|faults| ApiError::invalid(KIND, "", faults))?;

    let shoot = garden.api.get(&format!("{}/{name}", shoots_path(namespace))).await?;
    let user = format!("{namespace}--{name}");
    let servers = servers(&shoot, &user)?;
    // A scripted Shoot that claims success gets its cluster on first use.
    if !garden.clusters.exists(&shoot) && shoot.at("status.lastOperation.state") != "Succeeded" {
        return Err(ApiError::internal(format!(
            "could not get client CA secret: internalsecret.core.gardener.cloud \"{name}.ca-client\" not found"
        )));
    }

    let lifetime =
        Duration::from_secs(asked.unsigned_abs()).min(garden.script.borrow().kubeconfig_limit);
    let until = Timestamp::now().checked_add(lifetime).map_err(ApiError::internal)?;
    let subject = format!("gardener.cloud:admin:{caller}");
    let kubeconfig = garden.clusters.grant(&shoot, &subject, until, |authority, login| {
        authority.kubeconfig(&servers, "default", (&user, login))
    });
    let granted = json!({
        "apiVersion": "authentication.gardener.cloud/v1alpha1",
        "kind": "AdminKubeconfigRequest",
        "metadata": {"namespace": namespace},
        "spec": {"expirationSeconds": lifetime.as_secs()},
        "status": {
            "kubeconfig": BASE64_STANDARD.encode(kubeconfig.map_err(ApiError::internal)?),
            "expirationTimestamp": time(until),
        },
    });
    Ok(Reply::json(201, &granted))
}

/// The name and URL of each advertised API server.
fn servers<'a>(shoot: &'a Value, prefix: &str) -> Result<Vec<(String, &'a str)>, ApiError> {
    let servers: Vec<_> = (shoot.items("status.advertisedAddresses").iter())
        .filter(|address| API_ADDRESSES.contains(&address.text("name")))
        .map(|address| (format!("{prefix}-{}", address.text("name")), address.text("url")))
        .collect();
    let mut faults = Faults::default();
    if servers.is_empty() {
        let detail = "no suitable advertised address for kube-apiserver found in .status.advertisedAddresses";
        faults.invalid("status.status", shoot.at("status.advertisedAddresses").clone(), detail);
    }
    faults.refuse(|faults| ApiError::invalid(KIND, shoot.name(), faults))?;
    Ok(servers)
}
