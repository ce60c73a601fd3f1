//! What a Runtime becomes.

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn each_sample_becomes_the_shoot_of_its_provider() {
    for provider in PROVIDERS {
        let plan = World::kyma().create(&sample(provider)).unwrap();
        insta::assert_snapshot!(provider, serde_saphyr::to_string(&plan.shoot).unwrap());
        World::plain().create(&sample(provider)).unwrap();
    }
}

#[test]
fn a_plain_project_gets_nothing_of_kymas() {
    let plan = World::plain().create(&sample("minimal")).unwrap();
    insta::assert_snapshot!("plain", serde_saphyr::to_string(&plan.shoot).unwrap());
    assert_eq!((plan.authentication, plan.warnings), (None, vec![]));

    let plan = World::plain().create(&aws()).unwrap();
    assert_eq!(plan.shoot["spec"]["extensions"], Value::Null);
    assert!(plan.authentication.is_some(), "the Runtime names an issuer");
    assert!(plan.warnings[0].starts_with("spec.security.networking.filter: It has no effect"));

    let openstack = World::plain().spec(&sample("openstack")).to_string();
    assert!(!openstack.contains("kyma") && !openstack.contains("converged"), "{openstack}");
}

#[test]
fn defaults_fill_an_unnamed_pool() {
    let spec = World::kyma().spec(&fixture("runtimes/unnamed-pool.yaml"));
    let pool = &spec["provider"]["workers"][0];
    assert_eq!(pool["name"], "cpu-worker-0");
    assert_eq!(pool["volume"], json!({"size": "50Gi", "type": "StandardSSD_LRS"}));
    assert_eq!(spec["kubernetes"]["version"], "1.30");
    assert_eq!(spec["networking"]["type"], "calico");
}

#[test]
fn settings_reach_their_place_in_the_shoot() {
    let gvisor = "cri: {name: containerd, containerRuntimes: [{type: gvisor}]}";
    let without_raw = "cri: {name: containerd, containerRuntimes: [{type: gvisor, providerConfig: {configFlags: {net-raw: 'false'}}}]}";
    let cases = [
        (
            "a production cluster",
            aws(),
            "/maintenance/timeWindow",
            "{begin: '210000+0000', end: '000000+0000'}",
        ),
        ("any other cluster", aws().shoot("purpose: testing"), "/maintenance/timeWindow", "null"),
        (
            "the seed must be near",
            aws().shoot("enforceSeedLocation: true"),
            "/seedSelector/matchLabels",
            "{seed.gardener.cloud/region: eu-central-1}",
        ),
        (
            "an EU platform region",
            aws().shoot("platformRegion: cf-ch20"),
            "/accessRestrictions/0/name",
            "eu-access-only",
        ),
        ("another platform region", aws(), "/accessRestrictions", "null"),
        (
            "a region with tolerations",
            aws().shoot("region: eu-west-2").pool("zones: [eu-west-2a]"),
            "/tolerations",
            "[{key: example.com/restricted-seed}, {key: example.com/tier, value: dedicated}]",
        ),
        (
            "the experimental audit policy",
            aws().with(
                "/metadata",
                "annotations: {operator.kyma-project.io/experimental-audit-policy: 'True'}",
            ),
            "/kubernetes/kubeAPIServer/auditConfig/auditPolicy/configMapRef/name",
            "experimental-audit-policy",
        ),
        (
            "both filters",
            aws().with("/spec/security/networking/filter", "ingress: {enabled: true}"),
            "/extensions/0",
            "{type: shoot-networking-filter, disabled: false, providerConfig: {egressFilter: {blackholingEnabled: true}}}",
        ),
        (
            "an ACL",
            aws().shoot("kubernetes: {kubeAPIServer: {acl: {allowedCIDRs: [203.0.113.0/24]}}}"),
            "/extensions/5/providerConfig/rule",
            "{action: ALLOW, type: remote_ip, cidrs: [203.0.113.0/24, 192.0.2.0/24, 198.51.100.1/32]}",
        ),
        (
            "OpenShell",
            aws().shoot("enableNvidiaOpenshell: true"),
            "/extensions/5",
            "{type: shoot-nvidia-openshell, disabled: false}",
        ),
        (
            "gVisor",
            aws().pool(gvisor),
            "/provider/workers/0/cri/containerRuntimes/0/providerConfig",
            "{apiVersion: gvisor.runtime.extensions.config.gardener.cloud/v1alpha1, kind: GVisorConfiguration, configFlags: {net-raw: 'true'}}",
        ),
        (
            "gVisor with its flag set",
            aws().pool(without_raw),
            "/provider/workers/0/cri/containerRuntimes/0/providerConfig",
            "{configFlags: {net-raw: 'false'}}",
        ),
        (
            "too many pods for a node",
            aws().pool("kubernetes: {kubelet: {maxPods: 500}}"),
            "/provider/workers/0/kubernetes/kubelet/maxPods",
            "254",
        ),
        (
            "too many pods for the range",
            aws()
                .shoot("networking: {pods: 10.96.0.0/24}")
                .pool("kubernetes: {kubelet: {maxPods: 200}}")
                .more_pools(&["name: b"]),
            "/provider/workers/1/kubernetes/kubelet/maxPods",
            "54",
        ),
        (
            "a label without a value",
            aws().pool("labels: {spot: ''}"),
            "/provider/workers/0/labels",
            "{spot: ''}",
        ),
        (
            "a provider config with empty parts",
            sample("azure").pool("providerConfig: {a: {}, b: [], c: '', d: 1}"),
            "/provider/workers/0/providerConfig",
            "{a: {}, b: [], c: '', d: 1}",
        ),
        (
            "Azure without zones",
            sample("azure").pool("zones: null"),
            "/provider/infrastructureConfig/networks",
            "{vnet: {cidr: 10.250.0.0/16}, workers: 10.250.0.0/16}",
        ),
    ];
    for (situation, manifest, pointer, expected) in cases {
        let spec = World::kyma().spec(&manifest);
        assert_eq!(spec.pointer(pointer).unwrap_or(&Value::Null), &yaml(expected), "{situation}");
    }
}

#[test]
fn the_binding_goes_into_the_field_that_gardener_accepts() {
    let cases = [
        ("a plain project", World::plain(), "1.33", "secretBindingName"),
        (
            "a plain project on a version without SecretBindings",
            World::plain(),
            "1.34",
            "credentialsBindingName",
        ),
        (
            "the configuration asks for CredentialsBindings",
            World::kyma(),
            "1.29",
            "credentialsBindingName",
        ),
    ];
    for (situation, world, version, expected) in cases {
        let spec = world
            .without_profiles()
            .spec(&aws().shoot(&format!("kubernetes: {{version: '{version}'}}")));
        let fields: Vec<_> =
            spec.as_object().unwrap().keys().filter(|key| key.ends_with("BindingName")).collect();
        assert_eq!(fields, [expected], "{situation}");
    }
}

#[test]
fn dual_stack_needs_the_runtime_the_configuration_and_the_provider() {
    let allowed = World::configured("networking: {enableDualStackIP: true}");
    let asking = |provider| sample(provider).shoot("networking: {dualStack: true}");
    let spec = allowed.spec(&asking("aws"));
    assert_eq!(spec["provider"]["infrastructureConfig"]["dualStack"], json!({"enabled": true}));
    assert_eq!(
        spec["provider"]["controlPlaneConfig"]["loadBalancerController"],
        json!({"enabled": true})
    );

    let cases = [
        (&allowed, "aws", true),
        (&allowed, "gcp", true),
        (&allowed, "azure", false),
        (&World::kyma(), "aws", false),
    ];
    for (world, provider, granted) in cases {
        let plan = world.create(&asking(provider)).unwrap();
        assert_eq!(
            plan.shoot["spec"]["networking"]["ipFamilies"] == json!(["IPv4", "IPv6"]),
            granted,
            "{provider}"
        );
        assert_eq!(
            plan.warnings.iter().any(|warning| warning.contains("dualStack")),
            !granted,
            "{provider}"
        );
    }
}

#[test]
fn the_issuer_is_the_runtimes_or_the_default_as_a_whole() {
    let issuer = |manifest: Value| {
        let map = World::kyma().create(&manifest).unwrap().authentication.unwrap();
        assert_eq!(map.metadata.name.as_deref(), Some("structured-auth-config-aws-1"));
        assert_eq!(map.metadata.namespace.as_deref(), Some("garden-demo"));
        map.data.unwrap().remove("config.yaml").unwrap()
    };
    let incomplete = aws().shoot("kubernetes: {kubeAPIServer: {oidcConfig: {clientID: ''}}}");
    // Go reads YAML 1.1, where these would be a number and three booleans unless they are quoted.
    let ambiguous = aws().shoot(
        "kubernetes: {kubeAPIServer: {oidcConfig: {clientID: '0123', groupsPrefix: 'on', usernameClaim: 'y', usernamePrefix: 'no'}}}",
    );
    insta::assert_snapshot!([aws(), incomplete, ambiguous].map(issuer).join("---\n"));
}

#[test]
fn the_shoot_names_its_runtime() {
    let manifest = aws().with("/metadata", "uid: u-1, generation: 7").shoot("licenceType: partner");
    let metadata = World::plain().create(&manifest).unwrap().shoot["metadata"].take();
    let own = |name| format!("infrastructuremanager.kyma-project.io/{name}");
    let marks = json!({
        own("runtime-id"): "aws",
        own("runtime-generation"): "7",
        own("runtime-name"): "aws",
        own("runtime-uid"): "u-1",
        own("licence-type"): "partner",
    });
    assert_eq!(metadata["annotations"], marks);
    assert_eq!(metadata["labels"], json!({"account": "account-1", "subaccount": "subaccount-1"}));
}
