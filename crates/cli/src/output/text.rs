//! Colours, signs, and values as words.

use std::fmt::{self, Display, Write};

use anstyle::{AnsiColor, Style};
use trellis_api::{SignedDuration, Timestamp};
use trellis_view::{escape, is_unsafe};

/// What a piece of text means, and so its colour.
#[derive(Clone, Copy)]
pub(crate) enum Colour {
    Strong,
    Faint,
    Good,
    Bad,
    Warning,
    Command,
}

impl Colour {
    /// Escapes `text`, then colours it.
    pub(crate) fn paint(self, text: impl Display) -> String {
        let style = match self {
            Self::Strong => Style::new().bold(),
            Self::Faint => Style::new().dimmed(),
            Self::Good => AnsiColor::Green.on_default(),
            Self::Bad => AnsiColor::Red.on_default().bold(),
            Self::Warning => AnsiColor::Yellow.on_default(),
            Self::Command => AnsiColor::Cyan.on_default(),
        };
        format!("{style}{}{style:#}", escape(&text.to_string()))
    }
}

/// The sign in front of a step or a check. Each differs in shape as well as in colour.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Mark {
    Good,
    Bad,
    Busy,
    Due,
    Unknown,
    Idle,
}

impl Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&match self {
            Self::Good => Colour::Good.paint('✓'),
            Self::Bad => Colour::Bad.paint('✗'),
            Self::Busy => Colour::Warning.paint('●'),
            Self::Due => Colour::Warning.paint('!'),
            Self::Unknown => Colour::Warning.paint('?'),
            Self::Idle => Colour::Faint.paint('·'),
        })
    }
}

/// JSON leaves DEL, the C1 controls and the direction marks as they are.
pub(super) fn escape_json(json: &str) -> String {
    let mut safe = String::with_capacity(json.len());
    for c in json.chars() {
        if c != '\n' && is_unsafe(c) {
            let _ = write!(safe, "\\u{:04x}", u32::from(c));
        } else {
            safe.push(c);
        }
    }
    safe
}

/// A duration in at most two units: `45s`, `3m20s`, `14m`, `2h5m`, `12d`.
pub(crate) fn age(duration: SignedDuration) -> String {
    let seconds = duration.as_secs().max(0);
    let (minutes, hours, days) = (seconds / 60, seconds / 3600, seconds / 86_400);
    match (days, hours, minutes) {
        (_, _, 0) => format!("{seconds}s"),
        (_, _, ..10) if seconds % 60 != 0 => format!("{minutes}m{}s", seconds % 60),
        (_, 0, _) => format!("{minutes}m"),
        (_, ..10, _) if minutes % 60 != 0 => format!("{hours}h{}m", minutes % 60),
        (..2, _, _) => format!("{hours}h"),
        _ => format!("{days}d"),
    }
}

/// `expires in 12d (2027-01-31)`, or `expired 3d ago (…)`.
pub(crate) fn expires(time: Timestamp, now: Timestamp) -> String {
    let (left, date) = (time.duration_since(now), time.strftime("%F"));
    match left.is_positive() {
        true => format!("expires in {} ({date})", age(left)),
        false => format!("expired {} ago ({date})", age(-left)),
    }
}

/// `1 file`, `2 files`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first `most` names, and how many more there are: `a, b and 7 more`.
pub(crate) fn some_of(names: &[String], most: usize) -> String {
    match names.split_at_checked(most) {
        Some((shown, rest @ [_, _, ..])) => format!("{} and {} more", shown.join(", "), rest.len()),
        _ => names.join(", "),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escaped_json_keeps_its_value() {
        let text = "a\u{9b}\u{202e}\x7f\n";
        let json = escape_json(&serde_json::to_string(text).unwrap());
        assert!(!json.contains(is_unsafe), "{json}");
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
    }

    #[test]
    fn an_age_has_at_most_two_units() {
        let cases = [
            (-5, "0s"),
            (59, "59s"),
            (200, "3m20s"),
            (300, "5m"),
            (14 * 60 + 9, "14m"),
            (7500, "2h5m"),
            (47 * 3600 + 60, "47h"),
            (12 * 86_400, "12d"),
        ];
        for (seconds, expected) in cases {
            assert_eq!(age(SignedDuration::from_secs(seconds)), expected);
        }
    }
}
