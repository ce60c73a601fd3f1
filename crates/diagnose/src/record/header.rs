//! Reads what loggers put before a message: klog, logfmt, JSON and the like, behind any prefix.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::level::Level;
use crate::text::{Expression, ascii, decode, plain_text};

/// A header that starts later than this is part of a message.
const MAX_PREFIX: usize = 200;
const MAX_PREFIX_WORDS: usize = 12;

/// The level of a line that starts a log record. `None` for any other line.
pub(super) fn log_level(line: &[u8]) -> Option<Level> {
    let start = &line[..line.len().min(MAX_PREFIX)];
    if memchr::memchr(0x1b, start).is_some() {
        return log_level(plain_text(&decode(start)).as_bytes());
    }
    stated_level(line).or_else(|| starts_with_time(line).then_some(Level::Unstated))
}

/// Walks along times, hosts, units and pod names until it meets a level, or prose.
fn stated_level(line: &[u8]) -> Option<Level> {
    let (mut rest, mut plain_words, mut is_timed) = (line, 0, false);
    for _ in 0..MAX_PREFIX_WORDS {
        if rest.is_empty() || line.len() - rest.len() > MAX_PREFIX {
            break;
        }
        if rest.starts_with(b"{\"") {
            return json_level(rest);
        }
        if is_klog(rest) {
            return Level::lettered(rest[0]);
        }
        let length = memchr::memchr2(b' ', b'\t', rest).unwrap_or(rest.len());
        let (word, after) = (&rest[..length], rest[length..].trim_ascii_start());
        if let Some(level) = word_level(word, after, is_timed) {
            return Some(level);
        }
        is_timed = is_timed || word.windows(5).any(|part| has_shape(part, "9:99:"));
        plain_words += usize::from(word.iter().all(u8::is_ascii_alphabetic));
        // A weekday, a month, a time zone and a host are the most that a prefix has.
        if plain_words > if is_timed { 3 } else { 2 } {
            break;
        }
        rest = after;
    }
    None
}

fn word_level(word: &[u8], after: &[u8], is_timed: bool) -> Option<Level> {
    if let Some(value) = word.strip_prefix(b"level=").or_else(|| word.strip_prefix(b"lvl=")) {
        return Level::named(letters(value.strip_prefix(b"\"").unwrap_or(value)));
    }
    match word {
        [letter] if after.starts_with(b"| ") => Level::lettered(*letter),
        // `[WARNING Swap]` stops nothing, and so is no part of the errors that kubeadm lists next.
        b"[WARNING" => Some(Level::Warning),
        [b'[', 0xe2, 0x84, 0xb9, ..] | [b'[', 0xe2, 0x9c, 0x94, ..] => Some(Level::Info), // ℹ ✔
        [b'[', 0xe2, 0x9c, 0x96, ..] => Some(Level::Error),                               // ✖
        _ => {
            let name = letters(word);
            let is_whole = matches!(word.get(name.len()), None | Some(b':' | b'['));
            let is_capitals = name.iter().all(u8::is_ascii_uppercase);
            // In lower case it is a level only as a column, as zap writes it.
            let is_column = is_timed && name == word && word.first().is_some_and(|it| *it >= b'a');
            let bare = (is_whole && (is_capitals || is_column)).then(|| Level::named(name));
            bare.flatten().or_else(|| bracketed_level(word))
        }
    }
}

/// `[error]`, `[INFO][42]` or `util.py[WARNING]:`.
fn bracketed_level(word: &[u8]) -> Option<Level> {
    let inside = &word[word.iter().position(|&byte| byte == b'[')? + 1..];
    let name = letters(inside);
    inside[name.len()..].starts_with(b"]").then(|| Level::named(name))?
}

fn json_level(object: &[u8]) -> Option<Level> {
    static KEYS: LazyLock<[Finder; 3]> =
        LazyLock::new(|| ["level\":", "\"severity\":", "{\"log\":"].map(Finder::new));
    let [level, severity, wrapped_line] = KEYS.each_ref().map(|key| {
        move || {
            let value = &object[key.find(object)? + key.needle().len()..];
            value.trim_ascii_start().strip_prefix(b"\"")
        }
    });
    if let Some(name) = level().or_else(severity) {
        return Level::named(letters(name));
    }
    let line = wrapped_line()?;
    Some(if is_klog(line) { Level::lettered(line[0])? } else { Level::Unstated })
}

fn letters(text: &[u8]) -> &[u8] {
    &text[..text.iter().take_while(|byte| byte.is_ascii_alphabetic()).count()]
}

fn is_klog(text: &[u8]) -> bool {
    has_shape(text, "a9999 99:99:")
}

fn starts_with_time(line: &[u8]) -> bool {
    const TIMES: [&str; 9] = [
        "9999-99-99T99:",
        "9999-99-99 99:",
        "9999/99/99 99:",
        "aaa 99 99:99:",
        "aaa  9 99:99:",
        "aaa 9 99:99:",
        "99:99:99",
        "time=\"9",
        "ts=9",
    ];
    let stamp = line.strip_prefix(b"[").unwrap_or(line);
    TIMES.iter().any(|shape| has_shape(stamp, shape))
        || (stamp.len() < line.len() && is_uptime(stamp.trim_ascii_start()))
}

/// The kernel's `[  12.345678]`.
fn is_uptime(stamp: &[u8]) -> bool {
    let seconds = stamp.iter().take_while(|byte| byte.is_ascii_digit()).count();
    seconds > 0 && has_shape(&stamp[seconds..], ".999999]")
}

/// In a shape, `9` stands for a digit and `a` for a letter.
fn has_shape(text: &[u8], shape: &str) -> bool {
    let fits = |(wanted, byte): (u8, &u8)| match wanted {
        b'9' => byte.is_ascii_digit(),
        b'a' => byte.is_ascii_alphabetic(),
        _ => wanted == *byte,
    };
    text.len() >= shape.len() && shape.bytes().zip(text).all(fits)
}

/// When a record was written. Few headers give the year, so none is kept.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Time {
    /// Counted as if every month had 31 days, which keeps the order.
    day: Option<i64>,
    second: i64,
}

impl Time {
    pub(crate) fn of(record: &[u8]) -> Option<Self> {
        let start = &record[..record.len().min(MAX_PREFIX)];
        let hours = memchr::memchr_iter(b':', start).filter_map(|colon| colon.checked_sub(2));
        let at = hours.into_iter().find(|&at| has_shape(&start[at..], "99:99:99"))?;
        let number = |at: usize| i64::from((start[at] - b'0') * 10 + start[at + 1] - b'0');
        let date = |shape: &str, month: usize, day: usize| {
            let from = at.checked_sub(shape.len() + 1)?;
            has_shape(&start[from..], shape).then(|| number(from + month) * 31 + number(from + day))
        };
        let day = date("-99-99", 1, 4).or(date("/99/99", 1, 4)).or(date("a9999", 1, 3));
        Some(Self { day, second: (number(at) * 60 + number(at + 3)) * 60 + number(at + 6) })
    }

    pub(crate) fn seconds_since(self, earlier: Self) -> i64 {
        let days = self.day.zip(earlier.day).map_or(0, |(day, earlier)| day - earlier);
        days * 24 * 3600 + self.second - earlier.second
    }
}

/// Where a normalised record names the program, pod or controller that wrote it.
pub(crate) fn component(record: &str) -> Option<Range<usize>> {
    static NAMED: Expression = LazyLock::new(|| {
        ascii(
            r#"(?x)
              ^[^\[\n]{0,80}?([A-Za-z][\w.@-]*)\[\d+\]:       # journald
            | ^\[(?:pod/)?([a-z][\w.-]*)/[\w.-]+\]            # kubectl logs --prefix
            | \b(?:component|controller|logger)"?[=:]"?([A-Za-z][\w./-]*)"#,
        )
    });
    Some(NAMED.captures(record.as_bytes())?.iter().skip(1).flatten().next()?.range())
}

/// The process id in a klog header.
pub(crate) fn process(record: &str) -> Option<&str> {
    static ID: Expression = LazyLock::new(|| ascii(r"\b[IWEF]\d{4} [\d:.]+ (\d+) "));
    record.get(ID.captures(record.as_bytes())?.get(1)?.range())
}

/// Where the header of a normalised log record ends.
pub(crate) fn message_start(record: &str) -> usize {
    static HEADER: Expression = LazyLock::new(|| {
        ascii(
            r#"(?x) ^(?:
                .{0,200}?\b[IWEF]\d{4}\s[\d:.]+\s(?:\d+\s)?\S+\]\s
              | .{0,200}?\blevel=\w+\s
              | .{0,80}?\[\d+\]:\s
              | (?:\w{3}\s\d+\s|\[)?[\d/:.,TZ+\x20-]*\d:\d\d:\d\d[\d.,:TZ+-]*\]?\s )"#,
        )
    });
    HEADER.find(record.as_bytes()).map_or(0, |header| header.end())
}

#[cfg(test)]
mod tests {
    use Level::*;

    use super::*;

    #[test]
    fn a_level_is_found_behind_any_prefix() {
        let cases = [
            ("E0304 09:12:44.120033 1 a.go:1] x", Some(Error)),
            ("Mar  4 09:12:44 node kubelet[8]: W0304 09:12:44.1 8 a.go:1] x", Some(Warning)),
            ("[pod/web-0/app] 2026-03-04T09:12:44Z stderr F F0304 09:12:44.1 8 a] x", Some(Fatal)),
            (r#"time="2026-03-04T09:12:44Z" level=info msg="ERROR""#, Some(Info)),
            (r#"{"error":"x","level":"error"}"#, Some(Error)),
            (r#"{"log":"I0304 09:12:44.1 1 a.go:1] x\n"}"#, Some(Info)),
            ("2026-03-04T09:12:44Z\terror\tsetup\tx", Some(Error)),
            ("2026-03-04 09:12:44.1 C | etcdmain: x", Some(Fatal)),
            ("2026-03-04 09:12:44,1 - util.py[WARNING]: x", Some(Warning)),
            ("\u{1b}[31mERRO\u{1b}[0m[0012] x", Some(Error)),
            ("2026-03-04 09:12:44 [✖]  x", Some(Error)),
            ("Mar  4 09:12:44 node systemd[1]: Started x", Some(Unstated)),
            ("the server is in the ERROR state", None),
            ("severity: Info", None),
        ];
        for (line, expected) in cases {
            assert_eq!(log_level(line.as_bytes()), expected, "{line}");
        }
    }

    #[test]
    fn times_of_different_loggers_compare() {
        let time = |record: &str| Time::of(record.as_bytes()).unwrap();
        let klog = time("E0304 09:12:44.120033 1 a.go:1] x");
        assert_eq!(time(r#"{"ts":"2026-03-05T09:12:45Z"}"#).seconds_since(klog), 86_401);
        assert_eq!(time("Mar  4 09:11:44 node x").seconds_since(klog), -60);
    }
}
