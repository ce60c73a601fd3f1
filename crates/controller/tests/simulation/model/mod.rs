//! Both servers and the way to them, around the real controller.
//!
//! ```text
//! Event ─► World ─► Servers ◄─ Network ◄─ Replica ◄─ ports ◄─ Controller
//!                    │   └───── watches ────► ┘
//!                    └─ Oracle: what is true, and the invariants
//! ```
//!
//! Only one thing happens at a time, and the clock moves only when it is told to.

mod causes;
mod control_plane;
mod event;
mod executor;
mod garden;
mod gardenlet;
mod limits;
mod neighbour;
mod network;
mod objects;
mod oracle;
mod order;
mod outcome;
mod process;
mod replica;
mod restores;
mod routes;
mod servers;
mod status;
mod status_rules;
mod table;
mod world;

pub(crate) use self::event::{Edit, Event, Intruder, Opening, Switch};
pub(crate) use self::gardenlet::Trouble;
pub(crate) use self::neighbour::Neighbour;
pub(crate) use self::network::{Aim, Fate, Fault};
pub(crate) use self::order::Machine;
pub(crate) use self::restores::Etcd;
pub(crate) use self::world::World;
