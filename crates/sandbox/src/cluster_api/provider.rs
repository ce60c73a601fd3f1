//! The infrastructure providers of the real managers. `providers.yaml` says what each reports.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use futures::future::try_join_all;
use serde_json::{Value, json};

use super::CORE;
use super::workload::Workload;
use crate::json::now;
use crate::landscape::{apply_all, install_crd, schemaless_crd};
use crate::{Api, ApiServer, Json, Task, documents};

const PROVIDERS: &str = include_str!("../../data/cluster-api/providers.yaml");
const MANIFEST: &str = include_str!("../../data/cluster-api/manifest.yaml");

/// How long each stage lasts at least, so that the managers report every one.
const PACE: Duration = Duration::from_secs(1);
const SOUND: [&str; 4] = ["launching", "running", "registered", "ready"];
const FINALIZER: &str = "sandbox.trellis/instance";

/// Creates Clusters, and gives them their infrastructure until it is dropped.
pub struct Provider<'a> {
    server: &'a ApiServer,
    namespace: String,
    providers: Value,
    clusters: HashMap<String, (Arc<Workload>, Task)>,
}

impl<'a> Provider<'a> {
    /// Installs the providers' kinds.
    pub async fn install(server: &'a ApiServer, namespace: &str) -> anyhow::Result<Self> {
        let providers: Value = serde_saphyr::from_str(PROVIDERS)?;
        let crds = providers.as_object().into_iter().flatten().flat_map(|(name, provider)| {
            ["Cluster", "Machine", "MachineTemplate"].map(|kind| {
                let version = provider.text("apiVersion");
                let mut crd = schemaless_crd(version, &format!("{name}{kind}"), "Namespaced");
                let contract = format!("cluster.x-k8s.io/{}", provider.text("contract"));
                crd.set("metadata.labels", json!({contract: crd.at("spec.versions.0.name")}));
                crd
            })
        });
        try_join_all(crds.map(async |crd| install_crd(server.api(), &crd).await)).await?;
        Ok(Self { server, namespace: namespace.to_owned(), providers, clusters: HashMap::new() })
    }

    /// Applies a Cluster of `provider` with two workers. They fail as `failure` in
    /// `providers.yaml` says, if there is one.
    pub async fn create(
        &mut self,
        name: &str,
        provider: &str,
        failure: Option<&str>,
    ) -> anyhow::Result<()> {
        let data =
            self.providers.get(provider).with_context(|| format!("no provider {provider}"))?;
        let worker_stages = match failure {
            Some(failure) => data.texts(&format!("failures.{failure}")),
            None => SOUND.into(),
        };
        let workload = Arc::new(Workload::new(&self.server.folder.join(name))?);
        let manifest = MANIFEST
            .replace("$NAME", name)
            .replace("$PROVIDER", provider)
            .replace("$API_VERSION", data.text("apiVersion"))
            .replace("$CLUSTER_SPEC", &data["clusterSpec"].to_string())
            .replace("$MACHINE_SPEC", &data["machineSpec"].to_string());
        // Without its authority, the control plane's manager would make one up.
        for mut objects in [workload.certificates(name), documents(&manifest)?] {
            objects.iter_mut().for_each(|it| it.set("metadata.namespace", &*self.namespace));
            apply_all(self.server.api(), objects).await?;
        }

        let collection = |version: &str, resource: &str| {
            format!("/apis/{version}/namespaces/{}/{}", self.namespace, resource.to_lowercase())
        };
        let mut cloud = Cloud {
            api: self.server.api().clone(),
            name: name.to_owned(),
            network: collection(data.text("apiVersion"), &format!("{provider}clusters/{name}")),
            instances: collection(data.text("apiVersion"), &format!("{provider}machines")),
            machines: collection(CORE, "machines"),
            stages: data["stages"].clone(),
            worker_stages: worker_stages.into_iter().map(String::from).collect(),
            reached: HashMap::new(),
            workload: workload.clone(),
        };
        let task = Task::spawn(async move {
            loop {
                tokio::time::sleep(PACE).await;
                if let Err(error) = cloud.advance().await {
                    eprintln!("the provider of {} tries again: {error:#}", cloud.name);
                }
            }
        });
        self.clusters.insert(name.to_owned(), (workload, task));
        Ok(())
    }

    /// Runs a pod on a node of the Cluster `name`, under a disruption budget that spares none.
    pub async fn run_unevictable_pod(&self, name: &str, node: &str) -> anyhow::Result<()> {
        let (workload, _) =
            self.clusters.get(name).with_context(|| format!("no Cluster {name}"))?;
        workload.run_unevictable_pod(node).await
    }
}

/// What one Cluster has of its provider.
struct Cloud {
    api: Api,
    name: String,
    /// The paths of the provider's cluster, of its machines, and of the Machines.
    network: String,
    instances: String,
    machines: String,
    stages: Value,
    worker_stages: Vec<String>,
    /// How many stages each machine has behind it.
    reached: HashMap<String, usize>,
    workload: Arc<Workload>,
}

impl Cloud {
    /// Takes each object one stage further.
    async fn advance(&mut self) -> anyhow::Result<()> {
        if let Some(network) = self.api.find(&self.network).await?
            && network.has("metadata.ownerReferences")
            && !network.has("spec.controlPlaneEndpoint")
        {
            let mut patch = self.patch("network", &self.name)?;
            patch.set("spec.controlPlaneEndpoint", self.workload.endpoint());
            self.api.patch(&self.network, &patch).await?;
        }
        let own =
            format!("{}?labelSelector=cluster.x-k8s.io/cluster-name={}", self.instances, self.name);
        for instance in self.api.list(&own).await? {
            self.advance_machine(&instance).await?;
        }
        Ok(())
    }

    async fn advance_machine(&mut self, instance: &Value) -> anyhow::Result<()> {
        let (name, path) = (instance.name(), Api::path_of(instance));
        if instance.has("metadata.deletionTimestamp") {
            self.api.patch(&path, &json!({"metadata": {"finalizers": null}})).await?;
            return Ok(());
        }
        let is_control_plane =
            instance.at("metadata.labels").get("cluster.x-k8s.io/control-plane").is_some();
        let reached = self.reached.get(name).copied().unwrap_or_default();
        let stage = match is_control_plane {
            true => SOUND.get(reached).copied(),
            false => self.worker_stages.get(reached).map(String::as_str),
        };
        let Some(stage) = stage else { return Ok(()) };
        let Some(machine) = self.api.find(&format!("{}/{name}", self.machines)).await? else {
            return Ok(());
        };
        if !machine.has("spec.bootstrap.dataSecretName") {
            if !instance.has("metadata.finalizers") {
                self.api.patch(&path, &self.patch("waiting", name)?).await?;
            }
            return Ok(());
        }
        match stage {
            "registered" if is_control_plane => self.workload.init(instance, &self.api).await?,
            "registered" => self.workload.join(instance).await?,
            "ready" => self.workload.make_ready(name, is_control_plane).await?,
            _ => drop(self.api.patch(&path, &self.patch(stage, name)?).await?),
        }
        self.reached.insert(name.to_owned(), reached + 1);
        Ok(())
    }

    /// What a stage writes to the object called `name`.
    fn patch(&self, stage: &str, name: &str) -> anyhow::Result<Value> {
        let patch = self.stages.get(stage).with_context(|| format!("no stage {stage}"))?;
        let mut patch: Value = serde_json::from_str(&patch.to_string().replace("$NAME", name))?;
        let conditions = patch.pointer_mut("/status/conditions").and_then(Value::as_array_mut);
        conditions.into_iter().flatten().for_each(|it| it.set("lastTransitionTime", now()));
        if stage != "network" {
            patch.set("metadata.finalizers", vec![FINALIZER]);
        }
        Ok(patch)
    }
}
