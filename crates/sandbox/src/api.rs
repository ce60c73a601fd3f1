//! An untyped client.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use bytes::{Bytes, BytesMut};
use futures::{FutureExt, Stream, StreamExt, TryStreamExt, stream};
use http::header::{
    ACCEPT_ENCODING, AUTHORIZATION, CONNECTION, CONTENT_LENGTH, CONTENT_TYPE, HOST,
    TRANSFER_ENCODING, WARNING,
};
use http::{HeaderMap, HeaderValue, Method, Request};
use http_body_util::BodyExt;
use serde_json::Value;

use crate::background::{self, Task};
use crate::pki::Authority;
use crate::wire::{Body, Call, Handler, Reply};
use crate::{ApiError, Json};

pub(crate) const JSON: &str = "application/json";
pub(crate) const APPLY_PATCH: &str = "application/apply-patch+yaml";
pub(crate) const MERGE_PATCH: &str = "application/merge-patch+json";

/// A client that speaks in paths and JSON values, and never retries.
#[derive(Clone)]
pub struct Api {
    client: kube::Client,
    authorization: HeaderValue,
}

/// What [`Api::follow`] reports.
#[non_exhaustive]
pub enum Change {
    /// Found by a list: earlier versions may have been missed.
    Listed(Value),
    Written(Value),
    Gone(Value),
}

/// A server's answer to [`Api::exchange`], whether it accepts or refuses.
#[derive(Debug)]
#[non_exhaustive]
pub struct Answer {
    pub code: u16,
    /// The object, or the `Status` of a refusal.
    pub body: Value,
    /// The body as it was sent, with its keys in the server's order.
    pub text: String,
    /// The texts of the `Warning` headers.
    pub warnings: Vec<String>,
}

impl Api {
    pub(crate) fn new(url: &str, authority: &Authority, token: &str) -> anyhow::Result<Self> {
        let mut config = kube::Config::new(url.parse()?);
        config.root_cert = Some(vec![authority.der()]);
        config.default_retry = false;
        config.disable_compression = true;
        let _runtime = background::enter();
        Ok(Self { client: config.try_into()?, authorization: format!("Bearer {token}").parse()? })
    }

    /// The same server, as another user.
    pub fn with_token(&self, token: &str) -> anyhow::Result<Self> {
        Ok(Self { client: self.client.clone(), authorization: format!("Bearer {token}").parse()? })
    }

    pub async fn get(&self, path: &str) -> Result<Value, ApiError> {
        self.request(Method::GET, path, JSON, &Value::Null).await
    }

    /// Like [`Self::get`], with `None` for a 404.
    pub async fn find(&self, path: &str) -> Result<Option<Value>, ApiError> {
        match self.get(path).await {
            Err(error) if error.code == 404 => Ok(None),
            found => found.map(Some),
        }
    }

    pub async fn list(&self, path: &str) -> Result<Vec<Value>, ApiError> {
        Ok(items(self.get(path).await?))
    }

    pub async fn create(&self, collection: &str, object: &Value) -> Result<Value, ApiError> {
        self.request(Method::POST, collection, JSON, object).await
    }

    pub async fn replace(&self, path: &str, object: &Value) -> Result<Value, ApiError> {
        self.request(Method::PUT, path, JSON, object).await
    }

    /// Sends a JSON merge patch.
    pub async fn patch(&self, path: &str, patch: &Value) -> Result<Value, ApiError> {
        self.request(Method::PATCH, path, MERGE_PATCH, patch).await
    }

    pub async fn delete(&self, path: &str) -> Result<Value, ApiError> {
        self.request(Method::DELETE, path, JSON, &Value::Null).await
    }

    /// Creates or updates an object of any kind, by a forced server-side apply.
    pub async fn apply(&self, object: &Value) -> Result<Value, ApiError> {
        let path = format!("{}?fieldManager=sandbox&force=true", Self::path_of(object));
        self.request(Method::PATCH, &path, APPLY_PATCH, object).await
    }

    /// Where an object lives, going by its kind's regular plural.
    pub fn path_of(object: &Value) -> String {
        let version = object.text("apiVersion");
        let root = if version.contains('/') { "apis" } else { "api" };
        let scope = match object.text("metadata.namespace") {
            "" => String::new(),
            namespace => format!("/namespaces/{namespace}"),
        };
        format!("/{root}/{version}{scope}/{}/{}", plural(object.text("kind")), object.name())
    }

    /// Sends any request. A `null` body is left out.
    pub async fn request(
        &self,
        method: Method,
        path: &str,
        content_type: &str,
        body: &Value,
    ) -> Result<Value, ApiError> {
        self.send(self.call(method, path, content_type, body)?).await?.into_object()
    }

    /// Sends a body byte for byte. It fails only if there is no answer.
    pub async fn exchange(
        &self,
        method: Method,
        path: &str,
        content_type: &str,
        body: &str,
    ) -> Result<Answer, ApiError> {
        let mut call = self.call(method, path, content_type, &Value::Null)?;
        call.body = Bytes::copy_from_slice(body.as_bytes());
        let reply = self.send(call).await?;
        let warnings = reply.headers.get_all(WARNING).iter().filter_map(|header| {
            serde_json::from_slice(header.as_bytes().strip_prefix(b"299 - ")?).ok()
        });
        let (code, warnings) = (reply.code.as_u16(), warnings.collect());
        let text = match &reply.body {
            Body::Whole(body) => String::from_utf8_lossy(body).into_owned(),
            Body::Events(_) => String::new(),
        };
        let body = reply.into_object().unwrap_or_else(|refusal| refusal.status);
        Ok(Answer { code, body, text, warnings })
    }

    /// Reports the objects of a collection, and then every change, across restarts of the server.
    /// When this returns, the first list has been reported.
    pub async fn follow(
        &self,
        collection: &str,
        mut report: impl FnMut(Change) + Send + 'static,
    ) -> Result<Task, ApiError> {
        let mut version = self.report_all(collection, &mut report).await?;
        let (api, collection) = (self.clone(), collection.to_owned());
        Ok(Task::spawn(async move {
            loop {
                let ended = api.report_changes(&collection, &mut version, &mut report).await;
                tokio::time::sleep(Duration::from_millis(200)).await;
                if ended.is_err_and(|error| error.code == 410)
                    && let Ok(latest) = api.report_all(&collection, &mut report).await
                {
                    version = latest;
                }
            }
        }))
    }

    async fn report_all(
        &self,
        collection: &str,
        report: &mut impl FnMut(Change),
    ) -> Result<String, ApiError> {
        let list = self.get(collection).await?;
        let version = list.text("metadata.resourceVersion").to_owned();
        items(list).into_iter().map(Change::Listed).for_each(report);
        Ok(version)
    }

    async fn report_changes(
        &self,
        collection: &str,
        version: &mut String,
        report: &mut impl FnMut(Change),
    ) -> Result<(), ApiError> {
        let path =
            format!("{collection}?watch=true&allowWatchBookmarks=true&resourceVersion={version}");
        let reply = self.send(self.call(Method::GET, &path, JSON, &Value::Null)?).await?;
        let Body::Events(mut events) = reply.body else { return reply.into_object().map(drop) };
        while let Some(line) = events.try_next().await.map_err(ApiError::unanswered)? {
            let mut event: Value = serde_json::from_slice(&line).map_err(ApiError::unanswered)?;
            let object = event.at_mut("object").take();
            if event["type"] == "ERROR" {
                let code = object.number("code").try_into().unwrap_or_default();
                return Err(ApiError { code, status: object });
            }
            *version = object.text("metadata.resourceVersion").to_owned();
            match event.text("type") {
                "BOOKMARK" => {}
                "DELETED" => report(Change::Gone(object)),
                _ => report(Change::Written(object)),
            }
        }
        Ok(())
    }

    /// A request with this client's credentials.
    pub(crate) fn call(
        &self,
        method: Method,
        path: &str,
        content_type: &str,
        body: &Value,
    ) -> Result<Call, ApiError> {
        let headers = HeaderMap::from_iter([
            (AUTHORIZATION, self.authorization.clone()),
            (CONTENT_TYPE, content_type.parse().map_err(ApiError::bad_request)?),
        ]);
        let body = if body.is_null() { Bytes::new() } else { body.to_string().into() };
        Ok(Call::new(method, path.parse().map_err(ApiError::bad_request)?, headers, body))
    }

    /// A server that passes every request on.
    pub(crate) fn into_handler(self) -> Handler {
        Arc::new(move |call| {
            let api = self.clone();
            async move { api.send(call).await }.boxed()
        })
    }

    /// Passes a request on, with the credentials that it carries.
    pub(crate) async fn send(&self, call: Call) -> Result<Reply, ApiError> {
        let client = self.client.clone();
        background::run(async move {
            let mut request = Request::new(call.body.into());
            *request.method_mut() = call.method;
            *request.uri_mut() = call.uri;
            *request.headers_mut() = end_to_end(call.headers);
            let (head, body) =
                client.send(request).await.map_err(ApiError::unanswered)?.into_parts();
            let body = if call.target.verb == "watch" && head.status.is_success() {
                let chunks = body.into_data_stream().map_err(io::Error::other).boxed();
                let json = head.headers.get(CONTENT_TYPE).map(HeaderValue::as_bytes);
                let json = json.is_some_and(|kind| kind.starts_with(JSON.as_bytes()));
                Body::Events(if json { lines(chunks).boxed() } else { chunks })
            } else {
                Body::Whole(body.collect().await.map_err(ApiError::unanswered)?.to_bytes())
            };
            Ok(Reply { code: head.status, headers: end_to_end(head.headers), body })
        })
        .await
    }
}

pub(crate) fn plural(kind: &str) -> String {
    let kind = kind.to_lowercase();
    match kind.strip_suffix('y') {
        Some(stem) => format!("{stem}ies"),
        None if kind.ends_with('s') => format!("{kind}es"),
        None => format!("{kind}s"),
    }
}

fn items(mut list: Value) -> Vec<Value> {
    list.at_mut("items").as_array_mut().map(std::mem::take).unwrap_or_default()
}

/// Drops the headers that describe one connection, or one encoding of the body.
fn end_to_end(mut headers: HeaderMap) -> HeaderMap {
    for name in [ACCEPT_ENCODING, CONNECTION, CONTENT_LENGTH, HOST, TRANSFER_ENCODING] {
        headers.remove(name);
    }
    headers
}

fn lines(
    chunks: impl Stream<Item = io::Result<Bytes>> + Unpin,
) -> impl Stream<Item = io::Result<Bytes>> {
    stream::try_unfold((chunks, BytesMut::new()), |(mut chunks, mut buffer)| async {
        loop {
            if let Some(end) = memchr::memchr(b'\n', &buffer) {
                return Ok(Some((buffer.split_to(end + 1).freeze(), (chunks, buffer))));
            }
            let Some(chunk) = chunks.try_next().await? else { return Ok(None) };
            buffer.extend_from_slice(&chunk);
        }
    })
}
