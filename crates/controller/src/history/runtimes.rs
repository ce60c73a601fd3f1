//! The Runtimes' cache, as the history's source.

use std::sync::Arc;

use trellis_api::Incident;
use trellis_lifecycle::history::ClusterState;

use super::subjects::{Subjects, Whereabouts};
use super::writer::History;
use crate::ports::Clock;
use crate::store::{RuntimeEntry, Stores};

pub(crate) struct Runtimes<'a> {
    pub(crate) stores: &'a Stores,
    pub(crate) clock: &'a dyn Clock,
}

impl Runtimes<'_> {
    /// The cache also shows a status whose write got no response, which no `Sink` is told of.
    pub(crate) fn on_change(
        &self,
        old: Option<&RuntimeEntry>,
        new: Option<&RuntimeEntry>,
        history: &History,
    ) {
        if !history.is_running() {
            return;
        }
        let now = self.clock.now();
        if let Some(old) = old.filter(|old| self.stores.serves(old)) {
            match new.filter(|new| new.uid == old.uid) {
                None => history.observe(&old.claim.runtime, &old.uid, ClusterState::gone(now)),
                Some(new) if self.stores.serves(new) => {}
                Some(_) => history.hand_over(&old.claim.runtime, &old.uid),
            }
        }
        if let Some(new) = new
            && let Some(runtime) = self.stores.served(new).map(|it| it.runtime.shared())
            && let Some(status) = &runtime.status
            && let Some(state) = ClusterState::of(&runtime, status, now)
        {
            if state.problem.is_some() && old.is_some_and(|old| !self.stores.serves(old)) {
                history.take_over();
            }
            history.observe(&new.claim.runtime, &new.uid, state);
        }
    }

    fn runtime_of(&self, incident: &Incident) -> Option<Arc<RuntimeEntry>> {
        let entry = self.stores.runtimes.get(&incident.runtime).present();
        entry.filter(|entry| *entry.uid == incident.runtime_uid)
    }
}

impl Subjects for Runtimes<'_> {
    fn troubled(&self, visit: &mut dyn FnMut(&str, &str, ClusterState)) {
        for (name, entry) in self.stores.runtimes.all() {
            if entry.has_diagnosis
                && let Some(runtime) = self.stores.served(&entry).map(|it| it.runtime.unpack())
                && let Some(state) = ClusterState::stored(&runtime, self.clock.now())
            {
                visit(&name, &entry.uid, state);
            }
        }
    }

    fn find(&self, incident: &Incident) -> Whereabouts {
        // Trellis did not write one that has no UID.
        if incident.kind.is_some() || incident.runtime_uid.is_empty() {
            return Whereabouts::Elsewhere;
        }
        match self.runtime_of(incident) {
            Some(runtime) if self.stores.serves(&runtime) => Whereabouts::Here,
            Some(_) => Whereabouts::Elsewhere,
            None => Whereabouts::Gone,
        }
    }

    fn state(&self, incident: &Incident) -> Option<ClusterState> {
        ClusterState::stored(&self.runtime_of(incident)?.unpack()?, self.clock.now())
    }
}
