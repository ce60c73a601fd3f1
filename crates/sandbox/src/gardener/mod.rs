//! The simulated Gardener: an API server before the real one, a scheduler and a gardenlet.

mod access;
mod admission;
mod clusters;
mod garden;
mod gardenlet;
mod generation;
mod kubeconfig;
mod serve;
mod shoot;
mod spelling;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use futures::FutureExt;
use serde_json::{Value, json};
use tokio::sync::watch;

use self::access::Authorizer;
use self::clusters::Clusters;
use self::garden::{Garden, Script};
use self::gardenlet::Failure;
use self::shoot::shoots_path;
pub use self::shoot::{FAILURE_ANNOTATION, MANUAL_ANNOTATION};
use crate::landscape::{install_crd, schemaless_crd};
use crate::wire::Handler;
use crate::{ApiServer, Cluster, Json, Task};

/// The Gardener of one project. It stops, with its clusters, when this is dropped.
pub struct Gardener {
    garden: Arc<Garden>,
    _gardenlet: Task,
}

impl Gardener {
    pub(crate) async fn start(
        server: &ApiServer,
        project: &str,
        control_plane: &str,
    ) -> anyhow::Result<Self> {
        let garden = Arc::new(Garden {
            api: server.api().clone(),
            client_ca_key: server.client_ca_key(),
            project: project.to_owned(),
            namespace: format!("garden-{project}"),
            control_plane: control_plane.to_owned(),
            authorizer: Authorizer::default(),
            clusters: Clusters::default(),
            script: watch::Sender::new(Script {
                operation_time: Duration::ZERO,
                kubeconfig_limit: Duration::from_secs(24 * 3600),
                failures: HashMap::new(),
                held: HashMap::new(),
                hold_others: false,
            }),
        });
        Ok(Self { _gardenlet: gardenlet::start(garden.clone()).await?, garden })
    }

    pub(crate) fn handler(&self) -> Handler {
        let garden = self.garden.clone();
        if garden.is_real() {
            return garden.api.clone().into_handler();
        }
        Arc::new(move |call| serve::answer(garden.clone(), call).boxed())
    }

    pub fn project(&self) -> &str {
        &self.garden.project
    }

    /// Where Shoots live.
    pub fn namespace(&self) -> &str {
        &self.garden.namespace
    }

    pub fn shoots_path(&self) -> String {
        shoots_path(self.namespace())
    }

    /// How long an operation takes. At zero, the default, it skips the tasks between start and end.
    pub fn set_operation_time(&self, time: Duration) {
        self.garden.script.send_modify(|script| script.operation_time = time);
    }

    /// Silently shortens kubeconfigs to this lifetime, 24 hours by default. It may be seconds.
    /// The real API server ignores it.
    pub fn set_kubeconfig_limit(&self, limit: Duration) {
        self.garden.script.send_modify(|script| script.kubeconfig_limit = limit);
    }

    /// Makes a Shoot's operations fail from the next one on, as [`FAILURE_ANNOTATION`] does.
    pub fn fail(&self, shoot: &str, failure: &str) -> anyhow::Result<()> {
        Failure::named(failure)?;
        let failure = failure.to_owned();
        self.garden.script.send_modify(|script| _ = script.failures.insert(shoot.into(), failure));
        Ok(())
    }

    /// Undoes [`Self::fail`]. As in Gardener, a `Failed` Shoot stays so until it is retried.
    pub fn mend(&self, shoot: &str) {
        self.garden.script.send_modify(|script| _ = script.failures.remove(shoot));
    }

    /// Leaves a Shoot alone, as [`MANUAL_ANNOTATION`] does.
    pub fn hold(&self, shoot: &str) {
        self.garden.script.send_modify(|script| _ = script.held.insert(shoot.into(), true));
    }

    /// Leaves every Shoot alone until it is released.
    pub fn hold_all(&self) {
        self.set_hold_on_all(true);
    }

    pub fn release(&self, shoot: &str) {
        self.garden.script.send_modify(|script| _ = script.held.insert(shoot.into(), false));
    }

    pub fn release_all(&self) {
        self.set_hold_on_all(false);
    }

    fn set_hold_on_all(&self, hold: bool) {
        self.garden.script.send_modify(|script| {
            script.held.clear();
            script.hold_others = hold;
        });
    }

    /// Stores a Shoot as if it had been created long ago: defaulted, scheduled, succeeded, healthy,
    /// and with a running cluster. Nothing is validated.
    ///
    /// A `metadata.generation` is honoured, and a `status` is merged over the healthy one. If that
    /// leaves an operation unfinished, the gardenlet takes it up.
    pub async fn lay_out(&self, mut shoot: Value) -> anyhow::Result<Value> {
        let garden = &*self.garden;
        ensure!(!garden.is_real(), "the real Gardener stores no Shoot past its admission");
        let name = shoot.name().to_owned();
        let overrides = shoot.at_mut("status").take();
        shoot.set("apiVersion", "core.gardener.cloud/v1beta1");
        shoot.set("kind", "Shoot");
        shoot.set("metadata.namespace", self.namespace());
        admission::complete(&garden.api, &mut shoot, None).await?;
        gardenlet::schedule(garden, &mut shoot).await?.map_err(anyhow::Error::msg)?;
        let wanted = shoot.number("metadata.generation").max(1);
        generation::conceal(&mut shoot, wanted, 1);

        // Between the two writes, the gardenlet would take it for a new Shoot.
        let mut was_held = None;
        garden.script.send_if_modified(|script| {
            was_held = script.held.insert(name.clone(), true);
            false
        });
        let stored = async {
            let shoot = generation::revealed(garden.api.create(&self.shoots_path(), &shoot).await?);
            let mut status = gardenlet::settled_status(garden, &shoot)?;
            if !overrides.is_null() {
                json_patch::merge(&mut status, &overrides);
            }
            anyhow::Ok(garden.patch_status(&name, &json!({"status": status})).await?)
        };
        let stored = stored.await.with_context(|| format!("cannot lay out Shoot {name}"));
        garden.script.send_modify(|script| match was_held {
            Some(held) => _ = script.held.insert(name, held),
            None => _ = script.held.remove(&name),
        });
        stored
    }

    /// A Shoot's in-memory cluster. It is started now if the gardenlet has not got that far.
    pub async fn cluster(&self, shoot: &str) -> anyhow::Result<Arc<Cluster>> {
        self.garden.clusters.in_memory(&self.garden.read(shoot).await?)
    }

    /// Makes a Shoot's status name its cluster's present address.
    pub async fn advertise(&self, shoot: &str) -> anyhow::Result<()> {
        let addresses = self.garden.clusters.addresses(&self.garden.read(shoot).await?)?;
        self.garden
            .patch_status(shoot, &json!({"status": {"advertisedAddresses": addresses}}))
            .await?;
        Ok(())
    }

    /// Makes a real server the cluster of a Shoot that does not exist yet, and gives it a
    /// schemaless `OpenIDConnect` kind.
    pub async fn use_as_cluster(&self, shoot: &str, server: Arc<ApiServer>) -> anyhow::Result<()> {
        ensure!(!self.garden.is_real(), "with the real Gardener, every cluster is in memory");
        let crd =
            schemaless_crd("authentication.gardener.cloud/v1alpha1", "OpenIDConnect", "Cluster");
        install_crd(server.api(), &crd).await?;
        self.garden.clusters.use_real(shoot, server);
        Ok(())
    }
}
