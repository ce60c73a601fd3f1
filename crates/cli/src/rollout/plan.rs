//! `rollout plan`: what a rollout would do if it began now, by the operator's own planner.

use std::path::PathBuf;

use anyhow::ensure;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::api::ListParams;
use kube::{Resource, ResourceExt};
use serde::Serialize;
use serde_json::json;
use trellis_api::names::is_dns_name;
use trellis_api::rollout::{Change, RolloutStatus, RuntimeRollout};
use trellis_api::{Runtime, Timestamp};
use trellis_rollout::{Member, Note, Observation, Progress, Rules};

use super::change::describe;
use super::effects::{Effects, check, estimate};
use crate::cluster::{Connection, ControlPlane, GardenFlags, Scope};
use crate::manifest::read_rollout;
use crate::output::{Colour, Console, Page, count, escape};
use crate::planner::{Planner, Settings};
use crate::verdict::Verdict;

/// Show the stages, what is skipped, and which nodes would be replaced
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kubectl trellis rollout plan -f rollout.yaml
  kubectl trellis rollout plan -f rollout.yaml --gardener-kubeconfig garden.yaml

It writes nothing. With Gardener, it checks the change against each Shoot.")]
pub(super) struct Args {
    /// The RuntimeRollout's manifest, or - for standard input
    #[arg(short, long, value_name = "FILE")]
    filename: PathBuf,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    garden: GardenFlags,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct View {
    name: String,
    change: Change,
    /// Otherwise the plan rests on the Runtimes' status alone.
    checked_against_shoots: bool,
    stages: Vec<StageView>,
    skipped: Vec<Skipped>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct StageView {
    name: String,
    max_concurrent: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    soak: Option<String>,
    approval: bool,
    runtimes: Vec<Planned>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Planned {
    name: String,
    up_to_date: bool,
    /// The pools whose nodes are replaced, if that can be told.
    replaced_pools: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    waits_for: Option<String>,
}

#[derive(Serialize)]
struct Skipped {
    name: String,
    #[serde(flatten)]
    why: Note,
}

pub(super) async fn run(
    args: &Args,
    connection: &Connection,
    console: &Console,
) -> anyhow::Result<Verdict> {
    let (mut rollout, rules) = match read_rollout(&args.filename)? {
        Ok(read) => read,
        Err(faults) => {
            console.show(&json!({"diagnoses": faults}), |page| page.faults(&faults))?;
            return Ok(Verdict::Problem);
        }
    };
    let mut planner = Planner::new(&args.settings, args.garden.project.as_deref())?;
    let plane = ControlPlane::connect(connection).await?;
    let namespace = namespace(&rollout, &plane, connection)?;
    rollout.metadata.creation_timestamp = Some(Time(Timestamp::now()));

    let mut selected = Vec::new();
    let select = |runtime: Runtime| {
        selected.extend(Member::of(&runtime, &rollout, &rules).map(|member| (member, runtime)));
    };
    let path = Runtime::url_path(&(), Some(&namespace));
    plane.server.each(&path, ListParams::default(), select).await?;
    let others = plane.rollouts(Some(&namespace)).await.unwrap_or_else(|error| {
        console.warn(&format!("{error:#}"));
        Vec::new()
    });
    let observed = Observation {
        rollout: &rollout,
        members: &Vec::from_iter(selected.iter().map(|(member, _)| member)),
        rollouts: &Vec::from_iter(others.into_iter().map(Into::into)),
        now: Timestamp::now(),
    };
    let progress = observed.progress(&rules, &RolloutStatus::default());

    let runtimes = selected.iter().map(|(_, runtime)| runtime);
    let checks = args.garden.gardener_kubeconfig.is_some();
    let effects = if checks {
        let garden = planner.connect(&args.garden, connection, "the check", console).await?;
        check(runtimes, &rules.change, &garden, &planner).await?
    } else {
        runtimes.filter_map(|it| Some((it.name_any(), Ok(estimate(it, &rules.change)?)))).collect()
    };
    let members = observed.members.iter().copied().zip(progress);
    let view = View::new(&rollout, &rules, members.collect(), effects, checks);
    console.show(&view, |page| view.write(page))?;
    Ok(Verdict::Fine)
}

/// As in kubectl, the manifest's own goes before the context's, and must agree with the flag.
fn namespace(
    rollout: &RuntimeRollout,
    plane: &ControlPlane,
    connection: &Connection,
) -> anyhow::Result<String> {
    let Some(own) = rollout.namespace().filter(|own| !own.is_empty()) else {
        return Ok(plane.namespace(&Scope::default()).unwrap_or_default().to_owned());
    };
    ensure!(is_dns_name(&own), "{own:?} is not the name of a namespace");
    let stated = connection.stated_namespace().unwrap_or(&own);
    ensure!(stated == own, "the manifest's namespace is {own}, but --namespace says {stated}");
    Ok(own)
}

impl View {
    fn new(
        rollout: &RuntimeRollout,
        rules: &Rules,
        members: Vec<(&Member, Progress)>,
        mut effects: Effects,
        checked_against_shoots: bool,
    ) -> Self {
        let stages = rules.stages.iter().enumerate().map(|(index, stage)| {
            let size = members.iter().filter(|(member, _)| member.stage == Some(index)).count();
            StageView {
                name: stage.name.clone(),
                max_concurrent: stage.max_concurrent(size),
                soak: (!stage.soak.is_zero()).then(|| format!("{:#}", stage.soak)),
                approval: stage.approval,
                runtimes: Vec::new(),
            }
        });
        let (mut stages, mut skipped) = (Vec::from_iter(stages), Vec::new());
        for (member, progress) in members {
            let name = member.name.clone();
            let up_to_date = progress == Progress::Done;
            let waits_for = match &progress {
                Progress::Busy => Some("its own update".to_owned()),
                Progress::Taken(other) => Some(format!("the rollout {other}")),
                _ => None,
            };
            let replaced_pools = match (progress, effects.remove(&name).transpose()) {
                (Progress::Done, _) => Some(Vec::new()),
                (Progress::Skipped(why), _) | (Progress::Waiting, Err(why)) => {
                    skipped.push(Skipped { name, why });
                    continue;
                }
                (_, pools) => pools.unwrap_or_default(),
            };
            let planned = Planned { name, up_to_date, replaced_pools, waits_for };
            stages[member.stage.unwrap_or_default()].runtimes.push(planned);
        }
        let (name, change) = (rollout.name_any(), rules.change.clone());
        Self { name, change, checked_against_shoots, stages, skipped }
    }

    fn write(&self, page: &mut Page) {
        let planned = || self.stages.iter().flat_map(|stage| &stage.runtimes);
        let summary = format!(
            "would bring {} to {}, and skip {}.",
            escape(&describe(&self.change)),
            count(planned().filter(|it| !it.up_to_date).count(), "Runtime"),
            self.skipped.len(),
        );
        page.hanging(&format!("{} ", Colour::Strong.paint(&self.name)), "  ", &summary);
        for stage in &self.stages {
            let mut terms = vec![format!("{} at a time", stage.max_concurrent)];
            terms.extend(stage.approval.then(|| "after approval".to_owned()));
            terms.extend(stage.soak.iter().map(|soak| format!("with a soak of {soak}")));
            page.gap();
            page.line(format!("Stage {}: {}", Colour::Strong.paint(&stage.name), terms.join(", ")));
            let rows = stage.runtimes.iter().map(|it| [escape(&it.name), escape(&it.effect())]);
            page.table("  ", &Vec::from_iter(rows));
            if stage.runtimes.iter().all(|it| it.up_to_date) {
                page.paragraph("  ", "It changes no Runtime, so it tests nothing.");
            }
        }
        if !self.skipped.is_empty() {
            page.gap();
            page.line(Colour::Strong.paint("Skipped"));
            let rows = self.skipped.iter().map(|Skipped { name, why }| {
                [escape(name), escape(&format!("{}: {}", why.reason, why.message))]
            });
            page.table("  ", &Vec::from_iter(rows));
        }
        if !self.checked_against_shoots {
            page.gap();
            page.paragraph("", "Add --gardener-kubeconfig to check the change against each Shoot.");
        }
    }
}

impl Planned {
    fn effect(&self) -> String {
        let effect = match self.replaced_pools.as_deref() {
            _ if self.up_to_date => "has it already".to_owned(),
            None => "may replace nodes".to_owned(),
            Some([]) => "keeps its nodes".to_owned(),
            Some(pools) => format!("replaces the nodes of {}", pools.join(", ")),
        };
        self.waits_for.iter().fold(effect, |effect, other| format!("{effect}, after {other}"))
    }
}
