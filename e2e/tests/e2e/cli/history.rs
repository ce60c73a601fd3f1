//! The verbs that read incidents, on those that the operator writes.

use trellis_e2e::*;

use super::{assert_says, in_london, trellis};

#[tokio::test]
async fn failed_creates_warn_the_next_manifest_and_are_explained_once_gone() {
    let world = World::builder().flag("--history-debounce=200ms").start().await;
    world.fail("billing", "quota");
    world.fail("london", "no-capacity");
    world.apply(minimal("billing").with_label("kyma-project.io/instance-id", "instance-1")).await;
    world.apply(in_london("london")).await;
    let wait_for = async |words: &str, outcome: &str| {
        let look = async || {
            let history = trellis(&world, &format!("history {words} -o json")).await.json();
            history.entry("incidents", "outcome", outcome).cloned()
        };
        eventually(&format!("history {words} to show one that is {outcome}"), look).await
    };
    let capacity = wait_for("--cause CapacityUnavailable", "Ongoing").await;
    wait_for("billing --cause QuotaExceeded", "Ongoing").await;

    world.write("next.json", format!("{}\n{}", minimal("a"), in_london("b")));
    let checked = trellis(&world, "check next.json --fleet").await.success();
    let warnings = [
        "a: It asks for more from the account aws-account in eu-central-1",
        "b: It asks for m6i.large in eu-west-2a",
        capacity.text("name"),
    ];
    assert_says(&checked, &warnings);

    world.gardener().mend("billing");
    world.delete_and_wait("billing").await;
    wait_for("instance-1", "Deleted").await;
    let told = trellis(&world, "explain instance-1").await.exits_with(1).stdout;
    assert_says(&told, &["billing is gone", "✗ QuotaExceeded", "VcpuLimitExceeded"]);
    assert!(!told.contains("kubectl"), "{told}");

    let report = trellis(&world, "report -o json").await.exits_with(0).json();
    let standing = |name| report.entry("clusters", "name", name).unwrap().text("standing");
    assert_eq!(["billing", "london"].map(standing), ["Gone", "Troubled"]);
}
