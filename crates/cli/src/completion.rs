//! Completion of verbs and flags: a script for a shell, and answers for kubectl.

use clap::{Arg, Command};
use clap_complete::Shell;

use crate::output::Console;
use crate::verdict::Verdict;

/// Print a completion script for the command kubectl-trellis
#[derive(clap::Args)]
#[command(after_help = "Examples:
  source <(kubectl trellis completion bash)

To complete `kubectl trellis` too, put kubectl_complete-trellis on the PATH.")]
pub(crate) struct Args {
    shell: Shell,
}

pub(crate) fn run(args: &Args, mut root: Command, console: &Console) -> anyhow::Result<Verdict> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut root, "kubectl-trellis", &mut script);
    console.verbatim(&String::from_utf8_lossy(&script))?;
    Ok(Verdict::Fine)
}

/// Answers kubectl, which gives the words so far, and takes a candidate a line and then a
/// directive: 4 for "nothing else", 0 for "file names".
pub(crate) fn answer(
    words: &[String],
    mut root: Command,
    console: &Console,
) -> anyhow::Result<Verdict> {
    root.build();
    let (typed, before) = words.split_last().map_or(("", words), |(last, rest)| (last, rest));
    let command =
        before.iter().fold(&root, |outer, word| outer.find_subcommand(word).unwrap_or(outer));

    let mut candidates = candidates(command, before.last(), typed);
    let directive = if candidates.is_empty() { ":0" } else { ":4" };
    candidates.retain(|candidate| candidate.starts_with(typed));
    candidates.push(format!("{directive}\n"));
    console.verbatim(&candidates.join("\n"))?;
    Ok(Verdict::Fine)
}

fn candidates(command: &Command, previous: Option<&String>, typed: &str) -> Vec<String> {
    let long = |flag: &Arg| flag.get_long().map(|name| format!("--{name}"));
    let short = |flag: &Arg| flag.get_short().map(|letter| format!("-{letter}"));
    let wants_value = |flag: &&Arg| {
        flag.get_action().takes_values()
            && !flag.is_require_equals_set()
            && previous.is_some_and(|word| [long(flag), short(flag)].contains(&Some(word.clone())))
    };
    if let Some(flag) = command.get_arguments().find(wants_value) {
        flag.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect()
    } else if typed.starts_with('-') {
        command.get_arguments().filter_map(long).collect()
    } else {
        let verbs = command.get_subcommands().filter(|verb| !verb.is_hide_set());
        verbs.map(|verb| verb.get_name().to_owned()).collect()
    }
}
