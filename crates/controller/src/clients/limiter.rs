//! Rate limits, and pauses between attempts.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use futures::FutureExt;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use tokio::time::{Instant, sleep};
use trellis_api::Runtime;

use crate::ports::RolloutGate;
use crate::request::Failure;

/// Over time, one Runtime gets at most one in this many of the requests that the limit allows.
const SHARE: u32 = 10;
/// Enough for a create, an update and a deletion in a row.
const BURST_PER_RUNTIME: u32 = 20;

/// Hands out start times that are evenly spaced, after a first burst.
pub struct Pacer {
    spacing: Duration,
    head_start: Duration,
    next: Mutex<Instant>,
    /// The same for the queue of fleet-wide updates, which leads up to the other.
    next_of_fleet: Mutex<Instant>,
}

impl Pacer {
    /// A `count` of zero means no limit.
    pub fn new(count: u32, per: Duration, burst: u32) -> Self {
        let spacing = per.checked_div(count).unwrap_or_default();
        let head_start = spacing * burst.saturating_sub(1);
        let now = || Mutex::new(Instant::now());
        Self { spacing, head_start, next: now(), next_of_fleet: now() }
    }

    /// Takes a start only if one is free now.
    pub fn try_start(&self) -> bool {
        let (now, mut next) = (Instant::now(), self.next.lock());
        let is_free = next.duration_since(now) <= self.head_start;
        if is_free {
            *next = now.max(*next) + self.spacing;
        }
        is_free
    }

    /// Takes the next start, and says how long it is until then.
    fn reserve(&self) -> Duration {
        self.reserve_in(&self.next)
    }

    fn reserve_in(&self, next: &Mutex<Instant>) -> Duration {
        let (now, mut next) = (Instant::now(), next.lock());
        let slot = now.max(*next);
        *next = slot + self.spacing;
        slot.duration_since(now).saturating_sub(self.head_start)
    }
}

impl RolloutGate for Pacer {
    fn book(&self, _: &Runtime) -> BoxFuture<'_, Result<Duration, Failure>> {
        std::future::ready(Ok(self.reserve())).boxed()
    }

    fn queue_fleet_update(&self) -> Duration {
        self.reserve_in(&self.next_of_fleet)
    }
}

/// A kubeconfig that expires locks a customer out, so its renewal goes first.
#[derive(Clone, Copy)]
pub(crate) enum Urgency {
    Rotation,
    Routine,
}

/// The limit on requests to Gardener, and each Runtime's share of it.
pub(crate) struct Limiter {
    pacer: Pacer,
    /// Routine requests wait here one by one, so a rotation is behind at most one of them.
    routine: tokio::sync::Mutex<()>,
    /// When each Runtime that has lately sent requests will have its whole burst again.
    refilled_at: Mutex<HashMap<Arc<str>, Instant>>,
}

impl Limiter {
    pub(crate) fn new(per_second: u32, burst: u32) -> Self {
        let pacer = Pacer::new(per_second, Duration::from_secs(1), burst);
        Self { pacer, routine: Default::default(), refilled_at: Mutex::default() }
    }

    pub(super) async fn admit(&self, urgency: Urgency, runtime: Option<&Arc<str>>) {
        let _turn = match urgency {
            Urgency::Routine => Some(self.routine.lock().await),
            Urgency::Rotation => None,
        };
        let wait = self.pacer.reserve();
        if !wait.is_zero() {
            sleep(wait).await;
        }
        if let Some(runtime) = runtime {
            self.charge(runtime);
        }
    }

    /// How long a Runtime that has used more than its share has to wait. It waits in its queue,
    /// where it holds no worker and its reads do not age.
    pub(crate) fn over_share(&self, runtime: &str) -> Option<Duration> {
        let used = self.refilled_at.lock().get(runtime)?.duration_since(Instant::now());
        used.checked_sub(self.pacer.spacing * SHARE * BURST_PER_RUNTIME).filter(|it| !it.is_zero())
    }

    fn charge(&self, runtime: &Arc<str>) {
        let (now, mut refilled_at) = (Instant::now(), self.refilled_at.lock());
        if refilled_at.len() == refilled_at.capacity() {
            refilled_at.retain(|_, time| *time > now);
        }
        let time = refilled_at.entry(runtime.clone()).or_insert(now);
        *time = now.max(*time) + self.pacer.spacing * SHARE;
    }
}

/// Endless delays that double up to `longest`.
pub(crate) fn backoff(longest: Duration) -> impl Iterator<Item = Duration> {
    let first = Duration::from_millis(250);
    ExponentialBuilder::new()
        .with_min_delay(first)
        .with_max_delay(longest)
        .without_max_times()
        .build()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_refused_start_uses_up_nothing() {
        let pacer = Pacer::new(10, Duration::from_secs(1), 3);
        assert_eq!((0..100).filter(|_| pacer.try_start()).count(), 3);
        sleep(Duration::from_millis(200)).await;
        assert_eq!((0..100).filter(|_| pacer.try_start()).count(), 2);
    }

    #[tokio::test(start_paused = true)]
    async fn a_users_update_does_not_wait_behind_the_fleets() {
        let pacer = Pacer::new(10, Duration::from_secs(60), 1);
        assert_eq!([(); 3].map(|()| pacer.queue_fleet_update().as_secs()), [0, 6, 12]);
        assert_eq!(pacer.book(&Runtime::default()).await.unwrap(), Duration::ZERO);
    }

    #[tokio::test(start_paused = true)]
    async fn starts_are_evenly_spaced_after_the_burst() {
        let pacer = Pacer::new(2, Duration::from_secs(1), 2);
        let waits = [(); 4].map(|()| pacer.reserve().as_millis());
        assert_eq!(waits, [0, 0, 500, 1000]);
    }

    #[tokio::test(start_paused = true)]
    async fn a_rotation_overtakes_the_queue() {
        let limiter = Arc::new(Limiter::new(1, 1));
        for _ in 0..100 {
            let limiter = limiter.clone();
            tokio::spawn(async move { limiter.admit(Urgency::Routine, None).await });
        }
        sleep(Duration::from_millis(1)).await;
        let asked = Instant::now();
        limiter.admit(Urgency::Rotation, None).await;
        assert_eq!(asked.elapsed().as_secs(), 1, "on the paused clock, one request is ahead of it");
    }

    #[tokio::test(start_paused = true)]
    async fn one_runtime_gets_a_tenth_of_the_requests_and_delays_no_other() {
        let (limiter, busy, start) = (Limiter::new(5, 5), Arc::from("busy"), Instant::now());
        let mut sent = 0;
        while start.elapsed() < Duration::from_secs(600) {
            match limiter.over_share(&busy) {
                Some(wait) => sleep(wait).await,
                None => {
                    limiter.admit(Urgency::Routine, Some(&busy)).await;
                    sent += 1;
                }
            }
            assert_eq!(limiter.over_share("other"), None);
        }
        assert_eq!(sent, 5 * 600 / SHARE + BURST_PER_RUNTIME);
    }
}
