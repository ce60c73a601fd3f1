//! The RuntimeRollout: one change, taken over many Runtimes in stages.

use std::borrow::Cow;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, Time};
use kube::CustomResource;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::json;
use strum::{Display, IntoStaticStr};

use crate::crd::structural;
use crate::spec::IntOrString;
use crate::{Condition, ConditionType};

pub const MAX_STAGES: usize = 20;
/// The API server refuses a validation rule on a list without a bound.
const MAX_EXPRESSIONS: usize = 50;
const DURATION: &str = r"^(0|([0-9]+(\.[0-9]+)?(ms|s|m|h))+)$";

/// What to change, on which Runtimes, and how carefully.
#[derive(Clone, CustomResource, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[kube(
    group = "infrastructuremanager.kyma-project.io",
    version = "v1alpha1",
    kind = "RuntimeRollout",
    namespaced,
    status = "RolloutStatus",
    schema = "manual",
    derive = "PartialEq",
    selectable = ".status.phase",
    printcolumn(name = "Phase", type_ = "string", json_path = ".status.phase"),
    printcolumn(name = "Stage", type_ = "string", json_path = ".status.stage"),
    printcolumn(name = "Selected", type_ = "integer", json_path = ".status.runtimes.selected"),
    printcolumn(name = "Done", type_ = "integer", json_path = ".status.runtimes.done"),
    printcolumn(name = "Failed", type_ = "integer", json_path = ".status.runtimes.failed"),
    printcolumn(name = "Skipped", type_ = "integer", json_path = ".status.runtimes.skipped"),
    printcolumn(
        name = "Reason",
        type_ = "string",
        json_path = r#".status.conditions[?(@.type=="Ready")].reason"#
    ),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp"),
    printcolumn(
        name = "Message",
        type_ = "string",
        priority = 1,
        json_path = r#".status.conditions[?(@.type=="Ready")].message"#
    )
)]
#[serde(rename_all = "camelCase")]
#[expect(clippy::duplicated_attributes, reason = "several columns have the same type")]
#[non_exhaustive]
pub struct RolloutSpec {
    /// The Runtimes of this namespace to change. An empty selector means all of them.
    pub selector: LabelSelector,
    /// What to change in their Shoots. Cannot be changed.
    pub change: Change,
    /// The groups in which to proceed. A Runtime belongs to the first that selects it. By default
    /// there is one stage, which changes one Runtime at a time.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_STAGES))]
    pub stages: Vec<Stage>,
    /// How many Runtimes may be failing; one more halts the rollout. By default 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = 1_000_000))]
    pub max_failures: Option<i64>,
    /// How long one Runtime may take until it counts as failed. By default 2h.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 32), pattern(DURATION))]
    pub timeout: Option<String>,
    /// Starts nothing new while true.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub paused: bool,
}

/// Exactly one of its fields is set.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Change {
    /// A minor version such as "1.30", or a full one. A pool with a version of its own keeps that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 63), pattern(r"^[0-9]+\.[0-9]+(\.[0-9]+)?$"))]
    pub kubernetes_version: Option<String>,
    /// A version such as "1592.4.0", for each pool whose image has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 63), pattern(r"^[0-9]+(\.[0-9]+){0,2}([-+][0-9A-Za-z.+-]+)?$"))]
    pub machine_image_version: Option<String>,
    /// Writes each Shoot with the operator's present configuration, as any update would.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reapply_configuration: bool,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Stage {
    /// A name of letters, digits, dots, dashes and underscores.
    #[schemars(length(max = 63), pattern(r"^[A-Za-z0-9]([A-Za-z0-9_.-]*[A-Za-z0-9])?$"))]
    pub name: String,
    /// Which of the rollout's Runtimes belong here. By default all that no earlier stage has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selector: Option<LabelSelector>,
    /// How many Runtimes to change at once: a number, or a percentage of the stage, which is
    /// rounded down to at least 1. By default 1, and never more than 150.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(extend("minimum" = 1, "maximum" = 1_000_000, "pattern" = "^(100|[1-9][0-9]?)%$"))]
    pub max_concurrent: Option<IntOrString>,
    /// How long each Runtime must stay healthy before the next stage begins, such as 1h.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 32), pattern(DURATION))]
    pub soak: Option<String>,
    /// Waits for `kubectl trellis rollout approve` before this stage begins.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub approval: bool,
}

/// How far the rollout has come, and why it goes no further.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RolloutStatus {
    /// The generation that this status describes; -1 until one has been looked at.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
    /// Progressing, AwaitingApproval, Paused, Halted or Complete.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub phase: Option<Phase>,
    /// The stage that is under way, or the last one. Earlier stages have ended for good.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stage: Option<String>,
    /// When that stage began; absent while it awaits approval.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stage_started_at: Option<Time>,
    /// Ready once it is complete, Reconciling while it progresses, and Stalled while it is halted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["type"]))]
    pub conditions: Vec<Condition>,
    /// How many Runtimes stand where.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub runtimes: Option<Counts>,
    /// The same for each stage.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stages: Vec<StageStatus>,
    /// The Runtimes that count against maxConcurrent. No other gets the change.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub in_progress: Vec<String>,
    /// The first 20 Runtimes that are failing, or are tried again after an accepted failure.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failed: Vec<Listed>,
    /// Up to 100 of the Runtimes that are skipped.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<Listed>,
    /// When failures halted the rollout. It stays halted until it is resumed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub halted_at: Option<Time>,
    /// The last value of the resume annotation that was acted on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_handled_resume: Option<String>,
    /// When that was. Updates that are under way have their timeout anew from then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resumed_at: Option<Time>,
}

impl RolloutStatus {
    pub fn condition(&self, type_: ConditionType) -> Option<&Condition> {
        self.conditions.iter().find(|condition| condition.type_ == type_.as_str())
    }
}

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[derive(Deserialize, Display, IntoStaticStr, JsonSchema, Serialize)]
pub enum Phase {
    Progressing,
    AwaitingApproval,
    Paused,
    Halted,
    Complete,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, JsonSchema, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Counts {
    /// The sum of the others.
    pub selected: i64,
    /// Not started yet.
    pub waiting: i64,
    /// Started, and not yet Ready with the change.
    pub updating: i64,
    /// Ready with the change, for less time than the stage's soak.
    pub soaking: i64,
    /// Ready with the change.
    pub done: i64,
    /// Stalled, unhealthy, refused or timed out.
    pub failed: i64,
    /// Left as they are.
    pub skipped: i64,
}

impl Counts {
    /// Each part of `selected`, with the name of its field.
    pub fn by_state(&self) -> impl Iterator<Item = (&'static str, i64)> + use<> {
        let Self { selected: _, waiting, updating, soaking, done, failed, skipped } = *self;
        let names = ["waiting", "updating", "soaking", "done", "failed", "skipped"];
        names.into_iter().zip([waiting, updating, soaking, done, failed, skipped])
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[non_exhaustive]
pub struct StageStatus {
    /// The stage's name.
    pub name: String,
    /// How many of its Runtimes stand where.
    pub runtimes: Counts,
}

/// A Runtime that has failed or is skipped.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Listed {
    /// The Runtime's name.
    pub name: String,
    /// The cause of a failure, or why the Runtime is skipped.
    pub reason: String,
    /// The same, for people.
    pub message: String,
    /// The rollout was resumed despite this failure, which no longer counts against maxFailures.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub accepted: bool,
}

impl JsonSchema for RuntimeRollout {
    fn schema_name() -> Cow<'static, str> {
        "RuntimeRollout".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let mut spec = structural::<RolloutSpec>();
        let fields = &mut spec["properties"];
        fields["change"]["x-kubernetes-validations"] = json!([
            {
                "rule": "[has(self.kubernetesVersion), has(self.machineImageVersion), \
                    has(self.reapplyConfiguration) && self.reapplyConfiguration].exists_one(x, x)",
                "message": "set exactly one of kubernetesVersion, machineImageVersion and \
                    reapplyConfiguration",
            },
            {"rule": "self == oldSelf", "message": "cannot be changed: create another rollout"},
        ]);
        fields["stages"]["x-kubernetes-validations"] = json!([{
            "rule": "self.all(a, self.exists_one(b, a.name == b.name))",
            "message": "two stages have the same name",
        }]);
        for path in ["/selector", "/stages/items/properties/selector"] {
            let selector = fields.pointer_mut(path).expect("both have a selector");
            selector["x-kubernetes-map-type"] = json!("atomic");
            let expressions = &mut selector["properties"]["matchExpressions"];
            expressions["maxItems"] = json!(MAX_EXPRESSIONS);
            expressions["items"]["properties"]["operator"]["enum"] =
                json!(["In", "NotIn", "Exists", "DoesNotExist"]);
            expressions["items"]["x-kubernetes-validations"] = json!([{
                "rule": "(self.operator in ['In', 'NotIn']) == \
                    (has(self.values) && size(self.values) > 0)",
                "message": "In and NotIn need values, and the other operators take none",
                "fieldPath": ".values",
            }]);
        }

        // Without this default, kstatus calls a rollout that nobody has looked at current.
        let mut status = structural::<RolloutStatus>();
        status["default"] = json!({"observedGeneration": -1});
        json_schema!({
            "type": "object",
            "description": "Takes one change over many Runtimes, in stages, and halts on failures.",
            "properties": {"spec": spec, "status": status},
            "required": ["spec"],
        })
    }
}
