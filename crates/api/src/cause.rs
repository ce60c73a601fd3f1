//! The closed set of things that can be wrong.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString, IntoStaticStr};

/// Where a cause belongs in the runbook, and how it ranks.
#[derive(Clone, Copy, Debug, Display, EnumIter, Eq, Hash, Ord, PartialEq, PartialOrd)]
#[non_exhaustive]
pub enum CauseGroup {
    Spec,
    Account,
    Cloud,
    Gardener,
    Ownership,
    Access,
    Cluster,
    /// Ranked below any cause that explains it.
    Symptom,
    Fallback,
    /// Upkeep that is due. These are reasons of conditions, and never hold `Ready` back.
    Maintenance,
}

macro_rules! causes {
    ($($group:ident: [$($cause:ident),+ $(,)?],)+) => {
        /// What is wrong. Also a condition's reason and a metric label.
        #[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
        #[derive(Deserialize, Serialize, Display, EnumIter, EnumString, IntoStaticStr)]
        #[non_exhaustive]
        pub enum Cause {
            $($($cause,)+)+
            /// No rule knows the failure. A cause from a later release reads as this too.
            #[serde(other)]
            Unclassified,
        }

        impl Cause {
            pub fn group(self) -> CauseGroup {
                match self {
                    $($(Self::$cause)|+ => CauseGroup::$group,)+
                    Self::Unclassified => CauseGroup::Fallback,
                }
            }
        }
    };
}

causes! {
    Spec: [InvalidSpec, UnsupportedVersion, MachineTypeUnavailable, ImageNotFound, NetworkConflict],
    Account: [
        CredentialsInvalid, CredentialsMissing, PermissionDenied, AccountNotReady, QuotaExceeded,
        AddressesExhausted, CloudResourceMissing, DependencyBlocking, NameConflict,
        NetworkMisconfigured, EgressBlocked,
    ],
    Cloud: [CapacityUnavailable, RateLimited, CloudInternalError, OperationInProgress],
    Gardener: [
        GardenerUnreachable, GardenerAccessDenied, NoSeedAvailable, ExtensionUnavailable,
        OperatorMisconfigured, AuditLogPoolEmpty,
    ],
    Ownership: [
        ShootOwnedByOther, AdoptionNeedsConsent, ShootVanished, DeletionProtected, DeletionQueued,
    ],
    Access: [EndpointStale, DnsNotResolving, CertificateInvalid, ClusterUnauthorized],
    Cluster: [
        InsufficientResources, DiskFull, OutOfMemory, ImagePullFailed, NetworkPluginNotReady,
        VolumeUnavailable, EtcdUnhealthy, KubeletUnhealthy, HostPrerequisiteUnmet, WebhookFailing,
        DrainBlocked, CleanupBlocked, DownloadFailed, CloudControllerMissing,
    ],
    Symptom: [
        NodeJoinTimeout, BootstrapFailed, DnsPlaceholder, EndpointUnreachable, ComponentUnhealthy,
        NoProgress, TunnelDown,
    ],
    Maintenance: [VersionExpiring, MaintenanceFailed, ManualUpdateRequired],
}

impl Cause {
    pub fn all() -> impl Iterator<Item = Self> {
        <Self as strum::IntoEnumIterator>::iter()
    }

    pub fn as_str(self) -> &'static str {
        self.into()
    }

    /// Whether the cause tends to clear without anyone acting.
    pub fn is_passing(self) -> bool {
        self.group() == CauseGroup::Cloud || self == Self::GardenerUnreachable
    }

    /// The cause's runbook entry, relative to the documentation's base URL.
    pub fn docs(self) -> String {
        format!("docs/causes.md#{}", self.as_str().to_ascii_lowercase())
    }
}
