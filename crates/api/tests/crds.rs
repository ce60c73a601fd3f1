//! The CRDs are current, and keep the contract that existing clients rely on.

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs};

use kube::CustomResourceExt;
use serde_json::{Map, Value, json};
use trellis_api::rollout::RuntimeRollout;
use trellis_api::{GardenerCluster, Runtime, RuntimeIncident};

/// KIM's fields: kind, path, type and presence.
const WIRE_FIELDS: &str = include_str!("fixtures/wire-fields.tsv");

fn crds() -> [Value; 2] {
    [json!(Runtime::crd()), json!(GardenerCluster::crd())]
}

fn root(crd: &Value) -> &Value {
    &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
}

struct Field {
    schema: Value,
    required: bool,
}

/// Every field of both CRDs, by kind and path.
fn fields() -> BTreeMap<String, Field> {
    fn walk(path: String, schema: &Value, required: bool, found: &mut BTreeMap<String, Field>) {
        let dot = if path.ends_with(' ') { "" } else { "." };
        for (name, child) in schema["properties"].as_object().into_iter().flatten() {
            let required = schema["required"].as_array().is_some_and(|r| r.contains(&json!(name)));
            walk(format!("{path}{dot}{name}"), child, required, found);
        }
        for (key, suffix) in [("items", "[]"), ("additionalProperties", ".*")] {
            if let Some(child) = schema.get(key) {
                walk(format!("{path}{suffix}"), child, false, found);
            }
        }
        found.insert(path, Field { schema: schema.clone(), required });
    }
    let mut found = BTreeMap::new();
    for crd in crds() {
        let kind = crd["spec"]["names"]["kind"].as_str().unwrap();
        walk(format!("{kind} "), root(&crd), false, &mut found);
    }
    found
}

fn wire_type(schema: &Value) -> &str {
    if schema["x-kubernetes-int-or-string"] == true {
        "int-or-string"
    } else if schema["x-kubernetes-preserve-unknown-fields"] == true {
        "raw"
    } else {
        schema["type"].as_str().unwrap()
    }
}

/// A value that sets every field of `schema`.
fn example(schema: &Value) -> Value {
    match wire_type(schema) {
        "object" => match schema.get("additionalProperties") {
            Some(values) => json!({"key": example(values)}),
            None => {
                let fields = schema["properties"].as_object().into_iter().flatten();
                fields
                    .map(|(name, field)| (name.clone(), example(field)))
                    .collect::<Map<_, _>>()
                    .into()
            }
        },
        "array" => json!([example(&schema["items"])]),
        "raw" => json!({"unknown": [{"kept": true}]}),
        "int-or-string" => json!(8_589_934_592_i64),
        "integer" => json!(3),
        "number" => json!(0.5),
        "boolean" => json!(false),
        _ => json!("text"),
    }
}

#[test]
fn the_shipped_crds_are_current() {
    for crd in
        crds().into_iter().chain([json!(RuntimeIncident::crd()), json!(RuntimeRollout::crd())])
    {
        let plural = crd["spec"]["names"]["plural"].as_str().unwrap();
        let path =
            Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../config/crd/{plural}.yaml"));
        let how = "TRELLIS_UPDATE=1 cargo test -p trellis-api";
        if env::var_os("TRELLIS_UPDATE").is_some_and(|value| value == "1") {
            let yaml = serde_saphyr::to_string(&crd).unwrap();
            fs::write(&path, format!("# Generated from crates/api by `{how}`.\n{yaml}")).unwrap();
        }
        let shipped: Value = serde_saphyr::from_str(&fs::read_to_string(&path).unwrap()).unwrap();
        assert!(shipped == crd, "config/crd/{plural}.yaml is stale: run `{how}`");
    }
}

#[test]
fn every_wire_field_keeps_its_type_and_only_what_has_a_default_becomes_optional() {
    const DEFAULTED: [&str; 13] = [
        "spec.security",
        "garbageCollection.ttl",
        "shoot.name",
        "shoot.purpose",
        "shoot.platformRegion",
        "shoot.networking",
        "networking.nodes",
        "networking.pods",
        "networking.services",
        "workers[].name",
        "Workers[].name",
        "image.name",
        "].volume.size",
    ];
    let fields = fields();
    for row in WIRE_FIELDS.lines().skip(1) {
        let [kind, path, type_, presence] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("malformed row: {row}");
        };
        let field = fields.get(&format!("{kind} {path}")).unwrap_or_else(|| panic!("lost: {row}"));
        let defaulted = kind == "Runtime"
            && (path.starts_with("spec.security.")
                || DEFAULTED.iter().any(|end| path.ends_with(end)));
        assert_eq!(wire_type(&field.schema), type_, "{row}");
        assert_eq!(field.required, presence == "required" && !defaulted, "{row}");
    }
}

#[test]
fn the_spec_has_no_field_that_existing_clients_would_erase() {
    for name in fields().keys().filter(|name| name.contains(" spec")) {
        assert!(WIRE_FIELDS.contains(&format!("{}\t", name.replace(' ', "\t"))), "{name}");
    }
}

#[test]
fn every_field_is_described() {
    for (name, field) in fields().iter().filter(|(name, _)| !name.ends_with([']', '*'])) {
        assert!(
            field.schema["description"].as_str().is_some_and(|text| text.ends_with('.')),
            "{name}"
        );
    }
}

#[test]
fn a_runtime_round_trips_without_loss() {
    let full = example(&root(&crds()[0])["properties"]["spec"]);
    let empty_lists = json!({"security": {"administrators": []}, "shoot": {
        "region": "r",
        "secretBindingName": "b",
        "provider": {"type": "aws", "workers": [], "additionalWorkers": []},
        "kubernetes": {"kubeAPIServer": {"additionalOidcConfig": [], "oidcConfig": {}}},
    }});
    let cases =
        [("every field", Some(full)), ("empty lists", Some(empty_lists)), ("no spec", None)];
    for (situation, spec) in cases {
        let mut sent = json!({
            "apiVersion": "infrastructuremanager.kyma-project.io/v1",
            "kind": "Runtime",
            "metadata": {"name": "one"},
        });
        if let Some(spec) = spec {
            sent["spec"] = spec;
        }
        let runtime: Runtime = serde_json::from_value(sent.clone()).unwrap();
        assert_eq!(json!(runtime), sent, "{situation}");
    }
}
