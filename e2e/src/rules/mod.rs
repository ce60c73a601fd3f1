//! The rules that every status must follow, whichever test produced it.

#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;
use trellis_sandbox::Json;

use crate::Status;

const CONDITIONS: &str = "status.conditions";

fn pattern(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

static TYPE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([a-z0-9.-]+/)?[A-Z][A-Za-z0-9]*$"));
static REASON: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$"));
static TIME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}Z$"));

/// The rules that a Runtime's status breaks, as it was just written over that of `before`.
pub fn broken_rules(runtime: &Value, before: Option<&Value>) -> Vec<&'static str> {
    let rules = if runtime.items(CONDITIONS).is_empty() {
        let unjudged =
            runtime.at("status.observedGeneration").as_i64().is_none_or(|observed| observed < 0);
        let default = unjudged && matches!(runtime.state(), "" | "Pending");
        vec![("a status without conditions is the default one", default)]
    } else {
        [form(runtime), generations(runtime), verdicts(runtime)].concat()
    };
    let rules =
        rules.into_iter().chain(before.into_iter().flat_map(|before| succession(runtime, before)));
    rules.filter(|(_, holds)| !holds).map(|(rule, _)| rule).collect()
}

type Rules = Vec<(&'static str, bool)>;

fn form(runtime: &Value) -> Rules {
    let conditions = runtime.items(CONDITIONS);
    let each = |field: &str, limit: usize, holds: &dyn Fn(&str) -> bool| {
        let mut values = conditions.iter().map(|condition| condition[field].as_str());
        values.all(|value| value.is_some_and(|value| value.len() <= limit && holds(value)))
    };
    let types: HashSet<_> = conditions.iter().map(|condition| condition.text("type")).collect();
    vec![
        (
            "the state is one of four",
            matches!(runtime.state(), "Pending" | "Ready" | "Failed" | "Terminating"),
        ),
        ("there are at most 32 conditions", conditions.len() <= 32),
        ("there are at most 5 diagnoses", runtime.items("status.diagnoses").len() <= 5),
        ("no condition type appears twice", types.len() == conditions.len()),
        ("a type is CamelCase", each("type", 316, &|kind| TYPE.is_match(kind))),
        (
            "a status is True, False or Unknown",
            each("status", 7, &|status| matches!(status, "True" | "False" | "Unknown")),
        ),
        ("a reason is one word", each("reason", 1024, &|reason| REASON.is_match(reason))),
        ("a message is at most 32768 bytes", each("message", 32768, &|_| true)),
        (
            "a transition time is in whole seconds",
            each("lastTransitionTime", 20, &|time| TIME.is_match(time)),
        ),
        (
            "Ready and Healthy are always written",
            types.contains("Ready") && types.contains("Healthy"),
        ),
    ]
}

fn generations(runtime: &Value) -> Rules {
    let generation = runtime.number("metadata.generation");
    let conditions = runtime.items(CONDITIONS).iter();
    let mut observed: Vec<_> =
        conditions.map(|condition| condition["observedGeneration"].as_i64()).collect();
    // KIM's CRD prunes this one.
    observed.extend(runtime.at("status.observedGeneration").as_i64().map(Some));
    vec![
        ("every condition has an observedGeneration", observed.iter().all(Option::is_some)),
        (
            "an observed generation has existed",
            observed.iter().flatten().all(|observed| (0..=generation).contains(observed)),
        ),
        (
            "Ready=True speaks of the present generation throughout",
            runtime.verdict("Ready").0 != "True"
                || observed.iter().flatten().all(|one| *one == generation),
        ),
    ]
}

fn verdicts(runtime: &Value) -> Rules {
    let [ready, healthy, reconciling, stalled] =
        ["Ready", "Healthy", "Reconciling", "Stalled"].map(|kind| runtime.verdict(kind).0);
    let state = runtime.state();
    let pruned = !runtime.has("status.observedGeneration");
    vec![
        (
            "Reconciling and Stalled are present only while True",
            [reconciling, stalled].iter().all(|status| matches!(*status, "" | "True")),
        ),
        (
            "Reconciling and Stalled never stand together",
            reconciling.is_empty() || stalled.is_empty(),
        ),
        (
            "neither Reconciling nor Stalled stands beside Ready=True",
            ready != "True" || (reconciling.is_empty() && stalled.is_empty()),
        ),
        (
            "Ready is True exactly when the state is Ready and Healthy is not False, unless it is Stalled",
            !stalled.is_empty() && ready == "False"
                || (ready == "True") == (state == "Ready" && healthy != "False"),
        ),
        ("a Failed Runtime is Stalled", state != "Failed" || !stalled.is_empty()),
        (
            "a Failed Runtime has a diagnosis",
            state != "Failed" || pruned || !runtime.cause().is_empty(),
        ),
        (
            "only a deleted Runtime is Terminating",
            state != "Terminating" || runtime.has("metadata.deletionTimestamp"),
        ),
    ]
}

fn succession(runtime: &Value, before: &Value) -> Rules {
    fn shared<'a>(one: &'a Value, other: &Value) -> Vec<&'a str> {
        let types = one.items(CONDITIONS).iter().map(|condition| condition.text("type"));
        types.filter(|kind| !other.condition(kind).is_null()).collect()
    }
    let kept = shared(runtime, before);
    let moves_only_on_flips = kept.iter().all(|kind| {
        let [now, then] = [runtime, before].map(|version| version.condition(kind));
        now["status"] != then["status"] || now["lastTransitionTime"] == then["lastTransitionTime"]
    });
    let [now, then] =
        [runtime, before].map(|version| version.at("status.observedGeneration").as_i64());
    vec![
        ("a transition time moves only when the status flips", moves_only_on_flips),
        ("conditions keep their order", kept == shared(before, runtime)),
        ("observedGeneration never goes back", now.zip(then).is_none_or(|(now, then)| now >= then)),
    ]
}
