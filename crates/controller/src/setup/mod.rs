//! Setting a cluster up: the [`steps`], over the connection that a probe has opened.

mod steps;

use serde_json::Value;
use trellis_api::{Cause, Diagnosis, Owner};
use trellis_diagnose::{Catalogue, Refusal};
use trellis_lifecycle::{LiveReads, Outcome, Stage, is_unhealthy};
use trellis_shoot::{Setup, identity};

use self::steps::{NameTaken, STEPS, Step, name};
use crate::clients::{found, send};
use crate::context::Context;
use crate::ports::ApiServer;
use crate::probe;
use crate::request::{Failure, Kind, Request, Verb, decode};
use crate::snapshot::Snapshot;

enum Error {
    Request(Failure),
    NameTaken(String),
    NoOidcKind,
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Self::Request(failure)
    }
}

/// An error is that of the request to Gardener.
pub(crate) async fn run(snapshot: &Snapshot, cx: &Context) -> Result<Outcome, Failure> {
    let stale = Ok(Outcome::Refused(Refusal::Stale));
    let Some(shoot) = snapshot.readable_shoot() else { return stale };
    // The probe names a cause where a failed request would only name a symptom.
    let (probed, cluster) = match probe::with_stored(shoot, is_unhealthy(shoot), snapshot, cx).await
    {
        Ok(probe) => probe,
        Err(refusal) => return Ok(Outcome::Refused(refusal)),
    };
    let Some(cluster) = cluster else {
        let Some(why) = probed.unreachable.as_deref().cloned() else { return stale };
        let stopped = Some((Stage::Namespace, retried(why)));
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

    let mut stopped = None;
    for step in &STEPS {
        if (stopped.is_none() || step.independent)
            && let Err(error) = apply(step, &setup, &*cluster, snapshot, cx).await
        {
            stopped.get_or_insert((step.stage, diagnose(error, &snapshot.settings.catalogue)));
        }
    }
    Ok(Outcome::SetUp { probed: Some(probed), stopped })
}

async fn apply(
    step: &Step,
    setup: &Setup,
    cluster: &dyn ApiServer,
    snapshot: &Snapshot,
    cx: &Context,
) -> Result<(), Error> {
    let send =
        |it: &Request| send(cluster, &*cx.control_plane.fence, it.clone().made_for(&snapshot.key));
    let Some(read) = (step.read)(setup) else { return Ok(()) };
    let live = match found(&read.name, send(&read).await) {
        Ok(Some(one)) if read.verb == Verb::Get => vec![decode(&one)?],
        Ok(Some(list)) => decode::<Value>(&list)?["items"].as_array().cloned().unwrap_or_default(),
        Ok(None) if read.verb == Verb::Get => Vec::new(),
        Err(failure) if read.kind != Kind::OpenIdConnect || failure.code() != Some(404) => {
            return Err(failure.into());
        }
        _ => return Err(Error::NoOidcKind),
    };
    // One create that is refused must not keep a removed administrator or issuer in.
    let mut first_error = None;
    for write in (step.diff)(setup, live).map_err(|NameTaken(object)| Error::NameTaken(object))? {
        match (send(&write).await, &write.verb) {
            (Err(failure), Verb::Delete { .. }) if failure.is_absence_of(&write.name) => {}
            // The list had only objects with our label.
            (Err(failure), Verb::Create(body))
                if failure.is_conflict() && read.verb != Verb::Get =>
            {
                let object = format!("{} {}", write.kind, name(&decode(body)?));
                first_error.get_or_insert(Error::NameTaken(object));
            }
            (Err(failure @ Failure::Answered(_)), _) => {
                _ = first_error.get_or_insert(failure.into())
            }
            (sent, _) => _ = sent?,
        }
    }
    first_error.map_or(Ok(()), Err)
}

/// Whatever the rule says, a set-up that fails in the cluster is tried again.
fn retried(diagnosis: Diagnosis) -> Diagnosis {
    let owner = diagnosis.owner;
    diagnosis.retried_for(owner)
}

fn diagnose(error: Error, catalogue: &Catalogue) -> Diagnosis {
    match error {
        Error::Request(failure) => {
            let summary = "The cluster refused its set-up.";
            let unknown = || Diagnosis::new(Cause::Unclassified, "set-up-failed", summary);
            let found = catalogue.diagnose_error(&failure.to_string());
            retried(found.into_iter().next().unwrap_or_else(unknown))
        }
        Error::NameTaken(object) => {
            let summary =
                format!("The {object} exists in the cluster, and was not made by Trellis.");
            Diagnosis::new(Cause::NameConflict, "set-up-name-taken", summary)
                .needs_action_by(Owner::User)
                .with_remedy(
                    "Delete it, or give it another name. The retry annotation then saves the wait.",
                )
        }
        Error::NoOidcKind => {
            let summary = "The cluster does not serve OpenIDConnect objects, although the Shoot has the OIDC extension.";
            Diagnosis::new(Cause::ExtensionUnavailable, "set-up-without-oidc", summary)
                .retried_for(Owner::Gardener)
                .with_remedy("If it lasts, look at the extension shoot-oidc-service on the seed.")
        }
    }
}
