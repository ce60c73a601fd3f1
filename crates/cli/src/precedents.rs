//! `check --fleet`: warnings for what has lately failed for other Runtimes.

use std::collections::BTreeMap;

use kube::ResourceExt;
use trellis_api::{Cause, Runtime, SignedDuration, Timestamp};
use trellis_view::history::{Incident, Precedent};

use crate::cluster::{Connection, ControlPlane, Incidents, Scope};
use crate::output::{Console, age, count, some_of};

const LATELY: SignedDuration = SignedDuration::from_hours(7 * 24);
const MAX_NAMED: usize = 3;

#[derive(Default)]
pub(crate) struct Precedents {
    incidents: Vec<Incident>,
    /// The live Runtimes by name, if any incident makes them matter.
    live: BTreeMap<String, Runtime>,
}

impl Precedents {
    /// Never fails: a manifest is not at fault because the fleet cannot be read.
    pub(crate) async fn load(connection: &Connection, console: &Console) -> Self {
        Self::read(connection, console).await.unwrap_or_else(|error| {
            console.warn(&format!("the fleet's incidents are left out: {error:#}"));
            Self::default()
        })
    }

    async fn read(connection: &Connection, console: &Console) -> anyhow::Result<Self> {
        let (plane, scope) = (ControlPlane::connect(connection).await?, Scope::default());
        let mut incidents =
            Incidents::of(&plane, &scope, console).with_causes(&Precedent::CAUSES).await?;
        let since = Timestamp::now() - LATELY;
        incidents.retain(|incident| incident.lasted_until(since));

        let mut live = BTreeMap::new();
        let is_at_quota = |runtime: &Runtime| {
            let account = Some(&runtime.spec.shoot.secret_binding_name);
            incidents.iter().any(|incident| incident.spec.account.as_ref() == account)
        };
        let keep = |runtime: Runtime| {
            live.extend(is_at_quota(&runtime).then(|| (runtime.name_any(), runtime)));
        };
        if incidents.iter().any(|incident| incident.cause() == Cause::QuotaExceeded)
            && let Err(error) = plane.each(&scope, keep).await
        {
            console.warn(&format!("each manifest counts as a new cluster: {error:#}"));
        }
        Ok(Self { incidents, live })
    }

    pub(crate) fn warnings(&self, manifest: &Runtime) -> Vec<String> {
        let live = self.live.get(&manifest.name_any());
        Precedent::all(manifest, live, &self.incidents).iter().map(warning).collect()
    }
}

fn warning(Precedent { request, cause, incidents }: &Precedent) -> String {
    let now = Timestamp::now();
    let name = |incident: &&Incident| {
        let when = match incident.is_ongoing() {
            true => "ongoing".to_owned(),
            false => format!("ended {} ago", age(now.duration_since(incident.until(now)))),
        };
        format!("{} (of {}, {when})", incident.name, incident.spec.runtime)
    };
    let names = some_of(&incidents.iter().map(name).collect::<Vec<_>>(), MAX_NAMED);
    let total = count(incidents.len(), "incident");
    format!("It asks for {request}, which has lately failed with {cause} in {total}: {names}.")
}
