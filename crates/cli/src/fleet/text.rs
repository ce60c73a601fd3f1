//! A fleet's summary, for people.

use std::cmp::Reverse;

use trellis_api::{Component, Timestamp};
use trellis_view::fleet::{Counts, Orphan, Place, Problem, Row, Summary};
use trellis_view::{Expiring, Name};

use super::orphans;
use crate::output::{Colour, Mark, Page, age, count, escape, expires, responsibility, some_of};

const MAX_NAMED: usize = 3;
/// A table gives way to the problems' details until it has this many rows left.
const MIN_ROWS: usize = 3;

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Dimension {
    Provider,
    Region,
    Seed,
    Version,
}

pub(super) struct Text<'a> {
    pub(super) summary: &'a Summary<'a>,
    pub(super) orphans: &'a [Orphan],
    pub(super) by: Dimension,
    /// `Runtime`, `Cluster` or `Shoot`.
    pub(super) noun: &'static str,
    pub(super) now: Timestamp,
    /// What to say if there is no Runtime.
    pub(super) nothing: String,
    pub(super) with_namespaces: bool,
    /// Whether the reader asked for these Runtimes, and so wants every name.
    pub(super) names_all: bool,
    pub(super) next: Option<String>,
}

/// One finding: a headline, and labelled details.
struct Block {
    mark: Mark,
    headline: String,
    details: Vec<(String, String)>,
}

/// How much is shown.
#[derive(Clone, Copy)]
struct Extent {
    rows: usize,
    blocks: usize,
    /// How many of the blocks have their details.
    detailed: usize,
}

impl Extent {
    /// One step less, which gives up what matters least.
    fn smaller(self) -> Option<Self> {
        let Self { rows, blocks, detailed } = self;
        match self {
            _ if rows > MIN_ROWS => Some(Self { rows: rows - 1, ..self }),
            _ if detailed > 0 => Some(Self { detailed: detailed - 1, ..self }),
            _ if rows > 0 => Some(Self { rows: 0, ..self }),
            _ if blocks > 1 => Some(Self { blocks: blocks - 1, ..self }),
            _ => None,
        }
    }
}

impl Text<'_> {
    /// Writes as much as the page has room for.
    pub(super) fn write(&self, page: &mut Page) {
        let blocks = self.blocks();
        let all = Extent { rows: self.rows().len(), blocks: blocks.len(), detailed: blocks.len() };
        let start = page.clone();
        for extent in std::iter::successors(Some(all), |extent| extent.smaller()) {
            page.clone_from(&start);
            self.write_within(page, &blocks, extent);
            if page.fits() {
                return;
            }
        }
    }

    fn write_within(&self, page: &mut Page, blocks: &[Block], extent: Extent) {
        if self.summary.counts.total == 0 {
            page.paragraph("", &escape(&self.nothing));
        } else {
            page.line(totals(self.summary.counts, self.noun));
        }
        if extent.rows > 0 {
            page.gap();
            self.table(page, extent.rows);
        }
        for (index, block) in blocks.iter().take(extent.blocks).enumerate() {
            if index <= extent.detailed {
                page.gap();
            }
            page.paragraph(&format!("{} ", block.mark), &block.headline);
            for (label, text) in block.details.iter().filter(|_| index < extent.detailed) {
                page.field(label, text);
            }
        }
        more(page, blocks.len() - extent.blocks);
        orphans::write(page, self.orphans);
        if let Some(command) = &self.next {
            page.gap();
            page.next(command);
        }
    }

    fn rows(&self) -> &[Row<'_>] {
        match self.by {
            Dimension::Provider => &self.summary.providers,
            Dimension::Region => &self.summary.regions,
            Dimension::Seed => &self.summary.seeds,
            Dimension::Version => &self.summary.versions,
        }
    }

    /// If not all rows are shown, those with the most trouble are.
    fn table(&self, page: &mut Page, most: usize) {
        let mut shown: Vec<_> = self.rows().iter().collect();
        if most < shown.len() {
            shown.sort_by_key(|row| Reverse((row.counts.troubled, row.counts.total)));
            shown.truncate(most);
        }
        let (provider, place) = match self.by {
            Dimension::Provider => ("PROVIDER", ""),
            Dimension::Region => ("PROVIDER", "REGION"),
            Dimension::Seed => ("", "SEED"),
            Dimension::Version => ("", "VERSION"),
        };
        let asleep = if self.summary.counts.hibernated > 0 { "HIBERNATED" } else { "" };
        let expiry = if shown.iter().any(|row| row.expires_at.is_some()) { "EXPIRES" } else { "" };
        let headings = [
            provider,
            place,
            expiry,
            "TOTAL",
            "READY",
            asleep,
            "PENDING",
            "TERMINATING",
            "IN TROUBLE",
        ];
        let heading =
            |text: &str| if text.is_empty() { String::new() } else { Colour::Faint.paint(text) };
        let mut rows = vec![headings.map(heading)];
        rows.extend(shown.iter().map(|Row { place, version, expires_at, counts }| {
            let name = |name: Option<&str>| escape(name.map(or_none).unwrap_or_default());
            let number = |number: usize, column: usize| match (number, headings[column].len()) {
                (_, 0) => String::new(),
                (0, width) => Colour::Faint.paint(format!("{:>width$}", "-")),
                (_, width) if column + 1 == headings.len() => {
                    Colour::Bad.paint(format!("{number:>width$}"))
                }
                (_, width) => format!("{number:>width$}"),
            };
            [
                name(place.provider),
                name(place.region.or(place.seed).or(*version)),
                expires_at.map(|time| time.strftime("%F").to_string()).unwrap_or_default(),
                number(counts.total, 3),
                number(counts.ready, 4),
                number(counts.hibernated, 5),
                number(counts.pending, 6),
                number(counts.terminating, 7),
                number(counts.troubled, 8),
            ]
        }));
        page.grid(&rows);
        more(page, self.rows().len() - shown.len());
    }

    fn blocks(&self) -> Vec<Block> {
        let Summary { problems, expiring, upkeep, .. } = self.summary;
        let problems = problems.iter().map(|problem| self.problem(problem));
        let expiring =
            expiring.iter().map(|Expiring { component, version, expires_at, runtimes }| {
                let component =
                    if *component == Component::Kubernetes { "Kubernetes" } else { "Image" };
                self.notice(
                    &format!("{component} {version} {}", expires(*expires_at, self.now)),
                    runtimes,
                )
            });
        let upkeep = upkeep.iter().map(|due| self.notice(due.cause.as_str(), &due.runtimes));
        problems.chain(expiring).chain(upkeep).collect()
    }

    fn problem(&self, problem: &Problem) -> Block {
        let Problem { cause, place, affected, total, since, diagnosis, runtimes } = problem;
        let place = match *place {
            Place { region: Some(region), .. } => format!("in {}", or_none(region)),
            Place { seed: Some(seed), .. } => format!("on seed {seed}"),
            Place { provider: Some(provider), .. } => format!("on {}", or_none(provider)),
            _ => "across the fleet".to_owned(),
        };
        let lasted = since.map(|since| format!(", {}", age(self.now.duration_since(since))));
        let share = Colour::Strong.paint(format!("{affected} of {total} {place}"));
        let headline =
            format!("{share}: {}{}", Colour::Bad.paint(cause), lasted.unwrap_or_default());

        let mut details = Vec::new();
        if let Some(diagnosis) = diagnosis {
            let label = if *affected == 1 { "Problem" } else { "Example" };
            details.push((label.to_owned(), escape(&diagnosis.summary)));
            details.push(("Owner".to_owned(), responsibility(diagnosis.owner, diagnosis.retry)));
        }
        details.push(self.names(runtimes));
        Block { mark: Mark::Bad, headline, details }
    }

    fn notice(&self, what: &str, runtimes: &[Name]) -> Block {
        let affected = Colour::Strong.paint(count(runtimes.len(), self.noun));
        let headline = format!("{affected}: {}", Colour::Warning.paint(what));
        Block { mark: Mark::Due, headline, details: vec![self.names(runtimes)] }
    }

    /// With their label.
    fn names(&self, runtimes: &[Name]) -> (String, String) {
        let names = runtimes.iter().map(|Name { namespace, name }| match self.with_namespaces {
            true => format!("{namespace}/{name}"),
            false => (*name).to_owned(),
        });
        let most = if self.names_all { runtimes.len() } else { MAX_NAMED };
        (format!("{}s", self.noun), escape(&some_of(&names.collect::<Vec<_>>(), most)))
    }
}

fn totals(
    Counts { total, ready, pending, terminating, troubled, hibernated }: Counts,
    noun: &str,
) -> String {
    let asleep = if hibernated > 0 { format!(" ({hibernated} hibernated)") } else { String::new() };
    let parts = [
        (ready, &*format!("ready{asleep}"), Colour::Good),
        (pending, "pending", Colour::Warning),
        (terminating, "terminating", Colour::Warning),
        (troubled, "in trouble", Colour::Bad),
    ];
    let parts = parts.iter().filter(|(number, ..)| *number > 0);
    let parts: Vec<_> =
        parts.map(|(n, what, colour)| colour.paint(format!("{n} {what}"))).collect();
    format!("{}: {}", Colour::Strong.paint(count(total, noun)), parts.join(", "))
}

fn more(page: &mut Page, hidden: usize) {
    if hidden > 0 {
        page.line(Colour::Faint.paint(format!("… and {hidden} more")));
    }
}

fn or_none(name: &str) -> &str {
    if name.is_empty() { "<none>" } else { name }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use trellis_api::{Cause, Diagnosis};
    use trellis_view::fleet::{Entry, Filter};

    use super::*;

    /// Forty regions, of which the last nine have a problem each, on a screen of so many rows.
    fn on_screen(rows: usize) -> String {
        let entry = |index: usize| {
            let cause = index.checked_sub(31).and_then(|nth| Cause::all().nth(nth));
            let diagnoses = Vec::from_iter(cause.map(|it| Diagnosis::new(it, "rule", "Broken.")));
            let runtime = json!({
                "metadata": {"name": format!("c{index}")},
                "spec": {"shoot": {"region": format!("r{index:02}"), "provider": {"type": "aws"}}},
                "status": {"state": "Ready", "diagnoses": diagnoses},
            });
            serde_json::from_value(runtime).unwrap()
        };
        let entries: Vec<Entry> = (0..40).map(entry).collect();
        let text = Text {
            summary: &Summary::of(&entries, Filter::default()),
            orphans: &[],
            by: Dimension::Region,
            noun: "Runtime",
            now: Timestamp::UNIX_EPOCH,
            nothing: String::new(),
            with_namespaces: false,
            names_all: false,
            next: Some("explain".to_owned()),
        };
        let mut page = Page::new(80).on_screen(80, rows);
        text.write(&mut page);
        anstream::adapter::strip_str(page.as_str()).to_string()
    }

    #[test]
    fn a_small_screen_keeps_the_totals_the_problems_and_the_hint() {
        for (rows, problems, details) in [(99, 9, 9), (60, 9, 9), (24, 9, 1), (10, 4, 0)] {
            let shown = on_screen(rows);
            assert!(shown.lines().count() < rows, "{shown}");
            assert!(
                shown.starts_with("40 Runtimes") && shown.ends_with("Next: explain\n"),
                "{shown}"
            );
            assert_eq!(shown.contains("aws       r31"), rows > 10, "{shown}");
            assert_eq!(shown.contains("… and"), rows < 99, "{shown}");
            let found = (shown.matches('✗').count(), shown.matches("Broken.").count());
            assert_eq!(found, (problems, details), "{shown}");
        }
    }
}
