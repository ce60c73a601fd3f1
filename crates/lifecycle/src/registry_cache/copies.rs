//! The copies of a cluster's registry credentials in the Gardener project.
//!
//! A copy is immutable. A new password gets a new one, and the old one goes once the Shoot has
//! been rolled out without it.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::Secret;
use kube::ResourceExt;
use kube::core::ObjectMeta;
use ring::digest::{SHA256, digest};
use serde_json::json;
use trellis_api::gardener::Shoot;
use trellis_api::keys::registry_cache::{
    CONFIG_NAME, CONFIG_NAMESPACE, CONFIG_UID, COPY_PREFIX, DIRTY, MANAGED_BY, SHOOT,
};
use trellis_api::keys::{self, label};
use trellis_api::spec::RegistryCache;
use trellis_api::{Cause, Diagnosis, Owner};

use super::collect::MAX_CONFIGS;

/// Old copies wait for Gardener, so a password that keeps changing must not fill the project.
const MAX_COPIES_PER_CACHE: usize = 10;
/// Nor must configs that are deleted and made again, each time with another UID.
const MAX_COPIES: usize = 2 * MAX_CONFIGS as usize;
/// Several times the size of a cloud account's key.
const MAX_DATA_BYTES: usize = 16 * 1024;

/// The Secrets that carry one Runtime's name, without those that were made for another Shoot.
pub struct Copies<'a> {
    runtime: &'a str,
    shoot: &'a str,
    secrets: Vec<Secret>,
}

pub enum CopyStep {
    Use(String),
    Create(Box<Secret>),
    Wait(Box<Diagnosis>),
}

impl<'a> Copies<'a> {
    pub fn selector(runtime: &str) -> String {
        labels(runtime).map(|(key, value)| format!("{key}={value}")).join(",")
    }

    /// `secrets` is what the [`selector`](Self::selector) found.
    pub fn new(runtime: &'a str, shoot: &'a str, mut secrets: Vec<Secret>) -> Self {
        secrets.retain(|secret| {
            secret.metadata.deletion_timestamp.is_none()
                && secret.annotations().get(SHOOT).is_none_or(|name| name == shoot)
        });
        Self { runtime, shoot, secrets }
    }

    fn of(&self, cache: &RegistryCache) -> impl Iterator<Item = &Secret> + Clone {
        self.secrets.iter().filter(|secret| secret.labels().get(CONFIG_UID) == Some(&cache.uid))
    }

    /// How `cache` gets a copy of `source`. One that the Shoot refers to goes before its twins.
    pub fn step(&self, cache: &RegistryCache, source: &Secret, shoot: &Shoot) -> CopyStep {
        let data = |secret: &Secret| secret.data.clone().unwrap_or_default();
        let current = self.of(cache).filter(|copy| !is_dirty(copy) && data(copy) == data(source));
        let is_unused = |name: &String| !shoot.cache_secrets().contains(name);
        if let Some(name) = current.map(ResourceExt::name_any).min_by_key(is_unused) {
            return CopyStep::Use(name);
        }
        let bytes = source.data.iter().flatten().map(|(key, value)| key.len() + value.0.len());
        if bytes.sum::<usize>() > MAX_DATA_BYTES {
            CopyStep::Wait(Box::new(too_large(cache)))
        } else if self.of(cache).count() >= MAX_COPIES_PER_CACHE || self.secrets.len() >= MAX_COPIES
        {
            CopyStep::Wait(Box::new(too_many_copies(cache)))
        } else {
            CopyStep::Create(Box::new(self.copy(cache, source)))
        }
    }

    fn copy(&self, cache: &RegistryCache, source: &Secret) -> Secret {
        let labels = labels(self.runtime).into_iter().chain([(CONFIG_UID, &*cache.uid)]);
        let annotations = [
            (CONFIG_NAME, &*cache.name),
            (CONFIG_NAMESPACE, &cache.namespace),
            (SHOOT, self.shoot),
        ];
        let owned = |(key, value): (&str, &str)| (key.to_owned(), value.to_owned());
        Secret {
            metadata: ObjectMeta {
                name: Some(self.name(cache, source)),
                labels: Some(labels.map(owned).collect()),
                annotations: Some(annotations.map(owned).into()),
                ..ObjectMeta::default()
            },
            immutable: Some(true),
            data: source.data.clone(),
            ..Secret::default()
        }
    }

    /// In the form of a UUID, as KIM's. A create that is repeated has the same name, and so makes no
    /// second copy. The password has no part in it, or the name would let someone test guesses.
    fn name(&self, cache: &RegistryCache, source: &Secret) -> String {
        let earlier: Vec<_> = self.of(cache).map(ResourceExt::name_any).collect();
        let seed = json!([self.shoot, cache.uid, source.uid(), source.resource_version(), earlier]);
        let hash = digest(&SHA256, seed.to_string().as_bytes());
        let groups = [0..4, 4..6, 6..8, 8..10, 10..16].map(|group| {
            hash.as_ref()[group].iter().map(|byte| format!("{byte:02x}")).collect::<String>()
        });
        format!("{COPY_PREFIX}{}", groups.join("-"))
    }

    /// The copies of `cache` that `current` replaces, and that are not labelled as dirty yet.
    pub fn replaced(&self, cache: &RegistryCache, current: &str) -> Vec<String> {
        let clean = self.of(cache).filter(|copy| !is_dirty(copy)).map(ResourceExt::name_any);
        clean.filter(|name| name != current).collect()
    }

    /// What goes with the Runtime.
    pub fn all(&self) -> Vec<&Secret> {
        self.secrets.iter().collect()
    }

    /// The copies that are neither `current` nor in use by the Runtime's Shoot. A Secret with
    /// another kind of name is no copy, and the Shoot may need it for something else.
    pub fn unused(&self, current: &BTreeMap<String, String>, in_use: &[String]) -> Vec<&Secret> {
        let is_unused = |name: String| {
            name.starts_with(COPY_PREFIX) && current.values().chain(in_use).all(|it| *it != name)
        };
        self.secrets.iter().filter(|secret| is_unused(secret.name_any())).collect()
    }

    /// Whether `other`, a Shoot that is not the Runtime's, keeps `copy` from being deleted. Another
    /// control plane may have a Runtime of this name, and KIM's copies do not say whose they are.
    pub fn is_claimed_by(&self, copy: &Secret, other: &Shoot) -> bool {
        let owner = other.annotation(keys::shoot::RUNTIME_NAME);
        let is_namesake = owner.or(other.annotation(keys::shoot::RUNTIME_ID)) == Some(self.runtime);
        other.cache_secrets().contains(&copy.name_any())
            || is_namesake
                && copy.annotations().get(SHOOT).is_none_or(|it| *it == other.metadata.name)
    }
}

fn labels(runtime: &str) -> [(&str, &str); 2] {
    [(label::RUNTIME_ID, keys::incident::runtime_label(runtime)), (MANAGED_BY, label::MANAGER)]
}

fn is_dirty(copy: &Secret) -> bool {
    copy.labels().get(DIRTY).is_some_and(|value| value == "true")
}

pub fn missing_secret(cache: &RegistryCache, secret: &str) -> Diagnosis {
    let RegistryCache { namespace, name, .. } = cache;
    let summary = format!(
        "The Secret {secret:?} of the RegistryCacheConfig {namespace}/{name} is not in the cluster."
    );
    Diagnosis::new(Cause::CredentialsMissing, "cache-secret-missing", summary)
        .retried_for(Owner::User)
        .with_remedy("Create it in the config's namespace, or remove secretReferenceName.")
}

fn too_large(RegistryCache { namespace, name, .. }: &RegistryCache) -> Diagnosis {
    let summary = format!(
        "The Secret of the RegistryCacheConfig {namespace}/{name} holds more than \
         {MAX_DATA_BYTES} bytes."
    );
    Diagnosis::new(Cause::InvalidSpec, "cache-secret-too-large", summary)
        .retried_for(Owner::User)
        .with_remedy("Leave only the registry's username and password in it.")
}

fn too_many_copies(RegistryCache { namespace, name, .. }: &RegistryCache) -> Diagnosis {
    let summary = format!(
        "The credentials of the RegistryCacheConfig {namespace}/{name} are not copied, as too many \
         earlier copies wait for Gardener to finish an update."
    );
    Diagnosis::new(Cause::OperationInProgress, "cache-copies-too-many", summary)
        .retried_for(Owner::Gardener)
        .with_remedy("They are copied once the Shoot has succeeded. Look at what holds it up.")
}
