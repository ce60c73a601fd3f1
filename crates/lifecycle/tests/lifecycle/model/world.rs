//! The scheduler: of all that could happen next, it lets one thing happen.

use std::cell::{Ref, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Waker};

use serde_json::Value;
use trellis_api::{Cause, RuntimeStatus, SignedDuration, Timestamp};
use trellis_lifecycle::{LiveReads, Observation, Policy};

use super::event::{Event, Opening};
use super::lanes;
use super::network::Network;
use super::operator::{Job, Operator, Watch};
use super::servers::Servers;
use super::table::Object;

/// Several times what it takes to provision and delete two Runtimes.
const MOST_MOVES: usize = 3000;

pub(crate) struct World {
    pub(super) network: Rc<Network>,
    pub(super) operator: Rc<Operator>,
    pub(super) frozen: BTreeSet<Watch>,
    passes: BTreeMap<Job, Pin<Box<dyn Future<Output = ()>>>>,
    gardenlet_paused: bool,
    rng: fastrand::Rng,
}

enum Move {
    Watch(Watch),
    /// Up to the pass's next request or answer.
    Pass(Job),
    Gardenlet(String),
    Breaker,
}

impl World {
    pub(crate) fn new(opening: Opening) -> Self {
        Self::with_policy(opening, Policy::default())
    }

    pub(crate) fn with_policy(opening: Opening, policy: Policy) -> Self {
        let network = Rc::new(Network::default());
        network.servers.replace(servers_at(opening));
        Self {
            operator: Operator::start(network.clone(), policy),
            network,
            frozen: BTreeSet::new(),
            passes: BTreeMap::new(),
            gardenlet_paused: false,
            rng: fastrand::Rng::with_seed(0),
        }
    }

    pub(crate) fn keep_journal(&self) {
        self.network.journal.replace(Some(Vec::new()));
    }

    pub(crate) fn journal(&self) -> String {
        self.network.journal.borrow().as_deref().unwrap_or_default().join("\n")
    }

    pub(crate) fn servers(&self) -> Ref<'_, Servers> {
        self.network.servers.borrow()
    }

    pub(crate) fn violation(&self) -> Option<String> {
        self.servers().ledger.violation.clone()
    }

    pub(crate) fn requests(&self) -> usize {
        self.network.requests.get()
    }

    pub(crate) fn status(&self, runtime: &str) -> RuntimeStatus {
        self.servers().runtimes.get(runtime).unwrap().runtime.status.clone().unwrap()
    }

    /// Writes to a Shoot as Gardener would, which may be ground for any failure.
    pub(crate) fn script(&self, shoot: &str, change: impl FnOnce(&mut Value)) {
        let mut servers = self.network.servers.borrow_mut();
        servers.ledger.grounds.extend(Cause::all());
        servers.change_shoot(shoot, change);
    }

    /// Judges a Runtime after a look at its Shoot and authentication, without acting.
    pub(crate) fn inspect<T>(&self, runtime: &str, judge: impl FnOnce(&Observation) -> T) -> T {
        let (servers, mut look) = (self.servers(), LiveReads::default());
        let observer = Operator::start(self.network.clone(), self.operator.policy.clone());
        observer.state.borrow_mut().advance(Watch::Shoots, &servers);
        let snapshot = observer.snapshot(runtime).unwrap();
        look.set_shoot(servers.now, snapshot.shoot.as_ref().present().map(|it| it.whole.clone()));
        let name = trellis_shoot::authentication_config_map_name(&snapshot.live.claim.shoot);
        look.authentication = servers.config_maps.get(&name).as_deref().cloned().into();
        snapshot.observe(&look, judge)
    }

    pub(crate) fn play(&mut self, events: &[Event]) {
        for event in events {
            self.network.note(format_args!("{event:?}"));
            self.happen(*event);
            self.network.servers.borrow_mut().audit();
        }
    }

    fn happen(&mut self, event: Event) {
        match event {
            Event::Run { moves, seed } => {
                self.rng.seed(seed.into());
                self.run(moves.into());
            }
            Event::Settle => self.settle(),
            Event::Wait(seconds) => {
                self.jump_to(self.network.now() + SignedDuration::from_secs(seconds.into()));
            }
            Event::Crash => self.restart(),
            Event::Arm(fault) => self.network.faults.borrow_mut().push(fault),
            Event::Land => self.network.land(),
            Event::Freeze(watch) => _ = self.frozen.insert(watch),
            Event::Thaw(watch) => _ = self.frozen.remove(&watch),
            Event::GardenletPaused(paused) => self.gardenlet_paused = paused,
            _ => self.network.servers.borrow_mut().undergo(event),
        }
    }

    /// Lets `span` pass with everything running.
    pub(crate) fn live(&mut self, span: SignedDuration) {
        let end = self.network.now() + span;
        for _ in 0..MOST_MOVES {
            self.settle();
            if self.network.now() >= end || self.violation().is_some() {
                return;
            }
            let timers = self.operator.state.borrow().timers.values().min().copied();
            let next = timers.into_iter().chain(self.network.next_landing());
            self.jump_to(next.fold(end, Timestamp::min));
        }
        self.fail("a timer keeps firing");
    }

    fn settle(&mut self) {
        if self.run(MOST_MOVES) == MOST_MOVES {
            self.fail("the operator never comes to rest");
        }
    }

    pub(super) fn fail(&self, invariant: &str) {
        self.network.servers.borrow_mut().ledger.require(false, || invariant.to_owned());
    }

    /// Returns how many moves there were to make.
    fn run(&mut self, most: usize) -> usize {
        (0..most).take_while(|_| self.violation().is_none() && self.step()).count()
    }

    fn step(&mut self) -> bool {
        let mut moves = self.moves();
        // The gardenlet is slow, so the operator mostly gets to see what lies between its moves.
        if self.rng.u8(..4) > 0 && moves.iter().any(|it| !matches!(it, Move::Gardenlet(_))) {
            moves.retain(|it| !matches!(it, Move::Gardenlet(_)));
        }
        if moves.is_empty() {
            return false;
        }
        match moves.swap_remove(self.rng.usize(..moves.len())) {
            Move::Watch(watch) => self.operator.state.borrow_mut().advance(watch, &self.servers()),
            Move::Pass(job) => self.resume(job),
            Move::Breaker => self.operator.trip_breaker(),
            Move::Gardenlet(name) => {
                // Gardener's times are whole seconds, and no run is shorter.
                self.jump_to(self.network.now() + SignedDuration::from_secs(1));
                self.network.note(format_args!("    the gardenlet moves {name} on"));
                let mut servers = self.network.servers.borrow_mut();
                let live = servers.shoots.get(&name).unwrap();
                servers.move_gardenlet(&live);
            }
        }
        self.network.servers.borrow_mut().audit();
        if self.network.crashed.take() {
            self.restart();
        }
        true
    }

    fn moves(&self) -> Vec<Move> {
        let (servers, state) = (self.servers(), &mut *self.operator.state.borrow_mut());
        state.follow_changes();
        let due = state.timers.extract_if(.., |_, time| *time <= servers.now);
        state.queued.extend(due.map(|(job, _)| job));

        let watches = Watch::ALL
            .into_iter()
            .filter(|watch| !self.frozen.contains(watch) && state.is_behind(*watch, &servers));
        let waiting = state.queued.iter().filter(|job| !self.passes.contains_key(job));
        let shoots =
            servers.shoots.all().filter(|it| !self.gardenlet_paused && it.needs_gardenlet());
        (watches.map(Move::Watch))
            .chain(self.passes.keys().chain(waiting).cloned().map(Move::Pass))
            .chain(shoots.map(|live| Move::Gardenlet(live.name().to_owned())))
            .chain((state.outage.is_some() != servers.gardener_is_down).then_some(Move::Breaker))
            .collect()
    }

    fn resume(&mut self, job: Job) {
        let mut pass = self.passes.remove(&job).unwrap_or_else(|| {
            self.operator.state.borrow_mut().queued.remove(&job);
            Box::pin(lanes::pass(self.operator.clone(), job.clone()))
        });
        if pass.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending() {
            self.passes.insert(job, pass);
        }
    }

    fn jump_to(&mut self, time: Timestamp) {
        self.network.servers.borrow_mut().now = time;
        while self.network.next_landing().is_some_and(|due| due <= time) {
            self.network.land();
        }
    }

    fn restart(&mut self) {
        self.passes.clear();
        self.operator = Operator::start(self.network.clone(), self.operator.policy.clone());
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
            servers = world.servers().clone();
            servers.ledger.states.clear();
        }
        Opening::LeftByKim => {
            servers = servers_at(Opening::Ready);
            servers.hand_to_kim();
        }
    }
    KNOWN.with_borrow_mut(|known| known.insert(opening, servers.clone()));
    servers
}
