//! The sentences of an explanation, as plain text for either form.

use trellis_api::{
    Component, ComponentVersion, DeletionPolicy, IncidentOutcome, ShootReference, State, Timestamp,
};
use trellis_view::history::Gone;
use trellis_view::{Explanation, expiry};

use crate::output::{age, expires};

pub(super) fn state(view: &Explanation) -> String {
    match (view.state, view.progress) {
        (State::Ready, _) if view.stalled => "Ready, but in trouble and stalled".to_owned(),
        (State::Ready, _) if !view.diagnoses.is_empty() => "Ready, but in trouble".to_owned(),
        (State::Ready, _) if view.hibernated => "Ready, and hibernated".to_owned(),
        (State::Ready, _) | (_, None) => view.state.to_string(),
        (state, Some(progress)) => format!("{state} at {progress}%"),
    }
}

/// Labelled facts, of which some may be empty.
pub(super) fn facts(view: &Explanation) -> Vec<(&'static str, String)> {
    let old = view.created.map(|created| format!("{} old", age(view.at.duration_since(created))));
    let deadline = view.deadline.map(|deadline| match deadline.duration_since(view.at) {
        left if left.is_positive() => format!("the broker gives up in {}", age(left)),
        left => format!("the broker's passed {} ago", age(-left)),
    });
    let unknown = view.unknown.iter().map(|kind| format!("{kind}s")).collect::<Vec<_>>().join(", ");
    let note = |holds: bool, text: &str| ("Note", if holds { text } else { "" }.to_owned());
    vec![
        ("Cluster", cluster(view.provider, view.region, old)),
        ("Shoot", view.shoot.map(shoot).unwrap_or_default()),
        ("Deletion", view.deletion_policy.map(deletion).unwrap_or_default()),
        ("Now", view.activity.unwrap_or_default().to_owned()),
        ("Deadline", deadline.unwrap_or_default()),
        note(view.suspended, "Updates are suspended."),
        note(view.paused, "It is paused, so nothing works on it, and its status may be stale."),
        note(!view.unknown.is_empty(), &format!("Unknown, as they were not read: {unknown}.")),
        note(!view.current, "The operator has not looked at the latest spec yet."),
    ]
}

pub(super) fn facts_of_gone(view: &Gone) -> Vec<(&'static str, String)> {
    let ago = |time| age(view.at.duration_since(time));
    let last = &view.last.spec;
    let created =
        last.runtime_created_at.as_ref().map(|time| format!("created {} ago", ago(time.0)));
    let ended = ago(view.last.until(view.at));
    let end = match last.outcome {
        IncidentOutcome::Deleted => format!("It was deleted {ended} ago, while it failed."),
        IncidentOutcome::Ongoing => "It was failing when it was last seen.".to_owned(),
        _ => format!("Its last incident ended {ended} ago."),
    };
    vec![
        ("Cluster", cluster(view.provider, view.region, created)),
        ("Shoot", last.shoot.clone().unwrap_or_default()),
        ("Note", format!("{end} Only its incidents are left.")),
    ]
}

fn cluster(provider: &str, region: &str, age: Option<String>) -> String {
    let place = Some(format!("{provider} {region}").trim().to_owned()).filter(|it| !it.is_empty());
    place.into_iter().chain(age).collect::<Vec<_>>().join(", ")
}

fn shoot(shoot: &ShootReference) -> String {
    let seed = shoot.seed.as_ref().map(|seed| format!(" on seed {seed}")).unwrap_or_default();
    format!("{}{seed}, {}", shoot.name, shoot.origin.to_string().to_lowercase())
}

fn deletion(policy: DeletionPolicy) -> String {
    let effect = match policy {
        DeletionPolicy::Delete => "deletes the cluster",
        DeletionPolicy::Orphan => "leaves the cluster running",
        _ => "is refused, or waits until it is unprotected",
    };
    format!("{policy}: deleting the Runtime {effect}")
}

/// `Kubernetes`, or `Image of cpu-worker-0`.
pub(super) fn component(version: &ComponentVersion) -> String {
    let pool = version.pool.as_ref().map(|pool| format!(" of {pool}")).unwrap_or_default();
    match version.component {
        Component::MachineImage => format!("Image{pool}"),
        other => format!("{other}{pool}"),
    }
}

/// `deprecated, expires in 12d (2027-01-31)`.
pub(super) fn support(version: &ComponentVersion, at: Timestamp) -> String {
    let class = version.classification.map(|class| class.to_string());
    let class = class.filter(|_| expiry(version).is_none_or(|time| at < time));
    class
        .into_iter()
        .chain(expiry(version).map(|time| expires(time, at)))
        .collect::<Vec<_>>()
        .join(", ")
}
