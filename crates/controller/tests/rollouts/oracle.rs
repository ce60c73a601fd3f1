//! The invariants. It goes by what users and the gardenlet did, and never by Trellis's annotations.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use trellis_api::{SignedDuration, Timestamp, keys};
use trellis_controller::request::Kind;

use crate::servers::name;

pub(crate) const SOAK: SignedDuration = SignedDuration::from_secs(60);
/// From the read of the rollout to the arrival of the write that rests on it.
const IN_FLIGHT: SignedDuration = SignedDuration::from_secs(1);
/// From a failure to the halt, through late watches and lost requests.
const TIME_TO_HALT: SignedDuration = SignedDuration::from_secs(60);

/// Each rollout, with the field of a Shoot that only it changes.
pub(crate) const ROLLOUTS: [(&str, &str); 2] = [
    ("kubernetes", "/spec/kubernetes/version"),
    ("image", "/spec/provider/workers/0/machine/image/version"),
];

#[derive(Clone, Default)]
pub(crate) struct Oracle {
    pub(crate) violation: Option<String>,
    pub(crate) journal: Vec<String>,
    pub(crate) phases: BTreeSet<String>,
    rollouts: BTreeMap<String, Rollout>,
}

#[derive(Clone, Default)]
struct Rollout {
    latest: Value,
    /// Since when it has been paused or halted.
    stopped_at: Option<Timestamp>,
    /// By Shoot.
    runs: BTreeMap<String, Run>,
}

#[derive(Clone, Copy, PartialEq)]
enum Run {
    UnderWay,
    Succeeded(Timestamp),
    Failed(Timestamp),
    /// It failed, and someone has since retried it or resumed the rollout.
    Handled,
}

fn stage_of(shoot: &str) -> usize {
    usize::from(!shoot.starts_with("canary"))
}

impl Oracle {
    pub(crate) fn require(&mut self, holds: bool, otherwise: &str) {
        if !holds && self.violation.is_none() {
            self.violation = Some(otherwise.to_owned());
        }
    }

    pub(crate) fn note(&mut self, now: Timestamp, line: String) {
        if self.violation.is_none() {
            self.journal.push(format!("{} {line}", now.strftime("%T%.1f")));
        }
    }

    /// Follows every stored change, whoever made it.
    pub(crate) fn see(&mut self, kind: Kind, object: &Value, now: Timestamp) {
        match kind {
            Kind::RuntimeRollout => self.see_rollout(object, now),
            Kind::Shoot => {
                let status = &object["status"];
                let is_current = status["observedGeneration"] == object["metadata"]["generation"];
                let runs =
                    self.rollouts.values_mut().filter_map(|it| it.runs.get_mut(name(object)));
                for run in runs.filter(|_| is_current) {
                    *run = match (*run, status["lastOperation"]["state"].as_str()) {
                        (Run::UnderWay, Some("Succeeded")) => Run::Succeeded(now),
                        (Run::UnderWay, Some("Failed")) => Run::Failed(now),
                        // A canary that falls ill during its soak has failed.
                        (Run::Succeeded(at), Some("Failed"))
                            if stage_of(name(object)) == 0 && now < at + SOAK =>
                        {
                            Run::Failed(now)
                        }
                        (Run::Failed(_), Some("Processing")) => Run::Handled,
                        (run, _) => run,
                    };
                }
            }
            _ => {}
        }
    }

    fn see_rollout(&mut self, object: &Value, now: Timestamp) {
        let (status, phase) = (&object["status"], &object["status"]["phase"]);
        self.phases.extend(phase.as_str().map(str::to_owned));
        let (started, message) = (&status["inProgress"], &status["conditions"][0]["message"]);
        self.note(now, format!("{} is {phase} with {started}: {message}", name(object)));

        let rollout = self.rollouts.entry(name(object).to_owned()).or_default();
        let resume = |it: &Value| it["metadata"]["annotations"][keys::rollout::RESUME].clone();
        if resume(&rollout.latest) != resume(object) {
            let failed = rollout.runs.values_mut().filter(|run| matches!(run, Run::Failed(_)));
            failed.for_each(|run| *run = Run::Handled);
        }
        let is_stopped = object["spec"]["paused"] == true || phase == "Halted";
        rollout.stopped_at = is_stopped.then(|| rollout.stopped_at.unwrap_or(now));
        rollout.latest = object.clone();
    }

    /// Judges a write of the operator.
    pub(crate) fn judge(&mut self, kind: Kind, live: &Value, written: &Value, now: Timestamp) {
        let shoot = name(live);
        if kind != Kind::Shoot {
            let keeps_spec = live["spec"] == written["spec"];
            self.require(keeps_spec, &format!("the spec of {kind} {shoot} is written"));
            if kind == Kind::RuntimeRollout && live["status"]["phase"] == "Halted" {
                let asked = &live["metadata"]["annotations"][keys::rollout::RESUME];
                let may_end = *asked != live["status"]["lastHandledResume"];
                self.require(
                    may_end || written["status"]["phase"] == "Halted",
                    "a halt ends by itself",
                );
            }
            return;
        }
        let changed =
            ROLLOUTS.iter().filter(|(_, field)| live.pointer(field) != written.pointer(field));
        let changed: Vec<_> = changed.map(|(rollout, _)| *rollout).collect();
        // Any other write has a new spec or a retry to carry.
        let is_asked_for =
            [keys::shoot::RUNTIME_GENERATION, keys::shoot::HANDLED_RETRY].into_iter().any(|key| {
                live["metadata"]["annotations"][key] != written["metadata"]["annotations"][key]
            });
        self.require(
            is_asked_for || !changed.is_empty(),
            &format!("{shoot} is written for nothing"),
        );
        for rollout in changed {
            self.note(now, format!("{rollout} writes {shoot}"));
            if let Some(fault) = self.fault_of_start(rollout, shoot, now) {
                self.require(false, &format!("{rollout} writes {shoot} {fault}"));
            }
            self.rollouts.get_mut(rollout).unwrap().runs.insert(shoot.to_owned(), Run::UnderWay);
        }
    }

    fn fault_of_start(&self, rollout: &str, shoot: &str, now: Timestamp) -> Option<&'static str> {
        let Rollout { latest, stopped_at, runs } = &self.rollouts[rollout];
        let stage = &latest["spec"]["stages"][stage_of(shoot)];
        let count =
            |holds: &dyn Fn(&Run) -> bool| runs.values().filter(|run| holds(run)).count() as u64;
        let is_open = |shoot: &str, run: &Run| match run {
            Run::UnderWay => true,
            Run::Succeeded(at) => stage_of(shoot) == 0 && now < *at + SOAK,
            Run::Failed(_) | Run::Handled => false,
        };
        let unhandled = count(&|run| matches!(run, Run::Failed(at) if *at + TIME_TO_HALT < now));
        let approved = &latest["metadata"]["annotations"][keys::rollout::APPROVED_STAGES];
        let faults = [
            (runs.contains_key(shoot), "twice, or its change is undone"),
            (
                count(&|run| *run == Run::UnderWay) >= stage["maxConcurrent"].as_u64().unwrap(),
                "with too many under way",
            ),
            (stopped_at.is_some_and(|at| at + IN_FLIGHT < now), "while it is paused or halted"),
            (
                unhandled > latest["spec"]["maxFailures"].as_u64().unwrap(),
                "after too many failures",
            ),
            (stage["approval"] == true && *approved != stage["name"], "without approval"),
            (
                runs.iter().any(|(it, run)| stage_of(it) < stage_of(shoot) && is_open(it, run)),
                "before the canaries have soaked",
            ),
            (
                self.rollouts
                    .values()
                    .filter_map(|it| it.runs.get(shoot))
                    .any(|it| is_open(shoot, it)),
                "while another rollout works on it",
            ),
        ];
        faults.into_iter().find(|(holds, _)| *holds).map(|(_, fault)| fault)
    }

    pub(crate) fn has_written(&self, rollout: &str, shoot: &str) -> bool {
        self.rollouts[rollout].runs.contains_key(shoot)
    }
}
