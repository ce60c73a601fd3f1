//! The control plane and Gardener, as the verbs reach them.

mod connection;
mod garden;
mod incidents;
mod kubeconfig;
mod others;
mod rollouts;
mod runtimes;
mod server;
mod trees;

pub(crate) use connection::Connection;
pub(crate) use garden::{Garden, GardenFlags, cloud_profiles};
pub(crate) use incidents::{Incidents, NoHistory};
pub(crate) use others::{Others, Source};
pub(crate) use runtimes::{ControlPlane, Scope, Targets, answers_to, choose};
