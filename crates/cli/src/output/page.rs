//! Lines, paragraphs and columns.

use std::ops::Range;

use textwrap::core::{Word, display_width};
use textwrap::{Options, WordSeparator, WordSplitter};
use trellis_view::escape;
use trellis_view::prose::{Span, spans};

use super::text::Colour;

/// Wide enough for the longest label, `Evidence`, and a gap.
const LABEL_WIDTH: usize = 10;

/// Text being laid out. What it is given is printed as it stands, so outside text goes through
/// [`escape`] or [`Colour::paint`] first.
#[derive(Clone)]
pub(crate) struct Page {
    text: String,
    width: usize,
    /// The columns and rows of the screen that it must not scroll.
    screen: Option<(usize, usize)>,
}

impl Page {
    pub(crate) fn new(width: usize) -> Self {
        Self { text: String::new(), width, screen: None }
    }

    pub(crate) fn on_screen(self, columns: usize, rows: usize) -> Self {
        Self { screen: Some((columns.max(1), rows)), ..self }
    }

    pub(crate) fn fits(&self) -> bool {
        // The cursor takes the row after the last line.
        self.bytes_on_screen(1) == self.as_str().len()
    }

    pub(super) fn cut_to_screen(&mut self) {
        if !self.fits() {
            self.text.truncate(self.bytes_on_screen(2));
            self.line(Colour::Faint.paint('…'));
        }
    }

    /// The length of the lines that leave `spare` rows free. The terminal wraps a long line.
    fn bytes_on_screen(&self, spare: usize) -> usize {
        let Some((columns, rows)) = self.screen else { return self.as_str().len() };
        let mut used = spare;
        let lines = self.as_str().split_inclusive('\n').take_while(|line| {
            used += display_width(line.trim_end()).div_ceil(columns).max(1);
            used <= rows
        });
        lines.map(str::len).sum()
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

    /// `text` after `lead`, with `indent` before each further line. No word or command is broken,
    /// so that each can be copied.
    pub(crate) fn hanging(&mut self, lead: &str, indent: &str, text: &str) {
        let options = Options::new(self.width)
            .initial_indent(lead)
            .subsequent_indent(indent)
            .break_words(false)
            .word_separator(WordSeparator::Custom(words))
            .word_splitter(WordSplitter::NoHyphenation);
        for line in textwrap::wrap(text, options) {
            self.line(line);
        }
    }

    /// A labelled paragraph. An empty one is left out.
    pub(crate) fn field(&mut self, label: &str, text: &str) {
        if !text.is_empty() {
            self.paragraph(&format!("  {}", pad(&Colour::Faint.paint(label), LABEL_WIDTH)), text);
        }
    }

    pub(crate) fn warning(&mut self, message: &str) {
        self.hanging(&Colour::Warning.paint("warning: "), "  ", &escape(message));
    }

    /// The command to run next.
    pub(crate) fn next(&mut self, command: &str) {
        self.line(format!("{} {}", Colour::Strong.paint("Next:"), Colour::Command.paint(command)));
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
                let end = last.chars().take(room.saturating_sub(1)).map(char::len_utf8).sum();
                // Half a command may do something else than the whole.
                let command = commands(last).find(|command| command.contains(&end));
                kept = format!("{}…", last[..command.map_or(end, |it| it.start)].trim_end());
            }
            self.line(lead + &kept);
        }
    }

    /// Aligned columns, of which the last wraps.
    pub(crate) fn table<const N: usize>(&mut self, indent: &str, rows: &[[String; N]]) {
        for (lead, last) in align(rows) {
            let lead = format!("{indent}{lead}");
            // Wrapping an empty text would drop its lead.
            if last.is_empty() { self.line(lead) } else { self.paragraph(&lead, last) }
        }
    }
}

/// Where the commands in `text` are.
fn commands(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    spans(text).into_iter().filter_map(move |span| {
        let start = end;
        end += span.as_str().len();
        (!matches!(span, Span::Words(_))).then_some(start..end)
    })
}

/// Divides a line at its spaces, but for those in a command.
fn words(line: &str) -> Box<dyn Iterator<Item = Word<'_>> + '_> {
    let commands: Vec<_> = commands(line).collect();
    let (mut start, mut end) = (0, 0);
    Box::new(WordSeparator::AsciiSpace.find_words(line).filter_map(move |word| {
        end += word.word.len() + word.whitespace.len();
        let goes_on = commands.iter().any(|command| command.start < end && end < command.end);
        (!goes_on).then(|| Word::from(&line[std::mem::replace(&mut start, end)..end]))
    }))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_neither_wrapped_nor_cut_at_any_width() {
        let (quoted, bare) = ("`az vm list-skus --location west`", "kubectl -n a annotate b c=d");
        let text = format!("See {quoted}, which lists them. Then retry: {bare}. Or wait a while.");
        for width in 10..text.len() {
            let (mut wrapped, mut cut) = (Page::new(width), Page::new(width));
            wrapped.field("Fix", &text);
            cut.clipped_table(&[[text.clone()]]);
            assert!(wrapped.as_str().split_whitespace().skip(1).eq(text.split(' ')));
            for command in [quoted, bare] {
                assert!(wrapped.as_str().contains(command), "{}", wrapped.as_str());
                assert_eq!(cut.as_str().contains(&command[..3]), cut.as_str().contains(command));
            }
        }
    }

    #[test]
    fn a_page_is_cut_where_the_screen_ends() {
        let cut = |rows| {
            let mut page = Page::new(10).on_screen(10, rows);
            ["one", "a line that takes three", "two", "three"].iter().for_each(|it| page.line(it));
            page.cut_to_screen();
            anstream::adapter::strip_str(page.as_str()).to_string()
        };
        assert_eq!(cut(7), "one\na line that takes three\ntwo\nthree\n");
        assert_eq!(cut(6), "one\na line that takes three\n…\n");
        assert_eq!(cut(5), "one\n…\n");
    }
}
