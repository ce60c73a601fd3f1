//! A rollout's change in words.

use trellis_api::rollout::Change;

pub(super) fn describe(change: &Change) -> String {
    match (&change.kubernetes_version, &change.machine_image_version) {
        (Some(version), _) => format!("Kubernetes {version}"),
        (_, Some(version)) => format!("machine image {version}"),
        _ => "the operator's present configuration".to_owned(),
    }
}
