//! Runtimes drawn from a seed: a sample, with some fields varied.

use std::fmt;

use fastrand::Rng;
use trellis_e2e::*;

const PROVIDERS: [&str; 9] =
    ["aws", "aws", "aws", "aws", "azure", "gcp", "openstack", "alicloud", "gdch"];
const VERSIONS: [&str; 5] = ["1.30", "1.32", "1.33", "1.34", "1.35"];
pub(super) const POOLS: [&str; 2] =
    ["spec.shoot.provider.workers.0", "spec.shoot.provider.additionalWorkers.0"];

#[derive(Clone)]
pub(super) struct Case {
    /// A valid Runtime. An update starts from it.
    pub(super) base: Value,
    pub(super) runtime: Value,
    /// Each path with what was merged there.
    pub(super) varied: Vec<(String, Value)>,
    /// The update takes the varied values out again.
    reversed: bool,
}

pub(super) struct Field {
    in_pool: bool,
    path: String,
    pub(super) values: Vec<Value>,
}

impl Field {
    pub(super) fn all() -> Vec<Self> {
        let table = include_str!("variations.yaml").into_value();
        let section = |name: &str| table[name].as_object().unwrap().clone().into_iter();
        let fields = section("spec").map(|field| (false, field));
        let fields = fields.chain(section("pool").map(|field| (true, field)));
        fields
            .map(|(in_pool, (path, values))| Self {
                in_pool,
                path,
                values: values.as_array().unwrap().clone(),
            })
            .collect()
    }

    pub(super) fn path_in(&self, pool: &str) -> String {
        let root = if self.in_pool { pool } else { "spec" };
        format!("{root}.{}", self.path).trim_end_matches('.').to_owned()
    }
}

/// The first variation goes through the fields in turn, so that enough cases reach them all.
pub(super) fn draw(rng: &mut Rng, count: usize, profiles: &[Value]) -> Vec<Case> {
    let mut fields = Field::all();
    rng.shuffle(&mut fields);
    let case = |index: usize| {
        let base = base(rng, &format!("c{index}"));
        let placeholders = placeholders(&base, profiles);
        let mut case = Case { runtime: base.clone(), base, varied: Vec::new(), reversed: false };
        // Mostly one, since a second fault would hide that the first was missed.
        let more = rng.choice([0, 0, 0, 0, 1, 1, 2]).unwrap();
        let mut chosen = vec![&fields[index % fields.len()]];
        chosen.extend((0..more).map(|_| rng.choice(&fields).unwrap()));
        for field in chosen {
            let pools: Vec<_> = POOLS.iter().filter(|pool| case.runtime.has(pool)).collect();
            let path = field.path_in(rng.choice(pools).unwrap());
            let value = rng.choice(&field.values).unwrap().to_string();
            let value =
                placeholders.iter().fold(value, |value, (key, text)| value.replace(key, text));
            case.vary(path, serde_json::from_str(&value).unwrap());
        }
        case
    };
    (0..count).map(case).collect()
}

fn base(rng: &mut Rng, name: &str) -> Value {
    let mut runtime = sample(rng.choice(PROVIDERS).unwrap())
        .with("metadata.name", name)
        .with("spec.shoot.name", name)
        .with("spec.shoot.kubernetes.version", rng.choice(VERSIONS).unwrap());
    if runtime.at("spec.shoot.provider.type") == "aws" && rng.u8(..5) == 0 {
        // This region has neither a seed nor access restrictions.
        runtime.set("spec.shoot.region", "eu-west-2");
        runtime.at_mut(POOLS[0]).set("zones", vec!["eu-west-2a", "eu-west-2b", "eu-west-2c"]);
    }
    if rng.bool() {
        let main = runtime.at(POOLS[0]);
        let extra = main.with("name", "extra").with("zones", vec![main.text("zones.0")]);
        runtime.set("spec.shoot.provider.additionalWorkers", vec![extra]);
    }
    runtime
}

fn placeholders(base: &Value, profiles: &[Value]) -> Vec<(&'static str, String)> {
    let (provider, pool) = (base.text("spec.shoot.provider.type"), base.at(POOLS[0]));
    let profile = profiles.iter().find(|profile| profile.at("spec.type") == provider).unwrap();
    let all = [
        ("$name", base.name()),
        ("$provider", provider),
        ("$zone0", pool.text("zones.0")),
        ("$zone1", pool.text("zones.1")),
        ("$zone2", pool.text("zones.2")),
        ("$machine", profile.text("spec.machineTypes.1.name")),
        ("$volume", profile.at("spec.volumeTypes.0.name").as_str().unwrap_or("default")),
    ];
    all.map(|(key, text)| (key, text.to_owned())).into()
}

impl Case {
    pub(super) fn name(&self) -> &str {
        self.runtime.name()
    }

    fn vary(&mut self, path: String, value: Value) {
        let (parent, key) = path.rsplit_once('.').unwrap();
        match value {
            Value::Null => self.runtime.unset(parent, key),
            _ => json_patch::merge(self.runtime.at_mut(&path), &value),
        }
        self.varied.push((path, value));
    }

    pub(super) fn varies_only_pools(&self) -> bool {
        self.varied.iter().all(|(path, _)| POOLS.iter().any(|pool| path.starts_with(pool)))
    }

    pub(super) fn reverse(&mut self) {
        std::mem::swap(&mut self.base, &mut self.runtime);
        self.reversed = !self.reversed;
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [provider, region, version] = ["provider.type", "region", "kubernetes.version"]
            .map(|path| self.base.at("spec.shoot").text(path));
        write!(f, "{} ({provider}, {region}, {version})", self.name())?;
        let verb = if self.reversed { "drops" } else { "sets" };
        self.varied.iter().try_for_each(|(path, value)| write!(f, "\n    {verb} {path} = {value}"))
    }
}
