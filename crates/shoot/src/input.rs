//! One request to create or update: the inputs, with each pool matched to its live one.

use std::sync::LazyLock;

use serde_json::Value;
use trellis_api::Runtime;
use trellis_api::gardener::{Classification, CloudProfile};
use trellis_api::keys::runtime::KEEP_SHOOT_SETTINGS;
use trellis_api::keys::shoot::RUNTIME_ID;
use trellis_api::spec::{ApiServer, ShootSettings, Worker};

use crate::acl::allowed_cidrs;
use crate::cloud::Cloud;
use crate::config::Config;
use crate::context::{Context, Extras};
use crate::identity::Identity;
use crate::json::{Json, stated};
use crate::paths::WORKERS;
use crate::version::Version;

const DEFAULT_POOL_PREFIX: &str = "cpu-worker-";
static NO_EXTRAS: LazyLock<Extras> = LazyLock::new(Extras::default);

pub(crate) struct RenderInput<'a> {
    pub(crate) runtime: &'a Runtime,
    pub(crate) wanted: &'a ShootSettings,
    pub(crate) identity: &'a Identity,
    pub(crate) cx: &'a Context<'a>,
    pub(crate) extras: &'a Extras,
    pub(crate) config: &'a Config,
    pub(crate) cloud: Option<Cloud>,
    pub(crate) creating: bool,
    /// Whether the operator's settings are written over the Shoot's own. A Runtime that was
    /// imported may ask for only its spec to be written.
    pub(crate) enforces_config: bool,
    /// `null` on create.
    pub(crate) live: &'a Value,
    /// The profile that Gardener will judge by, if it is known.
    pub(crate) profile: Option<&'a CloudProfile>,
    /// In the order of the Shoot: the live pools as they stand, then the new ones.
    pub(crate) pools: Vec<Pool<'a>>,
}

pub(crate) struct Pool<'a> {
    /// Where the Runtime has it.
    pub(crate) path: String,
    pub(crate) name: String,
    pub(crate) wanted: &'a Worker,
    /// `null` for a new pool.
    pub(crate) live: &'a Value,
}

impl<'a> RenderInput<'a> {
    pub(crate) fn new(
        runtime: &'a Runtime,
        identity: &'a Identity,
        live: Option<&'a Value>,
        cx: &'a Context<'a>,
    ) -> Self {
        let (creating, live) = (live.is_none(), live.unwrap_or(&Value::Null));
        let wanted = &runtime.spec.shoot;
        Self {
            runtime,
            wanted,
            identity,
            cx,
            extras: &NO_EXTRAS,
            config: cx.config,
            cloud: Cloud::named(runtime.provider()),
            creating,
            enforces_config: creating || runtime.annotation(KEEP_SHOOT_SETTINGS) != Some("true"),
            live,
            profile: cx.profile.filter(|profile| applies(profile, runtime, live)),
            pools: pools(wanted, live.list(WORKERS)),
        }
    }

    pub(crate) fn with(self, extras: &'a Extras) -> Self {
        Self { extras, ..self }
    }

    /// Whether defaults are written over the values of a running cluster. An adoption writes none:
    /// it may go ahead without consent only because it replaces no node.
    pub(crate) fn applies_defaults(&self) -> bool {
        let id = self.live["metadata"]["annotations"][RUNTIME_ID].as_str();
        let is_adoption = !self.creating && id.is_none_or(str::is_empty);
        self.extras.apply_defaults && self.enforces_config && !is_adoption
    }

    pub(crate) fn api_server(&self) -> Option<&'a ApiServer> {
        self.wanted.kubernetes.as_ref()?.kube_api_server.as_ref()
    }

    pub(crate) fn kubernetes_version(&self) -> Option<&'a str> {
        stated(&self.wanted.kubernetes.as_ref()?.version)
    }

    /// The Kubernetes version that Gardener makes of `wanted`: of a partial one, the newest
    /// supported.
    pub(crate) fn resolve_version<'v>(&'v self, wanted: &'v str) -> Option<&'v str> {
        let version = Version::parse(wanted)?;
        if !version.is_partial() {
            return Some(wanted);
        }
        (self.profile?.spec.kubernetes.versions.iter())
            .filter(|offer| offer.classification(self.cx.now) == Classification::Supported)
            .filter_map(|offer| Some((Version::parse(&offer.version)?, &*offer.version)))
            .filter(|(offer, _)| version.admits(*offer))
            .max()
            .map(|(_, text)| text)
    }

    pub(crate) fn allowed_cidrs(&self) -> &'a [String] {
        allowed_cidrs(self.runtime)
    }

    /// The network settings by their key, which the Runtime and the Shoot share.
    pub(crate) fn networks(&self) -> [(&'static str, Option<&'a str>); 4] {
        let networking = self.wanted.networking.as_ref();
        [
            ("type", networking.and_then(|n| stated(&n.type_))),
            ("nodes", networking.and_then(|n| stated(&n.nodes))),
            ("pods", networking.and_then(|n| stated(&n.pods))),
            ("services", networking.and_then(|n| stated(&n.services))),
        ]
    }

    pub(crate) fn namespace(&self) -> String {
        let live = self.live.text("metadata.namespace");
        live.map_or_else(|| format!("garden-{}", self.cx.project), str::to_owned)
    }

    /// The string at `path` of `shoot`, unless the live Shoot has the same.
    pub(crate) fn changed<'s>(&self, shoot: &'s Value, path: &str) -> Option<&'s str> {
        shoot.text(path).filter(|text| Some(*text) != self.live.text(path))
    }
}

impl Pool<'_> {
    pub(crate) fn is_new(&self) -> bool {
        self.live.is_null()
    }

    /// The path in the Runtime of one of the pool's fields.
    pub(crate) fn field(&self, path: &str) -> String {
        format!("{}.{path}", self.path)
    }

    pub(crate) fn zones(&self) -> &[String] {
        self.wanted.zones.as_deref().unwrap_or_default()
    }
}

/// An adopted Shoot may use another profile than the configured one, or a project's own.
fn applies(profile: &CloudProfile, runtime: &Runtime, live: &Value) -> bool {
    let name = live.text("spec.cloudProfile.name").or(live.text("spec.cloudProfileName"));
    live.text("spec.cloudProfile.kind").is_none_or(|kind| kind == "CloudProfile")
        && name.is_none_or(|name| name == profile.metadata.name)
        && profile.spec.type_ == runtime.provider()
}

fn pools<'a>(wanted: &'a ShootSettings, live: &'a [Value]) -> Vec<Pool<'a>> {
    let provider = &wanted.provider;
    let path = |index: usize| match index.checked_sub(provider.workers.len()) {
        None => format!("spec.shoot.provider.workers[{index}]"),
        Some(index) => format!("spec.shoot.provider.additionalWorkers[{index}]"),
    };
    let workers: Vec<_> = provider.pools().collect();
    let names = pool_names(&workers, live);
    let position = |name: &str| live.iter().position(|pool| pool["name"] == name);
    let mut pools: Vec<_> = (workers.into_iter().zip(names).enumerate())
        .map(|(index, (wanted, name))| {
            let live = position(&name).map_or(&Value::Null, |index| &live[index]);
            Pool { path: path(index), name, wanted, live }
        })
        .collect();
    pools.sort_by_key(|pool| position(&pool.name).unwrap_or(usize::MAX));
    pools
}

/// Names the pools. A default name would replace a live pool that goes by another, so a pool
/// without a name is first matched against the live pools that no other pool names.
fn pool_names(workers: &[&Worker], live: &[Value]) -> Vec<String> {
    let default = |index: usize| format!("{DEFAULT_POOL_PREFIX}{index}");
    let mut names: Vec<_> =
        workers.iter().map(|worker| stated(&worker.name).map(str::to_owned)).collect();
    let mut unclaimed: Vec<_> = (live.iter())
        .filter_map(|pool| Some((pool.text("name")?, pool.text("machine.type"))))
        .filter(|(name, _)| !names.iter().flatten().any(|claimed| claimed == name))
        .collect();
    unclaimed.sort_by_key(|(name, _)| !name.starts_with(DEFAULT_POOL_PREFIX));

    // The most reliable match first. Position alone would shift every pool behind one that was removed.
    let matchers: [fn(bool, bool, bool) -> bool; 4] = [
        |same_position, same_machine, _| same_position && same_machine,
        |_, same_machine, _| same_machine,
        |same_position, _, _| same_position,
        |_, _, is_main| is_main,
    ];
    for matches in matchers {
        for (index, name) in names.iter_mut().enumerate().filter(|(_, name)| name.is_none()) {
            let machine = Some(workers[index].machine.type_.as_str());
            let found = unclaimed.iter().position(|(live_name, live_machine)| {
                matches(*live_name == default(index), *live_machine == machine, index == 0)
            });
            *name = found.map(|found| unclaimed.remove(found).0.to_owned());
        }
    }
    for index in 0..names.len() {
        if names[index].is_none() {
            let free = (index..)
                .map(default)
                .find(|name| !names.iter().flatten().any(|taken| taken == name));
            names[index] = free;
        }
    }
    names.into_iter().flatten().collect()
}
