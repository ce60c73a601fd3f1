//! The Runtimes' cache, as the history's source.

use kube::ResourceExt;
use trellis_api::{Incident, Runtime};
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
        let unpack = |entry: &RuntimeEntry| (entry.runtime.unpack(), self.stores.serves(entry));
        let (old, new) = (old.map(unpack), new.map(unpack));
        if let Some((old, true)) = &old {
            match new.as_ref().filter(|(new, _)| uid(new) == uid(old)) {
                None => history.observe(&old.name_any(), uid(old), ClusterState::gone(now)),
                Some((_, false)) => history.hand_over(&old.name_any(), uid(old)),
                Some((_, true)) => {}
            }
        }
        if let Some((new, true)) = &new
            && let Some(state) = new.status.as_ref().and_then(|it| ClusterState::of(new, it, now))
        {
            if state.problem.is_some() && matches!(old, Some((_, false))) {
                history.take_over();
            }
            history.observe(&new.name_any(), uid(new), state);
        }
    }

    /// The incident's own Runtime, and whether this shard serves it.
    fn runtime_of(&self, incident: &Incident) -> Option<(Runtime, bool)> {
        let entry = self.stores.runtimes.get(&incident.runtime).present()?;
        let runtime = entry.runtime.unpack();
        (uid(&runtime) == incident.runtime_uid).then(|| (runtime, self.stores.serves(&entry)))
    }
}

impl Subjects for Runtimes<'_> {
    fn troubled(&self, visit: &mut dyn FnMut(&str, &str, ClusterState)) {
        for (name, entry) in self.stores.runtimes.all() {
            if entry.sample.diagnosis.is_some()
                && self.stores.serves(&entry)
                && let runtime = entry.runtime.unpack()
                && let Some(state) = ClusterState::stored(&runtime, self.clock.now())
            {
                visit(&name, uid(&runtime), state);
            }
        }
    }

    fn find(&self, incident: &Incident) -> Whereabouts {
        // Trellis did not write one that has no UID.
        if incident.kind.is_some() || incident.runtime_uid.is_empty() {
            return Whereabouts::Elsewhere;
        }
        match self.runtime_of(incident) {
            Some((_, true)) => Whereabouts::Here,
            Some((_, false)) => Whereabouts::Elsewhere,
            None => Whereabouts::Gone,
        }
    }

    fn state(&self, incident: &Incident) -> Option<ClusterState> {
        ClusterState::stored(&self.runtime_of(incident)?.0, self.clock.now())
    }
}

fn uid(runtime: &Runtime) -> &str {
    runtime.metadata.uid.as_deref().unwrap_or_default()
}
