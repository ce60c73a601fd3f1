//! Requests to one API server, with errors that say what is missing.

use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use kube::api::{GetParams, ListParams};
use kube::client::AuthError;
use kube::core::{ListMeta, ObjectMeta, Request, Status};
use kube::{Client, Config};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use trellis_diagnose::sanitize;

use super::connection::Connection;

const PAGE_SIZE: u32 = 500;

/// One API server.
pub(crate) struct Server {
    pub(crate) client: Client,
    url: String,
    timeout: Duration,
}

/// The server at this address does not have the kind of object that was asked for.
#[derive(Debug, thiserror::Error)]
#[error("{0} serves no such resource; is it the right cluster?")]
pub(crate) struct NotServed(String);

impl Server {
    pub(super) fn new(config: Config, connection: &Connection) -> anyhow::Result<Self> {
        let authority = config.cluster_url.authority().map_or("", |authority| authority.as_str());
        let url = authority.rsplit('@').next().unwrap_or_default().to_owned();
        let client = Client::try_from(config).map_err(|error| anyhow!(describe(&error)));
        let client = client.with_context(|| format!("cannot log in to {url}"))?;
        let timeout = Some(connection.request_timeout()).filter(|limit| !limit.is_zero());
        Ok(Self { client, url, timeout: timeout.unwrap_or(Duration::MAX) })
    }

    /// Awaits a request. The inner error is the server's own answer, the outer the lack of one.
    pub(crate) async fn send<T>(
        &self,
        request: impl Future<Output = kube::Result<T>>,
    ) -> anyhow::Result<Result<T, Box<Status>>> {
        match tokio::time::timeout(self.timeout, request).await {
            Ok(Ok(answer)) => Ok(Ok(answer)),
            Ok(Err(kube::Error::Api(status))) => Ok(Err(status)),
            Ok(Err(kube::Error::SerdeError(error))) if !error.is_data() => Err(self.unexpected()),
            Ok(Err(error)) => Err(anyhow!("{}: {}", self.url, describe(&error))),
            Err(_) => Err(anyhow!("{} did not answer within --request-timeout", self.url)),
        }
    }

    /// Awaits a request that has to succeed.
    pub(crate) async fn expect_ok<T>(
        &self,
        request: impl Future<Output = kube::Result<T>>,
    ) -> anyhow::Result<T> {
        self.send(request).await?.map_err(|status| self.refusal(&status))
    }

    /// The object `name` in the collection at `path`, unless the server says that there is none.
    pub(crate) async fn get<T: DeserializeOwned>(
        &self,
        path: &str,
        name: &str,
    ) -> anyhow::Result<Option<T>> {
        let request = Request::new(path).get(name, &GetParams::default())?;
        match self.send(self.client.request_text(request)).await? {
            Ok(body) => self.decode(path, name, body.as_bytes()).map(Some),
            Err(status) if status.code == 404 && names_an_object(&status) => Ok(None),
            Err(status) => Err(self.refusal(&status)),
        }
    }

    /// A successful response as the object `name` of the collection at `path`, if it is that.
    pub(super) fn decode<T: DeserializeOwned>(
        &self,
        path: &str,
        name: &str,
        body: &[u8],
    ) -> anyhow::Result<T> {
        #[derive(Deserialize)]
        struct Head {
            kind: String,
            metadata: ObjectMeta,
        }

        let is_expected = serde_json::from_slice(body).is_ok_and(|Head { kind, metadata }| {
            holds_kind(path, &kind) && metadata.name.as_deref() == Some(name)
        });
        ensure!(is_expected, self.unexpected());
        serde_json::from_slice(body).map_err(|error| anyhow!("{}: {}", self.url, describe(&error)))
    }

    /// Hands each object at `path` to `visit`, holding one page at a time.
    pub(crate) async fn each<T: DeserializeOwned>(
        &self,
        path: &str,
        params: ListParams,
        mut visit: impl FnMut(T),
    ) -> anyhow::Result<()> {
        #[derive(Deserialize)]
        struct Page<T> {
            #[serde(default)]
            kind: String,
            #[serde(default)]
            metadata: ListMeta,
            items: Option<Vec<T>>,
        }

        let mut params = params.limit(PAGE_SIZE);
        loop {
            let request = Request::new(path).list(&params)?;
            let page: Page<T> = self.expect_ok(self.client.request(request)).await?;
            let kind = page.kind.strip_suffix("List");
            ensure!(kind.is_some_and(|kind| holds_kind(path, kind)), self.unexpected());
            page.items.into_iter().flatten().for_each(&mut visit);
            params.continue_token = page.metadata.continue_.filter(|token| !token.is_empty());
            if params.continue_token.is_none() {
                return Ok(());
            }
        }
    }

    pub(crate) async fn list<T: DeserializeOwned>(
        &self,
        path: &str,
        params: ListParams,
    ) -> anyhow::Result<Vec<T>> {
        let mut objects = Vec::new();
        self.each(path, params, |object| objects.push(object)).await?;
        Ok(objects)
    }

    /// A proxy or a login page may answer any request with 200.
    fn unexpected(&self) -> anyhow::Error {
        anyhow!("{} did not return the requested object; is a proxy in the way?", self.url)
    }

    pub(super) fn refusal(&self, status: &Status) -> anyhow::Error {
        match status.code {
            401 => anyhow!("{} rejects the kubeconfig's credentials; log in again", self.url),
            404 if !names_an_object(status) => NotServed(self.url.clone()).into(),
            _ => anyhow!(sanitize(&status.message, 1000)),
        }
    }
}

/// Whether the collection at `path` is named after `kind`.
fn holds_kind(path: &str, kind: &str) -> bool {
    let (plural, kind) = (path.rsplit('/').next().unwrap_or_default(), kind.to_ascii_lowercase());
    let stem = kind.strip_suffix('y').filter(|_| plural.ends_with("ies")).unwrap_or(&kind);
    matches!(plural.strip_prefix(stem), Some("s" | "es" | "ies"))
}

/// A 404 for a kind that is not installed, or from a proxy, names none.
fn names_an_object(status: &Status) -> bool {
    status.details.as_ref().is_some_and(|details| !details.name.is_empty())
}

/// The innermost reason, since kube's outer ones say only "client error (Connect)".
pub(super) fn describe(error: &(dyn std::error::Error + 'static)) -> String {
    let mut innermost = error;
    for source in std::iter::successors(Some(error), |error| error.source()) {
        // A plugin's standard output is where the credentials are, so it is never quoted.
        match source.downcast_ref() {
            Some(AuthError::AuthExecRun { out, .. }) => {
                let said = sanitize(&String::from_utf8_lossy(&out.stderr), 1000);
                return format!("the login plugin failed ({}) {said}", out.status);
            }
            Some(AuthError::AuthExecParse(_)) => return "the login plugin gave no token".into(),
            Some(error) => return error.to_string(),
            None => innermost = source,
        }
    }
    sanitize(&innermost.to_string(), 1000)
}
