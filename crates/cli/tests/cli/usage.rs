//! Flags that have no effect.

use crate::plugin::{KYMA_CONFIG, command, finish, run};

const GARDENER: &str = "--gardener-kubeconfig=garden.yaml";

#[test]
fn a_flag_without_effect_gets_a_warning_and_changes_nothing_else() {
    let cases = [
        ("check runtime.yaml", GARDENER),
        ("check runtime.yaml", "--audit-log-mandatory"),
        ("check runtime.yaml", "--network-restriction-enabled=false"),
        ("check runtime.yaml", "--namespace=other"),
        ("check runtime.yaml", "--request-timeout=1s"),
        ("diff runtime.yaml --live shoot.yaml", GARDENER),
        ("diff runtime.yaml --live shoot.yaml", "--context=other"),
        ("render runtime.yaml --live shoot.yaml", "--project=other"),
        ("render runtime.yaml", "--as=alice"),
        ("import probe --live shoot.yaml", GARDENER),
        ("import probe --live shoot.yaml", "--user=alice"),
        ("options --cloud-profile profile.yaml", GARDENER),
        ("options --cloud-profile profile.yaml", "--project=demo"),
        ("diagnose shoot.yaml", "--kubeconfig=other"),
        ("explain runtime.yaml", "--all-namespaces"),
        ("report -f saved.yaml -o json", "--namespace=other"),
        ("completion bash", "--output=json"),
        // These stop for lack of a kubeconfig.
        ("fleet", "--project=demo"),
        ("fleet -A", "--namespace=other"),
        ("validate", GARDENER),
        ("validate", "--namespace=other"),
        ("validate shop", "--project=demo"),
        ("retry --all --dry-run", "--rate=1"),
        ("release --all --dry-run=server", "--timeout=1s"),
        ("release --all --dry-run", "--yes"),
        ("fleet -o json", "--by=seed"),
        ("kubeconfig shop --file -", "--force"),
        ("rollout plan -f runtime.yaml", "--project=demo"),
    ];
    for (words, flag) in cases {
        let (without, with) = (run(words), run(&format!("{words} {flag}")));
        let warning = format!("warning: {} has no effect", flag.split('=').next().unwrap());
        assert_eq!(with.stderr.matches(&warning).count(), 1, "{words} {flag}: {}", with.stderr);
        assert!(!without.stderr.contains("has no effect"), "{words}: {}", without.stderr);
        assert_eq!((with.code, with.stdout), (without.code, without.stdout), "{words} {flag}");
    }
}

#[test]
fn a_flag_in_use_gets_none_and_neither_does_the_environment() {
    let configured = format!("check runtime.yaml --audit-log-mandatory --config {KYMA_CONFIG}");
    for (words, code) in [
        ("check runtime.yaml --project demo", 0),
        ("import probe --live shoot.yaml -n other", 0),
        (configured.as_str(), 0),
        ("retry --all --dry-run=server --rate 1", 2),
    ] {
        let outcome = finish(command(words).env("TRELLIS_GARDENER_KUBECONFIG", "garden.yaml"), "");
        let outcome = outcome.exits(code);
        assert!(!outcome.stderr.contains("has no effect"), "{words}: {}", outcome.stderr);
    }
}

#[test]
fn a_format_that_the_verb_lacks_is_refused() {
    let refused = run("render runtime.yaml -o sarif").exits(2);
    assert_eq!(refused.stderr, "error: -o sarif is for check, not render\n");
}

#[test]
fn what_cannot_apply_to_a_cluster_or_a_shoot_is_refused() {
    for (words, refusal) in [
        ("explain cluster/a --deadline 1h", "--deadline does not apply to this Cluster"),
        ("explain shoot/a --deadline 1h", "--deadline does not apply to this Shoot"),
        ("explain cluster/a --gardener-kubeconfig g", "--gardener-kubeconfig does not apply"),
        ("fleet --source cluster-api --project demo", "--project does not apply"),
        ("fleet --source cluster-api --by seed", "it has no seed"),
        ("fleet --source shoots --expiring 30d", "--expiring does not apply"),
        ("wait shoot/a --project demo -n garden-other", "already says where it is"),
        ("report --source shoots --project demo -A", "already says where it is"),
        ("wait cluster/a --source shoots", "--source does not apply"),
        ("history shoot/a --source runtimes", "--source does not apply"),
        ("retry cluster/a", "retry is for Runtimes; a Cluster is only read"),
        ("kubeconfig shoot/a", "kubeconfig is for Runtimes; a Shoot is only read"),
    ] {
        let error = run(words).exits(2).stderr;
        assert!(error.contains(refusal), "{words}: {error}");
    }
    let mut from_environment = command("explain cluster/a -f runtime.yaml");
    let error = finish(from_environment.env("TRELLIS_BROKER_DEADLINE", "1h"), "").stderr;
    assert!(error.contains("there is no Cluster"), "{error}");
}
