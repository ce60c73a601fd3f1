//! The caches that the watches feed, kept small enough for ten thousand clusters.

mod cache;
mod entries;
mod packed;
mod shard;
mod stores;
#[cfg(test)]
mod tests;

pub(crate) use self::cache::{Change, Entry, Index, Key, Store};
pub(crate) use self::entries::{AclEntry, ProfileEntry, RuntimeEntry, SecretEntry};
pub(crate) use self::stores::{Changed, Stores};
