//! Watches of kinds whose version and plural only the server knows.

use std::future::ready;
use std::time::Duration;

use futures::{StreamExt, TryFutureExt, stream};
use kube::core::{DynamicObject, Status};
use kube::error::DiscoveryError::MissingApiGroup;
use kube::{Client, Resource};
use trellis_controller::ports::{Watch, WatchEvent};
use trellis_controller::request::Failure;

use super::api::{failure, within};
use super::watch;

const LONGEST_DELAY_SECONDS: u64 = 30;
/// A dozen kinds are listed at once, and each holds a few pages meanwhile.
const PAGE_SIZE: u32 = 100;

#[derive(Clone)]
pub(super) struct Discovered {
    pub(super) client: Client,
    pub(super) group: String,
    pub(super) kind: String,
    /// `None` for all.
    pub(super) namespace: Option<String>,
    pub(super) timeout: Duration,
    pub(super) watch_timeout: Duration,
}

impl Discovered {
    /// The kind may be installed later, and an upgrade may take the watched version away.
    pub(super) fn watch(self) -> Watch {
        let delays = stream::iter((0..).map(|attempt: u64| attempt.min(LONGEST_DELAY_SECONDS)));
        let watches =
            delays.then(move |delay| self.clone().watch_after(Duration::from_secs(delay)));
        watches.flatten().boxed()
    }

    async fn watch_after(self, delay: Duration) -> Watch {
        tokio::time::sleep(delay).await;
        let path = match self.path().await {
            Ok(path) => path,
            Err(failure) => return stream::iter([WatchEvent::Failed(failure)]).boxed(),
        };
        let fields = (self.kind == "Event").then_some("type=Warning");
        let is_served =
            |event: &WatchEvent| !matches!(event, WatchEvent::Failed(it) if it.code() == Some(404));
        watch::start_selecting::<false>(self.client, path, fields, PAGE_SIZE, self.watch_timeout)
            .take_while(move |event| ready(is_served(event)))
            .boxed()
    }

    /// The collection in the kind's newest version. A group's preferred version may lack the kind.
    async fn path(&self) -> Result<String, Failure> {
        let group = kube::discovery::group(&self.client, &self.group);
        let resources = group.map_ok(|group| group.resources_by_stability()).or_else(|error| {
            ready(match error {
                kube::Error::Discovery(MissingApiGroup(_)) => Ok(Vec::new()),
                error => Err(failure(error)),
            })
        });
        let resources = within(self.timeout, resources).await?;
        let Some((resource, _)) = resources.iter().find(|(it, _)| it.kind == self.kind) else {
            let status = Status::failure("the kind is not installed", "NotFound").with_code(404);
            return Err(Failure::Answered(status.boxed()));
        };
        Ok(DynamicObject::url_path(resource, self.namespace.as_deref()))
    }
}
