//! The Shoot's extensions. Each is edited in place, so the list keeps its order and the entries
//! of other owners.

use serde_json::{Value, json};

use super::{audit, dns, registry_cache};
use crate::cloud::Cloud;
use crate::extension::{
    ACL, BLACKHOLING, NETWORK_FILTER, OIDC_SERVICE, OPENSHELL, edit, is_enabled, switch,
};
use crate::findings::{Findings, misconfigured, quote};
use crate::input::RenderInput;
use crate::json::Json;

pub(super) fn write(input: &RenderInput, shoot: &mut Value, findings: &mut Findings) {
    let new_in_kyma = input.creating && input.config.kyma;
    network_filter(input, shoot, findings);
    if new_in_kyma {
        edit(shoot, "shoot-cert-service").overlay(json!({"providerConfig": {
            "apiVersion": "service.cert.extensions.gardener.cloud/v1alpha1",
            "kind": "CertConfig",
            "shootIssuers": {"enabled": true},
        }}));
    }
    if input.enforces_config {
        dns::write(input, shoot);
    }
    if new_in_kyma {
        switch(shoot, OIDC_SERVICE, true);
    }
    audit::write(input, shoot, findings);
    registry_cache::write(input, shoot, findings);
    acl(input, shoot, findings);
    openshell(input, shoot);
}

fn network_filter(input: &RenderInput, shoot: &mut Value, findings: &mut Findings) {
    let security = input.runtime.spec.security.as_ref();
    let filter = security.and_then(|security| security.networking.as_ref()?.filter.as_ref());
    let egress = filter.and_then(|filter| filter.egress.as_ref()?.enabled);
    let ingress = filter.and_then(|filter| filter.ingress.as_ref()?.enabled);

    if !input.config.kyma || !input.cx.features.network_restriction {
        if egress == Some(true) && !is_enabled(shoot, NETWORK_FILTER) {
            let sentence =
                "It has no effect, because this operator does not manage the network filter.";
            findings.warn("spec.security.networking.filter", sentence);
        }
    } else if let Some(egress) = egress.or(input.creating.then_some(false)) {
        let was_on = is_enabled(shoot, NETWORK_FILTER);
        let extension = switch(shoot, NETWORK_FILTER, egress);
        let block_ingress = egress && ingress == Some(true);
        // Without the key the landscape's default applies, which is usually to block. A running
        // filter is left so: it must not open because Trellis was upgraded.
        if block_ingress || (egress && !was_on) || extension.at(BLACKHOLING) == true {
            extension.set(BLACKHOLING, block_ingress);
        } else if egress && ingress.is_some() && extension.at(BLACKHOLING).is_null() {
            findings.warn(
                "spec.security.networking.filter.ingress",
                "This cluster follows the landscape's default, which may block ingress. Switch it \
                 on and off again to change that.",
            );
        }
    }
}

fn acl(input: &RenderInput, shoot: &mut Value, findings: &mut Findings) {
    const FIELD: &str = "spec.shoot.kubernetes.kubeAPIServer.acl.allowedCIDRs";
    let allowed = input.allowed_cidrs();

    // A forgotten flag must not open the API servers of a whole fleet, so a live ACL stays.
    if !input.cx.features.api_server_acl || !input.cloud.is_some_and(Cloud::supports_acl) {
        if !allowed.is_empty() {
            findings.warn(
                FIELD,
                "It is not applied: that needs AWS or Azure, and --api-server-acl-enabled.",
            );
        }
    } else if allowed.is_empty() {
        if is_enabled(shoot, ACL) && input.enforces_config {
            switch(shoot, ACL, false).unset("providerConfig");
        }
    } else if let Some(platform) = input.cx.acl {
        let cidrs: Vec<_> = allowed.iter().chain(&platform.0).collect();
        let rule = json!({"action": "ALLOW", "type": "remote_ip", "cidrs": cidrs});
        switch(shoot, ACL, true).slot("providerConfig.rule").overlay(rule);
    } else {
        let remedy = match input.config.acl_config_map() {
            Some(name) => {
                format!("Create or mend the ConfigMap {} in the operator's namespace.", quote(name))
            }
            None => "Set converter.kubernetes.kubeApiServer.acl.configMapName.".to_owned(),
        };
        let summary =
            "The platform's own ranges cannot be read, and an ACL without them would lock it out.";
        findings.refuse(misconfigured("acl-ranges-unreadable", summary).with_remedy(remedy));
    }
}

fn openshell(input: &RenderInput, shoot: &mut Value) {
    let on = input.wanted.enable_nvidia_openshell == Some(true);
    if on || is_enabled(shoot, OPENSHELL) {
        switch(shoot, OPENSHELL, on);
    }
}
