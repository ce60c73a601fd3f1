//! The stages, in order.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, timeout};
use trellis_api::gardener::Pool;
use trellis_diagnose::Catalogue;

use crate::access::Access;
use crate::api::Api;
use crate::client::Session;
use crate::failure::Failure;
use crate::inside;
use crate::network::Network;
use crate::report::{Outcome, Report, Stage};

/// Probes clusters, and makes clients for them, over one [`Network`].
#[derive(Clone)]
pub struct Prober {
    network: Arc<dyn Network>,
    timeout: Duration,
}

impl Prober {
    /// A probe has `timeout` to load its credentials, as much to get from the name to `/readyz`,
    /// and as much again for nodes and pods.
    pub fn new(network: Arc<dyn Network>, timeout: Duration) -> Self {
        const DAY: Duration = Duration::from_secs(86_400);
        // A deadline beyond the clock's range would panic.
        Self { network, timeout: timeout.min(DAY) }
    }

    /// Runs the stages up to the first that fails.
    ///
    /// The kubeconfig has to point at one of the `advertised` endpoints, if any are given. With
    /// `inside`, the probe goes on to the nodes, which it compares with the pools' minimums, and to
    /// the system pods.
    pub async fn probe(
        &self,
        access: &Access,
        advertised: &[&str],
        inside: Option<&[Pool]>,
        catalogue: &Catalogue,
    ) -> Report {
        self.enter(access, advertised, inside, catalogue).await.0
    }

    /// Probes, and hands on the probe's connection if the API can be used. The client tries each
    /// request once, within the timeout. It reads an answer whole, up to 8 MiB, so it cannot watch.
    pub async fn enter(
        &self,
        access: &Access,
        advertised: &[&str],
        inside: Option<&[Pool]>,
        catalogue: &Catalogue,
    ) -> (Report, Option<kube::Client>) {
        let mut report = Report::default();
        let client = match self.reach(access, advertised, &mut report).await {
            Ok(client) => client,
            Err(failure) => {
                report.note(failure.stage, Outcome::Failed, failure.evidence());
                report.unreachable = Some(failure.into());
                return (report, None);
            }
        };
        if let Some(pools) = inside {
            let api = Api { client: &client, server: &access.server, deadline: self.deadline() };
            inside::inspect(&api, pools, catalogue, &mut report).await;
        }
        let usable = report.unreachable.is_none().then_some(client);
        (report, usable)
    }

    fn deadline(&self) -> Instant {
        Instant::now() + self.timeout
    }

    async fn reach(
        &self,
        access: &Access,
        advertised: &[&str],
        report: &mut Report,
    ) -> Result<kube::Client, Failure> {
        // The old address may be someone else's by now, so it gets no connection and no token.
        if !advertised.is_empty() && !advertised.iter().any(|url| access.is_at(url)) {
            return Err(Failure::stale(access.endpoint(), advertised));
        }
        let session = self.session(access).await?;
        report.note(Stage::Kubeconfig, Outcome::Passed, access.endpoint());

        let deadline = self.deadline();
        session.open(deadline, report).await?;
        let api = Api { client: &session.client, server: &access.server, deadline };
        log_in(&api, report).await?;
        check_readiness(&api, report).await?;
        Ok(session.client)
    }

    /// kube runs a login plugin as a blocking call.
    async fn session(&self, access: &Access) -> Result<Session, Failure> {
        let (network, access, limit) = (Arc::clone(&self.network), access.clone(), self.timeout);
        match timeout(limit, spawn_blocking(move || Session::new(network, &access, limit))).await {
            Ok(Ok(session)) => session,
            Ok(Err(_)) | Err(_) => Err(Failure::login_plugin("it did not finish in time")),
        }
    }
}

/// `/version` is open to anonymous callers, but bad credentials get a 401 there as anywhere.
async fn log_in(api: &Api<'_>, report: &mut Report) -> Result<(), Failure> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Version {
        git_version: String,
    }

    let answer = api.get(Stage::Login, "/version").await?;
    if answer.is_denial() {
        return Err(Failure::unauthorized(Stage::Login, api.server, answer.describe()));
    }
    if !answer.status.is_success() {
        // An unhealthy server may fail here too, and `/readyz` says why.
        report.note(Stage::Login, Outcome::Unknown, answer.describe());
        return Ok(());
    }
    let version: Version = serde_json::from_slice(&answer.body).map_err(|_| {
        Failure::no_api_server(Stage::Login, api.server, "/version names no version".to_owned())
    })?;
    report.note(Stage::Login, Outcome::Passed, format!("Kubernetes {}", version.git_version));
    Ok(())
}

async fn check_readiness(api: &Api<'_>, report: &mut Report) -> Result<(), Failure> {
    let answer = api.get(Stage::Readiness, "/readyz").await?;
    if answer.status.is_success() {
        report.note(Stage::Readiness, Outcome::Passed, "/readyz passes");
        return Ok(());
    }
    let body = String::from_utf8_lossy(&answer.body);
    let failing = body.lines().filter_map(|line| line.strip_prefix("[-]")?.split(' ').next());
    Err(match &failing.take(10).collect::<Vec<_>>()[..] {
        _ if answer.is_denial() => {
            Failure::unauthorized(Stage::Readiness, api.server, answer.describe())
        }
        [] => Failure::no_api_server(Stage::Readiness, api.server, answer.describe()),
        checks => Failure::unready(checks),
    })
}
