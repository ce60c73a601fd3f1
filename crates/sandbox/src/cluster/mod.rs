//! A Shoot's cluster, in memory.

mod deployment;
mod serve;
mod state;
mod store;

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Context;
use futures::FutureExt;
use k8s_openapi::jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::{Value, json};

use self::state::State;
use self::store::Store;
use crate::json::now;
use crate::pki::{Authority, RsaKey};
use crate::{Front, Json};

/// A small Kubernetes API with its own address, authority, credentials and objects.
///
/// Objects are named by resource (`nodes`, `pods`, `namespaces`, `configmaps`, `secrets`,
/// `clusterrolebindings`, `openidconnects`) and by `name` or `namespace/name`. It also serves
/// each kind for which a CustomResourceDefinition has been [put](Self::put).
pub struct Cluster {
    front: Front,
    state: Arc<Mutex<State>>,
}

impl Cluster {
    pub(crate) fn start(version: &str) -> anyhow::Result<Self> {
        let (authority, host) = (Authority::new()?, "127.0.0.1".to_owned());
        let tls = authority.server(&[&host])?.tls()?;
        let state = Arc::new(Mutex::new(State {
            authority,
            host,
            credentials: HashMap::new(),
            client_ca: None,
            failing_check: None,
            version: version.to_owned(),
            store: Store::default(),
        }));
        let served = state.clone();
        let handler =
            move |call| std::future::ready(serve::answer(&mut served.lock(), &call)).boxed();
        let cluster = Self { front: Front::open(tls, Arc::new(handler))?, state };
        for name in ["default", "kube-system"] {
            cluster
                .put(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}));
        }
        Ok(cluster)
    }

    /// Its front door: stop it, hang it, fail requests, or count them.
    pub fn front(&self) -> &Front {
        &self.front
    }

    pub fn url(&self) -> String {
        format!("https://{}:{}", self.state.lock().host, self.front.port())
    }

    pub fn objects(&self, resource: &str) -> Vec<Value> {
        self.state.lock().store.list(resource, "")
    }

    pub fn object(&self, resource: &str, name: &str) -> Option<Value> {
        let (namespace, name) = split(name);
        self.state.lock().store.get(resource, namespace, name)
    }

    /// Creates or replaces an object, status and all.
    pub fn put(&self, object: Value) {
        self.state.lock().store.put(object);
    }

    pub fn remove(&self, resource: &str, name: &str) -> Option<Value> {
        let (namespace, name) = split(name);
        self.state.lock().store.remove(resource, namespace, name)
    }

    /// Gives a node a condition, in place of the one of that `type`.
    pub fn set_node_condition(&self, node: &str, mut condition: Value) -> anyhow::Result<()> {
        let mut node = self.object("nodes", node).with_context(|| format!("no node {node}"))?;
        let mut conditions = node.items("status.conditions").to_vec();
        conditions.retain(|other| other["type"] != condition["type"]);
        crate::json::fill(&mut condition, json!({"lastTransitionTime": now()}));
        conditions.push(condition);
        node.set("status.conditions", conditions);
        self.put(node);
        Ok(())
    }

    /// Makes `/readyz` fail on a check such as `etcd`, or pass again.
    pub fn fail_readyz(&self, check: Option<&str>) {
        self.state.lock().failing_check = check.map(str::to_owned);
    }

    /// From now on, every kubeconfig issued so far gets a 401.
    pub fn revoke_credentials(&self) {
        let mut state = self.state.lock();
        state.credentials.clear();
        state.client_ca = None;
    }

    /// From now on, no kubeconfig issued so far trusts the cluster, or is trusted by it.
    pub fn replace_authority(&self) -> anyhow::Result<()> {
        self.state.lock().authority = Authority::new()?;
        self.revoke_credentials();
        self.renew_certificate()
    }

    /// Leaves its port for another. The Shoot goes on advertising the old one until
    /// [`Gardener::advertise`](crate::Gardener::advertise).
    pub fn move_to_new_address(&self) -> anyhow::Result<()> {
        Ok(self.front.relocate()?)
    }

    /// Takes a DNS name into its certificate and [`Self::url`]. It stays on loopback.
    pub fn answer_to(&self, host: &str) -> anyhow::Result<()> {
        self.state.lock().host = host.to_owned();
        self.renew_certificate()
    }

    fn renew_certificate(&self) -> anyhow::Result<()> {
        let state = self.state.lock();
        Ok(self.front.present(state.authority.server(&[&state.host])?.tls()?)?)
    }

    /// Issues credentials, and lets `write` make a kubeconfig of them.
    pub(crate) fn grant(
        &self,
        user: &str,
        until: Timestamp,
        write: impl FnOnce(&Authority, Value) -> anyhow::Result<String>,
    ) -> anyhow::Result<String> {
        let mut state = self.state.lock();
        let identity = state.authority.administrator(user, until)?;
        state.credentials.insert(identity.certificate.der().to_vec(), until);
        write(&state.authority, identity.login())
    }

    /// Trusts a new client authority, unless it has one. Returns that authority's certificate and
    /// the cluster's own, for Gardener to make kubeconfigs of.
    pub(crate) fn ensure_client_ca(&self, key: &RsaKey) -> anyhow::Result<[String; 2]> {
        let mut state = self.state.lock();
        let client_ca = match &mut state.client_ca {
            Some(client_ca) => client_ca,
            none => none.insert(key.authority()?),
        };
        Ok([client_ca.pem(), state.authority.pem()])
    }

    /// Rolls a Shoot out: its version, the minimum of healthy nodes in each pool, and CoreDNS.
    pub(crate) fn roll_out(&self, shoot: &Value) {
        let version = shoot.text("spec.kubernetes.version");
        let mut state = self.state.lock();
        state.version = version.to_owned();
        for node in state.store.list("nodes", "") {
            state.store.remove("nodes", "", node.name());
        }
        for pool in shoot.items("spec.provider.workers") {
            // The cap keeps a pool with an absurd minimum from filling the memory.
            for index in 0..pool.number("minimum").clamp(0, 1000) as usize {
                state.store.put(node(pool, index, version));
            }
        }
        state.store.put(json!({
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {"name": "coredns-0", "namespace": "kube-system"},
            "spec": {"containers": [{"name": "coredns", "image": "coredns"}]},
            "status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]},
        }));
    }
}

fn split(name: &str) -> (&str, &str) {
    name.split_once('/').unwrap_or(("", name))
}

fn node(pool: &Value, index: usize, version: &str) -> Value {
    let conditions = [
        ("MemoryPressure", "False", "KubeletHasSufficientMemory"),
        ("DiskPressure", "False", "KubeletHasNoDiskPressure"),
        ("PIDPressure", "False", "KubeletHasSufficientPID"),
        ("Ready", "True", "KubeletReady"),
    ]
    .map(|(kind, status, reason)| json!({"type": kind, "status": status, "reason": reason}));
    let zone = pool.texts("zones").into_iter().cycle().nth(index);
    json!({
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {
            "name": format!("{}-{index}", pool.text("name")),
            "labels": {
                "worker.gardener.cloud/pool": pool.text("name"),
                "worker.gardener.cloud/kubernetes-version": version,
                "node.kubernetes.io/instance-type": pool.text("machine.type"),
                "topology.kubernetes.io/zone": zone.unwrap_or_default(),
            },
        },
        "spec": {},
        "status": {"conditions": conditions},
    })
}
