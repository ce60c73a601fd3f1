//! What a cloud profile offers: versions, machines, volumes and regions.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize};

use crate::spec::IntOrString;

/// Declares types in which every field may be missing or `null`, as Go writes an empty list.
macro_rules! lenient_types {
    ($(
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {
            $($(#[$field_attribute:meta])* $field_visibility:vis $field:ident: $type:ty,)*
        }
    )+) => {$(
        $(#[$attribute])*
        #[derive(Clone, Debug, Default, serde::Deserialize, PartialEq, serde::Serialize)]
        #[serde(default, rename_all = "camelCase")]
        #[non_exhaustive]
        $visibility struct $name {$(
            $(#[$field_attribute])*
            #[serde(deserialize_with = "crate::gardener::profile::null_as_default")]
            $field_visibility $field: $type,
        )*}
    )+};
}
pub(super) use lenient_types;

pub(super) fn null_as_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Default + Deserialize<'de>,
{
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

lenient_types! {
    pub struct CloudProfile {
        pub metadata: Named,
        pub spec: CloudProfileSpec,
    }

    pub struct Named {
        pub name: String,
    }

    pub struct CloudProfileSpec {
        #[serde(rename = "type")]
        pub type_: String,
        pub kubernetes: KubernetesOffer,
        pub machine_images: Vec<ImageOffer>,
        pub machine_types: Vec<MachineType>,
        pub volume_types: Vec<VolumeType>,
        pub regions: Vec<Region>,
        pub limits: Limits,
    }

    pub struct KubernetesOffer {
        pub versions: Vec<OfferedVersion>,
    }

    pub struct ImageOffer {
        pub name: String,
        pub versions: Vec<OfferedVersion>,
    }

    /// A version of Kubernetes or of an image.
    pub struct OfferedVersion {
        pub version: String,
        classification: Option<Classification>,
        expiration_date: Option<Time>,
        lifecycle: Vec<Stage>,
        /// Of an image. Empty where the profile describes images by capabilities.
        pub architectures: Vec<String>,
        /// Of an image: each build's capabilities. One that is not named is not limited.
        pub capability_flavors: Vec<BTreeMap<String, Vec<String>>>,
        pub cri: Vec<CriOffer>,
        /// Of an image, such as `>= 1.31`.
        pub kubelet_version_constraint: Option<String>,
        pub in_place_updates: InPlaceUpdates,
    }

    pub struct CriOffer {
        pub name: String,
        pub container_runtimes: Vec<RuntimeOffer>,
    }

    pub struct RuntimeOffer {
        #[serde(rename = "type")]
        pub type_: String,
    }

    pub struct InPlaceUpdates {
        pub supported: bool,
        /// The oldest version from which a node can be updated to this one.
        pub min_version_for_update: Option<String>,
    }

    struct Stage {
        classification: Classification,
        start_time: Option<Time>,
    }

    pub struct MachineType {
        pub name: String,
        pub usable: Option<bool>,
        architecture: Option<String>,
        pub capabilities: BTreeMap<String, Vec<String>>,
        pub cpu: Option<IntOrString>,
        pub memory: Option<IntOrString>,
        pub storage: Option<MachineStorage>,
    }

    /// The root disk that comes with a machine type.
    pub struct MachineStorage {
        #[serde(rename = "type")]
        pub type_: String,
        pub min_size: Option<IntOrString>,
    }

    pub struct VolumeType {
        pub name: String,
        pub usable: Option<bool>,
        pub min_size: Option<IntOrString>,
    }

    pub struct Region {
        pub name: String,
        pub zones: Vec<Zone>,
        pub access_restrictions: Vec<Named>,
    }

    pub struct Zone {
        pub name: String,
        pub unavailable_machine_types: Vec<String>,
        pub unavailable_volume_types: Vec<String>,
    }

    pub struct Limits {
        pub max_nodes_total: Option<i64>,
    }
}

/// Where a version stands in its life.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
#[derive(strum::Display, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Classification {
    Unavailable,
    Preview,
    Deprecated,
    Expired,
    /// Also stands for a classification from a later Gardener, which is left to judge it.
    #[default]
    #[serde(other)]
    Supported,
}

impl OfferedVersion {
    pub fn classification(&self, now: Timestamp) -> Classification {
        let has_come = |time: &Time| time.0 <= now;
        if !self.lifecycle.is_empty() {
            let started = |stage: &&Stage| stage.start_time.as_ref().is_none_or(has_come);
            let current = self.lifecycle.iter().rfind(started);
            current.map_or(Classification::Unavailable, |stage| stage.classification)
        } else if self.expiration_date.as_ref().is_some_and(has_come) {
            Classification::Expired
        } else {
            self.classification.unwrap_or_default()
        }
    }

    pub fn expires_at(&self) -> Option<&Time> {
        if self.lifecycle.is_empty() {
            return self.expiration_date.as_ref();
        }
        let mut stages = self.lifecycle.iter();
        stages.find(|stage| stage.classification == Classification::Expired)?.start_time.as_ref()
    }

    /// When time alone next changes the classification.
    pub fn reclassified_at(&self, now: Timestamp) -> Option<Timestamp> {
        let starts = self.lifecycle.iter().filter_map(|stage| stage.start_time.as_ref());
        starts.chain(self.expires_at()).map(|time| time.0).filter(|time| now < *time).min()
    }
}

impl MachineType {
    pub fn architecture(&self) -> Option<&str> {
        match self.capabilities.get("architecture").map(Vec::as_slice) {
            Some([only]) => Some(only),
            _ => self.architecture.as_deref(),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Classification::*;
    use super::*;

    #[test]
    fn a_version_is_classified_as_of_now() {
        let (past, future) = ("2020-01-01T00:00:00Z", "2040-01-01T00:00:00Z");
        let stage = |name, start| json!({"classification": name, "startTime": start});
        let cases = [
            ("nothing is said", json!({"lifecycle": null}), Supported),
            ("it is a preview", json!({"classification": "preview"}), Preview),
            ("it expires later", json!({"expirationDate": future}), Supported),
            (
                "it has expired",
                json!({"classification": "preview", "expirationDate": past}),
                Expired,
            ),
            ("no stage has begun", json!({"lifecycle": [stage("preview", future)]}), Unavailable),
            (
                "it is between stages",
                json!({"lifecycle": [{}, stage("deprecated", past), stage("expired", future)]}),
                Deprecated,
            ),
        ];
        let now = "2030-01-01T00:00:00Z".parse().unwrap();
        for (situation, version, expected) in cases {
            let version: OfferedVersion = serde_json::from_value(version).unwrap();
            assert_eq!(version.classification(now), expected, "{situation}");
        }
    }
}
