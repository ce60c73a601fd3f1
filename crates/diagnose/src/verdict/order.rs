//! Ranks what was seen by its level, its lateness and its repetition.

use std::cmp::Reverse;

use trellis_api::Cause;

use super::history;
use crate::causes;
use crate::rank::{is_advice, rank_by};
use crate::record::Level;
use crate::rule::Strength;
use crate::scan::{Scan, gives_no_reason};
use crate::sighting::{Handling, Moment, Sighting, Source};

/// What was last logged this long before another error has most likely nothing to do with it.
const OLD_AFTER_SECONDS: i64 = 20 * 60;
/// So many records of normal work after a warning show that its program got over it.
const CARRIED_ON: usize = 10;
const MAX_UNKNOWN: usize = 5;

pub(crate) struct Verdict {
    /// The leading one first, each of the others with why it does not lead.
    pub(crate) ranked: Vec<(Sighting, Option<String>)>,
    pub(crate) set_aside: Vec<Sighting>,
}

/// How much a sighting tells, the most first. Causes and symptoms are ranked within a tier.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
enum Tier {
    Cause,
    GuessedCause,
    CauseInWarning,
    Symptom,
    Hint,
    UnknownError,
    /// Counts only when there is nothing else.
    Stray,
    Advice,
}

pub(crate) fn weigh(mut scan: Scan) -> Verdict {
    let mut sightings = std::mem::take(&mut scan.sightings);
    for it in sightings.iter_mut().filter(|it| it.set_aside.is_none()) {
        it.set_aside = why_past(it, &scan);
    }
    // A very long line is read in pieces, of which only one may hold what the rules know.
    let known_lines: Vec<_> = sightings
        .iter()
        .filter(|it| !it.is_unknown() && it.set_aside.is_none())
        .map(|it| it.place)
        .collect();
    sightings.retain(|it| {
        it.source != Source::Unknown { is_distinct: false } || !known_lines.contains(&it.place)
    });
    let mut set_aside: Vec<_> = sightings.extract_if(.., |it| it.set_aside.is_some()).collect();

    let is_old: Vec<_> = sightings.iter().map(|it| is_old(it, &sightings)).collect();
    let mut tiered: Vec<_> =
        sightings.into_iter().zip(is_old).map(|(it, old)| (tier(&it, old), old, it)).collect();
    tiered.sort_by_cached_key(|(tier, is_old, it)| (*tier, *is_old, weight(it)));

    // Only what stands by itself drops another, so two rules cannot cancel each other.
    let standing = tiered.iter().filter(|(tier, _, it)| {
        *tier <= Tier::Symptom
            && !it.level.is_below_error()
            && it.yields_to.is_empty()
            && it.source != Source::Object
    });
    let errors: Vec<_> = standing.map(|(.., it)| it.diagnosis.cause).collect();
    let best = tiered.first().map(|(tier, ..)| *tier);
    let mut unknown_errors = 0;
    for (tier, is_old, it) in &mut tiered {
        unknown_errors += usize::from(it.is_unknown());
        it.set_aside = match it.yields_to.iter().find(|cause| errors.contains(cause)) {
            Some(cause) => Some(format!("it follows from {cause}")),
            None if *tier == Tier::Stray && best < Some(Tier::Stray) => {
                Some(why_stray(it, *is_old).into())
            }
            None if it.is_unknown() && unknown_errors > MAX_UNKNOWN => {
                Some("other unknown errors say more".into())
            }
            None => None,
        };
    }
    set_aside.extend(tiered.extract_if(.., |(.., it)| it.set_aside.is_some()).map(|(.., it)| it));

    let ranked = rank_by(tiered, |(tier, _, it)| (*tier, &it.diagnosis));
    let reasons: Vec<_> = ranked
        .iter()
        .enumerate()
        .map(|(place, it)| (place > 0).then(|| why_below(it, &ranked[0])))
        .collect();
    Verdict { ranked: ranked.into_iter().map(|(.., it)| it).zip(reasons).collect(), set_aside }
}

fn tier(it: &Sighting, is_old: bool) -> Tier {
    let cause = it.diagnosis.cause;
    let is_error = !it.level.is_below_error();
    let is_lone_background = it.handling == Handling::Background && !it.is_repeated();
    let is_generic = matches!(it.source, Source::Rule(Strength::Weak | Strength::LastResort));
    let is_faint =
        it.is_guess() || (it.source == Source::Rule(Strength::Weak) && it.level == Level::Info);
    match it.source {
        _ if is_advice(&it.diagnosis) => Tier::Advice,
        _ if it.handling == Handling::Overlooked => Tier::Stray,
        Source::Unknown { is_distinct: true } if is_error => Tier::Symptom,
        Source::Unknown { .. } if is_old || it.handling == Handling::Background => Tier::Stray,
        Source::Unknown { .. } if is_error || it.handling == Handling::GaveUp => Tier::UnknownError,
        Source::Unknown { .. } => Tier::Stray,
        _ if causes::is_root(cause) => match () {
            _ if is_old && (!is_error || is_lone_background || is_faint) => Tier::Stray,
            _ if is_lone_background || (is_faint && !is_error) => Tier::Hint,
            // Almost any sentence can be read as a complaint about a value.
            _ if is_faint && cause == Cause::InvalidSpec => Tier::Hint,
            _ if is_generic && it.handling == Handling::WillRetry => Tier::CauseInWarning,
            _ if is_faint => Tier::GuessedCause,
            _ if is_error => Tier::Cause,
            _ => Tier::CauseInWarning,
        },
        _ if is_old || is_lone_background => Tier::Stray,
        _ if is_error && !it.is_guess() => Tier::Symptom,
        _ if is_error => Tier::Hint,
        _ if cause == Cause::EndpointUnreachable && !it.is_repeated() => Tier::Stray,
        _ => Tier::Hint,
    }
}

/// Orders the sightings of one tier. Objects keep the order that their readers gave them.
fn weight(it: &Sighting) -> impl Ord + use<> {
    let strength = match it.source {
        Source::Object => return None,
        Source::Rule(strength) => strength,
        Source::Unknown { .. } if gives_no_reason(&it.diagnosis.evidence) => Strength::LastResort,
        Source::Unknown { .. } => Strength::Weak,
    };
    // Any connection fails now and then, which makes this the likeliest symptom to be unrelated.
    let is_connection = it.diagnosis.cause == Cause::EndpointUnreachable && !it.is_repeated();
    let gravity = (it.level == Level::Fatal, it.level > Level::Info, it.is_repeated());
    Some((strength, is_connection, Reverse(gravity), Reverse(it.last.position())))
}

/// Whether it is of a kind that turns up in any long log.
fn is_common(it: &Sighting) -> bool {
    it.is_unknown() || it.diagnosis.cause == Cause::EndpointUnreachable
}

fn is_old(it: &Sighting, all: &[Sighting]) -> bool {
    // Unknown errors are too common to put a known one in the past, unless that is as common.
    all.iter().any(|later| {
        !later.level.is_below_error()
            && later.handling < Handling::Background
            && (is_common(it) || !later.is_unknown())
            && later.last.seconds_since(&it.last).is_some_and(|gap| gap > OLD_AFTER_SECONDS)
    })
}

/// Why a sighting is over or never mattered, whatever else was seen.
fn why_past(it: &Sighting, scan: &Scan) -> Option<String> {
    if it.source == Source::Object {
        return None;
    }
    if it.handling == Handling::Tolerated {
        return Some("its program went on without, or healthy ones log it too".into());
    }
    if let Some(success) = history::success_after(it, &scan.successes) {
        return Some(format!("its success follows on line {}", success.at.line));
    }
    let Moment { input, routine_records, .. } = it.last;
    let went_on_for = scan.coverage[input].routine_records - routine_records;
    let has_passed = match it.handling {
        Handling::GaveUp => false,
        Handling::WillRetry if it.is_unknown() && !it.is_repeated() => went_on_for > 0,
        _ => went_on_for >= CARRIED_ON && (!it.is_repeated() || it.level == Level::Info),
    };
    (is_common(it) && it.level.is_below_error() && has_passed)
        .then(|| "it was logged below the error level, and normal work follows".into())
}

fn why_stray(it: &Sighting, is_old: bool) -> &'static str {
    match it.handling {
        _ if is_old => "it was last logged long before a later error",
        Handling::Overlooked => "its command went on, or can be run again",
        Handling::Background => "it is a passing error of a watch, a lease or a connection pool",
        _ => "it was logged below the error level",
    }
}

fn why_below(
    (tier, is_old, it): &(Tier, bool, Sighting),
    (top, _, leader): &(Tier, bool, Sighting),
) -> String {
    let (cause, leading) = (it.diagnosis.cause, leader.diagnosis.cause);
    let reason = match tier {
        _ if causes::explains(leading, cause) => return format!("{leading} can bring it about"),
        Tier::Advice => "it is advice",
        _ if it.is_unknown() && !leader.is_unknown() => "no rule knows it",
        _ if causes::is_root(leading) && !causes::is_root(cause) => "it is a symptom",
        _ if it.is_guess() && !leader.is_guess() => "its rule only guesses",
        _ if tier > top || *is_old => why_stray(it, *is_old),
        _ if causes::is_vague(cause) && !causes::is_vague(leading) => "it says less",
        _ if it.source != leader.source => "the leading one has firmer evidence",
        _ if leader.level == Level::Fatal && it.level < Level::Fatal => "the leading one was fatal",
        _ if leader.is_repeated() && !it.is_repeated() => "the leading one is repeated",
        _ if leader.last.position() > it.last.position() => "the leading one comes later",
        _ => "the leading one says as much, or lies deeper in the same error",
    };
    reason.into()
}
