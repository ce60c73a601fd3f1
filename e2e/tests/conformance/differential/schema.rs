//! The Runtime's schema, from the shipped CRD.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use trellis_e2e::*;

use super::cases::{Field, POOLS};

static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
    let crd = include_str!("../../../../config/crd/runtimes.yaml").into_value();
    crd.at("spec.versions.0.schema.openAPIV3Schema").clone()
});

/// The parts of `a.b[0].c` or `a.b.0.c`.
pub(super) fn segments(path: &str) -> Vec<&str> {
    path.split(['.', '[', ']']).filter(|segment| !segment.is_empty()).collect()
}

pub(super) fn has_field(path: &str) -> bool {
    let mut node = &*SCHEMA;
    for segment in segments(path) {
        let free_form =
            node.has("additionalProperties") || node.has("x-kubernetes-preserve-unknown-fields");
        if free_form || std::ptr::eq(node, SCHEMA.at("properties.metadata")) {
            return true;
        }
        node = match segment.parse::<usize>() {
            Ok(_) => &node["items"],
            Err(_) => &node["properties"][segment],
        };
    }
    !node.is_null()
}

fn declared(node: &Value, path: &str, found: &mut BTreeSet<String>) {
    found.insert(path.to_owned());
    if node.has("items.properties") {
        declared(&node["items"], &format!("{path}.0"), found);
    }
    for (key, child) in node["properties"].as_object().into_iter().flatten() {
        declared(child, &format!("{path}.{key}"), found);
    }
}

fn written(value: &Value, path: &str, found: &mut BTreeSet<String>) {
    found.extend(path.match_indices('.').map(|(end, _)| path[..end].to_owned()));
    found.insert(path.to_owned());
    for item in value.as_array().into_iter().flatten() {
        written(item, &format!("{path}.0"), found);
    }
    for (key, child) in value.as_object().into_iter().flatten() {
        written(child, &format!("{path}.{key}"), found);
    }
}

#[test]
fn every_field_of_the_spec_is_varied() {
    let (mut fields, mut varied) = (BTreeSet::new(), BTreeSet::new());
    declared(SCHEMA.at("properties.spec"), "spec", &mut fields);
    for field in Field::all() {
        for (value, pool) in field.values.iter().flat_map(|value| POOLS.map(|pool| (value, pool))) {
            written(value, &field.path_in(pool), &mut varied);
        }
    }
    let missing: Vec<_> = fields.difference(&varied).collect();
    assert!(missing.is_empty(), "variations.yaml lacks {missing:#?}");
}
