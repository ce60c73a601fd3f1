//! A client that does no more than HTTP, for the baselines and for watching.

use std::path::Path;

use anyhow::{Context, ensure};
use futures::stream::{self, BoxStream};
use futures::{AsyncBufReadExt, Stream, StreamExt, TryStreamExt};
use http::header::{ACCEPT, CONTENT_TYPE};
use http::{Method, Request};
use kube::api::{ListParams, WatchParams};
use kube::config::{KubeConfigOptions, Kubeconfig};
use serde::Deserialize;
use serde_json::Value;
use trellis_e2e::Json;

pub(crate) const JSON: &str = "application/json";
pub(crate) const METADATA: &str =
    "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";

type Lines = BoxStream<'static, std::io::Result<String>>;

#[derive(Clone)]
pub(crate) struct Client(kube::Client);

impl Client {
    pub(crate) async fn from_kubeconfig(path: &Path) -> anyhow::Result<Self> {
        let (file, options) = (Kubeconfig::read_from(path)?, KubeConfigOptions::default());
        Self::new(kube::Config::from_custom_kubeconfig(file, &options).await?)
    }

    pub(crate) fn from_url(url: &str) -> anyhow::Result<Self> {
        Self::new(kube::Config::new(url.parse()?))
    }

    fn new(mut config: kube::Config) -> anyhow::Result<Self> {
        (config.default_retry, config.disable_compression, config.proxy_url) = (false, true, None);
        Ok(Self(config.try_into()?))
    }

    pub(crate) async fn text(&self, path: &str, accept: &str) -> anyhow::Result<String> {
        let request = Request::get(path).header(ACCEPT, accept).body(Vec::new())?;
        self.0.request_text(request).await.with_context(|| format!("GET {path}"))
    }

    pub(crate) async fn get(&self, path: &str) -> anyhow::Result<Value> {
        Ok(serde_json::from_str(&self.text(path, JSON).await?)?)
    }

    pub(crate) async fn post(&self, path: &str, object: &Value) -> anyhow::Result<Value> {
        self.write(Method::POST, path, JSON, object).await
    }

    pub(crate) async fn put(&self, path: &str, object: &Value) -> anyhow::Result<Value> {
        self.write(Method::PUT, path, JSON, object).await
    }

    /// A JSON patch if `patch` is a list, and else a merge patch.
    pub(crate) async fn patch(&self, path: &str, patch: &Value) -> anyhow::Result<Value> {
        let kind = if patch.is_array() { "json" } else { "merge" };
        self.write(Method::PATCH, path, &format!("application/{kind}-patch+json"), patch).await
    }

    async fn write(
        &self,
        method: Method,
        path: &str,
        content_type: &str,
        body: &Value,
    ) -> anyhow::Result<Value> {
        let request = Request::builder().method(&method).uri(path);
        let request = request.header(CONTENT_TYPE, content_type).body(serde_json::to_vec(body)?)?;
        self.0.request(request).await.with_context(|| format!("{method} {path}"))
    }

    /// Reads a collection in client-go's pages of 500, keeps nothing, and returns the count.
    pub(crate) async fn read_through(&self, path: &str, accept: &str) -> anyhow::Result<usize> {
        #[derive(Deserialize)]
        struct Page {
            metadata: Value,
            items: Vec<serde::de::IgnoredAny>,
        }
        let (mut count, mut params) = (0, ListParams::default().limit(500));
        loop {
            let text = self.text(&list_url(path, &params)?, accept).await?;
            let page: Page = serde_json::from_str(&text)?;
            count += page.items.len();
            match page.metadata.text("continue") {
                "" => return Ok(count),
                token => params = params.continue_token(token),
            }
        }
    }

    /// The objects of a collection that are written from now on.
    pub(crate) async fn watch(
        &self,
        path: &str,
    ) -> anyhow::Result<impl Stream<Item = anyhow::Result<Value>> + Send + use<>> {
        let now = self.get(&list_url(path, &ListParams::default().limit(1))?).await?;
        let version = now.text("metadata.resourceVersion").to_owned();
        let (client, path) = (self.clone(), path.to_owned());
        let events = client.events(&path, &version).await?;
        let next =
            async |(client, path, mut version, mut events): (Self, String, String, Lines)| {
                let line = loop {
                    match events.try_next().await? {
                        Some(line) => break line,
                        // A busy server ends a watch that falls behind.
                        None => events = client.events(&path, &version).await?,
                    }
                };
                let mut event: Value = serde_json::from_str(&line)?;
                ensure!(event["type"] != "ERROR", "the watch failed: {}", event["object"]);
                event.text("object.metadata.resourceVersion").clone_into(&mut version);
                Ok(Some((event["object"].take(), (client, path, version, events))))
            };
        Ok(stream::try_unfold((client, path, version, events), next))
    }

    async fn events(&self, path: &str, version: &str) -> anyhow::Result<Lines> {
        let params = WatchParams::default().disable_bookmarks();
        let request = kube::core::Request::new(path).watch(&params, version)?;
        Ok(self.0.request_stream(request).await?.lines().boxed())
    }
}

fn list_url(path: &str, params: &ListParams) -> anyhow::Result<String> {
    Ok(kube::core::Request::new(path).list(params)?.uri().to_string())
}
