//! Undoes what logs, terminals, YAML, JSON and word processors do to a text.

use std::borrow::Cow;

const ESCAPE: char = '\u{1b}';

/// Reads UTF-8, and stray bytes as the Windows-1252 punctuation that they most likely are.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.into();
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|&byte| match byte {
            0x85 => '…',
            0x91 | 0x92 => '\'',
            0x93 | 0x94 => '"',
            0x96 | 0x97 => '-',
            0xa0.. => char::from(byte),
            _ => char::REPLACEMENT_CHARACTER,
        }));
    }
    text.into()
}

/// The text with escapes, colours and typography undone. Each run of white space becomes one
/// character: `\n` if it held a line break, else a space. In the result some credentials can no
/// longer be found, so it is only for searching.
pub(crate) fn plain_text(text: &str) -> String {
    crate::work::count(text.len());
    let mut out = String::with_capacity(text.len());
    let mut gap = None;
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let is_plain = |byte: &u8| byte.is_ascii_graphic() && !matches!(byte, b'\\' | b'&' | b'>');
        let plain = rest.bytes().take_while(is_plain).count();
        if plain > 0 {
            out.extend(gap.take().filter(|_| !out.is_empty()));
            out.push_str(&rest[..plain]);
            rest = &rest[plain..];
            continue;
        }
        let after = &rest[first.len_utf8()..];
        let (meant, after) = match first {
            '\\' => unescape(after),
            '&' => entity(after),
            // A quotation in a mail or in Markdown.
            '>' if (gap == Some('\n') || out.is_empty()) && after.starts_with(' ') => (' ', after),
            _ => (first, after),
        };
        rest = if meant == ESCAPE { skip_terminal_code(after) } else { after };
        match meant {
            '\n' | '\r' | '\u{2028}' => gap = Some('\n'),
            '\u{2500}'..='\u{257f}' => gap = gap.or(Some(' ')),
            _ if meant.is_whitespace() => gap = gap.or(Some(' ')),
            _ if is_invisible(meant) => {}
            _ => {
                out.extend(gap.take().filter(|_| !out.is_empty()));
                out.push(plain_punctuation(meant));
            }
        }
    }
    out
}

/// Control characters, and those that hide or reorder text in a terminal.
pub(super) fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{ad}' | '\u{61c}' | '\u{feff}')
        || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
}

/// What follows a colour code or a title, given what follows its escape character.
pub(super) fn skip_terminal_code(text: &str) -> &str {
    let end = match text.as_bytes() {
        [b'[', code @ ..] => {
            let arguments = code.iter().take_while(|byte| (0x30..0x40).contains(*byte)).count();
            code.get(arguments).filter(|last| last.is_ascii_alphabetic()).map(|_| arguments + 2)
        }
        [b']', code @ ..] => code.iter().take(256).position(|&byte| byte == 7).map(|at| at + 2),
        _ => None,
    };
    &text[end.unwrap_or(0)..]
}

fn plain_punctuation(c: char) -> char {
    match c {
        '“' | '”' | '„' | '«' | '»' => '"',
        '‘' | '’' | '‚' => '\'',
        '\u{2010}'..='\u{2013}' | '\u{2212}' => '-',
        _ => c,
    }
}

/// The character that an escape stands for, and what follows it. Each further layer of
/// escaping only adds backslashes, so any number of them count as one.
fn unescape(text: &str) -> (char, &str) {
    const NOTHING: char = '\0';
    let text = text.trim_start_matches('\\');
    let coded = |digits: usize| {
        let code = u32::from_str_radix(text.get(1..=digits)?, 16).ok()?;
        Some((char::from_u32(code)?, &text[1 + digits..]))
    };
    let meant = match text.as_bytes() {
        [b'n' | b'r', ..] => Some(('\n', &text[1..])),
        [b't' | b' ', ..] => Some((' ', &text[1..])),
        [b'"' | b'\'' | b'/', ..] => Some((NOTHING, text)),
        // YAML continues a quoted line this way.
        [b'\n' | b'\r', ..] => Some((NOTHING, text.trim_start())),
        [b'e', b'[', ..] => Some((ESCAPE, &text[1..])),
        [b'0', b'3', b'3', ..] => Some((ESCAPE, &text[3..])),
        [b'u', ..] => coded(4).or_else(|| surrogate_pair(text)),
        [b'x', ..] => coded(2),
        _ => None,
    };
    meant.unwrap_or(('\\', text))
}

/// JSON's two escapes for one character, given from the first one's `u`, and what follows them.
fn surrogate_pair(text: &str) -> Option<(char, &str)> {
    fn unit(text: &str) -> Option<(u16, &str)> {
        let (digits, rest) = text.strip_prefix('u')?.split_at_checked(4)?;
        Some((u16::from_str_radix(digits, 16).ok()?, rest))
    }
    let (high, rest) = unit(text)?;
    let (low, rest) = unit(rest.strip_prefix('\\')?.trim_start_matches('\\'))?;
    Some((char::decode_utf16([high, low]).next()?.ok()?, rest))
}

fn entity(text: &str) -> (char, &str) {
    const ENTITIES: [(&str, char); 9] = [
        ("quot;", '"'),
        ("#34;", '"'),
        ("apos;", '\''),
        ("#39;", '\''),
        ("#x27;", '\''),
        ("lt;", '<'),
        ("gt;", '>'),
        ("amp;", '&'),
        ("nbsp;", ' '),
    ];
    let known = ENTITIES.iter().find_map(|(name, meant)| Some((*meant, text.strip_prefix(name)?)));
    known.unwrap_or(('&', text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn transport_is_undone() {
        let cases = [
            ("runs of white space", "  a \t b\r\n   c ", "a b\nc"),
            ("JSON inside JSON", r#"\\\"a\\\"\\n\\tb \u003cnil\u003e"#, "\"a\"\nb <nil>"),
            ("a surrogate pair", r"\ud83c\udf31 \\ud83c\\udf31", "🌱 🌱"),
            ("half of one", r"\ud83c\u0041", r"\ud83cA"),
            ("a quoted YAML line goes on", "no spa\\\n    ce\\\n    \\ left", "no space left"),
            ("colours", "\u{1b}[1;31mError\u{1b}[0m: \\u001b[31mx", "Error: x"),
            ("a terraform box", "╷\n│ Error: a\n│ \n│   b\n╵", "Error: a\nb"),
            ("typographic quotes", "Get “x”: can’t", "Get \"x\": can't"),
            ("HTML", "&quot;a&quot; &amp; b&c", "\"a\" & b&c"),
            ("a quotation", "> a > b\n> c", "a > b\nc"),
            ("a regular expression stays", r"^(\d)+Gi$", r"^(\d)+Gi$"),
            ("a byte order mark", "\u{feff}a", "a"),
        ];
        for (situation, text, expected) in cases {
            assert_eq!(plain_text(text), expected, "{situation}");
        }
    }

    #[test]
    fn stray_bytes_are_read_as_windows_punctuation() {
        assert_eq!(decode(b"\x93caf\xe9\x94"), "\"café\"");
    }
}
