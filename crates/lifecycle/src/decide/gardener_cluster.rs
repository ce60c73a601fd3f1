//! The GardenerCluster that is made for a Runtime.

use kube::ResourceExt;
use trellis_api::gardener::Shoot;
use trellis_api::keys::{kubeconfig, label};
use trellis_api::{
    GardenerCluster, GardenerClusterSpec, KubeconfigTarget, Runtime, SecretTarget, ShootName,
};
use trellis_shoot::Identity;

use crate::model::secret::secret_name;

const INHERITED_LABELS: [&str; 6] = [
    label::INSTANCE_ID,
    label::PLAN_ID,
    label::PLAN_NAME,
    label::GLOBAL_ACCOUNT_ID,
    label::SUBACCOUNT_ID,
    label::KYMA_NAME,
];

pub(super) fn new(runtime: &Runtime, identity: &Identity, shoot: &Shoot) -> GardenerCluster {
    let secret = SecretTarget {
        name: secret_name(&identity.runtime_id),
        namespace: runtime.namespace().unwrap_or_default(),
        key: "config".to_owned(),
    };
    let spec = GardenerClusterSpec {
        shoot: ShootName { name: identity.shoot.clone() },
        kubeconfig: KubeconfigTarget { secret },
    };
    let mut cluster = GardenerCluster::new(&identity.runtime_id, spec);
    cluster.metadata.namespace = runtime.namespace();

    let inherited =
        INHERITED_LABELS.map(|key| (key, runtime.labels().get(key).map(String::as_str)));
    let own = [
        (label::RUNTIME_ID, Some(&*identity.runtime_id)),
        (label::SHOOT_NAME, Some(&*identity.shoot)),
        (label::REGION, Some(runtime.region())),
        (label::PLATFORM_REGION, runtime.spec.shoot.platform_region.as_deref()),
        (label::MANAGED_BY, Some(label::MANAGER)),
        (label::INTERNAL, Some("true")),
    ];
    let labels = inherited.into_iter().chain(own);
    let labels = labels.filter_map(|(key, value)| Some((key.to_owned(), value?.to_owned())));
    cluster.labels_mut().extend(labels);
    if let Some(domain) = shoot.domain() {
        cluster.annotations_mut().insert(kubeconfig::DOMAIN.to_owned(), domain.to_owned());
    }
    cluster
}

pub(super) fn has_error(cluster: &GardenerCluster) -> bool {
    cluster.status.as_ref().is_some_and(|status| status.state.as_deref() == Some("Error"))
}
