//! Incidents of other Runtimes that asked for what a manifest asks for.

use std::collections::BTreeMap;

use trellis_api::spec::Worker;
use trellis_api::{Cause, IncidentOutcome, Runtime};

use super::incident::Incident;

/// Something that a manifest asks for, and the incidents in which it failed.
pub struct Precedent<'a> {
    /// Such as `m6i.large in eu-west-2a`.
    pub request: String,
    pub cause: Cause,
    /// The latest first.
    pub incidents: Vec<&'a Incident>,
}

impl<'a> Precedent<'a> {
    /// The causes that say something about the next request for the same thing.
    pub const CAUSES: [Cause; 3] =
        [Cause::CapacityUnavailable, Cause::MachineTypeUnavailable, Cause::QuotaExceeded];

    /// `live` is the Runtime that the manifest would change, and `incidents` are in order.
    pub fn all(manifest: &Runtime, live: Option<&Runtime>, incidents: &'a [Incident]) -> Vec<Self> {
        let nearby = incidents.iter().rev().filter(|Incident { spec, .. }| {
            // A deleted Runtime of the same name was an earlier try, and counts as another.
            let is_own = manifest.metadata.name.as_ref() == Some(&spec.runtime)
                && spec.outcome != IncidentOutcome::Deleted;
            !is_own && (&*spec.provider, &*spec.region) == (manifest.provider(), manifest.region())
        });
        let account = &manifest.spec.shoot.secret_binding_name;
        let grows = live.is_none_or(|live| asks_for_more(manifest, live));
        let mut found = BTreeMap::<_, Vec<_>>::new();
        for incident in nearby {
            let mut requests = match incident.cause() {
                Cause::CapacityUnavailable | Cause::MachineTypeUnavailable => {
                    shared_machines(manifest, incident)
                }
                Cause::QuotaExceeded
                    if grows && incident.spec.account.as_ref() == Some(account) =>
                {
                    vec![format!("more from the account {account} in {}", manifest.region())]
                }
                _ => continue,
            };
            requests.sort();
            requests.dedup();
            for request in requests {
                found.entry((request, incident.cause())).or_default().push(incident);
            }
        }
        let precedent = |((request, cause), incidents)| Self { request, cause, incidents };
        found.into_iter().map(precedent).collect()
    }
}

/// Each machine type and zone that both the manifest and the incident have.
fn shared_machines(manifest: &Runtime, incident: &Incident) -> Vec<String> {
    let mut shared = Vec::new();
    for pool in manifest.spec.shoot.provider.pools() {
        let (machine, zones) = (&pool.machine.type_, pool.zones.as_deref().unwrap_or_default());
        for failed in incident.spec.pools.iter().filter(|failed| failed.machine_type == *machine) {
            // A pool without zones may land in any.
            if zones.is_empty() || failed.zones.is_empty() {
                shared.push(format!("{machine} in {}", manifest.region()));
            }
            let zones = zones.iter().filter(|zone| failed.zones.contains(zone));
            shared.extend(zones.map(|zone| format!("{machine} in {zone}")));
        }
    }
    shared
}

/// Whether the manifest has more nodes of any machine type than the live Runtime, at its least or
/// at its most.
fn asks_for_more(manifest: &Runtime, live: &Runtime) -> bool {
    let nodes = |runtime: &Runtime, machine: &str, bound: fn(&Worker) -> i32| -> i64 {
        let pools = runtime.spec.shoot.provider.pools();
        pools.filter(|pool| pool.machine.type_ == machine).map(|pool| i64::from(bound(pool))).sum()
    };
    let bounds: [fn(&Worker) -> i32; 2] = [|pool| pool.minimum, |pool| pool.maximum];
    manifest.spec.shoot.provider.pools().any(|pool| {
        let machine = &pool.machine.type_;
        bounds.iter().any(|&bound| nodes(manifest, machine, bound) > nodes(live, machine, bound))
    })
}
