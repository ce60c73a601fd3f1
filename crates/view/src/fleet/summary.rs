//! Counts a fleet, and finds the place that each cause is concentrated in.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;
use trellis_api::{Cause, Diagnosis, State, Timestamp};

use super::entry::Entry;
use super::filter::Filter;
use crate::expiry::{Expiring, expiry};
use crate::name::Name;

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
    /// By the control plane's version, the oldest first.
    pub versions: Vec<Row<'a>>,
    pub expiring: Vec<Expiring<'a>>,
    pub upkeep: Vec<Upkeep<'a>>,
}

/// Each Runtime is ready, pending, terminating or troubled: the last if it has a problem, whatever
/// its state.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Counts {
    pub total: usize,
    pub ready: usize,
    pub pending: usize,
    pub terminating: usize,
    pub troubled: usize,
    /// How many of the ready ones are hibernated.
    pub hibernated: usize,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Row<'a> {
    #[serde(flatten)]
    pub place: Place<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<&'a str>,
    /// The version's earliest expiry in any cloud profile.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Timestamp>,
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

/// The Runtimes with a failed maintenance, or with nodes that wait for a manual update.
#[derive(Serialize)]
pub struct Upkeep<'a> {
    pub cause: Cause,
    pub runtimes: Vec<Name<'a>>,
}

impl Counts {
    fn add(&mut self, entry: &Entry) {
        let (cause, state) = (entry.cause(), entry.state());
        self.total += 1;
        self.hibernated +=
            usize::from((cause, state) == (None, State::Ready) && entry.is_hibernated());
        *match (cause, state) {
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
    /// Sums up the Runtimes that `filter` admits. A problem's share is still that of its whole place.
    pub fn of(entries: impl IntoIterator<Item = &'a Entry>, filter: Filter) -> Self {
        let mut entries: Vec<_> = entries.into_iter().collect();
        let whole = count_by_place(&entries);
        entries.retain(|entry| filter.admits(entry));
        let counts = count_by_place(&entries);
        let rows = |is_wanted: fn(&Place) -> bool| {
            let wanted = counts.iter().filter(|(place, _)| is_wanted(place));
            wanted.map(|(&place, &counts)| Row { place, counts, ..Row::default() }).collect()
        };
        let versions = entries.iter().map(|entry| (entry.name(), entry.versions()));
        Self {
            counts: counts[&Place::default()],
            problems: problems(&entries, &whole),
            providers: rows(|place| place.provider.is_some() && place.region.is_none()),
            regions: rows(|place| place.region.is_some()),
            seeds: rows(|place| place.seed.is_some()),
            versions: count_by_version(&entries),
            expiring: Expiring::among(versions, filter.horizon()),
            upkeep: upkeep(&entries),
        }
    }
}

fn count_by_place<'a>(entries: &[&'a Entry]) -> BTreeMap<Place<'a>, Counts> {
    let mut counts = BTreeMap::from([(Place::default(), Counts::default())]);
    for entry in entries {
        for place in places(entry).into_iter().chain([Place::default()]) {
            counts.entry(place).or_default().add(entry);
        }
    }
    counts
}

fn count_by_version<'a>(entries: &[&'a Entry]) -> Vec<Row<'a>> {
    let mut rows = BTreeMap::<_, Row>::new();
    for entry in entries {
        let kubernetes = entry.kubernetes();
        let version = kubernetes.map_or("", |it| &it.version);
        let numbers: Vec<u32> = version.split('.').filter_map(|part| part.parse().ok()).collect();
        let row = rows.entry((numbers, version)).or_default();
        row.version = Some(version);
        row.expires_at = row.expires_at.into_iter().chain(kubernetes.and_then(expiry)).min();
        row.counts.add(entry);
    }
    rows.into_values().collect()
}

fn upkeep<'a>(entries: &[&'a Entry]) -> Vec<Upkeep<'a>> {
    let mut due = BTreeMap::<_, Vec<_>>::new();
    for entry in entries {
        // The list of expiring versions says more than that cause does.
        for cause in entry.upkeep().filter(|cause| *cause != Cause::VersionExpiring) {
            due.entry(cause).or_default().push(entry.name());
        }
    }
    due.into_iter().map(|(cause, runtimes)| Upkeep { cause, runtimes }).collect()
}

/// The largest first.
fn problems<'a>(entries: &[&'a Entry], counts: &BTreeMap<Place<'a>, Counts>) -> Vec<Problem<'a>> {
    let mut by_cause = BTreeMap::<_, Vec<_>>::new();
    for &entry in entries {
        if let Some(cause) = entry.cause() {
            by_cause.entry(cause).or_default().push(entry);
        }
    }
    let mut problems = Vec::new();
    for (cause, mut unplaced) in by_cause {
        while !unplaced.is_empty() {
            let place = best_place(&unplaced, counts).unwrap_or_default();
            let is_there =
                |entry: &mut &Entry| place == Place::default() || places(entry).contains(&place);
            let entries = unplaced.extract_if(.., is_there).collect();
            problems.push(Problem::new(cause, place, counts[&place].total, entries));
        }
    }
    problems.sort_by_key(|problem| Reverse(problem.affected));
    problems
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
        Self {
            cause,
            place,
            affected: entries.len(),
            total,
            since: entries.first().and_then(|first| first.troubled_since()),
            diagnosis: entries.first().and_then(|first| first.diagnosis()),
            runtimes: entries.iter().map(|entry| entry.name()).collect(),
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
        Summary::of(&entries, Filter::default()).problems.iter().map(line).collect()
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
