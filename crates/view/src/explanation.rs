//! One Runtime's steps, health, diagnoses and events at one moment.

use k8s_openapi::api::core::v1::Event;
use kube::ResourceExt;
use serde::Serialize;
use trellis_api::{
    Cause, ComponentVersion, Condition, ConditionType, DeletionPolicy, Diagnosis, Origin, Runtime,
    RuntimeStatus, ShootReference, SignedDuration, State, StepName, StepState, Timestamp, keys,
};

use crate::history::Incident;
use crate::next::next_command;
use crate::suggest::Suggest;

const RECENT_EVENTS: usize = 5;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Explanation<'a> {
    /// `Cluster` or `Shoot`, for a cluster that has no Runtime.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<&'static str>,
    pub name: String,
    pub namespace: Option<String>,
    pub provider: &'a str,
    pub region: &'a str,
    pub shoot: Option<&'a ShootReference>,
    /// The moment that durations are counted to.
    pub at: Timestamp,
    pub created: Option<Timestamp>,
    pub state: State,
    pub progress: Option<i32>,
    /// Whether the status describes the latest spec.
    pub current: bool,
    pub suspended: bool,
    /// Whether Cluster API's controllers are told to leave it alone.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub paused: bool,
    /// The kinds below a Cluster that were not read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unknown: Vec<String>,
    /// Whether someone must act, which `state` does not say of a running cluster.
    pub stalled: bool,
    pub hibernated: bool,
    /// What deleting the Runtime would do now.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deletion_policy: Option<DeletionPolicy>,
    /// What is under way, when nothing is wrong.
    pub activity: Option<&'a str>,
    pub steps: Vec<StepView>,
    pub health: Vec<&'a Condition>,
    pub versions: &'a [ComponentVersion],
    /// An expiring version, a failed maintenance, or nodes that wait for a manual update.
    pub upkeep: Vec<&'a Condition>,
    pub diagnoses: Vec<Diagnosis>,
    /// When the broker gives up on a cluster that has never been ready.
    pub deadline: Option<Timestamp>,
    pub events: Vec<EventView>,
    /// Its history, in order, where the caller has read it.
    pub incidents: Vec<Incident>,
    pub next: Option<String>,
}

#[derive(Serialize)]
pub struct StepView {
    pub name: StepName,
    pub state: StepState,
    /// How long it took, or has been running or failed.
    pub seconds: Option<i64>,
    /// Set on the step that is stuck.
    pub cause: Option<Cause>,
}

#[derive(Serialize)]
pub struct EventView {
    pub time: Option<Timestamp>,
    pub warning: bool,
    pub reason: String,
    pub message: String,
}

impl<'a> Explanation<'a> {
    pub fn new(
        runtime: &'a Runtime,
        status: &'a RuntimeStatus,
        events: Vec<Event>,
        at: Timestamp,
        deadline: Option<SignedDuration>,
        suggest: &Suggest,
    ) -> Self {
        let created = runtime.metadata.creation_timestamp.as_ref().map(|time| time.0);
        let awaited = !status.provisioning_completed && status.state != State::Terminating;
        let diagnoses = crate::status::diagnoses(status);
        let health = ConditionType::SHOOT_HEALTH.into_iter().chain([ConditionType::Reachable]);
        let activity = crate::status::activity(status).filter(|_| diagnoses.is_empty());
        Self {
            kind: None,
            name: runtime.name_any(),
            namespace: runtime.namespace(),
            provider: runtime.provider(),
            region: runtime.region(),
            shoot: status.shoot.as_ref(),
            at,
            created,
            state: status.state,
            progress: status.progress,
            current: crate::status::is_current(runtime),
            suspended: runtime.annotation(keys::runtime::SUSPEND) == Some("true"),
            paused: false,
            unknown: Vec::new(),
            stalled: crate::status::is_stalled(status),
            hibernated: status.is_hibernated(),
            deletion_policy: status.deletion_policy,
            activity,
            steps: steps(status, created, at, diagnoses.first()),
            health: health.filter_map(|kind| status.condition(kind)).collect(),
            versions: &status.versions,
            upkeep: crate::status::upkeep(status).collect(),
            deadline: created
                .zip(deadline.filter(|_| awaited))
                .and_then(|(created, allowed)| created.checked_add(allowed).ok()),
            events: recent(events),
            incidents: Vec::new(),
            next: next_command(runtime, status, diagnoses.first(), suggest),
            diagnoses,
        }
    }
}

/// A step's time is when it entered its state, so a finished one began when the last before it
/// ended.
fn steps(
    status: &RuntimeStatus,
    created: Option<Timestamp>,
    at: Timestamp,
    leading: Option<&Diagnosis>,
) -> Vec<StepView> {
    let stuck = crate::status::current_step(status).map(|step| step.name);
    // Nothing records when a later generation began, or when a Shoot was taken over.
    let adopted = status.shoot.as_ref().is_some_and(|shoot| shoot.origin == Origin::Adopted);
    let is_first = status.observed_generation == Some(1) && !adopted;
    let mut began = created.filter(|_| is_first);
    let mut views = Vec::new();
    for step in &status.steps {
        let since = step.since.as_ref().map(|time| time.0);
        let span = match step.state {
            StepState::Done => began.zip(since),
            _ => since.map(|since| (since, at)),
        };
        began = since.max(began);
        views.push(StepView {
            name: step.name,
            state: step.state,
            seconds: span.map(|(from, to)| to.duration_since(from).as_secs()).filter(|s| *s >= 0),
            cause: leading.filter(|_| stuck == Some(step.name)).map(|leading| leading.cause),
        });
    }
    views
}

fn recent(events: Vec<Event>) -> Vec<EventView> {
    let view = |event: Event| EventView {
        time: (event.series.and_then(|series| series.last_observed_time).map(|time| time.0))
            .or(event.last_timestamp.map(|time| time.0))
            .or(event.event_time.map(|time| time.0)),
        warning: event.type_.as_deref() == Some("Warning"),
        reason: event.reason.unwrap_or_default(),
        // Any controller may write an event about a Runtime.
        message: trellis_diagnose::sanitize(&event.message.unwrap_or_default(), 1024),
    };
    let mut events: Vec<_> = events.into_iter().map(view).collect();
    events.sort_by_key(|event| event.time);
    events.split_off(events.len().saturating_sub(RECENT_EVENTS))
}
