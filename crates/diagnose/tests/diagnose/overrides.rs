//! An operator's own rules.

use trellis_api::{Cause, Owner, Retry};
use trellis_diagnose::Catalogue;

use crate::causes;

const GOOD: &str = "\
- id: proxy-budget
  cause: QuotaExceeded
  patterns: ['egress budget (?<name>\\S+) is spent']
  summary: 'The budget {name} is spent.'
  owner: Platform
";
const BASTIONS: &str = "shoot has still Bastions";

fn load(text: &str) -> (Catalogue, Vec<String>) {
    let (catalogue, errors) = Catalogue::with_overrides([("own.yaml", text)]);
    (catalogue, errors.iter().map(ToString::to_string).collect())
}

#[test]
fn a_new_rule_takes_what_it_omits_from_its_cause() {
    let (catalogue, errors) = load(GOOD);
    assert_eq!(errors, [""; 0]);
    let found =
        catalogue.diagnose_text("Egress budget blue is spent: connection refused").remove(0);
    assert_eq!((&*found.rule, &*found.summary), ("proxy-budget", "The budget blue is spent."));
    assert_eq!((found.owner, found.retry), (Owner::Platform, Retry::NeedsAction));
    assert!(found.remedy.contains("quota"));
}

#[test]
fn a_builtin_rule_can_be_replaced_or_removed() {
    let replaced = "- {id: gardener-bastions-remain, cause: CleanupBlocked, patterns: [bastions], summary: S.}";
    let cases: [(_, _, &[_]); 4] = [
        ("left alone", "# nothing yet", &[Cause::DependencyBlocking]),
        ("replaced", replaced, &[Cause::CleanupBlocked]),
        ("removed", "- {id: gardener-bastions-remain, disabled: true}", &[]),
        (
            "replaced by a broken rule",
            "- {id: gardener-bastions-remain}",
            &[Cause::DependencyBlocking],
        ),
    ];
    for (situation, file, expected) in cases {
        assert_eq!(causes(&load(file).0.diagnose_text(BASTIONS)), expected, "{situation}");
    }
}

#[test]
fn a_broken_rule_is_named_and_the_rest_keep_working() {
    let cases = [
        ("patterns: ['broken (group']", "patterns[0]: unclosed group"),
        ("patterns: ['\\w+']", "needs fixed text"),
        ("patterns: ['large(.{900}){900}']", "too large"),
        ("pattern: [misspelt]", "unknown field `pattern`"),
        ("patterns: one", "patterns: invalid type"),
        ("patterns: [fine]\n  owner: Nobody", "\"Nobody\" is not a valid owner"),
        ("patterns: [fine]\n  explains: [Gremlins]", "\"Gremlins\" is none of the causes"),
        ("patterns: [fine]\n  remedy: 'Ask {who}.'", "no pattern captures {who}"),
        ("patterns: [fine]\n  examples: [other]", "examples[0] does not match"),
        ("patterns: [fine]\n  counterexamples: [fine]", "counterexamples[0] matches"),
        ("patterns: [fine]\n  scope: moon", "scope[0]: \"moon\" is none of aws, azure"),
        ("patterns: [fine]\n  runbook: 'javascript:alert(1)'", "runbook: it must be an http"),
        ("patterns: ['no YAML", "line 4"),
    ];
    for (fault, problem) in cases {
        let file = format!("- id: bad\n  cause: DiskFull\n  summary: S.\n  {fault}\n{GOOD}");
        let (catalogue, errors) = load(&file);
        let [error] = &errors[..] else { panic!("{fault}: {errors:?}") };
        assert!(error.starts_with("own.yaml: rule bad: ") && error.contains(problem), "{error}");
        assert_eq!(
            causes(&catalogue.diagnose_text("egress budget a is spent")),
            [Cause::QuotaExceeded]
        );
    }
}

#[test]
fn a_file_that_holds_no_rules_is_named() {
    let (catalogue, errors) = load("rules: none");
    assert!(errors[0].starts_with("own.yaml: not a list of rules"), "{errors:?}");
    assert_eq!(causes(&catalogue.diagnose_text(BASTIONS)), [Cause::DependencyBlocking]);
}

#[test]
fn a_rule_may_have_a_scope_a_runbook_and_a_team() {
    let runbook = "https://wiki.example.com/egress#budget";
    let (catalogue, errors) =
        load(&format!("{GOOD}  scope: aws\n  runbook: {runbook}\n  team: Network\n"));
    assert_eq!(errors, [""; 0]);
    for (cloud, applies) in [("AWSMachine a:", true), ("", true), ("AzureMachine a:", false)] {
        let found = catalogue.diagnose_text(&format!("{cloud} egress budget blue is spent"));
        let said = found.first().map(|it| (&*it.docs, it.team.as_deref()));
        assert_eq!(said, applies.then_some((runbook, Some("Network"))), "{cloud}");
    }
}

#[test]
fn a_rule_counts_even_for_an_error_that_is_taken_for_harmless() {
    let (catalogue, _) = load(GOOD);
    let warning = "W0304 09:12:44.1 1 a.go:1] egress budget blue is spent, falling back";
    assert_eq!(causes(&catalogue.diagnose_text(warning)), [Cause::QuotaExceeded]);
}
