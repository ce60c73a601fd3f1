//! What is kept of each kind.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use k8s_openapi::api::core::v1::ConfigMap;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::ResourceExt;
use kube::core::ObjectMeta;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use trellis_api::gardener::{CloudProfile, OperationState, Seed, Shoot};
use trellis_api::{
    ConditionStatus, ConditionType, GardenerCluster, GardenerClusterSpec, Runtime, State, Timestamp,
};
use trellis_lifecycle::kubeconfig::StoredKubeconfig;
use trellis_lifecycle::{Claim, not_ready_since, replacing_nodes_since};
use trellis_shoot::AclRanges;

use super::cache::{Entry, Index};
use super::packed::Packed;
use crate::sample::{ClusterSample, RuntimeSample};

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// An object whose parts are decoded one by one, so that a bad one spoils no other.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Parts<'a> {
    metadata: LeanMeta,
    #[serde(borrow)]
    spec: Option<&'a RawValue>,
    #[serde(borrow)]
    status: Option<&'a RawValue>,
}

/// Metadata without `managedFields`, which would take longer to decode than all the rest.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LeanMeta {
    name: Option<String>,
    namespace: Option<String>,
    uid: Option<String>,
    resource_version: Option<String>,
    generation: Option<i64>,
    creation_timestamp: Option<Time>,
    deletion_timestamp: Option<Time>,
    labels: Option<BTreeMap<String, String>>,
    annotations: Option<BTreeMap<String, String>>,
    finalizers: Option<Vec<String>>,
}

impl From<LeanMeta> for ObjectMeta {
    fn from(mut lean: LeanMeta) -> Self {
        lean.annotations.as_mut().map(|annotations| annotations.remove(LAST_APPLIED));
        Self {
            name: lean.name,
            namespace: lean.namespace,
            uid: lean.uid,
            resource_version: lean.resource_version,
            generation: lean.generation,
            creation_timestamp: lean.creation_timestamp,
            deletion_timestamp: lean.deletion_timestamp,
            labels: lean.labels,
            annotations: lean.annotations,
            finalizers: lean.finalizers,
            ..Self::default()
        }
    }
}

fn parts(json: &str) -> Parts<'_> {
    serde_json::from_str(json).unwrap_or_default()
}

/// Decodes `json`; an error names the place, below `root`.
fn read<T: DeserializeOwned>(root: &str, json: &str) -> Result<T, Box<str>> {
    serde_json::from_str(json).or_else(|_| {
        serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json)).map_err(
            |error| {
                let text = format!("{root}{}: {}", error.path(), error.inner());
                // The position moves with every unrelated change.
                let text = text.rsplit_once(" at line ").map_or(&*text, |(text, _)| text);
                trellis_diagnose::sanitize(text, 512).into()
            },
        )
    })
}

pub(crate) struct RuntimeEntry {
    /// A summary lacks it.
    pub(crate) content: Option<Box<RuntimeContent>>,
    pub(crate) uid: Box<str>,
    pub(crate) claim: Claim,
    pub(crate) generation: i64,
    /// Tells apart two specs of one generation, which a restore of etcd makes possible.
    pub(crate) spec_hash: u64,
    pub(crate) deleting: bool,
    /// It has the finalizer that `--cascade=orphan` adds.
    pub(crate) orphans: bool,
    pub(crate) state: State,
    bootstrapper_fails: bool,
    pub(crate) has_diagnosis: bool,
    pub(super) not_ready_since: Option<Timestamp>,
}

pub(crate) struct RuntimeContent {
    pub(crate) runtime: Packed<Runtime>,
    pub(crate) unreadable_spec: Option<Box<str>>,
    pub(crate) labels: Packed<BTreeMap<String, String>>,
    pub(crate) sample: RuntimeSample,
}

impl RuntimeEntry {
    /// `None` for a summary.
    pub(crate) fn unpack(&self) -> Option<Runtime> {
        Some(self.content.as_ref()?.runtime.unpack())
    }
}

impl Entry for RuntimeEntry {
    fn decode(json: &str) -> Self {
        let Parts { metadata, spec, status } = parts(json);
        let spec_hash = revision(&spec);
        let spec = spec.map(|spec| read("spec.", spec.get())).transpose();
        let unreadable_spec = spec.as_ref().err().cloned();
        let runtime = Runtime {
            metadata: metadata.into(),
            spec: spec.ok().flatten().unwrap_or_default(),
            // A status that cannot be read is written anew.
            status: status.and_then(|status| serde_json::from_str(status.get()).ok()),
        };
        Self {
            uid: runtime.uid().unwrap_or_default().into(),
            spec_hash,
            claim: Claim::of(&runtime),
            deleting: runtime.metadata.deletion_timestamp.is_some(),
            orphans: runtime.finalizers().iter().any(|name| name == "orphan"),
            generation: runtime.metadata.generation.unwrap_or_default(),
            state: runtime.status.as_ref().map(|status| status.state).unwrap_or_default(),
            bootstrapper_fails: (runtime.status.as_ref())
                .and_then(|status| status.condition(ConditionType::RuntimeBootstrapperReady))
                .is_some_and(|condition| condition.status == ConditionStatus::False),
            not_ready_since: not_ready_since(&runtime),
            has_diagnosis: runtime.status.as_ref().is_some_and(|it| !it.diagnoses.is_empty()),
            content: Some(Box::new(RuntimeContent {
                runtime: Packed::new(&runtime),
                unreadable_spec,
                labels: Packed::new(runtime.labels()),
                sample: RuntimeSample::of(&runtime),
            })),
        }
    }

    /// Ownership and the brake on failing updates hold across shards.
    fn summary(&self) -> Option<Self> {
        Some(Self { content: None, uid: self.uid.clone(), claim: self.claim.clone(), ..*self })
    }

    fn indexed_as(&self) -> Vec<(Index, &str)> {
        let claim =
            [(Index::Shoot, &*self.claim.shoot), (Index::RuntimeId, &self.claim.runtime_id)];
        let fails = self.bootstrapper_fails && self.state == State::Ready;
        claim.into_iter().chain(fails.then_some((Index::FailingBootstrapper, ""))).collect()
    }
}

pub(crate) struct ShootEntry {
    /// Or why it cannot be decoded.
    shoot: Result<Packed<Shoot>, Box<str>>,
    pub(super) replacing_nodes_since: Option<Timestamp>,
    pub(super) succeeded: bool,
}

impl ShootEntry {
    pub(crate) fn unpack(&self) -> Result<Shoot, Box<str>> {
        self.shoot.as_ref().map(Packed::unpack).map_err(Clone::clone)
    }

    pub(crate) fn shared(&self) -> Result<Arc<Shoot>, Box<str>> {
        self.shoot.as_ref().map(Packed::shared).map_err(Clone::clone)
    }
}

impl Entry for ShootEntry {
    fn decode(json: &str) -> Self {
        let shoot: Result<Shoot, _> = read("", json);
        let last = shoot.as_ref().ok().and_then(Shoot::current_operation);
        Self {
            succeeded: last.is_some_and(|last| last.outcome() == OperationState::Succeeded),
            replacing_nodes_since: shoot.as_ref().ok().and_then(replacing_nodes_since),
            shoot: shoot.map(|mut shoot| {
                shoot.metadata.annotations.remove(LAST_APPLIED);
                Packed::new(&shoot)
            }),
        }
    }

    fn indexed_as(&self) -> Vec<(Index, &str)> {
        Vec::from_iter(self.replacing_nodes_since.map(|_| (Index::ReplacingNodes, "")))
    }
}

pub(crate) struct ClusterEntry {
    pub(crate) cluster: Packed<GardenerCluster>,
    pub(crate) shoot: Box<str>,
    pub(crate) secret: Box<str>,
    pub(crate) sample: ClusterSample,
}

impl Entry for ClusterEntry {
    fn decode(json: &str) -> Self {
        let Parts { metadata, spec, status } = parts(json);
        // The schema requires every field of the spec, and each is a string.
        let spec: GardenerClusterSpec =
            spec.and_then(|spec| serde_json::from_str(spec.get()).ok()).unwrap_or_default();
        let status = status.and_then(|status| serde_json::from_str(status.get()).ok());
        let cluster = GardenerCluster { metadata: metadata.into(), spec, status };
        Self {
            shoot: cluster.spec.shoot.name.as_str().into(),
            secret: cluster.spec.kubeconfig.secret.name.as_str().into(),
            sample: ClusterSample::of(&cluster),
            cluster: Packed::new(&cluster),
        }
    }

    fn indexed_as(&self) -> Vec<(Index, &str)> {
        vec![(Index::Shoot, &self.shoot), (Index::Secret, &self.secret)]
    }
}

pub(crate) type SecretEntry = StoredKubeconfig;

impl Entry for SecretEntry {
    fn decode(json: &str) -> Self {
        Self::of(&parts(json).metadata.into())
    }

    fn indexed_as(&self) -> Vec<(Index, &str)> {
        self.cluster.iter().map(|cluster| (Index::Cluster, cluster.as_str())).collect()
    }
}

/// A profile that cannot be decoded leaves validation to Gardener.
pub(crate) struct ProfileEntry {
    pub(crate) profile: Option<CloudProfile>,
    /// Changes with what we read of the profile, unlike its resource version.
    pub(crate) revision: u64,
}

impl Entry for ProfileEntry {
    fn decode(json: &str) -> Self {
        let profile = serde_json::from_str(json).ok();
        Self { revision: revision(&profile), profile }
    }
}

#[derive(PartialEq)]
pub(crate) struct SeedEntry(pub(crate) Option<Seed>);

impl Entry for SeedEntry {
    fn decode(json: &str) -> Self {
        Self(serde_json::from_str(json).ok())
    }
}

/// Of a ConfigMap, only the address ranges that the API server ACL always admits.
pub(crate) struct AclEntry {
    pub(crate) ranges: Option<AclRanges>,
    pub(crate) revision: u64,
}

impl Entry for AclEntry {
    fn decode(json: &str) -> Self {
        let data =
            serde_json::from_str(json).ok().and_then(|config_map: ConfigMap| config_map.data);
        let ranges = data.as_ref().and_then(|data| AclRanges::parse(data).ok());
        Self { revision: ranges.as_ref().map_or(0, |_| revision(&data)), ranges }
    }
}

/// For a kind of which only the resource versions matter.
impl Entry for () {
    fn decode(_: &str) -> Self {}
}

fn revision(content: &impl serde::Serialize) -> u64 {
    let mut hasher = DefaultHasher::new();
    serde_json::to_vec(content).ok().hash(&mut hasher);
    hasher.finish()
}
