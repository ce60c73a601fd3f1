//! Keeping a kubeconfig fresh in its Secret, judged by the Secret's metadata alone.

mod owner;
mod rotation;

pub use owner::{Owners, is_protected};
pub use rotation::{Action, Decision, Failure, Observation, RotationState, decide};

pub use crate::model::secret::{Granted, SECRET_PREFIX, StoredKubeconfig, secret_name};
