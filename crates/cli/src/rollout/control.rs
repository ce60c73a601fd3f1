//! `rollout approve`, `pause` and `resume`.

use anyhow::{Context, bail, ensure};
use kube::ResourceExt;
use serde_json::{Value, json};
use trellis_api::rollout::{Phase, RuntimeRollout};
use trellis_api::{Timestamp, keys};
use trellis_rollout::{Rules, approved_stages, is_complete};

use crate::cluster::{Connection, ControlPlane};
use crate::output::{Colour, Console, Mark, escape, some_of};
use crate::verdict::Verdict;

/// The operator writes the status of a busy rollout several times a second.
const ATTEMPTS: usize = 20;

#[derive(Clone, Copy)]
pub(super) enum Control<'a> {
    Approve(Option<&'a str>),
    Pause,
    Resume,
}

struct Edit {
    /// `None` if there is nothing to change.
    patch: Option<Value>,
    outcome: String,
}

pub(super) async fn run(
    control: Control<'_>,
    name: &str,
    connection: &Connection,
    console: &Console,
) -> anyhow::Result<Verdict> {
    let plane = ControlPlane::connect(connection).await?;
    for _ in 0..ATTEMPTS {
        let rollout = plane.rollout(name).await?;
        let Edit { patch, outcome } = edit(control, &rollout)?;
        let changed = patch.is_some();
        if let Some(patch) = patch
            && !plane.patch_unchanged(&rollout, patch).await?
        {
            continue;
        }
        if matches!(control, Control::Resume) && changed {
            warn_of_failures(&rollout, console);
        }
        let view = json!({"namespace": rollout.namespace(), "name": name, "changed": changed});
        let mark = if changed { Mark::Good } else { Mark::Idle };
        let line = format!("{mark} {} {}", Colour::Strong.paint(name), escape(&outcome));
        return console.show(&view, |page| page.line(line)).map(|()| Verdict::Fine);
    }
    bail!("the RuntimeRollout {name} keeps changing; try again")
}

fn edit(control: Control, rollout: &RuntimeRollout) -> anyhow::Result<Edit> {
    let unchanged = |outcome: &str| Ok(Edit { patch: None, outcome: outcome.to_owned() });
    let changed =
        |patch, outcome: &str| Ok(Edit { patch: Some(patch), outcome: outcome.to_owned() });
    let is_halted = rollout.status.as_ref().is_some_and(|status| status.halted_at.is_some());
    match control {
        _ if is_complete(rollout) => unchanged("is complete"),
        Control::Approve(stage) => approve(rollout, stage),
        Control::Pause if rollout.spec.paused => unchanged("is already paused"),
        Control::Pause => changed(json!({"spec": {"paused": true}}), "paused"),
        Control::Resume => {
            if let Err(fault) = Rules::of(&rollout.spec) {
                bail!("correct the rollout's spec first: {}", fault.message());
            }
            if !is_halted && !rollout.spec.paused {
                return unchanged("is neither paused nor halted");
            }
            let mut patch = json!({"spec": {"paused": null}});
            // The end of a mere pause must not also end a halt that nobody has seen yet.
            if is_halted {
                patch["metadata"]["annotations"][keys::rollout::RESUME] = json!(Timestamp::now());
            }
            changed(patch, "resumed")
        }
    }
}

fn approve(rollout: &RuntimeRollout, stage: Option<&str>) -> anyhow::Result<Edit> {
    let name = rollout.name_any();
    let gated = rollout.spec.stages.iter().filter(|stage| stage.approval);
    let gated: Vec<_> = gated.map(|stage| stage.name.clone()).collect();
    ensure!(!gated.is_empty(), "no stage of {name} needs approval");
    let awaiting = rollout.status.as_ref().filter(|it| it.phase == Some(Phase::AwaitingApproval));
    let stage = stage.or_else(|| awaiting?.stage.as_deref()).with_context(|| {
        format!(
            "{name} is not awaiting approval; to give it ahead, add --stage {}",
            gated.join("|")
        )
    })?;
    ensure!(
        gated.iter().any(|gated| gated == stage),
        "{stage:?} is not among the stages that need approval: {}",
        gated.join(", ")
    );

    if approved_stages(rollout).any(|approved| approved == stage) {
        return Ok(Edit { patch: None, outcome: format!("already has approval for {stage}") });
    }
    let stages = Vec::from_iter(approved_stages(rollout).chain([stage])).join(",");
    let patch = json!({"metadata": {"annotations": {keys::rollout::APPROVED_STAGES: stages}}});
    Ok(Edit { patch: Some(patch), outcome: format!("approved for the stage {stage}") })
}

fn warn_of_failures(rollout: &RuntimeRollout, console: &Console) {
    let halted = rollout.status.iter().filter(|status| status.halted_at.is_some());
    let failing = halted.flat_map(|status| &status.failed).filter(|it| !it.accepted);
    let failing: Vec<_> = failing.map(|it| format!("{} ({})", it.name, it.reason)).collect();
    if !failing.is_empty() {
        console.warn(&format!("it goes on despite the failure of {}", some_of(&failing, 5)));
    }
}
