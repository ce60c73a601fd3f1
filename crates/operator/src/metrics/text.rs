//! Gauges written straight into Prometheus's text format, with no object per series.

use std::fmt::Write;

use super::families::Family;

const PART_BYTES: usize = 32 * 1024;

/// Some lines, compressed until they are sent. A large fleet's run to megabytes, which the
/// allocator would keep after the scrape.
pub(crate) struct Part(Box<[u8]>);

impl Part {
    pub(super) fn of(lines: &str) -> Self {
        Self(lz4_flex::compress_prepend_size(lines.as_bytes()).as_slice().into())
    }

    pub(crate) fn into_bytes(self) -> Vec<u8> {
        lz4_flex::decompress_size_prepended(&self.0).expect("`of` compressed it")
    }
}

/// The lines of one family.
pub(super) struct Series<const LABELS: usize> {
    family: &'static Family<LABELS>,
    full: Vec<Part>,
    text: String,
}

impl<const LABELS: usize> Series<LABELS> {
    pub(super) fn of(family: &'static Family<LABELS>) -> Self {
        Self { family, full: Vec::new(), text: String::new() }
    }

    pub(super) fn push(&mut self, values: [&str; LABELS], value: impl std::fmt::Display) {
        self.push_with(values, [], value);
    }

    /// With further labels, whose names are known only at run time.
    pub(super) fn push_with<'a>(
        &mut self,
        values: [&'a str; LABELS],
        further: impl IntoIterator<Item = (&'a str, &'a str)>,
        value: impl std::fmt::Display,
    ) {
        let Family { name, kind, labels, help } = self.family;
        let text = &mut self.text;
        if text.is_empty() {
            *text = format!("# HELP {name} {help}\n# TYPE {name} {kind}\n");
        } else if text.len() > PART_BYTES {
            self.full.push(Part::of(text));
            text.clear();
        }
        text.push_str(name);
        let labels: [&'a str; LABELS] = *labels;
        for (index, (label, value)) in labels.into_iter().zip(values).chain(further).enumerate() {
            text.push(if index == 0 { '{' } else { ',' });
            text.push_str(label);
            text.push_str("=\"");
            push_escaped(text, value);
            text.push('"');
        }
        if LABELS > 0 {
            text.push('}');
        }
        // Writing to a String cannot fail.
        _ = writeln!(text, " {value}");
    }

    pub(super) fn finish(mut self) -> Vec<Part> {
        self.full.push(Part::of(&self.text));
        self.full
    }
}

fn push_escaped(text: &mut String, mut value: &str) {
    while let Some(at) = value.bytes().position(|byte| matches!(byte, b'\\' | b'"' | b'\n')) {
        text.push_str(&value[..at]);
        text.push_str(match value.as_bytes()[at] {
            b'\\' => r"\\",
            b'"' => r#"\""#,
            _ => r"\n",
        });
        value = &value[at + 1..];
    }
    text.push_str(value);
}
