//! The scenarios. Each can run alone; together they run in the order of this list, which has those
//! that need a fleet at rest before those that change it.

mod bare;
mod cluster_api;
mod latency;
mod memory;
mod plugin;
mod provision;
mod requests;
mod rest;
mod restart;
mod sizes;

use clap::ValueEnum;

use self::sizes::{MEDIUM, SMALL};
use crate::harness::Harness;
use crate::report::Rows;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Scenario {
    /// The requests of one provisioning
    Requests,
    /// `kubectl trellis check` of 1,000 manifests
    Check,
    /// Time and memory per Runtime, beside a fleet of 1,000
    Growth,
    /// From start to serving, beside a bare list
    Restart,
    /// A scrape of /metrics
    Scrape,
    /// `kubectl trellis fleet`, beside `kubectl get`
    Fleet,
    /// Peak memory when every watch expires
    Relist,
    /// Requests, CPU and memory while nothing changes
    Rest,
    /// The memory of one of four shards, beside a single process's
    Shard,
    /// From a spec change to `Pending`, also while Gardener is away
    SpecChange,
    /// From a Shoot's change to the Runtime's status, beside a bare round trip
    ShootChange,
    /// Memory with two incidents for each Runtime
    Incidents,
    /// From Gardener's success to `Ready`, in a burst of 200 creates
    Finish,
    /// A burst of creates beside a bare client, and spec changes during it
    Provision,
    /// Memory and requests of `--source cluster-api`, on Clusters of 10 Machines
    ClusterApi,
}

impl Scenario {
    pub(crate) fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }

    /// Whether it runs unasked at this size.
    pub(crate) fn suits(self, size: usize) -> bool {
        match self {
            Self::Requests | Self::Check | Self::Finish | Self::Provision | Self::ClusterApi => {
                size == SMALL
            }
            Self::Growth => size > SMALL,
            Self::Fleet => size <= MEDIUM,
            _ => true,
        }
    }

    pub(crate) async fn run(self, harness: &mut Harness) -> Rows {
        match self {
            Self::Requests => Ok(provision::requests(harness)),
            Self::Check => plugin::check(harness).await,
            Self::Growth => restart::growth(harness).await,
            Self::Restart => restart::restart(harness).await,
            Self::Scrape => rest::scrape(harness).await,
            Self::Fleet => plugin::fleet(harness).await,
            Self::Relist => rest::relist(harness).await,
            Self::Rest => rest::rest(harness).await,
            Self::SpecChange => latency::spec_change(harness).await,
            Self::ShootChange => latency::shoot_change(harness).await,
            Self::Shard => memory::shard(harness).await,
            Self::Incidents => memory::incidents(harness).await,
            Self::Finish => provision::finish(harness).await,
            Self::Provision => provision::burst(harness).await,
            Self::ClusterApi => cluster_api::rest(harness).await,
        }
    }
}
