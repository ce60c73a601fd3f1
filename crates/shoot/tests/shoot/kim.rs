//! The Shoots that KIM made of the same Runtimes.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use trellis_api::Diagnosis;
use trellis_shoot::{Config, Features, Plan};

use crate::support::*;

const FOLDER: &str = "tests/fixtures/kim";
/// KIM lays out /29 subnets here, which AWS refuses.
const TOO_SMALL: &str = "create-aws-small-range";

fn case(name: &str) -> Value {
    fixture(&format!("kim/cases/{name}.yaml"))
}

fn plan(case: &Value) -> Result<Plan, Vec<Diagnosis>> {
    let full = case["withoutOptionalFeatures"] != true;
    let patch = case.get("config").cloned().unwrap_or(json!({}));
    let config = Config::load(Path::new("config.json"), |path| {
        Ok(match path.to_str().unwrap() {
            "config.json" => fixture("kim/config.json").patch("", patch.clone()).to_string(),
            "tenants.json" if !full => "{}".to_owned(),
            name => read(&format!("{FOLDER}/{name}")),
        }
        .into_bytes())
    });
    let features =
        Features { audit_log_mandatory: false, network_restriction: full, api_server_acl: full };
    let world = World { config: config.unwrap(), features, ..World::kyma().without_profiles() };
    match case.get("live") {
        Some(live) => world.update(&case["runtime"], live),
        None => world.create(&case["runtime"]),
    }
}

/// Leaves out Trellis's annotations, Go's empty values and what Gardener adds.
fn comparable(mut shoot: Value) -> Value {
    fn drop_empty(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(drop_empty),
            Value::Object(fields) => fields.retain(|_, value| {
                drop_empty(value);
                !value.is_null() && value != ""
            }),
            _ => {}
        }
    }
    drop_empty(&mut shoot);
    let metadata = &mut shoot["metadata"];
    metadata["annotations"]
        .as_object_mut()
        .unwrap()
        .retain(|key, _| !key.ends_with("/runtime-generation"));
    metadata["labels"]
        .as_object_mut()
        .unwrap()
        .retain(|key, _| !key.contains(".extensions.gardener.cloud/"));
    admit(shoot)
}

/// KIM's Shoot with the faults mended that `docs/migrating.md` lists for new clusters.
fn mended(mut shoot: Value) -> Value {
    let spec = &mut shoot["spec"];
    let filter = spec["extensions"].as_array_mut().unwrap().iter_mut();
    for filter in
        filter.filter(|it| it["type"] == "shoot-networking-filter" && it["disabled"] == false)
    {
        if filter["providerConfig"].is_null() {
            filter["providerConfig"] = json!({"egressFilter": {"blackholingEnabled": false}});
        }
    }
    if spec["provider"]["infrastructureConfig"]["zoned"] == false {
        spec["provider"]["infrastructureConfig"]["networks"]["workers"] =
            spec["networking"]["nodes"].clone();
    }
    shoot
}

#[test]
fn each_runtime_becomes_the_shoot_that_kim_made_of_it() {
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(FOLDER).join("cases"));
    let names: Vec<_> = (files.unwrap())
        .map(|file| file.unwrap().path().file_stem().unwrap().to_str().unwrap().to_owned())
        .collect();
    assert_eq!(names.len(), 27);
    assert_eq!(plan(&case(TOO_SMALL)).unwrap_err()[0].rule, "subnet-too-small");
    assert_rows(names.iter().filter(|name| *name != TOO_SMALL).map(|name| {
        let case = case(name);
        let plan = plan(&case).expect(name);
        let expected = match case.get("live") {
            Some(live) => live.clone().patch("", case["shoot"].clone()),
            None => {
                let issuer = yaml(&plan.authentication.unwrap().data.unwrap()["config.yaml"]);
                let kims =
                    case["authentication"].to_string().replace(r#""prefix":"-""#, r#""prefix":"""#);
                assert_eq!(issuer, yaml(&kims), "{name}");
                mended(case["shoot"].clone())
            }
        };
        (
            &**name,
            json_patch::diff(&comparable(expected), &comparable(plan.shoot)).to_string(),
            "[]",
        )
    }));
}

#[test]
fn only_the_updates_that_cost_nodes_say_so() {
    let rows = [
        ("update-aws-max-pods-on", "true"),
        ("update-aws-max-pods-off", "true"),
        ("update-aws-gvisor-off", "false"),
        ("update-aws-maintained", "false"),
        ("update-aws-fourth-zone", "false"),
        ("update-gcp-remove-pool", "true"),
    ];
    assert_rows(rows.map(|(name, expected)| {
        (name, plan(&case(name)).unwrap().replaces_nodes().to_string(), expected)
    }));
}
