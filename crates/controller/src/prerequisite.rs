//! What an optional feature needs from the control plane: a CRD, or a right.
//!
//! An operator may be upgraded before its CRDs and roles are. It then says once what is missing,
//! and goes on without that feature.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use tracing::warn;

use crate::ports::{Measurement, Metrics};
use crate::request::Failure;

pub struct Prerequisite {
    /// The `feature` label of `trellis_feature_available`.
    feature: &'static str,
    /// What does not work meanwhile, and what to apply.
    advice: &'static str,
    missing: AtomicBool,
    logged: AtomicBool,
    metrics: Arc<dyn Metrics>,
}

impl Prerequisite {
    pub fn new(feature: &'static str, advice: &'static str, metrics: Arc<dyn Metrics>) -> Self {
        Self { feature, advice, missing: false.into(), logged: false.into(), metrics }
    }

    pub fn is_missing(&self) -> bool {
        self.missing.load(Relaxed)
    }

    /// Whether the failure of a list, a watch or a create shows that the CRD or a right is missing.
    /// If so, that is recorded. Ask again now and then: a server that is starting denies everyone.
    pub fn is_missing_by(&self, failure: &Failure) -> bool {
        let what = match failure.code() {
            Some(403) => "a right is missing",
            Some(404) => "a CRD is missing",
            _ => return false,
        };
        self.set_missing(&format!("{what} ({})", failure.for_log()));
        true
    }

    pub fn set_missing(&self, what: &str) {
        self.set(true);
        if !self.logged.swap(true, Relaxed) {
            warn!(feature = self.feature, "{what}. {}", self.advice);
        }
    }

    /// Returns whether it was missing until now.
    pub fn set_met(&self) -> bool {
        self.set(false)
    }

    fn set(&self, missing: bool) -> bool {
        self.metrics.record(Measurement::Feature { name: self.feature, available: !missing });
        self.missing.swap(missing, Relaxed)
    }
}
