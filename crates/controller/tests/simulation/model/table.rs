//! The objects of one kind, as a server holds them.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::rc::Rc;

use trellis_controller::ports::{self, WatchEvent};

pub(crate) trait Object {
    fn name(&self) -> &str;
    fn set_version(&mut self, version: String);
    fn to_json(&self) -> String;
}

/// One version of an object.
pub(crate) struct Stored<T> {
    pub(super) version: usize,
    object: Rc<(T, String)>,
}

impl<T> Stored<T> {
    pub(super) fn is_at(&self, version: Option<&str>) -> bool {
        version.and_then(|version| version.parse().ok()) == Some(self.version)
    }

    pub(super) fn json(&self) -> String {
        self.object.1.clone()
    }
}

impl<T> Clone for Stored<T> {
    fn clone(&self) -> Self {
        Self { version: self.version, object: self.object.clone() }
    }
}

impl<T> Deref for Stored<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.object.0
    }
}

#[derive(Clone)]
pub(crate) struct Table<T> {
    objects: BTreeMap<String, Stored<T>>,
    /// What a watch shows. The change at index `n` has the version `n + 1`.
    pub(super) log: Vec<(String, Option<Stored<T>>)>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { objects: BTreeMap::new(), log: Vec::new() }
    }
}

impl<T: Object> Table<T> {
    pub(crate) fn get(&self, name: &str) -> Option<Stored<T>> {
        self.objects.get(name).cloned()
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Stored<T>> {
        self.objects.values()
    }

    /// How many changes there have been.
    pub(crate) fn version(&self) -> usize {
        self.log.len()
    }

    pub(super) fn put(&mut self, mut object: T) -> Stored<T> {
        let (name, version) = (object.name().to_owned(), self.version() + 1);
        object.set_version(version.to_string());
        let json = object.to_json();
        let stored = Stored { version, object: Rc::new((object, json)) };
        self.objects.insert(name.clone(), stored.clone());
        self.log.push((name, Some(stored.clone())));
        stored
    }

    pub(super) fn remove(&mut self, name: &str) {
        if self.objects.remove(name).is_some() {
            self.log.push((name.to_owned(), None));
        }
    }

    /// What a watch shows next, if anything: a list, or the change after the version `at`. With
    /// the version that it has then shown.
    pub(super) fn watch(&self, at: Option<usize>) -> (Vec<WatchEvent>, usize) {
        let object = |name: &str, version: usize, json: String| ports::Object {
            name: name.to_owned(),
            version: version as u64,
            json: json.into(),
        };
        let Some(at) = at else {
            let listed = self.all().map(|it| object(it.name(), it.version, it.json()));
            let mut events = vec![WatchEvent::Init];
            events.extend(listed.map(WatchEvent::InitApply));
            events.extend([WatchEvent::InitDone, WatchEvent::Alive]);
            return (events, self.version());
        };
        let event = match &self.log[at] {
            (name, Some(stored)) => WatchEvent::Apply(object(name, at + 1, stored.json())),
            (name, None) => WatchEvent::Delete(object(name, at + 1, String::new())),
        };
        (vec![event], at + 1)
    }
}
