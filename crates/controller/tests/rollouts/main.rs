//! Seeded histories of two rollouts over one fleet, carried out by the real controller in two shards.
//!
//! ```text
//! history: users, gardenlet ─► Servers ◄─ slow, lossy requests and late watches ─► each Process
//!                                └─ Oracle: judges every write to a Shoot
//! ```
//!
//! The other simulation goes deep on two Runtimes, one step at a time. This one needs a fleet, and
//! so lets everything run side by side on a paused clock.

mod history;
mod oracle;
mod process;
mod servers;

use std::collections::BTreeSet;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect("a number"))
}

#[test]
fn no_history_starts_too_many_or_too_early_or_twice() {
    let count = setting("TRELLIS_ROLLOUT_HISTORIES", if cfg!(debug_assertions) { 2 } else { 50 });
    let first = setting("TRELLIS_SEED", 0);
    let fleet = history::provision();
    let mut seen = BTreeSet::new();
    for seed in first..first + count {
        let oracle = history::play(seed, fleet.clone());
        if let Some(violation) = oracle.violation {
            panic!("{}\n\nTRELLIS_SEED={seed}: {violation}", oracle.journal.join("\n"));
        }
        seen.extend(oracle.phases);
    }
    let phases = ["AwaitingApproval", "Complete", "Halted", "Paused", "Progressing"];
    assert!(count < 10 || seen.iter().eq(phases), "the histories reached only {seen:?}");
}
