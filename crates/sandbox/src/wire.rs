//! Requests and answers, as the servers of the sandbox pass them on.

use std::io;
use std::sync::Arc;

use bytes::Bytes;
use futures::future::BoxFuture;
use futures::stream::BoxStream;
use http::header::CONTENT_TYPE;
use http::{HeaderMap, HeaderValue, Method, StatusCode, Uri};
use rustls::pki_types::CertificateDer;
use serde_json::Value;

use crate::ApiError;

/// A server. An error without a code makes the front hang up.
pub(crate) type Handler =
    Arc<dyn Fn(Call) -> BoxFuture<'static, Result<Reply, ApiError>> + Send + Sync>;

#[derive(Clone)]
pub(crate) struct Call {
    pub(crate) method: Method,
    pub(crate) uri: Uri,
    pub(crate) headers: HeaderMap,
    pub(crate) body: Bytes,
    pub(crate) target: Target,
    pub(crate) certificate: Option<CertificateDer<'static>>,
}

/// A request in the terms of RBAC. All but the verb is empty for a path such as `/readyz`.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Target {
    pub(crate) verb: &'static str,
    pub(crate) group: String,
    pub(crate) namespace: String,
    /// With its subresource: `shoots/status`.
    pub(crate) resource: String,
    pub(crate) name: String,
}

impl Call {
    pub(crate) fn new(method: Method, uri: Uri, headers: HeaderMap, body: Bytes) -> Self {
        let target = Target::of(&method, &uri);
        Self { method, uri, headers, body, target, certificate: None }
    }

    pub(crate) fn parameter(&self, name: &str) -> Option<String> {
        parameter(&self.uri, name)
    }

    pub(crate) fn content_type(&self) -> &str {
        self.headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default()
    }

    pub(crate) fn object(&self) -> Result<Value, ApiError> {
        let object = serde_json::from_slice(&self.body).map(Value::Object);
        object
            .map_err(|error| ApiError::bad_request(format!("the body is no JSON object: {error}")))
    }
}

impl Target {
    fn of(method: &Method, uri: &Uri) -> Self {
        let segments: Vec<_> =
            uri.path().split('/').filter(|segment| !segment.is_empty()).collect();
        let (group, rest) = match segments.as_slice() {
            ["api", _, rest @ ..] => ("", rest),
            ["apis", group, _, rest @ ..] => (*group, rest),
            _ => ("", &[][..]),
        };
        let (namespace, rest) = match rest {
            ["namespaces", namespace, rest @ ..] if !rest.is_empty() => (*namespace, rest),
            _ => ("", rest),
        };
        let (resource, name) = match rest {
            [] => (String::new(), ""),
            [resource] => (resource.to_string(), ""),
            [resource, name] => (resource.to_string(), *name),
            [resource, name, subresource, ..] => (format!("{resource}/{subresource}"), *name),
        };
        let collection = !resource.is_empty() && name.is_empty();
        let verb = match *method {
            Method::POST => "create",
            Method::PUT => "update",
            Method::PATCH => "patch",
            Method::DELETE if collection => "deletecollection",
            Method::DELETE => "delete",
            _ if matches!(parameter(uri, "watch").as_deref(), Some("true" | "1")) => "watch",
            _ if collection => "list",
            _ => "get",
        };
        Self { verb, group: group.into(), namespace: namespace.into(), resource, name: name.into() }
    }
}

fn parameter(uri: &Uri, name: &str) -> Option<String> {
    let mut pairs = form_urlencoded::parse(uri.query()?.as_bytes());
    pairs.find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}

pub(crate) struct Reply {
    pub(crate) code: StatusCode,
    pub(crate) headers: HeaderMap,
    pub(crate) body: Body,
}

pub(crate) enum Body {
    Whole(Bytes),
    /// A watch. If it is JSON, each item is one whole event.
    Events(BoxStream<'static, io::Result<Bytes>>),
}

impl Reply {
    pub(crate) fn new(code: u16, content_type: &'static str, body: impl Into<Bytes>) -> Self {
        Self {
            code: StatusCode::from_u16(code).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR),
            headers: HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static(content_type))]),
            body: Body::Whole(body.into()),
        }
    }

    pub(crate) fn json(code: u16, body: &Value) -> Self {
        Self::new(code, "application/json", body.to_string())
    }

    /// The object in a successful answer, else the refusal.
    pub(crate) fn into_object(self) -> Result<Value, ApiError> {
        let code = self.code.as_u16();
        let Body::Whole(body) = self.body else {
            return Err(ApiError::bad_request("a watch is no single object"));
        };
        match serde_json::from_slice(&body) {
            Ok(object) if self.code.is_success() => Ok(object),
            Ok(status) => Err(ApiError { code, status }),
            Err(_) if self.code.is_success() => Ok(String::from_utf8_lossy(&body).into()),
            Err(_) => Err(ApiError::new(code, "", String::from_utf8_lossy(&body))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_is_read_as_rbac_reads_it() {
        let cases = [
            ("GET", "/readyz", ["get", "", "", ""]),
            ("GET", "/apis/g/v1", ["get", "", "", ""]),
            ("GET", "/api/v1/namespaces", ["list", "", "namespaces", ""]),
            ("GET", "/api/v1/namespaces/a", ["get", "", "namespaces", "a"]),
            ("GET", "/apis/g/v1/namespaces/a/shoots?&watch=true", ["watch", "a", "shoots", ""]),
            (
                "PUT",
                "/apis/g/v1/namespaces/a/shoots/b/status",
                ["update", "a", "shoots/status", "b"],
            ),
            ("DELETE", "/apis/g/v1/seeds", ["deletecollection", "", "seeds", ""]),
        ];
        for (method, path, expected) in cases {
            let Target { verb, namespace, resource, name, .. } =
                Target::of(&method.parse().unwrap(), &path.parse().unwrap());
            assert_eq!([verb, &namespace, &resource, &name], expected, "{method} {path}");
        }
    }
}
