//! Turns an action into its request, and files the answer.

use kube::ResourceExt;
use serde_json::Value;
use trellis_api::Timestamp;
use trellis_diagnose::Refusal;
use trellis_lifecycle::{Action, LiveReads, Outcome, Seen};
use trellis_shoot::authentication_config_map_name;

use super::{inside, probe};
use crate::cache::{Entry, Store};
use crate::servers::{Failure, Garden, Plane, Request, decode};
use crate::snapshot::Snapshot;

pub(super) async fn perform(
    snapshot: &Snapshot<'_>,
    action: &Action,
    look: &mut LiveReads,
) -> Outcome {
    let outcome = match action {
        Action::RecordTerminalError(_) | Action::RecordDrift => Ok(Outcome::Done),
        Action::BookRollout => {
            Ok(Outcome::Booked(Timestamp::now() + snapshot.operator.rollouts.book()))
        }
        Action::SetUp => return inside::set_up(snapshot).await,
        Action::Probe(order) => return probe::run(snapshot, *order).await,
        _ => request(snapshot, action, look).await,
    };
    outcome.unwrap_or_else(|failure| explain(snapshot, action, &failure))
}

async fn request(
    snapshot: &Snapshot<'_>,
    action: &Action,
    look: &mut LiveReads,
) -> Result<Outcome, Failure> {
    let operator = snapshot.operator;
    let (plane, garden, caches) = (&operator.plane, &operator.garden, &operator.caches);
    let (shoot, id) = (&snapshot.entry.claim.shoot, &snapshot.entry.claim.runtime_id);
    let authentication = authentication_config_map_name(shoot);
    match action {
        Action::ReadRuntime { name } => {
            let found = plane.find(plane.runtimes.get(name)).await?;
            found.inspect(|runtime| caches.runtimes.offer(runtime));
        }
        Action::EditRuntime(edit) => {
            let patch = edit.patch(&snapshot.runtime);
            let edited = plane.find(plane.runtimes.merge(&snapshot.key, &patch)).await?;
            // Without its last finalizer a deleted object is gone, although the answer still shows it.
            let last = patch["metadata"]["finalizers"].as_array().is_some_and(Vec::is_empty);
            let gone = last && snapshot.runtime.metadata.deletion_timestamp.is_some();
            let held = Seen::Present(snapshot.entry.clone());
            file(&caches.runtimes, &snapshot.key, &held, edited.as_deref().filter(|_| !gone));
        }
        Action::ReadCluster => {
            let found = plane.find(plane.clusters.get(id)).await?;
            file(&caches.clusters, id, &snapshot.cluster_entry, found.as_deref());
            look.cluster = found.as_deref().map(decode).transpose()?.into();
        }
        Action::CreateCluster(cluster) => {
            caches.clusters.offer(&plane.send(plane.clusters.create(cluster)).await?)
        }
        Action::DeleteCluster { uid } => {
            let answer = plane.find(plane.clusters.delete(id, uid, None)).await?;
            file(
                &caches.clusters,
                id,
                &snapshot.cluster_entry,
                answer.as_deref().filter(|answer| lingers(answer)),
            );
            look.cluster = Seen::Unknown;
        }

        Action::ReadShoot => {
            let asked_at = Timestamp::now();
            look.set_shoot(asked_at, read_shoot(snapshot).await?);
        }
        Action::CreateShoot(plan) => {
            return write_shoot(snapshot, garden.shoots.create(&plan.shoot)).await;
        }
        Action::UpdateShoot { plan, .. } => {
            return write_shoot(snapshot, garden.shoots.replace(shoot, &plan.shoot)).await;
        }
        Action::AnnotateShoot { patch, .. } => {
            return write_shoot(snapshot, garden.shoots.merge(shoot, patch)).await;
        }
        Action::DeleteShoot { uid, resource_version } => {
            // The answer may show a Shoot that is gone already, so it is left to the watch.
            garden.find(garden.shoots.delete(shoot, uid, Some(resource_version))).await?;
        }
        Action::ReadAuthentication => {
            let found = garden.find(garden.config_maps.get(&authentication)).await?;
            look.authentication = found.as_deref().map(decode).transpose()?.into();
        }
        Action::WriteAuthentication(config_map) => {
            let request = match config_map.resource_version() {
                Some(_) => garden.config_maps.replace(&authentication, config_map),
                None => garden.config_maps.create(config_map),
            };
            look.authentication = Seen::Present(decode(&garden.send(request).await?)?);
        }
        Action::DeleteAuthentication { uid } => {
            garden.find(garden.config_maps.delete(&authentication, uid, None)).await?;
            look.authentication = Seen::Absent;
        }
        Action::RecordTerminalError(_)
        | Action::RecordDrift
        | Action::BookRollout
        | Action::SetUp
        | Action::Probe(_) => {}
    }
    Ok(Outcome::Done)
}

/// Asks Gardener itself, and corrects the cache by its answer.
pub(super) async fn read_shoot(snapshot: &Snapshot<'_>) -> Result<Option<Value>, Failure> {
    let (operator, name) = (snapshot.operator, &snapshot.entry.claim.shoot);
    let found = operator.garden.find(operator.garden.shoots.get(name)).await?;
    let shoot: Option<Value> = found.as_deref().map(decode).transpose()?;
    if shoot.as_ref().is_some_and(|shoot| shoot["metadata"]["name"] != **name) {
        return Err(Failure::NoAnswer("the answer is not the Shoot that was asked for".to_owned()));
    }
    file(&operator.caches.shoots, name, &snapshot.shoot_entry, found.as_deref());
    Ok(shoot)
}

async fn write_shoot(snapshot: &Snapshot<'_>, request: Request) -> Result<Outcome, Failure> {
    let written = snapshot.operator.garden.send(request).await?;
    let generation = decode::<Value>(&written)?["metadata"]["generation"].as_i64();
    let generation =
        generation.ok_or_else(|| Failure::NoAnswer("the answer is not a Shoot".to_owned()))?;
    snapshot.operator.caches.shoots.offer(&written);
    Ok(Outcome::Written { generation })
}

fn file<E: Entry>(
    store: &Store<E>,
    name: &str,
    held: &Seen<std::sync::Arc<E>>,
    answer: Option<&str>,
) {
    match (answer, held) {
        (Some(object), _) => store.offer(object),
        (None, Seen::Present(held)) => store.forget(name, held),
        (None, _) => {}
    }
}

/// Whether the answer to a deletion shows an object that finalizers still hold.
fn lingers(answer: &str) -> bool {
    decode::<Value>(answer).is_ok_and(|answer| answer["metadata"]["finalizers"].is_array())
}

pub(super) fn explain(snapshot: &Snapshot, action: &Action, failure: &Failure) -> Outcome {
    if !action.calls_gardener() {
        let refusal = if failure.is_conflict() {
            Refusal::Stale
        } else {
            Refusal::Passing(Plane::diagnose(failure))
        };
        return Outcome::Refused(refusal);
    }
    let pool_paths = match action {
        Action::CreateShoot(plan) | Action::UpdateShoot { plan, .. } => &plan.pool_paths[..],
        _ => &[],
    };
    match Garden::interpret(
        failure,
        &snapshot.settings.catalogue,
        &snapshot.entry.claim.shoot,
        pool_paths,
    ) {
        Refusal::Passing(diagnosis) if matches!(failure, Failure::NotSent(_)) => {
            Outcome::NotSent(diagnosis)
        }
        refusal => Outcome::Refused(refusal),
    }
}
