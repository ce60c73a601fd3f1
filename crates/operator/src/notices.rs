//! The listener for a cluster's notice that its registry caches have changed.
//!
//! It believes the certificate that the proxy before it forwards. That is safe because a notice
//! only asks for an early look at the cluster: nothing in it is used.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use hyper::server::conn::http1;
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use percent_encoding::percent_decode_str;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio::time::timeout;
use tracing::info;
use trellis_controller::ports::WriteFence;
use trellis_controller::{Controller, Pacer};
use x509_parser::pem::parse_x509_pem;

use crate::values::BindAddress;

const PATH: &str = "/v2/infrastructure-manager-registry-cache/event";
const CERTIFICATE: &str = "x-forwarded-client-cert";
const MAX_BODY_BYTES: usize = 16 * 1024;
/// Enough for a chain of certificates.
const MAX_HEAD_BYTES: usize = 64 * 1024;
const MAX_CONNECTIONS: usize = 64;
const MAX_PER_SECOND: u32 = 50;
/// For the whole exchange, so that a slow sender frees its connection.
const DEADLINE: Duration = Duration::from_secs(5);

struct Listener {
    controller: Controller,
    fence: Arc<dyn WriteFence>,
    pacer: Pacer,
}

/// Binds the address, and answers in the background for as long as the process lives.
pub(crate) async fn serve(
    address: &BindAddress,
    controller: Controller,
    fence: Arc<dyn WriteFence>,
) -> anyhow::Result<()> {
    let bound = crate::http::bind(address).await;
    let bound = bound.context("cannot listen on --registry-cache-listener-port")?;
    let Some(socket) = bound else { return Ok(()) };
    info!(listener = "registry-cache", address = %socket.local_addr()?, "listening");

    let pacer = Pacer::new(MAX_PER_SECOND, Duration::from_secs(1), MAX_PER_SECOND);
    let routes = Router::new()
        .route(PATH, post(notice))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .with_state(Arc::new(Listener { controller, fence, pacer }));
    tokio::spawn(accept(socket, routes));
    Ok(())
}

/// `axum::serve` bounds neither the number of connections nor their life.
async fn accept(mut socket: TcpListener, routes: Router) -> Infallible {
    let connections = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    loop {
        let permit = connections.clone().acquire_owned().await;
        let (stream, _) = axum::serve::Listener::accept(&mut socket).await;
        let exchange = http1::Builder::new()
            .keep_alive(false)
            .max_buf_size(MAX_HEAD_BYTES)
            .serve_connection(TokioIo::new(stream), TowerToHyperService::new(routes.clone()));
        tokio::spawn(async move {
            _ = timeout(DEADLINE, exchange).await;
            drop(permit);
        });
    }
}

/// An unknown id gets the same answer as a known one, so the answer tells nothing of the fleet.
async fn notice(
    State(listener): State<Arc<Listener>>,
    headers: HeaderMap,
    _body: Bytes,
) -> (StatusCode, &'static str) {
    if !listener.pacer.try_start() {
        return (StatusCode::TOO_MANY_REQUESTS, "too many notices\n");
    }
    let forwarded = headers.get(CERTIFICATE).and_then(|value| value.to_str().ok());
    let Some(id) = forwarded.and_then(common_name) else {
        return (StatusCode::UNAUTHORIZED, "X-Forwarded-Client-Cert holds no certificate\n");
    };
    if !listener.fence.may_write() {
        return (StatusCode::SERVICE_UNAVAILABLE, "this replica does not lead\n");
    }
    listener.controller.notice_cache_change(&id);
    (StatusCode::OK, "ok\n")
}

/// Of the first certificate in Envoy's header, whose fields are `Key=value` or `Key="value"`.
fn common_name(forwarded: &str) -> Option<String> {
    let encoded = forwarded.split([';', ',']).find_map(|it| it.trim().strip_prefix("Cert="))?;
    let pem: Vec<u8> = percent_decode_str(encoded.trim_matches('"')).collect();
    // Go's encoder writes a space as a plus sign, which also occurs in base64.
    let pem = String::from_utf8(pem).ok()?.replace("+CERTIFICATE-----", " CERTIFICATE-----");
    let (_, pem) = parse_x509_pem(pem.as_bytes()).ok()?;
    let certificate = pem.parse_x509().ok()?;
    let name = certificate.subject().iter_common_name().next()?.as_str().ok()?;
    Some(name.to_owned())
}

#[cfg(test)]
mod tests {
    use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

    use super::*;

    #[test]
    fn the_runtime_id_is_the_common_name_of_the_forwarded_certificate() {
        let pem = include_str!("../../../e2e/tests/e2e/registry_cache/client.pem");
        let encoded = utf8_percent_encode(pem, NON_ALPHANUMERIC).to_string();
        let rows = [
            (format!(r#"Hash=1f;Cert="{encoded}";Subject="CN=other,O=kyma";URI="#), Some("shop")),
            (format!("Cert={}", encoded.replace("%20", "+")), Some("shop")),
            (format!("Cert={}", &encoded[..200]), None),
            (r#"Hash=1f;Subject="CN=shop""#.to_owned(), None),
        ];
        for (header, expected) in rows {
            assert_eq!(common_name(&header).as_deref(), expected, "{header}");
        }
    }
}
