//! `check`: every fault of a manifest at once, each at its line.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{bail, ensure};
use kube::ResourceExt;
use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;
use trellis_api::{Cause, Diagnosis, Owner, Runtime};
use trellis_diagnose::{Catalogue, Refusal};
use trellis_lifecycle::identity;
use trellis_shoot::Plan;

use crate::ci::{self, Finding};
use crate::cluster::{Connection, Garden, GardenFlags};
use crate::manifest::{self, Fault, Manifest};
use crate::output::{Colour, Console, Format, Mark, Page, count, escape, some_of};
use crate::planner::{Planner, Settings};
use crate::precedents::Precedents;
use crate::verdict::Verdict;

/// Find every fault in Runtime manifests, without a cluster
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kubectl trellis check runtimes/
  kustomize build . | kubectl trellis check --cloud-profile profiles.yaml
  kubectl trellis check runtimes/ -o github   # or -o sarif
  kubectl trellis check a.yaml --server --gardener-kubeconfig garden.yaml")]
pub(crate) struct Args {
    /// Files or folders of manifests [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Also ask Gardener, with a dry run
    #[arg(long)]
    server: bool,
    /// Also warn of what has lately failed for other Runtimes
    #[arg(long)]
    fleet: bool,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    garden: GardenFlags,
}

#[derive(Default, Serialize)]
struct Report {
    diagnoses: Vec<Fault>,
    /// How many Runtimes were checked, and how many of them have faults.
    checked: usize,
    failed: usize,
    /// The Runtimes that each warning is about.
    warnings: BTreeMap<String, Vec<String>>,
    /// What could not be checked, and what would allow it.
    skipped: Vec<String>,
    /// Each warning and each unreadable file, at its place.
    #[serde(skip)]
    remarks: Vec<Finding>,
}

pub(crate) async fn run(
    args: &Args,
    connection: &Connection,
    console: &Console,
) -> anyhow::Result<Verdict> {
    let mut planner = Planner::new(&args.settings, args.garden.project.as_deref())?;
    let mut garden = None;
    if args.server {
        let connected = planner.connect(&args.garden, connection, "--server", console).await?;
        garden = Some((connected, Catalogue::builtin()));
    }
    let fleet = if args.fleet {
        Precedents::load(connection, console).await
    } else {
        Precedents::default()
    };
    let mut checker =
        Checker { planner, garden, fleet, report: Report::default(), seen: Seen::default() };

    // One unreadable file must not hide the faults of the others.
    let mut unreadable = Vec::new();
    for file in manifest::files(&args.files)? {
        match manifest::read(&file).and_then(Manifest::among) {
            Ok(manifests) => {
                for manifest in manifests {
                    checker.check(&manifest).await?;
                }
            }
            Err(error) => {
                checker.report.remarks.push(Finding::unreadable(&file, &error));
                unreadable.push(format!("{error:#}"));
            }
        }
    }

    let report = checker.finish(args);
    if matches!(console.format(), Some(Format::Sarif | Format::Github)) {
        let faults = report.diagnoses.iter().map(Finding::of_fault);
        let findings: Vec<_> = faults.chain(report.remarks.iter().cloned()).collect();
        let complete = unreadable.is_empty() && report.checked > 0;
        ci::print(&findings, &report.skipped, complete, console)?;
        ensure!(unreadable.is_empty(), "{} could not be read", count(unreadable.len(), "file"));
    } else if report.checked > 0 {
        console.show(&report, |page| report.write(page))?;
    }
    ensure!(unreadable.is_empty(), unreadable.join("\n"));
    ensure!(report.checked > 0, "the input holds no Runtime");
    Ok(Verdict::problem_if(report.failed > 0))
}

struct Checker {
    planner: Planner,
    garden: Option<(Garden, Catalogue)>,
    fleet: Precedents,
    report: Report,
    seen: Seen,
}

#[derive(Default)]
struct Seen {
    /// The first Runtime that asked for each Shoot.
    claims: BTreeMap<String, String>,
    without_profile: BTreeSet<String>,
    needs_seeds: bool,
}

impl Checker {
    async fn check(&mut self, manifest: &Manifest) -> anyhow::Result<()> {
        let runtime = &manifest.runtime;
        let shoot = identity(runtime).shoot;
        let raw: Option<Box<RawValue>> = match &self.garden {
            Some((garden, _)) => garden.shoot(&shoot).await?,
            None => None,
        };
        let live: Option<Value> =
            raw.as_ref().map(|raw| serde_json::from_str(raw.get())).transpose()?;
        let mut found = match self.planner.plan(runtime, live.as_ref()) {
            Ok(mut plan) => {
                let live = live.as_ref().zip(raw.as_deref());
                let found = self.dry_run(&mut plan, &shoot, live).await?;
                for warning in plan.warnings {
                    self.warn(manifest, warning);
                }
                found
            }
            Err(diagnoses) => diagnoses,
        };
        found.extend(self.duplicate_shoot(runtime, shoot));
        for warning in self.fleet.warnings(runtime) {
            self.warn(manifest, warning);
        }

        if self.planner.profile(runtime).is_none() {
            let name = self.planner.config.profile_name(runtime);
            self.seen.without_profile.extend(name.map(str::to_owned));
        }
        self.seen.needs_seeds |= runtime.spec.shoot.enforce_seed_location == Some(true);

        let faults = manifest.faults(found);
        self.report.checked += 1;
        self.report.failed += usize::from(!faults.is_empty());
        self.report.diagnoses.extend(faults);
        Ok(())
    }

    fn warn(&mut self, manifest: &Manifest, warning: String) {
        self.report.remarks.push(Finding::warning(manifest, &warning));
        self.report.warnings.entry(warning).or_default().push(manifest.runtime.name_any());
    }

    /// A copied manifest that still names the original's Shoot.
    fn duplicate_shoot(&mut self, runtime: &Runtime, shoot: String) -> Option<Diagnosis> {
        let name = runtime.name_any();
        let first = self.seen.claims.entry(shoot.clone()).or_insert_with(|| name.clone());
        (*first != name).then(|| {
            let summary = format!("The Runtime {first} asks for the Shoot {shoot} too.");
            Diagnosis::new(Cause::ShootOwnedByOther, "manifest-shoot-twice", summary)
                .needs_action_by(Owner::User)
                .at("spec.shoot.name")
                .with_remedy("Give each Runtime a Shoot name of its own.")
        })
    }

    /// Gardener's reasons to refuse the plan. Its warnings are added to the plan's.
    async fn dry_run(
        &self,
        plan: &mut Plan,
        name: &str,
        live: Option<(&Value, &RawValue)>,
    ) -> anyhow::Result<Vec<Diagnosis>> {
        const API_SERVER: &str = "/spec/kubernetes/kubeAPIServer";
        const AUTHENTICATION: &str = "structuredAuthentication";
        let Some((garden, catalogue)) = &self.garden else { return Ok(Vec::new()) };

        // Gardener looks for the ConfigMap that this names, which only a real write makes first.
        let exists =
            live.and_then(|(live, _)| live.pointer(API_SERVER)?.get(AUTHENTICATION)).is_some();
        if let Some(Value::Object(api_server)) = plan.shoot.pointer_mut(API_SERVER)
            && !exists
        {
            api_server.remove(AUTHENTICATION);
        }
        let answer = garden.dry_run(name, &plan.shoot, live.map(|(_, raw)| raw)).await?;
        plan.warnings.extend(answer.warnings.iter().map(|text| format!("Gardener warns: {text}")));
        let Some(status) = answer.refusal else { return Ok(Vec::new()) };
        // A refusal of whoever runs this command is no fault of the manifest.
        match catalogue.read_refusal(&status, name, &plan.pool_paths) {
            Refusal::Definite(found)
                if found.iter().all(|d| d.cause != Cause::GardenerAccessDenied) =>
            {
                Ok(found)
            }
            _ => bail!(
                "Gardener gave no verdict on Shoot {name}: {}",
                trellis_diagnose::sanitize(&status.message, 500)
            ),
        }
    }

    fn finish(self, args: &Args) -> Report {
        let profiles = Vec::from_iter(self.seen.without_profile);
        let skipped = [
            (
                !profiles.is_empty() && !args.server,
                format!(
                    "versions, machine types and zones (--cloud-profile for {})",
                    profiles.join(", ")
                ),
            ),
            (
                self.seen.needs_seeds && !self.planner.knows_seeds(),
                "whether the region has a seed (--cloud-profile with Seeds)".to_owned(),
            ),
            (args.settings.config.is_none(), "the operator's configuration (--config)".to_owned()),
            (!args.server, "bindings, quotas and existing Shoots (--server)".to_owned()),
        ];
        let skipped = skipped.into_iter().filter_map(|(skipped, what)| skipped.then_some(what));
        Report { skipped: skipped.collect(), ..self.report }
    }
}

impl Report {
    fn write(&self, page: &mut Page) {
        page.faults(&self.diagnoses);
        for (warning, runtimes) in &self.warnings {
            page.warning(&format!("{}: {warning}", some_of(runtimes, 2)));
        }
        page.gap();
        let runtimes = count(self.checked, "Runtime");
        let (mark, verdict) = match (self.failed, count(self.diagnoses.len(), "fault")) {
            (0, _) => (Mark::Good, format!("No fault in {runtimes}")),
            (failed, faults) if failed == self.checked => {
                (Mark::Bad, format!("{faults} in {runtimes}"))
            }
            (failed, faults) => (Mark::Bad, format!("{faults} in {failed} of {runtimes}")),
        };
        page.line(format!("{mark} {}", Colour::Strong.paint(verdict)));
        for (index, what) in self.skipped.iter().enumerate() {
            page.field(if index == 0 { "Skipped" } else { "" }, &escape(what));
        }
    }
}
