//! A cluster's whole life, on each provider.

use std::collections::BTreeMap;

use trellis_e2e::*;

use crate::import::assert_every_shoot_imports;
use crate::support::*;

async fn life_cycle(provider: &str) {
    let world = landscape_for(provider).await;
    let created = create(&world, provider).await;
    change_pools(&world, provider, &created).await;
    upgrade(&world, provider, created.text("spec.cloudProfile.name")).await;
    assert_forced_update_starts_no_reconcile(&world, provider).await;
    update_while_hibernated(&world, provider).await;
    rotate(&world, provider).await;
    retry(&world, provider).await;
    assert_eq!(world.shoot(provider).await.at("metadata.uid"), created.at("metadata.uid"));
    import(&world, provider).await;
    delete(&world, provider).await;

    adopt(&world, provider, &created).await;
    import(&world, provider).await;
    delete(&world, provider).await;
}

async fn create(world: &World, name: &str) -> Value {
    world.apply(sample(name)).await;
    let shoot = ready(world, name).await;
    assert_eq!(shoot.text("spec.dns.providers.0.credentialsRef.name"), "dns-account");
    assert!(shoot.entry("spec.extensions", "type", "shoot-auditlog-service").is_some());
    assert_kubeconfig_works(world, &world.stored_kubeconfig(name).await.unwrap()).await;
    shoot
}

async fn change_pools(world: &World, name: &str, created: &Value) {
    let scaled = update(world, name, MAXIMUM, 9).await;
    assert_eq!(scaled["spec"], created.with("spec.provider.workers.0.maximum", 9)["spec"]);

    let pool = sample(name).at("spec.shoot.provider.workers.0").with("name", "extra");
    let grown = update(world, name, "spec.shoot.provider.additionalWorkers", vec![pool]).await;
    assert_eq!(grown.at("spec.provider.workers.0"), scaled.at("spec.provider.workers.0"));
    assert_eq!(grown.text("spec.provider.workers.1.name"), "extra");
}

/// Goes through every later minor version of the profile, previews included.
async fn upgrade(world: &World, name: &str, profile: &str) {
    let path = format!("/apis/core.gardener.cloud/v1beta1/cloudprofiles/{profile}");
    let profile = world.garden().get(&path).await.unwrap();
    let minor = |version: &str| version.split('.').nth(1).unwrap().parse::<u32>().unwrap();
    let offers = profile.items("spec.kubernetes.versions").iter();
    let mut offers: BTreeMap<_, _> =
        offers.map(|offer| (minor(offer.text("version")), offer)).collect();
    let later = offers.split_off(&(minor(sample(name).text("spec.shoot.kubernetes.version")) + 1));
    assert!(later.contains_key(&34) && later.contains_key(&35), "these two retire fields");

    for (minor, offer) in later {
        let version = offer.text("version");
        let wanted = if offer["classification"] == "preview" {
            version.to_owned()
        } else {
            format!("1.{minor}")
        };
        let shoot = update(world, name, "spec.shoot.kubernetes.version", wanted).await;
        assert_eq!(shoot.text("spec.kubernetes.version"), version);
        assert_eq!(shoot.has("spec.credentialsBindingName"), minor >= 34);
        assert_eq!(shoot.has("spec.dns.providers.0.secretName"), minor < 35);
    }
}

async fn update_while_hibernated(world: &World, name: &str) {
    hibernate(world, name, true).await;
    let shoot = update(world, name, MAXIMUM, 10).await;
    assert_eq!(shoot.at("spec.provider.workers.0.maximum"), 10);
    assert_eq!(shoot.at("status.hibernated"), true);
    hibernate(world, name, false).await;
    ready(world, name).await;
}

async fn rotate(world: &World, name: &str) {
    let old = world.stored_kubeconfig(name).await.unwrap();
    let force = json!({"metadata": {"annotations": {"operator.kyma-project.io/force-kubeconfig-rotation": "now"}}});
    world.api().patch(&format!("{}/{name}", world.path("gardenerclusters")), &force).await.unwrap();
    let another = async || world.stored_kubeconfig(name).await.filter(|new| *new != old);
    assert_kubeconfig_works(world, &eventually("another kubeconfig", another).await).await;
}

async fn retry(world: &World, name: &str) {
    world.fail(name, "quota");
    world.set(name, MAXIMUM, 11).await;
    assert_eq!(world.wait_for_state(name, "Failed").await.cause(), "QuotaExceeded");

    world.gardener().mend(name);
    world.annotate(name, &format!("{GROUP}/retry"), "1").await;
    world.wait_for_state(name, "Ready").await;
    assert_eq!(ready(world, name).await.annotation("gardener.cloud/operation"), None);
}

/// Somebody else has made a Shoot of this name, with larger volumes.
async fn adopt(world: &World, name: &str, like: &Value) {
    let mut shoot = like.with("metadata", json!({"name": name}));
    shoot.set("spec.provider.workers.0.volume.size", "80Gi");
    shoot.unset("spec", "seedName");
    shoot.unset("spec.kubernetes.kubeAPIServer", "structuredAuthentication");
    let foreign = world.create_shoot(shoot).await;
    world
        .wait_for_shoot(name, "success", |shoot| {
            shoot.at("status.lastOperation.state") == "Succeeded"
        })
        .await;

    world.apply(sample(name)).await;
    world.wait_for_cause(name, "AdoptionNeedsConsent").await;
    assert_eq!(world.shoot(name).await.annotation(&format!("{GROUP}/runtime-id")), None);

    world.annotate(name, &format!("{GROUP}/adopt-shoot"), "true").await;
    world.wait_for_state(name, "Ready").await;
    let adopted = ready(world, name).await;
    assert_eq!(adopted.at("metadata.uid"), foreign.at("metadata.uid"));
    assert_eq!(adopted.text("spec.provider.workers.0.volume.size"), "50Gi");
}

async fn import(world: &World, name: &str) {
    assert_every_shoot_imports(world).await;
    assert_eq!(world.wait_for_state(name, "Ready").await.at("status.deletionPolicy"), "Protect");
    // It takes both for the cluster to be deleted with the Runtime.
    for verb in ["adopt", "unprotect"] {
        world.trellis(&[verb, name]).await.success();
    }
}

async fn delete(world: &World, name: &str) {
    world.delete_and_wait(name).await;
    let mut left = [world.shoots().await, world.garden_config_maps().await].concat();
    for resource in ["gardenerclusters", "secrets"] {
        left.extend(world.list(resource).await);
    }
    assert_eq!(left.iter().map(Json::name).collect::<Vec<_>>(), [""; 0]);
}

async fn assert_kubeconfig_works(world: &World, kubeconfig: &str) {
    world.write("stored.kubeconfig", kubeconfig);
    let nodes = world.kubectl(&["--kubeconfig=stored.kubeconfig", "get", "nodes"]).await.success();
    assert!(nodes.contains("main-0"), "{nodes}");
}

#[tokio::test]
async fn aws() {
    life_cycle("aws").await;
}

#[tokio::test]
async fn azure() {
    life_cycle("azure").await;
}

#[tokio::test]
async fn gcp() {
    life_cycle("gcp").await;
}

#[tokio::test]
async fn openstack() {
    life_cycle("openstack").await;
}

#[tokio::test]
async fn alicloud() {
    life_cycle("alicloud").await;
}

#[tokio::test]
async fn gdch() {
    life_cycle("gdch").await;
}
