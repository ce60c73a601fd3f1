//! What a user of kubectl expects of any command.

use std::fs;

use crate::plugin::{command, finish, run};

#[test]
fn every_verb_has_help_with_examples_within_80_columns() {
    let help = run("--help").exits(0).stdout;
    let list = help.split("Commands:\n").nth(1).unwrap().split("\n\n").next().unwrap();
    let verbs = list.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let verbs: Vec<_> = verbs.filter(|verb| !matches!(*verb, "" | "help")).collect();
    assert!(verbs.contains(&"fleet"));
    for verb in verbs {
        let help = run(&format!("{verb} --help")).exits(0).stdout;
        assert!(help.contains("Examples:"), "{verb}");
        assert!(help.lines().all(|line| line.chars().count() <= 80), "{help}");
        // An example that was wrapped goes on with a line that starts no command.
        let examples = help.split("Examples:\n").nth(1).unwrap().split("\n\n").next().unwrap();
        let commands = examples.replace("\\\n", "");
        assert!(commands.lines().all(|line| line.contains("kubectl")), "{examples}");
    }
}

#[test]
fn colour_is_for_terminals_and_yields_to_no_color() {
    let coloured = |variables: &[(&str, &str)]| {
        let outcome = finish(command("check slips.yaml").envs(variables.iter().copied()), "");
        outcome.stdout.contains('\x1b')
    };
    assert!(!coloured(&[]));
    assert!(coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn a_closed_pipe_changes_neither_the_verdict_nor_standard_error() {
    for (words, code) in [("check slips.yaml", 1), ("completion bash", 0)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(finish(command(words).stdout(writer), "").exits(code).stderr, "");
    }
}

#[test]
fn completion_answers_in_the_protocol_of_kubectl() {
    let cases = [
        ("__complete fl", "fleet\n:4\n"),
        ("__complete fleet --wa", "--watch\n:4\n"),
        ("__complete fleet --by s", "seed\n:4\n"),
        ("__complete rollout status --wa", "--watch\n:4\n"),
        ("__complete check run", ":0\n"),
    ];
    for (words, expected) in cases {
        assert_eq!(run(words).exits(0).stdout, expected);
    }
}

#[test]
fn bad_usage_says_what_is_missing() {
    let cases = [
        ("retry", "<ID|--selector <SELECTOR>|--all>"),
        ("suspend --selector=", "the selector is empty"),
        ("retry --all --cause Tiredness", "not a cause"),
        ("wait x --timeout 5", "with its unit"),
        ("history --since 7", "with its unit"),
        ("fleet -o markdown", "-o markdown is for explain"),
        ("report saved.yaml", "to read it, use -f"),
        ("report -f profile.yaml", "no Runtime and no RuntimeIncident in profile.yaml"),
        ("fleet", "cannot read the kubeconfig no-such-kubeconfig"),
        ("diff runtime.yaml", "--gardener-kubeconfig"),
        ("check runtime.yaml --server", "--gardener-kubeconfig"),
        ("check runtime.yaml --cloud-profile shoot.yaml", "no CloudProfile in shoot.yaml"),
    ];
    for (words, expected) in cases {
        let error = finish(command(words).env_remove("COLUMNS"), "").exits(2).stderr;
        assert!(error.contains(expected), "{words}: {error}");
    }
}

#[test]
fn a_broken_kubeconfig_is_not_quoted() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "users:\n- name: me\n  user: {token: hunter2, ]\n").unwrap();
    let error = finish(command("fleet --kubeconfig").arg(file.path()), "").exits(2).stderr;
    assert_eq!(error, "error: the kubeconfig has a fault in line 3\n");
}
