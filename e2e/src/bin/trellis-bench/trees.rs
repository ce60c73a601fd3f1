//! Cluster API's objects, as copies of a sound Cluster that its real managers have written.

use anyhow::Context;
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::Value;
use trellis_e2e::{Api, Json};
use trellis_sandbox::recorded_clusters;

use crate::client::Client;
use crate::etcd::{Etcd, key_of};
use crate::wait::until;

const RECORDED: &str = "sound";
const CONTROL_PLANE: usize = 3;
const WORKERS: usize = 7;
pub(crate) const MACHINES: usize = CONTROL_PLANE + WORKERS;
const CLUSTERS_PER_NAMESPACE: usize = 10;

/// The objects of one Cluster.
pub(crate) struct Template(Vec<Value>);

impl Template {
    /// The recorded Cluster, scaled up.
    pub(crate) fn recorded() -> anyhow::Result<Self> {
        let mut objects = recorded_clusters()?;
        objects.retain(|object| object.name().starts_with(RECORDED));
        let mut scaled = Vec::new();
        for (pool, replicas) in [("cp", CONTROL_PLANE), ("md", WORKERS)] {
            let prefix = format!("{RECORDED}-{pool}");
            let members: Vec<_> =
                objects.extract_if(.., |it| it.name().starts_with(&prefix)).collect();
            let first = members.iter().find(|object| object["kind"] == "Machine");
            let first = first.context("the recording has no Machine")?.name();
            for object in &members {
                if object.has("spec.replicas") {
                    let mut pool = object.clone();
                    for path in ["spec.replicas", "status.replicas", "status.readyReplicas"] {
                        pool.set(path, replicas);
                    }
                    scaled.push(pool);
                }
                // A Machine shares its name with its provider's object and its configuration.
                for number in (0..replicas).filter(|_| object.name() == first) {
                    let copy = object.to_string().replace(first, &format!("{first}{number}"));
                    scaled.push(serde_json::from_str(&copy)?);
                }
            }
        }
        Ok(Self([objects, scaled].concat()))
    }

    pub(crate) fn bytes(&self) -> usize {
        self.0.iter().map(|object| object.to_string().len()).sum()
    }

    /// Stores `count` copies, and waits until the kube-apiserver's own caches have them.
    pub(crate) async fn copy(
        &self,
        count: usize,
        etcd: &Etcd,
        admin: &Client,
    ) -> anyhow::Result<()> {
        let rename = |number: usize, text: &str| {
            let namespace = format!("team-{:03}", number / CLUSTERS_PER_NAMESPACE);
            text.replace(RECORDED, &format!("workload-{number:04}"))
                .replace(self.0[0].text("metadata.namespace"), &namespace)
        };
        let entries: Vec<_> = self.0.iter().map(|it| (key_of(it), it.to_string())).collect();
        let store = |number| {
            etcd.put(
                entries.iter().map(move |(key, text)| (rename(number, key), rename(number, text))),
            )
        };
        stream::iter(1..count).map(&store).buffer_unordered(4).try_collect::<()>().await?;
        store(0).await?;
        for object in &self.0 {
            let cached = rename(0, &Api::path_of(object)) + "?resourceVersion=0";
            until(&cached, async || Ok(admin.get(&cached).await.is_ok())).await?;
        }
        Ok(())
    }
}
