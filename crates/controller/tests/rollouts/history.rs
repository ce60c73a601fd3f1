//! What users, the gardenlet and crashes do while the rollouts run.

use std::convert::Infallible;
use std::time::Duration;

use fastrand::Rng;
use serde_json::{Value, json};
use tokio::task::JoinSet;
use tokio::time::sleep;
use trellis_api::{ConditionType, keys};
use trellis_controller::request::Kind;

use crate::oracle::{Oracle, ROLLOUTS, SOAK};
use crate::process::{self, Network};
use crate::servers::{Servers, endpoint, name};

const RUNTIMES: [&str; 6] = ["canary-1", "canary-2", "rest-1", "rest-2", "rest-3", "rest-4"];
const SHARDS: [&str; 2] = ["even", "odd"];
const TICK: Duration = Duration::from_secs(5);

struct History {
    network: Network,
    shards: [JoinSet<Infallible>; 2],
    rng: Rng,
}

/// The servers with every Runtime `Ready`.
pub(crate) fn provision() -> Servers {
    let mut servers = Servers::default();
    servers.now = "2030-01-01T00:00:00Z".parse().unwrap();
    for (name, shard) in RUNTIMES.into_iter().zip(SHARDS.into_iter().cycle()) {
        let labels = json!({"shard": shard, "tier": name.split('-').next()});
        servers.put(
            Kind::Runtime,
            json!({
                "apiVersion": "infrastructuremanager.kyma-project.io/v1",
                "kind": "Runtime",
                "metadata": {"name": name, "namespace": "kcp-system", "labels": labels},
                "spec": spec(3),
            }),
        );
    }
    let servers = History::run(servers, 0, async |history| {
        for _ in 0..20 {
            history.tick(false).await;
        }
    });
    assert!(is_ready(&servers), "{:#}", servers.all(Kind::Runtime)[0]);
    servers
}

pub(crate) fn play(seed: u64, fleet: Servers) -> Oracle {
    let story = async |history: &mut History| {
        history.create_rollouts();
        history.network.set_faulty(true);
        for _ in 0..history.rng.usize(40..120) {
            history.interfere();
            history.tick(true).await;
        }
        history.network.set_faulty(false);
        history.see_through().await;
    };
    History::run(fleet, seed, story).oracle
}

fn spec(maximum: usize) -> Value {
    let machine =
        json!({"type": "m6i.large", "image": {"name": "gardenlinux", "version": "1443.9.0"}});
    let pool =
        json!({"machine": machine, "minimum": 1, "maximum": maximum, "zones": ["eu-central-1a"]});
    json!({"shoot": {
        "region": "eu-central-1",
        "secretBindingName": "aws-account",
        "kubernetes": {"version": "1.29.10"},
        "provider": {"type": "aws", "workers": [pool]},
    }})
}

fn annotation(key: &str, value: impl Into<Value>) -> Value {
    json!({"metadata": {"annotations": {key: value.into()}}})
}

fn is_ready(servers: &Servers) -> bool {
    servers.all(Kind::Runtime).iter().all(|runtime| {
        let status = &runtime["status"];
        status["conditions"][0]["status"] == "True"
            && status["observedGeneration"] == runtime["metadata"]["generation"]
    })
}

impl History {
    fn run(servers: Servers, seed: u64, story: impl AsyncFnOnce(&mut Self)) -> Servers {
        // Backoff draws its jitter from this thread's generator.
        fastrand::seed(seed);
        let executor =
            tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
        executor.unwrap().block_on(async {
            let network = Network::new(servers, seed);
            let shards = SHARDS.map(|shard| process::start(shard, &network));
            let mut history = Self { network, shards, rng: Rng::with_seed(!seed) };
            story(&mut history).await;
            std::mem::take(&mut *history.network.servers())
        })
    }

    fn create_rollouts(&mut self) {
        let changes =
            [json!({"kubernetesVersion": "1.30.6"}), json!({"machineImageVersion": "1592.4.0"})];
        for ((name, _), change) in ROLLOUTS.into_iter().zip(changes) {
            let canary = json!({
                "name": "canary",
                "selector": {"matchLabels": {"tier": "canary"}},
                "maxConcurrent": 1,
                "soak": format!("{}s", SOAK.as_secs()),
            });
            let rest = json!({"name": "rest", "maxConcurrent": self.rng.u8(1..4), "approval": self.rng.bool()});
            let spec = json!({"selector": {}, "change": change, "stages": [canary, rest], "maxFailures": self.rng.u8(..4) / 3});
            self.network.servers().put(
                Kind::RuntimeRollout,
                json!({
                    "apiVersion": "infrastructuremanager.kyma-project.io/v1alpha1",
                    "kind": "RuntimeRollout",
                    "metadata": {"name": name, "namespace": "kcp-system"},
                    "spec": spec,
                }),
            );
        }
    }

    /// Moves some Shoots on, and lets time pass.
    async fn tick(&mut self, may_fail: bool) {
        let shoots = self.network.servers().all(Kind::Shoot);
        for shoot in shoots {
            let (generation, status) = (&shoot["metadata"]["generation"], &shoot["status"]);
            let is_retried = shoot["metadata"]["annotations"][keys::shoot::OPERATION] == "retry";
            let state = if *generation != status["observedGeneration"] || is_retried {
                "Processing"
            } else if status["lastOperation"]["state"] != "Processing"
                || may_fail && self.rng.bool()
            {
                continue;
            } else if may_fail && self.rng.u8(..6) == 0 {
                "Failed"
            } else {
                "Succeeded"
            };
            let mut servers = self.network.servers();
            let error =
                json!({"description": "the cloud said no", "codes": ["ERR_INFRA_QUOTA_EXCEEDED"]});
            let mut patch = annotation(keys::shoot::OPERATION, Value::Null);
            patch["status"] = json!({
                "observedGeneration": generation,
                "lastOperation": {"type": "Reconcile", "state": state, "description": "", "progress": 50, "lastUpdateTime": servers.now},
                "lastErrors": Vec::from_iter((state == "Failed").then_some(error)),
                "advertisedAddresses": [{"name": "external", "url": endpoint(name(&shoot))}],
                "conditions": ConditionType::SHOOT_HEALTH.map(|it| json!({"type": it.as_str(), "status": "True"})),
            });
            let now = servers.now;
            servers.oracle.note(now, format!("  Shoot {} is {state}", name(&shoot)));
            servers.patch(Kind::Shoot, name(&shoot), patch);
        }
        sleep(TICK).await;
        let crashed = self.shards.iter_mut().any(|tasks| tasks.try_join_next().is_some());
        self.network.servers().oracle.require(!crashed, "a task died");
    }

    fn interfere(&mut self) {
        let runtime = RUNTIMES[self.rng.usize(..RUNTIMES.len())];
        let (rollout, _) = ROLLOUTS[self.rng.usize(..2)];
        let (kind, name, patch) = match self.rng.u8(..40) {
            shard @ 0..2 => {
                let shard = usize::from(shard);
                self.shards[shard] = process::start(SHARDS[shard], &self.network);
                let mut servers = self.network.servers();
                let now = servers.now;
                return servers.oracle.note(now, format!("> the shard {} restarts", SHARDS[shard]));
            }
            2..4 => (Kind::RuntimeRollout, rollout, json!({"spec": {"paused": true}})),
            4..10 => (Kind::RuntimeRollout, rollout, json!({"spec": {"paused": null}})),
            10..12 => {
                (Kind::RuntimeRollout, rollout, annotation(keys::rollout::APPROVED_STAGES, "rest"))
            }
            12..15 => return self.resume_if_halted(rollout),
            15..19 => return self.retry_if_failed(runtime),
            19 => (Kind::Runtime, runtime, json!({"spec": spec(self.rng.usize(4..100))})),
            _ => return,
        };
        self.edit(kind, name, patch);
    }

    fn edit(&self, kind: Kind, name: &str, patch: Value) {
        let mut servers = self.network.servers();
        let now = servers.now;
        servers.oracle.note(now, format!("> {name}: {:.120}", patch.to_string()));
        servers.patch(kind, name, patch);
    }

    fn status(&self, kind: Kind, name: &str) -> Value {
        self.network.servers().get(kind, name).unwrap()["status"].clone()
    }

    fn resume_if_halted(&mut self, rollout: &str) {
        if self.status(Kind::RuntimeRollout, rollout)["phase"] == "Halted" {
            let value = self.rng.u64(..).to_string();
            self.edit(Kind::RuntimeRollout, rollout, annotation(keys::rollout::RESUME, value));
        }
    }

    fn retry_if_failed(&mut self, runtime: &str) {
        if self.status(Kind::Shoot, runtime)["lastOperation"]["state"] == "Failed" {
            let value = self.rng.u64(..).to_string();
            self.edit(Kind::Runtime, runtime, annotation(keys::runtime::RETRY, value));
        }
    }

    /// Once the faults have stopped and users help, both rollouts complete, say the truth, and rest.
    async fn see_through(&mut self) {
        for (rollout, _) in ROLLOUTS {
            let mut patch = annotation(keys::rollout::APPROVED_STAGES, "rest");
            patch["spec"]["paused"] = Value::Null;
            self.edit(Kind::RuntimeRollout, rollout, patch);
        }
        let is_over = |this: &Self| {
            let is_complete =
                |(it, _)| this.status(Kind::RuntimeRollout, it)["phase"] == "Complete";
            ROLLOUTS.into_iter().all(is_complete) && is_ready(&this.network.servers())
        };
        for _ in 0..300 {
            if is_over(self) {
                break;
            }
            RUNTIMES.into_iter().for_each(|runtime| self.retry_if_failed(runtime));
            ROLLOUTS.into_iter().for_each(|(rollout, _)| self.resume_if_halted(rollout));
            self.tick(false).await;
        }
        let has_ended = is_over(self);
        sleep(Duration::from_secs(60)).await;
        let requests = self.network.servers().requests;
        sleep(Duration::from_secs(120)).await;

        let statuses = ROLLOUTS.map(|(it, _)| (it, self.status(Kind::RuntimeRollout, it)));
        let servers = &mut *self.network.servers();
        servers.oracle.require(has_ended, "a rollout or a Runtime never finishes");
        servers.oracle.require(servers.requests == requests, "the operator does not rest");
        for (rollout, status) in statuses {
            let skipped = status["skipped"].as_array().cloned().unwrap_or_default();
            for runtime in RUNTIMES {
                let is_listed = skipped.iter().any(|it| it["name"] == runtime);
                let is_written = servers.oracle.has_written(rollout, runtime);
                let fault = format!("{rollout} must either change {runtime} or list it as skipped");
                servers.oracle.require(is_listed != is_written, &fault);
            }
        }
    }
}
