//! The commands inside a remedy or a message, which a front end must keep in one piece.

/// A stretch of prose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Span<'a> {
    Words(&'a str),
    /// In backticks, which are included.
    Code(&'a str),
    /// A kubectl command after a colon, up to the end of its sentence.
    Command(&'a str),
}

impl<'a> Span<'a> {
    pub fn as_str(self) -> &'a str {
        let (Self::Words(text) | Self::Code(text) | Self::Command(text)) = self;
        text
    }
}

/// Divides `text` into spans, which together are all of it.
pub fn spans(mut text: &str) -> Vec<Span<'_>> {
    let mut spans = Vec::new();
    while let Some((start, span)) =
        [code(text), command(text)].into_iter().flatten().min_by_key(|(start, _)| *start)
    {
        spans.extend([Span::Words(&text[..start]), span]);
        text = &text[start + span.as_str().len()..];
    }
    spans.push(Span::Words(text));
    spans.retain(|span| !span.as_str().is_empty());
    spans
}

fn code(text: &str) -> Option<(usize, Span<'_>)> {
    let start = text.find('`')?;
    let end = start + 1 + text[start + 1..].find('`')?;
    Some((start, Span::Code(&text[start..=end])))
}

fn command(text: &str) -> Option<(usize, Span<'_>)> {
    let start = text.find(": kubectl ")? + ": ".len();
    let rest = &text[start..];
    let sentence = rest.split_once(". ").map_or(rest, |(sentence, _)| sentence);
    Some((start, Span::Command(sentence.trim_end_matches('.'))))
}

/// `text` without the sentences that end in a [`Span::Command`].
pub(crate) fn without_commands(text: &str) -> String {
    let sentences = text.split_inclusive(". ").filter(|sentence| command(sentence).is_none());
    sentences.collect::<String>().trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    use super::Span::{Code, Command, Words};
    use super::*;

    #[test]
    fn commands_are_found_in_backticks_and_after_a_colon() {
        let cases: [(&str, &[Span]); 5] = [
            ("", &[]),
            ("One ` is no code.", &[Words("One ` is no code.")]),
            ("Run `a b`, `c`", &[Words("Run "), Code("`a b`"), Words(", "), Code("`c`")]),
            ("Then: kubectl a.b=`c`", &[Words("Then: "), Command("kubectl a.b=`c`")]),
            ("Do: kubectl a. Or not.", &[Words("Do: "), Command("kubectl a"), Words(". Or not.")]),
        ];
        for (text, expected) in cases {
            assert_eq!(spans(text), expected, "{text}");
        }
    }

    #[test]
    fn only_the_sentence_with_the_command_is_dropped() {
        let remedy = "Raise it. Then retry: kubectl annotate a.b=c. See `kubectl get`.";
        assert_eq!(without_commands(remedy), "Raise it. See `kubectl get`.");
    }
}
