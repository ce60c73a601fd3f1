//! Bringing a Shoot in line with its Runtime.

use serde_json::Value;
use trellis_api::gardener::Shoot;
use trellis_api::{Diagnosis, Milestone, Origin, SignedDuration, Timestamp, keys};
use trellis_rollout::Assignment;
use trellis_shoot::{Extras, Impact, Plan};

use super::fleet_update::{self, RECHECK_FAILURES, SLOT_LIFETIME, Turn};
use super::progress::follow;
use super::scope::Scope;
use super::verdicts::trying;
use super::{access, audit_log, authentication, binding, failure, probe, registry_cache, rollout};
use crate::model::annotations::{is_replacing_nodes, not_ready_since};
use crate::model::hashes::stage_with_outdated_shoot;
use crate::model::timing::after;
use crate::model::{Action, Decision, Edit, Progress, Stage, Verdict, annotations, diagnoses};

/// How often a queued change asks whether its RuntimeRollout still wants it.
const RECHECK_ROLLOUT: SignedDuration = SignedDuration::from_secs(30);

/// Why a Shoot is to be written.
#[derive(Clone, Copy, PartialEq)]
enum Need {
    Adopt,
    Update,
    Force,
    /// A change of the platform has to reach it.
    Refresh,
    /// It lacks a registry cache, or its current credentials.
    Caches,
    /// The set-up has claimed an AuditLog.
    AuditLog,
    /// The Runtime was restored or recreated, so generations cannot be compared.
    Compare,
}

/// For a Shoot that is ours.
pub(super) fn decide<'a>(scope: &Scope<'a>, shoot: &'a Shoot) -> Decision<'a> {
    let mut decision =
        match (scope.spec_fault(), need(scope, shoot).or_else(|| need_of_set_up(scope))) {
            (Some(fault), _) => Verdict::stalled(Stage::Submission, vec![fault]).rest(),
            (None, Some(need)) => submit(scope, shoot, need),
            (None, None) => match rollout::due(scope, shoot) {
                Some(assignment) => roll_out(scope, shoot, &assignment),
                None if fleet_update::is_due(scope, shoot) => refresh(scope, shoot),
                None => follow(scope, shoot),
            },
        };
    if let Some(verdict) = &mut decision.verdict
        && let (Stage::Submission, Progress::Stalled) | (_, Progress::Paused) =
            (verdict.stage, verdict.progress)
        && verdict.milestone != Milestone::Migrating
    {
        verdict.secondary_diagnoses = failure::diagnoses(scope, shoot);
    }
    let mut decision = registry_cache::when_due(scope, shoot, decision);
    if let Some(metadata_update) = metadata_update(scope, shoot) {
        decision.action = Some(metadata_update);
    }
    probe::when_due(scope, shoot, decision)
}

/// For a Shoot that carries no id.
pub(super) fn adopt<'a>(scope: &Scope<'a>, shoot: &'a Shoot) -> Decision<'a> {
    submit(scope, shoot, Need::Adopt)
}

/// Writes to metadata, which precede any other action.
fn metadata_update(scope: &Scope, shoot: &Shoot) -> Option<Action> {
    let observed = &scope.observed;
    let clear = |annotation| Action::EditRuntime(Edit::Clear(annotation));
    binding::bind(scope)
        .or_else(|| binding::claim(scope, shoot))
        .or_else(|| observed.state.update.force_handled.then(|| clear(keys::runtime::FORCE)))
        .or_else(|| {
            // Left in place, it would replace any later loss of the cluster with an empty one.
            let looked = observed.live.shoot_read_at.is_some();
            let action =
                if looked { clear(keys::runtime::RECREATE_SHOOT) } else { Action::ReadShoot };
            scope.recreating().then_some(action)
        })
        .or_else(|| failure::requested_retry(scope, shoot))
        .or_else(|| rollout::report(scope, shoot))
}

fn need(scope: &Scope, shoot: &Shoot) -> Option<Need> {
    let observed = &scope.observed;
    let generation = observed.generation();
    let marked = annotations::runtime_generation(shoot);

    let suspended = observed.is_set(keys::runtime::SUSPEND);

    if observed.is_set(keys::runtime::FORCE) && !suspended && !observed.state.update.force_handled {
        Some(Need::Force)
    } else if scope.is_restored(shoot) {
        let drifted = match scope.has_spec {
            Some(true) => return None,
            // KIM's `Ready` names no generation, so it may be about the other spec.
            Some(false) if !observed.has_own_status() => true,
            _ => observed.state.update.drifted == Some(generation),
        };
        Some(if drifted || !scope.settled(shoot) { Need::Update } else { Need::Compare })
    } else if marked != Some(generation) {
        Some(Need::Update)
    } else {
        registry_cache::is_outdated(observed).then_some(Need::Caches)
    }
}

fn need_of_set_up(scope: &Scope) -> Option<Need> {
    let stage = stage_with_outdated_shoot(&scope.observed)?;
    Some(if stage == Stage::Bootstrapper { Need::Refresh } else { Need::AuditLog })
}

/// A Runtime that is ready stays so until it is its turn.
fn refresh<'a>(scope: &Scope<'a>, shoot: &'a Shoot) -> Decision<'a> {
    match Some(fleet_update::turn(scope)).filter(|_| scope.settled(shoot)) {
        Some(Turn::Book) => {
            Decision { action: Some(Action::BookFleetUpdate), ..follow(scope, shoot) }
        }
        Some(Turn::Wait(until)) => follow(scope, shoot).requeue_by(Some(until)),
        Some(Turn::Now) | None => submit(scope, shoot, Need::Refresh),
    }
}

fn submit<'a>(scope: &Scope<'a>, shoot: &'a Shoot, need: Need) -> Decision<'a> {
    let observed = &scope.observed;
    let interim = match need {
        Need::Adopt => trying(Milestone::Updating, "Adopting the Shoot."),
        Need::Update => trying(Milestone::Updating, "Asking Gardener to update the Shoot."),
        Need::Force => {
            trying(Milestone::UpdateForced, "Updating the Shoot, as the force annotation asks.")
        }
        Need::Refresh => {
            trying(Milestone::Updating, "Updating the Shoot, as the platform's settings changed.")
        }
        Need::Caches => trying(Milestone::Updating, "Updating the Shoot's registry caches."),
        Need::AuditLog => Verdict {
            stage: Stage::AuditLog,
            ..trying(Milestone::Updating, "Switching the Shoot to its own audit log.")
        },
        Need::Compare => access::still_ready(observed),
    };
    let pause = |milestone, message: &str| match need {
        Need::Compare => follow(scope, shoot),
        _ => Verdict::new(Stage::Submission, Progress::Paused, milestone, message).rest(),
    };
    if observed.is_set(keys::runtime::SUSPEND) {
        let message = format!("The Shoot is not updated while {} is set.", keys::runtime::SUSPEND);
        return pause(Milestone::UpdatesSuspended, &message);
    }
    if shoot.is_migrating() {
        let message = "The update waits until the control plane has moved to its new seed.";
        let waiting =
            Verdict::new(Stage::Submission, Progress::Paused, Milestone::Migrating, message);
        return match need {
            Need::Compare => follow(scope, shoot),
            // Only its owner retries a Shoot.
            Need::Adopt => waiting.rest(),
            _ => failure::follow(scope, shoot, waiting),
        };
    }
    if let Some(refused) = scope.terminal_error(Stage::Submission) {
        return refused;
    }
    // Gardener refuses some changes until then. If waking fails, though, the update may be the cure.
    if shoot.is_waking() && shoot.status.last_errors.is_empty() {
        return pause(Milestone::Waiting, "The update waits until the cluster has woken up.");
    }
    if let Some((message, until)) = queued(scope, shoot) {
        return pause(Milestone::RolloutQueued, message).requeue_by(Some(until));
    }
    let Some(live) = observed.live.shoot_json() else {
        return interim.then(Action::ReadShoot);
    };

    let consent = observed.is_set(keys::runtime::ADOPT_SHOOT);
    if need == Need::Adopt && !consent {
        let differences = trellis_shoot::adoption_differences(
            observed.runtime,
            &scope.identity,
            live,
            observed.context,
        );
        if !differences.is_empty() {
            let refusal =
                diagnoses::needs_consent(observed.runtime, &scope.identity.shoot, &differences);
            return interim.then(Action::RecordTerminalError(vec![refusal]));
        }
    }
    interim.then(match plan(scope, live, &scope.extras()) {
        Err(faults) => Action::RecordTerminalError(faults),
        Ok(plan) if need == Need::Compare && !plan.changes.is_empty() => Action::RecordDrift,
        Ok(plan) if plan.replaces_nodes() && !consent && scope.is_restored(shoot) => {
            let costly =
                plan.changes.iter().filter(|change| change.impact >= Impact::ReplacesNodes);
            let costly: Vec<_> = costly.map(ToString::to_string).collect();
            Action::RecordTerminalError(vec![diagnoses::restore_needs_consent(
                observed.runtime,
                &costly,
            )])
        }
        Ok(plan) => match send(scope, shoot, plan, need) {
            Action::WriteGardenObject { .. } if need == Need::Compare => Action::RecordDrift,
            action => action,
        },
    })
}

fn plan(scope: &Scope, live: &Value, extras: &Extras) -> Result<Plan, Vec<Diagnosis>> {
    let observed = &scope.observed;
    trellis_shoot::update_with(observed.runtime, &scope.identity, live, observed.context, extras)
}

/// Whether `--apply-defaults-on-update` makes a difference to this Shoot.
fn gets_new_defaults(scope: &Scope) -> bool {
    let observed = &scope.observed;
    let live = observed.live.shoot_json().filter(|_| scope.extras().apply_defaults);
    live.is_some_and(|live| {
        let changes = |apply_defaults| {
            let mut extras = scope.extras();
            extras.apply_defaults = apply_defaults;
            plan(scope, live, &extras).map(|plan| plan.changes).ok()
        };
        changes(true) != changes(false)
    })
}

/// The Runtime stays `Ready` until it is clear that the change will be written.
fn roll_out<'a>(scope: &Scope<'a>, shoot: &'a Shoot, assignment: &Assignment) -> Decision<'a> {
    let observed = &scope.observed;
    let is_checked =
        observed.state.update.drifted == Some(observed.generation()) || !scope.settled(shoot);
    if let Some((message, until)) = queued(scope, shoot).filter(|_| is_checked) {
        let waiting =
            Verdict::new(Stage::Submission, Progress::Paused, Milestone::RolloutQueued, message);
        let next_read = observed.state.update.rollout_read_at.map(|at| after(at, RECHECK_ROLLOUT));
        let next_read = next_read.filter(|time| observed.now() < *time);
        return match rollout::admitted_change(scope, assignment) {
            Err(action) if next_read.is_none() || !action.only_reads() => waiting.then(*action),
            _ => waiting.until(until).requeue_by(next_read),
        };
    }
    let interim = match is_checked {
        true => trying(Milestone::Updating, "Asking Gardener to apply a rollout's change."),
        false => access::still_ready(observed),
    };
    interim.then(match rollout::plan(scope, shoot, assignment) {
        Err(action) => *action,
        Ok(_) if !is_checked => Action::RecordDrift,
        Ok(plan) => send(scope, shoot, plan, Need::Update),
    })
}

/// Why an update under the rollout limit may not start yet, and when to look again.
fn queued(scope: &Scope, shoot: &Shoot) -> Option<(&'static str, Timestamp)> {
    let observed = &scope.observed;
    let slot = observed.state.update.rollout_slot(observed.generation())?;
    // An update of a cluster whose own is failing may be the cure.
    let may_cure = || {
        is_replacing_nodes(shoot, observed.runtime) && !failure::diagnoses(scope, shoot).is_empty()
    };
    if observed.brake_holds() && !may_cure() {
        let message = "The update replaces nodes or changes the platform's settings, and waits while \
                       more such updates are failing than --max-failed-rollouts allows.";
        return Some((message, after(observed.now(), RECHECK_FAILURES)));
    }
    let message = "The update replaces nodes or changes the platform's settings, and waits for its \
                   turn in the fleet.";
    (observed.now() < slot).then_some((message, slot))
}

fn send(scope: &Scope, shoot: &Shoot, mut plan: Plan, need: Need) -> Action {
    let observed = &scope.observed;
    let has_slot = observed
        .state
        .update
        .rollout_slot(observed.generation())
        .is_some_and(|slot| observed.now() < after(slot, SLOT_LIFETIME));
    let is_paced = plan.replaces_nodes() || need == Need::Refresh || gets_new_defaults(scope);
    if is_paced && !has_slot {
        return Action::BookRollout;
    }
    binding::annotate(scope, &mut plan.shoot);
    let counts = observed.policy.max_failed_rollouts.is_some()
        && (is_paced || is_replacing_nodes(shoot, observed.runtime));
    let since = not_ready_since(observed.runtime).filter(|_| counts).map(|time| time.to_string());
    annotations::set(&mut plan.shoot, keys::shoot::REPLACES_NODES, since);
    if need == Need::Adopt {
        annotations::set(&mut plan.shoot, keys::shoot::ORIGIN, origin(scope, shoot));
    }
    let unapplied = authentication::unapplied_revision(scope, shoot);
    if let Some(revision) = unapplied {
        annotations::set(&mut plan.shoot, keys::shoot::CONTENT_REVISION, revision);
        // A changed spec starts a run by itself, and a forced run would ignore the maintenance window.
        if plan.changes.is_empty() && !shoot.confines_updates() {
            annotations::request_run(&mut plan.shoot, shoot);
        }
    }
    if shoot.confines_updates() && (!plan.changes.is_empty() || unapplied.is_some()) {
        annotations::set(
            &mut plan.shoot,
            keys::shoot::CONFINED_AT,
            annotations::confined_at(shoot),
        );
    }
    let adopts = need == Need::Adopt;
    binding::bind(scope)
        .or_else(|| binding::identify(scope))
        .or_else(|| audit_log::claim_if_written(scope))
        .or_else(|| authentication::write(scope, &plan))
        .unwrap_or_else(|| Action::UpdateShoot { plan: Box::new(plan), adopts })
}

/// For a Shoot without an owner's annotations.
fn origin(scope: &Scope, shoot: &Shoot) -> &'static str {
    let stored = scope.observed.stored().and_then(|status| status.shoot.as_ref());
    match stored.filter(|_| scope.status_names(shoot)) {
        // Someone removed them, but status shows that Trellis created it.
        Some(stored) if stored.origin == Origin::Created => annotations::CREATED,
        _ if scope.observed.is_set(keys::runtime::ADOPT_SHOOT) => annotations::ADOPTED,
        _ => annotations::ADOPTED_WITHOUT_CONSENT,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};
    use trellis_api::Runtime;
    use trellis_diagnose::Catalogue;
    use trellis_shoot::Context;

    use super::*;
    use crate::model::{Landscape, LiveReads, Observation, Outcome, Policy, ReconcileState, Seen};

    const MARKED: &str = "2030-01-01T00:00:00Z";
    const LATER: &str = "2030-01-02T00:00:00Z";

    /// An update has its slot while the brake holds. Its Shoot is marked, and has a failed run.
    fn under_brake(not_ready_since: &str, live: &LiveReads, check: impl FnOnce(&Scope, &Shoot)) {
        let ready = json!({"type": "Ready", "status": "False", "reason": "", "message": "",
            "lastTransitionTime": not_ready_since});
        let status = json!({"state": "Pending", "conditions": [ready]});
        let runtime: Runtime =
            from_value(json!({"metadata": {"name": "shop"}, "status": status})).unwrap();
        let shoot: Shoot = from_value(json!({
            "metadata": {"name": "shop", "annotations": {keys::shoot::REPLACES_NODES: MARKED}},
            "spec": {},
            "status": {"lastOperation": {"type": "Reconcile", "state": "Failed"}},
        }))
        .unwrap();
        let now = LATER.parse().unwrap();
        let policy = Policy { max_failed_rollouts: Some(0), ..Policy::default() };
        let mut state = ReconcileState::new(&runtime, now, &policy);
        let observed = Observation {
            policy: &policy,
            catalogue: &Catalogue::builtin(),
            context: &Context {
                config: &Default::default(),
                features: Default::default(),
                project: "demo",
                now,
                profile: None,
                seeds: None,
                acl: None,
            },
            context_revision: 0,
            landscape: Some(&Landscape { identity: None, host: String::new() }),
            outage: None,
            control_plane: Seen::Absent,
            crd_is_outdated: false,
            fleet_size: 2,
            runtime: &runtime,
            unreadable_spec: None,
            orphan_requested: false,
            rivals: &[],
            failing_rollouts: 1,
            shoot: Seen::Present(Ok(&shoot)),
            shoot_profile: Seen::Absent,
            cluster: Seen::Absent,
            secret: Seen::Absent,
            kubeconfig_error: None,
            audit_logs: None,
            bootstrapper_sources: None,
            live,
            state: &state.clone(),
        };
        state.record(&observed, &Action::BookRollout, Outcome::Booked(now), now);
        check(&Scope::open(&Observation { state: &state, ..observed }).ok().unwrap(), &shoot);
    }

    #[test]
    fn only_a_cluster_that_has_not_been_ready_since_its_update_passes_the_brake() {
        for (not_ready_since, is_held) in [(MARKED, false), (LATER, true)] {
            under_brake(not_ready_since, &LiveReads::default(), |scope, shoot| {
                assert_eq!(queued(scope, shoot).is_some(), is_held, "{not_ready_since}");
            });
        }
    }

    #[test]
    fn a_restored_runtime_is_compared_without_the_defaults() {
        under_brake(LATER, &LiveReads::default(), |scope, shoot| {
            let policy = Policy { apply_defaults: true, ..Policy::default() };
            let applies_defaults = |shoot: &Shoot| {
                let shoot = Seen::Present(Ok(shoot));
                let observed = Observation { policy: &policy, shoot, ..scope.observed };
                Scope::open(&observed).ok().unwrap().extras().apply_defaults
            };
            let mut of_earlier = shoot.clone();
            let annotations = &mut of_earlier.metadata.annotations;
            annotations.insert(keys::shoot::RUNTIME_UID.to_owned(), "earlier".to_owned());
            assert_eq!([shoot, &of_earlier].map(applies_defaults), [true, false]);
        });
    }

    #[test]
    fn a_queued_change_is_withdrawn_once_its_rollout_no_longer_admits_it() {
        let assignment = json!({"rollout": "up", "runtime": "shop", "stage": "all",
            "startedAt": LATER, "wasHealthy": true, "state": "Requested"});
        let assignment: Assignment = from_value(assignment).unwrap();
        let action = |live: &LiveReads| {
            let mut action = None;
            under_brake(LATER, live, |scope, shoot| {
                action = roll_out(scope, shoot, &assignment).action;
            });
            action
        };
        let mut live = LiveReads::default();
        assert!(matches!(action(&live), Some(Action::ReadRollout { .. })));
        // Reads in a row that lead to nothing would build up a backoff, and delay the write.
        under_brake(LATER, &live, |scope, shoot| {
            let (observed, mut state) = (scope.observed, scope.observed.state.clone());
            state.record(&observed, &action(&live).unwrap(), Outcome::Done, observed.now());
            let scope = Scope::open(&Observation { state: &state, ..observed }).ok().unwrap();
            assert!(roll_out(&scope, shoot, &assignment).action.is_none());
        });
        live.set_rollout(&assignment.id, Some(Default::default()));
        assert!(action(&live).is_none());
        live.set_rollout(&assignment.id, None);
        let Some(Action::EditRuntime(Edit::Annotate(edits))) = action(&live) else {
            panic!("it is not withdrawn")
        };
        assert_eq!(edits.get(&assignment.key()), Some(&None));
    }
}
