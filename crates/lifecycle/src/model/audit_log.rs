//! The pool of AuditLogs that another operator keeps, and a Runtime's share of it.
//!
//! ```text
//! free ─ Reserve ─► reserved ─ Claim ─► claimed ─ Orphan ─► orphaned
//!   ▲                  │
//!   └──── Release ─────┘
//! ```
//!
//! Each change is conditional on the resource version, so two Runtimes cannot win the same one.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde_json::{Value, json};
use trellis_api::gardener::Shoot;
use trellis_api::keys::audit_log::{RESERVED_AT, RESERVED_FOR, SHOOT};
use trellis_api::{Cause, Diagnosis, GardenerCluster, Owner, Timestamp};
use trellis_shoot::AuditTenant;

use super::annotations::runtime_id;
use super::claim::Claim;
use super::timing::fingerprint;

#[derive(Debug)]
pub struct AuditLog {
    pub name: String,
    pub resource_version: String,
    pub regions: Vec<String>,
    /// The Secret in the control plane with which the log is read. It may be named late.
    pub read_credentials: Option<String>,
    pub reserved_at: Option<Timestamp>,
    /// `None` until all of its parts are set.
    pub(crate) tenant: Option<AuditTenant>,
    pub(crate) is_claimed: bool,
    holder: Option<String>,
    shoot: Option<String>,
    is_registered: bool,
    is_orphaned: bool,
}

impl AuditLog {
    pub fn of(object: &Value) -> Self {
        let text = |value: &Value| value.as_str().filter(|it| !it.is_empty()).map(str::to_owned);
        let (metadata, spec) = (&object["metadata"], &object["spec"]);
        let (labels, config) = (&metadata["labels"], &spec["config"]);
        let assigned_to = text(&spec["assignedToRuntimeID"]);
        let tenant = || {
            let (url, secret) =
                (text(&config["serviceURL"])?, text(&config["gardenerSecretName"])?);
            Some(AuditTenant::new(text(&spec["subaccountID"])?, url, secret))
        };
        let state = object["status"]["state"].as_str();
        Self {
            name: text(&metadata["name"]).unwrap_or_default(),
            resource_version: text(&metadata["resourceVersion"]).unwrap_or_default(),
            regions: spec["regions"].as_array().into_iter().flatten().filter_map(text).collect(),
            read_credentials: text(&config["readCredsSecretName"]),
            reserved_at: text(&labels[RESERVED_AT])
                .and_then(|seconds| Timestamp::from_second(seconds.parse().ok()?).ok()),
            tenant: tenant(),
            is_claimed: assigned_to.is_some(),
            holder: assigned_to.or_else(|| text(&labels[RESERVED_FOR])),
            shoot: text(&metadata["annotations"][SHOOT]),
            is_registered: matches!(state, Some("RegistrationReady" | "SiemApproved"))
                && metadata["deletionTimestamp"].is_null(),
            is_orphaned: spec["orphaned"] == true,
        }
    }

    /// The runtime id that has reserved or claimed it.
    pub fn holder(&self) -> Option<&str> {
        self.holder.as_deref().filter(|_| !self.is_orphaned)
    }

    pub fn is_free(&self) -> bool {
        self.is_registered && self.tenant.is_some() && self.holder.is_none() && !self.is_orphaned
    }

    pub fn is_only_reserved(&self) -> bool {
        self.holder().is_some() && !self.is_claimed
    }

    /// Whether this Runtime may be the one that it is held for.
    pub fn may_be_for(&self, claim: &Claim) -> bool {
        self.holder() == Some(&claim.runtime_id)
            && self.shoot.as_ref().is_none_or(|shoot| *shoot == claim.shoot)
    }

    /// Whether the Shoot `name` may write to it, even without a Runtime. `shoot` is `None` if it
    /// cannot be read.
    pub fn may_serve(&self, name: &str, shoot: Option<&Shoot>) -> bool {
        match shoot {
            Some(shoot) => runtime_id(shoot).is_some_and(|id| self.holder() == Some(id)),
            None => self.shoot.as_ref().is_none_or(|own| own == name),
        }
    }

    pub(crate) fn is_written_by(&self, shoot: &Value) -> bool {
        self.tenant.as_ref().is_some_and(|tenant| tenant.receives_from(shoot))
    }
}

/// The AuditLogs that matter to one Runtime.
#[derive(Debug, Default)]
pub struct AuditLogs {
    /// The best first. A reservation whose response was lost can make for a second.
    pub(crate) own: Vec<Arc<AuditLog>>,
    /// The one that it would reserve.
    pub(crate) free: Option<Arc<AuditLog>>,
}

/// Another one that is free changes nothing for the Runtime.
impl Hash for AuditLogs {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.own.iter().for_each(|log| log.resource_version.hash(hasher));
        self.free.is_some().hash(hasher);
    }
}

impl AuditLogs {
    /// From those that are `held` under its runtime id, and those that are `free` in its region.
    pub fn of(
        claim: &Claim,
        cluster: Option<&GardenerCluster>,
        mut held: Vec<Arc<AuditLog>>,
        free: Vec<Arc<AuditLog>>,
    ) -> Self {
        // KIM records no Shoot, but the GardenerCluster tells which one has this id.
        let has_id = cluster.is_none_or(|cluster| cluster.spec.shoot.name == claim.shoot);
        held.retain(|log| log.may_be_for(claim) && (log.shoot.is_some() || has_id));
        held.sort_by_cached_key(|log| (!log.is_claimed, log.name.clone()));
        // Runtimes that are created together try different ones, and each tries the same again.
        let free = free.into_iter().min_by_key(|log| fingerprint((&claim.runtime_id, &log.name)));
        Self { own: held, free }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum AuditLogChange {
    Reserve { runtime_id: String, shoot: String, at: Timestamp },
    Claim { runtime_id: String },
    Release,
    Orphan,
}

impl AuditLogChange {
    pub fn apply(&self, object: &mut Value) {
        let patch = match self {
            Self::Reserve { runtime_id, shoot, at } => json!({"metadata": {
                "labels": {RESERVED_FOR: runtime_id, RESERVED_AT: at.as_second().to_string()},
                "annotations": {SHOOT: shoot},
            }}),
            Self::Claim { runtime_id } => json!({"spec": {"assignedToRuntimeID": runtime_id}}),
            Self::Release => json!({"metadata": {
                "labels": {RESERVED_FOR: null, RESERVED_AT: null},
                "annotations": {SHOOT: null},
            }}),
            Self::Orphan => json!({"spec": {"orphaned": true}}),
        };
        json_patch::merge(object, &patch);
    }
}

pub(crate) fn pool_empty(region: &str) -> Diagnosis {
    let summary = format!("No AuditLog is free for the region {region:?}.");
    Diagnosis::new(Cause::AuditLogPoolEmpty, "audit-log-pool-empty", summary)
        .needs_action_by(Owner::Platform)
        .with_remedy("Add AuditLogs for that region to the pool. Trellis goes on once one is free.")
}

pub(crate) fn without_tenant(log: &AuditLog) -> Diagnosis {
    let summary = format!("The AuditLog {} does not name its whole tenant.", log.name);
    Diagnosis::new(Cause::OperatorMisconfigured, "audit-log-without-tenant", summary)
        .needs_action_by(Owner::Platform)
        .with_remedy("Set its subaccountID, config.serviceURL and config.gardenerSecretName.")
}

pub(crate) fn tenant_not_kept(log: &AuditLog) -> Diagnosis {
    let summary = format!("The Shoot does not keep the tenant of the AuditLog {}.", log.name);
    Diagnosis::new(Cause::OperatorMisconfigured, "audit-log-tenant-not-kept", summary)
        .needs_action_by(Owner::Platform)
        .with_remedy(
            "Find what rewrites the extension shoot-auditlog-service, then force an update.",
        )
}

#[cfg(test)]
mod tests {
    use trellis_api::Runtime;
    use trellis_api::keys::shoot::RUNTIME_ID;

    use super::*;

    fn log(name: &str, patch: Value) -> Arc<AuditLog> {
        let config = json!({"serviceURL": "https://audit.example.com", "gardenerSecretName": "s"});
        let mut object = json!({
            "metadata": {"name": name},
            "spec": {"subaccountID": name, "regions": ["eu"], "config": config},
            "status": {"state": "SiemApproved"},
        });
        json_patch::merge(&mut object, &patch);
        Arc::new(AuditLog::of(&object))
    }

    #[test]
    fn only_a_whole_registered_log_that_nobody_has_had_is_free() {
        let cases = [
            (json!({}), true),
            (json!({"status": {"state": "RegistrationReady"}}), true),
            (json!({"spec": {"assignedToRuntimeID": ""}}), true),
            (json!({"status": {"state": "Pending"}}), false),
            (json!({"status": null}), false),
            (json!({"spec": {"assignedToRuntimeID": "a"}}), false),
            (json!({"spec": {"orphaned": true}}), false),
            (json!({"spec": {"config": 7}}), false),
            (json!({"metadata": {"labels": {RESERVED_FOR: "a"}}}), false),
            (json!({"metadata": {"deletionTimestamp": "2030-01-01T00:00:00Z"}}), false),
        ];
        for (patch, is_free) in cases {
            assert_eq!(log("a", patch.clone()).is_free(), is_free, "{patch}");
        }
    }

    #[test]
    fn a_shoot_that_cannot_be_read_is_not_taken_for_anothers() {
        let labels = json!({RESERVED_FOR: "shop"});
        let kims = log("a", json!({"metadata": {"labels": labels}}));
        let ours = log("b", json!({"metadata": {"labels": labels, "annotations": {SHOOT: "c-1"}}}));
        let cases = [
            (&kims, "c-1", Some("shop"), true),
            (&kims, "c-2", Some("bank"), false),
            (&kims, "c-2", None, true),
            (&ours, "c-1", None, true),
            (&ours, "c-2", None, false),
        ];
        for (log, name, id, expected) in cases {
            let shoot = id.map(|id| json!({"metadata": {"annotations": {RUNTIME_ID: id}}}));
            let shoot = shoot.map(|shoot| serde_json::from_value(shoot).unwrap());
            assert_eq!(log.may_serve(name, shoot.as_ref()), expected, "{} {name}", log.name);
        }
    }

    #[test]
    fn a_runtime_owns_no_log_of_another_shoot_and_none_that_is_orphaned() {
        let claim = Claim::of(&Runtime::new("shop", Default::default()));
        let reserved = |shoot: Option<&str>| json!({"metadata": {"labels": {RESERVED_FOR: "shop"}, "annotations": {SHOOT: shoot}}});
        let held = vec![
            log("a-ours", reserved(Some("shop"))),
            log("b-twins", reserved(Some("twin"))),
            log("c-kims", json!({"spec": {"assignedToRuntimeID": "shop"}})),
            log("d-orphan", json!({"spec": {"assignedToRuntimeID": "shop", "orphaned": true}})),
        ];
        let own = |served: &str| {
            let mut cluster = GardenerCluster::new("shop", Default::default());
            cluster.spec.shoot.name = served.to_owned();
            let logs = AuditLogs::of(&claim, Some(&cluster), held.clone(), Vec::new());
            Vec::from_iter(logs.own.iter().map(|log| log.name.clone()))
        };
        assert_eq!(own("shop"), ["c-kims", "a-ours"]);
        assert_eq!(own("twin"), ["a-ours"]);
    }
}
