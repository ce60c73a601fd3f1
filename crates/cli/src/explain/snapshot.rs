//! What is known of one cluster at some moment, from a server or from a file.

use k8s_openapi::api::core::v1::Event;
use trellis_api::{Runtime, Timestamp};
use trellis_view::Suggest;
use trellis_view::history::Incident;

use crate::observed::Observed;
use crate::output::Console;

pub(super) struct Snapshot {
    /// `None` if it is gone, and only its incidents are left.
    pub(super) runtime: Option<Runtime>,
    /// The cluster that `runtime` stands in for, if Trellis did not create it.
    pub(super) other: Option<Observed>,
    pub(super) events: Vec<Event>,
    pub(super) incidents: Vec<Incident>,
    pub(super) at: Timestamp,
    pub(super) suggest: Suggest,
}

/// For the parts that an explanation can do without.
pub(super) fn or_warn<T>(
    listed: anyhow::Result<Vec<T>>,
    consequence: &str,
    console: &Console,
) -> Vec<T> {
    listed
        .inspect_err(|error| console.warn(&format!("{consequence}: {error:#}")))
        .unwrap_or_default()
}
