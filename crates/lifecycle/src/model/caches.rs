//! What is remembered of a cluster's registry caches between two looks at them.

use std::collections::BTreeMap;

use trellis_api::spec::RegistryCache;
use trellis_api::{Diagnosis, Runtime, Timestamp};

use super::timing::fingerprint;

/// One look at a cluster's RegistryCacheConfigs.
#[derive(Clone, Debug)]
pub struct CacheSync {
    pub update: UpdatePhase,
    /// Whether Gardener may hold copies of credentials, even if no cache is left.
    pub in_use: bool,
    pub(crate) input_hash: u64,
}

/// How far the Shoot has come with what the Runtime asks for.
#[derive(Clone, Debug)]
pub enum UpdatePhase {
    UnderWay,
    Refused(Box<Diagnosis>),
    RolledOut,
}

/// What a look found.
#[derive(Clone, Debug, Default)]
pub struct Synced {
    /// The current copy of each cache's credentials, by the cache's `uid`.
    pub secrets: BTreeMap<String, String>,
    /// The Shoot lacks a cache or a copy, or has one too many.
    pub shoot_differs: bool,
    /// A cache has to do without its current credentials.
    pub lacks_credentials: bool,
    /// There are caches, or copies may be left of earlier ones.
    pub in_use: bool,
    /// Something was put off, which a look soon after will do.
    pub unfinished: bool,
    pub fault: Option<Box<Diagnosis>>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct CacheState {
    pub(crate) last: Option<LastSync>,
    /// When the cluster last reported a change.
    pub(crate) noticed_at: Option<Timestamp>,
    /// The [`LastSync::result_hash`] that was written to the Shoot, and has not been seen there yet.
    pub(crate) written: Option<u64>,
}

#[derive(Clone, Debug)]
pub(crate) struct LastSync {
    pub(crate) started_at: Timestamp,
    pub(crate) generation: i64,
    pub(crate) input_hash: u64,
    pub(crate) rolled_out: bool,
    /// How many looks in a row before it had to be repeated.
    pub(crate) repeats: u32,
    pub(crate) result: Synced,
}

impl LastSync {
    pub(crate) fn result_hash(&self) -> u64 {
        fingerprint((self.generation, &self.result.secrets))
    }

    pub(crate) fn needs_repeat(&self) -> bool {
        self.result.unfinished || self.result.fault.is_some()
    }
}

pub(crate) fn caches(runtime: &Runtime) -> &[RegistryCache] {
    runtime.spec.image_registry_cache.as_deref().unwrap_or_default()
}
