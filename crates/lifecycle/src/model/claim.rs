//! What a Runtime claims, and which of two claims is the better.

use std::cmp::Reverse;

use kube::ResourceExt;

use trellis_api::{Binding, DeletionPolicy, Runtime, Timestamp};
use trellis_shoot::{Identity, identity};

/// The Shoot and id that a Runtime claims, and how it ranks against others that claim them.
#[derive(Clone, Debug, Hash, PartialEq)]
pub struct Claim {
    pub runtime: String,
    pub shoot: String,
    pub runtime_id: String,
    rank: ClaimRank,
    created: Option<Timestamp>,
    pub(crate) deleting: bool,
    /// Whether anything besides the binding, which anyone can edit, names this Shoot or this id.
    pub(crate) corroborated: bool,
    /// Whether its deletion policy is `Protect`.
    pub(crate) protected: bool,
    /// Whether the binding records a restore.
    restored: bool,
}

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
enum ClaimRank {
    Applied,
    Bound,
    HasShoot,
    Provisioned,
}

impl Claim {
    pub fn of(runtime: &Runtime) -> Self {
        let Identity { shoot, runtime_id } = identity(runtime);
        let binding = Binding::of(runtime).ok().flatten();
        let (stated, status) = (Identity::of(runtime), runtime.status.as_ref());
        let policy = DeletionPolicy::annotated(runtime).or_else(|| status?.deletion_policy);
        let rank = match &runtime.status {
            Some(status) if status.provisioning_completed => ClaimRank::Provisioned,
            Some(status) if status.shoot.is_some() || status.shoot_last_operation.is_some() => {
                ClaimRank::HasShoot
            }
            _ if binding.is_some() => ClaimRank::Bound,
            _ => ClaimRank::Applied,
        };
        Self {
            runtime: runtime.name_any(),
            corroborated: stated.shoot == shoot
                || stated.runtime_id == runtime_id
                || status.is_some_and(|status| status.shoot.is_some()),
            protected: policy == Some(DeletionPolicy::Protect),
            restored: binding.is_some_and(|binding| binding.restored_over.is_some()),
            shoot,
            runtime_id,
            rank,
            created: runtime.creation_timestamp().map(|time| time.0),
            deleting: runtime.metadata.deletion_timestamp.is_some(),
        }
    }

    /// Whether status says that there has been a Shoot.
    pub fn had_shoot(&self) -> bool {
        self.rank >= ClaimRank::HasShoot
    }

    /// The best of the `rivals`, if it is better than this claim.
    pub(crate) fn outranked_by<'a>(
        &self,
        rivals: impl Iterator<Item = &'a Self>,
    ) -> Option<&'a Self> {
        rivals
            .filter(|rival| rival.corroborated)
            .max_by_key(|rival| rival.sort_key())
            .filter(|rival| rival.sort_key() > self.sort_key())
    }

    fn sort_key(&self) -> impl Ord {
        (self.rank, Reverse(self.created), Reverse(&self.runtime))
    }
}
