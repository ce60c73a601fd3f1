//! Workload clusters, reached through the prober.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use serde_json::Value;
use trellis_api::Diagnosis;
use trellis_api::gardener::Shoot;
use trellis_controller::ports::{ApiServer, Probe, WorkloadCluster};
use trellis_diagnose::Catalogue;
use trellis_lifecycle::Probed;
use trellis_probe::{Access, Network, Prober};

use super::api::Api;

pub(crate) struct Clusters {
    prober: Prober,
    timeout: Duration,
}

impl Clusters {
    pub(crate) fn new(network: Arc<dyn Network>, timeout: Duration) -> Self {
        Self { prober: Prober::new(network, timeout), timeout }
    }
}

impl WorkloadCluster for Clusters {
    fn endpoint(&self, kubeconfig: &[u8]) -> Result<String, Diagnosis> {
        Ok(Access::from_stored(kubeconfig)?.endpoint().to_owned())
    }

    fn same_cluster(&self, first: &[u8], second: &[u8]) -> bool {
        matches!([first, second].map(Access::from_stored), [Ok(a), Ok(b)] if a.same_cluster(&b))
    }

    fn diagnose_pods(
        &self,
        namespace: &str,
        pods: &[Value],
        catalogue: &Catalogue,
    ) -> Vec<Diagnosis> {
        trellis_probe::diagnose_pods(namespace, pods, catalogue)
    }

    fn probe<'a>(
        &'a self,
        kubeconfig: &'a [u8],
        shoot: &'a Shoot,
        inside: bool,
        catalogue: &'a Catalogue,
    ) -> BoxFuture<'a, Probe> {
        let probe = async move {
            let access = match Access::from_stored(kubeconfig) {
                Ok(access) => access,
                Err(unusable) => {
                    return (
                        Probed { unreachable: Some(unusable.into()), findings: Vec::new() },
                        None,
                    );
                }
            };
            let advertised: Vec<_> = shoot.api_endpoints().collect();
            let pools = inside.then(|| shoot.pools());
            let (report, client) = self.prober.enter(&access, &advertised, pools, catalogue).await;
            let api = |client| -> Box<dyn ApiServer> {
                Box::new(Api { client, namespace: "kyma-system".to_owned(), timeout: self.timeout })
            };
            let unreachable = report.unreachable.map(Box::new);
            (Probed { unreachable, findings: report.findings }, client.map(api))
        };
        probe.boxed()
    }
}
