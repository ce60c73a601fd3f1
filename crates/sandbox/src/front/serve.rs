//! A front's connections, and the way of one request through it.

use std::future::{pending, poll_fn};
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use bytes::Bytes;
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};
use http::{HeaderName, Request, Response};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full, StreamBody};
use hyper::body::{Frame, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use rustls::pki_types::CertificateDer;
use serde_json::json;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::watch;
use tokio::time::sleep;
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;

use super::fault::{Action, Fault, Held};
use super::requests::Logged;
use super::state::{Flow, Shared};
use crate::wire::{Body, Call, Handler, Reply};
use crate::{ApiError, background};

type Events = BoxStream<'static, io::Result<Bytes>>;

pub(super) fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let mut attempts = 200;
    loop {
        let socket = TcpSocket::new_v4()?;
        socket.set_reuseaddr(true)?;
        match socket.bind(address).and_then(|()| socket.listen(1024)) {
            // Between its fork and its exec, a child of another thread holds a copy of the
            // listener that we have just closed.
            Err(error) if error.kind() == io::ErrorKind::AddrInUse && attempts > 0 => attempts -= 1,
            listener => return listener,
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub(super) async fn accept(front: Arc<Shared>, connections: CancellationToken) {
    // The listener stays in the state, so that going down closes it there and then.
    let next = || {
        poll_fn(|context| match &front.state.lock().listener {
            Some(listener) if !connections.is_cancelled() => listener.poll_accept(context),
            _ => Poll::Pending,
        })
    };
    while let Some(accepted) = connections.run_until_cancelled(next()).await {
        match accepted {
            Ok((socket, _)) => {
                let serving =
                    connections.clone().run_until_cancelled_owned(serve(front.clone(), socket));
                background::detach(async { serving.await.unwrap_or_default() });
            }
            // Out of file descriptors, most likely, until some connection ends.
            Err(_) => sleep(Duration::from_millis(100)).await,
        }
    }
}

async fn serve(front: Arc<Shared>, mut socket: TcpStream) {
    stall_if_hung(&front).await;
    socket.set_nodelay(true).ok();
    let acceptor = TlsAcceptor::from(front.state.lock().tls.clone());
    let Ok(tls) = acceptor.accept(&mut socket).await else { return };
    let certificate = tls.get_ref().1.peer_certificates().and_then(<[_]>::first).cloned();
    let service = service_fn(move |request| answer(front.clone(), request, certificate.clone()));
    if http1::Builder::new().serve_connection(TokioIo::new(tls), service).await.is_err() {
        socket.set_zero_linger().ok();
    }
}

async fn stall_if_hung(front: &Shared) {
    if front.state.lock().hung {
        pending().await
    }
}

async fn answer(
    front: Arc<Shared>,
    request: Request<Incoming>,
    certificate: Option<CertificateDer<'static>>,
) -> Result<Response<UnsyncBoxBody<Bytes, io::Error>>, ApiError> {
    let (head, body) = request.into_parts();
    let body = body.collect().await.map_err(ApiError::unanswered)?.to_bytes();
    let call = Call { certificate, ..Call::new(head.method, head.uri, head.headers, body) };
    let request = Logged::of(&call);
    let entry = Arc::new(Mutex::new(request.clone()));
    front.state.lock().log.push(entry.clone());
    stall_if_hung(&front).await;

    let action = front.injections.lock().iter_mut().find_map(|rule| rule.fire(&request));
    let flow = (request.verb == "watch").then(|| register_watch(&front, &request));
    // A request that is on its way lands, whether or not its client still waits.
    let outcome = background::run(pass(front.handler.clone(), call, request, action)).await;
    let reply = match outcome {
        Ok(Some(reply)) => reply,
        Ok(None) => pending().await,
        Err(error) if error.code == 0 => return Err(error),
        Err(error) => Reply::json(error.code, &error.status),
    };
    entry.lock().code = Some(reply.code.as_u16());

    let body = match (reply.body, flow) {
        (Body::Whole(body), _) => Full::new(body).map_err(io::Error::other).boxed_unsync(),
        (Body::Events(events), Some(flow)) => streamed(steered(events, flow)),
        (Body::Events(events), None) => streamed(events),
    };
    let mut response = Response::new(body);
    *response.status_mut() = reply.code;
    *response.headers_mut() = reply.headers;
    Ok(response)
}

/// The answer to send, or `None` to leave the client waiting.
async fn pass(
    server: Handler,
    call: Call,
    request: Logged,
    action: Option<Action>,
) -> Result<Option<Reply>, ApiError> {
    match action {
        None => server(call).await.map(Some),
        Some(Action::Fault(fault)) => inject(fault, &server, call).await,
        Some(Action::PauseBefore(test)) => {
            Held::hold(request, &test).await?;
            server(call).await.map(Some)
        }
        Some(Action::PauseAfter(test)) => {
            let reply = server(call).await;
            Held::hold(request, &test).await?;
            reply.map(Some)
        }
    }
}

async fn inject(mut fault: Fault, server: &Handler, call: Call) -> Result<Option<Reply>, ApiError> {
    loop {
        fault = match fault {
            Fault::Reset => return Err(ApiError::unanswered("reset")),
            Fault::Hang => return Ok(None),
            Fault::DropAnswer => Fault::AfterEffect(Box::new(Fault::Reset)),
            Fault::WithholdAnswer => Fault::AfterEffect(Box::new(Fault::Hang)),
            Fault::AfterEffect(then) => {
                server(call.clone()).await.ok();
                *then
            }
            Fault::Delay(delay) => {
                sleep(delay).await;
                return server(call).await.map(Some);
            }
            Fault::DelayAnswer(delay) => {
                let reply = server(call).await;
                sleep(delay).await;
                return reply.map(Some);
            }
            Fault::Respond { code, headers, body } => {
                let mut reply = Reply::new(code, "text/plain", body);
                for (name, value) in headers {
                    let name: HeaderName = name.parse().map_err(ApiError::internal)?;
                    reply.headers.insert(name, value.parse().map_err(ApiError::internal)?);
                }
                return Ok(Some(reply));
            }
        }
    }
}

fn register_watch(front: &Shared, request: &Logged) -> watch::Receiver<Flow> {
    let (sender, receiver) = watch::channel(Flow::Open);
    let watches = &mut front.state.lock().watches;
    watches.retain(|(_, flow)| !flow.is_closed());
    watches.push((request.clone(), sender));
    receiver
}

fn steered(events: Events, flow: watch::Receiver<Flow>) -> Events {
    let next = |open: Option<(Events, watch::Receiver<Flow>)>| async move {
        let (mut events, mut flow) = open?;
        loop {
            let now = *flow.borrow_and_update();
            match now {
                Flow::Cut => return Some((Err(io::Error::other("cut")), None)),
                Flow::Expired => {
                    let status = ApiError::new(410, "Expired", "too old resource version").status;
                    let event = json!({"type": "ERROR", "object": status});
                    return Some((Ok(format!("{event}\n").into()), None));
                }
                Flow::Open | Flow::Silent => tokio::select! {
                    biased;
                    changed = flow.changed() => changed.ok()?,
                    event = events.next(), if now == Flow::Open => {
                        return Some((event?, Some((events, flow))));
                    }
                },
            }
        }
    };
    stream::unfold(Some((events, flow)), next).boxed()
}

fn streamed(events: Events) -> UnsyncBoxBody<Bytes, io::Error> {
    StreamBody::new(events.map_ok(Frame::data)).boxed_unsync()
}
