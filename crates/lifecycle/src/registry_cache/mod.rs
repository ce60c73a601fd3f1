//! The pure parts of a look at a cluster's registry caches: from its RegistryCacheConfigs to the
//! Runtime's list, the copies of credentials in Gardener, and each config's status.

mod collect;
mod copies;
mod report;
#[cfg(test)]
mod tests;

pub use collect::{Collected, MAX_CONFIGS, collect, has_module, too_many_configs};
pub use copies::{Copies, CopyStep, missing_secret};
pub use report::{ConfigState, Running, with_state};
