//! YAML and JSON, read into trees with the meaning that kubectl gives them.

use std::collections::{HashMap, HashSet};

use serde::de::IgnoredAny;
use serde_json::{Number, Value};
use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle, Tag};

use super::source::Source;
use super::tree::{Entry, Node, Shape, Span};

const MAX_DEPTH: usize = 64;
const MAX_VALUES: usize = 2_000_000;
/// How much a file's aliases may stand for, by [`Size::weight`].
const MAX_EXPANSION: usize = 32 << 20;

/// A fault, and the offset at which it lies.
type Stop = (usize, String);

pub(super) fn parse(source: &Source) -> anyhow::Result<Vec<Node>> {
    let mut builder = Builder::default();
    for part in parts(&source.text) {
        let fed = builder.feed(&source.text[part.clone()], part.start);
        fed.map_err(|(offset, fault)| source.malformed(offset..offset, fault))?;
    }
    Ok(builder.documents)
}

/// `jq` prints JSON objects one after another, which kubectl takes and YAML does not.
fn parts(text: &str) -> Vec<Span> {
    let mut parts = Vec::new();
    if text.trim_start().starts_with('{') {
        let mut stream = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
        let mut start = 0;
        while let Some(Ok(_)) = stream.next() {
            let end = stream.byte_offset();
            parts.push(end - text[start..end].trim_start().len()..end);
            start = end;
        }
        if text[start..].trim().is_empty() {
            return parts;
        }
    }
    Vec::from([Span { start: 0, end: text.len() }])
}

#[derive(Default)]
struct Builder {
    documents: Vec<Node>,
    open: Vec<Collection>,
    anchors: HashMap<usize, (Node, Size)>,
    values: usize,
    expansion: usize,
}

/// A list or a map whose end has not come yet. A map's children are its keys and values in turn.
struct Collection {
    children: Vec<Node>,
    start: usize,
    anchor: usize,
    size: Size,
}

#[derive(Clone, Copy)]
struct Size {
    /// Roughly the bytes that a copy takes.
    weight: usize,
    depth: usize,
}

impl Size {
    fn of_text(text: &str) -> Self {
        Self { weight: size_of::<Entry>() + text.len(), depth: 0 }
    }
}

impl Builder {
    fn feed(&mut self, text: &str, base: usize) -> Result<(), Stop> {
        for event in Parser::new_from_str(text) {
            let (event, span) = event.map_err(|error| {
                let offset = error.marker().byte_offset().unwrap_or(0);
                (base + offset, syntax_fault(text, offset, &error.info()))
            })?;
            let span = span.byte_range().unwrap_or(0..0);
            let span = base + span.start..base + span.end;
            let start = span.start;
            self.take(event, span).map_err(|fault| (start, fault))?;
        }
        Ok(())
    }

    fn take(&mut self, event: Event, span: Span) -> Result<(), String> {
        let anchor = event.anchor_id().unwrap_or(0);
        match event {
            Event::Scalar(text, style, _, tag) => {
                let is_text = |tag: &Tag| tag.is_yaml_core_schema_tag("str");
                let value = match style {
                    ScalarStyle::Plain if !tag.as_deref().is_some_and(is_text) => resolve(&text),
                    _ => None,
                };
                let size = Size::of_text(&text);
                let shape = Shape::Scalar(value.unwrap_or_else(|| text.into_owned().into()));
                self.add(Node { shape, span }, size, anchor)
            }
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                let size = Size::of_text("");
                self.open.push(Collection {
                    children: Vec::new(),
                    start: span.start,
                    anchor,
                    size,
                });
                self.check_depth(0)
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let Some(Collection { children, start, anchor, size }) = self.open.pop() else {
                    return Ok(());
                };
                let shape = match event {
                    Event::SequenceEnd => Shape::List(children),
                    _ => Shape::Map(entries(children)?),
                };
                self.add(Node { shape, span: start..span.end }, size, anchor)
            }
            Event::Alias(id) => {
                let size = self.anchors.get(&id).ok_or("an alias stands inside its own anchor")?.1;
                self.check_depth(size.depth)?;
                self.spend(size)?;
                self.add(self.anchors[&id].0.clone(), size, 0)
            }
            _ => Ok(()),
        }
    }

    fn add(&mut self, node: Node, size: Size, anchor: usize) -> Result<(), String> {
        self.values += 1;
        if self.values > MAX_VALUES {
            return Err("the file has more than the limit of 2 million values".to_owned());
        }
        if anchor != 0 {
            self.spend(size)?;
            self.anchors.insert(anchor, (node.clone(), size));
        }
        match self.open.last_mut() {
            Some(parent) => {
                parent.size.weight += size.weight;
                parent.size.depth = parent.size.depth.max(size.depth + 1);
                parent.children.push(node);
            }
            None => self.documents.push(node),
        }
        Ok(())
    }

    fn check_depth(&self, below: usize) -> Result<(), String> {
        if self.open.len() + below > MAX_DEPTH {
            return Err(format!("values are nested deeper than the limit of {MAX_DEPTH} levels"));
        }
        Ok(())
    }

    fn spend(&mut self, size: Size) -> Result<(), String> {
        self.expansion += size.weight;
        if self.expansion > MAX_EXPANSION {
            return Err("aliases expand to more than the limit of 32 MiB".to_owned());
        }
        Ok(())
    }
}

/// Pairs keys with values, and fills in from `<<` what the map does not set itself.
fn entries(children: Vec<Node>) -> Result<Vec<Entry>, String> {
    let (mut entries, mut merged) = (Vec::with_capacity(children.len() / 2), Vec::new());
    let mut children = children.into_iter();
    while let (Some(key), Some(value)) = (children.next(), children.next()) {
        let name = match key.shape {
            Shape::Scalar(Value::String(name)) => name,
            Shape::Scalar(other) => other.to_string(),
            _ => return Err("a key is a list or a map; is this a template, still unfilled?".into()),
        };
        match value.shape {
            Shape::List(maps) if name == "<<" => merged.extend(maps),
            _ if name == "<<" => merged.push(value),
            _ => entries.push(Entry { key: name, key_span: key.span, value }),
        }
    }
    if !merged.is_empty() {
        let mut set: HashSet<_> = entries.iter().map(|entry| entry.key.clone()).collect();
        for map in merged {
            let Shape::Map(more) = map.shape else { return Err("`<<` takes only maps".into()) };
            entries.extend(more.into_iter().filter(|entry| set.insert(entry.key.clone())));
        }
    }
    Ok(entries)
}

/// What an unquoted scalar is, if not text. kubectl follows YAML 1.1, where `no` is false and
/// `010` is eight.
fn resolve(text: &str) -> Option<Value> {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Some(Value::Null),
        "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "y" | "Y" => {
            Some(true.into())
        }
        "false" | "False" | "FALSE" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "n" | "N" => {
            Some(false.into())
        }
        _ if text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) => {
            number(&text.replace('_', "")).map(Value::Number)
        }
        _ => None,
    }
}

fn number(text: &str) -> Option<Number> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (16, digits),
        Some(("0o" | "0O", digits)) => (8, digits),
        Some(("0b" | "0B", digits)) => (2, digits),
        _ if unsigned.starts_with('0') => (8, unsigned),
        _ => (10, unsigned),
    };
    if let (Ok(whole), false) = (i64::from_str_radix(digits, radix), digits.starts_with(['+', '-']))
    {
        return Some(if text.starts_with('-') { -whole } else { whole }.into());
    }
    // On its way through JSON, 3.0 becomes 3.
    let real: f64 = text.parse().ok()?;
    let is_whole = real.fract() == 0.0 && real.abs() < 1e15;
    if is_whole { Some((real as i64).into()) } else { Number::from_f64(real) }
}

/// The parser's finding, with its likely cause where the lines up to it show one.
fn syntax_fault(text: &str, offset: usize, finding: &str) -> String {
    let end =
        text.get(offset..).and_then(|rest| rest.find('\n')).map_or(text.len(), |n| offset + n);
    // The parser often stumbles a line or two after the slip.
    let hint =
        text[..end].lines().rev().take(3).find_map(|line| match line.trim_start_matches(' ') {
            line if line.starts_with('\t') => Some("; indent with spaces, not tabs"),
            line if line.starts_with("```") => Some("; remove the Markdown fence"),
            line if line.starts_with("//") => {
                Some("; a comment starts with # in YAML, and JSON has none")
            }
            line if line.contains('\u{a0}') => {
                Some("; replace the no-break space with a plain one")
            }
            line if line.contains("{{") => Some("; is this a template, still unfilled?"),
            _ => None,
        });
    format!("not valid YAML or JSON: {finding}{}", hint.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(text: &str) -> anyhow::Result<Value> {
        let documents = parse(&Source::new(text.to_owned(), "f".to_owned()))?;
        Ok(documents.iter().map(Node::to_value).collect())
    }

    #[test]
    fn values_mean_what_they_mean_to_kubectl() {
        let cases = [
            ("old booleans", "[no, On, 'no']", json!([[false, true, "no"]])),
            ("bases", "[010, 0x10, 1_000, -3, 09]", json!([[8, 16, 1000, -3, 9]])),
            ("fractions", "[1.30, 3.0, 1.2.3, -inf]", json!([[1.3, 3, "1.2.3", "-inf"]])),
            ("a tag", "!!str 1.30", json!(["1.30"])),
            ("a key without a value", "a:\nb: 1", json!([{"b": 1}])),
            (
                "a merge",
                "[&a {p: 1, q: 1}, {q: 2, <<: *a}]",
                json!([[{"p": 1, "q": 1}, {"p": 1, "q": 2}]]),
            ),
            ("JSON objects in a row", "{\"a\":1}\n{\"a\":2}", json!([{"a": 1}, {"a": 2}])),
            (
                "JSON as one of several documents",
                "{\"a\":1}\n---\na: 2",
                json!([{"a": 1}, {"a": 2}]),
            ),
        ];
        for (situation, text, expected) in cases {
            assert_eq!(read(text).unwrap(), expected, "{situation}");
        }
    }

    #[test]
    fn what_cannot_be_read_is_refused_with_its_place_and_cause() {
        let doubling = |n: usize| format!("- &a{} [*a{n}, *a{n}]\n", n + 1);
        let deepening = |n: usize| format!("- &a{} [*a{n}]\n", n + 1);
        let chain = |link: fn(usize) -> String, length| {
            "- &a0 x\n".to_owned() + &(0..length).map(link).collect::<String>()
        };
        let cases = [
            ("- ".repeat(1000), "limit of 64 levels"),
            (chain(deepening, 100), "limit of 64 levels"),
            (chain(doubling, 40), "aliases expand"),
            ("&a [*a]".to_owned(), "its own anchor"),
            ("a:\n\tb: 1".to_owned(), "not tabs"),
            ("```yaml\na: 1\n```".to_owned(), "Markdown fence"),
            ("a:\u{a0}1\nb: 2".to_owned(), "no-break space"),
            ("// saved\n{\n  \"a\": 1}".to_owned(), "JSON has none"),
        ];
        for (text, expected) in cases {
            let error = read(&text).unwrap_err().to_string();
            assert!(error.starts_with("f:") && error.contains(expected), "{error}");
        }
    }
}
