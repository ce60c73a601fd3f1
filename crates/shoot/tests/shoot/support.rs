//! Manifests, configurations, and a little of Gardener.

use std::path::Path;
use std::sync::LazyLock;
use std::{fs, io};

use serde_json::{Value, json};
use trellis_api::gardener::{CloudProfile, Seed};
use trellis_api::{Diagnosis, Runtime};
use trellis_shoot::{
    AclRanges, Config, ConfigErrors, Context, Extras, Features, Identity, Plan, Setup,
};

pub(crate) const PROVIDERS: [&str; 6] = ["aws", "azure", "gcp", "openstack", "alicloud", "gdch"];

pub(crate) fn yaml(text: &str) -> Value {
    serde_saphyr::from_str(text).unwrap_or_else(|error| panic!("{error} in {text}"))
}

pub(crate) fn read(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

pub(crate) fn fixture(name: &str) -> Value {
    yaml(&read(&format!("tests/fixtures/{name}")))
}

pub(crate) fn sample(name: &str) -> Value {
    yaml(&read(&format!("../../config/samples/{name}.yaml")))
}

/// Edits in the manner of a JSON merge patch, written in YAML.
pub(crate) trait Edit: Sized {
    fn patch(self, pointer: &str, patch: Value) -> Self;

    fn with(self, pointer: &str, patch: &str) -> Self {
        self.patch(pointer, yaml(&format!("{{{patch}}}")))
    }

    fn shoot(self, patch: &str) -> Self {
        self.with("/spec/shoot", patch)
    }

    fn pool(self, patch: &str) -> Self {
        self.with("/spec/shoot/provider/workers/0", patch)
    }

    fn live_pool(self, patch: &str) -> Self {
        self.with("/spec/provider/workers/0", patch)
    }

    /// Sets the additional pools, each a patch of the main one.
    fn more_pools(self, patches: &[&str]) -> Self;
}

impl Edit for Value {
    fn patch(mut self, pointer: &str, patch: Value) -> Self {
        json_patch::merge(self.pointer_mut(pointer).unwrap(), &patch);
        self
    }

    fn more_pools(self, patches: &[&str]) -> Self {
        let main = &self["spec"]["shoot"]["provider"]["workers"][0];
        let pools: Vec<_> = patches.iter().map(|patch| main.clone().with("", patch)).collect();
        self.patch("/spec/shoot/provider", json!({"additionalWorkers": pools}))
    }
}

pub(crate) fn aws() -> Value {
    fixture("runtimes/aws.yaml")
}

/// A manifest for [`World::current`].
pub(crate) fn current() -> Value {
    aws().shoot("kubernetes: {version: 1.33.9}").pool("machine: {image: {version: 1592.4.0}}")
}

pub(crate) fn runtime(manifest: &Value) -> Runtime {
    serde_json::from_value(manifest.clone()).unwrap()
}

/// Loads `/etc/trellis/config.json` among the two files that the fixture names.
pub(crate) fn load(
    converter: &[u8],
    tenants: &str,
    windows: Option<&str>,
) -> Result<Config, ConfigErrors> {
    Config::load(Path::new("/etc/trellis/config.json"), |path| match (path.to_str(), windows) {
        (Some("/etc/trellis/config.json"), _) => Ok(converter.to_vec()),
        (Some("/etc/trellis/tenants.json"), _) => Ok(tenants.into()),
        (Some("/windows/config"), Some(windows)) => Ok(windows.into()),
        _ => Err(io::ErrorKind::NotFound.into()),
    })
}

/// The fixture's configuration with a patch of `converter`.
pub(crate) fn config(patch: &str) -> Config {
    let tenants = r#"{"aws": {"eu-central-1": {"tenantID": "tenant-a",
        "serviceURL": "https://auditlog.example.com:8081", "secretName": "auditlog-eu"}}}"#;
    let windows = r#"{"eu-central-1": {"begin": "210000+0000", "end": "000000+0000"}}"#;
    let converter = fixture("converter-config.json").with("/converter", patch);
    load(converter.to_string().as_bytes(), tenants, Some(windows)).unwrap()
}

/// An operator's surroundings.
#[derive(Clone)]
pub(crate) struct World {
    pub(crate) config: Config,
    pub(crate) features: Features,
    pub(crate) profiles: Vec<CloudProfile>,
    pub(crate) seeds: Option<Vec<Seed>>,
    pub(crate) acl: Option<AclRanges>,
}

impl World {
    pub(crate) fn kyma() -> Self {
        static WORLD: LazyLock<World> = LazyLock::new(|| {
            let acl = [
                ("acl-list.json", r#"["192.0.2.0/24"]"#),
                ("kcp-external-nat-ip.json", r#""198.51.100.1/32""#),
            ];
            World {
                config: config(""),
                features: Features {
                    audit_log_mandatory: false,
                    network_restriction: true,
                    api_server_acl: true,
                },
                profiles: serde_saphyr::from_multiple(&read("tests/fixtures/profiles.yaml"))
                    .unwrap(),
                seeds: None,
                acl: AclRanges::parse(&acl.map(|(key, value)| (key.into(), value.into())).into())
                    .ok(),
            }
        });
        WORLD.clone()
    }

    pub(crate) fn configured(patch: &str) -> Self {
        Self { config: config(patch), ..Self::kyma() }
    }

    pub(crate) fn plain() -> Self {
        let features = Features {
            audit_log_mandatory: true,
            network_restriction: true,
            api_server_acl: false,
        };
        Self { config: Config::default(), features, ..Self::kyma() }
    }

    /// With a profile of today's versions.
    pub(crate) fn current(self) -> Self {
        let profile = serde_json::from_value(fixture("current-profile.yaml")).unwrap();
        Self { profiles: vec![profile], ..self }
    }

    pub(crate) fn without_profiles(self) -> Self {
        Self { profiles: Vec::new(), ..self }
    }

    pub(crate) fn run<T>(
        &self,
        manifest: &Value,
        job: impl FnOnce(&Runtime, &Identity, &Context) -> T,
    ) -> T {
        let runtime = runtime(manifest);
        let profile = self.config.profile_name(&runtime);
        let cx = Context {
            config: &self.config,
            features: self.features,
            project: "demo",
            now: "2026-06-01T00:00:00Z".parse().unwrap(),
            profile: self.profiles.iter().find(|offer| Some(&*offer.metadata.name) == profile),
            seeds: self.seeds.as_deref(),
            acl: self.acl.as_ref(),
        };
        job(&runtime, &Identity::of(&runtime), &cx)
    }

    pub(crate) fn create(&self, manifest: &Value) -> Result<Plan, Vec<Diagnosis>> {
        self.run(manifest, trellis_shoot::create)
    }

    pub(crate) fn update(&self, manifest: &Value, live: &Value) -> Result<Plan, Vec<Diagnosis>> {
        self.run(manifest, |runtime, identity, cx| {
            trellis_shoot::update(runtime, identity, live, cx)
        })
    }

    pub(crate) fn update_with(
        &self,
        manifest: &Value,
        live: &Value,
        extras: &Extras,
    ) -> Result<Plan, Vec<Diagnosis>> {
        self.run(manifest, |runtime, identity, cx| {
            trellis_shoot::update_with(runtime, identity, live, cx, extras)
        })
    }

    pub(crate) fn setup(&self, manifest: &Value, live: &Value) -> Setup {
        self.run(manifest, |runtime, identity, cx| {
            trellis_shoot::setup(runtime, identity, live, cx)
        })
    }

    /// The spec of a new Shoot.
    pub(crate) fn spec(&self, manifest: &Value) -> Value {
        self.create(manifest).unwrap().shoot["spec"].take()
    }

    /// The Shoot of `manifest`, as Gardener stores it.
    pub(crate) fn running(&self, manifest: &Value) -> Value {
        admit(self.create(manifest).unwrap().shoot)
    }
}

/// Gardener's defaults, and its own spelling of what it is sent.
pub(crate) fn admit(mut shoot: Value) -> Value {
    fn under(defaults: Value, value: &mut Value) {
        *value = defaults.patch("", value.take());
    }
    fn respell(value: &mut Value) {
        let spellings =
            [("1.29", "1.29.10"), ("1.30", "1.30.6"), ("90s", "1m30s"), ("1024Mi", "1Gi")];
        match value {
            Value::Array(items) => items.iter_mut().for_each(respell),
            Value::Object(fields) => fields.values_mut().for_each(respell),
            _ => {
                if let Some((_, stored)) = spellings.iter().find(|(sent, _)| value == sent) {
                    *value = json!(stored);
                }
            }
        }
    }
    let cluster = json!({
        "seedName": "aws-eu1",
        "kubernetes": {"version": "1.30.6", "kubelet": {
            "failSwapOn": true,
            "serializeImagePulls": true,
            "kubeReserved": {"cpu": "80m", "memory": "1Gi", "pid": "20k"},
        }},
        "networking": {"ipFamilies": ["IPv4"]},
        "dns": {"domain": "assigned.example.com"},
        "maintenance": {"timeWindow": {"begin": "100000+0000", "end": "110000+0000"}},
    });
    under(cluster, &mut shoot["spec"]);
    for pool in shoot["spec"]["provider"]["workers"].as_array_mut().unwrap() {
        let defaults = json!({
            "maxSurge": 1,
            "maxUnavailable": 0,
            "cri": {"name": "containerd"},
            "updateStrategy": "AutoRollingUpdate",
            "systemComponents": {"allow": true},
            "machine": {"architecture": "amd64", "image": {"name": "gardenlinux", "version": "1592.4.0"}},
        });
        under(defaults, pool);
        if let Some(kubelet) = pool.pointer_mut("/kubernetes/kubelet") {
            under(json!({"failSwapOn": true}), kubelet);
            if kubelet["failSwapOn"] == false && kubelet["featureGates"]["NodeSwap"] == true {
                under(json!({"memorySwap": {"swapBehavior": "LimitedSwap"}}), kubelet);
            }
            kubelet.as_object_mut().unwrap().remove("systemReserved");
        }
    }
    respell(&mut shoot["spec"]);
    shoot
}

/// One key of each entry of a list.
pub(crate) fn column<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().into_iter().flatten().map(|entry| entry[key].as_str().unwrap()).collect()
}

pub(crate) fn extension<'a>(spec: &'a Value, type_: &str) -> &'a Value {
    let mut extensions = spec["extensions"].as_array().into_iter().flatten();
    extensions.find(|extension| extension["type"] == type_).unwrap_or(&Value::Null)
}

/// A plan's changes, or its faults, one line each.
pub(crate) fn outcome(plan: Result<Plan, Vec<Diagnosis>>) -> Vec<String> {
    match plan {
        Ok(plan) => plan.changes.iter().map(ToString::to_string).collect(),
        Err(faults) => faults
            .iter()
            .map(|fault| format!("{} ({}) {}", fault.cause, fault.owner, fault.message()))
            .collect(),
    }
}

/// Situations and their outcomes, as text for a snapshot.
pub(crate) fn report<'a>(cases: impl IntoIterator<Item = (&'a str, Vec<String>)>) -> String {
    let block = |(situation, lines): (&str, Vec<String>)| {
        assert!(!lines.is_empty(), "nothing came of it: {situation}");
        format!("# {situation}\n{}\n", lines.join("\n"))
    };
    cases.into_iter().map(block).collect::<Vec<_>>().join("\n")
}

/// The places of a plan's faults, from the main pool or `spec.shoot` on. Empty if there is none.
pub(crate) fn refused_at(plan: Result<Plan, Vec<Diagnosis>>) -> String {
    let place = |fault: Diagnosis| {
        let field = fault.field.unwrap_or_else(|| fault.owner.to_string());
        field.replace("spec.shoot.", "").replace("provider.workers[0].", "")
    };
    plan.err().into_iter().flatten().map(place).collect::<Vec<_>>().join(" ")
}

/// Compares every row before it fails, so that one run shows all that is wrong.
pub(crate) fn assert_rows<'a>(rows: impl IntoIterator<Item = (&'a str, String, &'a str)>) {
    let wrong = rows.into_iter().filter(|(_, got, expected)| got != expected);
    let wrong: Vec<_> =
        wrong.map(|(row, got, expected)| format!("{row}: {got:?}, not {expected:?}")).collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}
