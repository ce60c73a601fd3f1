//! GET requests to a cluster's API server, under one deadline.

use std::io;

use http::{Request, StatusCode};
use kube::client::Body;
use tokio::time::{Instant, timeout_at};

use crate::endpoint::Endpoint;
use crate::failure::Failure;
use crate::report::Stage;

/// An API server, for as long as the deadline allows.
pub(crate) struct Api<'a> {
    pub(crate) client: &'a kube::Client,
    pub(crate) server: &'a Endpoint,
    pub(crate) deadline: Instant,
}

pub(crate) struct Response {
    pub(crate) status: StatusCode,
    pub(crate) body: hyper::body::Bytes,
    path: String,
}

impl Api<'_> {
    pub(crate) async fn get(&self, stage: Stage, target: &str) -> Result<Response, Failure> {
        let exchange = async {
            let request =
                Request::get(target).body(Body::empty()).map_err(kube::Error::HttpError)?;
            let (head, body) = self.client.send(request).await?.into_parts();
            let path = target.split('?').next().unwrap_or(target).to_owned();
            Ok(Response { status: head.status, body: body.collect_bytes().await?, path })
        };
        match timeout_at(self.deadline, exchange).await {
            Ok(answer) => answer.map_err(|error| Failure::request(stage, self.server, &error)),
            Err(_) => {
                let error = io::Error::from(io::ErrorKind::TimedOut);
                Err(Failure::unanswered(stage, self.server, &error))
            }
        }
    }
}

impl Response {
    pub(crate) fn is_denial(&self) -> bool {
        matches!(self.status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN)
    }

    /// Without the body, which from a proxy is a page with a request id in it.
    pub(crate) fn describe(&self) -> String {
        format!("GET {}: {}", self.path, self.status)
    }
}
