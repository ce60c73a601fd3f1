//! Taking over a Shoot that someone else made.

use serde_json::Value;
use trellis_shoot::{adoption_differences, missing_features};

use crate::support::*;

/// A Shoot as a real Gardener stored it.
fn recorded() -> Value {
    fixture("recorded-shoot.json")
}

fn differences(manifest: &Value, live: &Value) -> Vec<String> {
    let world = World::configured("provider: {aws: {enableIMDSv2: false}}");
    world.run(manifest, |runtime, identity, cx| adoption_differences(runtime, identity, live, cx))
}

#[test]
fn a_shoot_that_loses_nothing_needs_no_consent() {
    let cases = [
        ("it matches", aws(), recorded()),
        (
            "it is scaled and gains a pool",
            aws().pool("maximum: 9").more_pools(&["name: b"]),
            recorded(),
        ),
        (
            "the manifest is silent on what differs",
            sample("minimal"),
            recorded().live_pool("name: own"),
        ),
    ];
    for (situation, manifest, live) in cases {
        assert_eq!(differences(&manifest, &live), [""; 0], "{situation}");
    }
}

#[test]
fn every_difference_is_listed() {
    let cases = [
        (
            "another cluster",
            aws().shoot(
                "region: eu-west-2, secretBindingName: other, networking: {pods: 10.0.0.0/13}",
            ),
            recorded(),
        ),
        ("nodes would be replaced", aws().pool("machine: {type: m6i.xlarge}"), recorded()),
        ("a pool would be removed", aws().pool("name: main"), recorded()),
        ("an ACL would be lifted", aws(), recorded().with("/spec", "extensions: [{type: acl}]")),
    ];
    insta::assert_snapshot!(report(
        cases.map(|(situation, manifest, live)| (situation, differences(&manifest, &live)))
    ));
}

#[test]
fn features_that_trellis_lacks_are_found_on_either_side() {
    let asking = "auditLogAccessEnabled: true, imageRegistryCache: [{name: a, namespace: b, uid: c, config: {upstream: d}}]";
    let using =
        "extensions: [{type: registry-cache}], resources: [{name: dedicated-auditlog-credentials}]";
    let both = ["dedicated audit log"];
    assert_eq!(missing_features(&runtime(&aws().with("/spec", asking)), None), both);
    assert_eq!(missing_features(&runtime(&aws()), Some(&recorded().with("/spec", using))), both);
    assert_eq!(missing_features(&runtime(&aws()), Some(&recorded())), [""; 0]);
}
