//! The Secret that holds a kubeconfig, and what its annotations say about the content.

use std::ops::Range;

use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::Secret;
use kube::ResourceExt;
use kube::core::ObjectMeta;
use trellis_api::gardener::Shoot;
use trellis_api::keys::{PROTECTION_FINALIZER, kubeconfig, label};
use trellis_api::{Cause, Diagnosis, GardenerCluster, Owner, Timestamp};

use super::policy::Policy;
use super::timing::{after, whole_seconds};

/// With the runtime id, this is the Secret that a Runtime's own GardenerCluster names.
pub const SECRET_PREFIX: &str = "kubeconfig-";

pub fn secret_name(runtime_id: &str) -> String {
    format!("{SECRET_PREFIX}{runtime_id}")
}

/// What is known of a Secret without reading its data.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StoredKubeconfig {
    pub uid: String,
    pub resource_version: String,
    /// The GardenerCluster that it was made for. `None` for anyone else's Secret.
    pub cluster: Option<String>,
    pub protected: bool,
    pub(crate) deleting: bool,
    issued: Option<Timestamp>,
    expires: Option<Timestamp>,
    endpoint: Option<String>,
    shoot_uid: Option<String>,
    authority: Option<Timestamp>,
    pub(crate) key: Option<String>,
}

impl StoredKubeconfig {
    pub fn of(metadata: &ObjectMeta) -> Self {
        let label = |key: &str| metadata.labels.as_ref()?.get(key).cloned();
        let annotation = |key: &str| metadata.annotations.as_ref()?.get(key).cloned();
        let time = |key| annotation(key)?.parse::<Timestamp>().ok();
        let managed = label(label::MANAGED_BY).as_deref() == Some(label::MANAGER);
        let issued = time(kubeconfig::LAST_SYNC);
        Self {
            uid: metadata.uid.clone().unwrap_or_default(),
            resource_version: metadata.resource_version.clone().unwrap_or_default(),
            cluster: label(label::CLUSTER_NAME).filter(|_| managed),
            protected: metadata
                .finalizers
                .iter()
                .flatten()
                .any(|name| name == PROTECTION_FINALIZER),
            deleting: metadata.deletion_timestamp.is_some(),
            issued,
            // KIM moves `last-sync` and leaves our expiry behind.
            expires: time(kubeconfig::EXPIRES_AT).filter(|expires| Some(*expires) > issued),
            endpoint: annotation(kubeconfig::ENDPOINT),
            shoot_uid: annotation(kubeconfig::SHOOT_UID),
            authority: time(kubeconfig::AUTHORITY),
            key: annotation(kubeconfig::DATA_KEY),
        }
    }

    pub fn belongs_to(&self, cluster: &str) -> bool {
        self.cluster.as_deref() == Some(cluster)
    }

    /// From issue to expiry. KIM records no expiry, so its kubeconfigs are taken to have the lifetime
    /// that is asked for.
    pub fn lifetime(&self, policy: &Policy) -> Option<Range<Timestamp>> {
        let issued = self.issued?;
        Some(issued..self.expires.unwrap_or_else(|| after(issued, policy.kubeconfig_lifetime)))
    }

    pub(crate) fn fits(&self, shoot: &Shoot) -> bool {
        !self.is_for_other_than(shoot) && self.stale_endpoint(shoot).is_none()
    }

    /// The annotation decides if there is one, as Gardener's clock may be ahead of ours.
    pub(crate) fn predates_authority(&self, shoot: &Shoot) -> bool {
        shoot.authority_prepared_at().is_some_and(|prepared| match self.authority {
            Some(known) => known != prepared.0,
            None => self.issued <= Some(prepared.0),
        })
    }

    pub(crate) fn is_for(&self, shoot: &Shoot) -> bool {
        self.shoot_uid.as_ref() == Some(&shoot.metadata.uid)
    }

    pub(crate) fn is_for_other_than(&self, shoot: &Shoot) -> bool {
        self.shoot_uid.as_ref().is_some_and(|uid| *uid != shoot.metadata.uid)
    }

    pub(crate) fn stale_endpoint(&self, shoot: &Shoot) -> Option<Diagnosis> {
        let stored = self.endpoint.as_deref()?;
        let advertised = shoot.api_endpoints().next()?;
        if shoot.api_endpoints().any(|url| same_url(url, stored)) {
            return None;
        }
        let summary = format!(
            "The stored kubeconfig points at {stored}, but the cluster is now at {advertised}."
        );
        let diagnosis = Diagnosis::new(Cause::EndpointStale, "kubeconfig-endpoint", summary);
        Some(
            diagnosis
                .retried_for(Owner::Platform)
                .with_remedy("Trellis replaces it. Copies of it must be fetched again."),
        )
    }
}

/// A kubeconfig that Gardener has just issued.
pub struct Granted {
    pub kubeconfig: Vec<u8>,
    pub endpoint: String,
    pub issued: Timestamp,
    /// Gardener may grant less than was asked for.
    pub expires: Timestamp,
}

impl Granted {
    /// The Secret with this kubeconfig in it. Of a `live` one, nothing else is changed.
    pub fn into_secret(
        self,
        cluster: &GardenerCluster,
        shoot: &Shoot,
        live: Option<Secret>,
    ) -> Secret {
        let target = &cluster.spec.kubeconfig.secret;
        let mut secret = live.unwrap_or_else(|| {
            let mut labels = cluster.labels().clone();
            labels.insert(label::MANAGED_BY.to_owned(), label::MANAGER.to_owned());
            labels.insert(label::CLUSTER_NAME.to_owned(), cluster.name_any());
            let metadata = ObjectMeta {
                name: Some(target.name.clone()),
                namespace: cluster.namespace(),
                labels: Some(labels),
                ..ObjectMeta::default()
            };
            Secret { metadata, type_: Some("Opaque".to_owned()), ..Secret::default() }
        });
        // An address that the Shoot does not advertise would count as stale, and be renewed without end.
        let advertised = shoot.api_endpoints().find(|url| same_url(url, &self.endpoint));
        let endpoint =
            advertised.or_else(|| shoot.api_endpoints().next()).unwrap_or(&self.endpoint);
        let annotations = [
            (kubeconfig::LAST_SYNC, whole_seconds(self.issued).to_string()),
            (kubeconfig::EXPIRES_AT, whole_seconds(self.expires).to_string()),
            (kubeconfig::ENDPOINT, endpoint.to_owned()),
            (kubeconfig::SHOOT_UID, shoot.metadata.uid.clone()),
            (kubeconfig::DATA_KEY, target.key.clone()),
        ];
        secret.annotations_mut().extend(annotations.map(|(key, value)| (key.to_owned(), value)));
        if let Some(prepared) = shoot.authority_prepared_at() {
            secret
                .annotations_mut()
                .insert(kubeconfig::AUTHORITY.to_owned(), prepared.0.to_string());
        }
        secret.data.get_or_insert_default().insert(target.key.clone(), ByteString(self.kubeconfig));
        secret
    }
}

fn same_url(a: &str, b: &str) -> bool {
    a.trim_end_matches('/') == b.trim_end_matches('/')
}
