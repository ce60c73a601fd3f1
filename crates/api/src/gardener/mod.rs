//! The parts of Gardener's resources that Trellis reads.
//!
//! These types are narrow and lenient, and are never written back: an update
//! merges into the live JSON, so that fields unknown here survive.

mod pools;
mod profile;
mod references;
mod seed;
mod shoot;

pub use pools::{Pool, PoolVersions};
pub use profile::{
    Classification, CloudProfile, CloudProfileSpec, CriOffer, ImageOffer, InPlaceUpdates,
    KubernetesOffer, Limits, MachineStorage, MachineType, Named, OfferedVersion, Region,
    RuntimeOffer, VolumeType, Zone,
};
pub use seed::{Seed, SeedMeta};
pub use shoot::{
    Address, HealthCheck, LastError, LastMaintenance, LastOperation, OperationState, OperationType,
    Shoot, ShootMeta, ShootSpec, ShootStatus,
};

pub const GROUP: &str = "core.gardener.cloud";
pub const VERSION: &str = "v1beta1";
