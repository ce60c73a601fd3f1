//! All that outlives the operator.

use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use trellis_api::{GardenerCluster, Timestamp};
use trellis_controller::ports::WatchEvent;
use trellis_controller::request::Kind;

use super::gardenlet::Trouble;
use super::objects::{LiveRuntime, LiveShoot};
use super::oracle::Oracle;
use super::table::Table;

#[derive(Clone, Default)]
pub(crate) struct Servers {
    pub(crate) now: Timestamp,

    pub(crate) runtimes: Table<LiveRuntime>,
    pub(crate) clusters: Table<GardenerCluster>,
    pub(crate) secrets: Table<Secret>,
    /// KIM's CRD is installed, and prunes the fields that Trellis adds to status.
    pub(super) prunes: bool,

    pub(crate) shoots: Table<LiveShoot>,
    pub(crate) config_maps: Table<ConfigMap>,
    pub(super) gardener_is_down: bool,
    /// The credentials binding is missing, so Gardener refuses every Shoot.
    pub(super) lacks_binding: bool,
    /// What the gardenlet's next run ends in.
    pub(super) doom: Option<Trouble>,

    /// An annotation that Shoots lose, and whether a webhook drops it from each write.
    pub(super) lossy_mark: Option<&'static str>,
    pub(super) webhook: bool,

    /// The second operator's control plane. Its Gardener is this one, and its oracle is not asked.
    pub(super) neighbour: Option<Box<Self>>,
    pub(super) is_neighbour: bool,

    pub(crate) oracle: Oracle,
    serial: i64,
}

impl Servers {
    pub(super) fn of_neighbour() -> Self {
        Self { is_neighbour: true, serial: 1_000_000, ..Self::default() }
    }

    /// The servers that have the objects of this kind, for our operator or for the neighbour.
    pub(super) fn hosting(&self, kind: Kind, neighbour: bool) -> &Self {
        self.neighbour.as_deref().filter(|_| neighbour && kind != Kind::Shoot).unwrap_or(self)
    }

    /// A number that has not been used before.
    pub(super) fn serial(&mut self) -> i64 {
        self.serial += 1;
        self.serial
    }

    pub(super) fn uid(&mut self) -> String {
        format!("uid-{}", self.serial())
    }

    pub(super) fn version(&self, kind: Kind) -> usize {
        match kind {
            Kind::Runtime => self.runtimes.version(),
            Kind::GardenerCluster => self.clusters.version(),
            Kind::Secret => self.secrets.version(),
            _ => self.shoots.version(),
        }
    }

    pub(super) fn watch(&self, kind: Kind, at: Option<usize>) -> (Vec<WatchEvent>, usize) {
        match kind {
            Kind::Runtime => self.runtimes.watch(at),
            Kind::GardenerCluster => self.clusters.watch(at),
            Kind::Secret => self.secrets.watch(at),
            _ => self.shoots.watch(at),
        }
    }

    /// How many changes both servers have stored.
    pub(crate) fn writes(&self) -> usize {
        self.runtimes.version()
            + self.clusters.version()
            + self.secrets.version()
            + self.shoots.version()
            + self.config_maps.version()
            + self
                .neighbour
                .as_ref()
                .map_or(0, |theirs| theirs.clusters.version() + theirs.secrets.version())
    }
}
