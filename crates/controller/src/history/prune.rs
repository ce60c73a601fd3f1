//! Deleting the incidents that are too old, or too many.

use std::convert::Infallible;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};
use trellis_api::Timestamp;
use trellis_lifecycle::history::{Prune, Retention};

use super::incidents::{Incidents, SPACING};
use crate::ports::Clock;
use crate::request::Failure;

/// The writes within this time share one count.
const BATCH: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Pruner {
    written: Notify,
    /// The earliest end that was written since the last count.
    ended: Mutex<Option<Timestamp>>,
}

impl Pruner {
    pub(super) fn note_write(&self, ended: Option<Timestamp>) {
        let mut earliest = self.ended.lock();
        *earliest = earliest.iter().copied().chain(ended).min();
        self.written.notify_one();
    }

    /// Goes on from a `retention` that has seen the whole list, until a request fails.
    pub(super) async fn run(
        &self,
        mut retention: Retention,
        incidents: &Incidents,
        clock: &dyn Clock,
        on_deletion: impl Fn(&str),
    ) -> Result<Infallible, Failure> {
        loop {
            match retention.next_step(clock.now()) {
                Prune::Delete(oldest) => {
                    if incidents.delete(&oldest).await? {
                        on_deletion(&oldest.name);
                    }
                    // Another shard may have deleted that one long ago, so the count is read again.
                    self.written.notify_one();
                    sleep(SPACING).await;
                }
                Prune::Relist => relist(&mut retention, incidents).await?,
                Prune::Wait(expiry) => {
                    let wait = expiry.map_or(Duration::MAX, |time| clock.until(time));
                    if timeout(wait, self.written.notified()).await.is_ok() {
                        sleep(BATCH).await;
                        let ended = self.ended.lock().take();
                        match incidents.count().await? {
                            Some(count) => retention.update(count, ended),
                            None => relist(&mut retention, incidents).await?,
                        }
                    }
                }
            }
        }
    }
}

async fn relist(retention: &mut Retention, incidents: &Incidents) -> Result<(), Failure> {
    retention.clear();
    incidents.list(|incident| retention.listed((&incident).into())).await
}
