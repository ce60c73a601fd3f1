//! Finds the YAML and JSON objects among lines of text, and the items of a list one at a time.
//!
//! It goes by layout and may guess wrong: what does not parse as an object is read as text.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde_json::Value;

use super::lines::MAX_LINE;
use crate::text::decode;

/// A parsed node takes far more memory than its text.
const MAX_NODES: usize = 60_000;

pub(super) enum Piece<'a> {
    Line(&'a [u8]),
    /// Lines that may be one object.
    Document(&'a [u8]),
}

#[derive(Default)]
pub(super) struct Documents {
    open: Option<Open>,
    text: Vec<u8>,
    /// Whether the last lines were the start or an item of a list.
    in_list: bool,
    /// How many lines have been seen.
    lines: usize,
}

/// The document that is being collected.
#[derive(Clone, Copy)]
struct Open {
    syntax: Syntax,
    indent: usize,
    first_line: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    Yaml,
    YamlItem,
    Json,
}

impl Documents {
    /// Calls `take` with each piece that is now complete, and the number of its first line.
    pub(super) fn push(&mut self, line: &[u8], take: &mut impl FnMut(usize, Piece)) {
        self.lines += 1;
        let content = line.trim_ascii();
        let indent = line.len() - line.trim_ascii_start().len();
        if let Some(open) = self.open {
            if starts_list(content) && indent <= open.indent + 4 && open.owns_key_at(indent) {
                // The list's own fields say nothing, and its items may not fit in memory together.
                self.text.clear();
                (self.open, self.in_list) = (None, true);
                return;
            }
            let restarts = indent == open.indent && starts_over(&self.text, content);
            if open.goes_on_with(content, indent)
                && !restarts
                && self.text.len() + line.len() <= MAX_LINE
            {
                self.append(line);
                if open.syntax == Syntax::Json && indent <= open.indent && content.starts_with(b"}")
                {
                    self.flush(take);
                }
                return;
            }
            self.flush(take);
        }

        let syntax = match content {
            b"{" if indent == 0 || self.in_list => Some(Syntax::Json),
            [b'-', b' ', ..] if self.in_list => Some(Syntax::YamlItem),
            [b'-', b' ', key @ ..] if indent == 0 && starts_object(key, 0) => {
                Some(Syntax::YamlItem)
            }
            _ => starts_object(content, indent).then_some(Syntax::Yaml),
        };
        self.in_list = match syntax {
            Some(syntax) => self.in_list && syntax != Syntax::Yaml,
            None => indent == 0 && (starts_list(content) || content == b"["),
        };
        match syntax {
            Some(syntax) => {
                self.open = Some(Open { syntax, indent, first_line: self.lines });
                self.append(line);
            }
            None if is_object_on_one_line(content) => take(self.lines, Piece::Document(line)),
            None => take(self.lines, Piece::Line(line)),
        }
    }

    pub(super) fn flush(&mut self, take: &mut impl FnMut(usize, Piece)) {
        if let Some(open) = self.open.take() {
            take(
                open.first_line,
                Piece::Document(self.text.strip_suffix(b"\n").unwrap_or(&self.text)),
            );
            self.text.clear();
        }
    }

    fn append(&mut self, line: &[u8]) {
        self.text.extend_from_slice(line);
        self.text.push(b'\n');
    }
}

impl Open {
    fn owns_key_at(self, indent: usize) -> bool {
        match self.syntax {
            Syntax::Yaml => indent == self.indent,
            Syntax::YamlItem => false,
            Syntax::Json => self.indent == 0,
        }
    }

    fn goes_on_with(self, content: &[u8], indent: usize) -> bool {
        if content.is_empty() || indent > self.indent {
            return true;
        }
        match self.syntax {
            Syntax::Json => content.starts_with(b"}") || content.starts_with(b"\""),
            Syntax::YamlItem => content.starts_with(b"#"),
            Syntax::Yaml => {
                let is_field = key(content).is_some_and(|key| {
                    key[0].is_ascii_lowercase() && !matches!(key, b"error" | b"fatal" | b"panic")
                });
                content.starts_with(b"#")
                    || (indent == self.indent && (is_field || content.starts_with(b"- ")))
            }
        }
    }
}

/// The key of a line of YAML.
fn key(content: &[u8]) -> Option<&[u8]> {
    let (key, rest) =
        content.split_at(content.iter().take_while(|it| it.is_ascii_alphabetic()).count());
    (!key.is_empty() && matches!(rest, [b':'] | [b':', b' ' | b'\t', ..])).then_some(key)
}

fn starts_object(content: &[u8], indent: usize) -> bool {
    match key(content) {
        Some(b"apiVersion") => true,
        Some(b"kind" | b"metadata" | b"spec" | b"status") => indent == 0,
        _ => false,
    }
}

/// Objects are often pasted one after another, with no `---` between them.
fn starts_over(document: &[u8], content: &[u8]) -> bool {
    [document.trim_ascii_start(), content].iter().all(|text| text.starts_with(b"apiVersion:"))
}

fn starts_list(content: &[u8]) -> bool {
    matches!(content, b"items:" | b"\"items\": [")
}

fn is_object_on_one_line(content: &[u8]) -> bool {
    static SIGNS: LazyLock<[Finder; 3]> =
        LazyLock::new(|| ["\"kind\"", "\"status\"", "\"Event"].map(Finder::new));
    let holds = |sign: &Finder| sign.find(content).is_some();
    let [kind, status, event] = &*SIGNS;
    // An audit log is a log, though each of its lines is an object.
    matches!(content, [b'{', ..] | [b'[', b'{', ..])
        && holds(kind)
        && (holds(status) || holds(event))
        && memchr::memmem::find(content, b"audit.k8s.io").is_none()
}

/// For a document that does not parse. A single line is more likely a log record that was cut off.
pub(super) fn looks_like_object(text: &[u8]) -> bool {
    ["\n", "apiVersion", "kind"]
        .iter()
        .all(|it| memchr::memmem::find(text, it.as_bytes()).is_some())
}

/// The document as a parser takes it. An item of a JSON list ends with a comma.
pub(super) fn source(text: &[u8]) -> Cow<'_, str> {
    let text = text.trim_ascii_end();
    decode(text.strip_suffix(b",").unwrap_or(text))
}

/// The document's value, unless it is malformed, too deep or too large.
pub(super) fn parse(text: &[u8]) -> Option<Value> {
    crate::work::count(text.len());
    let text = source(text);
    let mut value = json(&text).or_else(|| yaml(&text))?;
    drop_nulls(&mut value);
    Some(value)
}

fn json(text: &str) -> Option<Value> {
    let nodes = memchr::memchr3_iter(b'{', b'[', b',', text.as_bytes()).count();
    (nodes <= MAX_NODES).then(|| serde_json::from_str(text).ok())?
}

fn yaml(text: &str) -> Option<Value> {
    let options = serde_saphyr::options! {
        strict_booleans: true,
        with_snippet: false,
        // What aliases may add is a share of the document's size. A fixed limit would let an input
        // of many small documents cost that limit many times over.
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: text.len() / 4 },
        budget: serde_saphyr::budget! {
            max_nodes: MAX_NODES,
            max_aliases: 100,
            max_total_scalar_bytes: 2 * MAX_LINE,
        },
    };
    serde_saphyr::from_str_with_options(text, options).ok()
}

/// To Kubernetes, a field that is null is absent.
fn drop_nulls(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        _ => {}
    }
}
