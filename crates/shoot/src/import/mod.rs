//! From a Shoot to a Runtime that adopts it as it is.
//!
//! `draft` states all that a Runtime can. The rest is found by trial: each candidate is planned as
//! the operator would plan it, and counts only if that changes nothing.

mod draft;
mod unstated;

use k8s_openapi::api::core::v1::ConfigMap;
use serde::Deserialize;
use serde_json::Value;
use trellis_api::keys::runtime::KEEP_SHOOT_SETTINGS;
use trellis_api::{Diagnosis, Runtime};

use self::draft::{ALLOWED_CIDRS, ISSUER};
use crate::adoption::adoption_differences;
use crate::cloud::Cloud;
use crate::config::Config;
use crate::context::Context;
use crate::extension::{ACL, is_enabled};
use crate::findings::quote;
use crate::identity::Identity;
use crate::input::RenderInput;
use crate::json::{Json, is_void};
use crate::paths::{KUBERNETES_VERSION, VERSION_FIELD, WORKERS};
use crate::plan::{create, update};
use crate::render::same_authentication;
use crate::version::minor_of;

/// A Runtime for an existing Shoot.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Import {
    pub runtime: Runtime,
    /// The paths in the Shoot that the Runtime does not state. They stay as they are.
    pub unstated: Vec<String>,
    /// What the running cluster has, and a new one would be refused.
    pub faults_as_new: Vec<Diagnosis>,
}

/// A Runtime that adopts `shoot` without changing its spec, or why there is none.
///
/// `authentication` is the ConfigMap that [`authentication_config_map_name`] names, if it could be
/// read. With the default `cx.config`, the Runtime suits an operator of any configuration.
///
/// [`authentication_config_map_name`]: crate::authentication_config_map_name
pub fn import(
    shoot: &Value,
    authentication: Option<&ConfigMap>,
    cx: &Context,
) -> Result<Import, Vec<String>> {
    if let Some(reason) = unsupported(shoot) {
        return Err(vec![reason]);
    }
    let trial = Trial { shoot, authentication, cx };
    let mut runtime = trial.adopt(&draft::manifest(shoot, authentication, cx))?;
    runtime = trial.with_configuration(&runtime).unwrap_or(runtime);
    runtime = trial.with_minor_version(&runtime).unwrap_or(runtime);
    // An expired version, say, may keep running but cannot be ordered, and would fail `check`.
    let faults_as_new = loop {
        let faults = create(&runtime, &Identity::of(&runtime), cx).err().unwrap_or_default();
        let mut fields = faults.iter().filter_map(|fault| fault.field.as_deref());
        match fields.find_map(|field| trial.without(&runtime, field)) {
            Some(shorter) => runtime = shorter,
            None => break faults,
        }
    };
    Ok(Import { unstated: unstated::paths(shoot, &runtime), runtime, faults_as_new })
}

fn unsupported(shoot: &Value) -> Option<String> {
    let provider = shoot.text("spec.provider.type").unwrap_or_default();
    if shoot.text("metadata.deletionTimestamp").is_some() {
        Some("It is being deleted.".to_owned())
    } else if shoot.list(WORKERS).is_empty() {
        Some("It has no worker pool, and a Runtime needs one.".to_owned())
    } else if Cloud::named(provider).is_none() {
        Some(format!("A Runtime cannot have the provider {}.", quote(provider)))
    } else {
        None
    }
}

struct Trial<'a> {
    shoot: &'a Value,
    authentication: Option<&'a ConfigMap>,
    cx: &'a Context<'a>,
}

impl Trial<'_> {
    /// The Runtime of `manifest`, if the operator would adopt the Shoot for it and change nothing.
    fn adopt(&self, manifest: &Value) -> Result<Runtime, Vec<String>> {
        let runtime = Runtime::deserialize(manifest)
            .map_err(|error| vec![format!("It does not fit a Runtime: {error}.")])?;
        let identity = Identity::of(&runtime);
        let plan = update(&runtime, &identity, self.shoot, self.cx)
            .map_err(|faults| faults.iter().map(Diagnosis::message).collect::<Vec<_>>())?;

        let changes = plan.changes.iter().map(|change| format!("It would change {change}"));
        let mut obstacles: Vec<_> = changes.collect();
        if let Some(wanted) = plan.authentication_over(self.authentication)
            && self.authentication.is_none_or(|live| !same_authentication(live, &wanted))
        {
            obstacles.push("Its authentication would be rewritten.".to_owned());
        }
        if obstacles.is_empty() {
            obstacles = adoption_differences(&runtime, &identity, self.shoot, self.cx);
        }
        if obstacles.is_empty() { Ok(runtime) } else { Err(obstacles) }
    }

    /// A Shoot that already has the operator's settings should follow their later changes too.
    fn with_configuration(&self, runtime: &Runtime) -> Option<Runtime> {
        let mut manifest = serde_json::to_value(runtime).ok()?;
        // An operator that manages ACLs would switch off one that the Runtime does not state.
        let acl_unstated = is_enabled(self.shoot, ACL) && is_void(manifest.at(ALLOWED_CIDRS));
        if *self.cx.config == Config::default() || acl_unstated {
            return None;
        }
        manifest.slot("metadata.annotations").as_object_mut()?.remove(KEEP_SHOOT_SETTINGS);
        let configured = self.adopt(&manifest).ok()?;
        let by_default =
            self.cx.config.operator_issuer.as_ref().and_then(|_| self.without(&configured, ISSUER));
        by_default.or(Some(configured))
    }

    /// Gardener's maintenance would soon leave a patch version behind.
    fn with_minor_version(&self, runtime: &Runtime) -> Option<Runtime> {
        let (major, minor) = minor_of(self.shoot.text(KUBERNETES_VERSION))?;
        let version = format!("{major}.{minor}");
        let identity = Identity::of(runtime);
        RenderInput::new(runtime, &identity, None, self.cx).resolve_version(&version)?;
        let mut manifest = serde_json::to_value(runtime).ok()?;
        manifest.set(VERSION_FIELD, version);
        self.adopt(&manifest).ok()
    }

    /// `runtime` without a `field` of its spec, if it has that and the Shoot would keep its value.
    fn without(&self, runtime: &Runtime, field: &str) -> Option<Runtime> {
        let mut manifest = serde_json::to_value(runtime).ok()?;
        let (parent, rest) = match field.rsplit_once("].") {
            Some((item, rest)) => (format!("/{}", item.replace(['.', '['], "/")), rest),
            None => (String::new(), field),
        };
        manifest.pointer_mut(&parent.replace(']', ""))?.unset(rest);
        self.adopt(&manifest).ok().filter(|shorter| {
            shorter.spec != runtime.spec
                && shorter.spec.shoot.name == runtime.spec.shoot.name
                && shorter.metadata == runtime.metadata
        })
    }
}
