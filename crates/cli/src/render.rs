//! `render`: the Shoot that the operator would write.

use std::path::PathBuf;

use serde_json::json;

use crate::manifest::read_runtimes;
use crate::output::{Console, Format};
use crate::planner::{Planner, Settings};
use crate::saved::SavedShoots;
use crate::verdict::Verdict;

/// Print the Shoot that a Runtime would become
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kubectl trellis render runtime.yaml --config converter-config.json
  kubectl trellis render runtime.yaml --live shoot.yaml -o json")]
pub(crate) struct Args {
    /// Files or folders of manifests [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A saved Shoot to merge into, as an update does
    #[arg(long, value_name = "SHOOT")]
    live: Option<PathBuf>,
    /// The Gardener project [default: the configuration's]
    #[arg(long, env = "TRELLIS_PROJECT", value_name = "NAME")]
    project: Option<String>,
    #[command(flatten)]
    settings: Settings,
}

pub(crate) fn run(args: &Args, console: &Console) -> anyhow::Result<Verdict> {
    let planner = Planner::new(&args.settings, args.project.as_deref())?;
    let saved = args.live.as_deref().map(SavedShoots::read).transpose()?;

    let (mut shoots, mut faults, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
    for manifest in read_runtimes(&args.files)? {
        let live = saved.as_ref().map(|saved| saved.require(&manifest.runtime)).transpose()?;
        match manifest.judge(planner.plan(&manifest.runtime, live)) {
            Ok(plan) => {
                shoots.push(plan.shoot);
                warnings.extend(plan.warnings);
            }
            Err(found) => faults.extend(found),
        }
    }

    // No Shoot is printed then, so that a pipe to kubectl cannot apply half of the input.
    if !faults.is_empty() {
        match console.format() {
            Some(format) => console.data(&json!({"diagnoses": faults}), format)?,
            None => console.stderr(|page| page.faults(&faults)),
        }
        return Ok(Verdict::Problem);
    }
    if saved.is_none() && !planner.knows_project() {
        warnings.push("The Shoot's namespace is made up; name the project with --project.".into());
    }
    warnings.sort();
    warnings.dedup();
    warnings.iter().for_each(|warning| console.warn(warning));

    let format = console.format().unwrap_or(Format::Yaml);
    match &shoots[..] {
        [shoot] => console.data(shoot, format)?,
        _ => console.data(&json!({"apiVersion": "v1", "kind": "List", "items": shoots}), format)?,
    }
    Ok(Verdict::Fine)
}
