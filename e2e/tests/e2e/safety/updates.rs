//! `Ready` only for what is in effect, and a kubeconfig only for its owner.

use trellis_e2e::*;

use super::*;
use crate::keys::FORCE_ROTATION;

#[tokio::test]
async fn a_new_issuer_is_ready_only_after_a_run_even_across_a_crash() {
    const OIDC: &str = "spec.shoot.kubernetes.kubeAPIServer.oidcConfig";
    let oidc = |issuer| json!({"issuerURL": issuer, "clientID": "ops", "usernameClaim": "sub", "usernamePrefix": ""});
    let world = World::start().await;
    world.provision(minimal("login").with(OIDC, oidc("https://login.example.com"))).await;

    for (issuer, crashes) in [("https://a.example.com", false), ("https://b.example.com", true)] {
        let generation = world.shoot("login").await.number("metadata.generation");
        let mut update =
            world.operator.garden.on(Requests::verb("update").to("shoots")).pause_before();
        world.set("login", OIDC, oidc(issuer)).await;
        let update = update.reached().await;
        if crashes {
            world.operator.kill();
            update.discard();
            world.operator.start().await;
        } else {
            update.release();
        }
        world.wait_for_state("login", "Ready").await;
        let shoot = world.shoot("login").await;
        assert_eq!(shoot.number("status.observedGeneration"), generation + 1, "{issuer}");
        assert_eq!(shoot.text("status.lastOperation.state"), "Succeeded");
    }
}

#[tokio::test]
async fn high_availability_that_was_refused_in_hibernation_is_applied_after_waking() {
    const TOLERANCE: &str = "controlPlane.highAvailability.failureTolerance.type";
    let world = World::start().await;
    world.provision(minimal("dormant")).await;
    let hibernate = |enabled| json!({"spec": {"hibernation": {"enabled": enabled}}});
    world.patch_shoot("dormant", hibernate(true)).await;
    world.wait_for_shoot("dormant", "hibernation", |it| it.at("status.hibernated") == true).await;
    world.set("dormant", &format!("spec.shoot.{TOLERANCE}"), "node").await;
    world.wait_for_state("dormant", "Failed").await;

    world.gardener().hold("dormant");
    world.patch_shoot("dormant", hibernate(false)).await;
    let updates = || world.operator.garden.count(Requests::verb("update").to("shoots"));
    let reacted = async || {
        (updates() > 0 || world.runtime("dormant").await.state() == "Pending").then_some(())
    };
    eventually("the operator to see it wake", reacted).await;
    assert_eq!(updates(), 0);
    world.gardener().release("dormant");
    world.wait_for_state("dormant", "Ready").await;
    assert_eq!(world.shoot("dormant").await.text(&format!("spec.{TOLERANCE}")), "node");
}

#[tokio::test]
async fn an_expired_kubeconfig_that_cannot_be_renewed_turns_ready_off() {
    let world = World::start().await;
    world.provision(minimal("lapsed")).await;
    world.wait_for_condition("lapsed", "Reachable", "True").await;
    let renewals = world.operator.garden.on(Requests::create("shoots/adminkubeconfig"));
    let renewals = renewals.always(Fault::refusal(409, "Conflict", "not now"));
    let past = json!({
        "operator.kyma-project.io/last-sync": "2020-01-01T00:00:00Z",
        key("expires-at"): "2020-01-02T00:00:00Z",
    });
    let secret = format!("{}/kubeconfig-lapsed", world.path("secrets"));
    world.api().patch(&secret, &json!({"metadata": {"annotations": past}})).await.unwrap();

    let lapsed = world.wait_for_condition("lapsed", "Ready", "False").await;
    assert_eq!((lapsed.state(), lapsed.cause()), ("Ready", "ClusterUnauthorized"));
    renewals.lift();
    world.wait_for_condition("lapsed", "Ready", "True").await;
}

#[tokio::test]
async fn a_kubeconfig_of_a_shoot_that_took_the_name_unseen_is_not_stored() {
    let world = World::start().await;
    world.provision(minimal("reborn")).await;
    let (kubeconfig, garden) = (world.stored_kubeconfig("reborn").await, &world.operator.garden);
    let manifest = world.write("runtime.json", minimal("reborn").to_string());
    let render = ["render", &manifest, "--config=converter-config.json", "-o=json"];
    let mut other = world.trellis(&render).await.exits_with(0).json();
    other.set("metadata.annotations", json!({key("runtime-id"): "someone-else"}));
    garden.silence_watches(Requests::watches().to("shoots"));
    world.delete_shoot("reborn").await;
    world.wait_until_shoot_is_gone("reborn").await;
    world.lay_out_shoot(other).await;

    let force = json!({"metadata": {"annotations": {FORCE_ROTATION: "true"}}});
    world.api().patch(&format!("{}/reborn", world.path("gardenerclusters")), &force).await.unwrap();
    let ended = async || {
        let cluster = world.find("gardenerclusters", "reborn").await?;
        (cluster.state() == "Error" || cluster.annotation(FORCE_ROTATION).is_none()).then_some(())
    };
    eventually("the rotation to end", ended).await;
    assert!(world.stored_kubeconfig("reborn").await == kubeconfig, "it holds another's kubeconfig");
}
