//! Lines, paragraphs and columns.

use textwrap::core::display_width;
use textwrap::{Options, WordSeparator, WordSplitter};
use trellis_view::escape;

use super::text::Ink;

/// Wide enough for the longest label, `Evidence`, and a gap.
const LABEL_WIDTH: usize = 10;

/// Text being laid out. What it is given is printed as it stands, so outside text goes through
/// [`escape`] or [`Ink::paint`] first.
pub(crate) struct Page {
    text: String,
    width: usize,
}

impl Page {
    pub(crate) fn new(width: usize) -> Self {
        Self { text: String::new(), width }
    }

    /// The text, without a gap at its end.
    pub(crate) fn as_str(&self) -> &str {
        self.text.strip_suffix('\n').filter(|text| text.ends_with('\n')).unwrap_or(&self.text)
    }

    /// A line that is never wrapped, such as a command to copy.
    pub(crate) fn line(&mut self, line: impl AsRef<str>) {
        self.text.push_str(line.as_ref().trim_end());
        self.text.push('\n');
    }

    /// One empty line between two blocks.
    pub(crate) fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    /// `text` after `lead`, wrapped under its own first word.
    pub(crate) fn paragraph(&mut self, lead: &str, text: &str) {
        self.hanging(lead, &" ".repeat(display_width(lead)), text);
    }

    /// `text` after `lead`, with `indent` before each further line. No word is broken, so that
    /// names and URLs can be copied.
    pub(crate) fn hanging(&mut self, lead: &str, indent: &str, text: &str) {
        let options = Options::new(self.width)
            .initial_indent(lead)
            .subsequent_indent(indent)
            .break_words(false)
            .word_separator(WordSeparator::AsciiSpace)
            .word_splitter(WordSplitter::NoHyphenation);
        for line in textwrap::wrap(text, options) {
            self.line(line);
        }
    }

    /// A labelled paragraph. An empty one is left out.
    pub(crate) fn field(&mut self, label: &str, text: &str) {
        if !text.is_empty() {
            self.paragraph(&format!("  {}", pad(&Ink::Faint.paint(label), LABEL_WIDTH)), text);
        }
    }

    pub(crate) fn warning(&mut self, message: &str) {
        self.hanging(&Ink::Warning.paint("warning: "), "  ", &escape(message));
    }

    /// The command to run next.
    pub(crate) fn next(&mut self, command: &str) {
        self.line(format!("{} {}", Ink::Strong.paint("Next:"), Ink::Command.paint(command)));
    }

    /// Aligned columns.
    pub(crate) fn grid<const N: usize>(&mut self, rows: &[[String; N]]) {
        for (lead, last) in align(rows) {
            self.line(lead + last);
        }
    }

    /// Aligned columns, of which the last is plain text and ends with the line.
    pub(crate) fn clipped_table<const N: usize>(&mut self, rows: &[[String; N]]) {
        for (lead, last) in align(rows) {
            let room = self.width.saturating_sub(display_width(&lead));
            let mut kept = last.to_owned();
            if display_width(last) > room {
                let start: String = last.chars().take(room.saturating_sub(1)).collect();
                kept = format!("{}…", start.trim_end());
            }
            self.line(lead + &kept);
        }
    }

    /// Aligned columns, of which the last wraps.
    pub(crate) fn table<const N: usize>(&mut self, indent: &str, rows: &[[String; N]]) {
        for (lead, last) in align(rows) {
            self.paragraph(&format!("{indent}{lead}"), last);
        }
    }
}

/// Each row's last cell, after the others padded. A column that is empty throughout takes no room.
fn align<const N: usize>(rows: &[[String; N]]) -> impl Iterator<Item = (String, &str)> {
    let width = |column: usize| rows.iter().map(|row| display_width(&row[column])).max();
    let widths: [usize; N] = std::array::from_fn(|column| width(column).unwrap_or(0));
    rows.iter().filter_map(move |row| {
        let (last, cells) = row.split_last()?;
        let cells = cells.iter().zip(widths).filter(|(_, width)| *width > 0);
        Some((cells.map(|(cell, width)| pad(cell, width + 2)).collect(), last.as_str()))
    })
}

fn pad(cell: &str, width: usize) -> String {
    format!("{cell}{}", " ".repeat(width.saturating_sub(display_width(cell))))
}
