//! The bootstrapper's sources in the control plane.

use k8s_openapi::api::core::v1::ConfigMap;
use serde::Deserialize;
use serde_json::Value;
use trellis_lifecycle::Bootstrapper;

use super::manifests::Manifests;
use crate::clients::ControlPlaneClient;
use crate::request::{Failure, Kind, decode};
use crate::setup::copy;

const MANIFESTS_KEY: &str = "manifests.yaml";
const PULL_SECRET_TYPE: &str = "kubernetes.io/dockerconfigjson";

pub(crate) struct Sources {
    /// As each cluster should hold them.
    pub(super) copies: Vec<(Kind, Value)>,
    pub(super) manifests: Manifests,
}

pub(crate) enum Unusable {
    Request(Failure),
    /// What is wrong, and with which object.
    Source(String),
}

impl Sources {
    pub(crate) async fn read(
        names: &Bootstrapper,
        control_plane: &ControlPlaneClient,
    ) -> Result<Self, Unusable> {
        let copied = [
            (Kind::ConfigMap, Some(&names.config)),
            (Kind::Secret, names.pull_secret.as_ref()),
            (Kind::ClusterTrustBundle, names.trust_bundle.as_ref()),
        ];
        let mut copies = Vec::new();
        for (kind, copied) in copied {
            let Some(copied) = copied else { continue };
            let source = get(kind, &copied.source, control_plane).await?;
            if kind == Kind::Secret && source["type"] != PULL_SECRET_TYPE {
                let fault = format!("the Secret {} is not a {PULL_SECRET_TYPE}", copied.source);
                return Err(Unusable::Source(fault));
            }
            copies.push((kind, copy::of(&source, &copied.target)));
        }

        let config_map = get(Kind::ConfigMap, &names.manifests, control_plane).await?;
        let manifests = text(&config_map).and_then(|text| Manifests::parse(&text, names));
        let manifests = manifests.map_err(|fault| {
            Unusable::Source(format!(
                "{MANIFESTS_KEY} of the ConfigMap {} {fault}",
                names.manifests
            ))
        })?;
        Ok(Self { copies, manifests })
    }
}

async fn get(
    kind: Kind,
    name: &str,
    control_plane: &ControlPlaneClient,
) -> Result<Value, Unusable> {
    let fault = |fault| Err(Unusable::Source(format!("the {kind} {name} {fault}")));
    match control_plane.find(kind.get(name)).await {
        Ok(Some(body)) => decode(&body).map_err(Unusable::Request),
        Ok(None) => fault("does not exist"),
        Err(failure) if kind == Kind::ClusterTrustBundle && failure.code() == Some(404) => {
            fault("cannot be read, as certificates.k8s.io/v1beta1 is not served")
        }
        Err(failure) => Err(Unusable::Request(failure)),
    }
}

/// kubectl puts a file that is not UTF-8 into `binaryData`.
fn text(config_map: &Value) -> Result<String, String> {
    let ConfigMap { data, binary_data, .. } =
        ConfigMap::deserialize(config_map).unwrap_or_default();
    let bytes = (data.and_then(|mut data| data.remove(MANIFESTS_KEY)).map(String::into_bytes))
        .or_else(|| Some(binary_data?.remove(MANIFESTS_KEY)?.0));
    trellis_encoding::text(&bytes.ok_or("is missing")?).map_err(|_| "is not text".to_owned())
}
