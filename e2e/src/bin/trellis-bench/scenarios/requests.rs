//! Counting the requests that an operator made.

use std::collections::BTreeMap;

use trellis_e2e::Logged;

/// How many requests there are of each kind, such as `update runtimes/status`.
pub(super) fn count_by_kind<'a>(
    requests: impl IntoIterator<Item = &'a Logged>,
) -> BTreeMap<String, usize> {
    let mut kinds = BTreeMap::new();
    for request in requests {
        *kinds.entry(format!("{} {}", request.verb, request.resource)).or_default() += 1;
    }
    kinds
}

pub(super) fn describe<'a>(requests: impl IntoIterator<Item = &'a Logged>) -> String {
    let kinds = count_by_kind(requests).into_iter().map(|(kind, count)| format!("{count} {kind}"));
    kinds.collect::<Vec<_>>().join(", ")
}

pub(super) fn is_write(request: &Logged) -> bool {
    request.method != "GET"
}
