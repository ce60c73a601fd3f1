//! Holds a manifest against the CRD's schema, as the API server would.
//!
//! Each fault is mended as well as reported, so that the checks of meaning can still run and a
//! manifest shows all of its faults at once.

use std::collections::HashSet;
use std::sync::LazyLock;

use kube::{CustomResourceExt, Resource};
use serde_json::{Map, Value, json};
use trellis_api::{Cause, Diagnosis, Owner, Runtime};

use super::tree::{Entry, Node, Shape, Span};

/// What the API server sets, and so no part of what a manifest asks for.
const SERVER_METADATA: [&str; 9] = [
    "creationTimestamp",
    "deletionGracePeriodSeconds",
    "deletionTimestamp",
    "finalizers",
    "generation",
    "managedFields",
    "resourceVersion",
    "selfLink",
    "uid",
];

pub(super) static RUNTIME: LazyLock<Value> = LazyLock::new(of::<Runtime>);

/// The schema of a whole manifest of this kind.
pub(super) fn of<K: CustomResourceExt + Resource<DynamicType = ()>>() -> Value {
    let text = json!({"type": "string"});
    let texts = json!({"type": "object", "additionalProperties": text});
    let mut metadata = json!({
        "name": text, "namespace": text, "labels": texts, "annotations": texts,
        "generateName": text, "ownerReferences": {"ignored": true},
    });
    for key in SERVER_METADATA {
        metadata[key] = json!({"ignored": true});
    }
    let crd = json!(K::crd());
    json!({
        "type": "object",
        "required": ["apiVersion", "kind", "metadata"],
        "properties": {
            "apiVersion": {"type": "string", "enum": [K::api_version(&())]},
            "kind": {"type": "string", "enum": [K::kind(&())]},
            "metadata": {"type": "object", "required": ["name"], "properties": metadata},
            "spec": crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"],
            "status": {"ignored": true},
        },
    })
}

pub(super) struct Finding {
    pub(super) diagnosis: Diagnosis,
    pub(super) span: Span,
    /// The value is a stand-in, so that whatever else is found in it means nothing.
    pub(super) replaced: bool,
}

/// The mended object and its faults. Misspelt keys are put right in `root` too.
pub(super) fn check(root: &mut Node, text: &str, schema: &Value) -> (Value, Vec<Finding>) {
    let mut walk = Walk { text, schema, path: String::new(), findings: Vec::new() };
    let anchor = root.locate("");
    (walk.node(root, schema, &anchor), walk.findings)
}

struct Walk<'a> {
    text: &'a str,
    /// Of the whole manifest.
    schema: &'a Value,
    path: String,
    findings: Vec<Finding>,
}

impl Walk<'_> {
    /// `anchor` is what to underline for the node as a whole: its key, if it has one.
    fn node(&mut self, node: &mut Node, schema: &Value, anchor: &Span) -> Value {
        let wanted = match schema["type"].as_str() {
            Some(wanted) => wanted,
            None if schema["x-kubernetes-int-or-string"] == true => "int-or-string",
            None => return node.to_value(),
        };
        match (&mut node.shape, wanted) {
            (Shape::Map(entries), "object") if schema.get("properties").is_some() => {
                self.fields(entries, schema, anchor)
            }
            (Shape::Map(entries), "object") => {
                let entries = entries.iter_mut().filter(|entry| !entry.value.is_null());
                let values = &schema["additionalProperties"];
                entries.map(|entry| (entry.key.clone(), self.entry(entry, values))).collect()
            }
            (Shape::List(items), "array") => {
                let item = |(index, item): (usize, &mut Node)| {
                    let anchor = item.locate("");
                    self.at(&format!("[{index}]"), |walk| {
                        walk.node(item, &schema["items"], &anchor)
                    })
                };
                items.iter_mut().enumerate().map(item).collect()
            }
            (Shape::Scalar(value), _) if !matches!(wanted, "object" | "array") => {
                let span = if node.span.is_empty() { anchor } else { &node.span };
                self.scalar(value, wanted, schema, span)
            }
            (Shape::Scalar(value), _) if !node.span.is_empty() => {
                self.mismatch(name_of_value(value), wanted, schema, &node.span)
            }
            (found, _) => self.mismatch(name_of_shape(found), wanted, schema, anchor),
        }
    }

    fn entry(&mut self, entry: &mut Entry, schema: &Value) -> Value {
        let Entry { key, key_span, value } = entry;
        self.under(key, |walk| walk.node(value, schema, key_span))
    }

    fn fields(&mut self, entries: &mut [Entry], schema: &Value, anchor: &Span) -> Value {
        let known = &schema["properties"];
        let written: HashSet<_> = entries.iter().map(|entry| entry.key.clone()).collect();
        let mut object = Map::new();
        for entry in entries {
            if known.get(&entry.key).is_none() && !self.mend_key(entry, known, &written) {
                continue;
            }
            if object.contains_key(&entry.key) {
                let summary = format!("The field {:?} is given twice.", entry.key);
                let fault = fault("duplicate-field", summary, "Keep one of the two.");
                self.under(&entry.key, |walk| walk.report(fault, &entry.key_span, false));
            }
            if !entry.value.is_null() && known[&entry.key]["ignored"] != true {
                object.insert(entry.key.clone(), self.entry(entry, &known[&entry.key]));
            }
        }
        for key in texts(&schema["required"]) {
            if !object.contains_key(key) {
                let remedy = match texts(&known[key]["enum"]).collect::<Vec<_>>()[..] {
                    [] => format!("Add {key}."),
                    [only] => format!("Add `{key}: {only}`."),
                    ref choices => format!("Add {key}: one of {}.", choices.join(", ")),
                };
                let fault =
                    fault("missing-field", format!("The field {key:?} is missing."), remedy);
                self.under(key, |walk| walk.report(fault, anchor, true));
                object.insert(key.to_owned(), stand_in(&known[key]));
            }
        }
        object.into()
    }

    /// Reports an unknown key, and renames it if it is a near miss for one that is not written.
    fn mend_key(&mut self, entry: &mut Entry, known: &Value, written: &HashSet<String>) -> bool {
        let keys = known.as_object().into_iter().flat_map(Map::keys);
        let meant =
            nearest(&entry.key, keys.filter(|key| !written.contains(*key)).map(|key| &**key));
        let remedy = match (meant, home_of(&entry.key, &self.path, self.schema)) {
            (Some(meant), _) => format!("Rename it to {meant:?}."),
            (None, Some(home)) => format!("Move it under {home}, or remove it."),
            (None, None) => {
                format!(
                    "Remove it. `kubectl explain {}` lists the fields.",
                    explain(&self.path, self.schema)
                )
            }
        };
        let fault = fault("unknown-field", format!("There is no field {:?}.", entry.key), remedy);
        self.under(&entry.key, |walk| walk.report(fault, &entry.key_span, false));
        meant.map(|meant| meant.clone_into(&mut entry.key)).is_some()
    }

    fn scalar(&mut self, value: &Value, wanted: &str, schema: &Value, span: &Span) -> Value {
        let written = self.text.get(span.clone()).unwrap_or_default();
        let bits = if schema["format"] == "int32" { i32::BITS } else { i64::BITS };
        let fits = |whole: i64| bits == i64::BITS || i32::try_from(whole).is_ok();
        match (value, wanted) {
            (Value::String(text), "string") => self.choice(text, schema, span),
            (Value::Number(number), "integer" | "int-or-string")
                if number.as_i64().is_some_and(fits) =>
            {
                value.clone()
            }
            (Value::String(_), "int-or-string")
            | (Value::Number(_), "number")
            | (Value::Bool(_), "boolean") => value.clone(),
            (Value::Number(_) | Value::Bool(_), "string" | "int-or-string") => {
                let read = value.to_string();
                let meaning = if read == written { name_of_value(value) } else { &read };
                let summary =
                    format!("Without quotes, {written} is read as {meaning}, not as text.");
                let remedy = format!("Write it as \"{written}\".");
                self.report(fault("unquoted-text", summary, remedy), span, false);
                written.into()
            }
            (Value::String(text), _) => match serde_json::from_str::<Value>(text) {
                Ok(meant) if is_a(&meant, wanted) && meant.as_i64().is_none_or(fits) => {
                    let summary = format!("In quotes, {text} is text and not {}.", name_of(wanted));
                    let remedy = format!("Write it as {text}, without quotes.");
                    self.report(fault("quoted-value", summary, remedy), span, false);
                    meant
                }
                _ => self.mismatch("text", wanted, schema, span),
            },
            (Value::Number(number), "integer")
                if number.as_f64().is_some_and(|n| n.abs() > 1e9) =>
            {
                self.mismatch("a number that is too large", wanted, schema, span)
            }
            _ => self.mismatch(name_of_value(value), wanted, schema, span),
        }
    }

    fn choice(&mut self, text: &str, schema: &Value, span: &Span) -> Value {
        let choices: Vec<_> = texts(&schema["enum"]).collect();
        if choices.is_empty() || choices.contains(&text) {
            return text.into();
        }
        let meant = nearest(text, choices.iter().copied()).or(match choices[..] {
            [only] => Some(only),
            _ => None,
        });
        let remedy = match meant {
            Some(meant) => format!("Set it to {meant:?}."),
            None => format!("Use one of {}.", choices.join(", ")),
        };
        let fault = fault("unknown-value", format!("{text:?} is not a known value."), remedy);
        self.report(fault, span, meant.is_none());
        meant.unwrap_or(text).into()
    }

    fn mismatch(&mut self, found: &str, wanted: &str, schema: &Value, span: &Span) -> Value {
        let summary = format!("This is {found}, where {} belongs.", name_of(wanted));
        let remedy = match wanted {
            "array" => "Start each item with \"- \", even if there is only one.".to_owned(),
            _ => {
                format!(
                    "Write {}; see `kubectl explain {}`.",
                    name_of(wanted),
                    explain(&self.path, self.schema)
                )
            }
        };
        self.report(fault("wrong-type", summary, remedy), span, true);
        stand_in(schema)
    }

    fn under<T>(&mut self, key: &str, visit: impl FnOnce(&mut Self) -> T) -> T {
        let dot = if self.path.is_empty() { "" } else { "." };
        self.at(&format!("{dot}{key}"), visit)
    }

    fn at<T>(&mut self, step: &str, visit: impl FnOnce(&mut Self) -> T) -> T {
        let length = self.path.len();
        self.path.push_str(step);
        let outcome = visit(self);
        self.path.truncate(length);
        outcome
    }

    fn report(&mut self, diagnosis: Diagnosis, span: &Span, replaced: bool) {
        let diagnosis = diagnosis.at(&self.path);
        self.findings.push(Finding { diagnosis, span: span.clone(), replaced });
    }
}

pub(super) fn fault(rule: &str, summary: String, remedy: impl Into<String>) -> Diagnosis {
    let summary = trellis_diagnose::sanitize(&summary, 300);
    let remedy = trellis_diagnose::sanitize(&remedy.into(), 300);
    let diagnosis = Diagnosis::new(Cause::InvalidSpec, format!("manifest-{rule}"), summary);
    diagnosis.needs_action_by(Owner::User).with_remedy(remedy)
}

/// The emptiest value that `schema` accepts.
fn stand_in(schema: &Value) -> Value {
    match schema["type"].as_str() {
        Some("object") => {
            let field = |key: &str| (key.to_owned(), stand_in(&schema["properties"][key]));
            texts(&schema["required"]).map(field).collect()
        }
        Some("array") => json!([]),
        Some("string") => json!(""),
        Some("boolean") => json!(false),
        _ => json!(0),
    }
}

/// The candidate that `word` is a slip of the pen for, if any.
fn nearest<'a>(word: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let plain = |word: &str| word.to_lowercase().replace(['_', '-'], "");
    let word = Some(plain(word)).filter(|word| word.len() <= 100)?;
    let distance = |candidate: &str| {
        let candidate = plain(candidate);
        // `min` for `minimum` is no slip, but is just as plain to see.
        let shortened = word.len() >= 3 && candidate.starts_with(&word);
        if shortened && candidate != word { 1 } else { strsim::osa_distance(&word, &candidate) }
    };
    let scored = candidates.map(|candidate| (distance(candidate), candidate.len(), candidate));
    let (distance, _, candidate) = scored.min()?;
    (distance <= (word.len() / 4).clamp(1, 3)).then_some(candidate)
}

/// Where, close to `path`, the schema has a field `key`: the usual result of a wrong indent.
fn home_of(key: &str, path: &str, schema: &Value) -> Option<String> {
    fn search(schema: &Value, key: &str, here: &mut Vec<String>, homes: &mut Vec<Vec<String>>) {
        let schema = schema.get("items").unwrap_or(schema);
        for (name, child) in schema["properties"].as_object().into_iter().flatten() {
            if name == key && !here.is_empty() {
                homes.push(here.clone());
            }
            here.push(name.clone());
            search(child, key, here, homes);
            here.pop();
        }
    }

    let mut homes = Vec::new();
    search(schema, key, &mut Vec::new(), &mut homes);
    let steps: Vec<_> = field_names(path).collect();
    let distance = |home: &Vec<String>| {
        let shared = home.iter().zip(&steps).take_while(|(ours, theirs)| ours == theirs).count();
        home.len() + steps.len() - 2 * shared
    };
    homes
        .into_iter()
        .filter(|home| distance(home) <= 2)
        .min_by_key(distance)
        .map(|home| home.join("."))
}

fn field_names(path: &str) -> impl Iterator<Item = &str> {
    path.split('.').filter_map(|step| step.split('[').next()).filter(|name| !name.is_empty())
}

/// A path as `kubectl explain` takes it.
fn explain(path: &str, schema: &Value) -> String {
    let kind = texts(&schema["properties"]["kind"]["enum"]).collect::<String>().to_lowercase();
    crate::output::quote(&field_names(path).fold(kind, |all, name| all + "." + name))
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

fn is_a(value: &Value, wanted: &str) -> bool {
    match wanted {
        "integer" => value.is_i64(),
        "number" => value.is_number(),
        _ => value.is_boolean(),
    }
}

fn name_of(wanted: &str) -> &'static str {
    match wanted {
        "object" => "a set of fields",
        "array" => "a list",
        "string" => "text",
        "integer" => "a whole number",
        "number" => "a number",
        "boolean" => "true or false",
        _ => "a whole number or text",
    }
}

fn name_of_shape(shape: &Shape) -> &'static str {
    match shape {
        Shape::Scalar(value) => name_of_value(value),
        Shape::List(_) => name_of("array"),
        Shape::Map(_) => name_of("object"),
    }
}

fn name_of_value(value: &Value) -> &'static str {
    match value {
        Value::Null => "empty",
        Value::Bool(_) => "a boolean",
        Value::Number(number) if number.is_f64() => "a fraction",
        Value::Number(_) => "a number",
        _ => "text",
    }
}
