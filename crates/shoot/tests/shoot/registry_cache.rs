//! The registry-cache extension, and the references to its credentials.

use serde_json::{Value, json};
use trellis_api::Diagnosis;
use trellis_shoot::{Extras, Plan, same_cache};

use crate::support::*;

const PRIVATE: &str = "upstream: private.example.com, secretReferenceName: pull";

/// Each config gets its position as its `uid`.
fn cached(configs: &[&str]) -> Value {
    let caches = configs.iter().enumerate().map(|(index, config)| {
        let config = yaml(&format!("{{{config}}}"));
        json!({"name": "a", "namespace": "b", "uid": index.to_string(), "config": config})
    });
    aws().patch("/spec", json!({"imageRegistryCache": Vec::from_iter(caches)}))
}

fn update(
    world: &World,
    manifest: &Value,
    live: &Value,
    copy: Option<&str>,
) -> Result<Plan, Vec<Diagnosis>> {
    let mut extras = Extras::default();
    extras.cache_secrets.extend(copy.map(|name| ("0".to_owned(), name.to_owned())));
    world.update_with(manifest, live, &extras)
}

fn running(world: &World, configs: &[&str], copy: Option<&str>) -> Value {
    update(world, &cached(configs), &world.running(&aws()), copy).unwrap().shoot
}

fn caches(shoot: &Value) -> &Value {
    &extension(&shoot["spec"], "registry-cache")["providerConfig"]["caches"]
}

#[test]
fn every_setting_but_http_reaches_the_shoot_with_an_update() {
    let full = "upstream: 'a.example.com:5000', remoteURL: 'https://a.example.com', \
        volume: {size: 20Gi, storageClassName: fast}, proxy: {httpsProxy: 'http://proxy:3128'}";
    let config = format!("{full}, garbageCollection: {{ttl: 72h}}, http: {{tls: true}}");
    let (world, manifest) = (World::kyma(), cached(&[&config]));
    let created = world.create(&manifest).unwrap();
    assert!(caches(&created.shoot).is_null());
    assert!(created.warnings.iter().any(|it| it.starts_with("spec.imageRegistryCache: ")));

    let shoot = running(&world, &[&config], None);
    let expected = yaml(&format!("[{{{full}, garbageCollection: {{ttl: 72h0m0s}}}}]"));
    assert_eq!(*caches(&shoot), expected);
    assert_eq!(world.update(&manifest, &shoot).unwrap().changes, []);
}

#[test]
fn a_cache_has_the_newest_copy_that_is_known_and_never_an_empty_name() {
    let world = World::kyma();
    let (without, with) = (world.running(&aws()), running(&world, &[PRIVATE], Some("reg-cache-1")));
    let moved = format!("{PRIVATE}, remoteURL: 'https://other.example.com'");
    let rows = [
        ("nothing was copied yet", PRIVATE, &without, None, None),
        ("the first copy", PRIVATE, &without, Some("reg-cache-1"), Some("reg-cache-1")),
        ("a new password", PRIVATE, &with, Some("reg-cache-2"), Some("reg-cache-2")),
        ("no copy is known", PRIVATE, &with, None, Some("reg-cache-1")),
        ("the address changed", &*moved, &with, None, None),
        ("it needs none any more", "upstream: private.example.com", &with, None, None),
    ];
    for (situation, config, live, copy, expected) in rows {
        let Plan { shoot, warnings, .. } = update(&world, &cached(&[config]), live, copy).unwrap();
        let name = caches(&shoot)[0].get("secretReferenceName");
        assert_eq!(name.map(|name| name.as_str().unwrap()), expected, "{situation}");
        let resources = ["auditlog-credentials"].into_iter().chain(expected);
        assert_eq!(column(&shoot["spec"]["resources"], "name"), Vec::from_iter(resources));
        let lacks_copy = config.contains("pull") && expected.is_none();
        let warned = warnings.iter().any(|it| it.contains("secretReferenceName"));
        assert_eq!(warned, lacks_copy, "{situation}");
    }
}

#[test]
fn a_change_names_its_cache_and_not_the_password_of_its_proxy() {
    let proxied =
        |password| format!("upstream: a.io, proxy: {{httpProxy: 'http://bob:{password}@proxy'}}");
    let (world, wanted) = (World::kyma(), cached(&[&proxied("hunter2")]));
    let rows = [
        (world.running(&aws()), "spec.extensions[registry-cache]"),
        (running(&world, &[&proxied("hunter1")], None), "caches[a.io].proxy.httpProxy"),
    ];
    for (live, path) in rows {
        let Plan { shoot, changes, .. } = world.update(&wanted, &live).unwrap();
        assert!(matches!(&changes[..], [only] if only.path.ends_with(path)), "{changes:?}");
        assert!(!format!("{changes:?}").contains("hunter"), "{changes:?}");
        assert_eq!(caches(&shoot)[0]["proxy"]["httpProxy"], "http://bob:hunter2@proxy");
    }
}

#[test]
fn the_extension_goes_with_the_last_cache_unless_it_is_someone_elses() {
    for world in [World::kyma(), World::plain()] {
        let live = running(&world, &[PRIVATE], Some("reg-cache-1"));
        let shoot = world.update(&aws(), &live).unwrap().shoot;
        assert!(!shoot.to_string().contains("cache"), "{shoot:#}");
    }
    let world = World::plain();
    let mut by_hand = running(&world, &[PRIVATE], Some("reg-cache-1"));
    by_hand["metadata"]["annotations"] = json!({});
    assert_eq!(world.update(&aws(), &by_hand).unwrap().changes, []);
}

#[test]
fn what_the_extension_would_refuse_is_found_first() {
    let world = World::kyma();
    let live = running(&world, &["upstream: a.io, volume: {size: 10240Mi}"], None);
    let rows: [(&[&str], _); _] = [
        (&["upstream: a.io"], ""),
        (&["upstream: 'https://b.io'"], "[0].config.upstream"),
        (&["upstream: b.io", "upstream: b.io"], "[1].config.upstream"),
        (&["upstream: b.io, remoteURL: b.io"], "[0].config.remoteURL"),
        (&["upstream: b.io, garbageCollection: {ttl: 7d}"], "[0].config.garbageCollection.ttl"),
        (&["upstream: b.io, volume: {size: 0}"], "[0].config.volume.size"),
        (&["upstream: a.io, volume: {size: 20Gi}"], "[0].config.volume"),
    ];
    assert_rows(rows.map(|(configs, expected)| {
        let places = refused_at(world.update(&cached(configs), &live));
        (configs[0], places.replace("spec.imageRegistryCache", ""), expected)
    }));
}

#[test]
fn a_config_is_the_same_in_the_spelling_that_go_gives_it() {
    let config = |text: &str| serde_json::from_value(yaml(&format!("{{{text}}}"))).unwrap();
    let written = config(
        "upstream: a.io, volume: {size: 1024Mi}, garbageCollection: {ttl: 1h}, http: {tls: false}",
    );
    let stored = "upstream: a.io, volume: {size: 1Gi}, garbageCollection: {ttl: 1h0m0s}, http: {}";
    assert!(same_cache(&written, &config(stored)));
    assert!(!same_cache(&written, &config(&stored.replace("1h0m0s", "2h"))));
    assert!(!same_cache(&written, &config(&format!("{stored}, secretReferenceName: pull"))));
}
