//! What Trellis would do to a cluster that KIM still runs.

use serde::Serialize;
use trellis_api::{Cause, Diagnosis};
use trellis_shoot::{Plan, same_authentication};

use crate::decide::scope::{Obstacle, Scope};
use crate::model::ownership::Ownership;
use crate::model::{Observation, annotations, diagnoses};

/// The worst that the next write would do.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub enum Effect {
    Nothing,
    Harmless,
    ChangesAccess,
    ReplacesNodes,
    NeedsFeature,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Assessment {
    pub verdict: Effect,
    /// Whether that write would follow the takeover at once, and not only the next spec change.
    pub due: bool,
    /// What would keep Trellis from writing at all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blocked: Option<Cause>,
    /// The changes, the missing features, or why nothing would be written.
    pub details: Vec<String>,
}

/// Needs a look at the Shoot and its authentication. `None` while Gardener cannot be seen.
pub fn assess(observed: &Observation) -> Option<Assessment> {
    let scope = match Scope::open(observed) {
        Ok(scope) => scope,
        Err(Obstacle::ShootUnknown(diagnosis)) => {
            return diagnosis.map(|diagnosis| blocked(&[*diagnosis]));
        }
        Err(Obstacle::Stalled(diagnosis)) => return Some(blocked(&[*diagnosis])),
    };
    let (runtime, identity, context) = (observed.runtime, &scope.identity, observed.context);
    let live = observed.live.shoot_json();
    let marked = scope.shoot.and_then(annotations::runtime_generation);
    let due = marked != Some(observed.generation());
    let at_once = |verdict, detail: &str| Assessment {
        verdict,
        due: true,
        blocked: None,
        details: vec![detail.to_owned()],
    };

    let missing = trellis_shoot::missing_features(runtime, live);
    if !missing.is_empty() {
        let details = missing.into_iter().map(str::to_owned).collect();
        return Some(Assessment { verdict: Effect::NeedsFeature, due, blocked: None, details });
    }
    if let Some(error) = observed.unreadable_spec {
        return Some(blocked(&[diagnoses::unreadable_spec(error)]));
    }
    let Some((shoot, live)) = scope.shoot.zip(live) else {
        return Some(match trellis_shoot::create(runtime, identity, context) {
            _ if scope.claim.deleting => {
                at_once(Effect::Harmless, "The deletion would be finished.")
            }
            _ if scope.claim.had_shoot() => {
                blocked(&[diagnoses::vanished(runtime, &identity.shoot, false)])
            }
            Ok(_) => at_once(Effect::Harmless, "The Shoot would be created."),
            Err(faults) => blocked(&faults),
        });
    };
    match scope.ownership(shoot) {
        Ownership::OtherId(id) => {
            return Some(blocked(&[diagnoses::carries_other_id(&identity.shoot, id)]));
        }
        Ownership::Rival(rival) => {
            return Some(blocked(&[diagnoses::outranked(&scope.claim, rival)]));
        }
        _ if scope.claim.deleting => {
            return Some(at_once(Effect::Harmless, "The deletion would go on."));
        }
        Ownership::Unclaimed if !observed.is_set(trellis_api::keys::runtime::ADOPT_SHOOT) => {
            let differences = trellis_shoot::adoption_differences(runtime, identity, live, context);
            if !differences.is_empty() {
                return Some(blocked(&[diagnoses::needs_consent(
                    runtime,
                    &identity.shoot,
                    &differences,
                )]));
            }
        }
        Ownership::Ours | Ownership::Unclaimed | Ownership::OwnerNotCached(_) => {}
    }
    Some(match trellis_shoot::update(runtime, identity, live, context) {
        Ok(plan) => weigh(observed, &plan, due),
        Err(faults) => blocked(&faults),
    })
}

fn weigh(observed: &Observation, plan: &Plan, due: bool) -> Assessment {
    let live = observed.live.authentication.as_ref().present();
    let logins_change = plan
        .authentication_over(live)
        .is_some_and(|wanted| live.is_none_or(|live| !same_authentication(live, &wanted)));
    let mut details: Vec<_> = plan.changes.iter().map(ToString::to_string).collect();
    if logins_change {
        details.push("The API server's structured authentication would be rewritten.".to_owned());
    }
    let verdict = if plan.replaces_nodes() {
        Effect::ReplacesNodes
    } else if plan.changes_access() || logins_change {
        Effect::ChangesAccess
    } else if details.is_empty() {
        Effect::Nothing
    } else {
        Effect::Harmless
    };
    let details = details.iter().map(|detail| trellis_diagnose::sanitize(detail, 512)).collect();
    Assessment { verdict, due: due && verdict != Effect::Nothing, blocked: None, details }
}

fn blocked(diagnoses: &[Diagnosis]) -> Assessment {
    let line = |found: &Diagnosis| {
        trellis_diagnose::sanitize(&format!("{}: {}", found.cause, found.message()), 512)
    };
    Assessment {
        verdict: Effect::Nothing,
        due: false,
        blocked: diagnoses.first().map(|leading| leading.cause),
        details: diagnoses.iter().map(line).collect(),
    }
}
