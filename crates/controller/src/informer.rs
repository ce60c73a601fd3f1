//! Feeding a store from a watch.

use std::convert::Infallible;

use futures::StreamExt;
use tracing::warn;

use crate::ports::{Watch, WatchEvent};
use crate::request::Kind;
use crate::store::{Entry, Store};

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
