//! Leader election on a Lease, compatible with client-go's.
//!
//! No two machines' clocks are compared. The leader counts its renew deadline from before it
//! sent a renewal; a standby counts the longer lease duration from after it saw that renewal.
//! So the leader has stopped writing before a standby starts, even if it was frozen meanwhile.

mod candidate;
#[cfg(test)]
mod tests;

use std::future::pending;

use kube::Client;
use tokio::sync::{oneshot, watch};
use tokio::task::JoinHandle;
use tokio::time::Instant;

use candidate::Candidate;
pub(crate) use candidate::Options;

/// A process leads once at most: what it believed as leader may be stale after a gap, so it
/// exits and starts afresh.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Term {
    Standby,
    Until(Instant),
    Unlimited,
    Over,
}

/// Whether this process may write.
#[derive(Clone, Debug)]
pub(crate) struct Leadership(watch::Receiver<Term>);

impl Leadership {
    /// For a process that runs alone, and so always leads.
    pub(crate) fn unelected() -> Self {
        Self(watch::channel(Term::Unlimited).1)
    }

    /// To be asked before each write. It reads the clock itself, so it is right even if the
    /// campaign has not run since the process was frozen.
    pub(crate) fn is_leader(&self) -> bool {
        match *self.0.borrow() {
            Term::Until(deadline) => Instant::now() < deadline,
            Term::Unlimited => true,
            Term::Standby | Term::Over => false,
        }
    }

    /// Waits until this process leads.
    pub(crate) async fn acquired(&self) {
        let leads = |term: &Term| matches!(term, Term::Until(_) | Term::Unlimited);
        if self.0.clone().wait_for(leads).await.is_err() {
            pending().await
        }
    }

    /// Waits until this process has led and never will again.
    pub(crate) async fn lost(&self) {
        if *self.0.borrow() == Term::Unlimited {
            pending().await
        }
        // An error means that the campaign has ended, and the term with it.
        self.0.clone().wait_for(|term| *term == Term::Over).await.ok();
    }
}

/// The task that takes and renews the Lease. Dropping it resigns without waiting.
pub(crate) struct Campaign(Option<(oneshot::Sender<()>, JoinHandle<()>)>);

impl Campaign {
    /// Ends the term and frees the Lease, so that a standby need not wait for it to run out.
    /// Writes that are under way have to be finished first.
    pub(crate) async fn resign(self) {
        if let Some((stop, task)) = self.0 {
            drop(stop);
            task.await.ok();
        }
    }

    /// Ends the term, and leaves the Lease to run out.
    pub(crate) fn abandon(self) {
        if let Some((_stop, task)) = self.0 {
            task.abort();
        }
    }
}

/// Stands for election, if there is one. `client` must not be rate-limited.
pub(crate) fn campaign(client: Client, options: Option<Options>) -> (Leadership, Campaign) {
    let Some(options) = options else { return (Leadership::unelected(), Campaign(None)) };
    let mut candidate = Candidate::new(client, options);
    let (term, leadership) = watch::channel(Term::Standby);
    let (stop, stopped) = oneshot::channel();
    let task = tokio::spawn(async move {
        let resigned = tokio::select! {
            () = candidate.serve_term(|deadline| _ = term.send(Term::Until(deadline))) => false,
            _ = stopped => true,
        };
        term.send_replace(Term::Over);
        // After a lost term writes may still be under way, and need the rest of the lease.
        if resigned {
            candidate.release().await;
        }
    });
    (Leadership(leadership), Campaign(Some((stop, task))))
}
