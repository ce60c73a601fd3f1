//! Counts deletions against `--max-deletions-per-hour`, on a Lease that all shards share.

use k8s_openapi::api::coordination::v1::Lease;
use kube::ResourceExt;
use trellis_api::Runtime;
use trellis_lifecycle::Outcome;
use trellis_lifecycle::deletion_limit::{Booking, book};

use crate::context::Context;
use crate::request::{Failure, Kind, decode};

const LEASE: &str = "trellis-deletions";

/// The resource version makes the count exact: of two concurrent bookings, one gets a conflict.
pub(crate) async fn book_deletion(runtime: &Runtime, cx: &Context) -> Result<Outcome, Failure> {
    let stored = cx.control_plane.find(Kind::Lease.get(LEASE)).await?;
    let mut lease: Lease = stored.as_deref().map(decode).transpose()?.unwrap_or_default();
    lease.metadata.name = Some(LEASE.to_owned());
    let (uid, limit) =
        (runtime.uid().unwrap_or_default(), cx.options.policy.max_deletions_per_hour);
    let write = match book(lease.annotations_mut(), &uid, limit, cx.clock.now()) {
        Booking::Known => return Ok(Outcome::Done),
        Booking::FullUntil(time) => return Ok(Outcome::Booked(time)),
        Booking::Added if stored.is_some() => Kind::Lease.update(LEASE, &lease),
        Booking::Added => Kind::Lease.create(&lease),
    };
    cx.control_plane.send(write).await.map(|_| Outcome::Done)
}
