//! The lane that serves GardenerClusters, step for step as in the operator.

use kube::ResourceExt;
use trellis_api::gardener::Shoot;
use trellis_api::{Diagnosis, GardenerCluster, keys};
use trellis_diagnose::Refusal;
use trellis_lifecycle::Seen;
use trellis_lifecycle::kubeconfig::{
    Action, Failure, Observation, RotationState, StoredKubeconfig, decide,
};

use super::network::Aim;
use super::network::Server::{Gardener, Plane};
use super::operator::{Operator, Queue};
use super::plane::Reply;
use super::servers::Servers;

pub(super) async fn pass(operator: &Operator, id: &str) -> Reply<()> {
    let Operator { network, policy, state } = operator;
    let Some(cluster) = state.borrow().clusters.get(id) else {
        state.borrow_mut().kubeconfigs.remove(id);
        return remove_secret(operator, id).await;
    };
    let (memory, trouble) = state.borrow().kubeconfigs.get(id).cloned().unwrap_or_default();
    let secret = state.borrow().secret_of(id).map(|secret| StoredKubeconfig::of(&secret.metadata));
    let shoot = state.borrow().shoot(&cluster.spec.shoot.name);
    let outage = state.borrow().outage.clone();
    let has_runtime = state.borrow().runtimes.all().any(|live| live.claim.runtime_id == id);
    let observed = Observation {
        now: network.now(),
        policy,
        cluster: &cluster,
        secret: secret.as_ref(),
        shoot: shoot.as_ref().map(|live| &live.shoot),
        outage: outage.as_ref(),
        runtime_bound_here: has_runtime.then_some(true),
        state: &memory,
    };
    let (decision, job) = (decide(&observed), (Queue::Kubeconfig, id.to_owned()));
    if decision.error != trouble {
        let mut state = state.borrow_mut();
        state.kubeconfigs.entry(id.to_owned()).or_default().1 = decision.error;
        state.report_on(|claim| claim.runtime_id == id);
    }
    if let Some(wake) = decision.requeue_at {
        state.borrow_mut().wake_at(job.clone(), wake);
    }
    let remember = |change: &dyn Fn(&mut RotationState)| {
        change(&mut state.borrow_mut().kubeconfigs.entry(id.to_owned()).or_default().0);
    };

    match (decision.action, observed.shoot) {
        (Some(Action::Renew { .. }), Seen::Present(shoot)) => {
            network.note(format_args!("    the kubeconfig of {id} is due"));
            match renew(operator, &cluster, shoot, secret.is_some()).await {
                Ok(()) => remember(&|memory| memory.renewed(&observed, network.now())),
                Err(why) => {
                    remember(&|memory| memory.failed(&observed, why.clone(), network.now()))
                }
            }
        }
        (Some(Action::ClearForce), _) => {
            clear_force(operator, id).await?;
            remember(&RotationState::force_cleared);
        }
        (Some(Action::WriteStatus(status)), _) => {
            let status = Some(status);
            return replace(operator, GardenerCluster { status, ..(*cluster).clone() }).await;
        }
        (Some(Action::Renew { .. }) | None, _) => return Ok(()),
    }
    state.borrow_mut().queued.insert(job);
    Ok(())
}

async fn renew(
    operator: &Operator,
    cluster: &GardenerCluster,
    shoot: &Shoot,
    exists: bool,
) -> Result<(), Option<(Failure, Diagnosis)>> {
    let Operator { network, policy, state } = operator;
    let failed = |step| {
        move |refusal| match refusal {
            Refusal::Passing(diagnosis) => Some((step, diagnosis)),
            _ => None,
        }
    };
    let (name, lifetime) = (shoot.metadata.name.clone(), policy.kubeconfig_lifetime);
    let granted = network.send(Gardener, Aim::Read, move |it| it.grant(&name, lifetime));
    let granted = granted.await.map_err(failed(Failure::Fetch))?;

    let name = cluster.spec.kubeconfig.secret.name.clone();
    let read = network.send(Plane, Aim::Read, move |it| Ok(it.secrets.get(&name)));
    let live = if exists { read.await.map_err(failed(Failure::Check))? } else { None };
    let secret = granted.into_secret(cluster, shoot, live.as_deref().cloned());
    let written = network.send(Plane, Aim::KubeconfigWrite, move |it| it.write_secret(secret));
    let written = written.await.map_err(failed(Failure::Update))?;
    state.borrow_mut().secrets.offer(&written);
    Ok(())
}

async fn clear_force(operator: &Operator, id: &str) -> Reply<()> {
    let name = id.to_owned();
    let read = operator.network.send(Plane, Aim::Read, move |it| Ok(it.clusters.get(&name)));
    let Some(live) = read.await? else { return Ok(()) };
    let mut cluster = (*live).clone();
    if cluster.annotations_mut().remove(keys::kubeconfig::FORCE_ROTATION).is_some() {
        return replace(operator, cluster).await;
    }
    operator.state.borrow_mut().clusters.offer(&live);
    Ok(())
}

async fn replace(operator: &Operator, cluster: GardenerCluster) -> Reply<()> {
    let request = move |it: &mut Servers| it.replace_cluster(cluster);
    let written = operator.network.send(Plane, Aim::KubeconfigWrite, request).await?;
    operator.state.borrow_mut().clusters.file(None, written.as_ref());
    Ok(())
}

async fn remove_secret(operator: &Operator, id: &str) -> Reply<()> {
    let Some(secret) = operator.state.borrow().secret_of(id) else { return Ok(()) };
    let (network, name) = (&operator.network, id.to_owned());
    if network.send(Plane, Aim::Read, move |it| Ok(it.clusters.get(&name))).await?.is_some() {
        return Ok(());
    }
    network.send(Plane, Aim::KubeconfigWrite, move |it| it.delete_secret(&secret)).await
}
