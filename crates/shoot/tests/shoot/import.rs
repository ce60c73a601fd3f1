//! Runtimes made from existing Shoots.

use std::fs;
use std::path::Path;

use k8s_openapi::api::core::v1::ConfigMap;
use serde_json::{Value, json};
use trellis_api::keys::runtime::KEEP_SHOOT_SETTINGS;
use trellis_shoot::{Import, adoption_differences, same_authentication};

use crate::support::*;

const NOTHING: [&str; 0] = [];

fn foreign() -> Value {
    admit(fixture("foreign-shoot.yaml"))
}

fn import(world: &World, shoot: &Value, issuer: Option<&ConfigMap>) -> Result<Import, Vec<String>> {
    let provider =
        json!({"spec": {"shoot": {"provider": {"type": shoot["spec"]["provider"]["type"]}}}});
    world.run(&provider, |_, _, cx| trellis_shoot::import(shoot, issuer, cx))
}

fn manifest(world: &World, shoot: &Value, issuer: Option<&ConfigMap>) -> Value {
    json!(import(world, shoot, issuer).unwrap().runtime)
}

fn keeps_settings(manifest: &Value) -> bool {
    manifest["metadata"]["annotations"][KEEP_SHOOT_SETTINGS] == "true"
}

/// An operator with every setting that it could write over a Shoot.
fn strictest() -> World {
    World::configured(
        "gardener: {enableCredentialBinding: true}, provider: {aws: {enableIMDSv2: true}},
         kubernetes: {kubelet: {featureGates: {ImageVolume: true}}}",
    )
}

#[track_caller]
fn assert_adopts_unchanged(world: &World, manifest: &Value, shoot: &Value, situation: &str) {
    assert_eq!(outcome(world.update(manifest, shoot)), NOTHING, "{situation}");
    let differences =
        world.run(manifest, |runtime, id, cx| adoption_differences(runtime, id, shoot, cx));
    assert_eq!(differences, NOTHING, "{situation}");
}

#[test]
fn a_foreign_shoot_is_adopted_unchanged_whatever_the_operators_configuration() {
    let acl = "extensions: [{type: acl, providerConfig: {rule: {cidrs: [203.0.113.0/24]}}}]";
    let cases = [
        ("as it is", foreign()),
        ("with an ACL of its own", foreign().with("/spec", acl)),
        ("without a domain", foreign().with("/spec", "dns: null")),
        (
            "without provider configs",
            foreign().with("/spec/provider", "infrastructureConfig: null"),
        ),
        ("with a purpose of Gardener's own", foreign().with("/spec", "purpose: infrastructure")),
        ("with a field from a later Gardener", foreign().live_pool("later: {on: true}")),
        (
            "with NVIDIA's extension",
            foreign().with("/spec", "extensions: [{type: shoot-nvidia-openshell}]"),
        ),
        (
            "with a network filter",
            foreign().with("/spec", "extensions: [{type: shoot-networking-filter}]"),
        ),
        (
            "with an old issuer",
            foreign().with("/spec/kubernetes", "kubeAPIServer: {oidcConfig: {clientID: a}}"),
        ),
        ("on an expired version", foreign().live_pool("machine: {image: {version: 1312.3.0}}")),
    ];
    for (situation, shoot) in cases {
        for importer in [World::plain(), strictest()] {
            let manifest = manifest(&importer, &shoot, None);
            assert_eq!(refused_at(World::plain().create(&manifest)), "", "{situation}");
            for operator in [World::plain(), World::kyma(), strictest()] {
                assert_adopts_unchanged(&operator, &manifest, &shoot, situation);
                assert_eq!(operator.update(&manifest, &shoot).unwrap().authentication, None);
            }
        }
    }
}

#[test]
fn each_shoot_that_kim_made_is_adopted_unchanged_under_its_id() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/kim/cases");
    for file in fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()) {
        let (case, name) = (yaml(&fs::read_to_string(&file).unwrap()), file.display().to_string());
        let shoot = admit(case.get("live").unwrap_or(&case["shoot"]).clone());
        let manifest = manifest(&World::plain().without_profiles(), &shoot, None);
        assert_adopts_unchanged(&strictest(), &manifest, &shoot, &name);
        let id = "kyma-project.io/runtime-id";
        assert_eq!(manifest["metadata"]["labels"][id], case["runtime"]["metadata"]["labels"][id]);
    }
}

#[test]
fn what_is_not_stated_is_listed() {
    let shoot = foreign().live_pool("later: {on: true}, machine: {image: {version: 1312.3.0}}");
    let shoot = shoot.with("/spec", "extensions: [{type: acl}, {type: shoot-networking-filter}]");
    let expected = [
        "spec.cloudProfile",
        "spec.dns",
        "spec.extensions[acl]",
        "spec.hibernation",
        "spec.kubernetes.kubeProxy",
        "spec.kubernetes.kubelet",
        "spec.maintenance",
        "spec.networking.ipFamilies",
        "spec.provider.controlPlaneConfig",
        "spec.provider.infrastructureConfig",
        "spec.provider.workersSettings",
        "spec.provider.workers[system].later",
        "spec.provider.workers[system].machine.image",
        "spec.seedName",
    ];
    assert_eq!(import(&World::plain(), &shoot, None).unwrap().unstated, expected);
}

#[test]
fn a_later_edit_changes_only_what_it_names() {
    let edited = manifest(&World::plain(), &foreign(), None).pool("maximum: 5");
    let changes = outcome(strictest().update(&edited, &foreign()));
    assert_eq!(changes, ["spec.provider.workers[system].maximum: 4 -> 5"]);
}

#[test]
fn a_shoot_that_has_the_operators_settings_goes_on_following_them() {
    let world = World::kyma();
    let issuer = "oidcConfig: {issuerURL: 'https://own.example.com', clientID: own, \
                  usernameClaim: email, usernamePrefix: ''}";
    let acl = "acl: {allowedCIDRs: [203.0.113.0/24]}";
    for api_server in ["", issuer, acl] {
        let original =
            sample("aws").shoot(&format!("kubernetes: {{kubeAPIServer: {{{api_server}}}}}"));
        let (shoot, logins) =
            (world.running(&original), world.create(&original).unwrap().authentication);

        let imported = manifest(&world, &shoot, logins.as_ref());
        assert!(!keeps_settings(&imported), "{api_server}");
        let stated =
            |manifest: &Value| manifest["spec"]["shoot"]["kubernetes"]["kubeAPIServer"].clone();
        let expected = Some(stated(&original)).filter(|_| !api_server.is_empty());
        assert_eq!(stated(&imported), expected.unwrap_or_default());
        let planned = world.update(&imported, &shoot).unwrap().authentication;
        assert!(same_authentication(&planned.unwrap(), &logins.unwrap()), "{api_server}");

        // The default issuer might displace one that could not be read.
        assert!(keeps_settings(&manifest(&world, &shoot, None)), "{api_server}");
    }
}

#[test]
fn a_foreign_cluster_does_not_come_to_trust_the_shared_issuer() {
    let shoot = foreign().with("/spec", "extensions: [{type: shoot-oidc-service}]");
    let setup = World::kyma().setup(&manifest(&World::plain(), &shoot, None), &shoot);
    assert_eq!(setup.oidc, Some(Vec::new()));
}

#[test]
fn the_annotation_lifts_no_mandatory_audit_log_and_means_nothing_to_a_new_cluster() {
    let imported = manifest(&World::plain(), &foreign(), None);
    let mut world = World::kyma();
    world.features.audit_log_mandatory = true;
    assert_eq!(world.update(&imported, &foreign()).unwrap_err()[0].rule, "audit-log-kept-off");
    assert!(!extension(&world.spec(&imported), "shoot-auditlog-service").is_null());
}

#[test]
fn a_shoot_that_no_runtime_fits_is_refused_with_the_reason() {
    let rows = [
        (foreign().with("/spec/provider", "workers: null"), "no worker pool"),
        (foreign().with("/spec/provider", "type: metal"), r#"the provider "metal""#),
        (foreign().with("/metadata", "deletionTimestamp: '2026-01-01T00:00:00Z'"), "being deleted"),
        (foreign().live_pool("minimum: few"), "does not fit"),
        (foreign().with("/spec", "secretBindingName: null"), "binding is missing"),
    ];
    for (shoot, reason) in rows {
        let reasons = import(&World::plain(), &shoot, None).unwrap_err().join("\n");
        assert!(reasons.contains(reason), "{reasons}");
    }
}
