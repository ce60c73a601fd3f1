//! When a watch first showed each object in some state.

use std::collections::HashMap;
use std::pin::pin;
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

pub(crate) struct FirstSeen {
    seen: watch::Receiver<HashMap<String, Instant>>,
    _watch: Task,
}

impl FirstSeen {
    pub(crate) async fn watch(
        client: &Client,
        collection: &str,
        wanted: impl Fn(&Value) -> bool + Send + 'static,
    ) -> anyhow::Result<Self> {
        let (objects, (sender, seen)) =
            (client.watch(collection).await?, watch::channel(HashMap::new()));
        let watch = Task::spawn(async move {
            let mut objects = pin!(objects);
            while let Some(object) = objects.next().await {
                let Ok(object) = object.inspect_err(|error| eprintln!("{error:#}")) else { return };
                if wanted(&object) && !sender.borrow().contains_key(object.name()) {
                    let now = Instant::now();
                    sender.send_modify(|seen| _ = seen.insert(object.name().to_owned(), now));
                }
            }
        });
        Ok(Self { seen, _watch: watch })
    }

    /// Waits for the object, if need be.
    pub(crate) async fn of(&self, name: &str) -> anyhow::Result<Instant> {
        let mut seen = self.seen.clone();
        let seen = timeout(TIMEOUT, seen.wait_for(|seen| seen.contains_key(name))).await;
        let seen = seen.with_context(|| format!("{name} did not get there in {TIMEOUT:?}"))?;
        Ok(seen.context("the benchmark's own watch ended")?[name])
    }
}
