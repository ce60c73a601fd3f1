//! Reads a Kubernetes object by its structure, so that only what it reports as failing is diagnosed.

use kube::core::Status;
use serde::Deserialize;
use serde_json::Value;
use trellis_api::gardener::{OperationState, Shoot};
use trellis_api::{Cause, CauseGroup, Diagnosis, Retry, keys};

use crate::catalogue::Catalogue;
use crate::causes;
use crate::rank::{is_advice, rank};
use crate::record::{Condition, Level};
use crate::refusal::Refusal;
use crate::text::{
    MAX_EVIDENCE, MAX_REMEDY, MAX_SUMMARY, failure_word, innermost, own_identifier, sanitize,
};

const MAX_STATEMENTS: usize = 100;

/// The diagnoses of an object or a list of them. `None` if it is neither.
pub(super) fn diagnose(catalogue: &Catalogue, value: &Value) -> Option<Vec<Diagnosis>> {
    if let Some(items) = value.as_array().or(value["items"].as_array()) {
        let each = items.iter().map(|item| diagnose(catalogue, item));
        return Some(each.collect::<Option<Vec<_>>>()?.concat());
    }
    let (kind, status) = (text(value, "kind"), &value["status"]);
    let is_object = is_object(value);
    let diagnoses = match kind {
        "Status" => return refusal(catalogue, &Status::deserialize(value).ok()?),
        "Event" if is_object => return Some(event(catalogue, value)),
        "Shoot" => shoot(catalogue, &Shoot::deserialize(value).ok()?),
        "" if status["lastOperation"].is_object() && status["lastError"].is_null() => {
            shoot(catalogue, &Shoot::deserialize(value).ok()?)
        }
        "Runtime" if !list(status, "diagnoses").is_empty() => {
            list(status, "diagnoses").iter().map(stored).collect::<Option<_>>()?
        }
        "Node" if is_object => {
            rank([any_status(catalogue, status), taints(catalogue, value)].concat())
        }
        _ if is_object || status["conditions"].is_array() => any_status(catalogue, status),
        _ => return None,
    };
    Some(about(value, diagnoses))
}

pub(super) fn is_object(value: &Value) -> bool {
    !text(value, "kind").is_empty() && value["metadata"].is_object()
}

/// The items of a list, or the one object.
pub(super) fn items(value: &Value) -> &[Value] {
    let items = value.as_array().or(value["items"].as_array());
    items.map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn shoot(catalogue: &Catalogue, shoot: &Shoot) -> Vec<Diagnosis> {
    let mut diagnoses = catalogue.diagnose_shoot(shoot);
    if diagnoses.iter().all(is_advice) {
        diagnoses.splice(..0, passed_over(catalogue, shoot));
    }
    let gave_up =
        shoot.current_operation().is_some_and(|it| it.outcome() == OperationState::Failed);
    // A changed spec starts a new attempt. A raised quota or a mended credential does not.
    if let Some(leading) = diagnoses.first_mut()
        && gave_up
        && leading.retry == Retry::NeedsAction
        && leading.cause.group() != CauseGroup::Spec
    {
        let operation = keys::shoot::OPERATION;
        leading.remedy +=
            &format!(" Gardener has given up, so then annotate the Shoot with {operation}=retry.");
    }
    diagnoses
}

/// The operator can wait and see what becomes of an expired wait or a failing check. One snapshot
/// cannot, and must not pass for healthy.
fn passed_over(catalogue: &Catalogue, shoot: &Shoot) -> Vec<Diagnosis> {
    let operation = shoot.status.last_operation.as_ref();
    if let Some(operation) = operation.filter(|it| it.outcome() == OperationState::Error) {
        let error =
            shoot.status.last_errors.first().map_or(&operation.description, |it| &it.description);
        let summary = "Gardener's wait for a step has run out, and it tries again.";
        let slow = causes::diagnosis(Cause::NoProgress, "wait-expired", summary)
            .with_evidence(innermost(error));
        return catalogue.diagnose_text(error).into_iter().chain([slow]).collect();
    }
    let errors = shoot.status.last_errors.iter().filter(|_| operation.is_none());
    let failing =
        shoot.status.conditions.iter().filter(|it| it.status == "False" && !shoot.is_hibernated());
    let failing = failing.take(MAX_STATEMENTS).filter_map(|check| catalogue.diagnose_check(check));
    errors
        .take(MAX_STATEMENTS)
        .flat_map(|it| catalogue.diagnose_error(&it.description))
        .chain(failing)
        .collect()
}

/// Whether the value is, or lists, a Runtime that the operator has found no fault in.
pub(super) fn holds_undiagnosed_runtime(value: &Value) -> bool {
    match value.as_array().or(value["items"].as_array()) {
        Some(items) => items.iter().any(holds_undiagnosed_runtime),
        None => {
            let status = &value["status"];
            text(value, "kind") == "Runtime"
                && value["spec"]["shoot"].is_object()
                && list(status, "diagnoses").is_empty()
                && text(status, "state") != "Ready"
        }
    }
}

/// Puts the object's name before each summary.
fn about(object: &Value, mut diagnoses: Vec<Diagnosis>) -> Vec<Diagnosis> {
    let name = object["metadata"]["name"].as_str().or(object["name"].as_str());
    if let Some(name) = name {
        for diagnosis in &mut diagnoses {
            let summary = format!("{} {name}: {}", text(object, "kind"), diagnosis.summary);
            diagnosis.summary = sanitize(&summary, MAX_SUMMARY + 100);
        }
    }
    diagnoses
}

/// A diagnosis that the operator wrote. It comes from a file, so it is outside text again.
fn stored(value: &Value) -> Option<Diagnosis> {
    let mut diagnosis = Diagnosis::deserialize(value).ok()?;
    if !diagnosis.docs.starts_with("https://") {
        diagnosis.docs = diagnosis.cause.docs();
    }
    let Diagnosis { rule, field, summary, evidence, remedy, docs, team, .. } = &mut diagnosis;
    for text in [rule, summary, evidence, remedy, docs].into_iter().chain(field).chain(team) {
        *text = sanitize(text, MAX_EVIDENCE + MAX_REMEDY);
    }
    Some(diagnosis)
}

fn refusal(catalogue: &Catalogue, status: &Status) -> Option<Vec<Diagnosis>> {
    if status.is_success() {
        return Some(Vec::new());
    }
    let reading =
        status.message.contains("gardener.cloud").then(|| catalogue.read_refusal(status, "", &[]));
    Some(match reading {
        Some(Refusal::Definite(diagnoses)) => diagnoses,
        Some(Refusal::Passing(diagnosis)) if !status.is_not_found() => vec![diagnosis],
        _ => catalogue.diagnose_error(&status.message),
    })
}

fn event(catalogue: &Catalogue, event: &Value) -> Vec<Diagnosis> {
    if text(event, "type") != "Warning" {
        return Vec::new();
    }
    let said = format!(
        "Warning {} {}{}",
        text(event, "reason"),
        text(event, "message"),
        text(event, "note")
    );
    let subject = event.get("involvedObject").unwrap_or(&event["regarding"]);
    about(subject, catalogue.diagnose_error(&said))
}

/// Controllers report some of a node's troubles only in its spec. They are read as `describe` prints them.
fn taints(catalogue: &Catalogue, node: &Value) -> Vec<Diagnosis> {
    let taints = list(&node["spec"], "taints").iter().take(MAX_STATEMENTS);
    let said = taints.map(|it| format!("Taints: {}:{}", text(it, "key"), text(it, "effect")));
    said.flat_map(|it| catalogue.diagnose_text(&it)).collect()
}

/// Something that a status says, and that may be trouble.
struct Statement {
    text: String,
    /// Whether it is a failure even if no rule knows it.
    is_failure: bool,
}

/// The status of Cluster API's objects, Nodes, Pods and whatever else follows the conventions.
fn any_status(catalogue: &Catalogue, status: &Value) -> Vec<Diagnosis> {
    let mut statements = Vec::new();
    gather(status, false, &mut statements);

    let mut found: Vec<_> =
        statements.iter().flat_map(|it| catalogue.diagnose_text(&it.text)).collect();
    let failures = statements.iter().filter(|it| it.is_failure).map(|it| &it.text);
    if found.iter().all(|diagnosis| diagnosis.cause == Cause::Unclassified) {
        // A summary such as `Ready` often fails without a word, beside the condition that has them.
        let most_telling = failures
            .rev()
            .max_by_key(|text| (own_identifier(text.as_bytes()).is_some(), text.len()));
        found.extend(most_telling.map(|text| causes::unclassified(text)));
    } else {
        let own = failures.filter(|text| own_identifier(text.as_bytes()).is_some());
        found.extend(own.flat_map(|text| catalogue.diagnose_error(text)));
    }
    rank(found)
}

/// Collects what a part of a status says. Each kind of object has its own place for errors, so any
/// sentence counts, except in the places that are known to tell of health or of the past.
fn gather(part: &Value, is_failure: bool, statements: &mut Vec<Statement>) {
    let fields = match part {
        _ if statements.len() >= MAX_STATEMENTS => return,
        Value::String(text) if text.contains(' ') || (is_failure && !text.is_empty()) => {
            return statements.push(Statement { text: text.clone(), is_failure });
        }
        Value::Array(items) => {
            return items.iter().for_each(|it| gather(it, is_failure, statements));
        }
        Value::Object(fields) => fields,
        _ => return,
    };
    let states = ["phase", "state"].map(|key| text(part, key));
    let has_failed =
        is_failure || states.iter().any(|it| matches!(*it, "Failed" | "Error" | "Lost"));
    let pairs = [
        ("reason", "message", has_failed),
        ("failureReason", "failureMessage", true),
        ("errorReason", "errorMessage", true),
    ];
    for (reason, message, is_failure) in pairs {
        statements.extend(joined(part, reason, message).map(|text| Statement { text, is_failure }));
    }
    for (key, value) in fields {
        let items = list(part, key).iter().take(MAX_STATEMENTS);
        match key.as_str() {
            "conditions" => statements.extend(items.filter_map(condition)),
            "containerStatuses" | "initContainerStatuses" => {
                statements.extend(items.flat_map(container))
            }
            "history" | "codes" => {}
            "description" => gather(value, has_failed, statements),
            _ if pairs.iter().any(|(reason, message, _)| key == reason || key == message) => {}
            _ => gather(
                value,
                ["error", "Error", "Errors"].iter().any(|it| key.ends_with(it)),
                statements,
            ),
        }
    }
}

fn condition(condition: &Value) -> Option<Statement> {
    let (kind, reason) = (text(condition, "type"), text(condition, "reason"));
    // Unquoted, YAML makes a Boolean of it.
    let status = match &condition["status"] {
        Value::Bool(true) => "True",
        Value::Bool(false) => "False",
        // A paste often ends in the middle of a condition.
        other => other.as_str().unwrap_or_default(),
    };
    let severity = text(condition, "severity");
    let is_failure = match (Condition { type_: kind, status, severity, reason }).level() {
        Level::Healthy => return None,
        Level::Unstated => {
            failure_word(format!("{reason} {}", text(condition, "message")).as_bytes()).is_some()
        }
        level => level == Level::Error,
    };
    let said = joined(condition, "reason", "message").unwrap_or_default();
    Some(Statement { text: format!("{kind} {status} {said}"), is_failure })
}

fn container(container: &Value) -> impl Iterator<Item = Statement> {
    let is_ready = container["ready"] == true;
    let states = [
        &container["state"]["waiting"],
        &container["state"]["terminated"],
        &container["lastState"]["terminated"],
    ];
    states.into_iter().filter(move |state| !is_ready && state["exitCode"] != 0).filter_map(
        move |state| {
            let text = format!(
                "Container {}: Reason: {}",
                text(container, "name"),
                joined(state, "reason", "message")?
            );
            Some(Statement { text, is_failure: state["exitCode"].is_number() })
        },
    )
}

fn joined(value: &Value, reason: &str, message: &str) -> Option<String> {
    let parts: Vec<_> =
        [reason, message].iter().map(|key| text(value, key)).filter(|it| !it.is_empty()).collect();
    (!parts.is_empty()).then(|| parts.join(": "))
}

fn text<'a>(value: &'a Value, key: &str) -> &'a str {
    value[key].as_str().unwrap_or_default()
}

fn list<'a>(value: &'a Value, key: &str) -> &'a [Value] {
    value[key].as_array().map_or(&[], Vec::as_slice)
}
