//! What prevents the adoption of a cluster that Trellis did not create.

use serde_json::Value;
use trellis_api::Runtime;

use crate::context::Context;
use crate::extension::{ACL, REGISTRY_CACHE, is_enabled};
use crate::findings::{Findings, quote};
use crate::identity::Identity;
use crate::input::RenderInput;
use crate::json::Json;
use crate::{change, check, render};

/// Why a Shoot without a runtime id may not be adopted without consent, one line each.
pub fn adoption_differences(
    runtime: &Runtime,
    identity: &Identity,
    live: &Value,
    cx: &Context,
) -> Vec<String> {
    let input = RenderInput::new(runtime, identity, Some(live), cx);
    if let Some(fault) = check::empty_or_oversized(&input) {
        return vec![fault.message()];
    }
    let wanted = &*input.wanted.secret_binding_name;
    let binding = (live.text("spec.credentialsBindingName"))
        .map(|name| if render::is_migrated_from(name, wanted) { wanted } else { name })
        .or(live.text("spec.secretBindingName"));
    let basics = [
        ("provider.type".to_owned(), runtime.provider(), live.text("spec.provider.type")),
        ("region".to_owned(), runtime.region(), live.text("spec.region")),
        ("secretBindingName".to_owned(), wanted, binding),
    ];
    let networks = input.networks().into_iter().filter_map(|(key, wanted)| {
        Some((format!("networking.{key}"), wanted?, live.at("spec.networking").text(key)))
    });
    let mismatches =
        basics.into_iter().chain(networks).filter(|(_, wanted, live)| Some(*wanted) != *live);
    let mismatches = mismatches.map(|(field, wanted, live)| {
        let live = live.map_or_else(|| "none".to_owned(), quote);
        format!("spec.shoot.{field}: the Runtime has {}, the Shoot {live}", quote(wanted))
    });

    let (merged, _) = render::shoot(&input, &mut Findings::default());
    // An ACL that someone else wrote is all that may stand between the cluster and the internet.
    let guarded = is_enabled(live, ACL);
    // A cache takes its volume with it.
    let cached = is_enabled(live, REGISTRY_CACHE);
    let costly = change::between(live, &merged).into_iter().filter(|change| {
        change.impact.costs_nodes()
            || (guarded && change.path.starts_with("spec.extensions[acl]"))
            || (cached && change.path.starts_with("spec.extensions[registry-cache]"))
    });
    mismatches.chain(costly.map(|change| change.to_string())).collect()
}

/// The features of KIM that this Runtime or its Shoot uses and that need a flag.
pub fn missing_features(runtime: &Runtime, live: Option<&Value>) -> Vec<&'static str> {
    let (spec, live) = (&runtime.spec, live.unwrap_or(&Value::Null));
    let features = [(
        "dedicated audit log",
        spec.audit_log_access_enabled == Some(true) || render::has_dedicated_log(live),
    )];
    features.into_iter().filter_map(|(name, used)| used.then_some(name)).collect()
}
