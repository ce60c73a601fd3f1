//! Watches Cluster API's kinds, and each provider's kind that one of their objects refers to.

use std::collections::HashMap;
use std::convert::Infallible;
use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use futures::StreamExt;
use futures::stream::{BoxStream, SelectAll};
use serde_json::Value;
use tokio::sync::watch;
use tokio::task::block_in_place;
use trellis_api::Timestamp;
use trellis_controller::ports::WatchEvent;
use trellis_diagnose::Catalogue;
use trellis_sources::cluster_api::{GROUP, Inventory, KINDS, PoolCauses, read};
use trellis_sources::{Clock, Kind};

use super::outlet::{Outlet, ticks};
use crate::adapters::Server;

/// Anyone who may write a Machine can refer to a kind, and each costs a watch.
const MAX_KINDS: usize = 100;

/// An API group and a kind.
type Type = Arc<(String, String)>;

pub(super) struct ClusterApi {
    server: Server,
    namespace: Option<String>,
    outlet: Arc<Outlet>,
    events: SelectAll<BoxStream<'static, (Type, WatchEvent)>>,
    watches: HashMap<Type, Listing>,
    inventory: Inventory,
    /// By namespace and name.
    readings: HashMap<(String, String), LastReading>,
    /// The inventory's revision and the rules at the last pass.
    last_pass: Option<(u64, Arc<Catalogue>)>,
}

#[derive(Default)]
struct Listing {
    /// The inventory's revision when the latest list began.
    began_at: u64,
    is_listed: bool,
    is_refused: bool,
}

struct LastReading {
    revision: (usize, u64),
    requeue_at: Option<Timestamp>,
    pool_causes: PoolCauses,
}

impl LastReading {
    fn is_due(&self, now: Timestamp) -> bool {
        self.requeue_at.is_some_and(|time| time <= now)
    }
}

impl ClusterApi {
    /// Without a namespace, it reads all.
    pub(super) fn new(server: Server, namespace: Option<String>, outlet: Arc<Outlet>) -> Self {
        Self {
            server,
            namespace,
            outlet,
            events: SelectAll::new(),
            watches: HashMap::new(),
            inventory: Inventory::default(),
            readings: HashMap::new(),
            last_pass: None,
        }
    }

    /// `has_synced` is set once each kind has been listed or refused.
    pub(super) async fn run(
        mut self,
        rules: watch::Receiver<Arc<Catalogue>>,
        has_synced: Arc<AtomicBool>,
    ) -> Infallible {
        self.watch("", "Event");
        for kind in KINDS {
            self.watch(GROUP, kind);
        }
        let mut ticks = ticks();
        loop {
            tokio::select! {
                Some((type_, event)) = self.events.next() => self.apply(&type_, event),
                _ = ticks.tick() => {
                    let catalogue = rules.borrow().clone();
                    // The first pass over a large fleet must not hold up the Lease's renewal.
                    if block_in_place(|| self.pass(catalogue)) {
                        has_synced.store(true, Relaxed);
                    }
                }
            }
        }
    }

    fn watch(&mut self, group: &str, kind: &str) {
        let type_ = Arc::new((group.to_owned(), kind.to_owned()));
        if self.watches.len() < MAX_KINDS && !self.watches.contains_key(&type_) {
            self.watches.insert(type_.clone(), Listing::default());
            let events = self.server.watch_kind(group, kind, self.namespace.as_deref());
            self.events.push(events.map(move |event| (type_.clone(), event)).boxed());
        }
    }

    fn apply(&mut self, type_: &Type, event: WatchEvent) {
        let (group, kind) = &**type_;
        self.outlet.table.note(Kind::Cluster, kind, &event);
        let listing = self.watches.entry(type_.clone()).or_default();
        let decode = |json: &str| serde_json::from_str::<Value>(json).unwrap_or_default();
        match event {
            WatchEvent::Init => listing.began_at = self.inventory.revision(),
            WatchEvent::InitApply(object) | WatchEvent::Apply(object) => {
                self.inventory.insert(&decode(&object.json));
            }
            WatchEvent::Delete(object) => self.inventory.remove(&decode(&object.json)),
            WatchEvent::InitDone => {
                self.inventory.remove_stale(group, kind, listing.began_at);
                listing.is_listed = true;
            }
            WatchEvent::Failed(failure) => listing.is_refused |= failure.code().is_some(),
            WatchEvent::Alive => {}
        }
    }

    /// Reads the Clusters that have changed or are due. False while a first list is awaited, since
    /// half a tree would get a shallower diagnosis than the whole.
    fn pass(&mut self, catalogue: Arc<Catalogue>) -> bool {
        let (now, revision) = (Timestamp::now(), self.inventory.revision());
        let last = self.last_pass.as_ref().filter(|(_, rules)| Arc::ptr_eq(rules, &catalogue));
        let (has_same_rules, is_unchanged) =
            (last.is_some(), last.is_some_and(|it| it.0 == revision));
        if is_unchanged && !self.readings.values().any(|reading| reading.is_due(now)) {
            return true;
        }
        for reference in self.inventory.missing() {
            self.watch(&reference.group, &reference.kind);
        }
        if !self.watches.values().all(|listing| listing.is_listed || listing.is_refused) {
            return false;
        }

        let mut earlier = mem::take(&mut self.readings);
        for tree in self.inventory.trees() {
            let key = (tree.namespace().to_owned(), tree.name().to_owned());
            let reading = match earlier.remove(&key) {
                Some(it) if has_same_rules && it.revision == tree.revision() && !it.is_due(now) => {
                    it
                }
                last => {
                    let pool_causes = last.map(|it| it.pool_causes).unwrap_or_default();
                    let reading = read(&tree, &catalogue, Clock::at(now), &pool_causes);
                    let (requeue_at, pool_causes) =
                        (reading.cluster.requeue_at, reading.pool_causes);
                    self.outlet.set(reading.cluster);
                    LastReading { revision: tree.revision(), requeue_at, pool_causes }
                }
            };
            self.readings.insert(key, reading);
        }
        for (namespace, name) in earlier.keys() {
            self.outlet.remove(Kind::Cluster, namespace, name);
        }
        if self.watches.iter().any(|(type_, it)| type_.1 == "Cluster" && it.is_listed) {
            self.outlet.histories.set_complete(Kind::Cluster);
        }
        self.last_pass = Some((revision, catalogue));
        true
    }
}
