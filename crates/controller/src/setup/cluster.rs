//! Requests to the cluster that is being set up.

use serde_json::Value;

use crate::clients::{found, send};
use crate::context::Context;
use crate::ports::ApiServer;
use crate::request::{Failure, Request, Response, decode};
use crate::snapshot::Snapshot;

#[derive(Clone, Copy)]
pub(crate) struct Cluster<'a> {
    pub(crate) api: &'a dyn ApiServer,
    pub(crate) snapshot: &'a Snapshot,
    pub(crate) cx: &'a Context,
}

impl Cluster<'_> {
    pub(crate) async fn send(&self, request: Request) -> Result<Response, Failure> {
        let key = &self.snapshot.key;
        // Another worker may be releasing the cluster by now.
        if self.cx.stores.runtimes.get(key).present().is_none_or(|runtime| runtime.deleting) {
            return Err(Failure::NotSent("the Runtime is being deleted".to_owned()));
        }
        send(self.api, &*self.cx.control_plane.fence, request.made_for(key)).await
    }

    /// `None` if there is no such object. A kind that is not served is a failure with the code 404.
    pub(crate) async fn get(&self, request: Request) -> Result<Option<Value>, Failure> {
        let name = request.name.clone();
        found(&name, self.send(request).await)?.as_deref().map(decode).transpose()
    }

    pub(crate) async fn list(&self, request: Request) -> Result<Vec<Value>, Failure> {
        let mut list: Value = decode(&self.send(request).await?.body)?;
        Ok(list["items"].as_array_mut().map(std::mem::take).unwrap_or_default())
    }
}
