//! Setting a cluster up: the [`steps`], over the connection that a probe has opened.

mod audit_log;
mod bootstrapper;
mod cluster;
mod copy;
mod error;
mod steps;

use serde_json::Value;
use trellis_api::{Cause, Diagnosis, Owner};
use trellis_diagnose::Refusal;
use trellis_lifecycle::{LiveReads, Outcome, Stage, Stop, is_unhealthy};
use trellis_shoot::{Setup, identity};

pub(crate) use self::bootstrapper::{Sources, Unusable};
pub(crate) use self::cluster::Cluster;
use self::error::Error;
pub(crate) use self::error::retried;
use self::steps::{NameTaken, STEPS, Step, name};
use crate::context::Context;
use crate::probe;
use crate::request::{Failure, Kind, Verb, decode};
use crate::snapshot::Snapshot;

/// An error is that of the request to Gardener.
pub(crate) async fn run(snapshot: &Snapshot, cx: &Context) -> Result<Outcome, Failure> {
    let stale = Ok(Outcome::Refused(Refusal::Stale));
    let Some(shoot) = snapshot.readable_shoot() else { return stale };
    // The probe names a cause where a failed request would only name a symptom.
    let (probed, api) = match probe::with_stored(shoot, is_unhealthy(shoot), snapshot, cx).await {
        Ok(probe) => probe,
        Err(refusal) => return Ok(Outcome::Refused(refusal)),
    };
    let Some(api) = api else {
        let Some(why) = probed.unreachable.as_deref().cloned() else { return stale };
        let stopped = Some((Stage::Namespace, Stop::Failed(retried(why))));
        return Ok(Outcome::SetUp { probed: Some(probed), stopped });
    };

    let name = snapshot.shoot_name();
    let get = cx.gardener.find(Kind::Shoot.get(name).made_for(&snapshot.key));
    let Some(live) = cx.stores.shoots.write_through(name, get).await? else { return stale };
    let live: Value = decode(&live)?;
    if live["metadata"]["uid"] != shoot.metadata.uid {
        return stale;
    }
    let setup = snapshot.observe(&LiveReads::default(), |observed| {
        trellis_shoot::setup(observed.runtime, &identity(observed.runtime), &live, observed.context)
    });

    let cluster = Cluster { api: &*api, snapshot, cx };
    let mut errors = Vec::new();
    for step in &STEPS {
        if errors.is_empty() || step.independent {
            errors.extend(apply(step, &setup, cluster).await.err().map(|it| (step.stage, it)));
        }
    }
    // The optional features follow, in the order of their stages. None waits for another.
    errors.extend(audit_log::apply(cluster, &live).await.err());
    errors.extend(bootstrapper::apply(cluster).await.err().map(|it| (Stage::Bootstrapper, it)));

    let first = errors.into_iter().next();
    let stopped =
        first.map(|(stage, error)| (stage, error.into_stop(&snapshot.settings.catalogue)));
    Ok(Outcome::SetUp { probed: Some(probed), stopped })
}

async fn apply(step: &Step, setup: &Setup, cluster: Cluster<'_>) -> Result<(), Error> {
    let Some(read) = (step.read)(setup) else { return Ok(()) };
    let (kind, is_list) = (read.kind, read.verb != Verb::Get);
    let live = match is_list {
        true => cluster.list(read).await,
        false => cluster.get(read).await.map(Vec::from_iter),
    };
    let live = match live {
        Err(failure) if kind == Kind::OpenIdConnect && failure.code() == Some(404) => {
            return Err(no_oidc_kind().into());
        }
        live => live?,
    };
    // One create that is refused must not keep a removed administrator or issuer in.
    let mut first_error = None;
    for write in (step.diff)(setup, live).map_err(|NameTaken(object)| Error::name_taken(&object))? {
        match (cluster.send(write.clone()).await, &write.verb) {
            (Err(failure), Verb::Delete { .. }) if failure.is_absence_of(&write.name) => {}
            // The list had only objects with our label.
            (Err(failure), Verb::Create(body)) if failure.is_conflict() && is_list => {
                let object = format!("{} {}", write.kind, name(&decode(body)?));
                first_error.get_or_insert(Error::name_taken(&object));
            }
            (Err(failure @ Failure::Answered(_)), _) => {
                _ = first_error.get_or_insert(failure.into())
            }
            (sent, _) => _ = sent?,
        }
    }
    first_error.map_or(Ok(()), Err)
}

fn no_oidc_kind() -> Diagnosis {
    let summary = "The cluster does not serve OpenIDConnect objects, although the Shoot has the OIDC extension.";
    Diagnosis::new(Cause::ExtensionUnavailable, "set-up-without-oidc", summary)
        .retried_for(Owner::Gardener)
        .with_remedy("If it lasts, look at the extension shoot-oidc-service on the seed.")
}
