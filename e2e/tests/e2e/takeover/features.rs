//! A cluster with all three optional features, as KIM leaves it.

use trellis_e2e::*;

use super::kim::{KimCluster, condition};
use super::registry_cache;
use crate::keys::{LIVE_MAXIMUM, MAXIMUM};

const NAME: &str = "shop";

/// KIM writes the tenant under the name `reference`: one after a create, another after an update.
async fn lay_out(world: &World, reference: &str) {
    world.allow_registry_cache().await;
    world.enable_audit_logs().await;
    world.enable_bootstrapper().await;
    world.add_audit_log("spare", "eu-central-1").await;
    world.add_audit_log("own", "eu-central-1").await;
    let labels = json!({"reserved-for-runtime-id": NAME, "reserved-for-runtime-at": "1700000000"});
    let assigned = json!({"metadata": {"labels": labels}, "spec": {"assignedToRuntimeID": NAME},
        "status": {"state": "Assigned"}});
    world.patch_audit_log("own", assigned).await;

    let mut kim = KimCluster::new(world, NAME);
    kim.runtime.set("spec.auditLogAccessEnabled", true);
    kim.conditions = vec![
        condition("CustomAuditLogConfigured", "True", "CustomAuditLogConfigured"),
        condition("AuditLogCredentialsCopied", "True", "CredentialsCopied"),
        condition("RuntimeBootstrapperReady", "True", "RuntimeBootstrapperConfigured"),
    ];
    let service = json!({"type": "shoot-auditlog-service", "providerConfig": {
        "apiVersion": "service.auditlog.extensions.gardener.cloud/v1alpha1",
        "kind": "AuditlogConfig",
        "type": "standard",
        "tenantID": "tenant-own",
        "serviceURL": "https://dedicated.example.com",
        "secretReferenceName": reference,
    }});
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "name": "audit-eu"});
    let shoot = &mut kim.shoot;
    shoot.set("spec.extensions", [shoot.items("spec.extensions"), &[service]].concat());
    shoot.set("spec.resources", json!([{"name": reference, "resourceRef": secret}]));
    shoot.set("spec.kubernetes.kubelet.featureGates.ClusterTrustBundleProjection", true);
    let server = shoot.at_mut("spec.kubernetes.kubeAPIServer");
    server.set("auditConfig.auditPolicy.configMapRef.name", "example-audit-policy");
    server["featureGates"] =
        json!({"ClusterTrustBundle": true, "ClusterTrustBundleProjection": true});
    server["runtimeConfig"] = json!({"certificates.k8s.io/v1beta1/clustertrustbundles": true});
    registry_cache::lay_out(world, kim).await;

    let cluster = world.cluster(NAME).await;
    let copy = async |resource, source, name: &str| {
        let labels = json!({"operator.kyma-project.io/managed-by": "infrastructure-manager"});
        let metadata = json!({"name": name, "namespace": "kyma-system", "labels": labels});
        cluster.put(world.find(resource, source).await.unwrap().with("metadata", metadata));
    };
    copy("secrets", "own-read", "auditlog-read-credentials").await;
    copy("secrets", "pull", "registry-credentials").await;
    copy("configmaps", "rt-bootstrapper-config", "rt-bootstrapper-config").await;
    let bundles = "/apis/certificates.k8s.io/v1beta1/clustertrustbundles";
    let bundle = world.api().get(&format!("{bundles}/{}", world.namespace())).await.unwrap();
    cluster.put(bundle.with("metadata", json!({"name": "platform"})));
    let up = json!({"replicas": 1, "readyReplicas": 1, "conditions": [{"type": "Available", "status": "True"}]});
    let manifests = documents(&bootstrapper_manifests("1", "registry.example.com")).unwrap();
    cluster.put((&manifests[0]).with("status", up));
}

#[tokio::test]
async fn all_three_features_are_taken_over_without_a_write_to_a_shoot_a_copy_or_an_audit_log() {
    let cases = [("dedicated-auditlog-credentials", false), ("auditlog-credentials", true)];
    futures::future::join_all(cases.map(async |(reference, follows_sources)| {
        let world = World::builder().without_starting_the_operator().await;
        lay_out(&world, reference).await;
        let operator = (world.operator.set_flag("--registry-cache-config-controller-enabled"))
            .set_flag("--registry-cache-listener-port=0")
            .set_flag(&format!("--update-fleet-on-change={follows_sources}"));

        operator.set_flag("--observe-only").start().await;
        let assessed = eventually("the assessment", async || {
            let report: Value =
                serde_json::from_str(&operator.get("/takeover").await.ok()?.1).ok()?;
            report["runtimes"].get(NAME).cloned()
        })
        .await;
        assert_eq!(
            (assessed.text("verdict"), &assessed["due"]),
            ("Nothing", &json!(false)),
            "{assessed}"
        );
        assert_eq!(assessed.to_string().contains("runtime bootstrapper"), follows_sources);

        operator.remove_flag("--observe-only").start().await;
        world.wait_for_condition(NAME, "RegistryCacheConfigured", "True").await;
        let sources = format!("{GROUP}/bootstrapper-sources");
        let visited = |it: &Value| {
            it.annotation(&sources).is_some() == follows_sources
                && it.verdict("Healthy").0 == "True"
                && it.verdict("RuntimeBootstrapperReady")
                    == ("True", "RuntimeBootstrapperConfigured")
        };
        let runtime = world.wait_for(NAME, "the visit", visited).await;
        assert_eq!(runtime.verdict("AuditLogCredentialsCopied"), ("True", "CredentialsCopied"));
        assert_eq!(world.states(NAME)[1..], ["Ready"]);
        let writes = Requests::writes().except(Requests::create("shoots/adminkubeconfig"));
        assert_eq!(operator.garden.count(writes), 0);

        // The first update runs every step, and changes only what was asked.
        let expected = world.shoot(NAME).await.with(LIVE_MAXIMUM, 5);
        world.set(NAME, MAXIMUM, 5).await;
        world.wait_for_state(NAME, "Ready").await;
        assert_eq!(world.shoot(NAME).await["spec"], expected["spec"]);
        assert_eq!(operator.control_plane.count(Requests::writes().to("auditlogs")), 0);
        assert_eq!(operator.garden.count(Requests::writes().to("secrets")), 0);
        let to_features = Requests::writes().matching(|write| {
            matches!(&*write.resource, "secrets" | "deployments" | "clustertrustbundles")
                || write.name == "rt-bootstrapper-config"
        });
        assert_eq!(world.cluster(NAME).await.front().count(to_features), 0);
    }))
    .await;
}
