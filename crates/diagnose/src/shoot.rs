//! Reads a Shoot's status: what failed, what is unhealthy, and what is only passing.

use std::sync::LazyLock;

use trellis_api::gardener::{HealthCheck, LastOperation, OperationState, OperationType, Shoot};
use trellis_api::{Cause, CauseGroup, Diagnosis, Retry, SignedDuration, keys};

use crate::catalogue::Catalogue;
use crate::causes;
use crate::rank::{is_advice, rank};
use crate::text::{Expression, MAX_SUMMARY, ascii, both_ends, innermost, own_identifier, sanitize};

/// A status can hold any number of entries, and only a few diagnoses are ever shown.
const MAX_ENTRIES: usize = 16;

/// Messages of checks that fail only because something is under way as planned.
static UNDER_WAY: Expression = LazyLock::new(|| {
    ascii(concat!(
        "provisioning and should join the cluster soon|not enough machine objects created yet",
        "|waiting to be completely drained|too many worker nodes are registered",
        "|machine object for cordoned node|Shoot control plane (?:has not been fully created",
        "|has already been or is about to be deleted|is not running at the moment)",
    ))
});

impl Catalogue {
    /// The ranked diagnoses of a Shoot's errors, conditions and constraints. Empty for a Shoot that
    /// is healthy, hibernated or merely slow, and for what any creation or deletion shows in passing.
    pub fn diagnose_shoot(&self, shoot: &Shoot) -> Vec<Diagnosis> {
        let mut diagnoses = self.operation(shoot);
        if !shoot.is_hibernated() {
            let scrutiny = Scrutiny::of(shoot, !diagnoses.is_empty());
            for check in shoot.status.conditions.iter().take(MAX_ENTRIES) {
                let found = self.diagnose_check(check).filter(|it| scrutiny.counts(check, it));
                diagnoses.extend(found.map(|it| name_pool(it, shoot, &check.message)));
            }
            let unmet = shoot.status.constraints.iter().filter(|it| it.status != "True");
            let advice = unmet.take(MAX_ENTRIES).flat_map(|it| self.diagnose_text(&it.message));
            diagnoses.extend(advice.filter(is_advice));
        }
        let mut diagnoses = rank(diagnoses);
        if let Some(leading) = diagnoses.first_mut().filter(|_| can_only_be_forced(shoot)) {
            leading.remedy = format!(
                "{} (The last resort is Gardener's force deletion: {}=true on the Shoot. It cannot \
                 be undone, and leaves the machines, volumes, load balancers and networks in the \
                 cloud account, billed until someone removes them.)",
                leading.remedy,
                keys::shoot::FORCE_DELETION,
            );
        }
        diagnoses
    }

    /// The diagnosis of one of a Shoot's conditions. `None` if it is met, or fails for a benign
    /// reason such as scaling up.
    pub fn diagnose_check(&self, check: &HealthCheck) -> Option<Diagnosis> {
        if check.status == "True" || is_benign_reason(&check.reason) {
            return None;
        }
        let found = self.with_codes(&check.message, &check.codes).into_iter().next();
        if found.as_ref().is_some_and(|it| !causes::is_vague(it.cause)) {
            return found;
        }
        if check.reason.ends_with("Progressing")
            || UNDER_WAY.is_match(both_ends(&check.message).as_bytes())
        {
            return None;
        }
        // `Unknown` says that the check could not be made, which is no finding about the cluster.
        let failed =
            check.status == "False" || (check.status == "Progressing" && !check.reason.is_empty());
        found.or_else(|| {
            let summary = format!("The check {} fails: {}.", check.type_, check.reason);
            let diagnosis = causes::diagnosis(Cause::ComponentUnhealthy, "failing-check", &summary);
            failed.then(|| diagnosis.with_evidence(innermost(&check.message)))
        })
    }

    fn operation(&self, shoot: &Shoot) -> Vec<Diagnosis> {
        let operation = shoot.status.last_operation.as_ref();
        let state = operation.map_or(OperationState::Other, LastOperation::outcome);
        if state == OperationState::Succeeded {
            return Vec::new();
        }
        let gave_up = state == OperationState::Failed;
        let errors = &shoot.status.last_errors;
        let mut diagnoses = Vec::new();
        for error in errors.iter().take(MAX_ENTRIES) {
            let found = self.error(&error.description, &error.codes, gave_up);
            diagnoses.extend(found.into_iter().map(|it| name_pool(it, shoot, &error.description)));
        }

        let description = operation.map_or("", |operation| &operation.description);
        let has_failed = gave_up || state == OperationState::Error;
        if has_failed && errors.is_empty() {
            diagnoses.extend(self.error(description, &[], gave_up));
        } else if ["Failed to schedule", "Shoot cannot be"]
            .iter()
            .any(|it| description.starts_with(it))
        {
            // These stop an attempt before it starts, so they leave no entry among the errors.
            diagnoses.splice(..0, self.diagnose_error(description));
        }

        let needs_action = gave_up && !revives_itself(shoot);
        for diagnosis in &mut diagnoses {
            diagnosis.retry = if needs_action { Retry::NeedsAction } else { Retry::Automatic };
        }
        diagnoses
    }

    fn error(&self, text: &str, codes: &[String], gave_up: bool) -> Vec<Diagnosis> {
        let evidence = innermost(text);
        let is_slow = causes::is_merely_slow(&evidence);
        let mut found = self.with_codes(text, codes);
        // A busy extension is often late. It counts as absent once a whole wait has run out.
        if is_slow && !gave_up && !text.contains("deadline exceeded") {
            found.retain(|it| it.cause != Cause::ExtensionUnavailable);
        }
        if !found.is_empty() {
            return found;
        }
        match (is_slow, gave_up) {
            (false, _) => vec![causes::unclassified(text)],
            (true, false) => Vec::new(),
            (true, true) => {
                let summary = "Gardener gave up waiting for a step that reported no error.";
                vec![
                    causes::diagnosis(Cause::NoProgress, "gave-up-waiting", summary)
                        .with_evidence(evidence),
                ]
            }
        }
    }

    /// Gardener's codes are guesses from substrings, so they count only where the text gives nothing.
    fn with_codes(&self, text: &str, codes: &[String]) -> Vec<Diagnosis> {
        let mut found = self.diagnose_each_error(text);
        let has_own_identifier = own_identifier(both_ends(text).as_bytes()).is_some();
        if !codes.is_empty()
            && !has_own_identifier
            && found.iter().all(|it| causes::is_vague(it.cause))
        {
            let guess = self.diagnose_text(&codes.join(" ")).into_iter().next();
            found.splice(..0, guess.map(|guess| guess.with_evidence(innermost(text))));
        }
        found
    }
}

/// Reasons of a check that passed or has not run. After each operation Gardener shows even those
/// as `Progressing`.
fn is_benign_reason(reason: &str) -> bool {
    reason.ends_with("Running")
        || matches!(
            reason,
            "HealthzRequestSucceeded"
                | "EveryNodeReady"
                | "ConditionInitialized"
                | "ConditionNotChecked"
        )
}

/// Whether a deletion is not going to end by itself, and Gardener would agree to force it.
fn can_only_be_forced(shoot: &Shoot) -> bool {
    /// Gardener gives this code only once its wait for the cluster's own resources has run out.
    const CLEANUP: &str = "ERR_CLEANUP_CLUSTER_RESOURCES";
    const FORCIBLE: [&str; 5] = [
        CLEANUP,
        "ERR_CONFIGURATION_PROBLEM",
        "ERR_INFRA_DEPENDENCIES",
        "ERR_INFRA_UNAUTHENTICATED",
        "ERR_INFRA_UNAUTHORIZED",
    ];
    let deletion = shoot.current_operation().filter(|last| last.kind() == OperationType::Delete);
    let (Some(began), Some(last)) = (&shoot.metadata.deletion_timestamp, deletion) else {
        return false;
    };
    let lasted = last.last_update_time.as_ref().map(|time| time.0.duration_since(began.0));
    let is_stuck =
        last.outcome() == OperationState::Failed || lasted >= Some(SignedDuration::from_hours(1));
    let mut codes = shoot.status.last_errors.iter().flat_map(|error| &error.codes);
    shoot.annotation(keys::shoot::FORCE_DELETION).is_none()
        && codes.any(|code| code == CLEANUP || is_stuck && FORCIBLE.contains(&code.as_str()))
}

fn revives_itself(shoot: &Shoot) -> bool {
    shoot.current_operation().is_none() || shoot.revives_itself()
}

/// Machines are named after their pool, which a rule cannot tell from the rest of the name.
fn name_pool(mut diagnosis: Diagnosis, shoot: &Shoot, text: &str) -> Diagnosis {
    let text = both_ends(text);
    let mut pools = shoot.pools().iter().map(|pool| &pool.name);
    let is_named = |pool: &&String| text.contains(&format!("--{}-{pool}-z", shoot.metadata.name));
    if let (Some(pool), None) = (pools.find(is_named), pools.find(is_named))
        && !diagnosis.summary.contains(pool.as_str())
    {
        diagnosis.summary = sanitize(&format!("Pool {pool}: {}", diagnosis.summary), MAX_SUMMARY);
    }
    diagnosis
}

/// How much a failing check means at this point of a Shoot's life.
#[derive(Clone, Copy)]
enum Scrutiny {
    /// The cluster is being built, moved or torn down, so most checks fail as a matter of course.
    InFlux,
    /// Its creation has run into an error. Gardener still shows every failure as `Progressing`.
    CreationFailing,
    Running {
        operation_failing: bool,
    },
}

impl Scrutiny {
    fn of(shoot: &Shoot, operation_failing: bool) -> Self {
        let operation = shoot.status.last_operation.as_ref();
        match operation.map(|operation| (operation.kind(), operation.outcome())) {
            _ if shoot.is_deleting() || shoot.is_migrating() => Self::InFlux,
            None | Some((OperationType::Delete, _)) => Self::InFlux,
            Some((OperationType::Create, state)) if state != OperationState::Succeeded => {
                if operation_failing {
                    Self::CreationFailing
                } else {
                    Self::InFlux
                }
            }
            Some(_) => Self::Running { operation_failing },
        }
    }

    fn counts(self, check: &HealthCheck, diagnosis: &Diagnosis) -> bool {
        let not_built_yet = check.reason.contains("Missing")
            || check.type_ == "APIServerAvailable"
            || check.status == "Unknown"
            || matches!(&*check.reason, "EtcdUnhealthy" | "NoTunnelDeployed" | "OutdatedStatus");
        // A silent gardenlet freezes the operation too, whatever that is.
        never_passes(diagnosis.cause)
            || check.reason == "StatusUnknown"
            || match self {
                Self::InFlux => false,
                Self::CreationFailing => !not_built_yet,
                Self::Running { operation_failing } => {
                    operation_failing || check.status != "Progressing"
                }
            }
    }
}

/// Causes that no healthy creation, rollout or deletion shows, however briefly.
fn never_passes(cause: Cause) -> bool {
    use Cause::*;
    matches!(cause.group(), CauseGroup::Spec | CauseGroup::Account)
        || matches!(
            cause,
            CapacityUnavailable
                | NodeJoinTimeout
                | DiskFull
                | OutOfMemory
                | ImagePullFailed
                | DrainBlocked
        )
}
