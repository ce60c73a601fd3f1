//! Renders, checks and compares: from a Runtime to what is written.

use k8s_openapi::api::core::v1::ConfigMap;
use serde_json::Value;
use trellis_api::{Diagnosis, Runtime};

use crate::change::{self, Change, Impact};
use crate::context::{Context, Extras};
use crate::findings::Findings;
use crate::identity::Identity;
use crate::input::RenderInput;
use crate::json::Json;
use crate::unused::fields_without_effect;
use crate::{check, render};

/// What to write to Gardener.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    /// The whole object. On update it is the live one merged, with its `resourceVersion`.
    pub shoot: Value,
    /// The ConfigMap that the Shoot refers to, which must be written first.
    pub authentication: Option<ConfigMap>,
    /// How `spec` differs from the live one. Empty on create.
    pub changes: Vec<Change>,
    /// The path in the Runtime of each pool of `shoot`, in order.
    pub pool_paths: Vec<String>,
    /// What the Runtime asks for and does not get, one sentence each.
    pub warnings: Vec<String>,
}

impl Plan {
    /// Whether nodes are replaced or a pool is removed.
    pub fn replaces_nodes(&self) -> bool {
        self.changes.iter().any(|change| change.impact.costs_nodes())
    }

    /// What the authentication ConfigMap should hold, given what it holds now.
    ///
    /// Prefer this to [`Plan::authentication`] on update: it knows whether the cluster takes the
    /// `usernamePrefix` `-` literally.
    pub fn authentication_over(&self, live: Option<&ConfigMap>) -> Option<ConfigMap> {
        self.authentication.clone().map(|wanted| render::resolve_dash_prefix(wanted, live))
    }

    pub fn changes_access(&self) -> bool {
        self.changes.iter().any(|change| change.impact == Impact::ChangesAccess)
    }
}

/// Plans a new Shoot, or gives all its faults.
pub fn create(
    runtime: &Runtime,
    identity: &Identity,
    cx: &Context,
) -> Result<Plan, Vec<Diagnosis>> {
    create_with(runtime, identity, cx, &Extras::default())
}

/// As [`create`], with optional features.
pub fn create_with(
    runtime: &Runtime,
    identity: &Identity,
    cx: &Context,
    extras: &Extras,
) -> Result<Plan, Vec<Diagnosis>> {
    plan(&RenderInput::new(runtime, identity, None, cx).with(extras))
}

/// Plans the update of `live`, or gives all its faults.
pub fn update(
    runtime: &Runtime,
    identity: &Identity,
    live: &Value,
    cx: &Context,
) -> Result<Plan, Vec<Diagnosis>> {
    update_with(runtime, identity, live, cx, &Extras::default())
}

/// As [`update`], with optional features.
pub fn update_with(
    runtime: &Runtime,
    identity: &Identity,
    live: &Value,
    cx: &Context,
    extras: &Extras,
) -> Result<Plan, Vec<Diagnosis>> {
    plan(&RenderInput::new(runtime, identity, Some(live), cx).with(extras))
}

fn plan(input: &RenderInput) -> Result<Plan, Vec<Diagnosis>> {
    if let Some(fault) = check::empty_or_oversized(input) {
        return Err(vec![fault]);
    }
    let mut rendering = Findings::default();
    let (mut shoot, authentication) = render::shoot(input, &mut rendering);
    let mut findings = check::shoot(input, &shoot);
    findings.append(rendering);
    let mut warnings = findings.into_result()?;
    warnings.extend(fields_without_effect(input.runtime));

    let mut changes = Vec::new();
    if !input.creating {
        changes = change::between(input.live, &shoot);
        // Gardener raises the generation for any difference, even one that means nothing.
        if changes.is_empty() {
            *shoot.slot("spec") = input.live.at("spec").clone();
        }
    }
    let pool_paths = input.pools.iter().map(|pool| pool.path.clone()).collect();
    Ok(Plan { shoot, authentication, changes, pool_paths, warnings })
}
