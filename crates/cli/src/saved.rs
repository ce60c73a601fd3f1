//! What `kubectl get -o yaml` saved, for the verbs that can read it in place of a cluster.

use std::path::Path;

use anyhow::Context;
use serde::de::DeserializeOwned;
use serde_json::Value;
use trellis_api::{Runtime, RuntimeIncident, Timestamp};
use trellis_lifecycle::identity;
use trellis_view::history::{Incident, chronological};

use crate::manifest::{self, Document};

pub(crate) struct File {
    pub(crate) documents: Vec<Document>,
    /// Counted to the present, a step in last week's file would seem stuck for a week.
    pub(crate) written: Timestamp,
    /// `in saved.yaml`, for messages.
    pub(crate) place: String,
}

impl File {
    pub(crate) fn read(path: &Path) -> anyhow::Result<Self> {
        let documents = manifest::read_all(&[path.to_owned()])?;
        let modified = path.metadata().and_then(|file| file.modified()).ok();
        let written = modified.and_then(|time| Timestamp::try_from(time).ok());
        let place = format!("in {}", path.display());
        Ok(Self { documents, written: written.unwrap_or_else(Timestamp::now), place })
    }

    pub(crate) fn of_kind<T: DeserializeOwned>(&self, kind: &str) -> anyhow::Result<Vec<T>> {
        manifest::of_kind(&self.documents, kind)
    }

    pub(crate) fn incidents(&self) -> anyhow::Result<Vec<Incident>> {
        let stored: Vec<RuntimeIncident> = self.of_kind("RuntimeIncident")?;
        let mut incidents: Vec<_> = stored.into_iter().map(Incident::from).collect();
        chronological(&mut incidents);
        Ok(incidents)
    }
}

/// Saved Shoots, from which each Runtime takes its own.
pub(crate) struct SavedShoots(Vec<Value>);

impl SavedShoots {
    pub(crate) fn read(path: &Path) -> anyhow::Result<Self> {
        manifest::read_kind(path, "Shoot").map(Self)
    }

    pub(crate) fn of(&self, runtime: &Runtime) -> Option<&Value> {
        let name = identity(runtime).shoot;
        self.0.iter().find(|shoot| shoot["metadata"]["name"] == name)
    }

    /// Comparing with nothing would look like a creation, so a mismatch of names is an error.
    pub(crate) fn require(&self, runtime: &Runtime) -> anyhow::Result<&Value> {
        let name = identity(runtime).shoot;
        self.of(runtime).with_context(|| format!("--live holds no Shoot named {name}"))
    }
}
