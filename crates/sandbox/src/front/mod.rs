//! A TLS server that stands before another, keeps a log, and misbehaves on request.

mod fault;
mod requests;
mod serve;
mod state;

use std::io;
use std::sync::Arc;

use parking_lot::Mutex;
use rustls::ServerConfig;
use tokio_util::sync::CancellationToken;

pub use self::fault::{Fault, Held, Pause, Rule, Selection};
pub use self::requests::{Logged, Requests};
use self::state::{Flow, Shared, State};
use crate::wire::Handler;
use crate::{Port, background};

/// A server's front door, on a loopback port of its own. It closes when this is dropped.
///
/// ```no_run
/// # use trellis_sandbox::{Fault, Front, Requests};
/// # fn script(front: &Front) {
/// front.on(Requests::create("shoots")).once(Fault::DropAnswer);
/// front.on(Requests::any()).share(0.2, 7, Fault::status(503));
/// assert_eq!(front.count(Requests::writes()), 0);
/// # }
/// ```
pub struct Front(Arc<Shared>);

impl Front {
    pub(crate) fn open(tls: Arc<ServerConfig>, handler: Handler) -> io::Result<Self> {
        let state = State {
            port: Port::claim()?,
            tls,
            listener: None,
            connections: CancellationToken::new(),
            hung: false,
            watches: Vec::new(),
            log: Vec::new(),
        };
        let front = Self(Arc::new(Shared {
            handler,
            injections: Mutex::default(),
            state: Mutex::new(state),
        }));
        front.up()?;
        Ok(front)
    }

    pub fn url(&self) -> String {
        format!("https://127.0.0.1:{}", self.port())
    }

    pub fn port(&self) -> u16 {
        self.0.state.lock().port.address().port()
    }

    /// Picks requests, to say next which fault they get. Where rules overlap, the oldest that fires
    /// wins.
    pub fn on(&self, requests: Requests) -> Selection<'_> {
        Selection::new(&self.0.injections, requests)
    }

    /// Lifts every rule. Requests that hang already go on hanging.
    pub fn heal(&self) {
        self.0.injections.lock().clear();
    }

    /// Closes every connection, and refuses new ones.
    pub fn down(&self) {
        let mut state = self.0.state.lock();
        state.listener = None;
        state.connections.cancel();
    }

    /// Goes quiet, as behind a firewall that drops packets: connections stay open, and neither
    /// handshakes, requests nor watches get any further.
    pub fn hang(&self) {
        self.0.state.lock().hung = true;
        self.silence_watches(Requests::any());
    }

    /// Serves again after [`Self::down`] or [`Self::hang`], at the same address.
    pub fn up(&self) -> io::Result<()> {
        let mut state = self.0.state.lock();
        if state.listener.is_some() && !state.hung {
            return Ok(());
        }
        if state.listener.is_none() {
            let _runtime = background::enter();
            state.listener = Some(serve::listen(state.port.address())?);
        }
        state.hung = false;
        std::mem::take(&mut state.connections).cancel();
        background::detach(serve::accept(self.0.clone(), state.connections.clone()));
        Ok(())
    }

    /// Breaks the connections of the watches that are open now.
    pub fn cut_watches(&self, watches: Requests) {
        self.steer(&watches, Flow::Cut);
    }

    /// Holds back the events of the watches that are open now, and keeps their connections.
    pub fn silence_watches(&self, watches: Requests) {
        self.steer(&watches, Flow::Silent);
    }

    /// Lets silenced watches catch up.
    pub fn resume_watches(&self, watches: Requests) {
        self.steer(&watches, Flow::Open);
    }

    /// Ends the watches that are open now with 410 Gone, so that their clients must list again.
    pub fn expire_watches(&self, watches: Requests) {
        self.steer(&watches, Flow::Expired);
    }

    /// The matching requests so far, oldest first, answered or not.
    pub fn requests(&self, requests: Requests) -> Vec<Logged> {
        let state = self.0.state.lock();
        let log = state.log.iter().map(|entry| entry.lock());
        log.filter(|entry| requests.matches(entry)).map(|entry| entry.clone()).collect()
    }

    pub fn count(&self, requests: Requests) -> usize {
        self.requests(requests).len()
    }

    /// Empties the log, so that counting starts anew.
    pub fn forget_requests(&self) {
        self.0.state.lock().log.clear();
    }

    /// Closes every connection, and comes back on another port.
    pub(crate) fn relocate(&self) -> io::Result<()> {
        self.down();
        self.0.state.lock().port = Port::claim()?;
        self.up()
    }

    /// Closes every connection, and comes back with another certificate.
    pub(crate) fn present(&self, tls: Arc<ServerConfig>) -> io::Result<()> {
        self.hang();
        self.0.state.lock().tls = tls;
        self.up()
    }

    fn steer(&self, watches: &Requests, to: Flow) {
        for (request, flow) in &self.0.state.lock().watches {
            if watches.matches(request) && matches!(*flow.borrow(), Flow::Open | Flow::Silent) {
                flow.send_replace(to);
            }
        }
    }
}

impl Drop for Front {
    fn drop(&mut self) {
        self.down();
        self.heal();
    }
}
