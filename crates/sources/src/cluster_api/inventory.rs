//! The objects that were read, and which Cluster each belongs to.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde_json::Value;
use trellis_api::Timestamp;

use super::event::Event;
use super::object::{GROUP, Object, Reference};
use super::tree::Tree;

/// For each object. An error with a request id in it makes a new Event on each attempt.
const MAX_EVENTS: usize = 5;

/// Clusters with the objects and Events below them, in any order and from any namespaces.
#[derive(Default)]
pub struct Inventory {
    namespaces: BTreeMap<Box<str>, Namespace>,
    revision: u64,
}

#[derive(Default)]
struct Namespace {
    /// Boxed, because sorted inserts leave half of each node empty.
    objects: BTreeMap<Reference, Box<Object>>,
    events: HashMap<Reference, Vec<Event>>,
}

impl Inventory {
    /// Keeps what matters of an object or an Event, and returns the namespace and the object that
    /// it tells of. `None` for what cannot be part of a tree. A later copy replaces an earlier.
    pub fn insert(&mut self, value: &Value) -> Option<(Box<str>, Reference)> {
        if let Some(event) = Event::from_json(value, self.revision + 1) {
            let key = (event.namespace.clone(), event.regarding.clone());
            let events = self.change(&key.0).events.entry(key.1.clone()).or_default();
            events.retain(|earlier| earlier.name.is_empty() || earlier.name != event.name);
            events.push(event);
            if events.len() > MAX_EVENTS {
                events.sort_by_key(|event| Reverse(event.last));
                events.pop();
            }
            return Some(key);
        }
        let object = Object::from_json(value, self.revision + 1)?;
        let key = (object.namespace.clone(), object.id.clone());
        self.change(&key.0).objects.insert(key.1.clone(), object.into());
        Some(key)
    }

    /// Forgets an object or an Event that was deleted.
    pub fn remove(&mut self, value: &Value) {
        if let Some(Event { namespace, regarding, name, .. }) = Event::from_json(value, 0) {
            if let Entry::Occupied(mut events) = self.change(&namespace).events.entry(regarding) {
                events.get_mut().retain(|event| event.name != name);
                if events.get().is_empty() {
                    events.remove();
                }
            }
        } else if let Some(object) = Object::from_json(value, 0) {
            self.change(&object.namespace).objects.remove(&object.id);
        }
        self.namespaces.retain(|_, it| !it.objects.is_empty() || !it.events.is_empty());
    }

    /// Forgets what was not inserted again after `revision`, when a kind has been listed anew.
    pub fn remove_stale(&mut self, group: &str, kind: &str, revision: u64) {
        self.revision += 1;
        for Namespace { objects, events } in self.namespaces.values_mut() {
            objects.retain(|id, it| {
                it.revision > revision || (&*id.group, &*id.kind) != (group, kind)
            });
            if kind == "Event" {
                events.values_mut().for_each(|events| events.retain(|it| it.revision > revision));
                events.retain(|_, events| !events.is_empty());
            }
        }
    }

    /// Rises with each change.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    fn change(&mut self, namespace: &str) -> &mut Namespace {
        self.revision += 1;
        self.namespaces.entry(namespace.into()).or_default()
    }

    /// The objects that are referred to, and have not been inserted.
    pub fn missing(&self) -> BTreeSet<Reference> {
        let missing = self.namespaces.values().flat_map(|Namespace { objects, .. }| {
            let references = objects.values().flat_map(|object| object.references());
            references.filter(|reference| !objects.contains_key(reference))
        });
        missing.cloned().collect()
    }

    /// The last time that any object or Event holds.
    pub fn latest_time(&self) -> Option<Timestamp> {
        let times = self.namespaces.values().flat_map(|Namespace { objects, events }| {
            let events = events.values().flatten().map(|event| event.last);
            objects.values().map(|object| object.latest_time()).chain(events)
        });
        times.max().flatten()
    }

    /// One tree for each Cluster, by namespace and name.
    pub fn trees(&self) -> impl Iterator<Item = Tree<'_>> {
        self.namespaces.values().flat_map(Namespace::trees)
    }
}

impl Namespace {
    fn trees(&self) -> impl Iterator<Item = Tree<'_>> {
        let (mut labelled, mut owned) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        // Providers' groups need not end like this. Their objects are then found by reference.
        let objects = || self.objects.values().map(Box::as_ref);
        for object in objects().filter(|object| object.id.group.ends_with(GROUP)) {
            labelled.entry(&*object.cluster).or_default().push(object);
            object.owners.iter().for_each(|owner| owned.entry(owner).or_default().push(object));
        }
        let clusters = objects().filter(|object| object.id.is_core("Cluster"));
        clusters.map(move |cluster| {
            let (mut members, mut seen) = (Vec::new(), HashSet::new());
            let mut found = labelled.get(&*cluster.id.name).cloned().unwrap_or_default();
            found.push(cluster);
            while let Some(object) = found.pop() {
                let is_other = object.id.is_core("Cluster") && object.id != cluster.id;
                if !is_other && seen.insert(&object.id) {
                    members.push(object);
                    found.extend(
                        object.references().filter_map(|it| Some(&**self.objects.get(it)?)),
                    );
                    found.extend(owned.get(&object.id).into_iter().flatten());
                }
            }
            members.sort_by_key(|object| &object.id);
            Tree::new(cluster, &members, &self.events)
        })
    }
}
