//! What the features that are switched on need from the control plane.

use tracing::warn;

use crate::clients::ControlPlaneClient;
use crate::context::Context;
use crate::request::{Failure, Kind, Verb};
use crate::setup::{Sources, Unusable};

/// Names what is missing. A control plane that does not answer is left to the watches.
pub(crate) async fn check(cx: &Context) -> Vec<String> {
    let (policy, control_plane) = (&cx.options.policy, &cx.control_plane);
    let mut faults = Vec::new();
    if policy.dedicated_audit_log {
        let fault = audit_logs(control_plane).await;
        faults.extend(fault.map(|fault| format!("--dedicated-audit-logging-enabled: {fault}")));
    }
    if let Some(names) = &policy.bootstrapper {
        let fault = match Sources::read(names, control_plane).await {
            Ok(_) => None,
            Err(Unusable::Source(fault)) => Some(fault),
            Err(Unusable::Request(failure)) => denial(&failure),
        };
        faults.extend(fault.map(|fault| format!("--runtime-bootstrapper-enabled: {fault}")));
    }
    faults
}

async fn audit_logs(control_plane: &ControlPlaneClient) -> Option<String> {
    let list = Verb::List { labels: None, limit: Some(1), continue_token: None };
    let failure = control_plane.send(Kind::AuditLog.request("", list)).await.err()?;
    match failure.code() {
        Some(404) => {
            Some("the CRD auditlogs.auditlogmanager.kyma-project.io is missing".to_owned())
        }
        _ => denial(&failure),
    }
}

fn denial(failure: &Failure) -> Option<String> {
    if failure.code() == Some(403) {
        return Some(format!("a right is missing ({})", failure.for_log()));
    }
    warn!(error = failure.for_log(), "cannot check what a feature needs");
    None
}
