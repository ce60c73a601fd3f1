//! A cluster that Trellis did not create, as the verbs show it.

use std::collections::BTreeSet;

use anyhow::{bail, ensure};
use k8s_openapi::api::core::v1::Event;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use serde_json::Value;
use trellis_api::{ConditionType, State, Timestamp};
use trellis_diagnose::{Catalogue, sanitize};
use trellis_sources::cluster_api::{self, Inventory, PoolCauses, Tree};
use trellis_sources::{Clock, ClusterStatus, Kind, PlainShoot};
use trellis_view::history::Incident;
use trellis_view::status::{is_stalled, is_true};
use trellis_view::{Suggest, quote};

use crate::output::some_of;
use crate::saved;

pub(crate) struct Observed {
    pub(crate) cluster: ClusterStatus,
    pub(crate) events: Vec<Event>,
    /// The kinds below it that were not read.
    pub(crate) unknown: Vec<String>,
}

impl From<ClusterStatus> for Observed {
    fn from(cluster: ClusterStatus) -> Self {
        Self { cluster, events: Vec::new(), unknown: Vec::new() }
    }
}

impl Observed {
    /// `pool_causes` is what the last reading of this tree left, and is brought up to date.
    pub(crate) fn of_tree(
        tree: &Tree,
        unknown: Vec<String>,
        clock: Clock,
        pool_causes: &mut PoolCauses,
    ) -> Self {
        let reading = cluster_api::read(tree, &Catalogue::builtin(), clock, pool_causes);
        *pool_causes = reading.pool_causes;
        let events = tree.events().map(|event| Event {
            type_: Some("Warning".to_owned()),
            reason: Some(sanitize(&event.reason, 128)),
            message: Some(format!("{}: {}", event.regarding.name, event.message)),
            last_timestamp: event.last.map(Time),
            ..Event::default()
        });
        Self { cluster: reading.cluster, events: events.collect(), unknown }
    }

    /// The Clusters and the Shoots of a saved file, as they stand at `at`.
    pub(crate) fn in_file(file: &saved::File, at: Timestamp) -> anyhow::Result<Vec<Self>> {
        let (mut inventory, mut kinds, mut found) =
            (Inventory::default(), BTreeSet::new(), Vec::new());
        for document in &file.documents {
            if document.kind() == "Shoot" {
                // Decoded as a Shoot first, for an error that names its line.
                document.decode::<trellis_api::gardener::Shoot>()?;
                let shoot = PlainShoot::from_json(&document.decode()?)?;
                found.push(shoot.read(&Catalogue::builtin(), Clock::at(at)).into());
            } else {
                inventory.insert(&document.decode::<Value>()?);
                kinds.insert(document.kind());
            }
        }
        let missing = inventory.missing().into_iter().map(|it| sanitize(&it.kind, 128));
        let unknown: BTreeSet<_> = missing.filter(|kind| !kinds.contains(&**kind)).collect();
        found.extend(inventory.trees().map(|tree| {
            let unknown = unknown.iter().cloned().collect();
            Self::of_tree(&tree, unknown, Clock::at(at), &mut PoolCauses::default())
        }));
        Ok(found)
    }

    /// The one that is meant, of those that were `found` in some `place`.
    pub(crate) fn only(mut found: Vec<Self>, place: &str) -> anyhow::Result<Option<Self>> {
        let name = |Self { cluster, .. }: &Self| {
            format!("{} (in {})", cluster.kind.id(cluster.name()), cluster.namespace())
        };
        let names: Vec<_> = found.iter().map(name).collect();
        ensure!(
            names.len() < 2,
            "there are several clusters {place}; name one of {}",
            some_of(&names, 5)
        );
        Ok(found.pop())
    }

    /// The command that follows it further, unless that would end at once.
    pub(crate) fn next(&self, suggest: &Suggest) -> Option<String> {
        let ClusterStatus { kind, status, paused, metadata, .. } = &self.cluster;
        let verb = match status.state {
            _ if *paused || is_stalled(status) || is_true(status, ConditionType::Ready) => {
                return None;
            }
            State::Terminating => "wait --for=delete",
            _ => "wait",
        };
        let words = format!("{verb} {}", quote(&kind.id(self.cluster.name())));
        Some(suggest.trellis(&words, metadata.namespace.as_deref()))
    }
}

/// What the verbs call a cluster of this kind. `None` stands for Runtimes.
pub(crate) fn noun(kind: Option<Kind>) -> &'static str {
    kind.map_or("Runtime", Kind::as_str)
}

/// The argument that names a cluster, quoted for a shell.
pub(crate) fn argument(kind: Option<Kind>, name: &str) -> String {
    kind.map_or_else(|| quote(name), |kind| quote(&kind.id(name)))
}

/// The one kind that `ids` have, and the names in them. One without a prefix has the `usual` kind.
pub(crate) fn split_all(
    ids: &[String],
    usual: Option<Kind>,
) -> anyhow::Result<(Option<Kind>, Vec<&str>)> {
    let split =
        ids.iter().map(|id| Kind::split(id).map_or((usual, &**id), |it| (Some(it.0), it.1)));
    let (kinds, names): (BTreeSet<_>, Vec<_>) = split.unzip();
    match Vec::from_iter(kinds)[..] {
        [] => Ok((usual, names)),
        [kind] => Ok((kind, names)),
        _ => bail!("Runtimes, Clusters and Shoots each take a command of their own"),
    }
}

/// Keeps the incidents of these kinds of cluster.
pub(crate) fn keep_about(incidents: &mut Vec<Incident>, kinds: &[Option<Kind>]) {
    incidents
        .retain(|it| kinds.iter().any(|kind| kind.map(Kind::as_str) == it.spec.kind.as_deref()));
}
