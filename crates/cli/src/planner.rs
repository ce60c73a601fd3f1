//! Renders Runtimes as the operator would, from the same configuration and the same code.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, anyhow};
use clap::ArgAction;
use k8s_openapi::api::core::v1::ConfigMap;
use serde_json::Value;
use trellis_api::gardener::{CloudProfile, Seed};
use trellis_api::rollout::Change;
use trellis_api::{Cause, Diagnosis, Owner, Runtime, Timestamp, keys};
use trellis_lifecycle::identity;
use trellis_shoot::{AclRanges, Config, Context, Extras, Features, Import, Plan};

use crate::cluster::{Connection, Garden, GardenFlags};
use crate::manifest;
use crate::output::{Console, quote};

/// The heading of [`Settings`] in the help.
pub(crate) const SETTINGS: &str = "Operator's settings";

/// Stands in for the project when nothing names one.
const SOME_PROJECT: &str = "project";
/// The same for a Shoot whose name is too long for that one. Its real project's may be shorter.
const SHORTEST_PROJECT: &str = "p";
/// Gardener's limit on the names of a Shoot and its project together.
const LONGEST_NAMES: usize = 21;

/// The operator's settings that shape a Shoot, under the operator's names.
#[derive(Default, clap::Args)]
#[command(next_help_heading = SETTINGS)]
pub(crate) struct Settings {
    /// The converter configuration [default: a plain Gardener project]
    #[arg(long, env = "TRELLIS_CONFIG", value_name = "FILE")]
    pub(crate) config: Option<PathBuf>,
    /// A file or folder with CloudProfiles, and perhaps Seeds; repeatable
    #[arg(long, value_name = "FILE")]
    pub(crate) cloud_profile: Vec<PathBuf>,
    /// Manage the API server's access list, with the ranges of this ConfigMap
    #[arg(long, value_name = "FILE")]
    api_server_acl: Option<PathBuf>,
    /// Manage the networking-filter extension
    #[arg(long, value_name = "BOOL", default_value = "true", action = ArgAction::Set)]
    network_restriction_enabled: bool,
    /// Make a missing audit tenant a fault, not a warning
    #[arg(long)]
    audit_log_mandatory: bool,
    /// Apply the configuration's defaults to existing Shoots too
    #[arg(long)]
    apply_defaults_on_update: bool,
    /// Add the gates that the runtime bootstrapper's trust bundle needs
    #[arg(long)]
    cluster_trust_bundle: bool,
}

impl Settings {
    /// For a verb that renders no Shoot.
    pub(crate) fn of_files(config: Option<PathBuf>, cloud_profile: Vec<PathBuf>) -> Self {
        Self { config, cloud_profile, ..Self::default() }
    }
}

pub(crate) struct Planner {
    pub(crate) config: Config,
    features: Features,
    extras: Extras,
    project: Option<String>,
    pub(crate) profiles: Vec<CloudProfile>,
    seeds: Option<Vec<Seed>>,
    acl: Option<AclRanges>,
    pub(crate) now: Timestamp,
}

impl Planner {
    pub(crate) fn new(settings: &Settings, project: Option<&str>) -> anyhow::Result<Self> {
        let read = |path: &Path| File::open(path).and_then(manifest::read_bounded);
        let config = settings.config.as_deref().map(|path| Config::load(path, read));
        let config = config.transpose()?.unwrap_or_default();

        let (mut profiles, mut seeds) = (Vec::new(), Vec::new());
        for path in &settings.cloud_profile {
            let documents = manifest::read_all(std::slice::from_ref(path))?;
            let known = profiles.len() + seeds.len();
            profiles.extend(manifest::of_kind(&documents, "CloudProfile")?);
            seeds.extend(manifest::of_kind(&documents, "Seed")?);
            let found = profiles.len() + seeds.len() > known;
            anyhow::ensure!(found, "there is no CloudProfile in {}", path.display());
        }
        let acl = settings.api_server_acl.as_deref().map(read_acl).transpose()?;
        let mut extras = Extras::default();
        extras.apply_defaults = settings.apply_defaults_on_update;
        extras.trust_bundles = settings.cluster_trust_bundle;
        Ok(Self {
            extras,
            features: Features {
                audit_log_mandatory: settings.audit_log_mandatory,
                network_restriction: settings.network_restriction_enabled,
                api_server_acl: acl.is_some(),
            },
            project: project.or(config.project()).map(str::to_owned),
            seeds: (!seeds.is_empty()).then_some(seeds),
            now: Timestamp::now(),
            config,
            profiles,
            acl,
        })
    }

    /// Connects to Gardener for some `purpose`, and takes from it the project and what no file
    /// gave. The operator too does without what it may not read.
    pub(crate) async fn connect(
        &mut self,
        flags: &GardenFlags,
        connection: &Connection,
        purpose: &str,
        console: &Console,
    ) -> anyhow::Result<Garden> {
        let garden = Garden::connect(flags, connection, self.config.project(), purpose).await?;
        let without = |error: anyhow::Error| console.warn(&format!("{error:#}"));
        self.project = Some(garden.project.clone());
        if self.profiles.is_empty() {
            self.profiles = garden.list("cloudprofiles").await.map_err(without).unwrap_or_default();
        }
        if self.seeds.is_none() {
            self.seeds = garden.list("seeds").await.map_err(without).ok();
        }
        Ok(garden)
    }

    pub(crate) fn knows_project(&self) -> bool {
        self.project.is_some()
    }

    pub(crate) fn knows_seeds(&self) -> bool {
        self.seeds.is_some()
    }

    pub(crate) fn profile(&self, runtime: &Runtime) -> Option<&CloudProfile> {
        let name = self.config.profile_name(runtime)?;
        self.profiles.iter().find(|profile| profile.metadata.name == name)
    }

    /// The profile that new clusters of `provider` get. If the configured name is not among those
    /// at hand, the provider's only one is taken to be meant.
    pub(crate) fn profile_of_provider(&self, provider: &str) -> Option<&CloudProfile> {
        let mut runtime = Runtime::default();
        provider.clone_into(&mut runtime.spec.shoot.provider.type_);
        self.config.profile_name(&runtime)?;
        let mut of_type = self.profiles.iter().filter(|profile| profile.spec.type_ == provider);
        self.profile(&runtime).or_else(|| of_type.next().filter(|_| of_type.next().is_none()))
    }

    fn context<'a>(
        &'a self,
        profile: Option<&'a CloudProfile>,
        live: Option<&'a Value>,
    ) -> Context<'a> {
        let of_shoot = || live?["metadata"]["namespace"].as_str()?.strip_prefix("garden-");
        Context {
            config: &self.config,
            features: self.features,
            project: self.project.as_deref().or_else(of_shoot).unwrap_or(SOME_PROJECT),
            now: self.now,
            profile,
            seeds: self.seeds.as_deref(),
            acl: self.acl.as_ref(),
        }
    }

    pub(crate) fn import(
        &self,
        shoot: &Value,
        authentication: Option<&ConfigMap>,
    ) -> Result<Import, Vec<String>> {
        let spec = &shoot["spec"];
        let name = spec["cloudProfile"]["name"].as_str().or(spec["cloudProfileName"].as_str());
        let profile = self.profiles.iter().find(|profile| Some(&*profile.metadata.name) == name);
        trellis_shoot::import(shoot, authentication, &self.context(profile, Some(shoot)))
    }

    /// The Shoot to create, as judged by `profile`.
    pub(crate) fn create(
        &self,
        runtime: &Runtime,
        profile: Option<&CloudProfile>,
    ) -> Result<Plan, Vec<Diagnosis>> {
        let (identity, mut cx) = (identity(runtime), self.context(profile, None));
        if !self.knows_project() && identity.shoot.len() + cx.project.len() > LONGEST_NAMES {
            cx.project = SHORTEST_PROJECT;
        }
        trellis_shoot::create_with(runtime, &identity, &cx, &self.extras)
    }

    /// The Shoot to create, or to write over `live`.
    pub(crate) fn plan(
        &self,
        runtime: &Runtime,
        live: Option<&Value>,
    ) -> Result<Plan, Vec<Diagnosis>> {
        let profile = self.profile(runtime);
        let Some(live) = live else { return self.create(runtime, profile) };
        let (identity, cx) = (identity(runtime), self.context(profile, Some(live)));

        let owner = live["metadata"]["annotations"][keys::shoot::RUNTIME_ID].as_str();
        let owner = owner.filter(|id| !id.is_empty());
        if let Some(other) = owner.filter(|id| *id != identity.runtime_id) {
            let summary =
                format!("The Shoot {} belongs to the runtime id {other:?}.", identity.shoot);
            let refusal = Diagnosis::new(Cause::ShootOwnedByOther, "plan-other-owner", summary);
            let refusal = refusal.needs_action_by(Owner::User).at("spec.shoot.name");
            return Err(vec![refusal.with_remedy("Choose another name for the Shoot.")]);
        }
        let mut plan = trellis_shoot::update_with(runtime, &identity, live, &cx, &self.extras)?;
        if owner.is_none() && runtime.annotation(keys::runtime::ADOPT_SHOOT) != Some("true") {
            let differences = trellis_shoot::adoption_differences(runtime, &identity, live, &cx);
            if !differences.is_empty() {
                plan.warnings.push(format!(
                    "The Shoot has no runtime id, and is adopted only after `kubectl trellis adopt \
                     {}`: {}",
                    quote(runtime.metadata.name.as_deref().unwrap_or_default()),
                    differences.join("; "),
                ));
            }
        }
        Ok(plan)
    }

    /// The Shoot that a rollout would write over `live`.
    pub(crate) fn roll_out(
        &self,
        runtime: &Runtime,
        live: &Value,
        change: &Change,
    ) -> Result<Plan, Vec<Diagnosis>> {
        let cx = self.context(self.profile(runtime), Some(live));
        trellis_shoot::roll_out_with(runtime, &identity(runtime), live, &cx, change, &self.extras)
    }
}

fn read_acl(path: &Path) -> anyhow::Result<AclRanges> {
    let maps: Vec<ConfigMap> = manifest::read_kind(path, "ConfigMap")?;
    let data = maps.into_iter().flat_map(|map| map.data.unwrap_or_default()).collect();
    let ranges = AclRanges::parse(&data).map_err(|error| anyhow!("{error}"));
    ranges.with_context(|| format!("cannot read the access list in {}", path.display()))
}
