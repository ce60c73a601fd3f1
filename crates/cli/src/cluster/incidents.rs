//! Reading RuntimeIncidents. Their CRD, or the right to list them, may be missing.

use anyhow::Context;
use kube::Resource;
use kube::api::ListParams;
use serde_json::value::RawValue;
use trellis_api::names::is_label_value;
use trellis_api::{Cause, RuntimeIncident, keys};
use trellis_sources::Kind;
use trellis_view::history::{Incident, chronological, keep_named};

use super::runtimes::{ControlPlane, Scope};
use super::server::NotServed;
use crate::observed::keep_about;
use crate::output::{Console, count};

/// The cluster keeps no history.
#[derive(Debug, thiserror::Error)]
#[error("their CRD is not installed")]
pub(crate) struct NoHistory;

/// The incidents of one namespace, or of all. Each list is in the order of their starts.
pub(crate) struct Incidents<'a> {
    plane: &'a ControlPlane,
    namespace: Option<&'a str>,
    console: &'a Console,
    /// The kinds of cluster whose incidents are kept. `None` stands for Runtimes.
    kinds: Vec<Option<Kind>>,
}

impl<'a> Incidents<'a> {
    /// Incidents have few of their Runtime's labels, so the selector plays no part.
    pub(crate) fn of(plane: &'a ControlPlane, scope: &Scope, console: &'a Console) -> Self {
        Self::within(plane, plane.namespace(scope), console)
    }

    pub(crate) fn within(
        plane: &'a ControlPlane,
        namespace: Option<&'a str>,
        console: &'a Console,
    ) -> Self {
        Self { plane, namespace, console, kinds: vec![None] }
    }

    /// Those of these kinds of cluster, in place of the Runtimes'.
    pub(crate) fn about(self, kinds: &[Option<Kind>]) -> Self {
        Self { kinds: kinds.to_vec(), ..self }
    }

    pub(crate) async fn all(&self) -> anyhow::Result<Vec<Incident>> {
        self.list(ListParams::default()).await
    }

    pub(crate) async fn with_causes(&self, causes: &[Cause]) -> anyhow::Result<Vec<Incident>> {
        let names: Vec<_> = causes.iter().map(|cause| cause.as_str()).collect();
        let selector = format!("{} in ({})", keys::incident::CAUSE, names.join(","));
        self.list(ListParams::default().labels(&selector)).await
    }

    pub(crate) async fn with_name(&self, name: &str) -> anyhow::Result<Vec<Incident>> {
        let label = keys::incident::runtime_label(name);
        if !is_label_value(label) {
            return Ok(Vec::new());
        }
        let selector = format!("{}={label}", keys::incident::RUNTIME);
        let mut incidents = self.list(ListParams::default().labels(&selector)).await?;
        incidents.retain(|incident| incident.spec.runtime == name);
        Ok(incidents)
    }

    /// Tries `id` as a name first, because any other id takes the whole list.
    pub(crate) async fn with_id(&self, id: &str) -> anyhow::Result<Vec<Incident>> {
        let mut incidents = self.with_name(id).await?;
        if incidents.is_empty() {
            incidents = self.all().await?;
            keep_named(&mut incidents, id);
        }
        Ok(incidents)
    }

    async fn list(&self, params: ListParams) -> anyhow::Result<Vec<Incident>> {
        let (mut incidents, mut unreadable) = (Vec::new(), 0);
        // One that a later release wrote must not cost the others.
        let visit = |raw: Box<RawValue>| match serde_json::from_str::<RuntimeIncident>(raw.get()) {
            Ok(incident) => incidents.push(incident.into()),
            Err(_) => unreadable += 1,
        };
        let path = RuntimeIncident::url_path(&(), self.namespace);
        let listed = self.plane.server.each(&path, params, visit).await;
        let explain = |error: anyhow::Error| match error.is::<NotServed>() {
            true => NoHistory.into(),
            false => error,
        };
        listed.map_err(explain).context("cannot list RuntimeIncidents")?;
        if unreadable > 0 {
            let skipped = count(unreadable, "RuntimeIncident");
            self.console.warn(&format!("left out {skipped} that this release cannot read"));
        }
        keep_about(&mut incidents, &self.kinds);
        chronological(&mut incidents);
        Ok(incidents)
    }
}
