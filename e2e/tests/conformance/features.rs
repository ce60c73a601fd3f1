//! The Shoots of the dedicated audit log and of the bootstrapper's trust bundle.

use trellis_e2e::*;

use crate::support::*;

#[tokio::test]
async fn a_dedicated_tenant_and_the_trust_bundles_gates_are_accepted() {
    let world = landscape_for("aws").await;
    let runtime = sample("aws").with("spec.auditLogAccessEnabled", true);
    world.enable_audit_logs().await;
    world.add_audit_log("own", runtime.text("spec.shoot.region")).await;
    world.enable_bootstrapper().await;
    world.operator.start().await;

    world.apply(runtime.with("spec.shoot.kubernetes.version", "1.33")).await;

    let shoot = ready(&world, "aws").await;
    let service = shoot.entry("spec.extensions", "type", "shoot-auditlog-service").unwrap();
    let reference = service.text("providerConfig.secretReferenceName");
    assert_eq!(service.text("providerConfig.tenantID"), "tenant-own");
    assert!(shoot.entry("spec.resources", "name", reference).is_some());
    let api = "certificates.k8s.io/v1beta1/clustertrustbundles";
    assert_eq!(shoot.at("spec.kubernetes.kubeAPIServer.runtimeConfig")[api], true);
    assert_forced_update_starts_no_reconcile(&world, "aws").await;
    world.delete_and_wait("aws").await;
    assert_eq!(world.audit_log("own").await.at("spec.orphaned"), true);
}
