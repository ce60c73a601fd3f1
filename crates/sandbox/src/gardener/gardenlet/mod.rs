//! The scheduler and the gardenlet: one worker for each Shoot that has something to be done.
//!
//! A worker keeps nothing between two steps that the Shoot's status does not say, and each of its
//! writes names the version that it read. So it takes up whatever a test lays out, and never
//! overwrites what a test has just scripted.

mod failure;
mod flow;
mod real;
mod scheduler;
mod status;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use k8s_openapi::jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::Notify;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

pub(super) use self::failure::Failure;
use self::failure::Outcome;
use self::flow::Flow;
pub(super) use self::scheduler::schedule;
use super::garden::{Garden, Script};
use super::generation;
use super::shoot::{FINALIZER, MANUAL_ANNOTATION, TASKS, is_deleting, shoots_path};
use crate::{ApiError, Change, Json, Task, background};

/// How often a waiting worker looks at what no event tells it of: Runtimes, seeds and the time.
const POLL: Duration = Duration::from_secs(3);

/// The Shoots that have a worker, each with the means to wake it.
type Workers = Arc<Mutex<HashMap<String, Arc<Notify>>>>;

/// Stops the workers and the clusters along with the watch that owns it.
struct Shutdown(Arc<Garden>, CancellationToken);

impl Drop for Shutdown {
    fn drop(&mut self) {
        self.1.cancel();
        self.0.clusters.clear();
    }
}

pub(super) async fn start(garden: Arc<Garden>) -> Result<Task, ApiError> {
    let workers = Workers::default();
    let shutdown = Shutdown(garden.clone(), CancellationToken::new());
    let dispatch = move |change| {
        let Shutdown(garden, stop) = &shutdown;
        let shoot = match change {
            Change::Listed(shoot) | Change::Written(shoot) => generation::revealed(shoot),
            Change::Gone(shoot) => return garden.clusters.remove(&shoot),
        };
        let mut running = workers.lock();
        if let Some(wake) = running.get(shoot.name()) {
            wake.notify_one();
        } else if next_step(&shoot).is_some() {
            let (name, wake) = (shoot.name().to_owned(), Arc::new(Notify::new()));
            running.insert(name.clone(), wake.clone());
            let worker = work(garden.clone(), workers.clone(), name, wake);
            let worker = stop.clone().run_until_cancelled_owned(worker);
            background::detach(async { worker.await.unwrap_or_default() });
        }
    };
    garden.api.follow(&shoots_path(&garden.namespace), dispatch).await
}

async fn work(garden: Arc<Garden>, workers: Workers, name: String, wake: Arc<Notify>) {
    let mut script = garden.script.subscribe();
    let held = |script: &Script| *script.held.get(&name).unwrap_or(&script.hold_others);
    let mut written = None;
    loop {
        if held(&script.borrow_and_update()) {
            written = None;
            script.wait_for(|script| !held(script)).await.ok();
        }
        let shoot = match written.take() {
            Some(shoot) => Ok(shoot),
            None => garden.read(&name).await,
        };
        let step = match shoot {
            Ok(shoot) => advance(&garden, &shoot).await,
            Err(error) => Err(error.into()),
        };
        match step.or_else(recover) {
            Ok(Progress::Wrote(shoot)) => written = Some(shoot),
            Ok(Progress::Stale) => {}
            Ok(Progress::Done) => {
                let mut running = workers.lock();
                // An event that came since our last read was left to us.
                if wake.notified().now_or_never().is_none() {
                    running.remove(&name);
                    return;
                }
            }
            Ok(Progress::Waiting) | Err(_) => tokio::select! {
                () = wake.notified() => {}
                _ = script.changed() => {}
                () = sleep(POLL) => {}
            },
        }
    }
}

enum Progress {
    Wrote(Value),
    Stale,
    Waiting,
    Done,
}

fn recover(error: anyhow::Error) -> anyhow::Result<Progress> {
    match error.downcast_ref::<ApiError>().map(|error| error.code) {
        Some(404) => Ok(Progress::Done),
        Some(409) => Ok(Progress::Stale),
        // The store is restarting.
        Some(0 | 403 | 429 | 500..) => Err(error),
        _ => {
            eprintln!("gardenlet: {error:#}");
            Err(error)
        }
    }
}

enum Step {
    Schedule,
    Begin,
    Proceed,
    Retry,
    Release,
}

fn next_step(shoot: &Value) -> Option<Step> {
    let operation = shoot.at("status.lastOperation");
    let outdated = shoot.number("status.observedGeneration") != shoot.number("metadata.generation");
    let finalized = shoot.texts("metadata.finalizers").contains(&FINALIZER);
    let throttled = || {
        let mut errors = shoot.items("status.lastErrors").iter();
        errors.any(|error| error.texts("codes").contains(&"ERR_INFRA_RATE_LIMITS_EXCEEDED"))
    };
    Some(match (operation.text("type"), operation.text("state")) {
        _ if shoot.annotation(MANUAL_ANNOTATION) == Some("true") => return None,
        _ if is_deleting(shoot) && !finalized => return None,
        ("Delete", "Succeeded") if is_deleting(shoot) => Step::Release,
        _ if !is_deleting(shoot) && (!finalized || !shoot.has("spec.seedName")) => Step::Schedule,
        (_, "Processing") => Step::Proceed,
        _ if outdated => Step::Begin,
        (_, "Failed") if throttled() => Step::Retry,
        ("Migrate", "Succeeded") => Step::Begin,
        (_, "Succeeded" | "Failed") => return None,
        (_, "Error") => Step::Retry,
        _ => Step::Begin,
    })
}

async fn advance(garden: &Garden, shoot: &Value) -> anyhow::Result<Progress> {
    let Some(step) = next_step(shoot) else { return Ok(Progress::Done) };
    let status = match step {
        Step::Schedule => return bind(garden, shoot).await,
        Step::Release => {
            if garden.is_real() {
                real::delete_authorities(garden, shoot).await?;
            }
            let mut finalizers = shoot.texts("metadata.finalizers");
            finalizers.retain(|finalizer| *finalizer != FINALIZER);
            let patch = json!({"metadata": {"finalizers": finalizers}});
            garden.api.patch(&garden.path(shoot.name()), &pinned(shoot, patch)).await?;
            return Ok(Progress::Done);
        }
        Step::Begin => Some(status::begun(garden, shoot)),
        Step::Proceed => proceed(garden, shoot).await?,
        Step::Retry => retry_is_due(garden, shoot).await?.then(|| status::begun(garden, shoot)),
    };
    let Some(status) = status else { return Ok(Progress::Waiting) };
    if let Some(key) = &garden.client_ca_key
        && status.has("advertisedAddresses")
    {
        // The first address is the sign that kubeconfigs can be had.
        let succeeded = status.at("lastOperation.state") == "Succeeded";
        if succeeded || !shoot.has("status.advertisedAddresses") {
            real::publish_authorities(garden, shoot, key).await?;
        }
        if succeeded && shoot.annotation(TASKS).is_some() {
            let done = json!({"metadata": {"annotations": {TASKS: null}}});
            let shoot = garden.api.patch(&garden.path(shoot.name()), &pinned(shoot, done)).await?;
            return report(garden, &shoot, status).await;
        }
    }
    report(garden, shoot, status).await
}

async fn report(garden: &Garden, shoot: &Value, status: Value) -> anyhow::Result<Progress> {
    let patch = pinned(shoot, json!({"status": status}));
    Ok(Progress::Wrote(garden.patch_status(shoot.name(), &patch).await?))
}

fn pinned(shoot: &Value, mut patch: Value) -> Value {
    patch.set("metadata.resourceVersion", shoot.at("metadata.resourceVersion").clone());
    patch
}

async fn bind(garden: &Garden, shoot: &Value) -> anyhow::Result<Progress> {
    let mut bound = shoot.clone();
    let outcome = match Failure::of(garden, shoot).await? {
        Some(failure) if failure.outcome == Outcome::Unschedulable => {
            Err(failure.text(garden, shoot))
        }
        _ => schedule(garden, &mut bound).await?,
    };
    let cause = match outcome {
        Err(cause) => cause,
        Ok(()) => match write_binding(garden, shoot, &bound).await {
            // The real API server holds the Shoot against its seed, whose networks may overlap.
            Err(refusal) if matches!(refusal.code, 403 | 422) => refusal.message().to_owned(),
            written => return Ok(Progress::Wrote(generation::revealed(written?))),
        },
    };
    let description = format!("Failed to schedule Shoot: {cause}");
    if shoot.text("status.lastOperation.description") == description {
        return Ok(Progress::Waiting);
    }
    let operation = status::operation("Create", "Pending", 0, &description);
    report(garden, shoot, json!({"lastOperation": operation})).await
}

/// Stores what the scheduler has made of a Shoot. Patches leave the rest of it byte for byte.
async fn write_binding(garden: &Garden, shoot: &Value, bound: &Value) -> Result<Value, ApiError> {
    let mut patch = json!({"metadata": {"finalizers": bound.at("metadata.finalizers")}});
    let mut path = garden.path(shoot.name());
    if !garden.is_real() {
        patch.set("metadata.labels", bound.at("metadata.labels").clone());
        patch.set(
            "spec",
            json!({"seedName": bound.at("spec.seedName"), "dns": bound.at("spec.dns")}),
        );
    } else if !shoot.has("spec.seedName") {
        // The API server adds the domain and the label. The finalizer follows in the next step.
        patch = json!({"spec": {"seedName": bound.at("spec.seedName")}});
        path += "/binding";
    }
    garden
        .api
        .patch(&format!("{path}?fieldManager=gardener-scheduler"), &pinned(shoot, patch))
        .await
}

/// Finishes the running task. `None` if it does not end.
async fn proceed(garden: &Garden, shoot: &Value) -> anyhow::Result<Option<Value>> {
    let flow = Flow::of(shoot.text("status.lastOperation.type"));
    let progress = shoot.number("status.lastOperation.progress");
    let time = garden.script.borrow().operation_time;
    if !time.is_zero() {
        sleep(time / (flow.tasks.len() as u32 + 1)).await;
    }

    let failure = Failure::of(garden, shoot).await?;
    let failing = failure.and_then(|failure| Some((failure, flow.task(&failure.stage)?)));
    let mut ahead = flow.tasks.iter().filter(|task| task.progress > progress);
    let (task, failure) = match (failing, ahead.next().filter(|_| !time.is_zero())) {
        (Some((_, fatal)), Some(next)) if progress < fatal.progress => (next, None),
        (Some((failure, fatal)), _) => (fatal, Some(failure)),
        (None, Some(next)) => (next, None),
        (None, None) => return status::succeeded(garden, shoot).map(Some),
    };
    let outdated = shoot.at("status.observedGeneration") != shoot.at("metadata.generation");
    Ok(match failure {
        Some(failure) if failure.outcome != Outcome::Stuck => {
            Some(status::failed(garden, shoot, task, failure)?)
        }
        // The task's time limit would end the attempt at last, and the next would see the change.
        Some(_) if outdated => Some(status::begun(garden, shoot)),
        Some(_) if progress == task.progress => None,
        _ => Some(status::running(garden, shoot, task)?),
    })
}

/// Gardener tries again after a pause. We also do so as soon as the cause is gone.
async fn retry_is_due(garden: &Garden, shoot: &Value) -> anyhow::Result<bool> {
    let operation = shoot.at("status.lastOperation");
    let pause = if operation["state"] == "Failed" { 600 } else { 120 };
    let since = operation.text("lastUpdateTime").parse::<Timestamp>().unwrap_or_default();
    let paused = Timestamp::now().duration_since(since).as_secs() >= pause;
    Ok(paused || Failure::of(garden, shoot).await?.is_none())
}

/// The status of a Shoot whose creation has succeeded.
pub(super) fn settled_status(garden: &Garden, shoot: &Value) -> anyhow::Result<Value> {
    let mut shoot = shoot.clone();
    let begun = status::begun(garden, &shoot);
    json_patch::merge(shoot.at_mut("status"), &begun);
    let succeeded = status::succeeded(garden, &shoot)?;
    json_patch::merge(shoot.at_mut("status"), &succeeded);
    Ok(shoot["status"].take())
}
