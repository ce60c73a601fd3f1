//! The objects of one kind, as a server holds them.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::rc::Rc;

use trellis_controller::ports::{self, WatchEvent};

/// More than any history makes.
const MOST_RESTORES: usize = 16;

pub(crate) trait Object {
    fn name(&self) -> &str;
    fn set_version(&mut self, version: String);
    fn to_json(&self) -> String;
}

/// One version of an object.
pub(crate) struct Stored<T> {
    version: usize,
    /// How often the server had been restored when it had this version.
    restores: usize,
    object: Rc<(T, String)>,
}

impl<T> Stored<T> {
    pub(super) fn is_at(&self, version: Option<&str>) -> bool {
        version.and_then(|version| version.parse().ok()) == Some(self.version)
    }

    pub(super) fn is_later_than(&self, other: &Self) -> bool {
        (self.restores, self.version) > (other.restores, other.version)
    }

    pub(super) fn json(&self) -> String {
        self.object.1.clone()
    }
}

impl<T> Clone for Stored<T> {
    fn clone(&self) -> Self {
        Self { object: self.object.clone(), ..*self }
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
    /// What a watch shows.
    pub(super) log: Vec<(String, Option<Stored<T>>)>,
    restores: usize,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { objects: BTreeMap::new(), log: Vec::new(), restores: 0 }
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

    /// After a restore, resource versions go back. As in etcd, where all objects share one counter,
    /// an object does not get the very same one twice.
    fn resource_version(&self, change: usize) -> usize {
        (change + 1) * MOST_RESTORES + self.restores
    }

    pub(super) fn roll_back(&mut self, backup: &Self) {
        let restores = self.restores + 1;
        *self = Self { objects: backup.objects.clone(), log: backup.log.clone(), restores };
        self.objects.values_mut().for_each(|stored| stored.restores = restores);
    }

    /// Changes what the model knows of an object, which no watch shows.
    pub(super) fn annotate(&mut self, name: &str, change: impl FnOnce(&mut T))
    where
        T: Clone,
    {
        change(&mut Rc::make_mut(&mut self.objects.get_mut(name).unwrap().object).0);
    }

    pub(super) fn put(&mut self, mut object: T) -> Stored<T> {
        let (name, version) = (object.name().to_owned(), self.resource_version(self.version()));
        object.set_version(version.to_string());
        let json = object.to_json();
        let stored = Stored { version, restores: self.restores, object: Rc::new((object, json)) };
        self.objects.insert(name.clone(), stored.clone());
        self.log.push((name, Some(stored.clone())));
        stored
    }

    pub(super) fn remove(&mut self, name: &str) {
        if self.objects.remove(name).is_some() {
            self.log.push((name.to_owned(), None));
        }
    }

    /// What a watch shows next, if anything: a list, or the change that follows the first `at`.
    /// With the number of changes that it has then shown.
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
            (name, Some(stored)) => WatchEvent::Apply(object(name, stored.version, stored.json())),
            (name, None) => {
                WatchEvent::Delete(object(name, self.resource_version(at), String::new()))
            }
        };
        (vec![event], at + 1)
    }
}
