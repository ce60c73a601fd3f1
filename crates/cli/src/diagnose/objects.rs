//! The objects among the evidence that say more together than one by one: Cluster API's trees.

use std::collections::{HashMap, HashSet};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::Value;
use trellis_api::Timestamp;
use trellis_diagnose::{Catalogue, Incident, Place, Report};
use trellis_sources::cluster_api::{self, Inventory, PoolCauses, Reference};
use trellis_sources::{Clock, PlainShoot};

/// Past this many, objects are only read one by one, so that memory stays bounded.
const MAX_OBJECTS: usize = 100_000;

#[derive(Default)]
pub(super) struct Objects(Mutex<Kept>);

#[derive(Default)]
struct Kept {
    count: usize,
    inventory: Inventory,
    /// By namespace and object: where it lies, and after that its Events.
    places: HashMap<(Box<str>, Reference), Vec<Place>>,
    shoots: usize,
    last_shoot: Option<PlainShoot>,
}

impl Objects {
    pub(super) fn keep(&self, object: &Value, place: Place) {
        let kept = &mut *self.lock();
        if object["kind"] == "Shoot" {
            (kept.shoots, kept.last_shoot) = (kept.shoots + 1, PlainShoot::from_json(object).ok());
        } else if kept.count < MAX_OBJECTS
            && let Some(key) = kept.inventory.insert(object)
        {
            let places = kept.places.entry(key).or_default();
            places.insert(if object["kind"] == "Event" { places.len() } else { 0 }, place);
            kept.count += 1;
        }
    }

    /// The incident's report, with each tree's diagnoses in place of those of its objects.
    pub(super) fn report(&self, mut incident: Incident, catalogue: &Catalogue) -> Report {
        let Kept { count, inventory, places, shoots, last_shoot } = &*self.lock();
        let clock =
            Clock::some_time_after(inventory.latest_time().unwrap_or(Timestamp::UNIX_EPOCH));
        let (mut revised, mut diagnoses) = (HashSet::<Place>::new(), Vec::new());
        for tree in inventory.trees().filter(|_| *count < MAX_OBJECTS) {
            let places =
                |object: &Reference| places.get(&(tree.namespace().into(), object.clone()));
            let reading = cluster_api::read(&tree, catalogue, clock, &PoolCauses::default());
            let found = reading.sources.iter().zip(reading.cluster.status.diagnoses);
            let found = found.filter_map(|(source, it)| Some((*places(source)?.first()?, it)));
            let found: Vec<_> = found.collect();
            // A Cluster alone only sums up what is missing here, so its silence proves little.
            if !found.is_empty() || tree.objects().count() > 1 {
                revised.extend(tree.objects().filter_map(places).flatten());
                diagnoses.extend(found);
            }
        }
        incident.revise(|place| revised.contains(&place), diagnoses);

        let mut report = incident.report();
        if let Some(shoot) = last_shoot.as_ref().filter(|_| *shoots == 1) {
            let subject = format!("Shoot {}: ", shoot.name());
            for diagnosis in report.findings.iter_mut().map(|finding| &mut finding.diagnosis) {
                if diagnosis.field.is_none() && diagnosis.summary.starts_with(&subject) {
                    diagnosis.field = shoot.field(diagnosis);
                }
            }
        }
        report
    }

    fn lock(&self) -> MutexGuard<'_, Kept> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
