//! Cluster API's own core, kubeadm control plane and bootstrap managers.

use std::fs;

use anyhow::{Context, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use futures::future::try_join_all;
use serde_json::{Value, json};

use super::grant_role;
use crate::api_server::ensure_running;
use crate::landscape::{apply_all, install_crd};
use crate::{ApiServer, Json, Port, Process, documents, find_tool};

const PROGRAMS: [&str; 3] = ["capi-core", "capi-control-plane", "capi-bootstrap"];
const KUBECONFIG: &str = "cluster-api.kubeconfig";

/// They stop when this is dropped.
pub struct Managers(Vec<(Process, Port)>);

impl Managers {
    /// Installs their kinds and webhooks, and starts them. The operator's account in `namespace`
    /// gets the right to read their objects. The webhooks answer a moment later.
    pub async fn start(server: &ApiServer, namespace: &str) -> anyhow::Result<Self> {
        let routes = fs::read_to_string("/proc/net/route").context("the managers need Linux")?;
        ensure!(
            routes.lines().count() <= 1,
            "the managers' webhooks listen on every interface, so they need a network namespace"
        );
        let ports = PROGRAMS.iter().map(|_| Port::claim()).collect::<Result<Vec<_>, _>>()?;
        let mut objects = Vec::new();
        for (program, port) in PROGRAMS.iter().zip(&ports) {
            let mut own = manifests(program)?;
            own.iter_mut().for_each(|object| call_on_loopback(object, port, server));
            objects.extend(own);
        }
        // A manager exits if a kind of another is missing.
        let crds = objects.iter().filter(|object| object["kind"] == "CustomResourceDefinition");
        try_join_all(crds.map(|crd| install_crd(server.api(), crd))).await?;
        objects.retain(|object| object.text("kind").ends_with("WebhookConfiguration"));
        apply_all(server.api(), objects).await?;
        grant_role(server.api(), namespace).await?;

        server.write_kubeconfig(&server.folder.join(KUBECONFIG), "default")?;
        let managers = PROGRAMS.iter().zip(ports).map(|(program, port)| {
            let flags = [
                &format!("--kubeconfig={KUBECONFIG}"),
                &format!("--webhook-port={}", port.address().port()),
                "--webhook-cert-dir=.",
                "--webhook-cert-name=server.crt",
                "--webhook-key-name=server.key",
                "--health-addr=0",
                "--diagnostics-address=0",
            ];
            Ok((server.spawn(program, &flags)?, port))
        });
        managers.collect::<anyhow::Result<_>>().map(Self)
    }

    /// Fails with the end of its log if one has exited.
    pub fn ensure_running(&mut self) -> anyhow::Result<()> {
        let mut managers = PROGRAMS.iter().zip(&mut self.0);
        managers.try_for_each(|(program, (process, _))| ensure_running(program, Some(process)))
    }
}

/// What `tools/conformance/install.sh` has built of the manager's kustomization.
fn manifests(program: &str) -> anyhow::Result<Vec<Value>> {
    let path = find_tool(program)?.with_file_name(format!("../share/{program}.yaml"));
    let text = fs::read_to_string(&path);
    documents(&text.with_context(|| format!("cannot read {}", path.display()))?)
}

/// Points each `clientConfig` at `port`, in place of a Service.
fn call_on_loopback(value: &mut Value, port: &Port, server: &ApiServer) {
    if let Some(path) = value.at("clientConfig.service.path").as_str() {
        value["clientConfig"] = json!({
            "url": format!("https://{}{path}", port.address()),
            "caBundle": BASE64_STANDARD.encode(server.authority.pem()),
        });
    }
    match value {
        Value::Object(fields) => {
            fields.values_mut().for_each(|it| call_on_loopback(it, port, server))
        }
        Value::Array(items) => items.iter_mut().for_each(|it| call_on_loopback(it, port, server)),
        _ => {}
    }
}
