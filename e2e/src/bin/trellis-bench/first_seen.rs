//! When a watch first showed each object in some state.

use std::collections::HashMap;
use std::pin::pin;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Context;
use futures::StreamExt;
use serde_json::Value;
use tokio::sync::watch;
use tokio::time::timeout;
use trellis_e2e::Json;
use trellis_sandbox::Task;

use crate::client::Client;
use crate::wait::TIMEOUT;

type Wanted = fn(&Value) -> bool;

pub(crate) struct FirstSeen {
    seen: watch::Receiver<HashMap<String, Instant>>,
    _watch: Arc<Task>,
}

impl FirstSeen {
    pub(crate) async fn watch(
        client: &Client,
        collection: &str,
        wanted: Wanted,
    ) -> anyhow::Result<Self> {
        Self::watch_each(client, collection, [wanted]).await.map(|[seen]| seen)
    }

    /// Several states by one watch, as each further watch is work for the servers.
    pub(crate) async fn watch_each<const N: usize>(
        client: &Client,
        collection: &str,
        states: [Wanted; N],
    ) -> anyhow::Result<[Self; N]> {
        let objects = client.watch(collection).await?;
        let states = states.map(|wanted| (wanted, watch::Sender::new(HashMap::new())));
        let seen = states.each_ref().map(|(_, sender)| sender.subscribe());
        let watch = Arc::new(Task::spawn(async move {
            let mut objects = pin!(objects);
            while let Some(object) = objects.next().await {
                let Ok(object) = object.inspect_err(|error| eprintln!("{error:#}")) else { return };
                for (wanted, sender) in &states {
                    if wanted(&object) && !sender.borrow().contains_key(object.name()) {
                        let now = Instant::now();
                        sender.send_modify(|seen| _ = seen.insert(object.name().to_owned(), now));
                    }
                }
            }
        }));
        Ok(seen.map(|seen| Self { seen, _watch: watch.clone() }))
    }

    /// Waits for the object, if need be.
    pub(crate) async fn of(&self, name: &str) -> anyhow::Result<Instant> {
        let mut seen = self.seen.clone();
        let seen = timeout(TIMEOUT, seen.wait_for(|seen| seen.contains_key(name))).await;
        let seen = seen.with_context(|| format!("{name} did not get there in {TIMEOUT:?}"))?;
        Ok(seen.context("the benchmark's own watch ended")?[name])
    }
}
