//! Where Go's `flag` package differs from clap.

use clap::{Arg, ArgAction, Command};

/// Rewrites every flag to one word, `--name` or `--name=value`.
///
/// Go takes one dash or two, and gives a flag the next word whatever that starts with. It also
/// has no unset flags: templates pass an empty value instead, so such a flag is dropped.
pub(super) fn normalise<S: AsRef<str>>(
    command: &Command,
    arguments: impl IntoIterator<Item = S>,
) -> Vec<String> {
    let mut words = arguments.into_iter().map(|word| word.as_ref().to_owned());
    let mut normal = Vec::new();
    while let Some(word) = words.next() {
        let flag = word.strip_prefix("--").or_else(|| word.strip_prefix('-'));
        let Some(flag) = flag.filter(|flag| flag.len() > 1) else {
            normal.push(word);
            continue;
        };
        let (name, value) = match flag.split_once('=') {
            Some((name, value)) => (name, Some(value.to_owned())),
            None => (flag, None),
        };
        let known = command.get_arguments().find(|known| known.get_long() == Some(name));
        let takes_next_word = known.is_some_and(|known| !known.is_require_equals_set());
        let optional = known.is_some_and(|known| known.get_default_values().is_empty());
        match value.or_else(|| takes_next_word.then(|| words.next()).flatten()) {
            Some(value) if value.is_empty() && optional => {}
            Some(value) => normal.push(format!("--{name}={value}")),
            None => normal.push(format!("--{name}")),
        }
    }
    normal
}

/// Makes a switch take `--name` and `--name=false`, but never the next word.
pub(super) fn boolean(flag: Arg) -> Arg {
    flag.action(ArgAction::Set)
        .num_args(0..=1)
        .require_equals(true)
        .default_missing_value("true")
        .value_name("BOOL")
        .value_parser(|text: &str| match text {
            "1" | "t" | "T" | "true" | "True" | "TRUE" => Ok(true),
            "0" | "f" | "F" | "false" | "False" | "FALSE" => Ok(false),
            _ => Err("expected true or false"),
        })
}
