//! The credentials with which a cluster reads its dedicated audit log.

use serde_json::{Value, json};
use trellis_api::keys::label;
use trellis_api::{Cause, Diagnosis, Owner};
use trellis_lifecycle::{LiveReads, Stage};

use super::cluster::Cluster;
use super::copy;
use super::error::Error;
use super::steps::NAMESPACE;
use crate::clients::ControlPlaneClient;
use crate::request::{Kind, decode};

const CREDENTIALS: &str = "auditlog-read-credentials";

pub(super) async fn apply(cluster: Cluster<'_>, shoot: &Value) -> Result<(), (Stage, Error)> {
    let log = cluster.snapshot.observe(&LiveReads::default(), |observed| {
        let log = observed.audit_log_of(shoot);
        log.map(|log| log.map(|log| (log.name.clone(), log.read_credentials.clone())))
    });
    let Some((log, secret)) = log.map_err(|stop| (Stage::AuditLog, Error::Stop(stop)))? else {
        return Ok(());
    };
    let copied = copy_credentials(&log, secret.as_deref(), cluster).await;
    copied.map_err(|error| (Stage::AuditCredentials, error))
}

async fn copy_credentials(
    log: &str,
    secret: Option<&str>,
    cluster: Cluster<'_>,
) -> Result<(), Error> {
    let secret = secret
        .ok_or_else(|| missing(format!("The AuditLog {log} names no read credentials yet.")))?;
    let source = cluster.cx.control_plane.find(Kind::Secret.get(secret)).await;
    let source =
        source.map_err(|failure| ControlPlaneClient::diagnose(&failure))?.ok_or_else(|| {
            missing(format!("The Secret {secret}, which the AuditLog {log} names, does not exist."))
        })?;
    let mut wanted = copy::of(&decode(&source)?, CREDENTIALS);
    wanted["metadata"]["labels"] = json!({label::MANAGED_BY: label::MANAGER});

    let live = cluster.get(Kind::Secret.get(CREDENTIALS)).await?;
    let is_ours = |live: &Value| live["metadata"]["labels"][label::MANAGED_BY] == label::MANAGER;
    if !live.as_ref().is_none_or(is_ours) {
        return Err(Error::name_taken(&format!("Secret {NAMESPACE}/{CREDENTIALS}")));
    }
    Ok(copy::write((Kind::Secret, NAMESPACE), &wanted, live, cluster).await?)
}

fn missing(summary: String) -> Error {
    Diagnosis::new(Cause::CredentialsMissing, "audit-log-credentials-missing", summary)
        .retried_for(Owner::Platform)
        .with_remedy("If it lasts, look at the operator that keeps the pool of AuditLogs.")
        .into()
}
