//! `kubectl trellis`: inspects Runtimes, checks manifests and steers the operator.
//!
//! Each verb is a module with its `Args` and a `run`. A verb builds one view of its result, and
//! [`Console::show`] prints that as text, JSON or YAML.

mod annotate;
mod batch;
mod check;
mod ci;
mod cluster;
mod completion;
mod diagnose;
mod diff;
mod explain;
mod flags;
mod fleet;
mod history;
mod import;
mod kubeconfig;
mod manifest;
mod new;
mod observed;
mod options;
mod output;
mod planner;
mod precedents;
mod release;
mod render;
mod report;
mod rollout;
mod saved;
mod usage;
mod validate;
mod verdict;
mod wait;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::annotate::Control;
use crate::cluster::Connection;
use crate::output::{Console, Format};
use crate::usage::CommandLine;
use crate::verdict::Verdict;

/// Says what is wrong with a Runtime, whose problem it is, and what to do.
#[derive(Parser)]
// A fixed width, because on a narrower terminal clap would wrap the examples.
#[command(name = "kubectl-trellis", bin_name = "kubectl trellis", version, term_width = 80)]
#[command(after_help = "Examples:
  kubectl trellis fleet
  kubectl trellis explain my-cluster
  kubectl trellis check runtime.yaml

Exits with 0 if nothing is wrong, 1 if a problem was found, and 2 on bad usage or unreadable input.")]
struct Cli {
    #[command(subcommand)]
    verb: Verb,
    /// Print this instead of text; json and yaml suit every verb
    #[arg(short, long, global = true, value_name = "FORMAT", display_order = 900)]
    output: Option<Format>,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Subcommand)]
enum Verb {
    Fleet(fleet::Args),
    Explain(explain::Args),
    Wait(wait::Args),
    History(history::Args),
    Report(report::Args),
    Diagnose(diagnose::Args),
    Validate(validate::Args),
    Kubeconfig(kubeconfig::Args),
    Options(options::Args),
    New(Box<new::Args>),
    Import(import::Args),
    Check(check::Args),
    Render(render::Args),
    Diff(diff::Args),
    /// Ask for one more try, once a failure's cause is fixed
    #[command(after_help = "Examples:
  kubectl trellis retry my-cluster
  kubectl trellis retry --all --cause QuotaExceeded --rate 0.5")]
    Retry(batch::Args),
    /// Keep the operator from updating Shoots
    #[command(after_help = "Examples:\n  kubectl trellis suspend -l team=search --dry-run")]
    Suspend(batch::Args),
    /// Let the operator update Shoots again
    #[command(after_help = "Examples:\n  kubectl trellis resume -l team=search")]
    Resume(batch::Args),
    /// Consent to adopting a Shoot that differs from its Runtime
    #[command(after_help = "Examples:\n  kubectl trellis adopt my-cluster")]
    Adopt(batch::Args),
    /// Keep a deletion of the Runtime from deleting its cluster
    #[command(after_help = "Examples:\n  kubectl trellis protect -l tier=production")]
    Protect(batch::Args),
    /// Let a deletion of the Runtime delete its cluster again
    #[command(after_help = "Examples:\n  kubectl trellis unprotect my-cluster")]
    Unprotect(batch::Args),
    Release(release::Args),
    Rollout(rollout::Args),
    Completion(completion::Args),
    /// What `kubectl_complete-trellis` runs
    #[command(name = "__complete", hide = true, disable_help_flag = true)]
    Complete {
        #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
        words: Vec<String>,
    },
}

fn main() -> ExitCode {
    let mut command = Cli::command();
    let matches = command.get_matches_mut();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let line = CommandLine::new(&command, &matches);
    let console = Console::new(cli.output);
    let executor = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let outcome = executor.map_err(anyhow::Error::from).and_then(|executor| {
        line.check(&console)?;
        let outcome = executor.block_on(run(cli.verb, &cli.connection, &console));
        // A name look-up or a login plugin that hangs must not hold up the exit.
        executor.shutdown_background();
        outcome
    });
    match outcome {
        Ok(verdict) => {
            line.warn_of_unused(&cli.connection, &console);
            ExitCode::from(verdict as u8)
        }
        Err(error) => {
            console.error(&error);
            ExitCode::from(2)
        }
    }
}

async fn run(verb: Verb, connection: &Connection, console: &Console) -> anyhow::Result<Verdict> {
    match verb {
        Verb::Fleet(args) => fleet::run(&args, connection, console).await,
        Verb::Explain(args) => explain::run(&args, connection, console).await,
        Verb::Wait(args) => wait::run(&args, connection, console).await,
        Verb::History(args) => history::run(&args, connection, console).await,
        Verb::Report(args) => report::run(&args, connection, console).await,
        Verb::Diagnose(args) => diagnose::run(&args, console),
        Verb::Validate(args) => validate::run(&args, connection, console).await,
        Verb::Kubeconfig(args) => kubeconfig::run(&args, connection, console).await,
        Verb::Options(args) => options::run(&args, connection, console).await,
        Verb::New(args) => new::run(&args, connection, console).await,
        Verb::Import(args) => import::run(&args, connection, console).await,
        Verb::Check(args) => check::run(&args, connection, console).await,
        Verb::Render(args) => render::run(&args, console),
        Verb::Diff(args) => diff::run(&args, connection, console).await,
        Verb::Retry(args) => annotate::run(Control::Retry, &args, connection, console).await,
        Verb::Suspend(args) => annotate::run(Control::Suspend, &args, connection, console).await,
        Verb::Resume(args) => annotate::run(Control::Resume, &args, connection, console).await,
        Verb::Adopt(args) => annotate::run(Control::Adopt, &args, connection, console).await,
        Verb::Protect(args) => annotate::run(Control::Protect, &args, connection, console).await,
        Verb::Unprotect(args) => {
            annotate::run(Control::Unprotect, &args, connection, console).await
        }
        Verb::Release(args) => release::run(&args, connection, console).await,
        Verb::Rollout(args) => rollout::run(&args, connection, console).await,
        Verb::Completion(args) => completion::run(&args, Cli::command(), console),
        Verb::Complete { words } => completion::answer(&words, Cli::command(), console),
    }
}
