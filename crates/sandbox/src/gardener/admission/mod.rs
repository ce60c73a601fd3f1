//! What Gardener 1.155 does to a Shoot on its way into the store. The first stage that refuses
//! answers.

mod changes;
mod decode;
mod defaults;
mod fields;
mod gates;
mod kubelet;
mod networks;
mod pools;
mod profile;
mod provider;
mod references;
mod review;
mod seed;
mod syntax;
mod version;
mod warnings;

use serde_json::Value;

use self::profile::Profile;
use self::review::{Review, lookup};
use super::access::Caller;
use super::shoot::CORE;
use crate::status::Faults;
use crate::{Api, ApiError, Json};

/// A create or an update of a Shoot.
pub(super) struct Request<'a> {
    pub(super) api: &'a Api,
    pub(super) caller: &'a Caller,
    pub(super) namespace: &'a str,
    /// Absent on create.
    pub(super) old: Option<&'a Value>,
}

/// Completes `shoot`, and judges it. A refusal may come with warnings too.
pub(super) async fn admit(
    request: Request<'_>,
    shoot: &mut Value,
    warnings: &mut Vec<String>,
) -> Result<(), ApiError> {
    let Request { api, caller, namespace, old } = request;
    warnings.extend(decode::decode(shoot)?);
    let deprecations = warnings::of(shoot);
    let project = project(api, namespace).await?;
    crate::json::fill(shoot.at_mut("metadata.namespace"), namespace.into());
    defaults::record_caller(shoot, old, &caller.name);
    references::check_exposure_class(api, Review { new: shoot, old, project: &project }).await?;
    let profile = complete(api, shoot, old).await?;

    let review = Review { new: shoot, old, project: &project };
    let mut faults = Faults::default();
    changes::check(review, &mut faults);
    fields::check(review, &mut faults);
    faults.refuse(|faults| review.invalid(faults))?;
    warnings.extend(deprecations);

    if review.changed("spec") {
        references::check(api, caller, review).await?;
        fields::check_name_length(review)?;
    }
    changes::check_timing(review)?;
    if review.changed("spec") {
        let mut faults = Faults::default();
        seed::check(api, review, &mut faults).await?;
        provider::check_api_versions(review, &mut faults);
        networks::check_disjoint(shoot, &mut faults);
        profile.check(review, &mut faults);
        faults.refuse(|faults| review.invalid(faults))?;
        provider::check(review)?;
        references::check_audit_policy(api, review).await?;
    }
    Ok(())
}

/// Defaulting and mutating admission.
pub(super) async fn complete(
    api: &Api,
    shoot: &mut Value,
    old: Option<&Value>,
) -> Result<Profile, ApiError> {
    let profile = Profile::of(api, shoot, old).await?;
    defaults::label_extensions(shoot);
    defaults::apply(shoot, old, &profile);
    defaults::resolve_versions(shoot, old, &profile)?;
    defaults::sync_deprecated_fields(shoot, old);
    Ok(profile)
}

async fn project(api: &Api, namespace: &str) -> Result<Value, ApiError> {
    let name = namespace.strip_prefix("garden-").unwrap_or(namespace);
    if let Some(project) = lookup(api, &format!("{CORE}/projects/{name}")).await? {
        return Ok(project);
    }
    api.get(&format!("/api/v1/namespaces/{namespace}")).await?;
    Err(ApiError::internal(format!(
        "could not find referenced project: project.core.gardener.cloud {name:?} not found"
    )))
}
