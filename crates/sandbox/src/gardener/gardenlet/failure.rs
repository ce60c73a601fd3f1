//! The failures that can be asked for by name. They are data, in `data/failures.yaml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use anyhow::Context;
use serde::Deserialize;
use serde_json::Value;

use crate::gardener::garden::Garden;
use crate::gardener::shoot::FAILURE_ANNOTATION;
use crate::{ApiError, Json};

const KIM: &str = "infrastructuremanager.kyma-project.io";

/// What a Shoot gets if its annotation names no failure. A typo must not pass for success.
const UNKNOWN: &str = "unknown";

static FAILURES: LazyLock<BTreeMap<String, Failure>> = LazyLock::new(|| {
    serde_saphyr::from_str(include_str!("../../../data/failures.yaml"))
        .expect("a test loads this file")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Failure {
    #[serde(default)]
    pub(super) stage: String,
    pub(super) outcome: Outcome,
    #[serde(default)]
    pub(super) codes: Vec<String>,
    /// By provider, or under `any`.
    #[serde(default)]
    text: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
pub(super) enum Outcome {
    Failed,
    Error,
    Stuck,
    Unschedulable,
}

impl Failure {
    pub(crate) fn named(name: &str) -> anyhow::Result<&'static Self> {
        FAILURES
            .get(name)
            .with_context(|| format!("no failure is called {name:?}; there are {}", names()))
    }

    /// What was asked for a Shoot: by a test, by its annotation, or by its Runtime's.
    pub(super) async fn of(
        garden: &Garden,
        shoot: &Value,
    ) -> Result<Option<&'static Self>, ApiError> {
        if let Some(failure) = garden.script.borrow().failures.get(shoot.name()) {
            return Ok(FAILURES.get(failure));
        }
        let annotated = |object: &Value| {
            FAILURES.get(object.annotation(FAILURE_ANNOTATION)?).or(FAILURES.get(UNKNOWN))
        };
        let owners =
            ["runtime-name", "runtime-id"].map(|key| shoot.annotation(&format!("{KIM}/{key}")));
        let (None, Some(runtime)) = (annotated(shoot), owners[0].or(owners[1])) else {
            return Ok(annotated(shoot));
        };
        let namespace = &garden.control_plane;
        let path =
            format!("/apis/{KIM}/v1/namespaces/{namespace}/runtimes/{runtime}?resourceVersion=0");
        match garden.api.get(&path).await {
            Ok(runtime) => Ok(annotated(&runtime)),
            Err(error) if matches!(error.code, 400 | 404) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// The innermost error, with the Shoot's particulars in it.
    pub(super) fn text(&self, garden: &Garden, shoot: &Value) -> String {
        let text = self.text.get(shoot.text("spec.provider.type")).or(self.text.get("any"));
        let pool = shoot.at("spec.provider.workers.0");
        [
            ("{machine}", machine(garden, shoot).as_str()),
            ("{machineType}", pool.text("machine.type")),
            ("{zone}", pool.text("zones.0")),
            ("{region}", shoot.text("spec.region")),
            ("{request}", shoot.text("metadata.uid")),
            ("{failures}", &names()),
        ]
        .into_iter()
        .fold(text.cloned().unwrap_or_default(), |text, (blank, value)| text.replace(blank, value))
    }

    /// The error inside the wrappers that Gardener puts around it at this stage.
    pub(super) fn wrapped(&self, garden: &Garden, shoot: &Value) -> String {
        let text = self.text(garden, shoot);
        let object = format!("{}/{}", technical_id(garden, shoot), shoot.name());
        let waiting = |kind: &str, inner: String| {
            format!(
                "Error while waiting for {kind} {object} to become ready: error during \
                 reconciliation: Error reconciling {inner}"
            )
        };
        match self.stage.as_str() {
            "infrastructure" => waiting("Infrastructure", format!("infrastructure: {text}")),
            "workers" => waiting(
                "Worker",
                format!(
                    "Worker: failed while waiting for all machine deployments to be ready: \
                     machine(s) failed: 1 error occurred: {:?}: {text}",
                    machine(garden, shoot)
                ),
            ),
            "infrastructure-deletion" => {
                format!(
                    "Failed to delete Infrastructure {object}: Error deleting Infrastructure: {text}"
                )
            }
            _ => text,
        }
    }
}

fn names() -> String {
    let names: Vec<_> =
        FAILURES.keys().map(String::as_str).filter(|name| *name != UNKNOWN).collect();
    names.join(", ")
}

pub(super) fn technical_id(garden: &Garden, shoot: &Value) -> String {
    format!("shoot--{}--{}", garden.project, shoot.name())
}

pub(super) fn machine(garden: &Garden, shoot: &Value) -> String {
    format!(
        "{}-{}-z1-7c9d5-x2k4m",
        technical_id(garden, shoot),
        shoot.text("spec.provider.workers.0.name")
    )
}

#[cfg(test)]
mod tests {
    use super::super::flow::Flow;
    use super::*;

    #[test]
    fn every_failure_can_happen_on_every_provider_and_is_documented() {
        let manual = include_str!("../../../../../docs/sandbox.md");
        for (name, failure) in FAILURES.iter() {
            let staged = ["Create", "Delete"]
                .iter()
                .any(|flow| Flow::of(flow).task(&failure.stage).is_some());
            assert_eq!(staged, failure.outcome != Outcome::Unschedulable, "the stage of {name}");
            assert_eq!(
                failure.text.contains_key("any"),
                failure.outcome != Outcome::Stuck,
                "the text of {name}"
            );
            assert!(
                name == UNKNOWN || manual.contains(&format!("| `{name}` |")),
                "{name} is not in the manual"
            );
        }
    }
}
