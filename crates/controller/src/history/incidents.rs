//! Requests for RuntimeIncidents.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use trellis_api::RuntimeIncident;
use trellis_lifecycle::history::Candidate;

use crate::clients::{found, send};
use crate::ports::{ApiServer, WriteFence};
use crate::request::{Failure, Kind, Request, Verb, decode};

/// Between two writes, and between two deletions. An outage opens an incident for every cluster.
pub(super) const SPACING: Duration = Duration::from_millis(50);
const PAGE: u32 = 250;
const KIND: Kind = Kind::RuntimeIncident;

pub(super) struct Incidents {
    pub(super) server: Arc<dyn ApiServer>,
    pub(super) fence: Arc<dyn WriteFence>,
}

#[derive(Deserialize)]
struct Page {
    #[serde(default)]
    metadata: PageMetadata,
    items: Vec<Box<RawValue>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PageMetadata {
    r#continue: String,
    remaining_item_count: Option<usize>,
}

impl Incidents {
    /// Visits every incident that this release can read, with one page in memory at a time.
    pub(super) async fn list(&self, mut visit: impl FnMut(RuntimeIncident)) -> Result<(), Failure> {
        let mut continue_token = None;
        loop {
            let Page { metadata, items } = self.page(PAGE, continue_token).await?;
            items.iter().filter_map(|item| decode(item.get()).ok()).for_each(&mut visit);
            if metadata.r#continue.is_empty() {
                return Ok(());
            }
            continue_token = Some(metadata.r#continue);
        }
    }

    /// How many there are, those of other shards included. `None` if the server does not say.
    pub(super) async fn count(&self) -> Result<Option<usize>, Failure> {
        let Page { metadata, items } = self.page(1, None).await?;
        let rest = metadata.remaining_item_count.or(metadata.r#continue.is_empty().then_some(0));
        Ok(rest.map(|rest| items.len() + rest))
    }

    /// Gives what the server now holds under that name, which may be an earlier create's.
    pub(super) async fn create(
        &self,
        name: &str,
        incident: &RuntimeIncident,
    ) -> Result<Option<String>, Failure> {
        match self.find(KIND.create(incident)).await {
            Err(failure) if failure.is_conflict() => self.find(KIND.get(name)).await,
            sent => sent,
        }
    }

    pub(super) async fn patch(&self, name: &str, patch: Value) -> Result<Option<String>, Failure> {
        self.find(KIND.request(name, Verb::MergePatch(patch))).await
    }

    /// Returns whether it is gone. One that has changed since it was listed stays.
    pub(super) async fn delete(&self, incident: &Candidate) -> Result<bool, Failure> {
        let Candidate { name, uid, resource_version, .. } = incident;
        match self.find(KIND.delete(name, uid, Some(resource_version))).await {
            Err(failure) if failure.is_conflict() => Ok(false),
            sent => sent.map(|_| true),
        }
    }

    async fn page(&self, limit: u32, continue_token: Option<String>) -> Result<Page, Failure> {
        let list =
            KIND.request("", Verb::List { labels: None, limit: Some(limit), continue_token });
        decode(&send(&*self.server, &*self.fence, list).await?.body)
    }

    async fn find(&self, request: Request) -> Result<Option<String>, Failure> {
        let name = request.name.clone();
        let sent = send(&*self.server, &*self.fence, request).await;
        // A create names no object, so its 404 is about the kind.
        if name.is_empty() { sent.map(|it| Some(it.body)) } else { found(&name, sent) }
    }
}
