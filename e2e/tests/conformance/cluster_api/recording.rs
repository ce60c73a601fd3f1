//! Keeps the Clusters of `trellis-sandbox up --cluster-api` as the real managers write them.

use std::time::Instant;
use std::{env, fs};

use trellis_e2e::*;
use trellis_sandbox::recorded_clusters;

use super::CLUSTERS;
use super::timeline::Timeline;

const FILE: &str = "crates/sandbox/data/cluster-api/recorded.jsonl";

/// With `TRELLIS_UPDATE` set, it records them anew.
pub(super) async fn assert_is_current(timeline: &Timeline) {
    let live = || CLUSTERS.iter().flat_map(|(name, ..)| timeline.tree(name)).collect::<Vec<_>>();
    if env::var_os("TRELLIS_UPDATE").is_some() {
        let lines: String = live().into_iter().map(|it| format!("{}\n", for_keeping(it))).collect();
        return fs::write(checkout().join(FILE), lines).unwrap();
    }
    let (recorded, began) = (outline(&recorded_clusters().unwrap()), Instant::now());
    eventually("the managers to come to rest", async || {
        let live = outline(&live());
        let only = |one: &[String], other: &[String]| {
            one.iter().filter(|it| !other.contains(it)).cloned().collect::<Vec<_>>()
        };
        assert!(
            live == recorded || began.elapsed() < PATIENCE * 3 / 4,
            "{FILE} is out of date; TRELLIS_UPDATE=1 rewrites it. It lacks {:#?}, and has {:#?}",
            only(&live, &recorded),
            only(&recorded, &live),
        );
        (live == recorded).then_some(())
    })
    .await;
}

fn for_keeping(mut object: Value) -> Value {
    const TOKEN: &str = "spec.joinConfiguration.discovery.bootstrapToken.token";
    if object.has(TOKEN) {
        object.set(TOKEN, "abcdef.0123456789abcdef");
    }
    object.unset("metadata", "resourceVersion");
    // They double an object's size, which matters only to the benchmark.
    if !object.name().starts_with("sound") {
        object.unset("metadata", "managedFields");
    }
    object
}

/// Each condition's status and reason. Names, times and messages differ from run to run.
fn outline(objects: &[Value]) -> Vec<String> {
    let lines = objects.iter().flat_map(|object| {
        let cluster = CLUSTERS.iter().map(|it| it.0).find(|it| object.name().starts_with(it));
        object.items("status.conditions").iter().map(move |condition| {
            let words = ["type", "status", "reason"].map(|key| condition.text(key)).join(" ");
            format!("{} {} {words}", cluster.unwrap_or_default(), object.text("kind"))
        })
    });
    let mut lines: Vec<_> = lines.collect();
    lines.sort();
    lines
}
