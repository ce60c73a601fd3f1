//! Requests to Gardener: each is rate-limited, counted, and reported to the circuit breaker.

use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::ByteString;
use parking_lot::RwLock;
use serde::Deserialize;
use serde_json::json;
use trellis_api::{Cause, Diagnosis, Owner, SignedDuration, Timestamp};
use trellis_diagnose::{Catalogue, Refusal};

use super::breaker::Breaker;
use super::fenced::{found, send};
use super::limiter::{Limiter, Urgency};
use crate::ports::{Gardener, Measurement, Metrics, WriteFence};
use crate::request::{Failure, Kind, Request, Response, Verb, decode, encode};

/// However long `Retry-After` is, a worker is not held longer than this.
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(10);

pub(crate) struct GardenerClient {
    pub(crate) server: RwLock<Arc<dyn Gardener>>,
    pub(crate) breaker: Breaker,
    pub(crate) limiter: Limiter,
    pub(crate) fence: Arc<dyn WriteFence>,
    pub(crate) metrics: Arc<dyn Metrics>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct AdminKubeconfig {
    pub(crate) kubeconfig: ByteString,
    pub(crate) expiration_timestamp: Timestamp,
}

impl GardenerClient {
    pub(crate) async fn send(&self, request: Request) -> Result<Response, Failure> {
        self.send_as(Urgency::Routine, request).await
    }

    /// As [`Self::send`], with `None` for an object that does not exist.
    pub(crate) async fn find(&self, request: Request) -> Result<Option<String>, Failure> {
        let name = request.name.clone();
        // A write rests on several reads in a row, which on a lossy link seldom all get through.
        let again = (request.verb == Verb::Get).then(|| request.clone());
        match (self.send(request).await, again) {
            (Err(failure), Some(again)) if failure.code().is_none_or(|code| code >= 500) => {
                found(&name, self.send(again).await)
            }
            (sent, _) => found(&name, sent),
        }
    }

    pub(crate) async fn admin_kubeconfig(
        &self,
        shoot: &str,
        lifetime: SignedDuration,
        urgency: Urgency,
    ) -> Result<AdminKubeconfig, Failure> {
        #[derive(Deserialize)]
        struct Granted {
            status: AdminKubeconfig,
        }
        let body = json!({
            "apiVersion": "authentication.gardener.cloud/v1alpha1",
            "kind": "AdminKubeconfigRequest",
            "spec": {"expirationSeconds": lifetime.as_secs()},
        });
        let request = Kind::Shoot.request(shoot, Verb::AdminKubeconfig(encode(&body)));
        Ok(decode::<Granted>(&self.send_as(urgency, request).await?.body)?.status)
    }

    pub(crate) async fn send_as(
        &self,
        urgency: Urgency,
        request: Request,
    ) -> Result<Response, Failure> {
        self.limiter.admit(urgency, request.runtime.as_ref()).await;
        let (verb, kind, server) = (request.verb.label(), request.kind, self.server.read().clone());
        // A write that is withheld says nothing about Gardener.
        let fenced = request.is_write() && !self.fence.may_write();
        let sent = send(&*server, &*self.fence, request).await;
        if fenced {
            return sent;
        }
        self.metrics.record(Measurement::GardenerRequest { verb, result: result_label(&sent) });
        match &sent {
            Err(failure) if is_outage(failure) => {
                self.breaker.request_failed(&unreachable(failure))
            }
            // Gardener's own server can be down while the one in front of it serves ConfigMaps.
            _ if kind == Kind::Shoot => self.breaker.request_succeeded(),
            _ => {}
        }
        if let Err(Failure::Answered(status)) = &sent
            && let Some(details) = status.details.as_ref().filter(|it| it.retry_after_seconds > 0)
        {
            let asked = Duration::from_secs(details.retry_after_seconds.into());
            tokio::time::sleep(asked.min(LONGEST_RETRY_AFTER)).await;
        }
        sent
    }

    /// What a failure means for the Runtime whose Shoot is named `shoot`.
    pub(crate) fn interpret(failure: &Failure, catalogue: &Catalogue, shoot: &str) -> Refusal {
        match failure {
            Failure::Answered(status) => catalogue.read_refusal(status, shoot, &[]),
            Failure::NoAnswer(_) | Failure::NotSent(_) => Refusal::Passing(unreachable(failure)),
        }
    }

    /// What a failure means for a request that concerns no one Shoot.
    pub(crate) fn diagnose(failure: &Failure, catalogue: &Catalogue) -> Diagnosis {
        match Self::interpret(failure, catalogue, "") {
            Refusal::Passing(diagnosis) if !is_outage(failure) => diagnosis,
            Refusal::Definite(mut diagnoses) if !diagnoses.is_empty() => diagnoses.swap_remove(0),
            _ => unreachable(failure),
        }
    }
}

fn is_outage(failure: &Failure) -> bool {
    failure.code().is_none_or(|code| matches!(code, 502..=504))
}

fn unreachable(failure: &Failure) -> Diagnosis {
    Diagnosis::new(Cause::GardenerUnreachable, "gardener-unreachable", "Gardener does not answer.")
        .retried_for(Owner::Gardener)
        .with_evidence(failure.to_string())
        .with_remedy("Trellis keeps trying. If it lasts, check the landscape and the way to it.")
}

fn result_label(sent: &Result<Response, Failure>) -> &'static str {
    match sent.as_ref().map_err(Failure::code) {
        Ok(_) => "success",
        Err(Some(404)) => "not_found",
        Err(Some(409)) => "conflict",
        Err(Some(429)) => "throttled",
        Err(Some(400..=499)) => "refused",
        Err(Some(_)) => "server_error",
        Err(None) => "no_answer",
    }
}
