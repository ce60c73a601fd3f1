//! A Shoot that needs no Runtime, read as a Runtime's Shoot is.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, Time};
use serde::Deserialize;
use serde_json::Value;
use trellis_api::gardener::{HealthCheck, OperationState, OperationType, Shoot};
use trellis_api::{
    Cause, CauseGroup, Condition, ConditionStatus, ConditionType, Diagnosis, Milestone, Origin,
    Owner, Retry, ShootReference, State, Step, StepName, StepState, Timestamp, keys,
};
use trellis_diagnose::{Catalogue, is_advice, sanitize};
use trellis_lifecycle::{Policy, shoot_step};
use trellis_view::quote;

use crate::clock::Clock;
use crate::json::Json;
use crate::status::{ClusterStatus, Facts, Kind, NAME_BYTES, TEXT_BYTES, condition, step};

/// What is read of a Shoot.
#[derive(Clone, Debug)]
pub struct PlainShoot {
    shoot: Shoot,
    namespace: Option<String>,
    provider: String,
    region: String,
    version: String,
    /// The path of the field that names its credentials.
    binding: &'static str,
    /// Paths and values of the fields that a cloud may refuse.
    values: Vec<(Cause, String, String)>,
    /// When each of its conditions last changed, in their order.
    transitions: Vec<Option<Timestamp>>,
}

impl PlainShoot {
    pub fn from_json(object: &Value) -> serde_json::Result<Self> {
        let text = |path| sanitize(object.text(path), NAME_BYTES);
        let value = |cause, path: &str| (cause, path.to_owned(), object.text(path).to_owned());
        let ranges = ["spec.networking.nodes", "spec.networking.pods", "spec.networking.services"];
        let mut values = Vec::from(ranges.map(|path| value(Cause::NetworkConflict, path)));
        values.push(value(Cause::UnsupportedVersion, "spec.kubernetes.version"));
        for (index, pool) in object.items("spec.provider.workers").iter().enumerate() {
            let fields = [
                (Cause::MachineTypeUnavailable, "machine.type"),
                (Cause::ImageNotFound, "machine.image.version"),
            ];
            values.extend(fields.map(|(cause, path)| {
                (cause, format!("spec.provider.workers[{index}].{path}"), pool.text(path).into())
            }));
        }
        let conditions = object.items("status.conditions").iter();
        Ok(Self {
            shoot: Shoot::deserialize(object)?,
            namespace: object.at("metadata.namespace").as_str().map(str::to_owned),
            provider: text("spec.provider.type"),
            region: text("spec.region"),
            version: text("spec.kubernetes.version"),
            binding: match object.text("spec.secretBindingName") {
                "" => "spec.credentialsBindingName",
                _ => "spec.secretBindingName",
            },
            values,
            transitions: conditions.map(|check| check.time("lastTransitionTime")).collect(),
        })
    }

    pub fn name(&self) -> &str {
        &self.shoot.metadata.name
    }

    /// The last time that the Shoot holds.
    pub fn latest_time(&self) -> Option<Timestamp> {
        self.transitions.iter().copied().chain([self.last_update()]).max().flatten()
    }

    /// Whether a Runtime has marked it as its own.
    pub fn has_runtime(&self) -> bool {
        self.shoot.annotation(keys::shoot::RUNTIME_ID).is_some()
    }

    pub fn read(&self, catalogue: &Catalogue, clock: Clock) -> ClusterStatus {
        let shoot = &self.shoot;
        let (last, operation) = (shoot.status.last_operation.as_ref(), shoot.current_operation());
        let outcome = operation.map(|operation| operation.outcome());
        let gave_up = outcome == Some(OperationState::Failed) && !shoot.revives_itself();
        let state = match outcome {
            _ if shoot.is_deleting() => State::Terminating,
            Some(OperationState::Succeeded) => State::Ready,
            _ if gave_up => State::Failed,
            _ => State::Pending,
        };
        let current = (state != State::Ready).then(|| shoot_step(shoot, None));
        let description = operation.map_or("", |operation| &operation.description);

        let mut diagnoses = self.diagnoses(catalogue, gave_up);
        // Nothing records when a later spec was written, so only a first one can be late unbegun.
        let is_timed = operation.is_some() || last.is_none();
        let deadline = current
            .filter(|_| is_timed && diagnoses.iter().all(is_advice))
            .map(|step| clock.deadline(self.last_update(), Policy::default().budget(step)));
        if deadline.is_some_and(|deadline| deadline <= clock.now()) {
            diagnoses.insert(0, no_progress(description));
        }

        let since = self.last_update().unwrap_or(clock.now());
        let (milestone, activity) = match operation.map(|operation| operation.kind()) {
            _ if state == State::Ready => (Milestone::Ready, "The cluster is ready."),
            None => (Milestone::Waiting, "Gardener has not begun on the latest spec."),
            Some(OperationType::Create) => (Milestone::Creating, description),
            Some(OperationType::Delete) => (Milestone::GardenerShootDeleted, description),
            Some(_) => (Milestone::Updating, description),
        };
        let facts = Facts {
            state,
            has_been_ready: state == State::Ready
                || last.is_some_and(|last| last.kind() != OperationType::Create),
            steps: match state {
                State::Terminating => Vec::new(),
                _ => steps(current, gave_up, since),
            },
            health: self.health(catalogue, &diagnoses, since),
            diagnoses,
            activity: (milestone, activity.to_owned()),
            since,
        };

        let mut status = facts.into_status(&self.version);
        status.progress = operation.map(|operation| operation.progress.clamp(0, 100));
        status.shoot = Some(ShootReference {
            name: shoot.metadata.name.clone(),
            uid: shoot.metadata.uid.clone(),
            seed: shoot.spec.seed_name.as_deref().map(|seed| sanitize(seed, NAME_BYTES)),
            origin: Origin::Created,
        });
        ClusterStatus {
            kind: Kind::Shoot,
            metadata: ObjectMeta {
                name: Some(shoot.metadata.name.clone()),
                namespace: self.namespace.clone(),
                uid: Some(shoot.metadata.uid.clone()),
                creation_timestamp: shoot.metadata.creation_timestamp.clone(),
                deletion_timestamp: shoot.metadata.deletion_timestamp.clone(),
                ..ObjectMeta::default()
            },
            provider: self.provider.clone(),
            region: self.region.clone(),
            version: self.version.clone(),
            paused: false,
            status,
            requeue_at: deadline.filter(|deadline| clock.now() < *deadline),
        }
    }

    fn last_update(&self) -> Option<Timestamp> {
        let Shoot { metadata, status, .. } = &self.shoot;
        let updated = status.last_operation.as_ref().and_then(|it| it.last_update_time.as_ref());
        let times =
            [updated, metadata.creation_timestamp.as_ref(), metadata.deletion_timestamp.as_ref()];
        times.into_iter().flatten().map(|Time(time)| *time).max()
    }

    fn diagnoses(&self, catalogue: &Catalogue, gave_up: bool) -> Vec<Diagnosis> {
        let shoot = &self.shoot;
        let last = shoot.status.last_operation.as_ref();
        // A changed spec starts a new attempt.
        if last.is_some_and(|last| last.outcome() == OperationState::Failed)
            && shoot.current_operation().is_none()
        {
            return Vec::new();
        }
        let mut diagnoses = catalogue.diagnose_shoot(shoot);
        for diagnosis in &mut diagnoses {
            diagnosis.field = self.field(diagnosis);
        }
        if let Some(leading) = diagnoses.first_mut().filter(|_| gave_up) {
            leading.retry = Retry::NeedsAction;
            if leading.cause.group() != CauseGroup::Spec {
                let namespace =
                    self.namespace.as_deref().map(|name| format!(" -n {}", quote(name)));
                leading.remedy += &format!(
                    " Gardener has given up, so then run `kubectl annotate shoot {}{} {}=retry`.",
                    quote(self.name()),
                    namespace.unwrap_or_default(),
                    keys::shoot::OPERATION,
                );
            }
        }
        diagnoses
    }

    /// The path in the Shoot that is at fault, where the error leaves no doubt.
    pub fn field(&self, Diagnosis { cause, summary, evidence, .. }: &Diagnosis) -> Option<String> {
        if matches!(cause, Cause::CredentialsInvalid | Cause::CredentialsMissing) {
            return Some(self.binding.to_owned());
        }
        if cause.group() != CauseGroup::Spec {
            return None;
        }
        // As in `spec.provider.workers[0].volume.size: Invalid value`.
        let mut paths =
            evidence.split(' ').filter_map(|word| word.trim_start_matches('[').strip_suffix(':'));
        if let Some(path) = paths.find(|path| path.starts_with("spec.")) {
            return Some(path.to_owned());
        }
        let mut fields: Vec<_> = self.values.iter().filter(|(it, ..)| it == cause).collect();
        let mut pools = self.shoot.pools().iter();
        let pool = pools.position(|pool| summary.contains(&format!("Pool {}:", pool.name)));
        match (cause, pool) {
            (Cause::MachineTypeUnavailable | Cause::ImageNotFound, Some(pool)) => {
                fields = Vec::from_iter(fields.get(pool).copied());
            }
            (Cause::MachineTypeUnavailable | Cause::ImageNotFound, None) if fields.len() == 1 => {}
            _ => fields.retain(|(.., value)| !value.is_empty() && evidence.contains(value)),
        }
        fields.first().map(|(_, path, _)| path.clone())
    }

    fn health(
        &self,
        catalogue: &Catalogue,
        diagnoses: &[Diagnosis],
        since: Timestamp,
    ) -> Vec<Condition> {
        let judge = |check: &HealthCheck| {
            let cause = || catalogue.diagnose_check(check).map(|diagnosis| diagnosis.cause);
            let open = |milestone: Milestone| (ConditionStatus::Unknown, milestone.as_str());
            match check.status.as_str() {
                _ if self.shoot.is_hibernated() => open(Milestone::Hibernated),
                "True" => (ConditionStatus::True, Milestone::Healthy.as_str()),
                "False" => {
                    (ConditionStatus::False, cause().unwrap_or(Cause::ComponentUnhealthy).as_str())
                }
                // While an operation runs, Gardener shows a failure as `Progressing`.
                "Progressing" => cause()
                    .filter(|cause| diagnoses.iter().any(|it| it.cause == *cause))
                    .map_or(open(Milestone::Progressing), |it| {
                        (ConditionStatus::False, it.as_str())
                    }),
                _ => open(Milestone::NotChecked),
            }
        };
        let mirror = |type_: ConditionType| {
            let mut checks = self.shoot.status.conditions.iter().zip(&self.transitions);
            let (check, changed) = checks.find(|(check, _)| check.type_ == type_.as_str())?;
            let (status, reason) = judge(check);
            Some(condition(type_, status, reason, &check.message, changed.unwrap_or(since)))
        };
        ConditionType::SHOOT_HEALTH.into_iter().filter_map(mirror).collect()
    }
}

/// Gardener's share of a Runtime's steps.
fn steps(current: Option<StepName>, gave_up: bool, since: Timestamp) -> Vec<Step> {
    let names = StepName::Scheduling..=StepName::SystemComponents;
    let state = if gave_up { StepState::Failed } else { StepState::Running };
    let steps = StepName::all().filter(|name| names.contains(name)).map(|name| match current {
        Some(current) if name > current => step(name, StepState::Waiting, None),
        Some(current) if name == current => step(name, state, Some(since)),
        _ => step(name, StepState::Done, None),
    });
    steps.collect()
}

fn no_progress(description: &str) -> Diagnosis {
    let summary = "Gardener's operation has stood still past its budget.";
    Diagnosis::new(Cause::NoProgress, "step-budget", summary)
        .retried_for(Owner::Gardener)
        .with_evidence(sanitize(description, TEXT_BYTES))
        .with_remedy(
            "The cause lies deeper. Look at the task in the evidence, and at the Shoot's \
             conditions and events.",
        )
}
