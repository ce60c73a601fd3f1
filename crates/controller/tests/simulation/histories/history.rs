//! Drawing a history from a seed, and shrinking one that fails.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use trellis_api::{DeletionPolicy, keys};
use trellis_controller::request::Kind;

use crate::model::{
    Aim, Edit, Etcd, Event, Fate, Fault, Intruder, Machine, Neighbour, Opening, Switch, Trouble,
    World,
};

#[derive(Clone)]
pub(super) struct History {
    opening: Opening,
    events: Vec<Event>,
}

impl History {
    pub(super) fn draw(seed: u64) -> Self {
        let mut dice = Dice(Rng::with_seed(seed));
        let opening =
            dice.pick([Opening::Empty, Opening::Empty, Opening::Ready, Opening::LeftByKim]);
        // A history dwells on a few kinds of event, which then meet far more often than by chance.
        let mut themes = [(); 4].map(|()| dice.pick(THEMES));
        themes[0] = Dice::network;
        if dice.one_in(3) {
            themes[1] = Dice::watches;
        }
        // The faults are laid first, and then the operator is given something to do.
        let mut events = vec![Event::Settle];
        for _ in 0..dice.0.u8(..5) {
            events.push(dice.pick(themes)(&mut dice));
        }
        events.push(match opening {
            Opening::Empty => Event::Apply { runtime: "a", shoot: "one", id: "x" },
            _ => dice.pick([Event::Edit("a", Edit::Scale), Event::Crash]),
        });
        for _ in 0..dice.0.u8(1..9) {
            events.extend(dice.progress());
            events.push(dice.pick(themes)(&mut dice));
        }
        if dice.one_in(2) {
            events.extend(dice.progress());
            events.push(Event::Delete("a"));
        }
        // The faults outlast the time for which an unanswered create is waited for.
        events.extend([Event::Settle, Event::Wait(75), Event::Settle]);
        Self { opening, events }
    }

    pub(super) fn violation(&self) -> Option<String> {
        self.play(&mut World::new(self.opening))
    }

    /// Drops one event after another, as long as the same invariant breaks.
    pub(super) fn shrink(mut self) -> Self {
        let kind =
            |history: &Self| history.violation().map(|text| text.replace(char::is_numeric, ""));
        let wanted = kind(&self);
        while let Some(simpler) = self.simpler().into_iter().find(|it| kind(it) == wanted) {
            self = simpler;
        }
        self
    }

    /// The history, and all that the operator did in it.
    pub(super) fn account(&self) -> String {
        let mut world = World::new(self.opening);
        world.keep_journal();
        let violation = self.play(&mut world).unwrap_or_default();
        let Self { opening, events } = self;
        format!("{violation}\nfrom {opening:?}: {events:?}\n{}", world.journal())
    }

    fn play(&self, world: &mut World) -> Option<String> {
        let played = catch_unwind(AssertUnwindSafe(|| {
            world.play(&self.events);
            if world.violation().is_none() {
                world.converge();
            }
        }));
        played.map_or_else(|_| Some("a panic".to_owned()), |()| world.violation())
    }

    fn simpler(&self) -> Vec<Self> {
        let with = |place: usize, replacement: Option<Event>| {
            let mut simpler = self.clone();
            simpler.events.splice(place..=place, replacement);
            simpler
        };
        let dropped = (0..self.events.len()).rev().map(|place| with(place, None));
        let eased = self.events.iter().enumerate().filter_map(|(place, event)| {
            let eased = match *event {
                Event::Run { .. } => Event::Settle,
                Event::Arm(fault) if fault.crash => Event::Arm(Fault { crash: false, ..fault }),
                _ => return None,
            };
            Some(with(place, Some(eased)))
        });
        dropped.chain(eased).collect()
    }
}

const THEMES: [fn(&mut Dice) -> Event; 18] = [
    Dice::restores,
    Dice::neighbours,
    Dice::marks,
    Dice::policies,
    Dice::backups,
    Dice::processes,
    Dice::network,
    Dice::watches,
    Dice::watches,
    Dice::outages,
    Dice::specs,
    Dice::identities,
    Dice::switches,
    Dice::comings_and_goings,
    Dice::other_shoots,
    Dice::failures,
    Dice::schedules,
    Dice::kubeconfigs,
];

const WATCHED: [Kind; 4] = [Kind::Runtime, Kind::GardenerCluster, Kind::Secret, Kind::Shoot];

struct Dice(Rng);

impl Dice {
    fn pick<T, const N: usize>(&mut self, choices: [T; N]) -> T {
        self.0.choice(choices).unwrap()
    }

    fn one_in(&mut self, count: u8) -> bool {
        self.0.u8(..count) == 0
    }

    fn runtime(&mut self) -> &'static str {
        self.pick(["a", "a", "a", "b"])
    }

    fn shoot(&mut self) -> &'static str {
        self.pick(["one", "one", "two"])
    }

    fn id(&mut self) -> &'static str {
        self.pick(["x", "y"])
    }

    fn progress(&mut self) -> Vec<Event> {
        let run = Event::Run { moves: self.0.u8(1..40), seed: self.0.u16(..) };
        let wait = Event::Wait(self.pick([2, 10, 75, 400]));
        self.pick([vec![], vec![run], vec![run], vec![Event::Settle], vec![wait, run]])
    }

    fn network(&mut self) -> Event {
        use Aim::*;
        let aim = self.pick([
            Read,
            StatusWrite,
            RuntimeEdit,
            KubeconfigWrite,
            ShootWrite,
            ShootWrite,
            ConfigMapWrite,
        ]);
        let fate = self.pick([
            Fate::NotSent,
            Fate::Dropped,
            Fate::AnswerLost,
            Fate::AnswerLost,
            Fate::Late,
            Fate::Late,
        ]);
        let fault = Event::Arm(Fault { aim, fate, crash: self.one_in(3) });
        self.pick([fault, fault, fault, fault, Event::Land, Event::Crash])
    }

    fn watches(&mut self) -> Event {
        let watch = self.pick(WATCHED);
        self.pick([
            Event::Freeze(watch),
            Event::Freeze(Kind::Shoot),
            Event::Thaw(watch),
            Event::Expire(watch),
        ])
    }

    fn processes(&mut self) -> Event {
        let standby = Event::Standby { frozen: Some(self.pick(WATCHED)) };
        self.pick([
            standby,
            Event::Failover,
            Event::Failover,
            Event::Reconfigure,
            Event::NewCredentials,
        ])
    }

    fn policies(&mut self) -> Event {
        let policy =
            self.pick([DeletionPolicy::Protect, DeletionPolicy::Orphan, DeletionPolicy::Delete]);
        let edit = Event::Edit(self.runtime(), Edit::Policy(policy));
        self.pick([edit, edit, Event::Delete("a")])
    }

    fn backups(&mut self) -> Event {
        let (machine, consent) = (Edit::Machine(Machine::Large), Edit::Set(Switch::Adopt));
        let older = Event::RestoreOlder("a");
        self.pick([Event::Edit("a", machine), Event::Edit("a", consent), older, older])
    }

    fn restores(&mut self) -> Event {
        let roll_back = Event::RollBack(self.pick([Etcd::ControlPlane, Etcd::Gardener]));
        let machine = Event::Edit("a", Edit::Machine(Machine::Large));
        self.pick([Event::BackUp, machine, roll_back, roll_back])
    }

    fn neighbours(&mut self) -> Event {
        use Neighbour::*;
        Event::Neighbour(self.pick([
            Applies,
            Applies,
            Restores,
            Restores,
            ChangesMachines,
            Deletes,
        ]))
    }

    fn marks(&mut self) -> Event {
        use keys::shoot::*;
        // Shoots lose one annotation in a history: the first that is drawn.
        let mark = self.pick([
            RUNTIME_ID,
            RUNTIME_ID,
            RUNTIME_GENERATION,
            RUNTIME_UID,
            RUNTIME_NAME,
            CONTROL_PLANE,
            SPEC_HASH,
        ]);
        let rebind = Event::Edit(self.runtime(), Edit::Rebind(self.shoot(), self.id()));
        let webhook = Event::Webhook(Some(mark));
        self.pick([Event::DropMark(mark), webhook, webhook, Event::Webhook(None), rebind, rebind])
    }

    fn outages(&mut self) -> Event {
        let begins = self.0.bool();
        self.pick([Event::GardenerDown, Event::GardenletPaused, Event::BindingMissing])(begins)
    }

    fn specs(&mut self) -> Event {
        let machine = Edit::Machine(self.pick([Machine::Small, Machine::Large, Machine::Unheard]));
        let broken = Edit::Broken(self.0.bool());
        Event::Edit(self.runtime(), self.pick([Edit::Scale, Edit::Scale, machine, machine, broken]))
    }

    fn identities(&mut self) -> Event {
        let edits = [Edit::Rename(self.shoot()), Edit::Relabel(self.id()), Edit::DropAnnotations];
        Event::Edit(self.runtime(), self.pick(edits))
    }

    fn switches(&mut self) -> Event {
        let switch = self.pick([Switch::Adopt, Switch::Force, Switch::Recreate, Switch::Suspend]);
        let edit =
            self.pick([Edit::Set(switch), Edit::Set(switch), Edit::Unset(switch), Edit::Retry]);
        Event::Edit(self.runtime(), edit)
    }

    fn comings_and_goings(&mut self) -> Event {
        let (runtime, shoot, id) = (self.pick(["a", "b"]), self.shoot(), self.id());
        let apply = Event::Apply { runtime, shoot, id };
        let (copy, delete) = (Event::Copy { from: "a", to: "b" }, Event::Delete(runtime));
        self.pick([apply, apply, copy, delete, delete, Event::Restore(runtime)])
    }

    fn other_shoots(&mut self) -> Event {
        let (shoot, machine) = (self.shoot(), self.pick([Machine::Small, Machine::Large]));
        self.pick([
            Event::Intrude(shoot, Intruder::Foreign),
            Event::Intrude(shoot, Intruder::Unmarked(machine)),
            Event::DeleteShoot(shoot),
            Event::Edit("a", Edit::Set(Switch::Recreate)),
        ])
    }

    fn failures(&mut self) -> Event {
        let trouble = self.pick([Trouble::Hiccup, Trouble::NoCapacity, Trouble::NoQuota]);
        let doom = Event::Doom(trouble);
        self.pick([doom, doom, Event::Resync("one"), Event::Edit("a", Edit::Retry)])
    }

    fn schedules(&mut self) -> Event {
        let hibernate = Event::Hibernate("one", self.0.bool());
        let scale = Event::Edit("a", Edit::Scale);
        self.pick([
            hibernate,
            scale,
            Event::Confine("one"),
            Event::Maintain("one"),
            Event::Resync("one"),
        ])
    }

    fn kubeconfigs(&mut self) -> Event {
        let hold = Event::HoldCluster("x", !self.one_in(3));
        self.pick([Event::ForceRotation("x"), Event::DeleteSecret("x"), hold])
    }
}
