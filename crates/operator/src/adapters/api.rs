//! Single requests to an API server.

use std::error::Error;
use std::io;
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use http::response::Parts;
use http::{HeaderValue, StatusCode, header};
use kube::Client;
use kube::api::{
    DeleteParams, GetParams, ListParams, Patch, PatchParams, PostParams, Preconditions,
};
use kube::client::Body;
use kube::core::Status;
use trellis_controller::ports::ApiServer;
use trellis_controller::request::{Failure, Kind, Location, Request, Response, Verb};

const FIELD_MANAGER: &str = "trellis";
const USER_AGENT: &str = concat!("trellis-operator/", env!("CARGO_PKG_VERSION"));

/// A client that sends each request once. kube's retries would repeat a write unseen, for minutes.
pub(crate) fn connect(mut config: kube::Config) -> kube::Result<Client> {
    config.default_retry = false;
    config.headers.push((header::USER_AGENT, HeaderValue::from_static(USER_AGENT)));
    config.try_into()
}

#[derive(Clone)]
pub(super) struct Api {
    pub(super) client: Client,
    pub(super) namespace: String,
    pub(super) timeout: Duration,
}

impl ApiServer for Api {
    fn send(&self, request: Request) -> BoxFuture<'_, Result<Response, Failure>> {
        let exchange = async move {
            let request =
                self.http(request).map_err(|error| Failure::NotSent(error.to_string()))?;
            let response = self.client.send(request.map(Body::from)).await.map_err(failure)?;
            let (head, body) = response.into_parts();
            let body =
                String::from_utf8_lossy(&body.collect_bytes().await.map_err(failure)?).into();
            read(&head, body)
        };
        within(self.timeout, exchange).boxed()
    }
}

impl Api {
    pub(super) fn path(&self, kind: Kind) -> String {
        self.path_at(kind, Location::Usual)
    }

    fn path_at(&self, kind: Kind, location: Location) -> String {
        const OURS: &str = "/apis/infrastructuremanager.kyma-project.io/v1";
        const GARDENER: &str = "/apis/core.gardener.cloud/v1beta1";
        let scope = match location {
            Location::Usual => format!("/namespaces/{}", self.namespace),
            Location::Namespace(namespace) => format!("/namespaces/{namespace}"),
            Location::AllNamespaces => String::new(),
            Location::Path(path) => return path,
        };
        let namespaced = |group: &str, plural| format!("{group}{scope}/{plural}");
        match kind {
            Kind::Runtime => namespaced(OURS, "runtimes"),
            Kind::RuntimeRollout => namespaced(&format!("{OURS}alpha1"), "runtimerollouts"),
            Kind::GardenerCluster => namespaced(OURS, "gardenerclusters"),
            Kind::RuntimeIncident => namespaced(&format!("{OURS}alpha1"), "runtimeincidents"),
            Kind::Secret => namespaced("/api/v1", "secrets"),
            Kind::ConfigMap => namespaced("/api/v1", "configmaps"),
            Kind::Lease => namespaced("/apis/coordination.k8s.io/v1", "leases"),
            Kind::Shoot => namespaced(GARDENER, "shoots"),
            Kind::CloudProfile => format!("{GARDENER}/cloudprofiles"),
            Kind::Seed => format!("{GARDENER}/seeds"),
            Kind::SystemConfigMap => "/api/v1/namespaces/kube-system/configmaps".into(),
            Kind::Namespace => "/api/v1/namespaces".into(),
            Kind::OpenIdConnect => {
                "/apis/authentication.gardener.cloud/v1alpha1/openidconnects".into()
            }
            Kind::ClusterRoleBinding => {
                "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings".into()
            }
            Kind::CustomResourceDefinition => {
                "/apis/apiextensions.k8s.io/v1/customresourcedefinitions".into()
            }
            Kind::Kyma => namespaced("/apis/operator.kyma-project.io/v1beta2", "kymas"),
            Kind::RegistryCacheConfig => {
                namespaced("/apis/core.kyma-project.io/v1beta1", "registrycacheconfigs")
            }
            Kind::AuditLog => {
                namespaced("/apis/auditlogmanager.kyma-project.io/v1beta1", "auditlogs")
            }
            Kind::ClusterTrustBundle => {
                "/apis/certificates.k8s.io/v1beta1/clustertrustbundles".into()
            }
            Kind::Deployment => namespaced("/apis/apps/v1", "deployments"),
            Kind::Pod => namespaced("/api/v1", "pods"),
            Kind::Other => "/".into(),
        }
    }

    fn http(
        &self,
        Request { kind, name, verb, location, .. }: Request,
    ) -> Result<http::Request<Vec<u8>>, kube::core::request::Error> {
        let url = kube::core::Request::new(self.path_at(kind, location));
        let field_manager = Some(FIELD_MANAGER.to_owned());
        let post = PostParams { field_manager: field_manager.clone(), dry_run: false };
        match verb {
            Verb::Get => url.get(&name, &GetParams::default()),
            Verb::List { labels: label_selector, limit, continue_token } => url.list(&ListParams {
                label_selector,
                limit,
                continue_token,
                ..Default::default()
            }),
            Verb::Create(body) => url.create(&post, body.into()),
            Verb::Update(body) => url.replace(&name, &post, body.into()),
            Verb::UpdateStatus(body) => {
                url.replace_subresource("status", &name, &post, body.into())
            }
            Verb::MergePatch(patch) => {
                let params = PatchParams { field_manager, ..PatchParams::default() };
                url.patch(&name, &params, &Patch::Merge(patch))
            }
            Verb::Apply { manager, object } => {
                url.patch(&name, &PatchParams::apply(manager).force(), &Patch::Apply(object))
            }
            Verb::Delete { uid, resource_version } => {
                let preconditions = Preconditions { uid: Some(uid), resource_version };
                url.delete(&name, &DeleteParams::default().preconditions(preconditions))
            }
            Verb::AdminKubeconfig(body) => url.create_subresource(
                "adminkubeconfig",
                &name,
                &PostParams::default(),
                body.into(),
            ),
        }
    }
}

/// kube's client would drop the headers, which hold the warnings and `Retry-After`.
fn read(head: &Parts, body: String) -> Result<Response, Failure> {
    let values = |name| head.headers.get_all(name).iter().filter_map(|value| value.to_str().ok());
    if !head.status.is_client_error() && !head.status.is_server_error() {
        // `299 - "text"`, with the text escaped as in JSON.
        let texts = values(header::WARNING).filter_map(|it| it.get(it.find('"')?..));
        let warnings = texts.filter_map(|quoted| serde_json::from_str(quoted).ok()).collect();
        return Ok(Response { body, warnings });
    }
    let status = serde_json::from_str(&body).ok().filter(|status: &Status| status.code != 0);
    let mut status = status.unwrap_or_else(|| {
        let reason = match head.status {
            // API priority and fairness answers in plain text.
            StatusCode::TOO_MANY_REQUESTS => "TooManyRequests",
            _ => "Failed to parse error data",
        };
        Status::failure(body.trim(), reason).with_code(head.status.as_u16())
    });
    if let Some(seconds) = values(header::RETRY_AFTER).find_map(|value| value.parse::<u32>().ok()) {
        status.details = status.details.or_else(|| serde_json::from_str("{}").ok());
        status.details.iter_mut().for_each(|details| details.retry_after_seconds = seconds);
    }
    Err(Failure::Answered(status.boxed()))
}

pub(super) async fn within<T>(
    timeout: Duration,
    request: impl Future<Output = Result<T, Failure>>,
) -> Result<T, Failure> {
    let late = |_| Failure::NoAnswer(format!("no answer within {timeout:?}"));
    tokio::time::timeout(timeout, request).await.map_err(late)?
}

pub(super) fn failure(error: kube::Error) -> Failure {
    let causes = || std::iter::successors(Some(&error as &dyn Error), |error| (*error).source());
    let refused = causes()
        .filter_map(|cause| cause.downcast_ref().map(io::Error::kind))
        .any(|kind| kind == io::ErrorKind::ConnectionRefused);
    // The layers around the innermost cause only name libraries.
    let text = causes().last().map(ToString::to_string).unwrap_or_default();
    match error {
        kube::Error::Api(status) if status.code != 0 => Failure::Answered(status),
        // A decoder's message may quote the body.
        kube::Error::Api(_) | kube::Error::SerdeError(_) => {
            Failure::NoAnswer("the answer is not what was asked for".to_owned())
        }
        _ if refused => Failure::NotSent(text),
        _ => Failure::NoAnswer(text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn head(code: u16, name: &str, value: &str) -> Parts {
        http::Response::builder().status(code).header(name, value).body(()).unwrap().into_parts().0
    }

    #[test]
    fn a_plain_text_429_is_the_servers_own_and_keeps_its_pause() {
        let body = "Too many requests, please try again later.\n".to_owned();
        let Err(Failure::Answered(status)) = read(&head(429, "retry-after", "4"), body) else {
            panic!("it is a refusal");
        };
        assert_eq!(status.reason, "TooManyRequests");
        assert_eq!(status.details.unwrap().retry_after_seconds, 4);
    }

    #[test]
    fn warning_headers_are_unquoted() {
        let head = head(201, "warning", r#"299 - "unknown field \"spec.systemReserved\"""#);
        let warnings = read(&head, "{}".to_owned()).unwrap().warnings;
        assert_eq!(warnings, [r#"unknown field "spec.systemReserved""#]);
    }
}
