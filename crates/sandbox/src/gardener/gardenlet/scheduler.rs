//! Finds a Shoot its seed.

use serde_json::Value;

use crate::gardener::garden::Garden;
use crate::gardener::shoot::{CORE, FINALIZER, is_deleting};
use crate::json::fill;
use crate::{ApiError, Json};

/// Gives `shoot` a seed and what comes with one. The inner error says why no seed fits.
pub(crate) async fn schedule(
    garden: &Garden,
    shoot: &mut Value,
) -> Result<Result<(), String>, ApiError> {
    if !shoot.has("spec.seedName") {
        let seeds = garden.api.list(&format!("{CORE}/seeds?resourceVersion=0")).await?;
        match choose(shoot, &seeds) {
            Ok(seed) => shoot.set("spec.seedName", seed.name()),
            Err(cause) => return Ok(Err(cause)),
        }
    }
    let domain = format!("{}.{}.shoot.example.com", shoot.name(), garden.project);
    fill(shoot.at_mut("spec.dns.domain"), domain.into());
    let label = format!("name.seed.gardener.cloud/{}", shoot.text("spec.seedName"));
    fill(shoot.at_mut("metadata.labels"), [(label, "true")].into_iter().collect());

    let mut finalizers = shoot.items("metadata.finalizers").to_vec();
    if !finalizers.contains(&FINALIZER.into()) {
        finalizers.push(FINALIZER.into());
    }
    shoot.set("metadata.finalizers", finalizers);
    Ok(Ok(()))
}

fn choose<'a>(shoot: &Value, seeds: &'a [Value]) -> Result<&'a Value, String> {
    let mut left: Vec<_> = seeds.iter().collect();
    let mut keep = |fits: &dyn Fn(&Value) -> bool, complaint: &str| {
        let complaint = complaint.replace("{n}", &left.len().to_string());
        left.retain(|seed| fits(seed));
        if left.is_empty() { Err(complaint) } else { Ok(()) }
    };

    keep(
        &is_usable,
        "none of the {n} seeds is valid for scheduling (not deleting, visible and ready)",
    )?;

    let labels: Vec<_> =
        shoot.at("spec.seedSelector.matchLabels").as_object().into_iter().flatten().collect();
    let selector =
        labels.iter().map(|(key, value)| format!("{key}={}", value.as_str().unwrap_or_default()));
    keep(
        &|seed| labels.iter().all(|(key, value)| seed.at("metadata.labels")[key] == **value),
        &format!(
            "none out of the {{n}} seeds has the matching labels required by seed selector of \
             'Shoot' (selector: '{}')",
            selector.collect::<Vec<_>>().join(",")
        ),
    )?;

    let provider = shoot.text("spec.provider.type");
    keep(
        &|seed| seed.at("spec.provider.type") == provider,
        &format!("none out of the {{n}} seeds has a matching provider for {provider:?}"),
    )?;

    let spread = shoot.at("spec.controlPlane.highAvailability.failureTolerance.type") == "zone";
    keep(
        &|seed| !spread || seed.items("spec.provider.zones").len() >= 3,
        "none of the {n} seeds has at least 3 zones for hosting a shoot control plane with failure \
         tolerance type 'zone'",
    )?;

    keep(
        &|seed| {
            covers((seed, "spec.accessRestrictions"), (shoot, "spec.accessRestrictions"), "name")
        },
        "none of the {n} seeds supports the access restrictions configured in the shoot specification",
    )?;

    let tolerated = left
        .iter()
        .filter(|seed| covers((shoot, "spec.tolerations"), (seed, "spec.taints"), "key"));
    let nearest =
        tolerated.min_by_key(|seed| seed.at("spec.provider.region") != shoot.at("spec.region"));
    nearest.copied().ok_or_else(|| {
        let reasons = left
            .iter()
            .map(|seed| format!("{} => shoot does not tolerate the seed's taints", seed.name()));
        let reasons = reasons.collect::<Vec<_>>().join(", ");
        format!(
            "0/{} seed cluster candidate(s) are eligible for scheduling: {{{reasons}}}",
            left.len()
        )
    })
}

fn is_usable(seed: &Value) -> bool {
    let ready = seed.entry("status.conditions", "type", "GardenletReady");
    !is_deleting(seed)
        && seed.at("spec.settings.scheduling.visible") != false
        && ready.is_some_and(|ready| ready["status"] == "True")
}

/// Whether one list has an entry for each of another's, matched by `key`.
fn covers((one, offered): (&Value, &str), (other, needed): (&Value, &str), key: &str) -> bool {
    other.items(needed).iter().all(|need| one.entry(offered, key, need.text(key)).is_some())
}
