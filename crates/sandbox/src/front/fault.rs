//! The faults that can be injected into requests, and when.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};

use super::requests::{Logged, Requests};
use crate::{ApiError, Json};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Fault {
    /// The request is lost, and the connection reset.
    Reset,
    /// The request is lost, and the connection stays open.
    Hang,
    /// The request takes effect, and the connection is reset.
    DropAnswer,
    /// The request takes effect, and the connection stays open without an answer.
    WithholdAnswer,
    /// The request takes effect late, even if the client has given up by then.
    Delay(Duration),
    /// The request takes effect at once, and is answered late.
    DelayAnswer(Duration),
    /// The request is answered in the server's place.
    Respond { code: u16, headers: Vec<(String, String)>, body: String },
    /// The request takes effect, and then meets the other fault.
    AfterEffect(Box<Fault>),
}

impl Fault {
    /// The `Status` that an API server in trouble sends with this code.
    pub fn status(code: u16) -> Self {
        let (reason, message) = match code {
            401 => ("Unauthorized", "Unauthorized"),
            429 => ("TooManyRequests", "Too many requests, please try again later."),
            500 => ("InternalError", "Internal error occurred: etcdserver: leader changed"),
            503 => ("ServiceUnavailable", "the server is currently unable to handle the request"),
            504 => ("Timeout", "Timeout: request did not complete within the allotted timeout"),
            _ => ("", "the server could not handle the request"),
        };
        Self::refusal(code, reason, message)
    }

    /// A `Status` of your own wording.
    pub fn refusal(code: u16, reason: &str, message: &str) -> Self {
        Self::json(code, &ApiError::new(code, reason, message).status)
    }

    pub fn json(code: u16, body: &Value) -> Self {
        Self::respond(code, "application/json", &body.to_string())
    }

    /// A 429 with `Retry-After`, in the header and in the `Status`.
    pub fn throttled(seconds: u32) -> Self {
        let mut status = ApiError::new(429, "TooManyRequests", "Too many requests").status;
        status.set("details.retryAfterSeconds", seconds);
        Self::json(429, &status).with_header("retry-after", &seconds.to_string())
    }

    /// A load balancer's error page.
    pub fn html_page(code: u16) -> Self {
        let page = format!(
            "<html>\r\n<head><title>{code}</title></head>\r\n<body>\r\n<center><h1>{code}</h1>\
             </center>\r\n<hr><center>nginx</center>\r\n</body>\r\n</html>\r\n"
        );
        Self::respond(code, "text/html", &page)
    }

    /// The 404 of a proxy that has lost its route. It says nothing about any object.
    pub fn proxy_not_found() -> Self {
        Self::respond(404, "text/plain; charset=utf-8", "404 page not found\n")
    }

    pub fn respond(code: u16, content_type: &str, body: &str) -> Self {
        Self::Respond { code, headers: Vec::new(), body: body.to_owned() }
            .with_header("content-type", content_type)
    }

    fn with_header(mut self, name: &str, value: &str) -> Self {
        if let Self::Respond { headers, .. } = &mut self {
            headers.push((name.to_owned(), value.to_owned()));
        }
        self
    }
}

#[derive(Clone)]
pub(super) enum Action {
    Fault(Fault),
    PauseBefore(mpsc::UnboundedSender<Held>),
    PauseAfter(mpsc::UnboundedSender<Held>),
}

pub(super) struct Injection {
    requests: Requests,
    skip: usize,
    limit: usize,
    share: Option<(f64, fastrand::Rng)>,
    action: Action,
    rule: Rule,
}

impl Injection {
    pub(super) fn fire(&mut self, request: &Logged) -> Option<Action> {
        let spent = self.rule.0.lifted.load(SeqCst) || self.rule.hits() >= self.limit;
        if spent || !self.requests.matches(request) {
            return None;
        }
        if self.skip > 0 {
            self.skip -= 1;
            return None;
        }
        if self.share.as_mut().is_some_and(|(share, rng)| rng.f64() >= *share) {
            return None;
        }
        self.rule.0.hits.fetch_add(1, SeqCst);
        Some(self.action.clone())
    }
}

/// Requests that [`Front::on`](crate::Front::on) has picked.
#[must_use = "say which fault these requests get"]
pub struct Selection<'a> {
    injections: &'a Mutex<Vec<Injection>>,
    requests: Requests,
    skip: usize,
}

impl<'a> Selection<'a> {
    pub(super) fn new(injections: &'a Mutex<Vec<Injection>>, requests: Requests) -> Self {
        Self { injections, requests, skip: 0 }
    }

    /// Skips the first `count` of them.
    pub fn skip(self, count: usize) -> Self {
        Self { skip: count, ..self }
    }

    pub fn once(self, fault: Fault) -> Rule {
        self.times(1, fault)
    }

    pub fn times(self, count: usize, fault: Fault) -> Rule {
        self.inject(count, None, Action::Fault(fault))
    }

    pub fn always(self, fault: Fault) -> Rule {
        self.times(usize::MAX, fault)
    }

    /// Fails a share between 0 and 1 of them. The same seed picks the same positions.
    pub fn share(self, share: f64, seed: u64, fault: Fault) -> Rule {
        self.inject(usize::MAX, Some((share, fastrand::Rng::with_seed(seed))), Action::Fault(fault))
    }

    /// Holds the next one before the server sees it.
    pub fn pause_before(self) -> Pause {
        self.pause(Action::PauseBefore)
    }

    /// Lets the next one take effect, and holds its answer.
    pub fn pause_after(self) -> Pause {
        self.pause(Action::PauseAfter)
    }

    fn pause(self, action: fn(mpsc::UnboundedSender<Held>) -> Action) -> Pause {
        let (sender, arrivals) = mpsc::unbounded_channel();
        Pause { rule: self.inject(1, None, action(sender)), arrivals }
    }

    fn inject(self, limit: usize, share: Option<(f64, fastrand::Rng)>, action: Action) -> Rule {
        let Self { injections, requests, skip } = self;
        let rule = Rule(Arc::default());
        let injection = Injection { requests, skip, limit, share, action, rule: rule.clone() };
        injections.lock().push(injection);
        rule
    }
}

/// A fault in force. Dropping this leaves it in force.
#[derive(Clone)]
pub struct Rule(Arc<Tally>);

#[derive(Default)]
struct Tally {
    hits: AtomicUsize,
    lifted: AtomicBool,
}

impl Rule {
    /// How many requests it has been applied to.
    pub fn hits(&self) -> usize {
        self.0.hits.load(SeqCst)
    }

    pub fn lift(&self) {
        self.0.lifted.store(true, SeqCst);
    }
}

/// A rule that holds one request. Dropping it lifts the rule.
#[must_use]
pub struct Pause {
    rule: Rule,
    arrivals: mpsc::UnboundedReceiver<Held>,
}

impl Pause {
    /// Waits for the request, without a deadline. It is safe to cancel.
    pub async fn reached(&mut self) -> Held {
        match self.arrivals.recv().await {
            Some(held) => held,
            None => std::future::pending().await,
        }
    }
}

impl Drop for Pause {
    fn drop(&mut self) {
        self.rule.lift();
    }
}

/// A request, or its answer, that a front holds. Dropping this lets it go on.
pub struct Held {
    pub request: Logged,
    discard: oneshot::Sender<()>,
}

impl Held {
    /// Lets it go on, even if its client has died meanwhile.
    pub fn release(self) {}

    /// Loses it, and resets the connection.
    pub fn discard(self) {
        self.discard.send(()).ok();
    }

    /// Hands a request to the test, and waits for its verdict.
    pub(super) async fn hold(
        request: Logged,
        test: &mpsc::UnboundedSender<Self>,
    ) -> Result<(), ApiError> {
        let (discard, discarded) = oneshot::channel();
        test.send(Self { request, discard }).ok();
        match discarded.await {
            Ok(()) => Err(ApiError::unanswered("discarded")),
            Err(_released) => Ok(()),
        }
    }
}
