//! A cluster's whole life, on each provider.

use trellis_e2e::*;

use crate::keys::{LIVE_MAXIMUM, MAXIMUM, POOL};

const EXTRA: &str = "spec.shoot.provider.additionalWorkers.0";
const SUBNETS: &str = "spec.provider.infrastructureConfig.networks.zones";

/// Changes a Runtime, and returns its Shoot as it is when the Runtime is `Ready` again.
async fn update(world: &World, name: &str, path: &str, value: Value) -> Value {
    world.set(name, path, value).await;
    world.wait_for_state(name, "Ready").await;
    let shoot = world.shoot(name).await;
    assert_eq!(shoot.at("status.observedGeneration"), shoot.at("metadata.generation"));
    assert_eq!(shoot.at("status.lastOperation.state"), "Succeeded");
    shoot
}

async fn live_a_whole_life(provider: &str, subnets_with_three_zones: usize) {
    let world = World::start().await;
    let zones = sample(provider).at(POOL)["zones"].clone();
    let first_two = json!([zones[0], zones[1]]);

    world.provision(sample(provider).with(&format!("{POOL}.zones"), first_two.clone())).await;
    let created = world.shoot(provider).await;
    assert_eq!(created.text("spec.provider.type"), provider);
    assert_eq!(created.text("spec.kubernetes.version"), "1.29.10");

    let scaled = update(&world, provider, MAXIMUM, json!(9)).await;
    let expected = (&created).with(LIVE_MAXIMUM, 9);
    assert_eq!(scaled["spec"], expected["spec"], "scaling changes nothing else");

    let pool = sample(provider).at(POOL).with("name", "extra").with("zones", json!([zones[0]]));
    let grown =
        update(&world, provider, "spec.shoot.provider.additionalWorkers", json!([pool])).await;
    assert_eq!(grown.at("spec.provider.workers.0"), scaled.at("spec.provider.workers.0"));
    assert_eq!(grown.text("spec.provider.workers.1.name"), "extra");

    // GDCH's first zones use up the nodes' range, so there the pool enters one of the main pool's.
    let wider = if provider == "gdch" { first_two } else { json!([zones[0], zones[2]]) };
    let spread = update(&world, provider, &format!("{EXTRA}.zones"), wider.clone()).await;
    assert_eq!(spread.at("spec.provider.workers.1.zones"), &wider);
    assert_eq!(spread.items(SUBNETS).len(), subnets_with_three_zones);
    assert!(spread.items(SUBNETS).starts_with(created.items(SUBNETS)), "no subnet moves");

    let upgraded = update(&world, provider, "spec.shoot.kubernetes.version", json!("1.30")).await;
    assert_eq!(upgraded.text("spec.kubernetes.version"), "1.30.6");
    assert_eq!(upgraded.at("metadata.uid"), created.at("metadata.uid"));

    assert_eq!(leftovers(&world).await.len(), 5);
    world.delete_and_wait(provider).await;
    assert_eq!(leftovers(&world).await, [""; 0]);
    let rounds = [["Pending", "Ready"]; 5].concat();
    assert_eq!(world.states(provider), [&rounds[..], &["Terminating"]].concat());
}

/// The names of all that Trellis has made, in Gardener and in the control plane.
async fn leftovers(world: &World) -> Vec<String> {
    let mut objects = [world.shoots().await, world.garden_config_maps().await].concat();
    for resource in ["runtimes", "gardenerclusters", "secrets"] {
        objects.extend(world.list(resource).await);
    }
    objects.iter().map(|object| format!("{} {}", object.text("kind"), object.name())).collect()
}

#[tokio::test]
async fn aws() {
    live_a_whole_life("aws", 3).await;
}

#[tokio::test]
async fn azure() {
    live_a_whole_life("azure", 3).await;
}

#[tokio::test]
async fn gcp() {
    live_a_whole_life("gcp", 0).await;
}

#[tokio::test]
async fn openstack() {
    live_a_whole_life("openstack", 0).await;
}

#[tokio::test]
async fn alicloud() {
    live_a_whole_life("alicloud", 3).await;
}

#[tokio::test]
async fn gdch() {
    live_a_whole_life("gdch", 2).await;
}

#[tokio::test]
async fn an_update_keeps_what_maintenance_and_other_owners_did() {
    let world = World::start().await;
    world.provision(sample("aws")).await;
    let maintain = |shoot: &mut Value| {
        shoot.set("spec.kubernetes.version", "1.30.6");
        shoot.set("spec.fieldOfTomorrow", "kept");
        let extensions = shoot.at_mut("spec.extensions").as_array_mut().unwrap();
        extensions.insert(0, json!({"type": "registry-cache"}));
    };
    let maintained = world.edit_shoot("aws", maintain).await;

    let scaled = update(&world, "aws", MAXIMUM, json!(9)).await;

    assert_eq!(scaled["spec"], maintained.with(LIVE_MAXIMUM, 9)["spec"]);
}

#[tokio::test]
async fn a_change_that_gardener_would_refuse_is_explained_and_never_sent() {
    let world = World::start().await;
    let original = world.provision(sample("aws")).await;
    world.operator.garden.forget_requests();

    for (field, value) in [
        ("spec.shoot.kubernetes.version", "1.31.2"),
        ("spec.shoot.networking.pods", "10.64.0.0/13"),
    ] {
        let changed = (&original).with(field, value);
        world.set("aws", "spec", changed["spec"].clone()).await;
        let refused = world.wait_for_state("aws", "Failed").await;
        assert_eq!(refused.diagnosis()["field"], field);
    }
    assert_eq!(world.operator.garden.count(Requests::writes()), 0);

    update(&world, "aws", "spec", original["spec"].clone()).await;
}

/// A landscape that uses every setting which reaches a Shoot.
async fn fully_configured() -> World {
    let builder = World::builder().flag("--api-server-acl-enabled=true");
    let world = builder.flag("--audit-log-mandatory=true").without_starting_the_operator().await;
    let object = |kind, name| json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": name}});
    let ranges = json!({"acl-list.json": "[]", "kcp-external-nat-ip.json": r#""192.0.2.1/32""#});
    world.apply(object("ConfigMap", "acl").with("data", ranges)).await;
    let project =
        format!("/apis/core.gardener.cloud/v1beta1/projects/{}", world.gardener().project());
    let allowed = json!({}).with("spec.tolerations.whitelist", json!([{"key": "reserved"}]));
    world.api().patch(&project, &allowed).await.unwrap();

    let tenant = json!({"tenantID": "eu", "serviceURL": "https://audit.example.com", "secretName": "audit-eu"});
    world.write("audit-tenants.json", json!({"aws": {"eu-central-1": tenant}}).to_string());
    world.write(
        "windows.json",
        r#"{"eu-central-1": {"begin": "210000+0000", "end": "230000+0000"}}"#,
    );
    let dns = json!({"secretName": "dns-account", "domainPrefix": "example.com", "providerType": "aws-route53"});
    world.configure(json!({"converter": {
        "dns": dns,
        "kubernetes": {"kubeApiServer": {"acl": {"configMapName": "acl"}}},
        "maintenanceWindow": {"windowMapPath": "windows.json"},
        "networking": {"enableDualStackIP": true},
        "tolerations": {"eu-central-1": [{"key": "reserved"}]},
    }}));
    world.operator.start().await;
    world
}

#[tokio::test]
async fn every_option_reaches_the_shoot_and_outlasts_the_move_to_a_credentials_binding() {
    let world = fully_configured().await;
    let gvisor = json!({"name": "containerd", "containerRuntimes": [{"type": "gvisor"}]});
    let runtime = sample("aws")
        .with("spec.shoot.purpose", "production")
        .with("spec.shoot.platformRegion", "cf-eu11")
        .with("spec.shoot.enforceSeedLocation", true)
        .with("spec.shoot.enableNvidiaOpenshell", true)
        .with("spec.shoot.networking.dualStack", true)
        .with("spec.shoot.kubernetes.kubeAPIServer.acl.allowedCIDRs", json!(["198.51.100.0/24"]))
        .with(&format!("{POOL}.kubernetes.kubelet.maxPods"), 500)
        .with(&format!("{POOL}.cri"), gvisor);

    world.provision(runtime).await;

    let spec = world.shoot("aws").await["spec"].take();
    for (path, expected) in [
        ("dns.domain", json!("aws.example.com")),
        ("maintenance.timeWindow.begin", json!("210000+0000")),
        ("tolerations.0.key", json!("reserved")),
        ("accessRestrictions.0.name", json!("eu-access-only")),
        ("seedSelector.matchLabels", json!({"seed.gardener.cloud/region": "eu-central-1"})),
        ("networking.ipFamilies", json!(["IPv4", "IPv6"])),
        ("provider.workers.0.kubernetes.kubelet.maxPods", json!(254)),
        (
            "provider.workers.0.cri.containerRuntimes.0.providerConfig.configFlags.net-raw",
            json!("true"),
        ),
    ] {
        assert_eq!(spec.at(path), &expected, "{path}");
    }
    let extension = |kind| spec.entry("extensions", "type", kind).unwrap();
    let admitted = extension("acl").texts("providerConfig.rule.cidrs");
    assert_eq!(admitted, ["198.51.100.0/24", "192.0.2.1/32"]);
    assert_eq!(extension("shoot-auditlog-service").text("providerConfig.tenantID"), "eu");
    assert_eq!(extension("shoot-nvidia-openshell")["disabled"], false);

    world.configure(json!({"converter": {"gardener": {"enableCredentialBinding": true}}}));
    world.operator.start().await;
    let updated = update(&world, "aws", MAXIMUM, json!(9)).await;

    let mut expected = spec.with("provider.workers.0.maximum", 9);
    expected["credentialsBindingName"] = "aws-account".into();
    expected.as_object_mut().unwrap().remove("secretBindingName");
    assert_eq!(updated["spec"], expected);
}
