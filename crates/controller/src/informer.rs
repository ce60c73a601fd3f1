//! Feeding a store from its server.

use std::convert::Infallible;
use std::time::Duration;

use futures::{StreamExt, stream};
use tokio::time::sleep;
use tracing::warn;

use crate::clients::backoff;
use crate::ports::{Watch, WatchEvent};
use crate::request::{Failure, Kind, Request};
use crate::store::{Entry, Key, Store};

const CONCURRENT_READS: usize = 8;
const LONGEST_BACKOFF: Duration = Duration::from_secs(10);

/// Keeps the store current, and passes each event on to `on_event` once the store has it.
pub(crate) async fn run<E: Entry>(
    kind: Kind,
    watch: impl Fn(Kind) -> Watch,
    store: &Store<E>,
    on_event: impl Fn(&WatchEvent),
) -> Infallible {
    loop {
        let mut events = std::pin::pin!(watch(kind).take_until(store.needs_relist()));
        while let Some(event) = events.next().await {
            if let WatchEvent::Failed(failure) = &event {
                warn!(%kind, error = failure.for_log(), "cannot watch");
            }
            store.apply(&event);
            on_event(&event);
        }
        warn!(%kind, "resource versions went back, as after a restore of etcd; listing again");
    }
}

/// Reads the objects that this shard has dropped and requires, as after a Runtime has moved to it.
pub(crate) async fn read_missing<E: Entry, F: Future<Output = Result<Option<String>, Failure>>>(
    kind: Kind,
    find: impl Fn(Request) -> F,
    store: &Store<E>,
) -> Infallible {
    let find = &find;
    let read = |name: Key| async move { store.write_through(&name, find(kind.get(&name))).await };
    let mut delays = backoff(LONGEST_BACKOFF);
    loop {
        let reads = stream::iter(store.missing().await).map(read);
        let failures = reads.buffer_unordered(CONCURRENT_READS).map(Result::err);
        match failures.fold(None, async |first, next| first.or(next)).await {
            Some(failure) => warn!(%kind, error = failure.for_log(), "cannot read an object"),
            None => delays = backoff(LONGEST_BACKOFF),
        }
        sleep(delays.next().unwrap_or(LONGEST_BACKOFF)).await;
    }
}
