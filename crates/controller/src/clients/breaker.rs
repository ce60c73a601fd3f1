//! The circuit breaker for Gardener, so that thousands of Runtimes do not each find an outage.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use tokio::sync::watch;
use trellis_api::Diagnosis;
use trellis_lifecycle::Outage;

use crate::ports::Clock;

/// Failures in a row. A lossy link seldom gets this far, and a dead one does within seconds.
const THRESHOLD: u32 = 6;

pub(crate) struct Breaker {
    failures: AtomicU32,
    outage: watch::Sender<Option<Arc<Outage>>>,
    clock: Arc<dyn Clock>,
}

impl Breaker {
    pub(crate) fn new(clock: Arc<dyn Clock>) -> Self {
        Self { failures: AtomicU32::default(), outage: watch::Sender::default(), clock }
    }

    /// Present while the breaker is open.
    pub(crate) fn outage(&self) -> Option<Arc<Outage>> {
        self.outage.borrow().clone()
    }

    pub(crate) fn subscribe(&self) -> watch::Receiver<Option<Arc<Outage>>> {
        self.outage.subscribe()
    }

    pub(crate) fn request_succeeded(&self) {
        self.failures.store(0, Ordering::Relaxed);
    }

    pub(super) fn request_failed(&self, diagnosis: &Diagnosis) {
        self.count(1, diagnosis);
    }

    /// An idle operator sends only watches, so a failed one counts double.
    pub(crate) fn watch_failed(&self, diagnosis: &Diagnosis) {
        self.count(2, diagnosis);
    }

    pub(crate) fn close(&self) {
        self.request_succeeded();
        self.outage.send_if_modified(|outage| outage.take().is_some());
    }

    fn count(&self, weight: u32, diagnosis: &Diagnosis) {
        if self.failures.fetch_add(weight, Ordering::Relaxed).saturating_add(weight) < THRESHOLD {
            return;
        }
        // The first wording stays: a new one would be a status write for every Runtime.
        self.outage.send_if_modified(|outage| {
            if outage.as_ref().is_some_and(|outage| outage.diagnosis.cause == diagnosis.cause) {
                return false;
            }
            let cause_since = self.clock.now();
            let since = outage.as_ref().map_or(cause_since, |outage| outage.since);
            *outage = Some(Arc::new(Outage { since, diagnosis: diagnosis.clone(), cause_since }));
            true
        });
    }
}
