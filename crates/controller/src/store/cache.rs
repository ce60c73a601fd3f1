//! The objects of one kind, by name.
//!
//! Unlike kube's reflector it has indexes, a relist updates it in place instead of building a
//! second map, and the responses to our own requests are written through, so that a reconcile never
//! decides on something older than what it just wrote. A shard drops the content of the other
//! shards' objects, and reads one again if it turns out to need it.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::RwLock;
use tokio::sync::Notify;
use tokio::time::Instant;
use trellis_lifecycle::Seen;

use crate::ports::{Object, WatchEvent};
use crate::request::Head;

/// An object's name.
pub(crate) type Key = Arc<str>;

/// A second way to find objects.
#[derive(Clone, Copy, Hash, PartialEq)]
pub(crate) enum Index {
    Shoot,
    RuntimeId,
    Secret,
    Cluster,
    /// The regions of an AuditLog that is free.
    FreeIn,
    /// These two have one value, the empty one.
    ReplacingNodes,
    FailingBootstrapper,
}

/// What is kept of an object.
pub(crate) trait Entry: Send + Sized + Sync + 'static {
    /// Never fails: an object that was skipped would look absent.
    fn decode(json: &str) -> Self;

    fn indexed_as(&self) -> Vec<(Index, &str)> {
        Vec::new()
    }

    /// What a shard keeps of another shard's object, besides its name and version.
    fn summary(&self) -> Option<Self> {
        None
    }
}

type Filter<E> = Box<dyn Fn(&str, &E) -> bool + Send + Sync>;

pub(crate) enum Change<E> {
    Object {
        key: Key,
        old: Option<Arc<E>>,
        new: Option<Arc<E>>,
    },
    /// The first list has ended. Its objects are not reported one by one.
    Synced,
}

pub(crate) struct Store<E> {
    state: RwLock<State<E>>,
    on_change: Box<dyn Fn(Change<E>) + Send + Sync>,
    is_of_other_shard: Filter<E>,
    relist: Notify,
    listed: Notify,
    required: Notify,
}

struct State<E> {
    slots: BTreeMap<Key, Slot<E>>,
    index: BTreeSet<(u64, Key)>,
    synced: bool,
    /// The watch has shown everything up to this resource version.
    watched_to: u64,
    /// Rises when a list begins and when it ends.
    epoch: u32,
    listing: bool,
    touched_at: Instant,
    /// The server has refused the watch, and it has not worked since.
    denied: bool,
    /// The objects that are kept whole, whichever shard they belong to.
    required: HashSet<Key>,
    requires_all: bool,
}

struct Slot<E> {
    /// The object, or else its summary if it has one.
    entry: Option<Arc<E>>,
    is_whole: bool,
    version: u64,
    /// The epoch of the latest list that had the object, to find those that a relist lacks.
    listed_in: u32,
    /// The epoch in which a response was written through. It may be ahead of that epoch's list.
    written_in: u32,
}

impl<E: Entry> Store<E> {
    pub(crate) fn new(on_change: impl Fn(Change<E>) + Send + Sync + 'static) -> Self {
        let state = State {
            slots: BTreeMap::new(),
            index: BTreeSet::new(),
            synced: false,
            watched_to: 0,
            epoch: 0,
            listing: false,
            touched_at: Instant::now(),
            denied: false,
            required: HashSet::new(),
            requires_all: false,
        };
        Self {
            state: RwLock::new(state),
            on_change: Box::new(on_change),
            is_of_other_shard: Box::new(|_, _| false),
            relist: Notify::new(),
            listed: Notify::new(),
            required: Notify::new(),
        }
    }

    /// Drops the content of the objects that pass `test`, which runs under this store's lock.
    pub(crate) fn dropping(self, test: impl Fn(&str, &E) -> bool + Send + Sync + 'static) -> Self {
        Self { is_of_other_shard: Box::new(test), ..self }
    }

    /// An object that was dropped is unknown, unless it has a summary.
    pub(crate) fn get(&self, name: &str) -> Seen<Arc<E>> {
        let state = self.state.read();
        if !state.synced {
            return Seen::Unknown;
        }
        let Some(slot) = state.slots.get(name) else { return Seen::Absent };
        slot.entry.clone().map_or(Seen::Unknown, Seen::Present)
    }

    /// The whole object. One that was dropped is unknown until it has been read again, which is
    /// reported as a change.
    pub(crate) fn require(&self, name: &str) -> Seen<Arc<E>> {
        let state = self.state.read();
        match state.slots.get(name) {
            _ if !state.synced => Seen::Unknown,
            Some(slot) if !slot.is_whole => {
                drop(state);
                self.state.write().required.insert(name.into());
                self.required.notify_one();
                Seen::Unknown
            }
            slot => slot.and_then(|slot| slot.entry.clone()).into(),
        }
    }

    /// As [`Self::require`], for every object, until [`Self::stop_requiring_all`].
    pub(crate) fn require_all(&self) -> Option<Vec<(Key, Arc<E>)>> {
        let mut state = self.state.write();
        if !std::mem::replace(&mut state.requires_all, true) {
            self.required.notify_one();
        }
        state.dropped().next().is_none().then(|| state.all())
    }

    pub(crate) fn stop_requiring_all(&self) {
        self.state.write().requires_all = false;
    }

    pub(crate) fn dropped(&self) -> Vec<Key> {
        self.state.read().dropped().cloned().collect()
    }

    /// Completes once there are objects that were dropped and are required.
    pub(crate) async fn missing(&self) -> Vec<Key> {
        loop {
            let mut missing = self.dropped();
            missing.retain(|name| self.state.read().is_missing(name));
            if !missing.is_empty() {
                return missing;
            }
            self.required.notified().await;
        }
    }

    pub(crate) fn version(&self, name: &str) -> Option<u64> {
        self.state.read().version(name)
    }

    pub(crate) fn find(&self, index: Index, value: &str) -> Vec<(Key, Arc<E>)> {
        let (state, hash) = (self.state.read(), hash(index, value));
        let candidates =
            state.index.range((hash, Key::default())..).take_while(|(found, _)| *found == hash);
        let entries = candidates
            .filter_map(|(_, key)| Some((key.clone(), state.slots.get(key)?.entry.clone()?)));
        entries.filter(|(_, entry)| entry.indexed_as().contains(&(index, value))).collect()
    }

    pub(crate) fn all(&self) -> Vec<(Key, Arc<E>)> {
        self.state.read().all()
    }

    pub(crate) fn len(&self) -> usize {
        self.state.read().slots.len()
    }

    pub(crate) fn has_synced(&self) -> bool {
        self.state.read().synced
    }

    pub(crate) async fn synced(&self) {
        let listed = self.listed.notified();
        if !self.has_synced() {
            listed.await;
        }
    }

    /// How long ago the watch last showed that it works.
    pub(crate) fn staleness(&self) -> Duration {
        self.state.read().touched_at.elapsed()
    }

    pub(crate) fn is_denied(&self) -> bool {
        self.state.read().denied
    }

    /// Until the next list ends, nothing is known.
    pub(crate) fn invalidate(&self) {
        let mut state = self.state.write();
        state.synced = false;
        state.slots.clear();
        state.index.clear();
    }

    /// Completes once a response has shown that the server went back in time.
    pub(crate) async fn needs_relist(&self) {
        self.relist.notified().await;
    }

    pub(crate) fn apply(&self, event: &WatchEvent) {
        match event {
            WatchEvent::Init => {
                let state = &mut *self.state.write();
                (state.epoch, state.listing, state.watched_to) = (state.epoch + 1, true, 0);
            }
            WatchEvent::InitApply(object) => self.listed(object),
            WatchEvent::InitDone => self.end_list(),
            WatchEvent::Apply(object) => self.watched(object, true),
            WatchEvent::Delete(object) => self.watched(object, false),
            WatchEvent::Alive => {
                let state = &mut *self.state.write();
                (state.touched_at, state.denied) = (Instant::now(), false);
            }
            WatchEvent::Failed(failure) => {
                self.state.write().denied |= matches!(failure.code(), Some(401 | 403));
            }
        }
    }

    /// Awaits a request about the object `name`, and stores its response unless the watch is past
    /// it. `None` is the server's word that there is no such object.
    pub(crate) async fn write_through<F>(
        &self,
        name: &str,
        request: impl Future<Output = Result<Option<String>, F>>,
    ) -> Result<Option<String>, F> {
        let (epoch, held) = {
            let state = self.state.read();
            (state.epoch, state.version(name))
        };
        let response = request.await?;
        let head = response.as_deref().and_then(|json| serde_json::from_str::<Head>(json).ok());
        match (head.filter(exists), &response) {
            (Some(Head { metadata, .. }), Some(json)) => {
                let version = metadata.resource_version.parse().unwrap_or_default();
                if Some(version) < held && self.state.read().accepts_new(epoch) {
                    self.relist.notify_one();
                }
                self.responded(name, version, json, epoch);
            }
            _ => {
                let mut state = self.state.write();
                if held.is_some() && state.version(name) == held {
                    self.put(&mut state, name, None);
                }
            }
        }
        Ok(response)
    }

    fn responded(&self, name: &str, version: u64, json: &str, epoch: u32) {
        let is_ahead = |state: &State<E>| match state.version(name) {
            Some(held) => held < version || held == version && state.is_missing(name),
            // Past that version the watch may have deleted it, and would never do so again.
            None => version > state.watched_to && state.accepts_new(epoch),
        };
        if is_ahead(&self.state.read()) {
            let entry = E::decode(json);
            let mut state = self.state.write();
            if is_ahead(&state) {
                let listed_in = state.slots.get(name).map_or(0, |slot| slot.listed_in);
                let slot = Slot { listed_in, written_in: epoch, ..Slot::new(entry, version) };
                self.put(&mut state, name, Some(slot));
            }
        }
    }

    fn listed(&self, Object { name, version, json }: &Object) {
        let state = &mut *self.state.write();
        let (epoch, version) = (state.epoch, *version);
        state.watched_to = state.watched_to.max(version);
        match state.slots.get_mut(name.as_str()) {
            Some(slot)
                if slot.version == version
                    || slot.written_in == epoch && slot.version > version =>
            {
                slot.listed_in = epoch;
            }
            _ => {
                let slot = Slot { listed_in: epoch, ..Slot::new(E::decode(json), version) };
                self.put(state, name, Some(slot));
            }
        }
    }

    fn end_list(&self) {
        let state = &mut *self.state.write();
        let missing = state.slots.iter().filter(|(_, slot)| slot.listed_in != state.epoch);
        for name in missing.map(|(key, _)| key.clone()).collect::<Vec<_>>() {
            self.put(state, &name, None);
        }
        (state.epoch, state.listing, state.touched_at) = (state.epoch + 1, false, Instant::now());
        if !std::mem::replace(&mut state.synced, true) {
            (self.on_change)(Change::Synced);
            self.listed.notify_waiters();
        }
    }

    fn watched(&self, Object { name, version, json }: &Object, exists: bool) {
        let version = *version;
        let is_news = |state: &State<E>| state.version(name) < Some(version);
        // Decoding takes long, so it is done outside the lock.
        let entry = (exists && is_news(&self.state.read())).then(|| E::decode(json));
        let state = &mut *self.state.write();
        if let Some(entry) = entry.filter(|_| is_news(state)) {
            self.put(state, name, Some(Slot::new(entry, version)));
        } else if !exists && state.version(name).is_some_and(|held| held <= version) {
            self.put(state, name, None);
        }
        (state.watched_to, state.touched_at) = (version, Instant::now());
    }

    fn put(&self, state: &mut State<E>, name: &str, mut slot: Option<Slot<E>>) {
        match &mut slot {
            Some(Slot { entry, is_whole, .. }) if !state.requires(name) => {
                if let Some(whole) = entry.take_if(|entry| (self.is_of_other_shard)(name, entry)) {
                    (*entry, *is_whole) = (whole.summary().map(Arc::new), false);
                }
            }
            Some(_) => {}
            None => _ = state.required.remove(name),
        }
        let (key, old) = match state.slots.remove_entry(name) {
            Some((key, slot)) => (key, slot.entry),
            None => (Key::from(name), None),
        };
        for (index, value) in old.iter().flat_map(|old| old.indexed_as()) {
            state.index.remove(&(hash(index, value), key.clone()));
        }
        let new = slot.as_ref().and_then(|slot| slot.entry.clone());
        for (index, value) in new.iter().flat_map(|new| new.indexed_as()) {
            state.index.insert((hash(index, value), key.clone()));
        }
        state.slots.extend(slot.map(|slot| (key.clone(), slot)));
        if state.synced {
            (self.on_change)(Change::Object { key, old, new });
        }
    }
}

impl<E> Slot<E> {
    fn new(entry: E, version: u64) -> Self {
        Self { entry: Some(Arc::new(entry)), is_whole: true, version, listed_in: 0, written_in: 0 }
    }
}

impl<E> State<E> {
    fn all(&self) -> Vec<(Key, Arc<E>)> {
        let slots = self.slots.iter();
        slots.filter_map(|(key, slot)| Some((key.clone(), slot.entry.clone()?))).collect()
    }

    fn dropped(&self) -> impl Iterator<Item = &Key> {
        self.slots.iter().filter(|(_, slot)| !slot.is_whole).map(|(key, _)| key)
    }

    fn requires(&self, name: &str) -> bool {
        self.requires_all || self.required.contains(name)
    }

    fn is_missing(&self, name: &str) -> bool {
        self.requires(name) && self.slots.get(name).is_some_and(|slot| !slot.is_whole)
    }

    fn version(&self, name: &str) -> Option<u64> {
        self.slots.get(name).map(|slot| slot.version)
    }

    /// The end of a list has no resource version. So a response that overlapped one cannot be
    /// placed before or after it, and might bring back an object that the list found deleted.
    fn accepts_new(&self, request_epoch: u32) -> bool {
        self.synced && !self.listing && self.epoch == request_epoch
    }
}

/// A response may still show an object whose last finalizer has just gone, or be a `Status`.
fn exists(Head { kind, metadata }: &Head) -> bool {
    let held = metadata.finalizers.as_ref().is_some_and(|finalizers| !finalizers.is_empty());
    kind != "Status" && (metadata.deletion_timestamp.is_none() || held)
}

fn hash(index: Index, value: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    (index, value).hash(&mut hasher);
    hasher.finish()
}
