//! The reporter and the actor, step for step as in the operator.

use std::rc::Rc;

use kube::ResourceExt;
use trellis_api::{Cause, Diagnosis, SignedDuration};
use trellis_diagnose::Refusal;
use trellis_lifecycle::{
    Action, LiveReads, Outcome, Probed, QueueKind, Seen, Stage, decide, status_update,
};
use trellis_shoot::authentication_config_map_name;

use super::garden::LiveShoot;
use super::kubeconfig;
use super::ledger::{Deed, kubeconfig_in};
use super::network::Aim;
use super::network::Server::{Gardener, Plane};
use super::operator::{Job, Operator, Queue, Snapshot};
use super::plane::Reply;
use super::servers::Servers;
use super::table::Stored;

const MOST_ACTIONS: usize = 12;
/// Before a pass that failed is repeated.
const BACKOFF: SignedDuration = SignedDuration::from_secs(10);
const ROLLOUT_QUEUE: SignedDuration = SignedDuration::from_secs(6);

pub(super) async fn pass(operator: Rc<Operator>, job: Job) {
    let (queue, name) = &job;
    let outcome = match queue {
        Queue::Report => reporter(&operator, name).await,
        Queue::Kubeconfig => kubeconfig::pass(&operator, name).await,
        Queue::Shoot | Queue::SetUp | Queue::Probe => {
            actor(&operator, name, *queue).await;
            Ok(())
        }
    };
    if outcome.is_err() {
        operator.state.borrow_mut().wake_at(job, operator.network.now() + BACKOFF);
    }
}

fn queue_for(action: &Action) -> Queue {
    match action.queue() {
        QueueKind::Shoot => Queue::Shoot,
        QueueKind::SetUp => Queue::SetUp,
        QueueKind::Probe => Queue::Probe,
    }
}

async fn reporter(operator: &Operator, name: &str) -> Reply<()> {
    let Some(snapshot) = operator.snapshot(name) else { return Ok(()) };
    let (queue, status, wakes) = snapshot.observe(&LiveReads::default(), |observed| {
        let decision = decide(observed);
        let report = decision.verdict.map(|verdict| status_update(observed, &verdict));
        let (status, wake) =
            report.map(|report| (report.status, report.requeue_at)).unwrap_or_default();
        (decision.action.as_ref().map(queue_for), status, [decision.requeue_at, wake])
    });
    for wake in wakes.into_iter().flatten() {
        operator.state.borrow_mut().wake_at((Queue::Report, name.to_owned()), wake);
    }
    match queue {
        Some(queue) => _ = operator.state.borrow_mut().queued.insert((queue, name.to_owned())),
        None => snapshot.remember(|memory, now| memory.reset_backoff(now)),
    }
    let Some(status) = status else { return Ok(()) };

    let (state, ready) = (status.state, status.conditions[0].clone());
    let judged = snapshot.live.clone();
    let write = move |servers: &mut Servers| servers.replace_status(&judged.runtime, status);
    if let Some(written) = operator.network.send(Plane, Aim::StatusWrite, write).await? {
        let (reason, message) = (ready.reason, ready.message);
        operator.network.note(format_args!("    {name} is {state}: {reason}: {message:.80}"));
        operator.state.borrow_mut().runtimes.offer(&written);
        snapshot.remember(|memory, now| memory.status_written(now));
    }
    Ok(())
}

async fn actor(operator: &Operator, name: &str, queue: Queue) {
    let mut look = LiveReads::default();
    let (mut meant, mut has_only_read) = (None, false);
    for _ in 0..MOST_ACTIONS {
        let Some(snapshot) = operator.snapshot(name) else { return };
        let claim = &snapshot.live.claim;
        let means = (snapshot.live.runtime.uid(), claim.shoot.clone(), claim.runtime_id.clone());
        if *meant.get_or_insert_with(|| means.clone()) != means {
            break;
        }
        let action = snapshot.observe(&look, |observed| decide(observed).action);
        let Some(action) = action.filter(|action| queue_for(action) == queue) else {
            if has_only_read {
                snapshot.observe(&look, |observed| {
                    snapshot.remember(|memory, now| memory.backoff_after_noop_read(observed, now));
                });
            }
            break;
        };
        operator.network.note(format_args!("    {name} decides on {}", describe(&action)));
        let answer = perform(&snapshot, &action, &mut look).await.unwrap_or_else(Outcome::Refused);
        let succeeded =
            matches!(answer, Outcome::Done | Outcome::Written { .. } | Outcome::Booked(_));
        if let Outcome::Refused(refusal) = &answer {
            operator
                .network
                .note(format_args!("    {name} is told {:.40}", format!("{refusal:?}")));
        }
        snapshot.observe(&look, |observed| {
            snapshot.remember(|memory, now| memory.record(observed, &action, answer, now));
        });
        if !succeeded || action.writes_shoot() {
            break;
        }
        has_only_read = action.only_reads();
    }
    operator.state.borrow_mut().queued.insert((Queue::Report, name.to_owned()));
}

/// The action less its payload, formatted only if it is read.
fn describe(action: &Action) -> impl std::fmt::Display {
    std::fmt::from_fn(move |out| {
        let text = match action {
            Action::EditRuntime(edit) => format!("{edit:?}"),
            Action::AnnotateShoot { change, .. } => format!("{change:?}"),
            _ => format!("{action:?}"),
        };
        out.write_str(text.split([' ', '(']).next().unwrap())
    })
}

async fn perform(snapshot: &Snapshot<'_>, action: &Action, look: &mut LiveReads) -> Reply<Outcome> {
    let Operator { network, state, .. } = snapshot.operator;
    let by = snapshot.live.clone();
    let id = by.claim.runtime_id.clone();
    let authentication = authentication_config_map_name(&by.claim.shoot);
    match action.clone() {
        Action::RecordTerminalError(_) | Action::RecordDrift => {}
        Action::BookRollout => return Ok(Outcome::Booked(network.now() + ROLLOUT_QUEUE)),
        Action::Probe(order) if !order.stored_kubeconfig => {
            return Ok(Outcome::Probed(Probed::default()));
        }
        Action::Probe(_) => return probe(snapshot).await.map(Outcome::Probed),
        Action::SetUp => return set_up(snapshot).await,

        Action::ReadRuntime { name } => {
            let found =
                network.send(Plane, Aim::Read, move |it| Ok(it.runtimes.get(&name))).await?;
            state.borrow_mut().runtimes.file(None, found.as_ref());
        }
        Action::EditRuntime(edit) => {
            let patch = edit.patch(&by.runtime);
            let request = move |it: &mut Servers| it.patch_runtime(&by.claim.runtime, &patch);
            let edited = network.send(Plane, Aim::RuntimeEdit, request).await?;
            state.borrow_mut().runtimes.file(Some(&snapshot.live), edited.as_ref());
        }
        Action::ReadCluster => {
            let found = network.send(Plane, Aim::Read, move |it| Ok(it.clusters.get(&id))).await?;
            state.borrow_mut().clusters.file(snapshot.cluster.as_ref(), found.as_ref());
            look.cluster = found.as_deref().cloned().into();
        }
        Action::CreateCluster(cluster) => {
            let request = move |it: &mut Servers| it.create_cluster(*cluster);
            let created = network.send(Plane, Aim::KubeconfigWrite, request).await?;
            state.borrow_mut().clusters.offer(&created);
        }
        Action::DeleteCluster { uid } => {
            network
                .send(Plane, Aim::KubeconfigWrite, move |it| it.delete_cluster(&id, &uid))
                .await?;
            state.borrow_mut().clusters.file(snapshot.cluster.as_ref(), None);
            look.cluster = Seen::Unknown;
        }

        Action::ReadShoot => {
            let asked_at = network.now();
            look.set_shoot(asked_at, read_shoot(snapshot).await?.map(|live| live.whole.clone()));
        }
        Action::CreateShoot(plan) => {
            return write_shoot(snapshot, move |it| it.create_shoot(&by, plan.shoot)).await;
        }
        Action::UpdateShoot { plan, .. } => {
            return write_shoot(snapshot, move |it| it.replace_shoot(&by, plan.shoot)).await;
        }
        Action::AnnotateShoot { patch, .. } => {
            return write_shoot(snapshot, move |it| it.patch_shoot(&by, &patch)).await;
        }
        Action::DeleteShoot { resource_version, .. } => {
            let request = move |it: &mut Servers| it.delete_shoot(&by, &resource_version);
            network.send(Gardener, Aim::ShootWrite, request).await?;
        }
        Action::ReadAuthentication => {
            let request = move |it: &mut Servers| Ok(it.config_maps.get(&authentication));
            let found = network.send(Gardener, Aim::Read, request).await?;
            look.authentication = found.as_deref().cloned().into();
        }
        Action::WriteAuthentication(config_map) => {
            let request = move |it: &mut Servers| it.write_config_map(*config_map);
            let written = network.send(Gardener, Aim::ConfigMapWrite, request).await?;
            look.authentication = Seen::Present((*written).clone());
        }
        Action::DeleteAuthentication { uid } => {
            let request = move |it: &mut Servers| it.delete_config_map(&authentication, &uid);
            network.send(Gardener, Aim::ConfigMapWrite, request).await?;
            look.authentication = Seen::Absent;
        }
    }
    Ok(Outcome::Done)
}

async fn read_shoot(snapshot: &Snapshot<'_>) -> Reply<Option<Stored<LiveShoot>>> {
    let Operator { network, state, .. } = snapshot.operator;
    let name = snapshot.live.claim.shoot.clone();
    let found = network.send(Gardener, Aim::Read, move |it| Ok(it.shoots.get(&name))).await?;
    if let Some(shoots) = &mut state.borrow_mut().shoots {
        shoots.file(snapshot.shoot.as_ref().present(), found.as_ref());
    }
    Ok(found)
}

async fn write_shoot(
    snapshot: &Snapshot<'_>,
    request: impl FnOnce(&mut Servers) -> Reply<Stored<LiveShoot>> + 'static,
) -> Reply<Outcome> {
    let written = snapshot.operator.network.send(Gardener, Aim::ShootWrite, request).await?;
    if let Some(shoots) = &mut snapshot.operator.state.borrow_mut().shoots {
        shoots.offer(&written);
    }
    Ok(Outcome::Written { generation: written.shoot.metadata.generation })
}

/// Finds fault only with a kubeconfig that opens another cluster, and has that replaced.
async fn probe(snapshot: &Snapshot<'_>) -> Reply<Probed> {
    let Operator { network, state, .. } = snapshot.operator;
    let seen = snapshot.shoot.as_ref().present().zip(snapshot.cluster.as_ref());
    let (watched, cluster) = seen.ok_or(Refusal::Stale)?;
    let name = cluster.spec.kubeconfig.secret.name.clone();
    let request = move |it: &mut Servers| it.secrets.get(&name).ok_or(Refusal::Stale);
    let secret = network.send(Plane, Aim::Read, request).await?;
    if kubeconfig_in(&secret) == watched.shoot.metadata.uid.as_bytes() {
        return Ok(Probed::default());
    }
    let state = &mut *state.borrow_mut();
    state.kubeconfigs.entry(cluster.name_any()).or_default().0.invalidate();
    state.queued.insert((Queue::Kubeconfig, cluster.name_any()));
    let stale = Diagnosis::new(Cause::EndpointStale, "probe-outdated", "It opens another cluster.");
    Ok(Probed { unreachable: Some(Box::new(stale)), findings: Vec::new() })
}

async fn set_up(snapshot: &Snapshot<'_>) -> Reply<Outcome> {
    let probed = probe(snapshot).await?;
    let stopped = probed.unreachable.clone().map(|diagnosis| (Stage::Namespace, *diagnosis));
    if stopped.is_none() {
        let watched = snapshot.shoot.as_ref().present().map(|live| &live.shoot.metadata.uid);
        let live = read_shoot(snapshot).await?;
        let live = live.filter(|live| Some(&live.shoot.metadata.uid) == watched);
        let live = live.ok_or(Refusal::Stale)?;
        let mut servers = snapshot.operator.network.servers.borrow_mut();
        servers.audit_deed(&snapshot.live, &live, Deed::Use);
        servers.ledger.note_set_up(&snapshot.live, &live);
    }
    Ok(Outcome::SetUp { probed: Some(probed), stopped })
}
