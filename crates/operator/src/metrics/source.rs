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
    fn queue_depths(&self) -> Vec<(&'static str, usize)>;
    fn watch_staleness(&self) -> Vec<(&'static str, Duration)>;
}

impl Source for Controller {
    fn runtimes(&self, visit: &mut dyn FnMut(&RuntimeSample)) {
        self.runtimes(visit);
    }

    fn labels(&self, visit: &mut dyn FnMut(&Names, &BTreeMap<String, String>)) {
        self.labels(visit);
    }

    fn clusters(&self, visit: &mut dyn FnMut(&ClusterSample, Option<KubeconfigTimes>)) {
        self.clusters(visit);
    }

    fn orphans(&self) -> Option<Vec<OrphanSample>> {
        self.orphans()
    }

    fn queue_depths(&self) -> Vec<(&'static str, usize)> {
        self.queue_depths()
    }

    fn watch_staleness(&self) -> Vec<(&'static str, Duration)> {
        self.watch_staleness()
    }
}
