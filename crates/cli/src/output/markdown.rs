//! Markdown in which outside text stays text, and stays readable where it is not rendered.

use trellis_view::prose::{Span, spans};
use trellis_view::{escape, redact};

/// Besides CommonMark's own: tables, strikethrough, mathematics, mentions and issue references.
const MARKUP: &str = "\\`*_[]<>&#|~$@";

/// Blocks of Markdown. Outside text goes through [`inline`] first, and never starts a line.
#[derive(Default)]
pub(crate) struct Markdown(Vec<String>);

impl Markdown {
    pub(crate) fn block(&mut self, block: String) {
        self.0.extend(Some(block).filter(|block| !block.is_empty()));
    }

    /// A list of labelled values, which are outside text. An empty one is left out.
    pub(crate) fn facts<L: AsRef<str>>(&mut self, facts: impl IntoIterator<Item = (L, String)>) {
        let known = facts.into_iter().filter(|(_, value)| !value.is_empty());
        let item = |(label, value): (L, String)| {
            format!("- **{}:** {}", inline(label.as_ref()), inline(&value))
        };
        self.block(known.map(item).collect::<Vec<_>>().join("\n"));
    }

    /// Such a list under a heading, unless it is empty.
    pub(crate) fn section(&mut self, heading: &str, facts: Vec<(String, String)>) {
        if !facts.is_empty() {
            self.block(format!("### {heading}"));
            self.facts(facts);
        }
    }

    pub(crate) fn code_block(&mut self, language: &str, text: &str) {
        let (text, fence) = (escape(text), fence(text, 3));
        self.block(format!("{fence}{language}\n{text}\n{fence}"));
    }

    pub(crate) fn finish(self) -> String {
        self.0.join("\n\n") + "\n"
    }
}

/// Outside text within a line. A word that a renderer might act on becomes code: a backslash
/// would not stop a mention or a link, and would litter a ticket that shows plain text.
pub(crate) fn inline(text: &str) -> String {
    let (text, mut pieces) = (escape(&redact(text)), Vec::<(bool, String)>::new());
    let mut push = |is_code: bool, piece: &str| match pieces.last_mut() {
        // The backticks of two adjacent code spans would merge, and end neither.
        Some((was_code, last)) if *was_code == is_code => last.push_str(piece),
        _ if piece.is_empty() => {}
        _ => pieces.push((is_code, piece.to_owned())),
    };
    for span in spans(&text) {
        match span {
            Span::Code(quoted) => push(true, quoted.trim_matches('`')),
            Span::Command(command) => push(true, command),
            Span::Words(words) => {
                for (index, word) in words.split(' ').enumerate() {
                    push(false, if index == 0 { "" } else { " " });
                    push(is_markup(word), word);
                }
            }
        }
    }
    pieces.into_iter().map(|(is_code, piece)| if is_code { code(&piece) } else { piece }).collect()
}

fn is_markup(word: &str) -> bool {
    word.contains(|c| MARKUP.contains(c))
        || word.contains("://")
        || word.to_ascii_lowercase().contains("www.")
}

fn code(text: &str) -> String {
    let (fence, padding) = (fence(text, 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// More backticks than `text` has in a row.
fn fence(text: &str, at_least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}
