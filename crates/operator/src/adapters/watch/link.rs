//! A service between kube's watcher and the client. The watcher hides bookmarks and reconnections,
//! which tell a quiet server from a dead one, and it puts no deadline on a list.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures::{StreamExt, stream};
use http::{Request, Response};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, BodyStream, Full, StreamBody};
use kube::Client;
use kube::client::Body;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, timeout};
use tower::BoxError;

const PAGE_TIMEOUT: Duration = Duration::from_secs(30);
/// How long the server gets to begin a watch.
const START_TIMEOUT: Duration = Duration::from_secs(5);
/// A watch that stays open this long without an error works. One that ends sooner has failed.
pub(super) const SETTLE_TIME: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(super) struct Link {
    /// Notified of each response to a watch request, and of each chunk of its body.
    pub(super) activity: Notify,
    /// The delay before the next request.
    pub(super) backoff: Mutex<Option<Duration>>,
}

impl Link {
    pub(super) fn wrap(self: &Arc<Self>, client: Client) -> Client {
        let link = self.clone();
        let service = tower::service_fn(move |request| link.clone().send(client.clone(), request));
        Client::new(service, "")
    }

    async fn send(
        self: Arc<Self>,
        client: Client,
        request: Request<Body>,
    ) -> Result<Response<UnsyncBoxBody<Bytes, BoxError>>, BoxError> {
        let backoff = self.backoff.lock().take();
        if let Some(delay) = backoff {
            sleep(delay).await;
        }
        let silent = |limit| io::Error::other(format!("no answer within {limit:?}"));
        if request.extensions().get() != Some(&"watch") {
            let page = async {
                let (head, body) = client.send(request).await?.into_parts();
                let body = Full::new(body.collect_bytes().await?).map_err(BoxError::from);
                Ok(Response::from_parts(head, body.boxed_unsync()))
            };
            return timeout(PAGE_TIMEOUT, page).await.map_err(|_| silent(PAGE_TIMEOUT))?;
        }

        let response = timeout(START_TIMEOUT, client.send(request)).await;
        let response = response.map_err(|_| silent(START_TIMEOUT))??;
        if !response.status().is_success() {
            return Ok(response.map(|body| body.map_err(BoxError::from).boxed_unsync()));
        }
        self.activity.notify_one();
        let settled_at = Instant::now() + SETTLE_TIME;
        // The watcher would reconnect in a tight loop, and report nothing.
        let end = stream::once(async move { Instant::now() < settled_at })
            .filter(|early| std::future::ready(*early))
            .map(|_| Err(io::Error::other("the watch ended at once").into()));
        Ok(response.map(|body| {
            let chunks = BodyStream::new(body).inspect(move |_| self.activity.notify_one());
            StreamBody::new(chunks.map(|it| it.map_err(BoxError::from)).chain(end)).boxed_unsync()
        }))
    }
}
