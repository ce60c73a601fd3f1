//! Versions of Kubernetes and of images, which may be partial.

use crate::findings::{Findings, quote};

/// A version such as `1.30`, `1592.4.0` or `15.5.0-gen2`.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) struct Version<'a> {
    numbers: [u64; 3],
    given: usize,
    suffix: &'a str,
}

impl<'a> Version<'a> {
    pub(crate) fn parse(text: &'a str) -> Option<Self> {
        let (digits, suffix) = text.split_at(text.find(['-', '+']).unwrap_or(text.len()));
        let mut version = Self { numbers: [0; 3], given: 0, suffix };
        for part in digits.split('.') {
            *version.numbers.get_mut(version.given)? = part.parse().ok()?;
            version.given += 1;
        }
        Some(version)
    }

    pub(crate) fn is_partial(self) -> bool {
        self.given < 3
    }

    pub(crate) fn is_before(self, other: Self) -> bool {
        self.numbers < other.numbers
    }

    pub(crate) fn differs_only_in_suffix(self, other: Self) -> bool {
        self.numbers == other.numbers && self.suffix != other.suffix
    }

    /// Major and minor; nothing where only the major version is given.
    pub(crate) fn minor(self) -> Option<(u64, u64)> {
        (self.given >= 2).then_some((self.numbers[0], self.numbers[1]))
    }

    /// Whether `other` is what this version asks for: `1.30` admits `1.30.6`.
    pub(crate) fn admits(self, other: Self) -> bool {
        self.numbers[..self.given] == other.numbers[..self.given]
            && (self.is_partial() || self.suffix == other.suffix)
    }
}

/// The major and minor version of `text`.
pub(crate) fn minor_of(text: Option<&str>) -> Option<(u64, u64)> {
    Version::parse(text?)?.minor()
}

/// How a wanted version relates to the one that runs.
#[derive(Debug, Eq, PartialEq)]
enum Relation {
    /// Sending it again would have Gardener resolve it anew, and perhaps upgrade.
    Satisfied,
    /// Maintenance has gone past it.
    Older,
    Differs,
}

fn relation(wanted: &str, live: Option<&str>) -> Relation {
    match Version::parse(wanted).zip(live.and_then(Version::parse)) {
        Some((wanted, live)) if wanted.admits(live) => Relation::Satisfied,
        Some((wanted, live)) if wanted.is_before(live) => Relation::Older,
        _ => Relation::Differs,
    }
}

/// The version to write for `field`: the wanted one, unless the live one has reached it.
pub(crate) fn never_lower<'a>(
    wanted: &'a str,
    live: Option<&'a str>,
    field: &str,
    findings: &mut Findings,
) -> &'a str {
    match (relation(wanted, live), live) {
        (Relation::Satisfied, Some(live)) => live,
        (Relation::Older, Some(live)) => {
            let (asked, kept) = (quote(wanted), quote(live));
            findings.warn(
                field,
                format!("A version is never lowered, so {kept} stays instead of {asked}."),
            );
            live
        }
        _ => wanted,
    }
}

#[cfg(test)]
mod tests {
    use super::Relation::*;
    use super::*;

    #[test]
    fn a_version_is_sent_only_when_it_is_ahead() {
        let cases = [
            ("1.33", "1.33.4", Satisfied),
            ("1", "1.33.4", Satisfied),
            ("1.33.2", "1.33.10", Older),
            ("1.9", "1.33.4", Older),
            ("1.33.5", "1.33.4", Differs),
            ("1.34", "1.33.4", Differs),
            ("15.5.0-gen2", "15.5.0", Differs),
            ("latest", "1.33.4", Differs),
            ("1.2.3.4", "1.33.4", Differs),
        ];
        for (wanted, live, expected) in cases {
            assert_eq!(relation(wanted, Some(live)), expected, "{wanted} over {live}");
        }
    }
}
