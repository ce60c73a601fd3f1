//! What a front shares with its connections.

use std::sync::Arc;

use parking_lot::Mutex;
use rustls::ServerConfig;
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::fault::Injection;
use super::requests::Logged;
use crate::Port;
use crate::wire::Handler;

pub(super) struct Shared {
    pub(super) handler: Handler,
    pub(super) injections: Mutex<Vec<Injection>>,
    pub(super) state: Mutex<State>,
}

pub(super) struct State {
    pub(super) port: Port,
    pub(super) tls: Arc<ServerConfig>,
    pub(super) listener: Option<TcpListener>,
    /// Ends the connections that were accepted since the front last came up.
    pub(super) connections: CancellationToken,
    pub(super) hung: bool,
    pub(super) watches: Vec<(Logged, watch::Sender<Flow>)>,
    pub(super) log: Vec<Arc<Mutex<Logged>>>,
}

/// What becomes of an open watch.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flow {
    Open,
    Silent,
    Cut,
    Expired,
}
