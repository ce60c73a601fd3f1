use std::convert::Infallible;
use std::sync::mpsc;

use futures::FutureExt;
use trellis_lifecycle::Seen;

use super::cache::{Change, Entry, Store};
use crate::ports::{Object, WatchEvent};
use crate::request::Head;

struct Version(u64);

impl Entry for Version {
    fn decode(json: &str) -> Self {
        Self(serde_json::from_str::<Head>(json).unwrap().metadata.resource_version.parse().unwrap())
    }
}

fn object(name: &str, version: u64) -> Object {
    let json = format!(r#"{{"metadata":{{"name":"{name}","resourceVersion":"{version}"}}}}"#);
    Object { name: name.to_owned(), version, json: json.into() }
}

impl Store<Version> {
    fn of(objects: &[(&str, u64)]) -> Self {
        let store = Self::new(drop);
        store.list(objects);
        store
    }

    fn list(&self, objects: &[(&str, u64)]) {
        self.apply(&WatchEvent::Init);
        self.finish_list(objects);
    }

    fn finish_list(&self, objects: &[(&str, u64)]) {
        for (name, version) in objects {
            self.apply(&WatchEvent::InitApply(object(name, *version)));
        }
        self.apply(&WatchEvent::InitDone);
    }

    /// A request about `a`, which is answered after `meanwhile`.
    fn respond(&self, version: u64, meanwhile: impl FnOnce()) {
        let request = async {
            meanwhile();
            Ok::<_, Infallible>(Some(object("a", version).json.into()))
        };
        self.write_through("a", request).now_or_never().unwrap().unwrap();
    }

    fn held(&self) -> Seen<u64> {
        self.get("a").map(|entry| entry.0)
    }
}

#[test]
fn nothing_is_absent_before_the_first_list_ends() {
    let store = Store::<Version>::new(drop);
    store.apply(&WatchEvent::Init);
    assert_eq!(store.held(), Seen::Unknown);
    store.finish_list(&[]);
    assert_eq!(store.held(), Seen::Absent);
}

#[test]
fn a_late_event_does_not_undo_our_own_write() {
    let store = Store::of(&[("a", 1)]);
    store.respond(3, || ());
    store.apply(&WatchEvent::Apply(object("a", 2)));
    assert_eq!(store.held(), Seen::Present(3));
}

#[test]
fn a_late_response_does_not_bring_back_what_was_deleted() {
    let store = Store::of(&[("a", 1)]);
    store.respond(2, || store.apply(&WatchEvent::Delete(object("a", 3))));
    assert_eq!(store.held(), Seen::Absent, "the watch showed the deletion");

    let store = Store::of(&[("a", 1)]);
    store.respond(2, || store.list(&[]));
    assert_eq!(store.held(), Seen::Absent, "a relist lacked the object");
}

#[test]
fn a_relist_does_not_undo_a_write_that_was_made_during_it() {
    let store = Store::of(&[("a", 1)]);
    store.apply(&WatchEvent::Init);
    store.respond(3, || ());
    store.finish_list(&[("a", 2)]);
    assert_eq!(store.held(), Seen::Present(3));
}

#[test]
fn a_response_from_a_restored_server_asks_for_a_relist_which_goes_back_in_time() {
    let store = Store::of(&[("a", 5)]);
    store.respond(5, || store.apply(&WatchEvent::Apply(object("a", 6))));
    assert!(store.needs_relist().now_or_never().is_none(), "the watch merely overtook it");
    store.respond(2, || ());
    assert!(store.needs_relist().now_or_never().is_some());
    store.list(&[("a", 2)]);
    assert_eq!(store.held(), Seen::Present(2));
}

#[test]
fn a_relist_reports_only_what_changed_or_went_meanwhile() {
    let (sender, changes) = mpsc::channel();
    let store = Store::<Version>::new(move |change| sender.send(change).unwrap());
    store.list(&[("same", 1), ("changed", 2), ("gone", 3)]);
    assert!(matches!(changes.try_recv(), Ok(Change::Synced)));
    store.list(&[("same", 1), ("changed", 4)]);
    let reported = changes.try_iter().map(|change| match change {
        Change::Object { key, new, .. } => (key.to_string(), new.is_some()),
        Change::Synced => panic!("it has synced before"),
    });
    assert!(reported.eq([("changed".to_owned(), true), ("gone".to_owned(), false)]));
}

/// Every object belongs to another shard.
fn dropping_store() -> Store<Version> {
    let store = Store::new(drop).dropping(|_, _| true);
    store.list(&[("a", 1), ("b", 2)]);
    store
}

fn missing(store: &Store<Version>) -> Vec<String> {
    store.missing().now_or_never().iter().flatten().map(ToString::to_string).collect()
}

#[test]
fn a_dropped_object_is_unknown_and_never_absent() {
    let store = dropping_store();
    store.respond(3, || ());
    assert_eq!(store.held(), Seen::Unknown);
    assert!(missing(&store).is_empty(), "nothing requires it");
    store.apply(&WatchEvent::Delete(object("a", 4)));
    assert_eq!(store.held(), Seen::Absent);
}

#[test]
fn a_required_object_is_read_once_and_then_kept() {
    let store = dropping_store();
    assert!(matches!(store.require("a"), Seen::Unknown));
    assert_eq!(missing(&store), ["a"]);
    store.respond(1, || ());
    assert_eq!(store.held(), Seen::Present(1));
    store.apply(&WatchEvent::Apply(object("a", 3)));
    assert_eq!((store.held(), missing(&store)), (Seen::Present(3), Vec::new()));
}

#[test]
fn all_objects_are_given_only_once_none_is_missing() {
    let store = dropping_store();
    assert!(store.require_all().is_none());
    store.respond(1, || ());
    assert_eq!(missing(&store), ["b"]);
    store.apply(&WatchEvent::Apply(object("b", 3)));
    assert_eq!(store.require_all().unwrap().len(), 2);

    store.stop_requiring_all();
    store.apply(&WatchEvent::Apply(object("a", 4)));
    assert_eq!(store.held(), Seen::Unknown);
}
