//! What Gardener does to a Shoot on its way into the store. The first stage that refuses answers.

mod changes;
mod decode;
mod defaults;
mod fields;
mod networks;
mod profile;
mod provider;
mod references;
mod version;

use serde_json::Value;

use self::profile::Profile;
use super::shoot::{CORE, SHOOTS};
use crate::status::Faults;
use crate::{Api, ApiError, Json};

const VERSION: &str = "spec.kubernetes.version";
const POOLS: &str = "spec.provider.workers";

/// A Shoot under judgement.
#[derive(Clone, Copy)]
struct Review<'a> {
    new: &'a Value,
    /// Absent on create.
    old: Option<&'a Value>,
    project: &'a Value,
}

struct Pool<'a> {
    path: String,
    new: &'a Value,
    /// The stored pool of the same name.
    old: Option<&'a Value>,
}

/// Completes `shoot`, and judges it as a create, or as an update of `old`.
pub(super) async fn admit(
    api: &Api,
    namespace: &str,
    shoot: &mut Value,
    old: Option<&Value>,
    caller: &str,
) -> Result<(), ApiError> {
    decode::decode(shoot)?;
    let project = project(api, namespace).await?;
    crate::json::fill(shoot.at_mut("metadata.namespace"), namespace.into());
    if old.is_none() {
        shoot.annotate("gardener.cloud/created-by", caller);
    }
    let profile = complete(api, shoot, old).await?;

    let review = Review { new: shoot, old, project: &project };
    let mut faults = Faults::default();
    fields::check(review, &mut faults);
    changes::check(review, &mut faults);
    faults.refuse(|faults| ApiError::invalid("Shoot.core.gardener.cloud", shoot.name(), faults))?;

    if review.changed("spec") {
        references::check(api, review).await?;
    }
    changes::check_timing(review)?;
    if review.changed("spec") {
        let mut faults = Faults::default();
        profile.check(review, &mut faults);
        networks::check_disjoint(shoot, &mut faults);
        faults.refuse(|faults| review.forbidden(faults))?;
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
    defaults::resolve(shoot, old, &profile)?;
    defaults::apply(shoot, old, &profile);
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

/// Reads from the store's cache, which spares etcd, and asks again before reporting absence.
async fn lookup(api: &Api, path: &str) -> Result<Option<Value>, ApiError> {
    // A name from a spec may hold anything, and what is no object name names no object.
    let name_like =
        |character: char| character.is_ascii_alphanumeric() || "/.-".contains(character);
    if path.ends_with('/') || path.contains("..") || !path.chars().all(name_like) {
        return Ok(None);
    }
    match api.find(&format!("{path}?resourceVersion=0")).await? {
        None => api.find(path).await,
        found => Ok(found),
    }
}

impl<'a> Review<'a> {
    /// True on create as well. Gardener does not judge again what an update leaves as it is.
    fn changed(self, path: &str) -> bool {
        self.old.is_none_or(|old| old.at(path) != self.new.at(path))
    }

    fn pools(self) -> impl Iterator<Item = Pool<'a>> {
        self.new.items(POOLS).iter().enumerate().map(move |(index, new)| Pool {
            path: format!("{POOLS}[{index}]"),
            new,
            old: self.old.and_then(|old| old.entry(POOLS, "name", new.text("name"))),
        })
    }

    fn forbidden(self, why: impl std::fmt::Display) -> ApiError {
        ApiError::forbidden(SHOOTS, self.new.name(), why)
    }
}

impl Pool<'_> {
    fn changed(&self, path: &str) -> bool {
        self.old.is_none_or(|old| old.at(path) != self.new.at(path))
    }

    fn field(&self, path: &str) -> String {
        format!("{}.{path}", self.path)
    }
}
