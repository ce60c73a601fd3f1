//! A pool as it would be written, beside its live self.

use serde_json::Value;
use trellis_api::Diagnosis;
use trellis_api::gardener::MachineType;

use crate::input::{Pool, RenderInput};
use crate::json::{Json, same};
use crate::nodes;

/// Takes a fault, with its path in the pool.
pub(super) type Refuse<'a> = &'a mut dyn FnMut(&str, Diagnosis);

pub(super) struct MergedPool<'a> {
    pub(super) input: &'a RenderInput<'a>,
    pub(super) shoot: &'a Value,
    pub(super) pool: &'a Pool<'a>,
    pub(super) merged: &'a Value,
}

impl<'a> MergedPool<'a> {
    pub(super) fn differs(&self, path: &str) -> bool {
        !same(self.merged.at(path), self.pool.live.at(path))
    }

    /// The string at `path`, unless the live pool has the same.
    pub(super) fn changed(&self, path: &str) -> Option<&'a str> {
        self.merged.text(path).filter(|_| self.differs(path))
    }

    pub(super) fn field(&self, path: &str) -> String {
        self.pool.field(path)
    }

    pub(super) fn updates_in_place(&self) -> bool {
        nodes::updates_in_place(self.merged)
    }

    pub(super) fn kubelet_version(&self) -> Option<&'a str> {
        nodes::kubelet_version(self.shoot, self.merged)
    }

    pub(super) fn running_kubelet_version(&self) -> Option<&'a str> {
        nodes::kubelet_version(self.input.live, self.pool.live).filter(|_| !self.pool.is_new())
    }

    pub(super) fn machine_type(&self) -> Option<&'a MachineType> {
        let offers = &self.input.profile?.spec.machine_types;
        offers.iter().find(|offer| offer.name == self.pool.wanted.machine.type_)
    }
}
