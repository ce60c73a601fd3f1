//! Reads Gardener's answer to a request of ours that it did not carry out.

mod field;
mod field_error;
mod path;
mod sentence;

use kube::core::Status;
use serde_json::Value;
use trellis_api::{Cause, Diagnosis, Owner, gardener};

use self::field_error::FieldError;
use crate::text::{MAX_EVIDENCE, both_ends, sanitize};
use crate::{Catalogue, causes};

/// What a refusal means for the one who asked.
#[derive(Clone, Debug, PartialEq)]
pub enum Refusal {
    /// Gardener itself says that this very Shoot is not found.
    Absent,
    AlreadyExists,
    /// The Shoot is no longer as it was read: read it again.
    Stale,
    /// A deletion needs its confirming annotation first.
    Unconfirmed,
    /// Nothing is at fault, but it is too early. The text says what to wait for.
    NotYet(String),
    /// The same request may succeed soon.
    Passing(Diagnosis),
    /// Only a changed input cures it. Never empty.
    Definite(Vec<Diagnosis>),
}

/// What kube puts in place of the reason when the body was no `Status`.
const NO_STATUS_BODY: &str = "Failed to parse error data";

const TOO_EARLY: [(&str, &str); 8] = [
    ("object is being deleted", "A Shoot of this name is still being deleted."),
    ("advertisedAddresses", "The cluster's API server has no address yet."),
    ("could not get client CA", "The cluster has no certificate authority yet."),
    ("could not get cluster CA", "The cluster has no certificate authority yet."),
    ("is currently hibernated and cannot be scaled", "The cluster has not woken up yet."),
    ("cannot change shoot spec during", MIGRATING),
    ("cannot mark shoot for deletion during", MIGRATING),
    ("has been rescheduled to a new seed", MIGRATING),
];
const MIGRATING: &str = "The cluster's control plane is moving to another seed.";

impl Catalogue {
    /// Reads Gardener's refusal of a request about the Shoot named `shoot`.
    ///
    /// `pool_paths` holds the Runtime path of each pool that was sent. If it is empty, the first
    /// pool is taken for `workers[0]` and the others for `additionalWorkers`.
    pub fn read_refusal(&self, status: &Status, shoot: &str, pool_paths: &[String]) -> Refusal {
        let message = &*both_ends(&status.message);
        if status.reason == NO_STATUS_BODY || status.code == 0 {
            return passing("foreign-answer", "Something other than Gardener answered", status);
        }
        let errors = FieldError::all(status, message);
        if let Some(step) = next_step(status, message, &errors, shoot) {
            return step;
        }
        if let Some(passing) = passing_fault(status, message) {
            return passing;
        }
        let mut diagnoses = sentence::read(message, pool_paths);
        if diagnoses.is_empty() && (status.code < 500 || message.contains("denied the request")) {
            diagnoses = field::diagnose(errors, pool_paths);
        }
        if diagnoses.is_empty() {
            match status.code {
                400 | 403 | 413 | 415 | 422 => diagnoses = self.unknown_refusal(message),
                404 => return passing("api-missing", "Gardener's API is not served", status),
                _ => {
                    return passing("server-error", "Gardener could not serve the request", status);
                }
            }
        }
        Refusal::Definite(diagnoses)
    }

    /// Like [`Catalogue::read_refusal`] for a create or an update, but it can name what the
    /// `shoot` that was sent refers to, where Gardener does not.
    pub fn read_write_refusal(
        &self,
        status: &Status,
        shoot: &Value,
        pool_paths: &[String],
    ) -> Refusal {
        let name = shoot["metadata"]["name"].as_str().unwrap_or_default();
        let mut refusal = self.read_refusal(status, name, pool_paths);
        if let Refusal::Definite(diagnoses) = &mut refusal {
            diagnoses.iter_mut().for_each(|diagnosis| sentence::name_resources(diagnosis, shoot));
        }
        refusal
    }

    fn unknown_refusal(&self, message: &str) -> Vec<Diagnosis> {
        let definite = |diagnosis: Diagnosis| {
            let owner = Some(diagnosis.owner).filter(|owner| *owner != Owner::Unknown);
            diagnosis.needs_action_by(owner.unwrap_or(Owner::Platform))
        };
        // A body that Gardener cannot decode is our own mistake, whatever a rule makes of its words.
        if message.contains("cannot be handled as a") {
            return vec![definite(causes::unclassified(message))];
        }
        self.diagnose_error(message).into_iter().map(definite).collect()
    }
}

/// The refusals that are no fault, and only say what to do next.
fn next_step(
    status: &Status,
    message: &str,
    errors: &[FieldError],
    shoot: &str,
) -> Option<Refusal> {
    // A refused value is the user's text, and must not pass for Gardener's.
    let says = |sign: &str| {
        let is_quoted =
            |error: &FieldError| error.value.as_ref().is_some_and(|it| it.contains(sign));
        message.contains(sign) && !errors.iter().any(is_quoted)
    };
    if let Some((_, awaited)) = TOO_EARLY.iter().find(|(sign, _)| says(sign)) {
        return Some(Refusal::NotYet((*awaited).to_owned()));
    }
    let is_about_shoot = status.details.as_ref().is_some_and(|details| {
        let is_shoot = matches!(&*details.kind, "shoots" | "Shoot");
        is_shoot && details.group == gardener::GROUP && details.name == shoot
    });
    // Gardener forbids the spec as a whole only while the Shoot is being deleted.
    let is_frozen = errors.iter().any(|error| error.path == "spec" && error.kind == "Forbidden")
        || says("if deletion timestamp is set");
    match (status.code, &*status.reason) {
        (404, "NotFound") if is_about_shoot && !says("could not find the requested resource") => {
            Some(Refusal::Absent)
        }
        (409, "AlreadyExists") => Some(Refusal::AlreadyExists),
        (409 | 410, _) => Some(Refusal::Stale),
        (422, _) if is_frozen => Some(Refusal::Stale),
        (403, _) if says("annotation to delete") => Some(Refusal::Unconfirmed),
        _ => None,
    }
}

fn passing_fault(status: &Status, message: &str) -> Option<Refusal> {
    let says = |sign| message.contains(sign);
    Some(match status.code {
        // Tokens are replaced on disk, so a new one may already be on its way.
        401 => {
            let summary = "Gardener does not accept the operator's credentials.";
            let diagnosis =
                causes::diagnosis(Cause::GardenerAccessDenied, "unauthenticated", summary)
                    .with_remedy("Renew the credentials in the operator's Gardener kubeconfig.")
                    .with_evidence(sanitize(message, MAX_EVIDENCE));
            Refusal::Passing(diagnosis.retried_for(Owner::Platform))
        }
        429 => passing("throttled", "Gardener asks for fewer requests", status),
        403 if says("not yet ready to handle request") || says("status unknown for quota") => {
            passing("warming-up", "Gardener's API server is still starting", status)
        }
        _ if says("failed calling webhook") => {
            passing("webhook-down", "One of Gardener's admission webhooks does not answer", status)
        }
        _ => return None,
    })
}

fn passing(rule: &str, what: &str, status: &Status) -> Refusal {
    let summary = match status.code {
        0 => format!("{what}."),
        code => format!("{what} (HTTP {code})."),
    };
    let diagnosis =
        causes::diagnosis(Cause::GardenerUnreachable, &format!("gardener-{rule}"), &summary);
    Refusal::Passing(diagnosis.with_evidence(sanitize(&status.message, MAX_EVIDENCE)))
}
