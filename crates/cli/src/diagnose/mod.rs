//! `diagnose`: the cause of a failure, from whatever evidence there is.

mod objects;
mod view;

use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow, bail};
use trellis_api::{Cause, Diagnosis, SignedDuration};
use trellis_diagnose::{Catalogue, Incident, Input, ReadError, sanitize};

use self::objects::Objects;
use self::view::{Brief, View, write_success};
use crate::manifest::{self, Manifest};
use crate::output::Console;
use crate::planner::{Planner, Settings};
use crate::verdict::Verdict;

const POLL_INTERVAL: Duration = Duration::from_millis(250);

/// Name the cause of a failure from logs, objects and command output, offline
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kubectl get shoot alpha -o yaml | kubectl trellis diagnose
  kubectl trellis diagnose validate.txt syslog --explain
  kubectl trellis diagnose /var/log/cloud-init-output.log --timeout 15m \\
      --wait-for /run/cluster-api/bootstrap-success.complete")]
pub(crate) struct Args {
    /// The evidence of one incident. None, or `-`, reads standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A file or folder of rules that add to the built-in ones, or replace them
    #[arg(long, value_name = "PATH")]
    rules: Vec<PathBuf>,
    /// List what else matched, and why it does not lead
    #[arg(long, conflicts_with = "wait_for")]
    explain: bool,
    /// Succeed as soon as this file exists. Only if it does not in time, diagnose, and briefly
    #[arg(long, value_name = "FILE")]
    wait_for: Option<PathBuf>,
    /// How long to wait for it, such as 90s or 15m
    #[arg(long, value_name = "TIME", requires = "wait_for", default_value = "20m")]
    #[arg(value_parser = crate::flags::duration)]
    timeout: Duration,
}

pub(crate) fn run(args: &Args, console: &Console) -> anyhow::Result<Verdict> {
    let catalogue = catalogue(&args.rules, console)?;
    if let Some(sentinel) = &args.wait_for {
        return check_bootstrap(sentinel, args, &catalogue, console);
    }
    let planner = Planner::new(&Settings::default(), None)?;
    let objects = Objects::default();
    let mut incident = Incident::new(&catalogue)
        .checking_runtimes(|text| faults(&planner, text))
        .observed_by(|object, place| objects.keep(object, place));
    for input in inputs(args) {
        read(&mut incident, input, console)?;
    }
    let report = objects.report(incident, &catalogue);
    for Input { file, malformed_object, .. } in &report.inputs {
        if let Some(line) = malformed_object {
            let what = "this object is malformed or too large, so it is read as plain text";
            console.warn(&format!("{file}:{line}: {what}"));
        }
    }
    let view = View::of(&report, args.explain);
    console.show(&view, |page| view.write(page))?;
    if let Some(input) = view.unread().filter(|_| report.findings.is_empty()) {
        bail!(
            "cannot tell whether {} shows a failure: it is no log, table, object or error that \
             Trellis can read",
            input.file
        );
    }
    Ok(Verdict::problem_if(!report.findings.is_empty()))
}

/// What `check` finds in the Runtimes of a pasted text, each with the number of lines before it.
fn faults(planner: &Planner, text: &str) -> Vec<(Diagnosis, usize)> {
    let manifests = manifest::parse(text).and_then(Manifest::among).unwrap_or_default();
    let faults = manifests.iter().flat_map(|manifest| {
        manifest.faults(planner.plan(&manifest.runtime, None).err().unwrap_or_default())
    });
    faults.map(|fault| fault.into_parts()).map(|(diagnosis, line)| (diagnosis, line - 1)).collect()
}

fn check_bootstrap(
    sentinel: &Path,
    args: &Args,
    catalogue: &Catalogue,
    console: &Console,
) -> anyhow::Result<Verdict> {
    if appears(sentinel, args.timeout) {
        let success = format!("{} exists.", sentinel.display());
        console.show(&Brief { diagnoses: &[] }, |page| write_success(page, &success))?;
        return Ok(Verdict::Fine);
    }
    let mut incident = Incident::new(catalogue);
    for input in inputs(args) {
        // A machine that failed early has not written all its logs, and the others still count.
        if let Err(error) = read(&mut incident, input, console) {
            console.warn(&format!("{error:#}"));
        }
    }
    let waited = SignedDuration::try_from(args.timeout)?;
    let timed_out = format!("{} did not appear within {waited:#}.", sentinel.display());
    let mut diagnoses = incident.diagnoses();
    diagnoses.push(
        Diagnosis::new(Cause::BootstrapFailed, "wait-for", sanitize(&timed_out, 200)).with_remedy(
            "The cause lies deeper: read /var/log/cloud-init-output.log and the kubelet's log.",
        ),
    );
    match console.format() {
        Some(format) => console.data(&Brief { diagnoses: &diagnoses }, format)?,
        None => console.verbatim(&Brief { diagnoses: &diagnoses }.text())?,
    }
    Ok(Verdict::Problem)
}

fn appears(path: &Path, timeout: Duration) -> bool {
    let start = Instant::now();
    while !path.exists() {
        let Some(left) = timeout.checked_sub(start.elapsed()) else { return false };
        std::thread::sleep(left.min(POLL_INTERVAL));
    }
    true
}

/// Each file, with `None` for standard input.
fn inputs(args: &Args) -> impl Iterator<Item = Option<&Path>> {
    let named = args.files.iter().map(|path| Some(path.as_path()).filter(|path| *path != "-"));
    named.chain(args.files.is_empty().then_some(None))
}

fn read(incident: &mut Incident, input: Option<&Path>, console: &Console) -> anyhow::Result<()> {
    let name = input.map_or("standard input".into(), |path| path.display().to_string());
    let mut read = |stream: &mut dyn Read| -> Result<(), ReadError> {
        let mut stream = BufReader::new(stream);
        // Most likely the command before the pipe failed, and silence would pass for health.
        if stream.fill_buf()?.is_empty() {
            console.warn(&format!("{name} is empty"));
        }
        incident.read_named(&name, stream)
    };
    let outcome = match input {
        Some(path) => {
            File::open(path).map_err(ReadError::from).and_then(|mut file| read(&mut file))
        }
        None => {
            if io::stdin().is_terminal() {
                console.stderr(|page| page.line("Paste the evidence, then press Ctrl-D."));
            }
            read(&mut io::stdin())
        }
    };
    outcome.with_context(|| format!("cannot read {name}"))
}

fn catalogue(paths: &[PathBuf], console: &Console) -> anyhow::Result<Catalogue> {
    let mut files = Vec::new();
    for path in paths {
        let read = trellis_encoding::yaml_files(path);
        files.extend(read.map_err(|error| anyhow!("cannot read the rules in {error}"))?);
    }
    let (catalogue, errors) =
        Catalogue::with_overrides(files.iter().map(|(name, text)| (&**name, &**text)));
    for error in errors {
        console.warn(&error.to_string());
    }
    Ok(catalogue)
}
