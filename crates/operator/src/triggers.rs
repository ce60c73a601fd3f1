//! Who has to be looked at when something changes.

use std::convert::Infallible;
use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use kube::Resource;
use tokio::time::{sleep, timeout};
use tracing::{info, warn};
use trellis_api::State;
use trellis_lifecycle::deletion_event;

use crate::cache::{Change, ClusterEntry, Index, Key, RuntimeEntry, SecretEntry};
use crate::operator::{Feeds, Operator};
use crate::queue::Priority;

/// Between the status writes that the start or the end of an outage causes.
const OUTAGE_SPACING: Duration = Duration::from_millis(20);

pub(crate) async fn follow_changes(operator: Arc<Operator>, mut feeds: Feeds) -> Infallible {
    let mut settings = operator.settings.clone();
    loop {
        tokio::select! {
            Some(change) = feeds.runtimes.recv() => if let Change::Object { key, old, new } = change {
                runtime_changed(&operator, &key, old, new);
            },
            Some(change) = feeds.clusters.recv() => if let Change::Object { key, old, new } = change {
                cluster_changed(&operator, &key, old.or(new));
            },
            Some(change) = feeds.secrets.recv() => if let Change::Object { key, old, new } = change {
                secret_changed(&operator, &key, new.or(old));
            },
            Some(change) = feeds.shoots.recv() => match change {
                Change::Object { key, .. } => shoot_changed(&operator, &key),
                Change::Warm => sweep(&operator),
            },
            Some(change) = feeds.profiles.recv() => if differs(&change, |entry| entry.revision) {
                reconsider(&operator);
            },
            Some(change) = feeds.acls.recv() => if differs(&change, |entry| entry.revision) {
                reconsider(&operator);
            },
            Some(change) = feeds.seeds.recv() => if differs(&change, |entry| entry.0.clone()) {
                refresh_seeds(&operator);
                reconsider(&operator);
            },
            Ok(()) = settings.changed() => sweep(&operator),
        }
    }
}

fn differs<E, T: PartialEq>(change: &Change<E>, essence: impl Fn(&E) -> T) -> bool {
    match change {
        Change::Object { old, new, .. } => {
            old.as_deref().map(&essence) != new.as_deref().map(&essence)
        }
        Change::Warm => true,
    }
}

fn runtime_changed(
    operator: &Arc<Operator>,
    key: &Key,
    old: Option<Arc<RuntimeEntry>>,
    new: Option<Arc<RuntimeEntry>>,
) {
    let updated =
        matches!((&old, &new), (Some(old), Some(new)) if old.generation != new.generation);
    operator.queues.report.push(key, if updated { Priority::Update } else { Priority::Normal });

    let claims = [&old, &new].map(|entry| entry.as_ref().map(|entry| &entry.claim));
    let moved = claims[0] != claims[1];
    for claim in
        claims.into_iter().flatten().filter(|_| moved || operator.flags.shard_selector.is_some())
    {
        report_on(operator, Index::Shoot, &claim.shoot, Some(key));
        report_on(operator, Index::RuntimeId, &claim.runtime_id, Some(key));
        operator.queues.kubeconfig.push(&claim.runtime_id.as_str().into(), Priority::Normal);
    }

    // A Runtime that never got a finalizer goes without passing through `Terminating`.
    if let (Some(old), None) = (old, new)
        && operator.permit.may_write()
        && operator.serves(&old)
    {
        let (operator, runtime) = (operator.clone(), old.runtime.unpack());
        if let Some(notice) = deletion_event(&runtime) {
            tokio::spawn(
                async move { operator.plane.announce(runtime.object_ref(&()), &notice).await },
            );
        }
    }
}

fn cluster_changed(operator: &Operator, key: &Key, entry: Option<Arc<ClusterEntry>>) {
    operator.queues.kubeconfig.push(key, Priority::Normal);
    if entry.is_some() {
        report_on(operator, Index::RuntimeId, key, None);
    }
}

fn secret_changed(operator: &Operator, key: &Key, entry: Option<Arc<SecretEntry>>) {
    let wanted_by =
        operator.caches.clusters.find(Index::Secret, key).into_iter().map(|(cluster, _)| cluster);
    let made_for = entry.and_then(|secret| secret.cluster.as_deref().map(Key::from));
    for cluster in wanted_by.chain(made_for) {
        operator.queues.kubeconfig.push(&cluster, Priority::Normal);
        report_on(operator, Index::RuntimeId, &cluster, None);
    }
}

fn shoot_changed(operator: &Operator, shoot: &str) {
    report_on(operator, Index::Shoot, shoot, None);
    for (cluster, _) in operator.caches.clusters.find(Index::Shoot, shoot) {
        operator.queues.kubeconfig.push(&cluster, Priority::Normal);
    }
}

pub(crate) fn report_on(operator: &Operator, index: Index, value: &str, except: Option<&Key>) {
    for (key, _) in operator.caches.runtimes.find(index, value) {
        if Some(&key) != except {
            operator.queues.report.push(&key, Priority::Normal);
        }
    }
}

/// Looks at everything. For what is as it should be, that costs no request.
pub(crate) fn sweep(operator: &Operator) {
    for (key, _) in operator.caches.runtimes.all() {
        operator.queues.report.push(&key, Priority::Sweep);
    }
    sweep_kubeconfigs(operator);
}

fn sweep_kubeconfigs(operator: &Operator) {
    let clusters = operator.caches.clusters.all().into_iter().map(|(key, _)| key);
    let secrets = operator.caches.secrets.all().into_iter();
    for key in
        clusters.chain(secrets.filter_map(|(_, secret)| secret.cluster.as_deref().map(Key::from)))
    {
        operator.queues.kubeconfig.push(&key, Priority::Sweep);
    }
}

/// What validation relies on has changed, which matters to no Runtime that is ready.
fn reconsider(operator: &Operator) {
    for (key, entry) in operator.caches.runtimes.all() {
        if entry.state != State::Ready || operator.flags.observe_only {
            operator.queues.report.push(&key, Priority::Sweep);
        }
    }
}

pub(crate) fn refresh_seeds(operator: &Operator) {
    let seeds = &operator.caches.seeds;
    let mut list = operator.caches.seed_list.write();
    *list = seeds
        .is_warm()
        .then(|| seeds.all().iter().filter_map(|(_, seed)| seed.0.clone()).collect());
}

/// Those under way hear of an outage at once, and the rest only if it outlasts the grace period.
pub(crate) async fn follow_outages(operator: Arc<Operator>) -> Infallible {
    let mut outages = operator.garden.breaker.subscribe();
    loop {
        let Ok(Some(outage)) = outages.wait_for(Option::is_some).await.map(|outage| outage.clone())
        else {
            return pending().await;
        };
        let error = trellis_diagnose::sanitize(&outage.diagnosis.evidence, 512);
        warn!(cause = %outage.diagnosis.cause, error, "Gardener is out of reach");
        operator.metrics.gardener_reachable(false);
        wake_slowly(&operator, |state| state != State::Ready);

        let grace = operator.flags.gardener_grace_period;
        if timeout(grace, outages.wait_for(Option::is_none)).await.is_err() {
            // The decision reads the wall clock, which may trail this one by a hair.
            sleep(OUTAGE_SPACING).await;
            wake_slowly(&operator, |_| true);
            outages.wait_for(Option::is_none).await.ok();
        }
        info!("Gardener is back");
        operator.metrics.gardener_reachable(true);
        // Even one that is ready may have been held back from a request.
        wake_slowly(&operator, |_| true);
        sweep_kubeconfigs(&operator);
    }
}

fn wake_slowly(operator: &Operator, wanted: impl Fn(State) -> bool) {
    let mut runtimes = operator.caches.runtimes.all();
    runtimes.retain(|(_, entry)| wanted(entry.state));
    runtimes.sort_by_key(|(_, entry)| entry.state == State::Ready);
    for ((key, _), place) in runtimes.iter().zip(0..) {
        operator.queues.report.push_in(key, OUTAGE_SPACING * place);
    }
}
