//! Versions, and what a cloud profile says of them.

use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

use crate::Json;

/// The numbers of a version, which compare in order. Empty if it is no version.
pub(super) fn numbers(version: &str) -> Vec<u64> {
    version
        .trim_start_matches('v')
        .split('.')
        .map(str::parse)
        .collect::<Result<_, _>>()
        .unwrap_or_default()
}

/// 0 if it is no version.
pub(super) fn minor(version: &str) -> u64 {
    numbers(version).get(1).copied().unwrap_or_default()
}

pub(super) fn is_partial(version: &str) -> bool {
    version.is_empty() || (!version.starts_with('v') && matches!(numbers(version).len(), 1 | 2))
}

pub(super) fn classification(offer: &Value) -> &str {
    let expiry = offer.text("expirationDate").parse::<Timestamp>();
    match offer.text("classification") {
        _ if expiry.is_ok_and(|expiry| expiry < Timestamp::now()) => "expired",
        "" => "supported",
        classification => classification,
    }
}

/// The highest version of this classification that begins with `partial`.
pub(super) fn highest<'a>(
    offers: impl Iterator<Item = &'a Value>,
    partial: &str,
    wanted: &str,
) -> Option<&'a str> {
    let offers = offers.filter(|offer| classification(offer) == wanted);
    let versions = offers.map(|offer| offer.text("version"));
    versions
        .filter(|version| numbers(version).starts_with(&numbers(partial)))
        .max_by_key(|version| numbers(version))
}
