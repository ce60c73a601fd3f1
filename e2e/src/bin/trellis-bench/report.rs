//! Figures beside their targets, as a table and as JSON.

use std::fmt;
use std::time::Duration;

use serde::Serialize;

use crate::harness::Harness;
use crate::usage;

/// What a scenario measured.
pub(crate) type Rows = anyhow::Result<Vec<Row>>;

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Target {
    Under(f64),
    AtMost(f64),
    AtLeast(f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
enum Verdict {
    Met,
    Missed,
    /// Within the target, which is set for a larger fleet.
    TooFew,
}

#[derive(Serialize)]
pub(crate) struct Row {
    scenario: String,
    measure: String,
    value: Option<f64>,
    unit: &'static str,
    target: Option<Target>,
    verdict: Verdict,
    /// What the value was worked out from.
    detail: String,
}

impl Row {
    pub(crate) fn new(measure: &str, value: f64, unit: &'static str, target: Target) -> Self {
        let met = match target {
            Target::Under(limit) => value < limit,
            Target::AtMost(limit) => value <= limit,
            Target::AtLeast(limit) => value >= limit,
        };
        Self {
            scenario: String::new(),
            measure: measure.to_owned(),
            value: Some(value),
            unit,
            target: Some(target),
            verdict: if met { Verdict::Met } else { Verdict::Missed },
            detail: String::new(),
        }
    }

    pub(crate) fn count(measure: &str, count: usize, at_most: u32) -> Self {
        Self::new(measure, count as f64, "", Target::AtMost(at_most.into()))
    }

    pub(crate) fn time(measure: &str, time: Duration, under_ms: u32) -> Self {
        Self::new(measure, time.as_secs_f64() * 1e3, " ms", Target::Under(under_ms.into()))
    }

    /// A scenario that did not get as far as a figure.
    pub(crate) fn failed(scenario: &str, error: &anyhow::Error) -> Self {
        Self {
            scenario: String::new(),
            measure: scenario.to_owned(),
            value: None,
            unit: "",
            target: None,
            verdict: Verdict::Missed,
            detail: format!("{error:#}"),
        }
    }

    pub(crate) fn detail(self, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..self }
    }

    /// A smaller fleet than the target was set for can miss it, but not meet it.
    pub(crate) fn set_for(mut self, size: usize, measured_at: usize) -> Self {
        if measured_at < size && self.verdict == Verdict::Met {
            self.verdict = Verdict::TooFew;
        }
        self
    }

    fn cells(&self) -> [String; 5] {
        let unit = self.unit;
        let measured = self.value.map_or("failed".to_owned(), |value| match value.abs() {
            size if size >= 100.0 || value.fract() == 0.0 => format!("{value:.0}{unit}"),
            size if size >= 10.0 => format!("{value:.1}{unit}"),
            _ => format!("{value:.2}{unit}"),
        });
        let target = self.target.map(|target| match target {
            Target::Under(limit) => format!("< {limit}{unit}"),
            Target::AtMost(limit) => format!("≤ {limit}{unit}"),
            Target::AtLeast(limit) => format!("≥ {limit}{unit}"),
        });
        let verdict = match self.verdict {
            Verdict::Met => "met",
            Verdict::Missed => "MISSED",
            Verdict::TooFew => "too few",
        };
        let (measure, detail) = (self.measure.clone(), self.detail.clone());
        [measure, measured, target.unwrap_or_default(), verdict.to_owned(), detail]
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Report {
    operator: String,
    machine: String,
    server: String,
    runtimes: usize,
    shoot_bytes: usize,
    runtime_bytes: usize,
    rows: Vec<Row>,
}

impl Report {
    pub(crate) fn new(harness: &Harness) -> Self {
        Self {
            operator: harness.operator.command_line(),
            machine: usage::machine(),
            server: harness.server_version.clone(),
            runtimes: harness.size,
            shoot_bytes: harness.template.shoot.len(),
            runtime_bytes: harness.template.runtime.len(),
            rows: Vec::new(),
        }
    }

    pub(crate) fn add(&mut self, scenario: &str, rows: Vec<Row>) {
        self.rows.extend(rows.into_iter().map(|row| Row { scenario: scenario.to_owned(), ..row }));
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { operator, machine, server, runtimes, shoot_bytes, runtime_bytes, rows } = self;
        writeln!(f, "{operator}\n{machine}; kube-apiserver {server}")?;
        writeln!(f, "{runtimes} Runtimes of {runtime_bytes} bytes, Shoots of {shoot_bytes}\n")?;
        let head = ["Measure", "Measured", "Target", "Verdict", "From"].map(String::from);
        let lines: Vec<_> = [head].into_iter().chain(rows.iter().map(Row::cells)).collect();
        let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max();
        let [a, b, c, d] = [0, 1, 2, 3].map(|column| width(column).unwrap_or_default());
        for [measure, measured, target, verdict, detail] in &lines {
            let line = format!("{measure:a$}  {measured:>b$}  {target:c$}  {verdict:d$}  {detail}");
            writeln!(f, "{}", line.trim_end())?;
        }
        Ok(())
    }
}

/// The smallest sample that `percent` of all do not exceed.
pub(crate) fn percentile(samples: &[Duration], percent: usize) -> Duration {
    let mut sorted = samples.to_vec();
    sorted.sort();
    let rank = (sorted.len() * percent).div_ceil(100);
    sorted.get(rank.saturating_sub(1)).copied().unwrap_or(Duration::MAX)
}

pub(crate) fn median(samples: &[Duration]) -> Duration {
    percentile(samples, 50)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_is_met_only_by_a_figure_within_it_at_its_size() {
        let cases = [
            ("on an inclusive limit", 5.0, Target::AtMost(5.0), 100, Verdict::Met),
            ("on an exclusive limit", 5.0, Target::Under(5.0), 100, Verdict::Missed),
            ("short of a minimum", 4.9, Target::AtLeast(5.0), 100, Verdict::Missed),
            ("no number", f64::NAN, Target::AtMost(5.0), 100, Verdict::Missed),
            ("within, on a small fleet", 1.0, Target::AtMost(5.0), 10, Verdict::TooFew),
            ("beyond, even on a small fleet", 9.0, Target::AtMost(5.0), 10, Verdict::Missed),
        ];
        for (situation, value, target, size, expected) in cases {
            let row = Row::new("", value, "", target).set_for(100, size);
            assert_eq!(row.verdict, expected, "{situation}");
        }
    }

    #[test]
    fn a_percentile_never_rounds_in_the_operators_favour() {
        let samples: Vec<_> = (1..=150).rev().map(Duration::from_secs).collect();
        assert_eq!(percentile(&samples, 99).as_secs(), 149);
        assert_eq!(percentile(&samples[147..], 99).as_secs(), 3);
        assert_eq!(percentile(&[], 99), Duration::MAX);
    }
}
