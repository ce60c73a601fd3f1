//! The reconcile of a Runtime: observe, decide, act, report.
//!
//! It has two halves. [`reconcile_status`] talks only to the control plane, so `Pending` is written
//! at once however slow Gardener is. It hands any action to the queue of the server that the action
//! waits for, where [`run_actions`] decides again and carries it out.

use kube::core::PartialObjectMeta;
use serde::Deserialize;
use trellis_api::{ComponentVersion, DeletionPolicy, RuntimeStatus, State};
use trellis_diagnose::Refusal;
use trellis_lifecycle::{
    Action, EventRecord, GardenKind, GardenObject, LiveReads, Outcome, QueueKind, Seen, decide,
    status_update,
};
use trellis_shoot::request_body;

use crate::clients::{ControlPlaneClient, GardenerClient};
use crate::context::Context;
use crate::deletions::book_deletion;
use crate::ports::{Measurement, Transition};
use crate::queue::Priority;
use crate::request::{Failure, Head, Kind, Request, Verb, decode};
use crate::snapshot::Snapshot;
use crate::store::Key;
use crate::{audit_logs, probe, registry_cache, rollouts, setup};

/// More than any sequence of reads before a write. What is left then is requeued.
const MOST_ACTIONS: usize = 12;

/// What a reconcile has read from the servers themselves. It is discarded after a write to the
/// Shoot, or when the reconcile ends.
#[derive(Default)]
pub(crate) struct Reads {
    pub(crate) live: LiveReads,
    /// Gardener compares provider configs byte by byte, so an update keeps the bytes of this.
    shoot_text: Option<String>,
}

/// The only writer of a Runtime's status. For a Runtime that has not changed, it makes no request.
pub(crate) async fn reconcile_status(key: &Key, cx: &Context) -> Result<(), Failure> {
    let Some(snapshot) = Snapshot::take(key, cx) else { return Ok(()) };
    let (action, update, requeue_at) = snapshot.observe(&LiveReads::default(), |observed| {
        cx.state.update(observed.runtime, |state| state.expire_terminal_error(observed));
        let decision = decide(observed);
        let update = decision.verdict.map(|verdict| status_update(observed, &verdict));
        (decision.action, update, decision.requeue_at)
    });
    let (status, status_due) = update.map(|it| (it.status, it.requeue_at)).unwrap_or_default();
    if let Some(time) = requeue_at.into_iter().chain(status_due).min() {
        cx.queues.status.add_after(key, cx.until(time));
    }
    match action {
        Some(action) => cx.queues.of(action.queue()).add(key, priority(&snapshot, cx)),
        // By the snapshot's time: a backoff that has ended since is the reason for having no action.
        None => cx.state.update(&snapshot.runtime, |state| state.reset_backoff(snapshot.now)),
    }
    match status {
        Some(status) => write_status(&snapshot, &status, cx).await,
        None => Ok(()),
    }
}

/// Updates go first, then the end of a create, its start, and the routine work on ready clusters.
fn priority(snapshot: &Snapshot, cx: &Context) -> Priority {
    let status = snapshot.runtime.status.as_ref();
    match status.filter(|status| status.provisioning_completed).map(|status| status.state) {
        Some(State::Ready) => Priority::Resync,
        Some(_) => Priority::Update,
        None if cx.stores.is_finishing(&snapshot.entry) => Priority::Finish,
        None => Priority::Normal,
    }
}

async fn write_status(
    Snapshot { key, runtime, .. }: &Snapshot,
    status: &RuntimeStatus,
    cx: &Context,
) -> Result<(), Failure> {
    let write = cx.control_plane.write_status(Kind::Runtime, &**runtime, status);
    let write = async { write.await.inspect(|stored| check_crd(status, stored.as_deref(), cx)) };
    if cx.stores.runtimes.write_through(key, write).await?.is_some() {
        let transition = Transition { before: runtime, after: status, at: cx.clock.now() };
        cx.state.update(runtime, |state| state.status_written(transition.at));
        cx.sinks.iter().for_each(|sink| sink.publish(&transition));
    }
    Ok(())
}

/// An earlier release's CRD drops the newer fields, which would then be written again and again.
fn check_crd(sent: &RuntimeStatus, response: Option<&str>, cx: &Context) {
    #[derive(Deserialize)]
    struct Stored {
        status: NewerFields,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct NewerFields {
        deletion_policy: Option<DeletionPolicy>,
        #[serde(default)]
        versions: Vec<ComponentVersion>,
    }
    let Some(Stored { status }) = response.and_then(|body| decode(body).ok()) else { return };
    if status.deletion_policy != sent.deletion_policy || status.versions != sent.versions {
        cx.current_crd.set_missing("the Runtime CRD is not this release's");
    } else if !sent.versions.is_empty() && cx.current_crd.set_met() {
        cx.triggers().enqueue_spaced(|_| true);
    }
}

/// Decides and acts for as long as the next action belongs to `queue`, up to one write to the Shoot.
pub(crate) async fn run_actions(key: &Key, queue: QueueKind, cx: &Context) {
    if let Some(wait) = cx.gardener.limiter.over_share(key) {
        return cx.queues.of(queue).add_after(key, wait);
    }
    let mut reads = Reads::default();
    let (mut previous, mut last_only_read) = (None, false);
    for _ in 0..MOST_ACTIONS {
        let Some(snapshot) = Snapshot::take(key, cx) else { return };
        // What was read about one Shoot says nothing about another.
        if previous.is_some_and(|previous| !snapshot.has_subject_of(&previous)) {
            break;
        }
        let action = snapshot.observe(&reads.live, |observed| decide(observed).action);
        let Some(action) = action.filter(|action| action.queue() == queue) else {
            if last_only_read {
                snapshot.observe(&reads.live, |observed| {
                    let now = cx.clock.now();
                    cx.state
                        .update(observed.runtime, |it| it.backoff_after_noop_read(observed, now));
                });
            }
            break;
        };

        let outcome = execute(&action, &snapshot, &mut reads, cx).await;
        let outcome = outcome.unwrap_or_else(|failure| interpret(&failure, &action, &snapshot));
        let done = matches!(outcome, Outcome::Done | Outcome::Written { .. } | Outcome::Booked(_));
        snapshot.observe(&reads.live, |observed| {
            let now = cx.clock.now();
            cx.state
                .update(observed.runtime, |state| state.record(observed, &action, outcome, now));
        });
        if done {
            publish(&action, &snapshot, cx);
        }
        if !done || action.writes_shoot() {
            break;
        }
        (previous, last_only_read) = (Some(snapshot), action.only_reads());
    }
    cx.triggers().enqueue_runtime(key);
}

/// Sends the action's request, and puts the response into the stores and the live reads.
pub(crate) async fn execute(
    action: &Action,
    snapshot: &Snapshot,
    Reads { live, shoot_text }: &mut Reads,
    cx: &Context,
) -> Result<Outcome, Failure> {
    let (key, stores) = (&snapshot.key, &cx.stores);
    let (shoot, id) = (snapshot.shoot_name(), &snapshot.entry.claim.runtime_id);

    let control_plane = |request| cx.control_plane.find(request);
    let gardener = |request: Request| cx.gardener.find(request.made_for(key));
    match action {
        Action::RecordTerminalError(_) | Action::RecordDrift => {}
        Action::BookRollout => {
            let wait = cx.rollouts.book(&snapshot.runtime).await?;
            return Ok(Outcome::Booked(cx.clock.now() + wait));
        }
        Action::BookFleetUpdate => {
            return Ok(Outcome::Booked(cx.clock.now() + cx.rollouts.queue_fleet_update()));
        }
        Action::BookDeletion => return book_deletion(&snapshot.runtime, cx).await,

        Action::ReadControlPlane => {
            cx.identity.read(&cx.options.namespace, &cx.control_plane).await?
        }
        Action::ReadRuntime { name } => {
            let get = control_plane(Kind::Runtime.get(name));
            let found: Seen<PartialObjectMeta> =
                seen(stores.runtimes.write_through(name, get).await?)?;
            if **name == **key {
                live.set_runtime(found.as_ref().present().map(|runtime| &runtime.metadata));
            }
        }
        Action::EditRuntime(edit) => {
            let patch = Kind::Runtime.request(key, Verb::MergePatch(edit.patch(&snapshot.runtime)));
            let stored = stores.runtimes.write_through(key, control_plane(patch)).await?;
            // Before a create, the response to the binding saves a read of the Runtime.
            if matches!(snapshot.shoot, Seen::Absent) {
                let stored: Seen<PartialObjectMeta> = seen(stored)?;
                live.set_runtime(stored.as_ref().present().map(|runtime| &runtime.metadata));
            }
        }
        Action::ReadRollout { name, id } => {
            live.set_rollout(id, rollouts::admitted_change(name, id, key, cx).await?);
        }
        Action::ReadCluster => {
            let get = control_plane(Kind::GardenerCluster.get(id));
            live.cluster = seen(stores.clusters.write_through(id, get).await?)?;
        }
        Action::CreateCluster(cluster) => {
            let create = control_plane(Kind::GardenerCluster.create(cluster));
            stores.clusters.write_through(id, create).await?;
        }
        Action::DeleteCluster { uid } => {
            let delete = control_plane(Kind::GardenerCluster.delete(id, uid, None));
            stores.clusters.write_through(id, delete).await?;
            live.cluster = Seen::Unknown;
        }
        Action::ReadAuditLogs => {
            audit_logs::read(id, cx).await?;
            live.has_audit_logs = true;
        }
        Action::EditAuditLog { name, resource_version, change } => {
            return audit_logs::edit(name, resource_version, change, cx).await;
        }

        Action::ReadShoot => {
            let asked_at = cx.clock.now();
            *shoot_text =
                stores.shoots.write_through(shoot, gardener(Kind::Shoot.get(shoot))).await?;
            live.set_shoot(asked_at, shoot_text.as_deref().map(decode).transpose()?);
        }
        Action::CreateShoot(plan) => {
            let create = Verb::Create(request_body(&plan.shoot, None));
            return write_shoot(Kind::Shoot.request("", create), snapshot, cx).await;
        }
        Action::UpdateShoot { plan, .. } => {
            let update = Verb::Update(request_body(&plan.shoot, shoot_text.as_deref()));
            return write_shoot(Kind::Shoot.request(shoot, update), snapshot, cx).await;
        }
        Action::AnnotateShoot { patch, .. } => {
            let patch = Kind::Shoot.request(shoot, Verb::MergePatch(patch.clone()));
            return write_shoot(patch, snapshot, cx).await;
        }
        Action::DeleteShoot { uid, resource_version } => {
            // The response may show a Shoot that is gone already, so it is left to the watch.
            gardener(Kind::Shoot.delete(shoot, uid, Some(resource_version))).await?;
        }

        Action::ReadGardenObject(object) => {
            let found = gardener(kind_of(object).get(&object.name)).await?;
            live.set_garden_object(object, seen(found)?.present());
        }
        Action::WriteGardenObject { object, body } => {
            let request = match body["metadata"].get("resourceVersion") {
                Some(_) => kind_of(object).update(&object.name, body),
                None => kind_of(object).create(body),
            };
            let written = cx.gardener.send(request.made_for(key)).await?;
            live.set_garden_object(object, Some(decode(&written.body)?));
        }
        Action::DeleteGardenObject { object, uid } => {
            gardener(kind_of(object).delete(&object.name, uid, None)).await?;
            live.set_garden_object(object, None);
        }
        Action::DeleteCacheSecrets => {
            registry_cache::delete_all(snapshot, cx).await?;
            live.cache_secrets_deleted = true;
        }

        Action::SyncCaches(sync) => return registry_cache::run(sync, snapshot, cx).await,
        Action::SetUp => return setup::run(snapshot, cx).await,
        Action::Probe(probe) => return Ok(probe::run(*probe, snapshot, cx).await),
    }
    Ok(Outcome::Done)
}

fn kind_of(object: &GardenObject) -> Kind {
    match object.kind {
        GardenKind::ConfigMap => Kind::ConfigMap,
    }
}

fn seen<T: serde::de::DeserializeOwned>(found: Option<String>) -> Result<Seen<T>, Failure> {
    Ok(found.as_deref().map(decode).transpose()?.into())
}

async fn write_shoot(
    request: Request,
    snapshot: &Snapshot,
    cx: &Context,
) -> Result<Outcome, Failure> {
    let write = async {
        let response = cx.gardener.send(request.made_for(&snapshot.key)).await?;
        // Gardener names dropped and deprecated fields nowhere else.
        if !response.warnings.is_empty() {
            let event = EventRecord::new(true, "GardenerWarning", &response.warnings.join("; "));
            cx.events.record(&*snapshot.runtime, event);
        }
        Ok(Some(response.body))
    };
    let written = cx.stores.shoots.write_through(snapshot.shoot_name(), write).await?;
    let Head { metadata, .. } = decode(&written.unwrap_or_default())?;
    Ok(Outcome::Written { generation: metadata.generation })
}

/// What a failed request means for the Runtime.
fn interpret(failure: &Failure, action: &Action, snapshot: &Snapshot) -> Outcome {
    if !action.calls_gardener() {
        return Outcome::Refused(match failure.is_conflict() {
            true => Refusal::Stale,
            false => Refusal::Passing(ControlPlaneClient::diagnose(failure)),
        });
    }
    let catalogue = &snapshot.settings.catalogue;
    let refusal = match (failure, action) {
        (
            Failure::Answered(status),
            Action::CreateShoot(plan) | Action::UpdateShoot { plan, .. },
        ) => catalogue.read_write_refusal(status, &plan.shoot, &plan.pool_paths),
        _ => GardenerClient::interpret(failure, catalogue, snapshot.shoot_name()),
    };
    match refusal {
        Refusal::Passing(diagnosis) if matches!(failure, Failure::NotSent(_)) => {
            Outcome::NotSent(diagnosis)
        }
        refusal => Outcome::Refused(refusal),
    }
}

fn publish(action: &Action, snapshot: &Snapshot, cx: &Context) {
    if matches!(action, Action::UpdateShoot { adopts: true, .. }) {
        cx.metrics.record(Measurement::Adoption);
    }
    let unused = EventRecord::of_unused_fields(action, &snapshot.runtime, &cx.options.policy);
    for event in EventRecord::of(action).into_iter().chain(unused) {
        cx.events.record(&*snapshot.runtime, event);
    }
}
