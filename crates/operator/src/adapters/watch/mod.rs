//! kube's watcher, with backoff, liveness, and a relist after the server may have been restored.

mod link;
mod raw;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use futures::future::OptionFuture;
use futures::{FutureExt, StreamExt, stream};
use kube::Error::{Api as Unexpected, SerdeError as Undecodable};
use kube::runtime::watcher::{self, Error, Event, watcher};
use kube::{Api, Client};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};
use trellis_controller::ports::{Watch, WatchEvent};
use trellis_controller::request::Failure;

use self::link::{Link, SETTLE_TIME};
use self::raw::Raw;
use super::api::failure;

/// Small enough that a page of large Shoots does not show in the process's memory.
const PAGE_SIZE: u32 = 250;
/// kube refuses a longer `timeoutSeconds`.
const LONGEST_TIMEOUT: u64 = 294;
/// Jitter adds up to as much again.
const BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(125))
    .with_max_delay(Duration::from_secs(16))
    .with_jitter()
    .without_max_times();
/// Only a 401 or 403 is waited out for longer, as it is not cured in seconds.
const LONGEST_DELAY: Duration = Duration::from_secs(4);
/// A server that was away for longer may be back from a backup. It would accept a watch from our
/// later resource version, and show nothing.
const LONGEST_GAP: Duration = Duration::from_secs(1);

/// Watches the collection at `path`. `timeout` is how long one watch request lasts.
pub(super) fn start<const METADATA_ONLY: bool>(
    client: Client,
    path: String,
    timeout: Duration,
) -> Watch {
    start_selecting::<METADATA_ONLY>(client, path, None, PAGE_SIZE, timeout)
}

/// The same with a field selector, and in pages of another size.
pub(super) fn start_selecting<const METADATA_ONLY: bool>(
    client: Client,
    path: String,
    fields: Option<&str>,
    page_size: u32,
    timeout: Duration,
) -> Watch {
    let link = Arc::new(Link::default());
    let api = Api::<Raw<METADATA_ONLY>>::all_with(link.wrap(client), &path);
    let timeout = timeout.as_secs().clamp(1, LONGEST_TIMEOUT) as u32;
    let mut config = watcher::Config::default().page_size(page_size).timeout(timeout);
    config.field_selector = fields.map(str::to_owned);
    // In a task of its own, so that the server prepares the next page while this one is decoded.
    let (sender, mut events) = mpsc::channel(page_size as usize);
    let task = JoinSet::from_iter([run(api, config, link, sender)]);
    stream::poll_fn(move |cx| {
        let _aborted_with_the_stream = &task;
        events.poll_recv(cx)
    })
    .boxed()
}

async fn run<const METADATA_ONLY: bool>(
    api: Api<Raw<METADATA_ONLY>>,
    config: watcher::Config,
    link: Arc<Link>,
    sender: mpsc::Sender<WatchEvent>,
) {
    let list_and_watch = || watcher(api.clone(), config.clone()).boxed();
    let (mut events, mut delays) = (list_and_watch(), BACKOFF.build());
    let (mut alive_at, mut failing) = (None, false);
    // Since when the watcher has been trying to resume from its resource version.
    let mut resuming_since: Option<Instant> = None;
    loop {
        let event = tokio::select! {
            biased;
            () = link.activity.notified() => {
                if resuming_since.take().is_some_and(|since| since.elapsed() > LONGEST_GAP) {
                    events = list_and_watch();
                } else {
                    alive_at.get_or_insert(Instant::now() + SETTLE_TIME);
                }
                continue;
            }
            Some(()) = OptionFuture::from(alive_at.map(sleep_until)) => {
                (alive_at, failing, delays) = (None, false, BACKOFF.build());
                WatchEvent::Alive
            }
            Some(event) = events.next() => match event {
                Ok(event) => {
                    // A list is at the server's own resource version.
                    resuming_since.take_if(|_| matches!(event, Event::InitDone));
                    translate(event)
                }
                Err(error) => {
                    // What brought the error is no sign of life.
                    link.activity.notified().now_or_never();
                    alive_at = None;
                    // The watcher would go on past an event that it could not decode.
                    let skipped = matches!(error, Error::WatchFailed(Undecodable(_) | Unexpected(_)));
                    let failure = explain(error);
                    // One response can give several errors, such as an event and the early end.
                    let mut backoff = link.backoff.lock();
                    if backoff.is_some() {
                        continue;
                    }
                    // Two failures in a row count as a gap, however short.
                    if std::mem::replace(&mut failing, true) || skipped || has_expired(&failure) {
                        (events, resuming_since) = (list_and_watch(), None);
                    } else {
                        resuming_since = Some(Instant::now());
                    }
                    let denied = matches!(failure.code(), Some(401 | 403));
                    *backoff = delays.next().map(|it| if denied { it } else { it.min(LONGEST_DELAY) });
                    if has_expired(&failure) {
                        continue;
                    }
                    WatchEvent::Failed(failure)
                }
            },
        };
        if sender.send(event).await.is_err() {
            return;
        }
    }
}

fn translate<const METADATA_ONLY: bool>(event: Event<Raw<METADATA_ONLY>>) -> WatchEvent {
    match event {
        Event::Init => WatchEvent::Init,
        Event::InitApply(object) => WatchEvent::InitApply(object.into()),
        Event::InitDone => WatchEvent::InitDone,
        Event::Apply(object) => WatchEvent::Apply(object.into()),
        Event::Delete(object) => WatchEvent::Delete(object.into()),
    }
}

pub(crate) fn explain(error: Error) -> Failure {
    match error {
        Error::InitialListFailed(error)
        | Error::WatchStartFailed(error)
        | Error::WatchFailed(error) => failure(error),
        Error::WatchError(status) => Failure::Answered(status),
        Error::NoResourceVersion => {
            Failure::NoAnswer("the answer has no resource version".to_owned())
        }
    }
}

/// The resource version is too old or, after a restore from backup, too new.
fn has_expired(failure: &Failure) -> bool {
    matches!(failure, Failure::Answered(status)
        if status.code == 410 || status.message.contains("Too large resource version"))
}
