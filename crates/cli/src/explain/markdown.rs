//! An explanation, for a ticket. It is read later, so its times are dates.

use trellis_api::{ConditionStatus, Diagnosis, SignedDuration, Timestamp};
use trellis_view::history::{Gone, Incident};
use trellis_view::{EventView, Explanation, StepView, redact};

use super::words;
use crate::output::{Markdown, age, inline, lasted, responsibility};

pub(super) fn write(view: &Explanation) -> String {
    let mut document = Markdown::default();
    document.block(format!("## {} is {}", inline(&view.name), words::state(view)));
    let namespace = view.namespace.clone().unwrap_or_default();
    let context = [("Namespace", namespace), ("As of", moment(view.at))];
    document.facts(words::facts(view).into_iter().chain(context));
    view.diagnoses.iter().for_each(|it| diagnosis(&mut document, it));
    if let Some(command) = &view.next {
        document.block("### Next".to_owned());
        document.code_block("sh", command);
    }

    let due = view.upkeep.iter().map(|due| (due.reason.clone(), due.message.clone()));
    document.section("Due", due.collect());
    steps(&mut document, &view.steps);
    let health = view.health.iter().map(|check| {
        let since = moment(check.last_transition_time.0);
        let verdict = match check.status {
            ConditionStatus::True => "passes".to_owned(),
            ConditionStatus::False => format!("fails since {since}: {}", check.reason),
            ConditionStatus::Unknown => format!("unknown: {}", check.reason),
        };
        (check.type_.clone(), verdict)
    });
    document.section("Health", health.collect());
    let versions = view.versions.iter().map(|it| {
        (words::component(it), format!("{} {}", it.version, words::support(it, view.at)))
    });
    document.section("Versions", versions.collect());
    let events = view.events.iter().map(|EventView { time, reason, message, .. }| {
        (time.map_or_else(|| "Undated".to_owned(), moment), format!("{reason}: {message}"))
    });
    document.section("Events", events.collect());
    history(&mut document, &view.incidents, view.at);
    document.finish()
}

pub(super) fn write_gone(view: &Gone) -> String {
    let mut document = Markdown::default();
    document.block(format!("## {} is gone", inline(view.name)));
    let context = [("Namespace", view.namespace.to_owned()), ("As of", moment(view.at))];
    document.facts(words::facts_of_gone(view).into_iter().chain(context));
    view.diagnoses.iter().for_each(|it| diagnosis(&mut document, it));
    history(&mut document, view.incidents, view.at);
    document.finish()
}

fn moment(time: Timestamp) -> String {
    time.strftime("%F %R UTC").to_string()
}

fn diagnosis(document: &mut Markdown, diagnosis: &Diagnosis) {
    document.block(format!("### {}", diagnosis.cause));
    document.facts([
        ("Problem", diagnosis.summary.clone()),
        ("Field", diagnosis.field.clone().unwrap_or_default()),
        ("Owner", responsibility(diagnosis.owner, diagnosis.retry)),
        ("Team", diagnosis.team.clone().unwrap_or_default()),
        ("Fix", diagnosis.remedy.clone()),
        ("Docs", diagnosis.docs.clone()),
    ]);
    if !diagnosis.evidence.is_empty() {
        document.code_block("text", &redact(&diagnosis.evidence));
    }
}

fn steps(document: &mut Markdown, steps: &[StepView]) {
    if steps.is_empty() {
        return;
    }
    let rows = steps.iter().map(|StepView { name, state, seconds, cause }| {
        let took = seconds.map(|it| age(SignedDuration::from_secs(it))).unwrap_or_default();
        let cause = cause.map(|cause| format!(": **{cause}**")).unwrap_or_default();
        format!("\n| {name} | {state}{cause} | {took} |")
    });
    document.block("### Steps".to_owned());
    document.block(format!("| Step | State | Time |\n|---|---|--:|{}", String::from_iter(rows)));
}

fn history(document: &mut Markdown, incidents: &[Incident], at: Timestamp) {
    let item = |incident: &Incident| {
        let (spec, cause, lasted) = (&incident.spec, incident.cause(), lasted(incident, at));
        let course = format!("{}, {lasted}, {}", spec.operation, spec.outcome);
        (moment(incident.since()), format!("{cause} ({course}): {}", spec.diagnosis.summary))
    };
    document.section("History", incidents.iter().map(item).collect());
}
