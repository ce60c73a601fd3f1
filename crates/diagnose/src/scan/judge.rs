//! Decides what one record says when several rules match it.

use std::cmp::Reverse;
use std::ops::Range;

use trellis_api::{Cause, CauseGroup};

use super::reading::{Hit, Reading};
use super::tone::{calls_a_service, is_in_preflight_warning, is_in_task_name};
use crate::causes;
use crate::record::Level;
use crate::rule::{Captures, Strength};
use crate::scope::Scope;
use crate::text::{failure_word, own_identifier, statements};

/// A record's hits: those that stand, and why each of the others does not.
pub(super) struct Judgement<'a> {
    pub(super) standing: Vec<Hit<'a>>,
    pub(super) lost: Vec<(Hit<'a>, String)>,
    pub(super) statements: Vec<Range<usize>>,
}

impl<'a> Judgement<'a> {
    pub(super) fn of(reading: &Reading, hits: Vec<Hit<'a>>, level: Level, input: Scope) -> Self {
        let text = reading.lines().as_bytes();
        let statements = statements(reading.lines());
        let statement = |hit: &Hit| statements.partition_point(|it| it.end <= hit.span.start);
        let mut judged = Self { standing: hits, lost: Vec::new(), statements: statements.clone() };

        judged.drop_if(|hit| {
            // The start of a long log need not name every system that writes to it.
            let scope = hit.rule.scope;
            let is_foreign = !scope.admits(input) && !scope.admits(input.union(Scope::of(text)));
            is_foreign.then(|| format!("the rule is for {scope}, and the input is from {input}"))
        });
        judged.drop_if(|hit| {
            // Programs note in passing that something is absent or exists, and then deal with it.
            (hit.is_guess() && level == Level::Info)
                .then(|| "it is a guess, and the record reports normal work".into())
        });
        judged.drop_if(|hit| {
            let said = statements.get(statement(hit)).filter(|_| hit.is_guess() && !hit.is_own)?;
            own_identifier(&text[said.clone()])
                .map(|_| "it is a guess, and the error has an identifier that no rule knows".into())
        });
        judged.drop_if(|hit| {
            // In a long text, the word of trouble that a guess asks for may be about anything.
            let near = statement(hit).saturating_sub(1)..statements.len().min(statement(hit) + 2);
            let mut near = statements[near].iter().map(|part| &text[part.clone()]);
            let is_apart = hit.is_guess()
                && !hit.is_own
                && !hit.trigger.is_code
                && level == Level::Unstated
                && statements.len() > 4;
            (is_apart && near.all(|part| failure_word(part).is_none()))
                .then(|| "it is a guess, and no line near it reports a failure".into())
        });
        judged.drop_if(|hit| {
            (hit.is_guess() && !hit.is_own && is_in_task_name(text.get(..hit.span.start)?))
                .then(|| "it is a guess from the name of a task".into())
        });
        judged.drop_if(|hit| {
            // A tool that runs kubeadm quotes its warnings and its error in one record.
            let start = statements.get(statement(hit)).filter(|_| !hit.is_own)?.start;
            (!level.is_below_error() && is_in_preflight_warning(text.get(start..hit.span.start)?))
                .then(|| "it is in a preflight warning, which stops nothing".into())
        });
        judged.drop_if(|hit| {
            let is_generic = hit.rule.strength != Strength::Specific && !hit.is_own;
            let blames_cloud =
                matches!(hit.rule.cause.group(), CauseGroup::Account | CauseGroup::Cloud);
            let said = statements.get(statement(hit)).filter(|_| is_generic && blames_cloud)?;
            calls_a_service(&text[said.clone()])
                .then(|| "the answer is from a Service in a cluster, not from a cloud".into())
        });
        judged.drop_beaten("says what is invalid", |hit, other| {
            other.narrows(hit, statement(hit) == statement(other))
        });
        judged.drop_beaten("knows the same error better", |hit, other| {
            other.is_own >= hit.is_own && other.outweighs(hit, statement(hit) == statement(other))
        });
        judged.drop_beaten("explains it", |hit, other| other.explains(hit) && !hit.explains(other));
        judged
    }

    fn drop_if(&mut self, reason: impl Fn(&Hit) -> Option<String>) {
        for hit in std::mem::take(&mut self.standing) {
            match reason(&hit) {
                Some(reason) => self.lost.push((hit, reason)),
                None => self.standing.push(hit),
            }
        }
    }

    /// Drops the hits that a hit of another rule beats.
    fn drop_beaten(&mut self, how: &str, is_beaten: impl Fn(&Hit, &Hit) -> bool) {
        let all = self.standing.clone();
        self.drop_if(|hit| {
            let mut others = all.iter().filter(|other| other.candidate.rule != hit.candidate.rule);
            let winner = others.find(|other| is_beaten(hit, other))?;
            Some(format!("{} {how}", winner.rule.id))
        });
    }
}

impl Hit<'_> {
    fn is_guess(&self) -> bool {
        self.rule.strength == Strength::LastResort
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.span.start < other.span.end && other.span.start < self.span.end
    }

    /// A refusal is "invalid" whatever is wrong, so any cause that says what is wrong tells more.
    fn narrows(&self, invalid: &Self, in_one_statement: bool) -> bool {
        invalid.rule.cause == Cause::InvalidSpec
            && !invalid.is_own
            && self.rule.cause != Cause::InvalidSpec
            && causes::is_about_the_request(self.rule.cause)
            && match invalid.rule.strength {
                Strength::Specific => {
                    in_one_statement && !self.is_guess() && !self.overlaps(invalid)
                }
                _ => !(self.is_guess() && self.trigger.is_code),
            }
    }

    fn outweighs(&self, other: &Self, in_one_statement: bool) -> bool {
        let (outer, inner, cause) = (&self.span, &other.span, self.rule.cause);
        let covers = outer.start <= inner.start && inner.end <= outer.end && inner != outer;
        let names_a_cause = self.rule.strength == Strength::Specific && causes::is_root(cause);
        match other.rule.strength {
            Strength::Specific => names_a_cause && covers,
            Strength::Weak => names_a_cause,
            Strength::LastResort if self.is_guess() => false,
            Strength::LastResort if self.overlaps(other) || causes::is_root(cause) => true,
            // A symptom tells more than a guess, unless it only wraps it, or stands apart from it.
            Strength::LastResort => {
                let is_loose = other.trigger.is_code
                    || !causes::is_root(other.rule.cause)
                    || other.rule.cause == Cause::InvalidSpec;
                !causes::is_vague(cause)
                    && (is_loose || (in_one_statement && outer.start > inner.start))
            }
        }
    }

    fn explains(&self, other: &Self) -> bool {
        self.rule.cause != other.rule.cause && self.rule.explains.contains(&other.rule.cause)
    }
}

/// For each cause, the hits of the rule that tells the most about it. The innermost cause is first.
pub(super) fn most_telling<'a>(
    reading: &Reading,
    hits: Vec<Hit<'a>>,
) -> Vec<(Hit<'a>, Captures<'a>)> {
    let capture = |hit: Hit<'a>| {
        let captures = hit.rule.captures(hit.trigger, reading.flat(), hit.span.start);
        (hit, captures)
    };
    let mut hits: Vec<_> = hits.into_iter().map(capture).collect();
    hits.sort_by_key(|(hit, captures)| {
        let specifics = Reverse(hit.rule.specifics(captures));
        (
            hit.rule.cause,
            !hit.is_own,
            hit.rule.strength,
            specifics,
            hit.candidate.rule,
            hit.span.start,
        )
    });

    let mut causes = Vec::new();
    let mut hits = hits.into_iter().peekable();
    while let Some(best) = hits.next() {
        let (cause, rule) = (best.0.rule.cause, best.0.candidate.rule);
        let mut innermost = best.0.span.end;
        let mut kept = vec![best];
        while let Some((hit, captures)) = hits.next_if(|(hit, _)| hit.rule.cause == cause) {
            innermost = innermost.max(hit.span.end);
            if hit.candidate.rule == rule
                && kept.iter().all(|it| differs(reading, &it.1, &captures))
            {
                kept.push((hit, captures));
            }
        }
        causes.push((innermost, kept));
    }
    causes.sort_by_key(|(innermost, kept)| (!kept[0].0.is_own, Reverse(*innermost)));
    causes.into_iter().flat_map(|(_, kept)| kept).collect()
}

/// Whether two matches are about different things, and not an error's code and its prose.
fn differs(reading: &Reading, one: &Captures, other: &Captures) -> bool {
    let value = |captures: &Captures, name: &str| {
        let (_, span) = captures.iter().find(|(it, _)| *it == name)?;
        reading.flat().as_bytes().get(span.clone())
    };
    let mut names = one.iter().map(|(name, _)| *name).filter(|name| *name != "code");
    names.any(|name| value(other, name).is_some_and(|theirs| Some(theirs) != value(one, name)))
}
