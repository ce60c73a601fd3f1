//! Requests to the control plane, and what their failures mean.

use std::sync::Arc;

use kube::core::TypeMeta;
use kube::{Resource, ResourceExt};
use serde::Serialize;
use serde_json::{Value, json};
use trellis_api::{Cause, Diagnosis, Owner};

use super::fenced::{found, send};
use crate::ports::{ControlPlane, WriteFence};
use crate::request::{Failure, Kind, Request, Verb, encode};

pub(crate) struct ControlPlaneClient {
    pub(crate) server: Arc<dyn ControlPlane>,
    pub(crate) fence: Arc<dyn WriteFence>,
}

impl ControlPlaneClient {
    pub(crate) async fn send(&self, request: Request) -> Result<String, Failure> {
        Ok(send(&*self.server, &*self.fence, request).await?.body)
    }

    /// As [`Self::send`], with `None` for an object that does not exist.
    pub(crate) async fn find(&self, request: Request) -> Result<Option<String>, Failure> {
        let name = request.name.clone();
        found(&name, send(&*self.server, &*self.fence, request).await)
    }

    /// The resource version ties the status to the very object that it was computed from.
    pub(crate) async fn write_status<K: Resource<DynamicType = ()>>(
        &self,
        kind: Kind,
        object: &K,
        status: &impl Serialize,
    ) -> Result<Option<String>, Failure> {
        #[derive(Serialize)]
        struct Body<S> {
            #[serde(flatten)]
            types: TypeMeta,
            metadata: Value,
            status: S,
        }
        let name = object.name_any();
        let metadata = json!({"name": name, "resourceVersion": object.resource_version()});
        let body = Body { types: TypeMeta::resource::<K>(), metadata, status };
        self.find(kind.request(&name, Verb::UpdateStatus(encode(&body)))).await
    }

    /// A failure here is never the Runtime's fault, and is always retried.
    pub(crate) fn diagnose(failure: &Failure) -> Diagnosis {
        let diagnosis = match failure.code() {
            Some(401 | 403) => {
                let summary = "The control plane refused a request of the operator.";
                Diagnosis::new(Cause::OperatorMisconfigured, "control-plane-refused", summary)
                    .with_remedy("Compare the operator's role with config/rbac/control-plane.yaml, and check the namespace's quotas.")
            }
            _ => {
                let summary = "A request to the control plane failed.";
                Diagnosis::new(Cause::Unclassified, "control-plane-failed", summary)
                    .with_remedy("If it lasts, look at the control plane's API server.")
            }
        };
        diagnosis.retried_for(Owner::Platform).with_evidence(failure.to_string())
    }
}
