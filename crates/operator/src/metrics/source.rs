//! What a scrape reads.

use std::collections::BTreeMap;
use std::time::Duration;

use trellis_controller::Controller;
use trellis_controller::sample::{
    ClusterSample, KubeconfigTimes, Names, OrphanSample, RuntimeSample,
};

pub(crate) trait Source {
    fn runtimes(&self, visit: &mut dyn FnMut(&RuntimeSample));
    fn labels(&self, visit: &mut dyn FnMut(&Names, &BTreeMap<String, String>));
    fn clusters(&self, visit: &mut dyn FnMut(&ClusterSample, Option<KubeconfigTimes>));
    fn orphans(&self) -> Option<Vec<OrphanSample>>;
    fn free_audit_logs(&self) -> BTreeMap<String, usize>;
    fn queue_depths(&self) -> Vec<(&'static str, usize)>;
    fn watch_staleness(&self) -> Vec<(&'static str, Duration)>;
}

/// There is no controller unless Runtimes are served.
impl Source for Option<Controller> {
    fn runtimes(&self, visit: &mut dyn FnMut(&RuntimeSample)) {
        if let Some(controller) = self {
            controller.runtimes(visit);
        }
    }

    fn labels(&self, visit: &mut dyn FnMut(&Names, &BTreeMap<String, String>)) {
        if let Some(controller) = self {
            controller.labels(visit);
        }
    }

    fn clusters(&self, visit: &mut dyn FnMut(&ClusterSample, Option<KubeconfigTimes>)) {
        if let Some(controller) = self {
            controller.clusters(visit);
        }
    }

    fn orphans(&self) -> Option<Vec<OrphanSample>> {
        self.as_ref()?.orphans()
    }

    fn free_audit_logs(&self) -> BTreeMap<String, usize> {
        self.as_ref().map(Controller::free_audit_logs).unwrap_or_default()
    }

    fn queue_depths(&self) -> Vec<(&'static str, usize)> {
        self.as_ref().map(Controller::queue_depths).unwrap_or_default()
    }

    fn watch_staleness(&self) -> Vec<(&'static str, Duration)> {
        self.as_ref().map(Controller::watch_staleness).unwrap_or_default()
    }
}
