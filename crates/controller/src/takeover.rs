//! `--observe-only`: what a real start would do to each cluster. It only reads.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use parking_lot::Mutex;
use serde_json::{Value, json};
use tracing::info;
use trellis_lifecycle::takeover::{Assessment, ShootAction, assess};
use trellis_lifecycle::{Action, GardenObject, Seen};

use crate::context::Context;
use crate::reconcile::{Reads, execute};
use crate::request::Failure;
use crate::snapshot::Snapshot;
use crate::store::{Key, Stores};

/// Each Runtime's assessment, with a hash of its inputs.
#[derive(Default)]
pub(crate) struct Assessments(Mutex<BTreeMap<Key, (u64, Assessment)>>);

impl Assessments {
    /// Takes the place of the status reconcile.
    pub(crate) async fn reconcile(&self, key: &Key, cx: &Context) -> Result<(), Failure> {
        if cx.identity.get() == Seen::Unknown {
            cx.identity.read(&cx.options.namespace, &cx.control_plane).await?;
        }
        let Some(snapshot) = Snapshot::take(key, cx) else {
            self.0.lock().remove(key);
            return Ok(());
        };
        let inputs = input_hash(&snapshot);
        let current = self.0.lock().get(key).is_some_and(|(known, _)| *known == inputs);
        let connected =
            cx.stores.landscape.read().is_some() && cx.gardener.breaker.outage().is_none();
        if current || !connected || !cx.stores.shoots.has_synced() {
            return Ok(());
        }

        let mut reads = Reads::default();
        if snapshot.shoot.as_ref().present().is_some() {
            for read in [
                Action::ReadShoot,
                Action::ReadGardenObject(GardenObject::authentication(snapshot.shoot_name())),
            ] {
                execute(&read, &snapshot, &mut reads, cx).await?;
            }
        }
        if let Some(assessment) = snapshot.observe(&reads.live, assess) {
            let Assessment { verdict, due, details, .. } = &assessment;
            info!(?verdict, due, details = details.join("; "), "assessed");
            self.0.lock().insert(key.clone(), (inputs, assessment));
        }
        Ok(())
    }

    /// The body of `/takeover`.
    pub(crate) fn report(&self, stores: &Stores) -> Value {
        let served = stores.runtimes.all().iter().filter(|(_, entry)| stores.serves(entry)).count();
        let assessments = self.0.lock();
        let runtimes: BTreeMap<_, _> =
            assessments.iter().map(|(name, (_, it))| (name, it)).collect();
        let mut totals = BTreeMap::<_, usize>::new();
        for assessment in runtimes.values() {
            *totals.entry(assessment.verdict).or_default() += 1;
        }
        let unassessed = served.saturating_sub(runtimes.len());
        let blocked = runtimes.values().filter(|assessment| assessment.blocked.is_some()).count();
        let with = |action| {
            let matching =
                runtimes.iter().filter(|(_, assessment)| assessment.action == Some(action));
            matching.map(|(name, _)| name).collect::<Vec<_>>()
        };
        json!({
            "unassessed": unassessed,
            "blocked": blocked,
            "totals": totals,
            "wouldCreate": with(ShootAction::Create),
            "wouldDelete": with(ShootAction::Delete),
            "runtimes": runtimes,
        })
    }
}

/// Leaves out what KIM and Gardener keep writing, which would cost two requests each time.
fn input_hash(snapshot: &Snapshot) -> u64 {
    let (runtime, mut hasher) = (&snapshot.runtime.metadata, DefaultHasher::new());
    let shoot =
        snapshot.readable_shoot().map(|it| (it.metadata.generation, &it.metadata.annotations));
    (&runtime.uid, runtime.generation, &runtime.labels, &runtime.annotations).hash(&mut hasher);
    // The claim holds what status says of ownership.
    (shoot, &snapshot.entry.claim, &snapshot.rivals, snapshot.context_revision()).hash(&mut hasher);
    (&snapshot.audit_logs, &snapshot.bootstrapper_sources).hash(&mut hasher);
    hasher.finish()
}
