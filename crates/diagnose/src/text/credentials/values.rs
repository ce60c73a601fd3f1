//! Where a value ends. One that is cut short ends with its line or the text, so nothing is read twice.

use std::ops::Range;
use std::sync::LazyLock;

use super::unescaped::Unescaped;
use super::words::{is_assignment, is_label, is_name_byte, looks_secret};
use crate::text::{Expression, ascii};

/// What may stand before a string or a list: `b"…"`, `Some("…")`, `[]string{…}`, `!!binary …`.
static PREFIX: Expression = LazyLock::new(|| {
    ascii(
        r#"^(?:(?<kept>[bu]|!!\w{1,9}\s|\$|\(\*?string\)(?:\(|\s\(len=\d{1,9}\)\s)|[A-Z][a-z]{1,12}\()["']|(?<type>\[\]\w{1,9}(?:\s\{\})?)[{(])"#,
    )
});

pub(super) fn is_quote(byte: u8) -> bool {
    b"\"'`".contains(&byte)
}

/// The start of the value at `at`, after any type or prefix.
pub(super) fn skip_prefix(text: &[u8], at: usize) -> usize {
    let found = PREFIX.captures(&text[at..]);
    at + found.and_then(|found| found.name("kept").or(found.name("type"))).map_or(0, |it| it.end())
}

/// The content of the string that opens at `open`.
pub(super) fn quoted(text: &Unescaped, open: usize) -> Range<usize> {
    let (bytes, opening) = (&text.bytes, text.spelling(open));
    let quote = bytes[open];
    let mut at = open + 1;
    while let Some(offset) = memchr::memchr(quote, &bytes[at..]) {
        at += offset;
        let spelling = text.spelling(at);
        // Backslashes that escape each other come in multiples of this.
        let pair = 2 * (opening.backslashes + 1);
        let closes = spelling.is_encoded == opening.is_encoded
            && spelling.backslashes % pair <= opening.backslashes;
        match bytes.get(at + 1) {
            // YAML and SQL escape a quote by doubling it.
            Some(&next) if closes && next == quote && text.spelling(at + 1) == spelling => at += 2,
            // Whoever printed the value may not have escaped it.
            Some(next) if closes && !b" \r\n\t,;:.)]}>/&<\"'".contains(next) => at += 1,
            _ if closes => return open + 1..at,
            _ => at += 1,
        }
    }
    open + 1..bytes.len()
}

/// The content of the list or map that opens at `open`, if need be to the end of the text.
pub(super) fn bracketed(text: &Unescaped, open: usize) -> Range<usize> {
    let bytes = &text.bytes;
    let (opener, mut at, mut depth) = (bytes[open], open + 1, 1);
    let closer = if opener == b'(' { b')' } else { opener + 2 };
    while let Some(&byte) = bytes.get(at) {
        let ends_word = || bytes.get(at + 1).is_none_or(|next| b" \r\n,:;.)]}\"'".contains(next));
        if is_quote(byte) && b"[{(:, ".contains(&bytes[at - 1]) {
            at = quoted(text, at).end;
        } else if byte == opener && opener == b'{' {
            depth += 1;
        } else if byte == closer && depth > 1 {
            depth -= 1;
        } else if byte == closer && ends_word() {
            return open + 1..at;
        }
        at += 1;
    }
    open + 1..bytes.len()
}

/// The unquoted word at `start`, without the punctuation that ends a sentence or a structure.
/// In a list that `separator` divides, it ends before the next field.
pub(super) fn bare(text: &Unescaped, start: usize, separator: Option<u8>) -> Range<usize> {
    let bytes = &text.bytes;
    let is_field = |at: usize| is_assignment(&bytes[at..bytes.len().min(at + 40)]);
    let is_json_key = |at: usize| {
        let name = bytes[at..].iter().take(40).take_while(|&&byte| is_name_byte(byte)).count();
        bytes[at + name..].starts_with(b"\":")
    };
    let ends = |&at: &usize| match bytes[at..] {
        // `\n` may be a line break, or two characters of a password.
        [b' ' | b'\n' | b'\r', next, ..] if text.is_escaped(at) && next.is_ascii_graphic() => {
            is_field(at + 1)
        }
        [b'"', b',' | b':', b'"', ..] => true,
        [b',', b'"', ..] if is_json_key(at + 2) => true,
        [byte, ..] if Some(byte) == separator => is_field(at + 1),
        _ => bytes[at].is_ascii_whitespace(),
    };
    trim_end(bytes, start..(start..bytes.len()).find(ends).unwrap_or(bytes.len()))
}

/// `value`, and the following words for as long as they look like more of it.
pub(super) fn with_further_words(text: &Unescaped, mut value: Range<usize>) -> Range<usize> {
    let bytes = &text.bytes;
    while bytes.get(value.end) == Some(&b' ') {
        let next = bare(text, value.end + 1, None);
        let word = &bytes[next.clone()];
        let starts_anew = word.first().is_none_or(|first| b"-([{<\"'".contains(first));
        let is_key = bytes.get(next.end) == Some(&b':') || is_assignment(word);
        if starts_anew || is_key || !looks_secret(word) {
            break;
        }
        value.end = next.end;
    }
    value
}

/// The rest of the line, or of the JSON string that holds it. A plain YAML scalar holds no ": ".
pub(super) fn line(text: &Unescaped, start: usize) -> Range<usize> {
    let bytes = &text.bytes;
    let ends = |&at: &usize| {
        matches!(bytes[at..], [b'\n' | b'\r', ..] | [b':', b' ', ..] | [b'"', b',', b'"', ..])
    };
    start..(bare(text, start, None).end..bytes.len()).find(ends).unwrap_or(bytes.len())
}

/// A value as Go prints it with `%v`: up to the next key, or the end of its struct or map.
pub(super) fn go_field(text: &[u8], start: usize) -> Option<Range<usize>> {
    const LONGEST: usize = 200;
    let window = &text[start..text.len().min(start + LONGEST)];
    let ends = |&at: &usize| match &window[at..] {
        [b' ', rest @ ..] => {
            let name = rest.iter().take_while(|&&byte| is_name_byte(byte)).count();
            name > 0 && rest.get(name) == Some(&b':')
        }
        [b'}' | b']'] | [b'}' | b']', b' ' | b'\n' | b':' | b',' | b'"', ..] => true,
        _ => false,
    };
    let length = (0..window.len()).take_while(|&at| window[at] != b'\n').find(ends)?;
    Some(trim_end(text, start..start + length))
}

/// The YAML block that starts after the line break at `start`, below a key in `column`.
pub(super) fn block(text: &[u8], start: usize, column: usize) -> Range<usize> {
    let mut lines = text[start..].split_inclusive(|&byte| byte == b'\n');
    let indent = |line: &[u8]| line.len() - line.trim_ascii_start().len();
    let mut end = start + lines.next().map_or(0, <[u8]>::len);
    let first = end + indent(&text[end..]);
    // Without indentation, only the next key shows where the block ends.
    let is_flat = first == end;
    let is_inside = |line: &&[u8]| match line.trim_ascii().split(|&byte| byte == b' ').next() {
        None | Some([]) => !is_flat,
        Some(word) if is_flat => !is_label(word),
        Some(_) => indent(line) > column,
    };
    end += lines.take_while(is_inside).map(<[u8]>::len).sum::<usize>();
    first.min(end)..first.min(end) + text[first.min(end)..end].trim_ascii_end().len()
}

/// The text of the XML element whose start tag ends before `start`.
pub(super) fn element(text: &[u8], start: usize) -> Range<usize> {
    let is_cdata = text[start..].trim_ascii_start().starts_with(b"<![CDATA[");
    let end = memchr::memmem::find(&text[start..], if is_cdata { "]]>" } else { "</" }.as_bytes());
    start..end.map_or(text.len(), |length| start + length + if is_cdata { 3 } else { 0 })
}

fn trim_end(text: &[u8], value: Range<usize>) -> Range<usize> {
    let closing = text[value.clone()].iter().rev().take_while(|byte| b",;:.)]}\"'".contains(byte));
    value.start..value.end - closing.count()
}
