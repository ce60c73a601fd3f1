//! A client that makes an operator's writes, and neither reads, decides nor sets clusters up.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::ensure;
use futures::{StreamExt, TryStreamExt, stream};
use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};
use trellis_e2e::{Api, Json, MANUAL_ANNOTATION};

use crate::client::Client;
use crate::first_seen::FirstSeen;
use crate::fleet::Member;
use crate::harness::{Harness, has_succeeded, is_ready};
use crate::paths::{CLUSTERS, EVENTS, GARDEN_CONFIG_MAPS, RUNTIMES, SECRETS, SHOOTS};

/// Enough clusters under way to keep the servers busy.
const IN_FLIGHT: usize = 64;
/// A cluster needs exactly one of each, even where the operator never saw the answer to its own.
const CREATED_ONCE: [&str; 4] = ["configmaps", "gardenerclusters", "secrets", "shoots"];

/// Provisions `members` with as many writes of each kind as `writes` counts, spread evenly.
pub(super) async fn provision(
    harness: &Harness,
    members: Range<usize>,
    mut writes: BTreeMap<String, usize>,
) -> anyhow::Result<Duration> {
    writes.extend(CREATED_ONCE.map(|resource| (format!("create {resource}"), members.len())));
    let succeeded = FirstSeen::watch(&harness.garden, SHOOTS, has_succeeded).await?;
    // The operator's run was watched too, and a watch costs the server.
    let _ready = FirstSeen::watch(&harness.admin, RUNTIMES, is_ready).await?;
    let manifests = members.clone().map(|number| Member(number).manifest());
    let manifests = manifests.collect::<anyhow::Result<Vec<_>>>()?;
    harness.operator.forget_requests();

    let started = Instant::now();
    let clusters = stream::iter(manifests.iter().enumerate()).map(|(place, manifest)| {
        let share =
            |total: usize| (total * (place + 1)) / members.len() - total * place / members.len();
        let share = writes.iter().map(|(kind, total)| (kind.as_str(), share(*total))).collect();
        one(harness, Member(members.start + place), manifest, share, &succeeded)
    });
    clusters.buffer_unordered(IN_FLIGHT).try_collect::<()>().await?;
    let took = started.elapsed();

    let (made, due) = (harness.operator.requests().concat().len(), writes.values().sum::<usize>());
    ensure!(made == due, "the bare client made {made} writes, to the operator's {writes:?}");
    Ok(took)
}

async fn one(
    harness: &Harness,
    member: Member,
    manifest: &Value,
    share: BTreeMap<&str, usize>,
    succeeded: &FirstSeen,
) -> anyhow::Result<()> {
    let (plane, garden, template) = (&harness.control_plane, &harness.garden, &harness.template);
    let times = |kinds: &[&str]| 0..kinds.iter().filter_map(|kind| share.get(kind)).sum::<usize>();
    let changes =
        |resource: &str| times(&[&format!("update {resource}"), &format!("patch {resource}")]);
    let copy = |text: &str| serde_json::from_str::<Value>(&member.rename(text));
    let touch = |turn: usize| json!({"metadata": {"annotations": {"turn": turn.to_string()}}});

    let mut runtime = harness.admin.post(RUNTIMES, manifest).await?;
    for turn in changes("runtimes") {
        runtime = plane.patch(&member.runtime_path(), &touch(turn)).await?;
    }
    garden
        .post(GARDEN_CONFIG_MAPS, &without_server_fields(copy(&template.authentication)?))
        .await?;
    let mut shoot = without_server_fields(copy(&template.shoot)?);
    shoot.unset("metadata.annotations", MANUAL_ANNOTATION);
    for added_by_gardener in ["cloudProfileName", "dns", "seedName"] {
        shoot.unset("spec", added_by_gardener);
    }
    garden.post(SHOOTS, &shoot).await?;

    // No two in a row are equal, since the server would store nothing.
    let mut status = copy(&template.runtime)?["status"].take();
    for turn in changes("runtimes/status") {
        status.set("conditions.0.message", format!("Step {turn} is under way."));
        runtime = write_status(plane, &runtime, status.clone()).await?;
    }
    for _ in times(&["create events"]) {
        plane.post(EVENTS, &event(&runtime)).await?;
    }

    succeeded.of(&member.shoot()).await?;
    for turn in changes("shoots") {
        garden.patch(&member.shoot_path(), &touch(turn)).await?;
    }
    let finished = copy(&template.cluster)?;
    let mut cluster = plane.post(CLUSTERS, &without_server_fields(finished.clone())).await?;
    for _ in times(&["create shoots/adminkubeconfig"]) {
        let request = json!({"spec": {"expirationSeconds": 86_400}});
        garden.post(&(member.shoot_path() + "/adminkubeconfig"), &request).await?;
    }
    plane.post(SECRETS, &without_server_fields(copy(&template.secret)?)).await?;
    for _ in changes("gardenerclusters/status") {
        cluster = write_status(plane, &cluster, finished["status"].clone()).await?;
    }
    Ok(())
}

pub(super) async fn write_status(
    client: &Client,
    object: &Value,
    status: Value,
) -> anyhow::Result<Value> {
    let version = object.at("metadata.resourceVersion");
    let body = json!({
        "apiVersion": object["apiVersion"],
        "kind": object["kind"],
        "metadata": {"name": object.name(), "resourceVersion": version},
        "status": status,
    });
    client.put(&(Api::path_of(object) + "/status"), &body).await
}

/// An object less what the server and the controllers added.
fn without_server_fields(mut object: Value) -> Value {
    for key in ["uid", "creationTimestamp", "generation", "managedFields", "finalizers"] {
        object.unset("metadata", key);
    }
    object.as_object_mut().map(|object| object.remove("status"));
    object
}

fn event(runtime: &Value) -> Value {
    json!({
        "metadata": {"generateName": format!("{}-", runtime.name())},
        "eventTime": format!("{:.6}", Timestamp::now()),
        "type": "Normal",
        "reason": "Ready",
        "note": "The cluster is ready.",
        "action": "Reconcile",
        "regarding": {
            "kind": "Runtime",
            "name": runtime.name(),
            "namespace": runtime.at("metadata.namespace"),
        },
        "reportingController": "bench",
        "reportingInstance": "bench",
    })
}
