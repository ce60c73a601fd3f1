//! Finds the Cluster or the Shoot to explain.

use std::mem;

use anyhow::ensure;
use trellis_api::Timestamp;
use trellis_sources::Kind;
use trellis_view::Suggest;
use trellis_view::history::Incident;

use super::snapshot::{Snapshot, or_warn};
use crate::cluster::{Incidents, NoHistory, Others, Scope};
use crate::observed::{Observed, keep_about};
use crate::output::Console;
use crate::saved;

pub(super) async fn live(
    source: Others,
    name: &str,
    scope: &Scope,
    at: Timestamp,
    console: &Console,
) -> anyhow::Result<Snapshot> {
    let (kind, place) = (source.kind, source.plane.place(scope));
    let mut found = Observed::only(source.read(scope, Some(name), at, console).await?, &place)?;
    let mut incidents = Vec::new();
    if kind == Kind::Cluster {
        let namespace = found.as_ref().map(|it| it.cluster.namespace());
        let stored =
            Incidents::within(&source.plane, namespace.or(source.plane.namespace(scope)), console);
        let stored = stored.about(&[Some(kind)]).with_name(name).await;
        if !stored.as_ref().is_err_and(|error| error.is::<NoHistory>()) {
            incidents = or_warn(stored, "the history is left out", console);
        }
    } else if let Some(shoot) = &mut found {
        shoot.events = or_warn(source.events_of(shoot).await, "events are left out", console);
    }
    ensure!(
        found.is_some() || !incidents.is_empty(),
        "there is no {} {name:?} {place}",
        kind.as_str()
    );
    Ok(snapshot(found, incidents, at, source.plane.suggest))
}

/// `None` if the file has no such cluster, and `id` may mean a Runtime.
pub(super) fn saved(
    file: &saved::File,
    id: Option<&str>,
    at: Timestamp,
    suggest: Suggest,
) -> anyhow::Result<Option<Snapshot>> {
    let (kind, name) = id.and_then(Kind::split).unzip();
    let (name, place) = (name.or(id), &file.place);
    let mut found = Observed::in_file(file, at)?;
    found.retain(|Observed { cluster, .. }| {
        kind.is_none_or(|kind| cluster.kind == kind) && name.is_none_or(|it| cluster.name() == it)
    });
    let found = Observed::only(found, place)?;
    let own = found.as_ref().map(|it| (it.cluster.kind, it.cluster.name()));
    let Some((kind, name)) = own.or(kind.zip(name)) else { return Ok(None) };

    let mut incidents = file.incidents()?;
    keep_about(&mut incidents, &[Some(kind)]);
    incidents.retain(|incident| incident.spec.runtime == name);
    ensure!(
        found.is_some() || !incidents.is_empty(),
        "there is no {} {name:?} {place}",
        kind.as_str()
    );
    Ok(Some(snapshot(found, incidents, at, suggest)))
}

fn snapshot(
    mut other: Option<Observed>,
    incidents: Vec<Incident>,
    at: Timestamp,
    suggest: Suggest,
) -> Snapshot {
    let runtime = other.as_ref().map(|it| it.cluster.to_runtime());
    let events = other.as_mut().map(|it| mem::take(&mut it.events)).unwrap_or_default();
    Snapshot { runtime, other, events, incidents, at, suggest }
}
