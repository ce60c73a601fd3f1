//! Which Runtime a Shoot belongs to.

use std::cmp::Reverse;

use kube::ResourceExt;
use trellis_api::gardener::Shoot;
use trellis_api::{Binding, Runtime, Timestamp, keys};
use trellis_shoot::{Identity, identity};

use super::annotations;

/// The Shoot and id that a Runtime claims, and how it ranks against others that claim them.
#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    pub runtime: String,
    pub shoot: String,
    pub runtime_id: String,
    rank: ClaimRank,
    created: Option<Timestamp>,
    pub(crate) deleting: bool,
}

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
enum ClaimRank {
    Applied,
    Bound,
    HasShoot,
    Provisioned,
}

impl Claim {
    pub fn of(runtime: &Runtime) -> Self {
        let Identity { shoot, runtime_id } = identity(runtime);
        let rank = match &runtime.status {
            Some(status) if status.provisioning_completed => ClaimRank::Provisioned,
            Some(status) if status.shoot.is_some() || status.shoot_last_operation.is_some() => {
                ClaimRank::HasShoot
            }
            _ if matches!(Binding::of(runtime), Ok(Some(_))) => ClaimRank::Bound,
            _ => ClaimRank::Applied,
        };
        Self {
            runtime: runtime.name_any(),
            shoot,
            runtime_id,
            rank,
            created: runtime.creation_timestamp().map(|time| time.0),
            deleting: runtime.metadata.deletion_timestamp.is_some(),
        }
    }

    /// Whether status says that there has been a Shoot.
    pub(crate) fn had_shoot(&self) -> bool {
        self.rank >= ClaimRank::HasShoot
    }

    /// The best of the `rivals`, if it is better than this claim.
    pub(crate) fn outranked_by<'a>(
        &self,
        rivals: impl Iterator<Item = &'a Self>,
    ) -> Option<&'a Self> {
        rivals
            .max_by_key(|rival| rival.sort_key())
            .filter(|rival| rival.sort_key() > self.sort_key())
    }

    fn sort_key(&self) -> impl Ord {
        (self.rank, Reverse(self.created), Reverse(&self.runtime))
    }
}

/// Whose a Shoot is, from one Runtime's point of view.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Ownership<'a> {
    Ours,
    /// It carries no id, and no rival comes first.
    Unclaimed,
    /// It carries this other id.
    OtherId(&'a str),
    Rival(&'a Claim),
    /// It carries our id, but names a Runtime that is not in the cache.
    OwnerNotCached(&'a str),
}

pub(crate) fn ownership<'a>(claim: &Claim, shoot: &'a Shoot, rivals: &'a [Claim]) -> Ownership<'a> {
    let Some(id) = annotations::runtime_id(shoot) else {
        return claim.outranked_by(rivals.iter()).map_or(Ownership::Unclaimed, Ownership::Rival);
    };
    if id != claim.runtime_id {
        return Ownership::OtherId(id);
    }
    match shoot.annotation(keys::shoot::RUNTIME_NAME) {
        Some(named) if named == claim.runtime => Ownership::Ours,
        Some(named) => rivals
            .iter()
            .find(|rival| rival.runtime == named)
            .map_or(Ownership::OwnerNotCached(named), Ownership::Rival),
        None => ownership_by_id(claim, rivals),
    }
}

/// For a Shoot that carries our id and names no existing Runtime.
/// A rival with another id has no claim to it, however old it is.
pub(crate) fn ownership_by_id<'a>(claim: &Claim, rivals: &'a [Claim]) -> Ownership<'a> {
    let same_id = rivals.iter().filter(|rival| rival.runtime_id == claim.runtime_id);
    claim.outranked_by(same_id).map_or(Ownership::Ours, Ownership::Rival)
}
