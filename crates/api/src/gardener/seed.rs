//! Where a seed is, and whether it takes control planes.
//!
//! No heartbeat is kept, so two readings of a seed differ only when something has happened.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;

use super::profile::{Named, lenient_types};

lenient_types! {
    pub struct Seed {
        pub metadata: SeedMeta,
        spec: Spec,
        status: Status,
    }

    pub struct SeedMeta {
        pub name: String,
        pub deletion_timestamp: Option<Time>,
    }

    struct Spec {
        provider: Provider,
        settings: Settings,
        backup: Option<Present>,
        access_restrictions: Vec<Named>,
    }

    struct Provider {
        #[serde(rename = "type")]
        type_: String,
        region: String,
    }

    struct Settings {
        scheduling: Scheduling,
    }

    struct Scheduling {
        visible: Option<bool>,
    }

    struct Status {
        last_operation: Option<Present>,
        conditions: Vec<Check>,
    }

    struct Check {
        #[serde(rename = "type")]
        type_: String,
        status: String,
    }

    /// An object of which only the presence matters.
    struct Present {}
}

impl Seed {
    pub fn provider(&self) -> &str {
        &self.spec.provider.type_
    }

    pub fn region(&self) -> &str {
        &self.spec.provider.region
    }

    pub fn supports_access_restriction(&self, name: &str) -> bool {
        self.spec.access_restrictions.iter().any(|restriction| restriction.name == name)
    }

    /// Whether the seed is open to new Shoots at all, whatever its health.
    pub fn is_offered(&self) -> bool {
        self.metadata.deletion_timestamp.is_none()
            && self.spec.settings.scheduling.visible != Some(false)
    }

    /// Whether Gardener's scheduler would put a Shoot here now.
    pub fn is_usable(&self) -> bool {
        let passes = |type_: &str| {
            self.status
                .conditions
                .iter()
                .any(|check| check.type_ == type_ && check.status == "True")
        };
        self.is_offered()
            && self.status.last_operation.is_some()
            && passes("GardenletReady")
            && (self.spec.backup.is_none() || passes("BackupBucketsReady"))
    }
}
