use k8s_openapi::api::core::v1::Secret;
use kube::ResourceExt;
use serde_json::{Value, from_value, json};
use trellis_api::gardener::Shoot;
use trellis_api::keys::registry_cache::{CONFIG_UID, DIRTY, SHOOT};
use trellis_api::spec::RegistryCache;
use trellis_api::{Owner, Runtime, keys};

use super::*;
use crate::model::caches::UpdatePhase;

fn config(uid: &str, spec: Value) -> Value {
    json!({"metadata": {"name": uid, "namespace": "apps", "uid": uid}, "spec": spec})
}

fn cache(uid: &str, config: Value) -> RegistryCache {
    from_value(json!({"name": uid, "namespace": "apps", "uid": uid, "config": config})).unwrap()
}

fn runtime(caches: &[RegistryCache]) -> Runtime {
    from_value(json!({"metadata": {"name": "shop"}, "spec": {"imageRegistryCache": caches}}))
        .unwrap()
}

#[test]
fn a_list_as_kim_wrote_it_is_not_written_again() {
    let stored = runtime(&[
        cache("b", json!({"upstream": "b.io", "garbageCollection": {"ttl": "168h0m0s"}})),
        cache("a", json!({"upstream": "a.io", "volume": {"size": "10Gi"}})),
    ]);
    let configs = [
        config("a", json!({"upstream": "a.io", "volume": {}, "novel": true})),
        config("b", json!({"upstream": "b.io", "garbageCollection": {}})),
    ];
    assert_eq!(collect(&stored, &configs, &[]).patch(&stored), None);
    let emptied = collect(&stored, &[], &[]).patch(&stored).unwrap();
    assert_eq!(emptied["spec"], json!({"imageRegistryCache": null}));
}

#[test]
fn a_faulty_config_changes_nothing_and_holds_up_no_other() {
    let stored = runtime(&[
        cache("a", json!({"upstream": "a.io"})),
        cache("b", json!({"upstream": "b.io"})),
    ]);
    let proxy = json!({"httpProxy": "user:hunter2@proxy"});
    let faulty = [
        json!({"upstream": 7}),
        json!({"upstream": "b.io"}),
        json!({"upstream": "a.io", "proxy": proxy}),
        json!({"upstream": "a.io", "secretReferenceName": "../pull"}),
        json!({"upstream": "a.io", "remoteURL": format!("https://{}", "a".repeat(5000))}),
    ];
    for spec in faulty {
        let configs = [
            config("new", json!({"upstream": "c.io"})),
            config("twin", json!({"upstream": "c.io"})),
            config("a", spec),
            config("b", json!({"upstream": "b.io"})),
        ];
        let Collected { caches, rejected } = collect(&stored, &configs, &[]);
        assert_eq!(caches[..2], stored.spec.image_registry_cache.as_ref().unwrap()[..]);
        assert_eq!(Vec::from_iter(caches.iter().map(|it| &*it.uid)), ["a", "b", "new"]);
        assert_eq!(Vec::from_iter(rejected.keys()), ["a", "twin"]);
        let message = rejected["a"].message();
        assert!(message.contains("apps/a") && !message.contains("hunter2"), "{message}");
    }
}

#[test]
fn a_faulty_entry_that_kim_stored_goes_unless_its_cache_runs() {
    let specs = [
        ("first", json!({"upstream": "a.io"})),
        ("resized", json!({"upstream": "b.io", "volume": {"size": "20Gi"}})),
        ("slip", json!({"upstream": "https://c.io"})),
        ("twin", json!({"upstream": "a.io"})),
    ];
    let stored = runtime(&specs.clone().map(|(uid, spec)| cache(uid, spec)));
    let running = ["a.io", "b.io"].map(|it| cache("", json!({"upstream": it})).config);
    let Collected { caches, rejected } =
        collect(&stored, &specs.map(|(uid, spec)| config(uid, spec)), &running);
    assert_eq!(Vec::from_iter(caches.iter().map(|it| &*it.uid)), ["first", "resized"]);
    assert_eq!(Vec::from_iter(rejected.keys()), ["resized", "slip", "twin"]);
}

#[test]
fn modules_that_cannot_be_read_are_not_taken_for_none() {
    let modules = [json!([{"name": "registry-cache"}]), json!([]), json!(null), json!("all")];
    let found = modules.map(|modules| has_module(&json!({"spec": {"modules": modules}})));
    assert_eq!(found, [Some(true), Some(false), Some(false), None]);
}

fn secret(name: &str, password: &str, metadata: Value) -> Secret {
    let mut secret = json!({
        "metadata": {"name": name, "labels": {CONFIG_UID: "a"}},
        "data": {"password": password},
    });
    json_patch::merge(&mut secret["metadata"], &metadata);
    from_value(secret).unwrap()
}

fn shoot(name: &str, runtime: &str, secret: &str) -> Shoot {
    from_value(json!({
        "metadata": {"name": name, "annotations": {keys::shoot::RUNTIME_ID: runtime}},
        "spec": {"resources": [{"resourceRef": {"name": secret}}]},
    }))
    .unwrap()
}

#[test]
fn a_copy_is_made_only_if_no_clean_one_has_the_password() {
    let (cache, source) =
        (cache("a", json!({"upstream": "a.io"})), secret("pull", "bmV3", json!({})));
    let [first, second] = ["reg-cache-1", "reg-cache-2"].map(|it| secret(it, "bmV3", json!({})));
    let old = secret("reg-cache-0", "b2xk", json!({}));
    let dirty = secret("reg-cache-1", "bmV3", json!({"labels": {DIRTY: "true"}}));
    let others = secret("reg-cache-1", "bmV3", json!({"annotations": {SHOOT: "other"}}));
    let of_deleted = secret("reg-cache-3", "b2xk", json!({"labels": {CONFIG_UID: "gone"}}));
    let step = |secrets| {
        Copies::new("shop", "c-1", secrets).step(
            &cache,
            &source,
            &shoot("c-1", "shop", "reg-cache-2"),
        )
    };
    let rows = [
        ("there is none", vec![], "create"),
        ("the password changed", vec![old.clone()], "create"),
        ("the new one is listed last", vec![old.clone(), first.clone()], "reg-cache-1"),
        ("the Shoot has one of two", vec![first, second], "reg-cache-2"),
        ("it is about to be deleted", vec![dirty], "create"),
        ("it is another Shoot's", vec![others], "create"),
        ("Gardener does not keep up", vec![old; 10], "wait"),
        ("configs come and go meanwhile", vec![of_deleted; 200], "wait"),
    ];
    for (situation, secrets, expected) in rows {
        let found = match step(secrets) {
            CopyStep::Use(name) => name,
            CopyStep::Create(_) => "create".to_owned(),
            CopyStep::Wait(_) => "wait".to_owned(),
        };
        assert_eq!(found, expected, "{situation}");
    }
    let [CopyStep::Create(copy), CopyStep::Create(again)] = [step(vec![]), step(vec![])] else {
        panic!("no copy is made")
    };
    assert_eq!((copy.name_any(), &copy.data), (again.name_any(), &source.data));
}

#[test]
fn a_secret_that_is_too_large_for_a_password_is_not_copied() {
    let source = secret("pull", &"bmV3".repeat(6000), json!({}));
    let cache = cache("a", json!({"upstream": "a.io"}));
    let step = Copies::new("shop", "c-1", vec![]).step(&cache, &source, &shoot("c-1", "shop", ""));
    assert!(matches!(step, CopyStep::Wait(why) if why.owner == Owner::User));
}

#[test]
fn while_the_runtime_lives_only_copies_are_deleted() {
    let names = ["reg-cache-current", "reg-cache-running", "reg-cache-old", "dns-credentials"];
    let copies = Copies::new("shop", "c-1", names.map(|it| secret(it, "", json!({}))).into());
    let current = [("a".to_owned(), names[0].to_owned())].into();
    let unused = copies.unused(&current, &[names[1].to_owned()]);
    assert_eq!(Vec::from_iter(unused.iter().map(|it| it.name_any())), ["reg-cache-old"]);
}

#[test]
fn a_copy_that_may_be_anothers_is_not_deleted() {
    let kims = secret("reg-cache-1", "", json!({}));
    let ours = secret("reg-cache-1", "", json!({"annotations": {SHOOT: "c-1"}}));
    let rows = [
        ("a Shoot refers to it", &ours, shoot("c-2", "bank", "reg-cache-1"), true),
        ("a namesake may have made it", &kims, shoot("c-2", "shop", "reg-cache-2"), true),
        ("a namesake took the Shoot's name", &ours, shoot("c-1", "shop", "reg-cache-2"), true),
        ("it names its Shoot", &ours, shoot("c-2", "shop", "reg-cache-2"), false),
        ("the Shoot is unrelated", &kims, shoot("c-2", "bank", "reg-cache-2"), false),
    ];
    let copies = Copies::new("shop", "c-1", Vec::new());
    for (situation, copy, other, expected) in rows {
        assert_eq!(copies.is_claimed_by(copy, &other), expected, "{situation}");
    }
}

#[test]
fn a_status_is_written_once_and_keeps_other_conditions() {
    let now = "2030-01-01T00:00:00Z".parse().unwrap();
    let fresh = json!({"status": {"conditions": [{"type": "Validated"}]}});
    let state = |config, is_running| ConfigState::of(config, is_running, &UpdatePhase::UnderWay);
    assert_eq!(state(&fresh, true), ConfigState::Pending);

    let ready = with_state(&fresh, ConfigState::Ready, now).unwrap();
    assert_eq!(ready["status"]["conditions"][0], json!({"type": "Validated"}));
    assert_eq!(with_state(&ready, state(&ready, true), now), None);
    let pending = with_state(&ready, state(&ready, false), now).unwrap();
    assert_eq!(pending["status"]["conditions"][1]["status"], "Unknown");
}
