//! `--observe-only`: what our next write would do to each cluster. It only reads.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Value, json};
use tracing::info;
use trellis_api::Timestamp;
use trellis_lifecycle::LiveReads;
use trellis_lifecycle::takeover::assess;
use trellis_shoot::authentication_config_map_name;

use super::perform::read_shoot;
use crate::cache::Key;
use crate::operator::Operator;
use crate::servers::{Failure, decode};
use crate::snapshot::Snapshot;

pub(super) async fn pass(operator: &Operator, key: &Key) -> Result<(), Failure> {
    let Some(snapshot) = Snapshot::take(operator, key) else { return Ok(()) };
    let basis = basis(&snapshot);
    let known =
        operator.notes.assessments.lock().get(key).is_some_and(|(known, _)| *known == basis);
    let blind =
        operator.caches.landscape.read().is_none() || operator.garden.breaker.outage().is_some();
    if known || blind || !operator.caches.shoots.is_warm() {
        return Ok(());
    }

    let (garden, mut look) = (&operator.garden, LiveReads::default());
    if snapshot.shoot.as_ref().present().is_some() {
        look.set_shoot(Timestamp::now(), read_shoot(&snapshot).await?);
        let name = authentication_config_map_name(&snapshot.entry.claim.shoot);
        look.authentication = garden
            .find(garden.config_maps.get(&name))
            .await?
            .as_deref()
            .map(decode)
            .transpose()?
            .into();
    }
    if let Some(assessment) = snapshot.observe(&look, assess) {
        info!(verdict = ?assessment.verdict, due = assessment.due, details = assessment.details.join("; "), "assessed");
        operator.notes.assessments.lock().insert(key.clone(), (basis, assessment));
    }
    Ok(())
}

/// Leaves out what KIM and Gardener keep writing, which would cost two requests each time.
fn basis(snapshot: &Snapshot) -> u64 {
    let (runtime, mut hasher) = (&snapshot.runtime.metadata, DefaultHasher::new());
    let shoot = snapshot
        .readable_shoot()
        .map(|shoot| (shoot.metadata.generation, &shoot.metadata.annotations));
    (&runtime.uid, runtime.generation, &runtime.labels, &runtime.annotations).hash(&mut hasher);
    (shoot, snapshot.context_revision()).hash(&mut hasher);
    hasher.finish()
}

/// The body of `/takeover`.
pub(crate) fn takeover_report(operator: &Operator) -> Option<Value> {
    if !operator.knows_control_plane() {
        return None;
    }
    let served = operator
        .caches
        .runtimes
        .all()
        .into_iter()
        .filter(|(_, entry)| operator.serves(entry))
        .count();
    let assessments = operator.notes.assessments.lock();
    let runtimes: BTreeMap<_, _> =
        assessments.iter().map(|(name, (_, assessment))| (name, assessment)).collect();
    let mut totals = BTreeMap::<_, usize>::new();
    for assessment in runtimes.values() {
        *totals.entry(assessment.verdict).or_default() += 1;
    }
    let unassessed = served.saturating_sub(runtimes.len());
    let blocked = runtimes.values().filter(|assessment| assessment.blocked.is_some()).count();
    Some(
        json!({"unassessed": unassessed, "blocked": blocked, "totals": totals, "runtimes": runtimes}),
    )
}
