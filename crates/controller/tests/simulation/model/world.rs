//! The scheduler: of all that could happen next, it lets one thing happen.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::time::Duration;

use serde_json::Value;
use trellis_api::{RuntimeStatus, SignedDuration};
use trellis_controller::request::Kind;
use trellis_lifecycle::Policy;

use super::event::{Event, Opening};
use super::executor::Executor;
use super::network::Network;
use super::process::{Process, Server};
use super::replica::{Replica, Role, Step};
use super::restores::Etcd;
use super::servers::Servers;
use super::table::Object;

/// Several times what it takes to provision and delete two Runtimes.
const MOST_MOVES: usize = 3000;

pub(crate) struct World {
    pub(super) servers: Servers,
    pub(super) network: Network,
    pub(super) replicas: Vec<Replica>,
    pub(super) requests: usize,
    executor: Executor,
    /// What the next process starts with.
    pub(crate) policy: Policy,
    gardenlet_paused: bool,
    backup: Servers,
    /// What has happened, if anyone wants to read it.
    journal: Option<Vec<String>>,
    rng: fastrand::Rng,
}

enum Move {
    Replica(usize, Step),
    Gardenlet(String),
}

impl World {
    pub(crate) fn new(opening: Opening) -> Self {
        Self::with_policy(opening, Policy::default())
    }

    pub(crate) fn with_policy(opening: Opening, policy: Policy) -> Self {
        let mut world = Self::around(servers_at(opening), policy);
        world.start(Role::Leader);
        world
    }

    fn around(servers: Servers, policy: Policy) -> Self {
        Self {
            executor: Executor::new(servers.now),
            network: Network::default(),
            replicas: Vec::new(),
            requests: 0,
            gardenlet_paused: false,
            backup: servers.clone(),
            journal: None,
            rng: fastrand::Rng::with_seed(0),
            servers,
            policy,
        }
    }

    pub(crate) fn keep_journal(&mut self) {
        self.journal = Some(Vec::new());
    }

    pub(crate) fn journal(&self) -> String {
        self.journal.as_deref().unwrap_or_default().join("\n")
    }

    pub(super) fn note(&mut self, line: impl Display) {
        if let Some(journal) = &mut self.journal {
            journal.push(format!("{} {line}", self.servers.now.strftime("%T")));
        }
    }

    pub(crate) fn servers(&self) -> &Servers {
        &self.servers
    }

    pub(crate) fn violation(&self) -> Option<String> {
        self.servers.oracle.violation.clone()
    }

    pub(crate) fn requests(&self) -> usize {
        self.requests
    }

    pub(crate) fn status(&self, runtime: &str) -> RuntimeStatus {
        self.servers.runtimes.get(runtime).unwrap().runtime.status.clone().unwrap()
    }

    /// Writes to a Shoot as Gardener would, after which any cause may be true.
    pub(crate) fn script(&mut self, shoot: &str, change: impl FnOnce(&mut Value)) {
        self.servers.oracle.scripted = true;
        self.servers.change_shoot(shoot, change);
    }

    /// What `/takeover` says of the servers as they are now.
    pub(crate) fn takeover(&self) -> Value {
        let mut world = Self::around(self.servers.clone(), self.policy.clone());
        world.gardenlet_paused = true;
        world.start(Role::Observer);
        world.settle();
        assert_eq!((world.violation(), world.servers.writes()), (None, self.servers.writes()));
        world.replicas[0].process.controller.takeover().unwrap()
    }

    pub(crate) fn play(&mut self, events: &[Event]) {
        for event in events {
            self.note(format_args!("{event:?}"));
            self.happen(*event);
            self.run_processes();
        }
    }

    fn happen(&mut self, event: Event) {
        match event {
            Event::Run { moves, seed } => {
                self.rng.seed(seed.into());
                self.run(moves.into());
            }
            Event::Settle => self.settle(),
            Event::Wait(seconds) => self.jump(Duration::from_secs(seconds.into())),
            Event::Crash => self.restart(),
            Event::Arm(fault) => self.network.faults.push(fault),
            Event::Land => self.network.land(&mut self.servers),
            Event::Freeze(kind) => _ = self.leader().frozen.insert(kind),
            Event::Thaw(kind) => _ = self.leader().frozen.remove(&kind),
            Event::Expire(kind) => self.leader().expire(kind),
            Event::GardenletPaused(paused) => self.gardenlet_paused = paused,
            Event::Reconfigure => self.leader().process.reload(|settings| settings.revision += 1),
            Event::NewCredentials => self.leader().process.renew_credentials(),
            Event::Standby { frozen } => self.add_standby(frozen),
            Event::Failover => self.fail_over(),
            Event::BackUp => self.backup = self.servers.clone(),
            Event::RollBack(etcd) => self.roll_back(etcd),
            Event::Neighbour(act) => {
                let absent = self.servers.neighbour.is_none();
                self.servers.neighbour_acts(act);
                if absent && self.servers.neighbour.is_some() {
                    self.start(Role::Neighbour);
                }
            }
            _ => self.servers.undergo(event),
        }
    }

    pub(super) fn leader(&mut self) -> &mut Replica {
        self.replicas.iter_mut().find(|it| it.role == Role::Leader).unwrap()
    }

    fn start(&mut self, role: Role) {
        let (now, attention) = (self.servers.now, self.executor.attention.clone());
        let control_plane = match role {
            Role::Neighbour => Server::NeighboursControlPlane,
            _ => Server::ControlPlane,
        };
        let process = self.executor.enter(|| {
            let mut process =
                Process::start(&self.policy, role == Role::Observer, control_plane, now, attention);
            if role != Role::Standby {
                process.lead();
            }
            process
        });
        self.replicas.push(Replica::new(process, role));
        self.run_processes();
    }

    /// The leader dies, and starts anew on the same link to the servers.
    fn restart(&mut self) {
        let frozen = std::mem::take(&mut self.leader().frozen);
        self.replicas.retain(|it| it.role != Role::Leader);
        self.start(Role::Leader);
        self.leader().frozen = frozen;
    }

    fn add_standby(&mut self, frozen: Option<Kind>) {
        if self.replicas.iter().all(|it| it.role != Role::Standby) {
            self.start(Role::Standby);
        }
        self.replicas
            .iter_mut()
            .filter(|it| it.role == Role::Standby)
            .for_each(|it| it.frozen.extend(frozen));
    }

    /// The leader loses its Lease, but runs on. The Lease outlasts the requests that it has sent.
    fn fail_over(&mut self) {
        self.replicas.retain(|it| it.role != Role::Deposed);
        self.add_standby(None);
        let leader = self.replicas.iter().position(|it| it.role == Role::Leader).unwrap();
        self.replicas[leader].depose();
        while let Some(step) = self.replicas[leader].next_delivery() {
            self.replicas[leader].take(step, &mut self.network, &mut self.servers);
        }
        let standby = self.replicas.iter_mut().find(|it| it.role == Role::Standby).unwrap();
        standby.role = Role::Leader;
        self.executor.enter(|| standby.process.lead());
    }

    /// No request outlasts a restore, and every watch lists again after it, however late.
    fn roll_back(&mut self, etcd: Etcd) {
        self.settle();
        while self.network.next_landing().is_some() {
            self.network.land(&mut self.servers);
            self.run_processes();
            self.settle();
        }
        if self.servers.can_tell_rolled_back(etcd, &self.backup) {
            self.servers.roll_back(etcd, &self.backup);
            for replica in &self.replicas {
                etcd.watched_kinds().iter().for_each(|kind| replica.expire(*kind));
            }
        }
    }

    /// Lets `span` pass with everything running.
    pub(crate) fn live(&mut self, span: SignedDuration) {
        let end = self.servers.now + span;
        for _ in 0..MOST_MOVES {
            self.settle();
            if self.servers.now >= end || self.violation().is_some() {
                return;
            }
            let next = self.network.next_landing().map_or(end, |landing| landing.min(end));
            self.executor.run_for(next.duration_since(self.servers.now).unsigned_abs());
            self.jump(Duration::ZERO);
        }
        self.fail("a timer keeps firing");
    }

    fn settle(&mut self) {
        if self.run(MOST_MOVES) == MOST_MOVES {
            self.fail("the operator never comes to rest");
        }
        let runtimes =
            self.servers.runtimes.all().map(|live| (live.name().to_owned(), live.clone()));
        self.servers.oracle.at_rest = runtimes.collect();
        if self.replicas.iter().all(Replica::is_current) && self.network.next_landing().is_none() {
            self.servers.withdraw_cured_causes();
        }
    }

    pub(super) fn fail(&mut self, invariant: &str) {
        self.servers.oracle.require(false, || invariant.to_owned());
    }

    /// Returns how many moves there were to make.
    fn run(&mut self, most: usize) -> usize {
        (0..most).take_while(|_| self.violation().is_none() && self.step()).count()
    }

    fn step(&mut self) -> bool {
        let steps = self.replicas.iter().enumerate().flat_map(|(index, replica)| {
            replica.steps(&self.servers).into_iter().map(move |step| Move::Replica(index, step))
        });
        let mut moves: Vec<_> = steps.collect();
        // The gardenlet is slow, so the operator mostly gets to see what lies between its moves.
        if !self.gardenlet_paused && (moves.is_empty() || self.rng.u8(..4) == 0) {
            let shoots = self.servers.shoots.all().filter(|it| it.needs_gardenlet());
            moves.extend(shoots.map(|live| Move::Gardenlet(live.name().to_owned())));
        }
        if moves.is_empty() {
            return false;
        }
        match moves.swap_remove(self.rng.usize(..moves.len())) {
            Move::Replica(index, step) => {
                let replica = &mut self.replicas[index];
                let fault = replica.take(step, &mut self.network, &mut self.servers);
                if fault.is_some_and(|fault| fault.crash) && replica.role == Role::Leader {
                    self.restart();
                }
                fault.inspect(|fault| self.note(format_args!("    {fault:?} strikes")));
            }
            Move::Gardenlet(name) => {
                // Gardener's times are whole seconds, and no run is shorter.
                self.jump(Duration::from_secs(1));
                self.note(format_args!("    the gardenlet moves {name} on"));
                let live = self.servers.shoots.get(&name).unwrap();
                self.servers.move_gardenlet(&live);
            }
        }
        self.run_processes();
        true
    }

    /// Lets the controllers run until they wait, and takes up what they have sent.
    fn run_processes(&mut self) {
        self.servers.check();
        let mut busy = true;
        while busy && self.violation().is_none() {
            let broken =
                || self.replicas.iter().any(|it| it.process.outbox.violation.lock().is_some());
            self.executor.run_until_idle(broken);
            busy = false;
            for index in 0..self.replicas.len() {
                let collected =
                    self.replicas[index].collect(&mut self.servers, self.journal.is_some());
                busy |= collected.answered;
                self.requests += collected.requests;
                let who =
                    if self.replicas[index].role == Role::Neighbour { "neighbour: " } else { "" };
                collected
                    .journal
                    .iter()
                    .for_each(|line| self.note(format_args!("    {who}{line}")));
            }
        }
    }

    fn jump(&mut self, span: Duration) {
        if !span.is_zero() {
            self.executor.jump(span);
        }
        self.servers.now = self.executor.now();
        while self.network.next_landing().is_some_and(|due| due <= self.servers.now) {
            self.note("    a late request lands");
            self.network.land(&mut self.servers);
        }
        self.run_processes();
    }
}

/// Each opening is played only once on a thread.
fn servers_at(opening: Opening) -> Servers {
    thread_local!(static KNOWN: RefCell<BTreeMap<Opening, Servers>> = RefCell::default());
    if let Some(known) = KNOWN.with_borrow(|known| known.get(&opening).cloned()) {
        return known;
    }
    let mut servers = Servers::default();
    match opening {
        Opening::Empty => servers.now = "2030-01-01T00:00:00Z".parse().unwrap(),
        Opening::Ready => {
            let mut world = World::new(Opening::Empty);
            world.play(&[Event::Apply { runtime: "a", shoot: "one", id: "x" }]);
            world.live(SignedDuration::from_mins(1));
            servers = world.servers.clone();
            servers.oracle.states.clear();
        }
        Opening::LeftByKim => {
            servers = servers_at(Opening::Ready);
            servers.hand_to_kim();
        }
    }
    KNOWN.with_borrow_mut(|known| known.insert(opening, servers.clone()));
    servers
}
