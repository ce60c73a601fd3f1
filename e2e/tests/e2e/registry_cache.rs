//! Registry caches: from a cluster's RegistryCacheConfigs to its Shoot, and back.

use futures::future::{join_all, select};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use trellis_e2e::*;

use crate::faults::{crash_at_every_write, size};
use crate::keys::{LIVE_MAXIMUM, MAXIMUM, RETRY};

const CONDITION: &str = "RegistryCacheConfigured";
const CONFIGS: &str = "/apis/core.kyma-project.io/v1beta1/namespaces/default/registrycacheconfigs";

async fn collecting(period: &str, port: u16) -> World {
    let builder = World::builder().flag("--registry-cache-config-controller-enabled");
    let world = builder.without_starting_the_operator().await;
    world.allow_registry_cache().await;
    (world.operator.set_flag("--create-settle-time=500ms"))
        .set_flag(&format!("--registry-cache-reconcile-period={period}"))
        .set_flag(&format!("--registry-cache-listener-port={port}"))
        .start()
        .await;
    world
}

/// Status, events and the log hold no password, whether plain or as a Secret has it.
async fn assert_no_leak(world: &World, name: &str, password: &str) {
    let said = json!([world.history(name), world.events(name).await, world.operator.log()]);
    for form in [password, pull_secret(password).text("data.password")] {
        assert!(!said.to_string().contains(form), "{form} in {said:#}");
    }
}

async fn wait_for_config(cluster: &Cluster, name: &str, state: &str) -> Value {
    let config = async || cluster.object("registrycacheconfigs", &format!("default/{name}"));
    let look = async || config().await.filter(|config| config.state() == state);
    eventually(&format!("the config {name} to be {state}"), look).await
}

async fn wait_until_caches_are_gone(world: &World, name: &str) {
    let gone =
        |it: &Value| it.is_current() && it.state() == "Ready" && !it.has("spec.imageRegistryCache");
    let runtime = world.wait_for(name, "no caches", gone).await;
    assert_eq!(runtime.verdict(CONDITION), ("", ""));
    assert_eq!(caches_of(&world.shoot(name).await).len(), 0);
    assert_eq!(world.cache_secrets().await.len(), 0);
}

async fn life_of_a_cache(world: &World, cluster: &Cluster) {
    for _ in 0..size(0, 3) {
        cluster.put(pull_secret("earlier-password"));
        cluster.put(cache_config("early"));
        world.wait_for_cache_password("shop", "earlier-password").await;
        cluster.remove("registrycacheconfigs", "default/early");
        wait_until_caches_are_gone(world, "shop").await;
    }
    cluster.put(pull_secret("first-password"));
    cluster.put(cache_config("hub"));
    world.wait_for_cache_password("shop", "first-password").await;
    wait_for_config(cluster, "hub", "Ready").await;

    cluster.put(pull_secret("second-password"));
    world.wait_for_cache_password("shop", "second-password").await;
    wait_for_config(cluster, "hub", "Ready").await;

    world.delete_and_wait("shop").await;
    assert_eq!(world.cache_secrets().await.len(), 0);
}

#[tokio::test]
async fn a_crash_before_or_after_any_write_loses_no_cache_and_leaves_no_password() {
    let servers = [("the control plane", 16), ("Gardener", 18), ("the cluster", 8)];
    join_all(servers.map(async |(server, at_least)| {
        let world = collecting("500ms", 0).await;
        world.provision(minimal("shop")).await;
        let cluster = world.cluster("shop").await;
        cache_module().into_iter().for_each(|object| cluster.put(object));
        let front = match server {
            "Gardener" => &world.operator.garden,
            "the cluster" => cluster.front(),
            _ => &world.operator.control_plane,
        };
        let mut crashes = 0;
        select(
            Box::pin(life_of_a_cache(&world, &cluster)),
            Box::pin(crash_at_every_write(&world, front, &mut crashes)),
        )
        .await;
        assert!(crashes >= at_least, "only {crashes} crashes at writes to {server}");
        assert!(!world.states("shop").contains(&"Failed".to_owned()));
        for password in ["first-password", "second-password"] {
            assert_no_leak(&world, "shop", password).await;
        }
    }))
    .await;
}

/// Sends a notice as the proxy forwards it, and returns the status code.
async fn notify(port: &Port, certificate: &str, body: &str) -> u16 {
    let certificate: String = certificate.bytes().map(|byte| format!("%{byte:02X}")).collect();
    let request = format!(
        "POST /v2/infrastructure-manager-registry-cache/event HTTP/1.0\r\n\
         X-Forwarded-Client-Cert: Hash=1f;Cert=\"{certificate}\"\r\n\
         Content-Length: {}\r\n\r\n{body}",
        body.len()
    );
    let mut stream = TcpStream::connect(port.address()).await.unwrap();
    stream.write_all(request.as_bytes()).await.unwrap();
    let mut status = [0; "HTTP/1.0 200".len()];
    stream.read_exact(&mut status).await.unwrap();
    String::from_utf8_lossy(&status[9..]).parse().unwrap()
}

#[tokio::test]
async fn a_notice_brings_a_real_clusters_config_to_its_shoot() {
    let port = Port::claim().unwrap();
    let world = collecting("1h", port.address().port()).await;
    let server = world.real_cluster("shop").await;
    let put = async |object: Value| {
        eventually("its kind to be served", async || server.api().apply(&object).await.ok()).await
    };
    let config = async || server.api().get(&format!("{CONFIGS}/hub")).await.unwrap();
    assert_eq!(world.provision(minimal("shop")).await.verdict(CONDITION), ("", ""));
    for object in cache_module() {
        put(object).await;
    }
    let uid =
        put(cache_config("hub").with("spec.volume", json!({}))).await["metadata"]["uid"].take();

    let certificate = include_str!("registry_cache/client.pem");
    assert_eq!(notify(&port, "no certificate", "{}").await, 401);
    assert_eq!(notify(&port, certificate, &" ".repeat(16 * 1024 + 1)).await, 413);
    assert_eq!(notify(&port, certificate, "{}").await, 200);

    let lacking = world.wait_for_cause("shop", "CredentialsMissing").await;
    assert_eq!((lacking.state(), lacking.diagnosis().text("owner")), ("Pending", "User"));
    assert_eq!(lacking.verdict(CONDITION), ("False", "CredentialsMissing"));
    assert_eq!(*lacking.at("spec.imageRegistryCache.0.uid"), uid);
    let failed = ("False", "RegistryCacheGardenClusterConfigurationFailed");
    assert_eq!((config().await.state(), config().await.verdict(CONDITION)), ("Error", failed));

    put(pull_secret("first-password")).await;
    let copy = world.wait_for_cache_password("shop", "first-password").await;
    assert_eq!(copy["immutable"], true);
    let labels = json!({
        "app.kubernetes.io/managed-by": "infrastructure-manager",
        "kyma-project.io/registry-cache-id": uid,
        "kyma-project.io/runtime-id": "shop",
    });
    assert_eq!(*copy.at("metadata.labels"), labels);
    assert_eq!(config().await.verdict(CONDITION), ("True", CONDITION));
    assert_eq!(world.runtime("shop").await.number("metadata.generation"), 2);

    // The running cache has the old password until Gardener has succeeded.
    world.gardener().hold("shop");
    put(pull_secret("second-password")).await;
    world.annotate("shop", RETRY, "1").await;
    let moved_on = |shoot: &Value| caches_of(shoot)[0]["secretReferenceName"] != copy.name();
    world.wait_for_shoot("shop", "the new copy", moved_on).await;
    assert_eq!((config().await.state(), world.cache_secrets().await.len()), ("Pending", 2));
    world.gardener().release("shop");
    world.wait_for_cache_password("shop", "second-password").await;

    server.api().delete(&format!("{CONFIGS}/hub")).await.unwrap();
    world.annotate("shop", RETRY, "2").await;
    wait_until_caches_are_gone(&world, "shop").await;
}

#[tokio::test]
async fn a_cluster_that_cannot_be_read_keeps_its_caches_and_its_updates() {
    let world = collecting("300ms", 0).await;
    world.provision(minimal("shop")).await;
    let cluster = world.cluster("shop").await;
    let objects =
        cache_module().into_iter().chain([pull_secret("hunter-two"), cache_config("hub")]);
    objects.for_each(|object| cluster.put(object));
    world.wait_for_cache_password("shop", "hunter-two").await;
    let running = caches_of(&world.shoot("shop").await).to_vec();

    let no_items = json!({"kind": "RegistryCacheConfigList", "metadata": {}});
    let faults = [
        ("kymas", Fault::proxy_not_found()),
        ("registrycacheconfigs", Fault::proxy_not_found()),
        ("registrycacheconfigs", Fault::html_page(200)),
        ("registrycacheconfigs", Fault::json(200, &no_items)),
    ];
    for ((resource, fault), maximum) in faults.into_iter().zip(4..) {
        let rule = cluster.front().on(Requests::any().to(resource)).always(fault);
        world.wait_for_condition("shop", CONDITION, "False").await;
        world.set("shop", MAXIMUM, maximum).await;
        let runtime = world.wait_for_state("shop", "Ready").await;
        assert_eq!(runtime.items("spec.imageRegistryCache").len(), 1);
        let shoot = world.shoot("shop").await;
        assert_eq!((caches_of(&shoot), shoot.number(LIVE_MAXIMUM)), (&running[..], maximum));
        rule.lift();
        world.wait_for_cache_password("shop", "hunter-two").await;
    }

    // A slip in one config reaches neither the Runtime's spec nor the other config.
    cluster.put(cache_config("slip").with("spec.upstream", "https://slip.example.com"));
    let slip = wait_for_config(&cluster, "slip", "Error").await;
    assert_eq!(slip.verdict(CONDITION).1, "RegistryCacheExtensionConfigurationFailed");
    let runtime = world.wait_for_cause("shop", "InvalidSpec").await;
    assert_eq!((runtime.state(), runtime.items("spec.imageRegistryCache").len()), ("Ready", 1));
    cluster.remove("registrycacheconfigs", "default/slip");

    let quoting = Fault::refusal(403, "Forbidden", "a webhook dislikes hunter-three");
    world.operator.garden.on(Requests::create("secrets")).always(quoting);
    cluster.put(pull_secret("hunter-three"));
    world.wait_for_cause("shop", "GardenerAccessDenied").await;
    assert_eq!(caches_of(&world.shoot("shop").await), running);
    assert_no_leak(&world, "shop", "hunter-three").await;

    let [.., kyma] = cache_module();
    cluster.put(kyma.with("spec.modules", json!([])));
    wait_until_caches_are_gone(&world, "shop").await;
}
