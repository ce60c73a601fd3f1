//! Puts the same cases to the plugin, to both Gardeners and to the operator.

use std::collections::HashMap;
use std::fs;

use futures::{StreamExt, stream};
use http::Method;
use trellis_e2e::*;

use super::cases::Case;
use super::literal;

const AUTHENTICATION: &str = "structuredAuthentication";

pub(super) struct Judges {
    pub(super) real: World,
    simulated: World,
    pub(super) profiles: Vec<Value>,
}

pub(super) struct Verdicts {
    pub(super) case: Case,
    /// The diagnoses of offline `check`, or of `render --live` for an update.
    pub(super) offline: Vec<Value>,
    pub(super) real: Answer,
    pub(super) simulated: Answer,
}

impl Judges {
    pub(super) async fn start() -> Self {
        let (real, simulated) = tokio::join!(
            World::builder().real_gardener().without_starting_the_operator(),
            World::builder().without_starting_the_operator(),
        );
        real.configure(json!({"converter": {"networking": {"enableDualStackIP": true}}}));
        // Updates that replace nodes would otherwise be queued.
        real.operator.set_flag("--node-rollouts-per-minute=0");
        simulated.gardener().hold_all();
        let offers = ["--kubeconfig=garden.kubeconfig", "get", "cloudprofiles,seeds", "-o=json"];
        let offers = real.kubectl(&offers).await.exits_with(0);
        real.write("offers.json", &offers.stdout);
        let mut profiles = offers.json().items("items").to_vec();
        profiles.retain(|offer| offer["kind"] == "CloudProfile");
        Self { real, simulated, profiles }
    }

    /// Also returns the fields that the plugin's warnings name.
    pub(super) async fn judge_creates(&self, cases: &[Case]) -> (Vec<Verdicts>, Vec<String>) {
        let report = self.plugin(&["check"], cases.iter().map(|case| &case.runtime)).await.json();
        let warnings = report["warnings"].as_object().unwrap().keys();
        let fields = warnings.filter_map(|warning| Some(warning.split_once(": ")?.0.to_owned()));
        let fields = fields.filter(|field| field.starts_with("spec.")).collect();
        (self.judge(cases, &report, &["render"], None).await, fields)
    }

    /// The Shoot of each case's base must exist on the real server.
    pub(super) async fn judge_updates(&self, cases: &[Case]) -> Vec<Verdicts> {
        let live = self.real.shoots().await;
        // The items of the real server's list do not name their kind.
        let typed =
            |it: &Value| it.with("apiVersion", "core.gardener.cloud/v1beta1").with("kind", "Shoot");
        self.real.write("live.json", list(&live.iter().map(typed).collect::<Vec<_>>()));
        for shoot in &live {
            let mut copy = shoot.with("metadata", json!({"name": shoot.name()}));
            copy.set("metadata.annotations", shoot.at("metadata.annotations").clone());
            self.simulated.lay_out_shoot(copy).await;
        }
        let render = ["render", "--live=live.json"];
        let report = self.plugin(&render, cases.iter().map(|case| &case.runtime)).await.json();
        self.judge(cases, &report, &render, Some(&live)).await
    }

    async fn judge(
        &self,
        cases: &[Case],
        report: &Value,
        render: &[&str],
        live: Option<&[Value]>,
    ) -> Vec<Verdicts> {
        let faults = |case: &Case| -> Vec<Value> {
            let all = report.items("diagnoses").iter();
            all.filter(|fault| fault["runtime"] == case.name()).cloned().collect()
        };
        let valid = cases
            .iter()
            .map(|case| if faults(case).is_empty() { &case.runtime } else { &case.base });
        let rendered = self.plugin(render, valid).await.exits_with(0).json();
        assert_eq!(rendered.items("items").len(), cases.len());

        let (real, simulated) = (as_operator(&self.real), as_operator(&self.simulated));
        let verdicts = cases.iter().zip(rendered.items("items")).map(async |(case, rendered)| {
            let offline = faults(case);
            let mut shoot =
                if offline.is_empty() { rendered.clone() } else { literal::shoot(case, rendered) };
            // Its ConfigMap is the operator's to write.
            shoot.unset("spec.kubernetes.kubeAPIServer", AUTHENTICATION);
            Verdicts {
                case: case.clone(),
                offline,
                real: dry_run(&self.real, &real, shoot.clone(), live.is_some()).await,
                simulated: dry_run(&self.simulated, &simulated, shoot, live.is_some()).await,
            }
        });
        stream::iter(verdicts).buffered(4).collect().await
    }

    async fn plugin(&self, verb: &[&str], runtimes: impl Iterator<Item = &Value>) -> Output {
        self.real.write("runtimes.json", list(runtimes));
        let settings = ["--config=converter-config.json", "--cloud-profile=offers.json", "-o=json"];
        let output = self.real.trellis(&[verb, &["runtimes.json"], &settings].concat()).await;
        assert!(matches!(output.code, Some(0 | 1)), "{}", output.stderr);
        output
    }

    /// Applies Runtimes, and returns each by name once it has failed or has come far `enough`.
    pub(super) async fn operate(
        &self,
        runtimes: impl Iterator<Item = &Value>,
        enough: Enough,
    ) -> HashMap<String, Value> {
        let world = &self.real;
        let ended = runtimes.map(async |runtime| {
            let name = runtime.name();
            // Server-side apply would leave `null` where the last field of an object is removed.
            match world.find("runtimes", name).await {
                Some(_) => world.set(name, "spec", runtime.at("spec").clone()).await,
                None => world.apply(runtime).await,
            };
            let is_final =
                |one: &Value| one.is_current() && matches!(one.state(), "Ready" | "Failed");
            let stored = async {
                let shoot = runtime.at("spec.shoot.name").as_str().unwrap_or(name);
                world.wait_for_shoot(shoot, "that it exists", |_| true).await;
                world
                    .wait_for(name, "no diagnosis", |one| {
                        one.is_current() && one.cause().is_empty()
                    })
                    .await
            };
            let runtime = tokio::select! {
                biased;
                runtime = world.wait_for(name, "Ready or Failed", is_final) => runtime,
                runtime = stored, if enough == Enough::Stored => runtime,
            };
            (name.to_owned(), runtime)
        });
        // Each kubeconfig costs Gardener an RSA key, and a hundred at once would time out.
        stream::iter(ended).buffer_unordered(6).collect().await
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Enough {
    Stored,
    Reconciled,
}

fn list<'a>(items: impl IntoIterator<Item = &'a Value>) -> String {
    let items: Vec<_> = items.into_iter().collect();
    format!("{:#}", json!({"apiVersion": "v1", "kind": "List", "items": items}))
}

/// A client of Gardener with the rights in `config/rbac`.
fn as_operator(world: &World) -> Api {
    let kubeconfig = fs::read_to_string(world.file("operator/garden.kubeconfig")).unwrap();
    world.garden().with_token(kubeconfig.as_str().into_value().text("users.0.user.token")).unwrap()
}

async fn dry_run(world: &World, api: &Api, mut shoot: Value, exists: bool) -> Answer {
    shoot.set("metadata.namespace", world.gardener().namespace());
    let (method, path) = if exists {
        let live = world.shoot(shoot.name()).await;
        for field in ["metadata.uid", "metadata.resourceVersion", "metadata.creationTimestamp"] {
            shoot.set(field, live.at(field).clone());
        }
        (Method::PUT, world.shoot_path(shoot.name()))
    } else {
        (Method::POST, world.gardener().shoots_path())
    };
    let (path, body) = (format!("{path}?dryRun=All"), shoot.to_string());
    api.exchange(method, &path, "application/json", &body).await.unwrap()
}
