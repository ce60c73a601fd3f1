//! Faults and warnings, and the wording that they share.

use std::fmt::Display;

use trellis_api::{Cause, Diagnosis, Owner};

/// More than anyone reads, and few enough to bound the work for a huge manifest.
const MOST_FAULTS: usize = 100;

#[derive(Debug, Default)]
pub(crate) struct Findings {
    faults: Vec<Diagnosis>,
    warnings: Vec<String>,
}

impl Findings {
    pub(crate) fn refuse(&mut self, fault: Diagnosis) {
        if self.faults.len() < MOST_FAULTS {
            self.faults.push(fault);
        }
    }

    pub(crate) fn warn(&mut self, field: impl Display, sentence: impl Display) {
        self.warnings.push(format!("{field}: {sentence}"));
    }

    pub(crate) fn append(&mut self, other: Self) {
        other.faults.into_iter().for_each(|fault| self.refuse(fault));
        self.warnings.extend(other.warnings);
    }

    /// The warnings, if there is no fault.
    pub(crate) fn into_result(self) -> Result<Vec<String>, Vec<Diagnosis>> {
        if self.faults.is_empty() { Ok(self.warnings) } else { Err(self.faults) }
    }
}

/// A fault that the Runtime's author must mend.
pub(crate) fn fault(cause: Cause, rule: &str, summary: impl Into<String>) -> Diagnosis {
    Diagnosis::new(cause, rule, summary).needs_action_by(Owner::User)
}

pub(crate) fn invalid(rule: &str, summary: impl Into<String>) -> Diagnosis {
    fault(Cause::InvalidSpec, rule, summary)
}

/// A fault that whoever runs Trellis must mend.
pub(crate) fn misconfigured(rule: &str, summary: impl Into<String>) -> Diagnosis {
    Diagnosis::new(Cause::OperatorMisconfigured, rule, summary).needs_action_by(Owner::Platform)
}

/// Outside text cut to a length that fits in a sentence.
pub(crate) fn shorten(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Outside text in quotes: bounded, and with nothing that a terminal would act on.
pub(crate) fn quote(text: &str) -> String {
    format!("{:?}", shorten(text, 64))
}

/// `"a", "b" or "c"`, of at most eight.
pub(crate) fn alternatives(names: &[&str]) -> String {
    const MOST: usize = 8;
    let mut words: Vec<_> = names.iter().take(MOST).map(|name| quote(name)).collect();
    if names.len() > MOST {
        words.push(format!("one of {} more", names.len() - MOST));
    }
    match words.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => words.concat(),
    }
}

/// The remedy for a value that must be one of `names`.
pub(crate) fn use_one_of(names: &[&str]) -> String {
    match names {
        [] => "The cloud profile offers nothing that fits in its place.".to_owned(),
        _ => format!("Use {}.", alternatives(names)),
    }
}

/// The same, but only the name that was probably meant, if there is one.
pub(crate) fn suggest(given: &str, names: &[&str]) -> String {
    let given = shorten(given, 64).to_lowercase();
    let distance = |name: &str| match name.to_lowercase() {
        name if name == given => 0,
        name if given.len() >= 3 && name.starts_with(&given) => 1,
        name => strsim::damerau_levenshtein(&given, &name),
    };
    let nearest =
        names.iter().map(|name| (distance(name), name)).min_by_key(|(distance, _)| *distance);
    match nearest {
        Some((distance, name)) if distance <= given.len() / 3 => {
            format!("Did you mean {}?", quote(name))
        }
        _ => use_one_of(names),
    }
}

/// The fault of a value that is none of `allowed`.
pub(crate) fn not_among(
    rule: &str,
    what: &str,
    value: &str,
    allowed: &[&str],
) -> Option<Diagnosis> {
    (!allowed.contains(&value)).then(|| {
        invalid(rule, format!("The {what} {} is not known.", quote(value)))
            .with_remedy(suggest(value, allowed))
    })
}

pub(crate) fn immutable(what: &str, before: &str) -> Diagnosis {
    invalid("field-immutable", format!("The {what} of an existing cluster cannot be changed."))
        .with_remedy(format!("Set it back to {}, or create a new Runtime.", quote(before)))
}
