//! The two listeners: probes on one; metrics and the takeover report on the other.

use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use anyhow::Context;
use axum::body::Body;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use tokio::net::TcpListener;
use tokio::task::spawn_blocking;
use tracing::info;
use trellis_controller::Controller;

use crate::election::Leadership;
use crate::metrics::Metrics;
use crate::sources::Sources;
use crate::values::BindAddress;

pub(crate) struct Options {
    pub(crate) health_probe: BindAddress,
    pub(crate) metrics: BindAddress,
    pub(crate) observe_only: bool,
}

/// What the listeners answer from.
#[derive(Clone)]
pub(crate) struct Endpoints {
    /// `None` unless Runtimes are served.
    pub(crate) controller: Option<Controller>,
    pub(crate) sources: Arc<Sources>,
    pub(crate) leadership: Leadership,
    pub(crate) metrics: Metrics,
}

/// Binds both addresses, and answers on them in the background for as long as the process lives.
pub(crate) async fn serve(options: Options, endpoints: Endpoints) -> anyhow::Result<()> {
    let listeners = [
        ("health-probe", &options.health_probe, probe_routes()),
        ("metrics", &options.metrics, report_routes(options.observe_only)),
    ];
    for (name, address, routes) in listeners {
        let bound = bind(address).await;
        let bound = bound.with_context(|| format!("cannot listen on --{name}-bind-address"))?;
        if let Some(listener) = bound {
            info!(listener = name, address = %listener.local_addr()?, "listening");
            tokio::spawn(axum::serve(listener, routes.with_state(endpoints.clone())).into_future());
        }
    }
    Ok(())
}

pub(crate) async fn bind(address: &BindAddress) -> io::Result<Option<TcpListener>> {
    match address {
        BindAddress::Off => Ok(None),
        BindAddress::Host(host, port) => TcpListener::bind((host.as_str(), *port)).await.map(Some),
        BindAddress::Port(port) => {
            // The first takes both families; the second is for hosts without IPv6.
            let everywhere: [SocketAddr; 2] =
                [(Ipv6Addr::UNSPECIFIED, *port).into(), (Ipv4Addr::UNSPECIFIED, *port).into()];
            TcpListener::bind(&everywhere[..]).await.map(Some)
        }
    }
}

fn probe_routes() -> Router<Endpoints> {
    Router::new().route("/healthz", get("ok")).route("/readyz", get(readyz))
}

fn report_routes(observe_only: bool) -> Router<Endpoints> {
    let takeover = match observe_only {
        true => get(takeover),
        false => get((StatusCode::NOT_FOUND, "the takeover report needs --observe-only\n")),
    };
    Router::new().route("/metrics", get(metrics)).route("/takeover", takeover)
}

/// Gardener has no say in it: an operator that cannot reach Gardener must still be scraped, to say so.
async fn readyz(
    State(Endpoints { controller, sources, .. }): State<Endpoints>,
) -> (StatusCode, &'static str) {
    if !controller.as_ref().is_none_or(Controller::has_synced) || !sources.has_synced() {
        (StatusCode::SERVICE_UNAVAILABLE, "the control plane has not been read yet\n")
    } else if controller.as_ref().is_some_and(Controller::is_denied) {
        (StatusCode::SERVICE_UNAVAILABLE, "the control plane refuses the operator's watches\n")
    } else {
        (StatusCode::OK, "ok")
    }
}

async fn metrics(
    State(Endpoints { metrics, controller, sources, leadership }): State<Endpoints>,
) -> Response {
    let scrape = move || {
        let leads = leadership.is_leader();
        let mut parts = metrics.scrape(&controller, leads);
        if leads {
            parts.extend(metrics.scrape_sources(sources.table()));
        }
        parts
    };
    let Ok(parts) = spawn_blocking(scrape).await else {
        return StatusCode::INTERNAL_SERVER_ERROR.into_response();
    };
    let parts =
        futures::stream::iter(parts.into_iter().map(|it| Ok::<_, Infallible>(it.into_bytes())));
    ([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], Body::from_stream(parts))
        .into_response()
}

async fn takeover(State(Endpoints { controller, .. }): State<Endpoints>) -> Response {
    let Some(controller) = controller else {
        return (StatusCode::NOT_FOUND, "the takeover report needs --source=runtimes\n")
            .into_response();
    };
    match spawn_blocking(move || controller.takeover()).await {
        Ok(Some(report)) => Json(report).into_response(),
        Ok(None) => {
            (StatusCode::SERVICE_UNAVAILABLE, "the fleet has not been read yet\n").into_response()
        }
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}
