//! What `diagnose` prints.

use serde::Serialize;
use trellis_api::{CauseGroup, Diagnosis};
use trellis_diagnose::{Finding, Input, Report, sanitize};

use crate::output::{Colour, Mark, Page, count, escape};

/// Text output stops here. JSON and YAML hold every diagnosis.
const MAX_SHOWN: usize = 10;
/// Clouds keep only a few kilobytes of a VM extension's output.
const MAX_BRIEF_BYTES: usize = 1000;

#[derive(Serialize)]
pub(super) struct View<'a> {
    diagnoses: &'a [Finding],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unread: Vec<&'a Input>,
    #[serde(skip_serializing_if = "Option::is_none")]
    explanation: Option<Explanation<'a>>,
    #[serde(skip)]
    report: &'a Report,
}

#[derive(Serialize)]
struct Explanation<'a> {
    inputs: &'a [Input],
    /// Everything that matched, but for the leading diagnosis.
    others: Vec<Other<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Other<'a> {
    #[serde(flatten)]
    finding: &'a Finding,
    is_reported: bool,
    lost_because: &'a str,
}

impl<'a> View<'a> {
    pub(super) fn of(report: &'a Report, explain: bool) -> Self {
        let others = |findings: &'a [Finding], is_reported| {
            findings.iter().filter_map(move |finding| {
                Some(Other { finding, is_reported, lost_because: finding.lost_because.as_deref()? })
            })
        };
        let others = others(&report.findings, true).chain(others(&report.set_aside, false));
        let has_findings = |input: &Input| report.findings.iter().any(|it| it.file == input.file);
        Self {
            diagnoses: &report.findings,
            unread: report.inputs.iter().filter(|it| it.is_unread() && !has_findings(it)).collect(),
            explanation: explain
                .then(|| Explanation { inputs: &report.inputs, others: others.collect() }),
            report,
        }
    }

    /// An input that gave no diagnosis, and that was mostly not understood.
    pub(super) fn unread(&self) -> Option<&Input> {
        self.unread.first().copied()
    }

    pub(super) fn write(&self, page: &mut Page) {
        self.write_diagnoses(page);
        for Input { file, read_lines, unread_lines, .. } in &self.unread {
            let all = count(read_lines + unread_lines, "line");
            let text = format!("Unread: {unread_lines} of {all} in {file}.");
            page.gap();
            page.paragraph(&format!("{} ", Mark::Unknown), &escape(&text));
        }
        let set_aside = self.report.set_aside.len();
        match &self.explanation {
            Some(explanation) => explanation.write(page),
            None if self.diagnoses.is_empty() && set_aside > 0 => {
                let errors = count(set_aside, "error");
                page.line(
                    Colour::Faint
                        .paint(format!("Set aside as over or harmless: {errors}. See --explain.")),
                );
            }
            None => {}
        }
    }

    fn write_diagnoses(&self, page: &mut Page) {
        let Some((leading, rest)) = self.diagnoses.split_first() else {
            if self.report.inputs.iter().all(|it| it.read_lines + it.unread_lines == 0) {
                page.paragraph(&format!("{} ", Mark::Unknown), "There was nothing to read.");
            } else if self.unread.is_empty() {
                write_success(page, "No failure found.");
            }
            return;
        };
        page.diagnosis(&leading.diagnosis);
        page.field("Source", &place(leading));
        let (shown, left_out) = rest.split_at(rest.len().min(MAX_SHOWN - 1));
        for finding @ Finding { diagnosis, .. } in shown {
            page.gap();
            page.headline(diagnosis);
            page.field("Field", &escape(diagnosis.field.as_deref().unwrap_or_default()));
            if !matches!(diagnosis.cause.group(), CauseGroup::Symptom | CauseGroup::Fallback) {
                page.field("Evidence", &escape(&diagnosis.evidence));
                page.field("Fix", &escape(&diagnosis.remedy));
            }
            page.field("Source", &place(finding));
        }
        if !left_out.is_empty() {
            let more = count(left_out.len(), "more finding");
            page.gap();
            page.line(Colour::Faint.paint(format!("{more} left out: -o json has all.")));
        }
    }
}

impl Explanation<'_> {
    fn write(&self, page: &mut Page) {
        page.gap();
        for Input { file, systems, .. } in self.inputs.iter().filter(|it| !it.systems.is_empty()) {
            page.paragraph("", &escape(&format!("Systems in {file}: {}.", systems.join(", "))));
        }
        if self.others.is_empty() {
            return page.line("Nothing else matched.");
        }
        page.line(Colour::Strong.paint("What else matched"));
        for Other { finding, is_reported, lost_because } in &self.others {
            let Diagnosis { cause, rule, evidence, .. } = &finding.diagnosis;
            let outcome = if *is_reported { "Ranks lower" } else { "Set aside" };
            page.gap();
            page.paragraph(
                &format!("{} ", Mark::Idle),
                &escape(&format!("{cause}, by the rule {rule}")),
            );
            page.field("Evidence", &escape(evidence));
            page.field("Source", &place(finding));
            page.field("Why", &escape(&format!("{outcome}: {lost_because}.")));
        }
    }
}

/// `file:line`, as editors read it.
fn place(Finding { file, line, count, .. }: &Finding) -> String {
    let repeats = if *count > 1 { format!(" ({count} times)") } else { String::new() };
    escape(&format!("{file}:{line}{repeats}"))
}

pub(super) fn write_success(page: &mut Page, text: &str) {
    page.paragraph(&format!("{} ", Mark::Good), &escape(text));
}

/// The outcome of `--wait-for`.
#[derive(Serialize)]
pub(super) struct Brief<'a> {
    pub(super) diagnoses: &'a [Diagnosis],
}

impl Brief<'_> {
    /// The leading diagnosis and the time-out, as plain lines.
    pub(super) fn text(&self) -> String {
        let [leading, rest @ ..] = self.diagnoses else { return String::new() };
        let line = |text: String, max_bytes: usize| sanitize(&text, max_bytes - 1) + "\n";
        let headline =
            |it: &Diagnosis| line(format!("{}: {}", it.cause, it.summary), MAX_BRIEF_BYTES / 4);
        let mut lines =
            vec![headline(leading), line(format!("Fix: {}", leading.remedy), MAX_BRIEF_BYTES / 4)];
        lines.extend(rest.last().map(headline));
        if !leading.evidence.is_empty() {
            let room = MAX_BRIEF_BYTES - lines.concat().len();
            lines.insert(1, line(format!("Evidence: {}", leading.evidence), room));
        }
        lines.concat()
    }
}
