//! Either server is put back to an earlier state, as by a restore of its etcd.

use kube::ResourceExt;
use trellis_api::keys;
use trellis_controller::request::Kind;
use trellis_shoot::authentication_config_map_name;

use super::objects::{Holder, LiveShoot};
use super::servers::Servers;
use super::table::Object;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Etcd {
    ControlPlane,
    Gardener,
}

impl Etcd {
    pub(super) fn watched_kinds(self) -> &'static [Kind] {
        match self {
            Self::ControlPlane => &[Kind::Runtime, Kind::GardenerCluster, Kind::Secret],
            Self::Gardener => &[Kind::Shoot],
        }
    }
}

impl Servers {
    pub(super) fn roll_back(&mut self, etcd: Etcd, backup: &Self) {
        self.oracle.rolled_back = true;
        match etcd {
            Etcd::ControlPlane => {
                self.runtimes.roll_back(&backup.runtimes);
                self.clusters.roll_back(&backup.clusters);
                self.secrets.roll_back(&backup.secrets);
                self.oracle.bound.clone_from(&backup.oracle.bound);
                self.oracle.restored.extend(backup.oracle.restored.iter().cloned());
                self.oracle.at_rest.clear();
            }
            Etcd::Gardener => {
                self.shoots.roll_back(&backup.shoots);
                self.config_maps.roll_back(&backup.config_maps);
                let unconsented = &backup.oracle.adopted_without_consent;
                self.oracle.adopted_without_consent.extend(unconsented.iter().cloned());
                self.oracle.deleted_from_outside = true;
            }
        }
        for live in self.shoots.all().cloned().collect::<Vec<_>>() {
            self.compare_with_holder(&live);
        }
        // The Runtime that wrote such a ConfigMap may be gone, or may have moved on.
        let has_config_map =
            |shoot: &&str| self.config_maps.get(&authentication_config_map_name(shoot)).is_some();
        let left = ["one", "two"].into_iter().filter(has_config_map).collect::<Vec<_>>();
        self.oracle.intruded.extend(left);
    }

    /// One side no longer knows what the other did since the backup.
    fn compare_with_holder(&mut self, live: &LiveShoot) {
        let Holder::Runtime(name) = &live.holder else { return };
        let marked = |key| live.shoot.annotation(key);
        let holder = self.runtimes.get(name).filter(|runtime| {
            runtime.claim.shoot == live.name()
                && self.oracle.bound.contains_key(name)
                && marked(keys::shoot::RUNTIME_ID) == Some(&runtime.claim.runtime_id)
                && marked(keys::shoot::RUNTIME_UID)
                    .is_none_or(|uid| Some(uid) == runtime.runtime.uid().as_deref())
        });
        match holder {
            None => self.shoots.annotate(live.name(), |live| live.holder = live.holder.lost()),
            Some(runtime) if runtime.order.size < live.size() => {
                self.oracle.restored.insert(name.clone());
                self.oracle.consented.remove(&runtime.runtime.uid().unwrap());
            }
            Some(_) => {}
        }
    }
}
