//! The crate's behaviour, through its public interface.

mod admission;
mod adoption;
mod authentication;
mod body;
mod config;
mod creation;
mod dedicated;
mod defaults;
mod import;
mod kim;
mod nodes;
mod properties;
mod providers;
mod registry_cache;
mod rollout;
mod setup;
mod subnets;
mod support;
mod update;
mod upgrade;
mod validation;
