//! A second operator in the same Gardener project, with a control plane of its own. Its Runtime has
//! the name, the Shoot and the id of our `a`.

use kube::ResourceExt;
use trellis_api::keys;

use super::event::{Edit, Event};
use super::objects::{Holder, Kubeconfig, LiveRuntime, LiveShoot};
use super::oracle::ShootWrite;
use super::order::{Machine, Order};
use super::servers::Servers;
use super::table::Object;

/// What the users of the second operator do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Neighbour {
    /// As in a second release that is given the same manifest.
    Applies,
    /// As in a restore drill: our Runtime, with its annotations.
    Restores,
    ChangesMachines,
    Deletes,
}

impl Servers {
    pub(super) fn neighbour_acts(&mut self, act: Neighbour) {
        let copy = self.runtimes.get("a").filter(|_| act == Neighbour::Restores);
        if !self.can_tell_neighbour(copy.as_deref()) {
            return;
        }
        self.oracle.intruded.insert("one");
        let (now, size) = (self.now, 2 + self.serial());
        let theirs = self.neighbour.get_or_insert_with(|| Box::new(Self::of_neighbour()));
        theirs.now = now;
        match (act, copy) {
            (Neighbour::Restores, Some(ours)) => {
                self.oracle.intruded.insert(ours.order.shoot);
                theirs.create_runtime(ours.runtime.clone(), ours.order);
            }
            (Neighbour::Applies | Neighbour::Restores, _) => {
                theirs.apply("a", "x", Order::new("one", size));
            }
            (Neighbour::ChangesMachines, _) => {
                theirs.undergo(Event::Edit("a", Edit::Machine(Machine::Large)));
            }
            (Neighbour::Deletes, _) => theirs.undergo(Event::Delete("a")),
        }
    }

    /// The neighbour writes only to a Shoot that is its own or nobody's.
    pub(super) fn check_neighbours_write(
        &mut self,
        by: &LiveRuntime,
        live: &LiveShoot,
        write: ShootWrite,
    ) -> Holder {
        let adopts = live.holder == Holder::Nobody
            && write == ShootWrite::Update
            && (by.asks(keys::runtime::ADOPT_SHOOT) || !live.has_other_machines_than(by));
        self.oracle.require(adopts || live.holder == Holder::Neighbour, || {
            format!("the neighbour did {write:?} to {}, held by {:?}", live.name(), live.holder)
        });
        if write == ShootWrite::Release { Holder::Nobody } else { Holder::Neighbour }
    }

    /// The neighbour has a kubeconfig only for a cluster that is or was its own.
    pub(super) fn check_neighbours_secrets(&mut self) {
        let held = self.shoots.all().filter(|live| live.holder == Holder::Neighbour);
        self.oracle.neighbours_shoots.extend(held.map(|live| live.shoot.metadata.uid.clone()));
        for secret in self.neighbour.iter().flat_map(|theirs| theirs.secrets.all()) {
            let own = self.oracle.neighbours_shoots.contains(&Kubeconfig::of(secret).shoot_uid);
            self.oracle.require(own, || {
                format!("the neighbour's {} opens another's cluster", secret.name_any())
            });
        }
    }
}
