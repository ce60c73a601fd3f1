//! A Kubernetes client whose connections come from a [`Dialer`].

use std::io;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};
use std::time::Duration;

use futures::FutureExt;
use http::{Request, Response, Uri};
use http_body_util::{BodyExt, Full, Limited};
use hyper::rt::{Read, ReadBufCursor, Write};
use hyper_util::client::legacy::connect::{Connected, Connection};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use kube::client::{Body, ConfigExt};
use tokio::time::{Instant, timeout};
use tower::{BoxError, ServiceBuilder, service_fn};

use crate::access::Access;
use crate::dial::{Dialer, Stream};
use crate::failure::Failure;
use crate::network::Network;
use crate::report::Report;

/// A cluster's owner controls its answers, and must not be able to exhaust our memory.
const MAX_RESPONSE_BYTES: usize = 8 << 20;

/// A client that has not connected yet, and the means to connect for it.
pub(crate) struct Session {
    pub(crate) client: kube::Client,
    link: Arc<Link>,
}

struct Link {
    dialer: Dialer,
    /// A connection that waits for the client's first request.
    opened: Mutex<Option<Box<dyn Stream>>>,
}

impl Session {
    /// Loads the credentials, which runs the login plugin if there is one. Each request of the
    /// client is tried once, and has `limit` to be answered in full.
    pub(crate) fn new(
        network: Arc<dyn Network>,
        access: &Access,
        limit: Duration,
    ) -> Result<Self, Failure> {
        let config = &access.config;
        let login = config.auth_layer().map_err(|error| Failure::credentials(&error))?;
        let headers = config.extra_headers_layer().map_err(|error| Failure::credentials(&error))?;
        let link =
            Arc::new(Link { dialer: Dialer::new(network, access)?, opened: Mutex::default() });

        let connector = service_fn({
            let link = Arc::clone(&link);
            move |_: Uri| Arc::clone(&link).connection(Instant::now() + limit).boxed()
        });
        let http = hyper_util::client::legacy::Client::builder(TokioExecutor::new())
            .pool_timer(TokioTimer::new())
            .build(connector);
        let exchange = service_fn(move |request: Request<Body>| {
            let answer = http.request(request);
            let whole = async {
                let (head, body) = answer.await.map_err(flatten)?.into_parts();
                let body = Limited::new(body, MAX_RESPONSE_BYTES).collect().await?;
                Ok::<_, BoxError>(Response::from_parts(head, Full::new(body.to_bytes())))
            };
            timeout(limit, whole).map(|answer| {
                answer.unwrap_or_else(|_| Err(io::Error::from(io::ErrorKind::TimedOut).into()))
            })
        });
        let service = ServiceBuilder::new()
            .layer(config.base_uri_layer())
            .option_layer(login)
            .layer(headers)
            .service(exchange);
        Ok(Self { client: kube::Client::new(service, "default"), link })
    }

    /// Makes the client's first connection, stage by stage.
    pub(crate) async fn open(&self, deadline: Instant, report: &mut Report) -> Result<(), Failure> {
        let stream = self.link.dialer.dial(deadline, report).await?;
        if let Ok(mut opened) = self.link.opened.lock() {
            *opened = Some(stream);
        }
        Ok(())
    }
}

impl Link {
    async fn connection(self: Arc<Self>, deadline: Instant) -> Result<HyperStream, Failure> {
        let opened = self.opened.lock().ok().and_then(|mut opened| opened.take());
        let stream = match opened {
            Some(stream) => stream,
            None => self.dialer.dial(deadline, &mut Report::default()).await?,
        };
        Ok(HyperStream(TokioIo::new(stream)))
    }
}

/// hyper's own message is "client error (Connect)", with the reason only among its sources.
fn flatten(error: hyper_util::client::legacy::Error) -> BoxError {
    match std::error::Error::source(&error).and_then(|source| source.downcast_ref::<Failure>()) {
        Some(failure) => failure.clone().into(),
        None => error.into(),
    }
}

/// A stream as hyper's connection pool wants it.
struct HyperStream(TokioIo<Box<dyn Stream>>);

impl Connection for HyperStream {
    fn connected(&self) -> Connected {
        Connected::new()
    }
}

impl Read for HyperStream {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context,
        buffer: ReadBufCursor,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_read(cx, buffer)
    }
}

impl Write for HyperStream {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.0).poll_write(cx, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_shutdown(cx)
    }
}
