//! The `Warning` headers about deprecated fields.

use serde_json::Value;

use crate::Json;

const DEPRECATED: [(&str, &str); 3] = [
    (
        "spec.cloudProfileName",
        "you are setting the spec.cloudProfileName field. The field is deprecated and will be \
         forcefully set empty starting with Kubernetes 1.34. Use the new spec.cloudProfile.name \
         field instead.",
    ),
    (
        "spec.addons",
        "you are setting the spec.addons field. The field is deprecated and will be forbidden \
         starting with Kubernetes 1.35.",
    ),
    (
        "spec.secretBindingName",
        "spec.secretBindingName is deprecated and will be disallowed starting with Kubernetes 1.34. \
         For migration instructions, see: https://github.com/gardener/gardener/blob/master/docs/\
         usage/shoot-operations/secretbinding-to-credentialsbinding-migration.md",
    ),
];

/// Takes the Shoot as it was sent: what Gardener fills in itself earns no warning.
pub(super) fn of(shoot: &Value) -> Vec<String> {
    let fields = DEPRECATED.iter().filter(|(path, _)| shoot.has(path));
    let providers = shoot.items("spec.dns.providers").iter().enumerate();
    let providers =
        providers.filter(|(_, provider)| provider.has("secretName")).map(|(index, _)| {
            format!(
                "you are setting the spec.dns.providers[{index}].secretName field. The field is \
             deprecated and is forbidden to be set starting from Kubernetes 1.35. Use \
             spec.dns.providers[{index}].credentialsRef instead."
            )
        });
    fields.map(|(_, warning)| warning.to_string()).chain(providers).collect()
}
