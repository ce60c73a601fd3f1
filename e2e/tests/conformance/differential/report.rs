//! Compares the verdicts, and prints the counts and every disagreement.

use std::collections::HashMap;

use trellis_e2e::*;

use super::exceptions::{is_sound, needs_a_server};
use super::judges::Verdicts;
use super::schema::{has_field, segments};

/// The targets that were not met.
#[derive(Default)]
pub(super) struct Report(Vec<String>);

impl Report {
    pub(super) fn compare_offline(&mut self, all: &[Verdicts]) {
        let refuses = |one: &Verdicts| !one.offline.is_empty();
        table("offline", all, refuses);
        let judged =
            || all.iter().filter(|one| is_refusal(&one.real) && !needs_a_server(&one.real));
        let missed = list("MISSED", judged().filter(|one| !refuses(one)), |_| String::new());
        let refusals = judged().count();
        let aside = all.iter().filter(|one| is_refusal(&one.real)).count() - refusals;
        println!("offline misses {missed} of {refusals} refusals; {aside} more need a server");
        self.require(refusals >= all.len() / 5, "a fifth of the cases are refused");
        self.require(missed * 20 <= refusals, "offline misses at most 5% of the refusals");

        let accepted = all.iter().filter(|one| !is_refusal(&one.real));
        self.require(
            accepted.clone().count() >= all.len() / 5,
            "a fifth of the cases are accepted",
        );
        let unsound = accepted.filter(|one| refuses(one) && !one.offline.iter().any(is_sound));
        let unsound = list("FALSELY REFUSED", unsound, |_| String::new());
        println!("offline falsely refuses {unsound}");
        self.require(unsound == 0, "offline refuses nothing that a landscape would run");
        let diagnoses = all.iter().flat_map(|one| &one.offline);
        self.check_fields(diagnoses.filter_map(|diagnosis| diagnosis["field"].as_str()));
    }

    pub(super) fn compare_simulated(&mut self, all: &[Verdicts]) {
        // The provider webhooks come last, and only the simulated Gardener has them.
        let refuses = |one: &Verdicts| {
            is_refusal(&one.simulated)
                && !one.simulated.body.text("message").starts_with("admission webhook")
        };
        table("simulated", all, refuses);
        let other = all.iter().filter(|one| refuses(one) != is_refusal(&one.real));
        let other = list("SIMULATED DIFFERS", other, |one| {
            format!("\n    simulated: {}", tell(&one.simulated))
        });
        println!(
            "the simulated Gardener gives the real verdict on {} of {}",
            all.len() - other,
            all.len()
        );
        self.require(other * 20 <= all.len(), "the simulated Gardener gives 95% of the verdicts");
    }

    pub(super) fn compare_status(&mut self, all: &[Verdicts], runtimes: &HashMap<String, Value>) {
        let runtime = |one: &Verdicts| &runtimes[one.case.name()];
        table("status", all, |one| runtime(one).has("status.diagnoses.0"));
        let wrong = all.iter().filter(|one| status_fault(one, runtime(one)).is_some());
        let wrong = list("WRONG STATUS", wrong, |one| {
            let (fault, runtime) = (status_fault(one, runtime(one)).unwrap(), runtime(one));
            format!(
                "\n    status: {} {}\n    {fault}",
                runtime.state(),
                describe(runtime.diagnosis())
            )
        });
        println!("the status is right on {} of {}", all.len() - wrong, all.len());
        self.require(wrong == 0, "each status has the verdict, the cause and the field");
        let diagnoses = runtimes.values().flat_map(|runtime| runtime.items("status.diagnoses"));
        self.check_fields(diagnoses.filter_map(|diagnosis| diagnosis["field"].as_str()));
    }

    pub(super) fn check_fields<'a>(&mut self, fields: impl Iterator<Item = &'a str>) {
        for field in fields.filter(|field| !has_field(field)) {
            self.require(false, &format!("{field} is in the Runtime's schema"));
        }
    }

    fn require(&mut self, met: bool, target: &str) {
        if !met {
            self.0.push(target.to_owned());
        }
    }

    pub(super) fn finish(self) {
        assert!(self.0.is_empty(), "it is not true that: {:#?}", self.0);
    }
}

pub(super) fn is_refusal(answer: &Answer) -> bool {
    answer.code >= 400
}

fn status_fault(one: &Verdicts, runtime: &Value) -> Option<&'static str> {
    let diagnosis = runtime.diagnosis();
    let same = |offline: &Value| {
        ["cause", "rule", "field"].iter().all(|key| offline[key] == diagnosis[key])
    };
    if !one.offline.is_empty() && !one.offline.iter().any(same) {
        return Some("it is none of the plugin's diagnoses");
    }
    if !is_refusal(&one.real) {
        return (one.offline.is_empty() && !diagnosis.is_null()).then_some("nothing is wrong");
    }
    let is_about_rights = one.real.body.text("message").contains("is not allowed to read");
    // A binding that is missing is mended in the Gardener project, not in the Runtime.
    let owner = if diagnosis["cause"] == "CredentialsMissing" { "Account" } else { "User" };
    if diagnosis.is_null() {
        Some("it has no diagnosis")
    } else if is_about_rights && one.offline.is_empty() {
        (diagnosis["cause"] != "GardenerAccessDenied")
            .then_some("the cause is GardenerAccessDenied")
    } else if diagnosis["cause"] == "Unclassified" || diagnosis["owner"] != owner {
        Some("only the Runtime was varied, so the cause is the user's")
    } else {
        let named = one.real.body.items("details.causes").iter();
        let named = named.map(|cause| in_runtime(cause.text("field")));
        // With another provider, the region, the types and the binding are all at fault.
        let varied = one.case.varied.iter().map(|(path, _)| path.replace(".provider.type", ""));
        let mut fields = varied.chain(named);
        let found = fields.any(|field| overlap(&field, diagnosis.text("field")));
        (!found).then_some("the field was neither varied nor named by Gardener")
    }
}

/// Where a field of the Shoot is in the Runtime.
fn in_runtime(field: &str) -> String {
    field.replacen("spec.", "spec.shoot.", 1).replace("workers[1]", "additionalWorkers[0]")
}

/// Whether one path lies within the other.
fn overlap(a: &str, b: &str) -> bool {
    !a.is_empty()
        && !b.is_empty()
        && segments(a).iter().zip(segments(b)).all(|(a, b)| a.eq_ignore_ascii_case(b))
}

fn table(other: &str, all: &[Verdicts], refuses: impl Fn(&Verdicts) -> bool) {
    let count =
        |pair| all.iter().filter(|one| (is_refusal(&one.real), refuses(one)) == pair).count();
    println!(
        "\n== {other}: both accept {}, both refuse {}, only Gardener refuses {}, only {other} refuses {}",
        count((false, false)),
        count((true, true)),
        count((true, false)),
        count((false, true)),
    );
}

/// Prints cases, and counts them.
fn list<'a>(
    label: &str,
    cases: impl Iterator<Item = &'a Verdicts>,
    more: impl Fn(&Verdicts) -> String,
) -> usize {
    let print = |one: &&Verdicts| {
        let offline = one.offline.iter().map(|one| format!("\n    offline: {}", describe(one)));
        let offline: String = offline.collect();
        println!("{label} {}\n    Gardener: {}{offline}{}", one.case, tell(&one.real), more(one));
    };
    cases.inspect(print).count()
}

fn tell(answer: &Answer) -> String {
    format!("{} {:.400}", answer.code, answer.body.text("message").trim())
}

fn describe(diagnosis: &Value) -> String {
    let [cause, owner, rule, field, summary] =
        ["cause", "owner", "rule", "field", "summary"].map(|key| diagnosis.text(key));
    format!("{cause} of {owner} [{rule}] at {field:?}: {summary}")
}
