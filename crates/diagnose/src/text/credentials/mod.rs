//! Finds credentials in outside text, in time linear in its length.
//!
//! ```text
//! text -> unescaped -+-> names -> fields -> values    the value of a key such as `password`
//!                    +-> shapes                       tokens and URLs that need no key
//! ```

mod fields;
mod names;
mod shapes;
mod unescaped;
mod values;
mod words;

use std::ops::Range;

use unescaped::Unescaped;
pub(super) use words::REDACTED;

use crate::text::slice;

/// Where `text` holds credentials, by ascending start. The ranges may overlap.
pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    let plain = Unescaped::new(text);
    let mut spans = fields::find(&plain);
    spans.extend(shapes::find(&plain));
    spans.retain(|span| !words::is_placeholder(&plain.bytes[span.clone()]));
    spans.extend(repetitions(&plain.bytes, &spans));
    spans.sort_by_key(|span| span.start);
    let mut covered = 0;
    for span in &mut spans {
        if span.end > covered {
            covered = span.end + wrapped_remainder(&plain.bytes[span.end..]);
            span.end = covered;
        }
    }
    spans.into_iter().map(|span| plain.source(span)).collect()
}

/// A part of `text`, with a placeholder for whatever `spans` cover.
pub(super) fn mask(text: &str, part: Range<usize>, spans: &[Range<usize>]) -> String {
    let mut out = String::new();
    let mut from = part.start;
    for span in spans.iter().filter(|span| span.start < part.end) {
        if span.end <= from {
            continue;
        }
        if span.start > from || out.is_empty() {
            out.push_str(slice(text, from..span.start.max(from)));
            out.push_str(REDACTED);
        }
        from = span.end;
    }
    if from < part.end {
        out.push_str(slice(text, from..part.end));
    }
    out
}

/// An error often quotes a value a second time, without its key.
fn repetitions(text: &[u8], spans: &[Range<usize>]) -> Vec<Range<usize>> {
    const MAX_VALUES: usize = 16;
    let values = spans.iter().map(|span| &text[span.clone()]);
    let values = values.filter(|value| value.len() >= 6 && words::looks_secret(value));
    let occurrences = values.take(MAX_VALUES).flat_map(|value| {
        memchr::memmem::find_iter(text, value).map(|start| start..start + value.len())
    });
    occurrences.collect()
}

/// How much of `rest` continues a credential on the following lines.
fn wrapped_remainder(rest: &[u8]) -> usize {
    let mut taken = 0;
    while let [b'\n', line @ ..] | [b'\r', b'\n', line @ ..] = &rest[taken..] {
        let line = line.trim_ascii_start();
        let is_token = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+/=_.~-:".contains(byte);
        let word = &line[..line.iter().take_while(is_token).count()];
        if words::is_prose(word) || words::is_assignment(word) {
            break;
        }
        taken = rest.len() - line.len() + word.len();
    }
    taken
}
