//! Where offline checks and the API server alone may rightly differ.

use trellis_e2e::*;

/// Trellis's rules that refuse what the API server accepts, each with what fails later.
const SOUND_REFUSALS: [(&str, &str); 1] = [("no-seed-in-region", "the scheduler finds no seed")];

/// Gardener's refusals that no file on a user's machine foretells, by their words.
const NEED_A_SERVER: [(&str, &str); 7] = [
    ("binding.core.gardener.cloud", "which SecretBindings the project has"),
    ("binding.security.gardener.cloud", "which CredentialsBindings the project has"),
    ("must match provider type of referenced", "which provider a binding is for"),
    ("is not allowed to read", "the caller's rights"),
    ("uses non-registered networking type", "which network plugins the landscape has"),
    (".featureGates.", "which kubelet gates this release of Gardener knows"),
    ("`InPlaceNodeUpdates` feature gate is disabled", "the landscape's feature gates"),
];

pub(super) fn is_sound(diagnosis: &Value) -> bool {
    SOUND_REFUSALS.iter().any(|(rule, _)| diagnosis["rule"] == *rule)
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
