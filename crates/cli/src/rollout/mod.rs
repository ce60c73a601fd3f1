//! `rollout`: planning, following and steering a RuntimeRollout.

mod change;
mod control;
mod effects;
mod plan;
mod status;

use self::control::Control;
use crate::cluster::Connection;
use crate::output::Console;
use crate::verdict::Verdict;

/// Plan, follow and steer a change to many Runtimes
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kubectl trellis rollout plan -f rollout.yaml
  kubectl apply -f rollout.yaml
  kubectl trellis rollout status to-1-30 --watch")]
pub(crate) struct Args {
    #[command(subcommand)]
    verb: Verb,
}

#[derive(clap::Subcommand)]
enum Verb {
    Plan(Box<plan::Args>),
    Status(status::Args),
    /// Let the stage that awaits approval begin
    #[command(after_help = "Examples:
  kubectl trellis rollout approve to-1-30
  kubectl trellis rollout approve to-1-30 --stage rest")]
    Approve {
        /// The RuntimeRollout
        name: String,
        /// Approve this stage, even before its turn
        #[arg(long, value_name = "NAME")]
        stage: Option<String>,
    },
    /// Start no further Runtime
    #[command(after_help = "Examples:\n  kubectl trellis rollout pause to-1-30")]
    Pause {
        /// The RuntimeRollout
        name: String,
    },
    /// Go on after a pause or a halt
    #[command(after_help = "Examples:\n  kubectl trellis rollout resume to-1-30")]
    Resume {
        /// The RuntimeRollout
        name: String,
    },
}

pub(crate) async fn run(
    args: &Args,
    connection: &Connection,
    console: &Console,
) -> anyhow::Result<Verdict> {
    let (control, name) = match &args.verb {
        Verb::Plan(args) => return plan::run(args, connection, console).await,
        Verb::Status(args) => return status::run(args, connection, console).await,
        Verb::Approve { name, stage } => (Control::Approve(stage.as_deref()), name),
        Verb::Pause { name } => (Control::Pause, name),
        Verb::Resume { name } => (Control::Resume, name),
    };
    control::run(control, name, connection, console).await
}
