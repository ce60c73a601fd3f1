//! The Runtime's CustomResourceDefinition, generated from its types.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::core::{ApiResource, CustomResourceExt, Resource};
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::{Value, json};

use crate::{Runtime, RuntimeSpec, RuntimeStatus};

/// For `kubectl get runtimes --field-selector`.
const SELECTABLE: [&str; 3] = [".status.state", ".spec.shoot.provider.type", ".spec.shoot.region"];

impl CustomResourceExt for Runtime {
    fn crd() -> CustomResourceDefinition {
        let crd = json!({
            "metadata": {"name": Self::crd_name()},
            "spec": {
                "group": Self::group(&()),
                "scope": "Namespaced",
                "names": {
                    "kind": Self::kind(&()),
                    "listKind": "RuntimeList",
                    "plural": Self::plural(&()),
                    "singular": "runtime",
                },
                "versions": [{
                    "name": Self::version(&()),
                    "served": true,
                    "storage": true,
                    "subresources": {"status": {}},
                    "additionalPrinterColumns": columns(),
                    "selectableFields": SELECTABLE.map(|path| json!({"jsonPath": path})),
                    "schema": {"openAPIV3Schema": schema()},
                }],
            },
        });
        serde_json::from_value(crd).expect("the Runtime's types have a structural schema")
    }

    fn crd_name() -> &'static str {
        "runtimes.infrastructuremanager.kyma-project.io"
    }

    fn api_resource() -> ApiResource {
        ApiResource::erase::<Self>(&())
    }

    fn shortnames() -> &'static [&'static str] {
        &[]
    }
}

fn columns() -> Value {
    let column = |name, type_, path| json!({"name": name, "type": type_, "jsonPath": path});
    let wide =
        |name, path| json!({"name": name, "type": "string", "jsonPath": path, "priority": 1});
    json!([
        column("Provider", "string", ".spec.shoot.provider.type"),
        column("Region", "string", ".spec.shoot.region"),
        column("State", "string", ".status.state"),
        column("Healthy", "string", r#".status.conditions[?(@.type=="Healthy")].status"#),
        column("Progress", "integer", ".status.progress"),
        column("Reason", "string", r#".status.conditions[?(@.type=="Ready")].reason"#),
        column("Age", "date", ".metadata.creationTimestamp"),
        wide("Shoot", ".status.shoot.name"),
        wide("Message", r#".status.conditions[?(@.type=="Ready")].message"#),
        wide("Version", r#".status.versions[?(@.component=="Kubernetes")].version"#),
    ])
}

fn schema() -> Value {
    // Without these defaults, kstatus calls a Runtime that nobody has looked at current.
    let mut status = structural::<RuntimeStatus>();
    status["default"] = json!({"state": "Pending", "observedGeneration": -1});
    status["properties"]["observedGeneration"]["default"] = json!(-1);

    // The controllers that write registry caches count on these two.
    let mut spec = structural::<RuntimeSpec>();
    let cache = &mut spec["properties"]["imageRegistryCache"]["items"]["properties"]["config"];
    cache["properties"]["volume"]["properties"]["size"]["default"] = json!("10Gi");
    cache["properties"]["garbageCollection"]["properties"]["ttl"]["default"] = json!("168h");

    json!({
        "type": "object",
        "description": "A Kubernetes cluster that Trellis provides through Gardener.",
        "properties": {"spec": spec, "status": status},
    })
}

/// The schema of `T` as the API server takes it. What is always written is required.
pub(crate) fn structural<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft07().for_serialize().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let generator = settings.with_transform(RecursiveTransform(simplify)).into_generator();
    generator.into_root_schema_for::<T>().to_value()
}

/// Leaves out `null`, which the API server then prunes, and serde's defaults, which it would
/// write into the user's object.
fn simplify(schema: &mut Schema) {
    let Some(schema) = schema.as_object_mut() else { return };
    if let Some(Value::Array(mut alternatives)) = schema.remove("anyOf") {
        alternatives.retain(|alternative| alternative["type"] != "null");
        if let [Value::Object(only)] = &mut alternatives[..] {
            only.append(schema);
            schema.append(only);
        }
    }
    if let Some(Value::Array(types)) = schema.get("type") {
        let type_ = types.iter().find(|type_| *type_ != "null").cloned();
        schema.insert("type".into(), type_.into());
    }
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.split_whitespace().collect::<Vec<_>>().join(" ");
    }
    // The API server ignores the format, and a larger number would not decode.
    if schema.get("format").is_some_and(|format| format == "int32") {
        schema.insert("minimum".into(), i32::MIN.into());
        schema.insert("maximum".into(), i32::MAX.into());
    }
    schema.remove("default");
    schema.remove("title");
}
