//! A text without its backslash, HTML and percent escapes, and the way back to the original.

use std::ops::Range;

/// How a character was written. A quote closes a string only if it is written like the first one.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Spelling {
    /// Each layer of JSON or Go quoting doubles them, and adds one.
    pub(super) backslashes: usize,
    /// As in `&quot;`, `%22` or `\u0022`.
    pub(super) is_encoded: bool,
}

pub(super) struct Unescaped {
    pub(super) bytes: Vec<u8>,
    /// For each escape: its index in `bytes`, its end in the original, and its spelling.
    escapes: Vec<(usize, usize, Spelling)>,
}

impl Unescaped {
    pub(super) fn new(text: &str) -> Self {
        let (mut bytes, mut escapes) = (Vec::with_capacity(text.len()), Vec::new());
        let mut rest = text.as_bytes();
        while let Some((byte, spelling, after)) = unescape(rest) {
            if rest.len() - after.len() > 1 {
                escapes.push((bytes.len(), text.len() - after.len(), spelling));
            }
            bytes.push(byte);
            rest = after;
        }
        Self { bytes, escapes }
    }

    pub(super) fn spelling(&self, at: usize) -> Spelling {
        let found = self.escapes.binary_search_by_key(&at, |&(index, ..)| index);
        found.map(|found| self.escapes[found].2).unwrap_or_default()
    }

    pub(super) fn is_escaped(&self, at: usize) -> bool {
        self.spelling(at) != Spelling::default()
    }

    /// The part of the original that `span` of `bytes` came from.
    pub(super) fn source(&self, span: Range<usize>) -> Range<usize> {
        let offset = |at: usize| {
            let before = &self.escapes[..self.escapes.partition_point(|&(index, ..)| index < at)];
            before.last().map_or(at, |&(index, end, _)| end + (at - index - 1))
        };
        offset(span.start)..offset(span.end)
    }
}

/// The first character, how it was written, and what follows it.
fn unescape(text: &[u8]) -> Option<(u8, Spelling, &[u8])> {
    let (mut backslashes, mut rest) = (0, text);
    while let Some((b'\\', _, after)) = decode(rest) {
        (backslashes, rest) = (backslashes + 1, after);
    }
    let spelt = |is_encoded| Spelling { backslashes, is_encoded };
    let encoded = Spelling { backslashes: 0, is_encoded: true };
    Some(match decode(rest) {
        first if backslashes == 0 => {
            first.map(|(byte, coded, after)| (byte, spelt(coded), after))?
        }
        Some((byte @ (b'"' | b'\'' | b'/'), coded, after)) => (byte, spelt(coded), after),
        Some((b'n', _, after)) => (b'\n', spelt(false), after),
        Some((b'r', _, after)) => (b'\r', spelt(false), after),
        Some((b't', _, after)) => (b' ', spelt(false), after),
        Some((b'u', _, [b'0', b'0', code @ ..])) | Some((b'x', _, code))
            if let Some((byte, after)) = hex(code) =>
        {
            (byte, encoded, after)
        }
        _ => (b'\\', Spelling::default(), rest),
    })
}

/// The first byte, whether it was encoded, and what follows it.
fn decode(text: &[u8]) -> Option<(u8, bool, &[u8])> {
    const NAMED: [(&str, u8); 13] = [
        ("&quot;", b'"'),
        ("&#34;", b'"'),
        ("&#x22;", b'"'),
        ("“", b'"'),
        ("”", b'"'),
        ("&apos;", b'\''),
        ("&#39;", b'\''),
        ("&#x27;", b'\''),
        ("‘", b'\''),
        ("’", b'\''),
        ("&lt;", b'<'),
        ("&gt;", b'>'),
        ("&amp;", b'&'),
    ];
    let (&first, after) = text.split_first()?;
    let named = |&(name, byte): &(&str, u8)| Some((byte, text.strip_prefix(name.as_bytes())?));
    let decoded = match first {
        b'%' => hex(after),
        b'&' | 0xe2 => NAMED.iter().find_map(named),
        _ => None,
    };
    Some(decoded.map_or((first, false, after), |(byte, after)| (byte, true, after)))
}

/// The ASCII character that two hexadecimal digits stand for, and what follows them.
fn hex(text: &[u8]) -> Option<(u8, &[u8])> {
    let (digits, after) = text.split_at_checked(2)?;
    let byte = u8::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?;
    byte.is_ascii().then_some((byte, after))
}
