//! Starts the sources that the flags ask for.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use trellis_controller::ports::{Metrics, WriteFence};
use trellis_controller::{History, HistoryOptions, Settings};
use trellis_diagnose::Catalogue;
use trellis_sources::Kind;

use super::cluster_api::ClusterApi;
use super::history::{Histories, Scope};
use super::outlet::Outlet;
use super::shoots::Shoots;
use super::table::Table;
use crate::adapters::{Server, SystemClock};
use crate::values::Source;

pub(crate) struct Options {
    pub(crate) sources: Vec<Source>,
    /// `None` for all.
    pub(crate) cluster_api_namespace: Option<String>,
    pub(crate) history: Option<HistoryOptions>,
    pub(crate) docs_base_url: String,
}

pub(crate) struct Sources {
    options: Options,
    /// The control plane, in the operator's namespace.
    server: Server,
    outlet: Arc<Outlet>,
    has_synced: Arc<AtomicBool>,
}

impl Sources {
    /// Spawns the watches into `tasks`. There are `settings` unless Gardener is not needed.
    pub(crate) fn start(
        options: Options,
        server: Server,
        rules: watch::Receiver<Arc<Catalogue>>,
        settings: Option<watch::Receiver<Arc<Settings>>>,
        tasks: &mut JoinSet<Infallible>,
    ) -> Self {
        let has = |source| options.sources.contains(&source);
        let histories = Histories::new(options.docs_base_url.clone());
        let outlet = Arc::new(Outlet { table: Table::default(), histories });
        let has_synced = Arc::new(AtomicBool::new(!has(Source::ClusterApi)));
        if has(Source::ClusterApi) {
            let namespace = options.cluster_api_namespace.clone();
            let source = ClusterApi::new(server.clone(), namespace, outlet.clone());
            tasks.spawn(source.run(rules, has_synced.clone()));
        }
        if let Some(settings) = settings.filter(|_| has(Source::Shoots)) {
            let project = settings.borrow().project.clone();
            outlet.histories.want((Kind::Shoot, format!("garden-{project}")));
            tasks.spawn(Shoots::new(&project, has(Source::Runtimes), outlet.clone()).run(settings));
        }
        Self { options, server, outlet, has_synced }
    }

    pub(crate) fn table(&self) -> &Table {
        &self.outlet.table
    }

    /// Whether the control plane has been read. As for Runtimes, Gardener has no say in it.
    pub(crate) fn has_synced(&self) -> bool {
        self.has_synced.load(Relaxed)
    }

    /// Writes incidents until `stop`. Only the leader calls it.
    pub(crate) async fn keep_history(
        &self,
        fence: Arc<dyn WriteFence>,
        metrics: Arc<dyn Metrics>,
        stop: &CancellationToken,
    ) {
        let Some(options) = self.options.history else { return stop.cancelled().await };
        let new_writer = |(kind, namespace): &Scope| {
            let server = Arc::new(match kind {
                Kind::Cluster => self.server.in_namespace(namespace),
                Kind::Shoot => self.server.clone(),
            });
            History::new(server, fence.clone(), Arc::new(SystemClock), metrics.clone(), options)
        };
        let writers = self.outlet.histories.run(self.table(), new_writer, stop);
        tokio::join!(writers, stop.run_until_cancelled(self.find_earlier_incidents()));
    }

    /// They have to be ended and pruned, even where no Cluster is in trouble, or none is left.
    async fn find_earlier_incidents(&self) {
        let namespaces = match &self.options.cluster_api_namespace {
            _ if !self.options.sources.contains(&Source::ClusterApi) => return,
            Some(namespace) => [namespace.clone()].into(),
            None => self.server.namespaces_with_incidents().await,
        };
        for namespace in namespaces {
            self.outlet.histories.want((Kind::Cluster, namespace));
        }
    }
}
