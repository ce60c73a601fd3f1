//! The control plane: the cluster that holds Runtimes, GardenerClusters and their Secrets.

use std::time::Duration;

use k8s_openapi::api::core::v1::ObjectReference;
use kube::Client;
use serde_json::json;
use tracing::{info, warn};
use trellis_api::{Cause, Diagnosis, Owner, Timestamp};
use trellis_lifecycle::EventRecord;

use super::{Collection, Failure, Permit, Request};

const DEADLINE: Duration = Duration::from_secs(10);

pub(crate) struct Plane {
    pub(crate) client: Client,
    pub(crate) runtimes: Collection,
    pub(crate) clusters: Collection,
    pub(crate) secrets: Collection,
    pub(crate) config_maps: Collection,
    events: Collection,
    permit: Permit,
    instance: String,
}

impl Plane {
    pub(crate) fn new(client: Client, namespace: &str, permit: Permit) -> Self {
        let within = |group: &str, plural: &str| {
            Collection(format!("{group}/namespaces/{namespace}/{plural}"))
        };
        let ours = "/apis/infrastructuremanager.kyma-project.io/v1";
        Self {
            client,
            runtimes: within(ours, "runtimes"),
            clusters: within(ours, "gardenerclusters"),
            secrets: within("/api/v1", "secrets"),
            config_maps: within("/api/v1", "configmaps"),
            events: within("/apis/events.k8s.io/v1", "events"),
            permit,
            instance: std::env::var("HOSTNAME").unwrap_or_else(|_| "trellis-operator".to_owned()),
        }
    }

    pub(crate) async fn send(&self, request: Request) -> Result<String, Failure> {
        request.send(&self.client, &self.permit, DEADLINE).await
    }

    pub(crate) async fn find(&self, request: Request) -> Result<Option<String>, Failure> {
        request.find(&self.client, &self.permit, DEADLINE).await
    }

    /// Logs the notice and records it as an event. An event that is lost holds nothing up.
    // Not through kube's recorder, which keeps the first text of a repeated reason.
    pub(crate) async fn announce(&self, regarding: ObjectReference, notice: &EventRecord) {
        let EventRecord { warning, reason, note } = notice;
        let (kind, name) =
            (regarding.kind.as_deref(), regarding.name.as_deref().unwrap_or_default());
        match warning {
            true => warn!(kind, name, reason, "{note}"),
            false => info!(kind, name, reason, "{note}"),
        }
        let event = json!({
            "apiVersion": "events.k8s.io/v1",
            "kind": "Event",
            "metadata": {"generateName": format!("{name}-")},
            "eventTime": format!("{:.6}", Timestamp::now()),
            "type": if *warning { "Warning" } else { "Normal" },
            "reason": reason,
            "note": note,
            "action": "Reconcile",
            "regarding": regarding,
            "reportingController": "trellis",
            "reportingInstance": self.instance,
        });
        if let Err(error) = self.send(self.events.create(&event)).await {
            warn!(name, %error, "cannot record an event");
        }
    }

    /// The operator's trouble with its own cluster is never the Runtime's fault, and is retried.
    pub(crate) fn diagnose(failure: &Failure) -> Diagnosis {
        let diagnosis = match failure.code() {
            Some(401 | 403) => {
                let summary = "The control plane refused a request of the operator.";
                Diagnosis::new(Cause::OperatorMisconfigured, "control-plane-refused", summary)
                    .with_remedy("Compare the operator's role with config/rbac/control-plane.yaml, and check the namespace's quotas.")
            }
            _ => Diagnosis::new(
                Cause::Unclassified,
                "control-plane-failed",
                "A request to the control plane failed.",
            )
            .with_remedy("If it lasts, look at the control plane's API server."),
        };
        diagnosis.retried_for(Owner::Platform).with_evidence(failure.to_string())
    }
}
