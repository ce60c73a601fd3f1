//! The audit log: the region's shared tenant, or a dedicated one.

use serde_json::Value;
use trellis_api::keys::runtime::{EXPERIMENTAL_AUDIT_POLICY, KEEP_SHOOT_SETTINGS};

use crate::config::Audit;
use crate::extension::{AUDIT_LOG, edit, find};
use crate::findings::{Findings, invalid, misconfigured, quote};
use crate::input::RenderInput;
use crate::json::Json;

const SHARED: &str = "auditlog-credentials";
const DEDICATED: &str = "dedicated-auditlog-credentials";
const POLICY: &str = "spec.kubernetes.kubeAPIServer.auditConfig.auditPolicy.configMapRef.name";
const EXPERIMENTAL_POLICY: &str = "experimental-audit-policy";

pub(super) fn write(input: &RenderInput, shoot: &mut Value, findings: &mut Findings) {
    // The spec asked for it, so it is written even to a Shoot that keeps its settings.
    let dedicated = input.extras.audit_tenant.as_ref();
    if let Some(tenant) = dedicated.filter(|tenant| !tenant.is_set_in(input.live)) {
        tenant.write(DEDICATED, shoot);
        edit(shoot, AUDIT_LOG).unset("disabled");
    }

    let Some(audit) = &input.config.audit else { return };
    if !input.enforces_config {
        return require_own_log(input, shoot, findings);
    }
    let (provider, region) = (input.runtime.provider(), input.runtime.region());
    let shared = audit.tenants.get(provider).and_then(|regions| regions.get(region));
    let Some(tenant) = dedicated.or(shared) else { return no_tenant(input, findings) };

    let experimental = input.runtime.annotation(EXPERIMENTAL_AUDIT_POLICY);
    let experimental = experimental.is_some_and(|value| value.eq_ignore_ascii_case("true"));
    let policy = if experimental { EXPERIMENTAL_POLICY } else { &audit.policy };
    shoot.set(POLICY, policy);

    if dedicated.is_none() && !has_dedicated_log(input.live) && !may_be_dedicated(input, audit) {
        tenant.write(SHARED, shoot);
    }
}

/// An annotation on a Runtime must not lift what the operator's flag makes mandatory.
fn require_own_log(input: &RenderInput, shoot: &Value, findings: &mut Findings) {
    if input.cx.features.audit_log_mandatory && find(shoot, AUDIT_LOG).is_none() {
        let summary = "An audit log is mandatory, and the Shoot has none.";
        findings.refuse(
            invalid("audit-log-kept-off", summary)
                .at(format!("metadata.annotations.{KEEP_SHOOT_SETTINGS}"))
                .with_remedy("Remove the annotation, or add an audit log to the Shoot."),
        );
    }
}

pub(crate) fn has_experimental_policy(shoot: &Value) -> bool {
    shoot.at(POLICY) == EXPERIMENTAL_POLICY
}

/// Whether this Shoot has been switched to a tenant of its own.
pub(crate) fn has_dedicated_log(shoot: &Value) -> bool {
    shoot.entry("spec.resources", "name", DEDICATED).is_some()
        || find(shoot, AUDIT_LOG)
            .is_some_and(|log| log.at("providerConfig.secretReferenceName") == DEDICATED)
}

/// KIM also writes a dedicated tenant under the shared name, and keeps it when the Runtime takes
/// its request back. Such a log must not be redirected to a tenant that others can read.
fn may_be_dedicated(input: &RenderInput, audit: &Audit) -> bool {
    let live = find(input.live, AUDIT_LOG).and_then(|log| log.text("providerConfig.tenantID"));
    let mut shared = audit.tenants.values().flat_map(|regions| regions.values());
    input.runtime.spec.audit_log_access_enabled.is_some()
        && live.is_some_and(|id| shared.all(|tenant| tenant.id != id))
}

fn no_tenant(input: &RenderInput, findings: &mut Findings) {
    let (provider, region) = (input.runtime.provider(), input.runtime.region());
    // An unknown provider or region is the fault to report, and a running log is kept.
    let unknown_region =
        input.profile.is_some_and(|profile| profile.spec.regions.iter().all(|r| r.name != region));
    if input.cloud.is_none()
        || region.is_empty()
        || unknown_region
        || find(input.live, AUDIT_LOG).is_some()
    {
        return;
    }
    let summary = format!("No audit log tenant is configured for {provider} in {}.", quote(region));
    if input.cx.features.audit_log_mandatory {
        let remedy = "Add one to the file that converter.auditLogging.tenantConfigPath names, or run \
                      with --audit-log-mandatory=false.";
        findings.refuse(misconfigured("audit-tenant-missing", summary).with_remedy(remedy));
    } else {
        findings.warn("spec.shoot.region", summary);
    }
}
