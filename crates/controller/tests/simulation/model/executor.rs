//! A tokio runtime on a paused clock, which runs the controller's tasks only when it is told to.

use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};
use tokio::sync::Notify;
use tokio::time::{Instant, advance, timeout};
use trellis_api::Timestamp;

pub(super) struct Executor {
    /// A process notifies it when it has sent a request, or broken an invariant.
    pub(super) attention: Arc<Notify>,
    idle: Arc<Notify>,
    start: (Timestamp, Instant),
    runtime: Runtime,
}

impl Executor {
    pub(super) fn new(now: Timestamp) -> Self {
        // Backoff draws its jitter from this thread's generator.
        fastrand::seed(0);
        let idle = Arc::new(Notify::new());
        let parked = idle.clone();
        let mut builder = Builder::new_current_thread();
        builder.enable_time().start_paused(true).on_thread_park(move || parked.notify_waiters());
        let runtime = builder.build().unwrap();
        let start = (now, runtime.block_on(async { Instant::now() }));
        Self { attention: Arc::default(), idle, start, runtime }
    }

    pub(super) fn enter<T>(&self, inside: impl FnOnce() -> T) -> T {
        let _context = self.runtime.enter();
        inside()
    }

    pub(super) fn now(&self) -> Timestamp {
        self.start.0 + self.enter(|| self.start.1.elapsed())
    }

    /// Runs the tasks until each waits for the world or for a timer, or until `give_up` says so.
    pub(super) fn run_until_idle(&self, give_up: impl Fn() -> bool) {
        self.runtime.block_on(async {
            let mut idle = std::pin::pin!(self.idle.notified());
            while !give_up() {
                tokio::select! {
                    biased;
                    () = &mut idle => break,
                    () = self.attention.notified() => {}
                }
            }
        });
    }

    /// Fires timer after timer, for `span` or until a process needs attention.
    pub(super) fn run_for(&self, span: Duration) {
        self.runtime.block_on(async { timeout(span, self.attention.notified()).await.ok() });
    }

    /// Moves the clock at once, as if the processes had been frozen.
    pub(super) fn jump(&self, span: Duration) {
        self.runtime.block_on(advance(span));
    }
}
