//! Watches the Shoots of the Gardener project.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;

use futures::StreamExt;
use tokio::sync::watch;
use tracing::warn;
use trellis_api::Timestamp;
use trellis_controller::ports::{Object, WatchEvent};
use trellis_controller::{Settings, request};
use trellis_diagnose::Catalogue;
use trellis_sources::{Clock, Kind, PlainShoot};

use super::outlet::{Outlet, ticks};

pub(super) struct Shoots {
    outlet: Arc<Outlet>,
    /// Whether those with a Runtime are left out, because it reports on them already.
    serves_runtimes: bool,
    namespace: String,
    by_name: HashMap<String, Entry>,
    is_listed: bool,
}

struct Entry {
    shoot: PlainShoot,
    /// When it has to be read next.
    due: Option<Timestamp>,
    /// Whether the list that is under way has yet to show it.
    is_stale: bool,
}

impl Shoots {
    pub(super) fn new(project: &str, serves_runtimes: bool, outlet: Arc<Outlet>) -> Self {
        let (namespace, by_name) = (format!("garden-{project}"), HashMap::new());
        Self { outlet, serves_runtimes, namespace, by_name, is_listed: false }
    }

    pub(super) async fn run(mut self, settings: watch::Receiver<Arc<Settings>>) -> Infallible {
        let (mut current, mut ticks) = (settings.borrow().clone(), ticks());
        let mut events = current.gardener.watch(request::Kind::Shoot);
        loop {
            tokio::select! {
                Some(event) = events.next() => self.apply(event),
                _ = ticks.tick() => {
                    let latest = settings.borrow().clone();
                    // A new list also has each Shoot read again, by the new rules.
                    if latest.revision != current.revision {
                        events = latest.gardener.watch(request::Kind::Shoot);
                        current = latest;
                    }
                    self.pass(&current.catalogue);
                }
            }
        }
    }

    fn apply(&mut self, event: WatchEvent) {
        self.outlet.table.note(Kind::Shoot, "Shoot", &event);
        match event {
            WatchEvent::Init => self.by_name.values_mut().for_each(|entry| entry.is_stale = true),
            WatchEvent::InitApply(object) | WatchEvent::Apply(object) => self.insert(object),
            WatchEvent::Delete(object) => self.remove(&object.name),
            WatchEvent::InitDone => {
                for (name, _) in self.by_name.extract_if(|_, entry| entry.is_stale) {
                    self.outlet.remove(Kind::Shoot, &self.namespace, &name);
                }
                self.is_listed = true;
            }
            WatchEvent::Alive | WatchEvent::Failed(_) => {}
        }
    }

    fn insert(&mut self, Object { name, json, .. }: Object) {
        match serde_json::from_str(&json).and_then(|shoot| PlainShoot::from_json(&shoot)) {
            Ok(shoot) if self.serves_runtimes && shoot.has_runtime() => self.remove(&name),
            Ok(shoot) => {
                let entry = Entry { shoot, due: Some(Timestamp::MIN), is_stale: false };
                self.by_name.insert(name, entry);
            }
            // It must not look deleted, so its last status stays.
            Err(_) => {
                warn!(shoot = name, "cannot decode the Shoot");
                self.by_name.entry(name).and_modify(|entry| entry.is_stale = false);
            }
        }
    }

    fn remove(&mut self, name: &str) {
        self.by_name.remove(name);
        self.outlet.remove(Kind::Shoot, &self.namespace, name);
    }

    fn pass(&mut self, catalogue: &Catalogue) {
        let now = Timestamp::now();
        for entry in self.by_name.values_mut().filter(|it| it.due.is_some_and(|due| due <= now)) {
            let cluster = entry.shoot.read(catalogue, Clock::at(now));
            entry.due = cluster.requeue_at;
            self.outlet.set(cluster);
        }
        if self.is_listed {
            self.outlet.histories.set_complete(Kind::Shoot);
        }
    }
}
