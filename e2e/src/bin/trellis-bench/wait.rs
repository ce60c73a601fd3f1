//! Waiting for a condition.

use std::time::{Duration, Instant};

use anyhow::ensure;

/// How long any one wait may take.
pub(crate) const TIMEOUT: Duration = Duration::from_secs(600);

/// Polls often, since the moment of the answer may be what is measured.
pub(crate) async fn until(
    what: &str,
    mut holds: impl AsyncFnMut() -> anyhow::Result<bool>,
) -> anyhow::Result<()> {
    let started = Instant::now();
    while !holds().await? {
        ensure!(started.elapsed() < TIMEOUT, "timed out after {TIMEOUT:?} waiting for {what}");
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    Ok(())
}
