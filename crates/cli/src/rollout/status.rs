//! `rollout status`: how far a rollout has come, and why it goes no further.

use anyhow::bail;
use futures::StreamExt;
use kube::ResourceExt;
use kube::runtime::watcher::Event;
use serde::Serialize;
use serde_json::json;
use trellis_api::ConditionType;
use trellis_api::rollout::{Change, Listed, Phase, RolloutStatus, RuntimeRollout};
use trellis_rollout::is_current;
use trellis_view::Suggest;

use super::change::describe;
use crate::cluster::{Connection, ControlPlane, Scope};
use crate::output::{Colour, Console, Mark, Page, escape, quote};
use crate::verdict::Verdict;

/// Show how far a rollout has come, and why it goes no further
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kubectl trellis rollout status
  kubectl trellis rollout status to-1-30 --watch

Exits with 1 if a rollout is halted.")]
pub(super) struct Args {
    /// The RuntimeRollout [default: all in the namespace]
    name: Option<String>,
    /// Follow it until it is complete or halted
    #[arg(short, long, requires = "name")]
    watch: bool,
}

#[derive(PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct View {
    namespace: String,
    name: String,
    change: Change,
    /// Whether the operator has seen the latest spec and the latest resume.
    current: bool,
    #[serde(flatten)]
    status: RolloutStatus,
    next: Vec<String>,
}

pub(super) async fn run(
    args: &Args,
    connection: &Connection,
    console: &Console,
) -> anyhow::Result<Verdict> {
    let (plane, scope) = (ControlPlane::connect(connection).await?, Scope::default());
    let Some(name) = &args.name else {
        let rollouts = plane.rollouts(plane.namespace(&scope)).await?;
        let views: Vec<_> = rollouts.iter().map(|it| View::of(it, &plane.suggest)).collect();
        console.show(&json!({"rollouts": views}), |page| match views.is_empty() {
            true => page.line(format!("There is no RuntimeRollout {}.", plane.place(&scope))),
            false => views.iter().for_each(|view| view.write(page)),
        })?;
        return Ok(Verdict::problem_if(views.iter().any(View::is_halted)));
    };
    let rollout = plane.rollout(name).await?;
    if args.watch {
        return watch(&rollout, &plane, console).await;
    }
    let view = View::of(&rollout, &plane.suggest);
    console.show(&view, |page| view.write(page))?;
    Ok(Verdict::problem_if(view.is_halted()))
}

async fn watch(
    first: &RuntimeRollout,
    plane: &ControlPlane,
    console: &Console,
) -> anyhow::Result<Verdict> {
    let (name, scope) = (first.name_any(), Scope::default());
    let mut events = std::pin::pin!(plane.watch::<RuntimeRollout>(&scope, Some(&name)));
    let (mut shown, mut is_listed) = (None, false);
    while let Some(event) = events.next().await {
        let rollout = match event? {
            Ok(Event::Apply(it) | Event::InitApply(it)) if it.uid() == first.uid() => it,
            Ok(Event::Init) => {
                is_listed = false;
                continue;
            }
            Ok(Event::InitDone) if is_listed => continue,
            Ok(_) => break,
            Err(passing) => {
                console.warn(&passing);
                continue;
            }
        };
        is_listed = true;
        let view = View::of(&rollout, &plane.suggest);
        if shown.as_ref() != Some(&view) {
            console.redraw(&view, |page| view.write(page))?;
        }
        let is_complete = view.current && view.status.phase == Some(Phase::Complete);
        if is_complete || view.is_halted() || console.is_closed() {
            return Ok(Verdict::problem_if(view.is_halted()));
        }
        shown = Some(view);
    }
    bail!("the RuntimeRollout {name} was deleted")
}

impl View {
    fn of(rollout: &RuntimeRollout, suggest: &Suggest) -> Self {
        let (namespace, name) = (rollout.namespace().unwrap_or_default(), rollout.name_any());
        let status = rollout.status.clone().unwrap_or_default();
        let trellis =
            |verb, name| suggest.trellis(&format!("{verb} {}", quote(name)), Some(&namespace));
        let next = match status.phase.filter(|_| is_current(rollout)) {
            Some(Phase::AwaitingApproval) => vec![trellis("rollout approve", &name)],
            Some(Phase::Paused) => vec![trellis("rollout resume", &name)],
            Some(Phase::Halted) if status.halted_at.is_some() => {
                let failure = status.failed.iter().find(|failure| !failure.accepted);
                let explain = failure.map(|failure| trellis("explain", &failure.name));
                explain.into_iter().chain([trellis("rollout resume", &name)]).collect()
            }
            Some(Phase::Halted) => {
                let edit = format!("edit runtimerollout {}", quote(&name));
                vec![suggest.kubectl(&edit, Some(&namespace))]
            }
            _ => Vec::new(),
        };
        let change = rollout.spec.change.clone();
        Self { current: is_current(rollout), namespace, name, change, status, next }
    }

    fn is_halted(&self) -> bool {
        self.current && self.status.phase == Some(Phase::Halted)
    }

    fn write(&self, page: &mut Page) {
        let status = &self.status;
        let mark = match status.phase {
            Some(Phase::Complete) => Mark::Good,
            Some(Phase::Halted) => Mark::Bad,
            Some(Phase::Progressing) => Mark::Busy,
            Some(Phase::Paused | Phase::AwaitingApproval) => Mark::Idle,
            None => Mark::Unknown,
        };
        let phase = status.phase.map_or("not started", <&str>::from);
        let (name, change) = (Colour::Strong.paint(&self.name), escape(&describe(&self.change)));
        page.gap();
        page.line(format!("{mark} {name} ({change}) is {phase}"));
        if let Some(ready) = status.condition(ConditionType::Ready) {
            page.paragraph("  ", &escape(&ready.message));
        }
        if !self.current {
            page.paragraph("  ", "The operator has not looked at its latest change yet.");
        }

        page.gap();
        let stages = status.stages.iter().map(|stage| {
            let is_current = status.stage.as_ref() == Some(&stage.name);
            let counts = stage.runtimes.by_state().filter(|(_, count)| *count > 0);
            let counts: Vec<_> = counts.map(|(state, count)| format!("{count} {state}")).collect();
            [
                if is_current { Colour::Strong.paint(&stage.name) } else { escape(&stage.name) },
                if counts.is_empty() { "no Runtime".to_owned() } else { counts.join(", ") },
            ]
        });
        page.table("  ", &Vec::from_iter(stages));
        page.gap();
        page.field("Started", &escape(&status.in_progress.join(", ")));

        let total = status.runtimes.unwrap_or_default();
        list(page, "Failed", &status.failed, total.failed);
        list(page, "Skipped", &status.skipped, total.skipped);
        page.gap();
        self.next.iter().for_each(|command| page.next(command));
    }
}

fn list(page: &mut Page, heading: &str, listed: &[Listed], total: i64) {
    if listed.is_empty() {
        return;
    }
    page.gap();
    page.line(Colour::Strong.paint(match listed.len() as i64 {
        shown if shown < total => format!("{heading} ({shown} of {total})"),
        _ => heading.to_owned(),
    }));
    let row = |it: &Listed| {
        let accepted = if it.accepted { " (accepted)" } else { "" };
        [escape(&it.name), escape(&format!("{}{accepted}: {}", it.reason, it.message))]
    };
    page.table("  ", &Vec::from_iter(listed.iter().map(row)));
}
