//! Outside text, made safe for a terminal and for a shell.

/// Whether a character could move the cursor, change colours or reorder the line.
pub fn is_unsafe(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}')
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Outside text on one line, with its control characters spelt out.
pub fn escape(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\n' | '\t' => safe.push(' '),
            c if is_unsafe(c) => safe.extend(c.escape_default()),
            c => safe.push(c),
        }
    }
    safe
}

/// One word of a suggested command, which a POSIX shell reads as it stands.
pub fn quote(word: &str) -> String {
    let plain = |c: char| c.is_ascii_alphanumeric() || "-_./:=@,+".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        word.to_owned()
    } else {
        format!("'{}'", escape(word).replace('\'', r"'\''"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outside_text_cannot_drive_the_terminal() {
        let cases = [
            ("a colour code", "\x1b[31mred", r"\u{1b}[31mred"),
            ("a carriage return", "bad\rgood", r"bad\rgood"),
            ("a line break", "one\ntwo", "one two"),
            ("an eight-bit control", "\u{9b}2J", r"\u{9b}2J"),
            ("a direction override", "a\u{202e}b", r"a\u{202e}b"),
            ("letters of any script", "größe 東京", "größe 東京"),
        ];
        for (situation, text, expected) in cases {
            assert_eq!(escape(text), expected, "{situation}");
        }
    }

    #[test]
    fn a_shell_reads_a_quoted_word_as_one() {
        let cases = [
            ("a name", "eu-west-2/a.b", "eu-west-2/a.b"),
            ("nothing", "", "''"),
            ("a space and a variable", "my $HOME", "'my $HOME'"),
            ("a quote", "it's", r"'it'\''s'"),
        ];
        for (situation, word, expected) in cases {
            assert_eq!(quote(word), expected, "{situation}");
        }
    }
}
