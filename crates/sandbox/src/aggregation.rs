//! What it takes to serve Gardener's own API server through the kube-apiserver.

use std::net::SocketAddr;

use anyhow::Context;
use base64::prelude::{BASE64_STANDARD, Engine};
use futures::future::try_join_all;
use k8s_openapi::jiff::{SignedDuration, Timestamp};
use serde_json::json;

use crate::Api;
use crate::landscape::settle;
use crate::pki::Authority;

/// The name by which the kube-apiserver checks gardener-apiserver's certificate.
pub(crate) const SERVICE_HOST: &str = "gardener-apiserver.kube-system.svc";

/// Where gardener-apiserver finds the kube-apiserver, in the servers' folder.
pub(crate) const KUBECONFIG: &str = "gardener-apiserver.kubeconfig";

/// Make the kube-apiserver an authenticating proxy, with the [`proxy_files`].
pub(crate) const PROXY_FLAGS: [&str; 7] = [
    "--requestheader-client-ca-file=proxy-ca.crt",
    "--requestheader-allowed-names=front-proxy",
    "--requestheader-username-headers=X-Remote-User",
    "--requestheader-group-headers=X-Remote-Group",
    "--requestheader-extra-headers-prefix=X-Remote-Extra-",
    "--proxy-client-cert-file=proxy.crt",
    "--proxy-client-key-file=proxy.key",
];

const GROUPS: [(&str, &str); 5] = [
    ("core.gardener.cloud", "v1"),
    ("core.gardener.cloud", "v1beta1"),
    ("security.gardener.cloud", "v1alpha1"),
    ("operations.gardener.cloud", "v1alpha1"),
    ("seedmanagement.gardener.cloud", "v1alpha1"),
];

/// The proxy has an authority of its own, or any client could name itself in a header.
pub(crate) fn proxy_files() -> anyhow::Result<[(&'static str, String); 3]> {
    let authority = Authority::new()?;
    let until = Timestamp::now() + SignedDuration::from_hours(365 * 24);
    let proxy = authority.administrator("front-proxy", until)?;
    Ok([
        ("proxy-ca.crt", authority.pem()),
        ("proxy.crt", proxy.certificate.pem()),
        ("proxy.key", proxy.key.serialize_pem()),
    ])
}

pub(crate) fn gardener_flags() -> Vec<String> {
    vec![
        format!("--kubeconfig={KUBECONFIG}"),
        format!("--authentication-kubeconfig={KUBECONFIG}"),
        format!("--authorization-kubeconfig={KUBECONFIG}"),
        "--cluster-identity=sandbox".into(),
        // Streaming lists need a newer etcd than some machines have.
        "--feature-gates=WatchList=false".into(),
    ]
}

/// Waits for what gardener-apiserver reads at its start to trust the proxy.
pub(crate) async fn await_proxy_config(api: &Api) -> anyhow::Result<()> {
    let path = "/api/v1/namespaces/kube-system/configmaps/extension-apiserver-authentication";
    settle("the proxy's authority", || api.get(path)).await.map(drop)
}

/// Routes Gardener's API groups to the server at `address`, and waits until they are served.
pub(crate) async fn register(
    api: &Api,
    address: SocketAddr,
    authority: &Authority,
) -> anyhow::Result<()> {
    let service = json!({
        "apiVersion": "v1",
        "kind": "Service",
        "metadata": {"name": "gardener-apiserver", "namespace": "kube-system"},
        "spec": {"type": "ExternalName", "externalName": "localhost"},
    });
    api.apply(&service).await.context("cannot create the Service gardener-apiserver")?;
    let groups = GROUPS.map(async |(group, version)| {
        let registration = json!({
            "apiVersion": "apiregistration.k8s.io/v1",
            "kind": "APIService",
            "metadata": {"name": format!("{version}.{group}")},
            "spec": {
                "group": group,
                "version": version,
                "groupPriorityMinimum": 10000,
                "versionPriority": 20,
                "caBundle": BASE64_STANDARD.encode(authority.pem()),
                "service": {"name": "gardener-apiserver", "namespace": "kube-system", "port": address.port()},
            },
        });
        api.apply(&registration).await.with_context(|| format!("cannot register {group}"))?;
        let path = format!("/apis/{group}/{version}");
        settle(&path, || api.get(&path)).await
    });
    try_join_all(groups).await.map(drop)
}
