//! Counts a fleet, and finds the place that each cause is concentrated in.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;
use trellis_api::{Cause, Diagnosis, State, Timestamp};

use super::entry::Entry;

/// Fewer Runtimes than this with one cause say nothing about their seed or provider.
const MIN_AFFECTED: usize = 3;

#[derive(Serialize)]
pub struct Summary<'a> {
    #[serde(flatten)]
    pub counts: Counts,
    pub problems: Vec<Problem<'a>>,
    pub providers: Vec<Row<'a>>,
    pub regions: Vec<Row<'a>>,
    pub seeds: Vec<Row<'a>>,
}

/// Each Runtime is in one of the four. One with a problem is there, whatever its state.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Counts {
    pub total: usize,
    pub ready: usize,
    pub pending: usize,
    pub terminating: usize,
    pub troubled: usize,
}

#[derive(Serialize)]
pub struct Row<'a> {
    #[serde(flatten)]
    pub place: Place<'a>,
    #[serde(flatten)]
    pub counts: Counts,
}

/// A region, a seed or a provider. With none of them, the whole fleet.
#[derive(Clone, Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub struct Place<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub region: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<&'a str>,
}

/// The Runtimes of one place that share a cause.
#[derive(Serialize)]
pub struct Problem<'a> {
    pub cause: Cause,
    #[serde(flatten)]
    pub place: Place<'a>,
    pub affected: usize,
    /// How many Runtimes the place has.
    pub total: usize,
    pub since: Option<Timestamp>,
    /// The diagnosis of the first of `runtimes`.
    pub diagnosis: Option<&'a Diagnosis>,
    /// The longest troubled first.
    pub runtimes: Vec<Name<'a>>,
}

#[derive(Serialize)]
pub struct Name<'a> {
    pub namespace: &'a str,
    pub name: &'a str,
}

impl Counts {
    fn add(&mut self, entry: &Entry) {
        self.total += 1;
        *match (entry.cause(), entry.state()) {
            (Some(_), _) | (_, State::Failed) => &mut self.troubled,
            (None, State::Ready) => &mut self.ready,
            (None, State::Pending) => &mut self.pending,
            (None, State::Terminating) => &mut self.terminating,
        } += 1;
    }
}

fn places(entry: &Entry) -> [Place<'_>; 3] {
    let provider = Place { provider: Some(entry.provider()), ..Place::default() };
    let region = Place { region: Some(entry.region()), ..provider };
    let seed = Place { seed: Some(entry.seed()), ..Place::default() };
    [region, provider, seed]
}

impl<'a> Summary<'a> {
    pub fn of(entries: impl IntoIterator<Item = &'a Entry>) -> Self {
        let mut counts = BTreeMap::from([(Place::default(), Counts::default())]);
        let mut by_cause = BTreeMap::<_, Vec<_>>::new();
        for entry in entries {
            for place in places(entry).into_iter().chain([Place::default()]) {
                counts.entry(place).or_default().add(entry);
            }
            if let Some(cause) = entry.cause() {
                by_cause.entry(cause).or_default().push(entry);
            }
        }

        let mut problems = Vec::new();
        for (cause, mut unplaced) in by_cause {
            while !unplaced.is_empty() {
                let place = best_place(&unplaced, &counts).unwrap_or_default();
                let is_there = |entry: &mut &Entry| {
                    place == Place::default() || places(entry).contains(&place)
                };
                let entries = unplaced.extract_if(.., is_there).collect();
                problems.push(Problem::new(cause, place, counts[&place].total, entries));
            }
        }
        problems.sort_by_key(|problem| Reverse(problem.affected));

        let rows = |is_wanted: fn(&Place) -> bool| {
            let wanted = counts.iter().filter(|(place, _)| is_wanted(place));
            wanted.map(|(&place, &counts)| Row { place, counts }).collect()
        };
        Self {
            counts: counts[&Place::default()],
            problems,
            providers: rows(|place| place.provider.is_some() && place.region.is_none()),
            regions: rows(|place| place.region.is_some()),
            seeds: rows(|place| place.seed.is_some()),
        }
    }
}

/// The place that best explains why `affected` share a cause: one where most Runtimes have it, or
/// else the region that most of them are in.
fn best_place<'a>(
    affected: &[&'a Entry],
    counts: &BTreeMap<Place<'a>, Counts>,
) -> Option<Place<'a>> {
    let mut hits = BTreeMap::<_, usize>::new();
    for place in affected.iter().flat_map(|entry| places(entry)) {
        *hits.entry(place).or_default() += 1;
    }
    // Having no seed yet follows from many causes, and explains none.
    hits.retain(|place, _| place.seed != Some(""));
    let candidates = hits.into_iter().filter_map(|(place, hits)| {
        let total = counts[&place].total;
        let mostly_hit = hits >= MIN_AFFECTED && 2 * hits >= total;
        let holds_most = place.region.is_some() && 2 * hits > affected.len();
        // In tenths, so that a region hit to 97% is not split into its seeds hit to 100%.
        let share = (10 * hits / total).min(9);
        let rank = (mostly_hit, share, hits, place.region.is_some(), place.seed.is_some());
        (mostly_hit || holds_most).then_some((rank, Reverse(place)))
    });
    candidates.max().map(|(_, Reverse(place))| place)
}

impl<'a> Problem<'a> {
    fn new(cause: Cause, place: Place<'a>, total: usize, mut entries: Vec<&'a Entry>) -> Self {
        entries.sort_by_cached_key(|entry| entry.troubled_since().unwrap_or(Timestamp::MAX));
        let name = |entry: &&'a Entry| Name {
            namespace: entry.metadata.namespace.as_deref().unwrap_or_default(),
            name: entry.metadata.name.as_deref().unwrap_or_default(),
        };
        Self {
            cause,
            place,
            affected: entries.len(),
            total,
            since: entries.first().and_then(|first| first.troubled_since()),
            diagnosis: entries.first().and_then(|first| first.diagnosis()),
            runtimes: entries.iter().map(name).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Per row: the region, the seed, how many Runtimes there are, and how many of them fail.
    fn problems(fleet: &[(&str, &str, usize, usize)]) -> Vec<String> {
        let failure = Diagnosis::new(Cause::CapacityUnavailable, "rule", "No capacity.");
        let mut entries = Vec::<Entry>::new();
        for &(region, seed, total, failing) in fleet {
            entries.extend((0..total).map(|index| {
                let diagnoses = Vec::from_iter((index < failing).then_some(&failure));
                let runtime = json!({
                    "metadata": {"name": format!("{seed}-{index}")},
                    "spec": {"shoot": {"region": region, "provider": {"type": "aws"}}},
                    "status": {"state": "Ready", "shoot": {"seed": seed}, "diagnoses": diagnoses},
                });
                serde_json::from_value(runtime).unwrap()
            }));
        }
        let line = |Problem { affected, total, place, .. }: &Problem| {
            let place = place.region.or(place.seed).or(place.provider).unwrap_or("all");
            format!("{affected}/{total} {place}")
        };
        Summary::of(&entries).problems.iter().map(line).collect()
    }

    #[test]
    fn a_cause_is_reported_for_the_place_that_explains_it() {
        let cases: [(&str, &[_], &[&str]); 8] = [
            ("nothing is wrong", &[("west", "a", 9, 0)], &[]),
            ("one bad manifest", &[("west", "a", 40, 1), ("east", "b", 9, 0)], &["1/40 west"]),
            ("scattered faults", &[("west", "a", 40, 2), ("east", "b", 40, 2)], &["4/80 all"]),
            (
                "a broken region with two seeds",
                &[("west", "a", 20, 20), ("west", "b", 20, 19), ("east", "c", 90, 0)],
                &["39/40 west"],
            ),
            (
                "a broken seed that serves two regions",
                &[
                    ("west", "a", 9, 9),
                    ("east", "a", 9, 9),
                    ("west", "b", 9, 0),
                    ("east", "c", 9, 0),
                ],
                &["18/18 a"],
            ),
            ("a broken provider", &[("west", "a", 9, 9), ("east", "b", 9, 9)], &["18/18 aws"]),
            (
                "two broken regions of three",
                &[("west", "a", 20, 20), ("east", "b", 10, 10), ("north", "c", 10, 0)],
                &["20/20 west", "10/10 east"],
            ),
            (
                "part of a region, and one elsewhere",
                &[("west", "a", 90, 20), ("east", "b", 90, 1)],
                &["20/90 west", "1/90 east"],
            ),
        ];
        for (situation, fleet, expected) in cases {
            assert_eq!(problems(fleet), expected, "{situation}");
        }
    }
}
