//! A Shoot held against the seed that it is on, or is being bound to.

use super::networks::{overlap, range};
use super::review::{Review, lookup};
use crate::gardener::shoot::CORE;
use crate::status::Faults;
use crate::{Api, ApiError, Json};

/// What the tunnel between seed and cluster maps other networks to.
const RESERVED: [(&str, &str); 5] = [
    ("240.0.0.0/8", "kube-apiserver"),
    ("241.0.0.0/8", "seed pod network"),
    ("242.0.0.0/8", "shoot node network"),
    ("243.0.0.0/8", "shoot service network"),
    ("244.0.0.0/8", "shoot pod network"),
];

pub(super) async fn check(
    api: &Api,
    review: Review<'_>,
    faults: &mut Faults,
) -> Result<(), ApiError> {
    let (shoot, name) = (review.new, review.new.text("spec.seedName"));
    let paths = ["spec.seedName", "spec.seedSelector", "spec.accessRestrictions"];
    if name.is_empty() || !paths.iter().any(|path| review.changed(path)) {
        return Ok(());
    }
    let missing = || review.forbidden(format!("seed.core.gardener.cloud {name:?} not found"));
    let seed = lookup(api, &format!("{CORE}/seeds/{name}")).await?.ok_or_else(missing)?;

    let labels = shoot.at("spec.seedSelector.matchLabels");
    let mut selected = labels.as_object().into_iter().flatten();
    if selected.any(|(key, value)| seed.at("metadata.labels")[key] != *value) {
        let selector = format!(r#"{{"matchLabels":{labels},"ProviderTypes":null}}"#);
        let detail = format!(
            "cannot change seedSelector to not match the labels of the already selected seed {name:?}"
        );
        faults.invalid_struct("spec.seedSelector", &selector, &detail);
    }
    for (index, restriction) in shoot.items("spec.accessRestrictions").iter().enumerate() {
        let restriction = restriction.text("name");
        if seed.entry("spec.accessRestrictions", "name", restriction).is_none() {
            let detail = format!("access restriction {restriction:?} is not supported by the seed");
            faults.forbidden(&format!("spec.accessRestrictions[{index}]"), &detail);
        }
    }
    for network in
        ["node", "service", "pod"].into_iter().filter(|_| review.changed("spec.seedName"))
    {
        let Some(range) = range(shoot, &format!("{network}s")) else { continue };
        for (reserved, what) in RESERVED {
            if reserved.parse().is_ok_and(|reserved| overlap(range, reserved)) {
                let detail = format!(
                    "{network} network intersects with reserved {what} mapping range ({reserved})"
                );
                faults.invalid(&format!("spec.networking.{network}s"), range.to_string(), &detail);
            }
        }
    }
    Ok(())
}
