//! Where offline checks and the API server alone may rightly differ.

use trellis_e2e::*;

/// What Trellis refuses although the API server accepts it: the rule, a part of the field's path
/// if the rule is sound only there, and what would fail later.
const SOUND_REFUSALS: &[(&str, &str, &str)] = &[
    ("no-seed-in-region", "", "the scheduler finds no seed"),
    ("range-reserved", "", "the API server refuses to bind the Shoot to any seed"),
    ("range-syntax", "allowedCIDRs", "the ACL extension's webhook refuses it"),
    ("issuer-not-https", "", "the webhook for authentication ConfigMaps refuses it"),
    ("issuer-url-syntax", "", "the webhook for authentication ConfigMaps refuses it"),
    ("issuer-incomplete", "", "the webhook for authentication ConfigMaps refuses it"),
    ("zones-missing", "", "the provider's webhook refuses it"),
    ("nodes-range-size", "", "the provider's subnets cannot be cut from it"),
    ("inode-signal-syntax", "", "the kubelet does not start"),
    ("volume-type-required", "", "Alicloud's webhook refuses it"),
    ("volume-always-encrypted", "", "Azure's webhook refuses it"),
    ("max-pods-too-low", "", "no pod runs on such a node"),
    ("subnet-too-small", "", "AWS refuses the subnet"),
    ("no-room-for-zone", "", "the provider needs a subnet for the zone"),
    ("machine-type-not-in-zone", "", "the cloud has no such machine in the new zone"),
    ("control-plane-zone-unused", "", "GCP's webhook refuses it"),
    ("field-immutable", "networking.nodes", "the provider's webhook refuses it"),
];

/// Gardener's refusals that no file on a user's machine foretells, by their words.
const NEED_A_SERVER: [(&str, &str); 6] = [
    ("binding.core.gardener.cloud", "which SecretBindings the project has"),
    ("binding.security.gardener.cloud", "which CredentialsBindings the project has"),
    ("must match provider type of referenced", "which provider a binding is for"),
    ("is not allowed to read", "the caller's rights"),
    ("uses non-registered networking type", "which network plugins the landscape has"),
    ("`InPlaceNodeUpdates` feature gate is disabled", "the landscape's feature gates"),
];

pub(super) fn is_sound(diagnosis: &Value) -> bool {
    let listed = |(rule, field, _): &(&str, &str, &str)| {
        diagnosis["rule"] == *rule && diagnosis.text("field").contains(field)
    };
    SOUND_REFUSALS.iter().any(listed)
}

/// Whether every fault in a refusal is of that kind.
pub(super) fn needs_a_server(refusal: &Answer) -> bool {
    let listed = |text: &str| NEED_A_SERVER.iter().any(|(words, _)| text.contains(words));
    match refusal.body.items("details.causes") {
        [] => listed(refusal.body.text("message")),
        causes => causes
            .iter()
            .all(|cause| listed(&format!("{}: {}", cause.text("field"), cause.text("message")))),
    }
}
