//! Random histories of faults, edits and races. None may break an invariant.
//!
//! `TRELLIS_HISTORIES` sets how many are played, and `TRELLIS_SEED` the seed of the first.

mod history;

use std::sync::atomic::{AtomicU64, Ordering};
use std::{env, thread};

use self::history::History;

/// Unoptimised, a history takes ten times as long. `make test` plays them in both builds.
const HISTORIES: u64 = if cfg!(debug_assertions) { 100 } else { 10_000 };

fn setting(name: &str, default: u64) -> u64 {
    let parse =
        |text: String| text.parse().unwrap_or_else(|_| panic!("{name} is no number: {text}"));
    env::var(name).map_or(default, parse)
}

#[test]
fn no_history_breaks_an_invariant() {
    let first = setting("TRELLIS_SEED", 0);
    let end = first + setting("TRELLIS_HISTORIES", HISTORIES);
    let (next, failed) = (AtomicU64::new(first), AtomicU64::new(end));
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                let seeds = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                for seed in seeds.take_while(|seed| *seed < failed.load(Ordering::Relaxed)) {
                    if History::draw(seed).violation().is_some() {
                        failed.fetch_min(seed, Ordering::Relaxed);
                    }
                }
            });
        }
    });
    let seed = failed.into_inner();
    assert!(
        seed == end,
        "replay with TRELLIS_SEED={seed} TRELLIS_HISTORIES=1\n{}",
        History::draw(seed).shrink().account()
    );
}

#[test]
fn a_seed_always_gives_the_same_history() {
    for seed in 0..20 {
        assert_eq!(History::draw(seed).account(), History::draw(seed).account(), "seed {seed}");
    }
}

#[test]
fn the_histories_reach_the_actions_and_the_causes_of_failure() {
    let mut unseen: Vec<_> = "BookRollout Bind Unbind Clear RemoveFinalizer GetGardenerCluster \
        CreateGardenerCluster DeleteGardenerCluster GetShoot CreateShoot UpdateShoot Retry \
        AutomaticRetry ConfirmDeletion DeleteShoot CreateConfigMap DeleteConfigMap SetUp Probe"
        .split(' ')
        .map(|action| format!(" {action}"))
        .collect();
    let causes = "InvalidSpec MachineTypeUnavailable CredentialsMissing QuotaExceeded \
        ShootOwnedByOther AdoptionNeedsConsent ShootVanished";
    unseen.extend(causes.split(' ').map(|cause| format!("is Failed: {cause}")));
    for seed in 0..5_000 {
        let account = History::draw(seed).account();
        unseen.retain(|line| !account.contains(line));
        if unseen.is_empty() {
            return;
        }
    }
    panic!("never seen: {unseen:?}");
}
