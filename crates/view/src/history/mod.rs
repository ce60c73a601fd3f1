//! Incidents: listed, grouped, and read for what they say about a Runtime or a manifest.

mod gone;
mod group;
mod incident;
mod precedent;

pub use gone::Gone;
pub use group::{Group, Key};
pub use incident::{Incident, chronological, keep_named};
pub use precedent::Precedent;
