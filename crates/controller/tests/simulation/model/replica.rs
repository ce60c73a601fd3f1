//! A process as the world sees it: its requests under way, and how far its watches have come.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::SeqCst;

use futures::channel::oneshot;
use trellis_controller::ports::WatchEvent;
use trellis_controller::request::{Failure, Kind, Response, Verb};

use super::network::{Fault, Network, Sent};
use super::objects::LiveRuntime;
use super::process::{Call, OpenWatch, Process, Server};
use super::routes::describe;
use super::servers::Servers;
use super::table::{Object, Stored};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Leader,
    Standby,
    /// It has lost the Lease, and has not noticed yet.
    Deposed,
    /// With `--observe-only`.
    Observer,
    /// The leader of the second operator.
    Neighbour,
}

pub(super) struct Replica {
    pub(super) process: Process,
    pub(super) role: Role,
    /// The watches that show nothing for now.
    pub(super) frozen: BTreeSet<Kind>,
    requests: Vec<(Sent, Reply)>,
    /// Each with the Runtime that it shows, if it shows one.
    responses: Vec<(Outcome, Option<Stored<LiveRuntime>>, Reply)>,
}

type Outcome = Result<Response, Failure>;
type Reply = oneshot::Sender<Outcome>;

#[derive(Clone, Copy)]
pub(super) enum Step {
    Deliver(usize),
    Respond(usize),
    Watch(Kind),
}

#[derive(Default)]
pub(super) struct Collected {
    pub(super) requests: usize,
    /// Something was answered at once, so the process can go on.
    pub(super) answered: bool,
    pub(super) journal: Vec<String>,
}

impl Replica {
    pub(super) fn new(process: Process, role: Role) -> Self {
        Self { process, role, frozen: BTreeSet::new(), requests: Vec::new(), responses: Vec::new() }
    }

    pub(super) fn depose(&mut self) {
        self.role = Role::Deposed;
        self.process.outbox.leads.store(false, SeqCst);
    }

    fn hosting<'a>(&self, kind: Kind, servers: &'a Servers) -> &'a Servers {
        servers.hosting(kind, self.role == Role::Neighbour)
    }

    /// The watch has to list again.
    pub(super) fn expire(&self, kind: Kind) {
        self.process.outbox.watches.lock().entry(kind).and_modify(|watch| watch.at = None);
    }

    /// Whether nothing keeps it from knowing the truth.
    pub(super) fn is_current(&self) -> bool {
        self.frozen.is_empty() && self.process.outbox.watches.lock().values().all(|it| !it.failing)
    }

    pub(super) fn next_delivery(&self) -> Option<Step> {
        (!self.requests.is_empty()).then_some(Step::Deliver(0))
    }

    /// Takes what the process has sent. What no history interferes with is answered at once: the
    /// first lists of the control plane, the landscape's name, and requests to a cluster.
    pub(super) fn collect(&mut self, servers: &mut Servers, describes: bool) -> Collected {
        let outbox = self.process.outbox.clone();
        let violation =
            outbox.violation.lock().or(self.process.has_crashed().then_some("a task died"));
        servers.oracle.require(violation.is_none(), || violation.unwrap().to_owned());

        let mut collected = Collected {
            journal: std::mem::take(&mut outbox.journal.lock()),
            ..Collected::default()
        };
        if !self.process.controller.has_synced() {
            for kind in [Kind::Runtime, Kind::GardenerCluster, Kind::Secret] {
                self.advance(kind, servers);
            }
            collected.answered = true;
        }
        for Call { server, request, reply } in std::mem::take(&mut *outbox.calls.lock()) {
            let by = request.runtime.as_deref().map(|name| self.process.known[name].clone());
            if let (Kind::Shoot, Verb::Update(_) | Verb::Delete { .. }) =
                (request.kind, &request.verb)
            {
                servers.check_is_latest(by.as_ref().unwrap());
            }
            let sent = Sent { server, request, by };
            let incidental = sent.request.kind == Kind::SystemConfigMap;
            if describes && !incidental {
                let (what, name) = (describe(&sent.server, &sent.request), &sent.request.name);
                collected.journal.push(format!("sends {what} {name}"));
            }
            if incidental || matches!(sent.server, Server::Cluster(_)) {
                collected.answered |= reply.send(sent.reach(servers)).is_ok();
            } else {
                collected.requests += 1;
                self.requests.push((sent, reply));
            }
        }
        collected
    }

    pub(super) fn steps(&self, servers: &Servers) -> Vec<Step> {
        let watches = self.process.outbox.watches.lock();
        let behind = watches.iter().filter(|(kind, watch)| match kind {
            Kind::Shoot if servers.gardener_is_down => !watch.failing,
            _ => {
                !self.frozen.contains(kind)
                    && watch.at.is_none_or(|at| at < self.hosting(**kind, servers).version(**kind))
            }
        });
        ((0..self.requests.len()).map(Step::Deliver))
            .chain((0..self.responses.len()).map(Step::Respond))
            .chain(behind.map(|(kind, _)| Step::Watch(*kind)))
            .collect()
    }

    /// Returns the fault that struck, if one did.
    pub(super) fn take(
        &mut self,
        step: Step,
        network: &mut Network,
        servers: &mut Servers,
    ) -> Option<Fault> {
        match step {
            Step::Deliver(index) => {
                let (sent, reply) = self.requests.remove(index);
                let (response, fault) = network.deliver(&sent, servers);
                let shows_runtime = sent.request.kind == Kind::Runtime && response.is_ok();
                let runtimes = &self.hosting(Kind::Runtime, servers).runtimes;
                let shown = runtimes.get(&sent.request.name).filter(|_| shows_runtime);
                self.responses.push((response, shown, reply));
                return fault;
            }
            Step::Respond(index) => {
                let (response, shown, reply) = self.responses.remove(index);
                self.show(shown);
                reply.send(response).ok();
            }
            Step::Watch(kind) => self.advance(kind, servers),
        }
        None
    }

    fn advance(&mut self, kind: Kind, servers: &Servers) {
        let servers = self.hosting(kind, servers);
        let outbox = self.process.outbox.clone();
        let mut watches = outbox.watches.lock();
        let OpenWatch { events, at, failing } = watches.get_mut(&kind).unwrap();
        let shown = if kind == Kind::Shoot && servers.gardener_is_down {
            // As often as it takes to open the breaker. A watch that has failed lists again.
            (*failing, *at) = (true, None);
            [(); 3]
                .map(|()| WatchEvent::Failed(Failure::NoAnswer("no answer within 5s".to_owned())))
                .into()
        } else {
            match (kind, *at) {
                (Kind::Runtime, None) => self.show(servers.runtimes.all().cloned()),
                (Kind::Runtime, Some(at)) => self.show(servers.runtimes.log[at].1.clone()),
                _ => {}
            }
            let (shown, version) = servers.watch(kind, *at);
            (*failing, *at) = (false, Some(version));
            shown
        };
        shown.into_iter().for_each(|event| _ = events.unbounded_send(event));
    }

    fn show(&mut self, runtimes: impl IntoIterator<Item = Stored<LiveRuntime>>) {
        for shown in runtimes {
            let known =
                self.process.known.entry(shown.name().to_owned()).or_insert_with(|| shown.clone());
            if shown.is_later_than(known) {
                *known = shown;
            }
        }
    }
}
