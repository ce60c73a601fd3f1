//! Where a Shoot's audit events go.

use serde_json::{Value, json};

use crate::extension::{AUDIT_LOG, edit, find, is_enabled};
use crate::json::Json;

/// A tenant of the audit log service.
#[derive(Clone, Debug, PartialEq)]
pub struct AuditTenant {
    pub(crate) id: String,
    pub(crate) url: String,
    pub(crate) secret: String,
}

impl AuditTenant {
    /// `secret` names the Secret in the Gardener project with which events are sent.
    pub fn new(id: String, url: String, secret: String) -> Self {
        Self { id, url, secret }
    }

    /// Whether the Shoot names this tenant, at whatever address.
    pub fn receives_from(&self, shoot: &Value) -> bool {
        setting(shoot, "tenantID") == Some(&self.id)
    }

    /// Whether the Shoot sends its events exactly so, whatever it calls the Secret.
    pub fn is_set_in(&self, shoot: &Value) -> bool {
        let resource = setting(shoot, "secretReferenceName")
            .and_then(|reference| shoot.entry("spec.resources", "name", reference));
        is_enabled(shoot, AUDIT_LOG)
            && self.receives_from(shoot)
            && setting(shoot, "serviceURL") == Some(&self.url)
            && resource.and_then(|it| it.text("resourceRef.name")) == Some(&self.secret)
    }

    pub(crate) fn write(&self, reference: &str, shoot: &mut Value) {
        edit(shoot, AUDIT_LOG).overlay(json!({"providerConfig": {
            "apiVersion": "service.auditlog.extensions.gardener.cloud/v1alpha1",
            "kind": "AuditlogConfig",
            "type": "standard",
            "tenantID": self.id,
            "serviceURL": self.url,
            "secretReferenceName": reference,
        }}));
        let secret = json!({"apiVersion": "v1", "kind": "Secret", "name": self.secret});
        shoot
            .entry_mut("spec.resources", "name", reference)
            .overlay(json!({"resourceRef": secret}));
    }
}

fn setting<'a>(shoot: &'a Value, key: &str) -> Option<&'a str> {
    find(shoot, AUDIT_LOG)?["providerConfig"].text(key)
}
