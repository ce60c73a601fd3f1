//! Installing, upgrading and removing Trellis on a real kube-apiserver.

use trellis_e2e::*;

use super::workbench::{Printed, RUNTIME_CRD, Workbench, shards};

/// Every kind that a release makes, but for the CRDs.
const INSTALLED: &str = "kubectl get --all-namespaces --selector=app.kubernetes.io/name=trellis \
    --output=name deployments,poddisruptionbudgets,services,networkpolicies,serviceaccounts,\
    configmaps,roles,rolebindings,clusterroles,validatingadmissionpolicies,\
    validatingadmissionpolicybindings";

/// Creates a Runtime once its CRD is served, and gives a check that it is still there.
async fn create_runtime(bench: &Workbench) -> impl AsyncFn() {
    bench.run_until("kubectl apply -f config/samples/minimal.yaml", |it| it.succeeded()).await;
    let uid = bench.get("runtime minimal").await.at("metadata.uid").clone();
    async move || {
        assert_eq!(bench.get("runtime minimal").await.at("metadata.uid"), &uid);
        assert!(!bench.get(&format!("crd {RUNTIME_CRD}")).await.has("metadata.deletionTimestamp"));
    }
}

/// Read through kubectl, which spells numbers as the server does.
async fn shipped_crd(bench: &Workbench) -> Value {
    let line =
        "kubectl create --dry-run=client --validate=false -o json -f config/crd/runtimes.yaml";
    bench.run(line).await.json()
}

/// The Runtime CRD as an earlier operator might have it.
async fn older_crd(bench: &Workbench) -> Value {
    let mut crd = shipped_crd(bench).await;
    crd.unset("spec.versions.0", "additionalPrinterColumns");
    crd.unset("spec.versions.0.schema.openAPIV3Schema.properties.status.properties", "diagnoses");
    crd
}

async fn has_shipped_crd(bench: &Workbench) -> bool {
    let live = bench.get(&format!("crd {RUNTIME_CRD}")).await;
    live.at("spec.versions") == shipped_crd(bench).await.at("spec.versions")
}

async fn await_crd_guard(bench: &Workbench) {
    let deletion = format!("kubectl delete crd {RUNTIME_CRD} --dry-run=server");
    bench.run_until(&deletion, |it| it.failed_with("would delete every cluster")).await;
}

#[tokio::test]
async fn helm_upgrades_the_crds_and_runtimes_survive_an_uninstall() {
    let bench = Workbench::new();
    let _server = bench.start_server().await;
    bench.run("cp -R charts/trellis older").await.success();
    bench.write("older/config/crd/runtimes.yaml", older_crd(&bench).await);
    bench.run("helm install trellis older --values=required.json").await.success();
    let runtime_survives = create_runtime(&bench).await;
    assert!(!has_shipped_crd(&bench).await);

    bench.helm("upgrade trellis", &json!({"shards": shards()})).await.success();
    assert!(has_shipped_crd(&bench).await);
    let deployments = bench.get("deployments").await;
    let names: Vec<_> = deployments.items("items").iter().map(Json::name).collect();
    assert_eq!(names, ["trellis-aws", "trellis-rest"]);

    // An observer's release has no CRDs, and Helm removes what a release no longer has.
    bench.helm("upgrade trellis", &json!({"observeOnly": true})).await.success();
    runtime_survives().await;
    bench.helm("upgrade trellis", &json!({})).await.success();

    bench.run("helm uninstall trellis").await.success();
    assert_eq!(bench.run(INSTALLED).await.success(), "");
    runtime_survives().await;
    bench.helm("install trellis", &json!({})).await.success();
}

#[tokio::test]
async fn crds_that_were_taken_over_survive_their_former_release() {
    let bench = Workbench::new();
    let server = bench.start_server().await;
    bench.write("kim/Chart.yaml", json!({"apiVersion": "v2", "name": "kim", "version": "1.0.0"}));
    bench.write("kim/templates/crd.yaml", older_crd(&bench).await);
    bench.run("helm install kim kim").await.success();
    let runtime_survives = create_runtime(&bench).await;

    let unasked = bench.helm("install trellis", &json!({})).await;
    assert!(unasked.failed_with("ownership"), "{unasked:#?}");
    bench.helm("install trellis --take-ownership --force-conflicts", &json!({})).await.success();
    assert!(has_shipped_crd(&bench).await);

    await_crd_guard(&bench).await;
    // Whether Helm tries the CRD and fails, or passes it over, is up to Helm.
    let _ = bench.run("helm uninstall kim").await;
    let all_crds = server.api().delete("/apis/apiextensions.k8s.io/v1/customresourcedefinitions");
    assert!(all_crds.await.is_err());
    runtime_survives().await;

    let confirmation = "infrastructuremanager.kyma-project.io/confirm-deletion=true";
    bench.run(&format!("kubectl annotate crd {RUNTIME_CRD} {confirmation}")).await.success();
    bench.run(&format!("kubectl delete crd {RUNTIME_CRD}")).await.success();
}

#[tokio::test]
async fn kustomize_takes_crds_over_and_runtimes_survive_its_removal() {
    let bench = Workbench::new();
    let _server = bench.start_server().await;
    bench.write("older.json", older_crd(&bench).await);
    bench.run("kubectl apply -f older.json").await.success();
    let runtime_survives = create_runtime(&bench).await;

    bench.write("deploy/kustomization.yaml", bench.documented_overlay());
    bench.run("kubectl apply --server-side --force-conflicts -k config/crd").await.success();
    bench.run("kubectl apply --server-side -k deploy").await.success();
    assert!(has_shipped_crd(&bench).await);
    await_crd_guard(&bench).await;

    bench.run("kubectl delete -k deploy").await.success();
    assert_eq!(bench.run(INSTALLED).await.success(), "");
    runtime_survives().await;
}

#[tokio::test]
async fn pod_and_roles_have_no_more_rights_than_they_need() {
    let bench = Workbench::new();
    let server = bench.start_server().await;
    for line in [
        "kubectl label namespace kcp-system pod-security.kubernetes.io/enforce=restricted",
        "kubectl create namespace fleet",
        "kubectl -n fleet create rolebinding viewer --clusterrole=trellis-viewer --user=viewer",
        "kubectl -n fleet create rolebinding editor --clusterrole=trellis-editor --user=editor",
    ] {
        bench.run(line).await.success();
    }
    let values = json!({"watchNamespace": "fleet", "files": {"auditTenants": {"content": {}}}});
    bench.helm("install trellis", &values).await.success();
    let observer = json!({"watchNamespace": "fleet", "observeOnly": true});
    bench.helm("install observer", &observer).await.success();

    let pods = "/api/v1/namespaces/kcp-system/pods?dryRun=All";
    let mut pod = bench.get("deployment trellis").await.at("spec.template").clone();
    pod.set("metadata.name", "trellis");
    server.api().create(pods, &pod).await.unwrap();
    pod.unset("spec.securityContext", "runAsNonRoot");
    let refusal = server.api().create(pods, &pod).await.unwrap_err().to_string();
    assert!(refusal.contains("violates PodSecurity"), "{refusal}");

    let operator = "system:serviceaccount:kcp-system:trellis";
    let observer = "system:serviceaccount:kcp-system:observer-trellis";
    // Each user's "yes" comes first, and shows that the server has its role by then.
    for (user, request, answer) in [
        (operator, "patch runtimes", "yes"),
        (operator, "delete runtimes", "no"),
        (operator, "get secrets --namespace=kcp-system", "no"),
        (observer, "watch runtimes", "yes"),
        (observer, "patch runtimes", "no"),
        (observer, "update leases", "no"),
        ("viewer", "list runtimes", "yes"),
        ("viewer", "patch runtimes", "no"),
        ("viewer", "get secrets", "no"),
        ("editor", "delete runtimes", "yes"),
        ("editor", "update runtimes --subresource=status", "no"),
        ("editor", "delete gardenerclusters", "no"),
        ("editor", "get secrets", "no"),
    ] {
        let question = format!("kubectl auth can-i --namespace=fleet --as={user} {request}");
        bench.run_until(&question, |it| it.stdout.trim() == answer && it.stderr.is_empty()).await;
    }
}
