//! From a key to its value, in the syntaxes of Go, JSON, YAML, XML, HTTP and Kubernetes.

use std::ops::Range;
use std::sync::LazyLock;

use super::names::{self, Kind};
use super::unescaped::Unescaped;
use super::values::{self, is_quote};
use super::words::{self, REDACTED, is_label, is_prose, looks_secret};
use crate::text::{Expression, ascii};

/// How a key is joined to its value.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Link {
    /// `key: Invalid value: V`
    FieldError,
    /// `name: KEY, value: V`, or `key: {value: V}`
    Pair,
    /// `key: |`, with the value on the next lines
    Block,
    /// `<key>V</key>`
    Element,
    /// `key=V`
    Equals,
    /// `key: V`
    Colon,
    /// `("key", "V")`
    Comma,
    /// `--key V`
    Space,
}

/// What follows a key. The first that matches decides. Each is anchored and bounded.
static LINKS: LazyLock<[(Link, regex::bytes::Regex); 8]> = LazyLock::new(|| {
    [
        (Link::FieldError, r"(?:\[[\w.-]{0,64}\]|\]|\.value){0,3}:\s(?:Invalid|Unsupported|Duplicate)\svalue:\s"),
        (
            Link::Pair,
            r#"(?:</\w{1,20}>|:\s?\{|:\n)?[\s,;]{0,80}(?:["']?(?i:type)["']?\s?[:=]\s?["']?\w{1,20}["']?[\s,]{1,40})?
            (?:["'<]?(?i:(?:parameter|string)?values?)|<string)["']?\s?[:=>]\x20{0,40}"#,
        ),
        (Link::Block, r":\x20{0,8}(?:[|>][-+\d]{0,2}|!!binary\x20\|)?\r?\n"),
        (Link::Element, r#"(?:\x20[\w:-]{1,30}=["'][^"'<>]{0,200}["']){0,3}>"#),
        (Link::Equals, r"\]?[\x20\t]{0,40}(?:[=-]>|:?=)(?:\x20{1,40}|\t)?"),
        (Link::Colon, r"\]?\x20?:[\x20\t]{0,40}"),
        (Link::Comma, r#",\x20?"#),
        (Link::Space, r"[\x20\t]{1,20}(?:(?:is|was)\x20)?"),
    ]
    .map(|(link, pattern)| (link, ascii(&format!(r#"(?x)^["'`]?{pattern}"#))))
});

/// Between a `value` and the key of a pair that has the name last.
static NAME_AFTER_VALUE: Expression =
    LazyLock::new(|| ascii(r#"["']?[\s,]{1,80}["']?(?i:name|key)["']?\s?[:=]\s?["']?$"#));

/// What shows that `data` is a Secret's.
static SECRET_OBJECT: Expression = LazyLock::new(|| {
    ascii(r#"(?i:kind)["']?:\s?["']?Secret\b|Secret(?:\{|\s"\S*\sis\sinvalid)|\bOpaque\b"#)
});

/// The part of a header's value that is kept.
static SCHEME: Expression = LazyLock::new(|| {
    ascii(r"^(?i:bearer|basic|token|sharedkey(?:lite)?|negotiate|ntlm|apikey|splunk|ssws)\x20+")
});

/// The start of a map, and of one that refers to a Secret.
static MAP: Expression = LazyLock::new(|| {
    ascii(
        r#"^(?:&?[\w.]{0,40}\{|map\[)\s{0,80}["']?(?:(?<reference>(?i:\w{0,30}(?:ref|from|name)))|[\w.-]{1,64})["']?\s?:"#,
    )
});

/// A key, and the place where its value starts.
struct Field<'a> {
    text: &'a Unescaped,
    key: Range<usize>,
    kind: Kind,
    link: Link,
    start: usize,
}

pub(super) fn find(text: &Unescaped) -> Vec<Range<usize>> {
    let is_secret_object = std::cell::LazyCell::new(|| SECRET_OBJECT.is_match(&text.bytes));
    let (mut spans, mut from, mut last_value) = (Vec::new(), 0, None);
    while let Some((key, kind)) = names::next(&text.bytes, from) {
        from = key.end;
        let field = Field::at(text, key.clone(), kind);
        let value = match kind {
            Kind::Value => {
                last_value = field.filter(|it| matches!(it.link, Link::Colon | Link::Equals));
                continue;
            }
            Kind::Data if key.len() == "data".len() && !*is_secret_object => continue,
            Kind::Data => field.and_then(|field| field.secret_data()),
            _ => {
                let is_pair = field.as_ref().is_some_and(|field| field.link == Link::Pair);
                let before = last_value.take().filter(|_| !is_pair && kind != Kind::Key);
                spans.extend(before.and_then(|value| value.before_name(key.start)));
                field.and_then(|field| field.credential())
            }
        };
        if let Some(value) = value {
            from = from.max(value.end);
            spans.push(value);
        }
    }
    spans
}

impl<'a> Field<'a> {
    fn at(text: &'a Unescaped, key: Range<usize>, kind: Kind) -> Option<Self> {
        let rest = &text.bytes[key.end..];
        let (link, length) =
            LINKS.iter().find_map(|(link, pattern)| Some((*link, pattern.find(rest)?.end())))?;
        let start = key.end + length;
        let kind = match (&text.bytes[..key.start], kind) {
            ([.., b'?' | b'&'], Kind::Key) if key.len() == "key".len() => Kind::Word,
            // The end of a path, as in "open /etc/passwd: no such file".
            ([.., b'/'], Kind::Credential) if link == Link::Colon => Kind::Word,
            _ => kind,
        };
        (start < text.bytes.len()).then_some(Self { text, key, kind, link, start })
    }

    fn name(&self) -> &[u8] {
        &self.text.bytes[self.key.clone()]
    }

    fn has_in_name(&self, part: &str) -> bool {
        self.name().windows(part.len()).any(|it| it.eq_ignore_ascii_case(part.as_bytes()))
    }

    fn before(&self) -> &[u8] {
        &self.text.bytes[..self.key.start]
    }

    fn link_text(&self) -> &[u8] {
        &self.text.bytes[self.key.end..self.start]
    }

    fn is_quoted_key(&self) -> bool {
        is_quote(self.link_text()[0])
    }

    /// The key's indentation, if it starts its line.
    fn column(&self) -> Option<usize> {
        let column = self.before().iter().rev().take_while(|byte| b" \t-<>".contains(byte)).count();
        matches!(self.before()[..self.key.start - column], [] | [.., b'\n']).then_some(column)
    }

    /// This `value`, if the name that follows at `name` belongs to it.
    fn before_name(&self, name: usize) -> Option<Range<usize>> {
        let between = self.text.bytes.get(self.start..name)?;
        let value = &between[..NAME_AFTER_VALUE.find(between)?.start()];
        let quote = usize::from(is_quote(*value.first()?));
        // Otherwise the name starts the next item of a list.
        let is_same_item = !value.contains(&b'\n') && !value.ends_with(b"{");
        is_same_item.then_some(self.start + quote..self.start + value.len())
    }

    /// The whole map of a Secret's `data`, whose keys may be anything.
    fn secret_data(&self) -> Option<Range<usize>> {
        let bytes = &self.text.bytes;
        let typed = ["map[string][]uint8", "map[string][]byte", "map[string]string"];
        let typed = typed.iter().find(|name| bytes[self.start..].starts_with(name.as_bytes()));
        match (self.link, typed, &bytes[self.start..]) {
            (Link::Block, ..) => Some(values::block(bytes, self.start - 1, self.column()?)),
            (Link::FieldError, ..) => self.value(self.start),
            (_, Some(name), _) => self.value(self.start + name.len()),
            (_, _, [b'{', ..]) => Some(values::bracketed(self.text, self.start)),
            (_, _, [b'm', b'a', b'p', b'[', ..]) => self.value(self.start + "map".len()),
            _ => None,
        }
    }

    /// The value, unless it is part of a sentence, a name or a path.
    fn credential(&self) -> Option<Range<usize>> {
        let (bytes, rest) = (&self.text.bytes, &self.text.bytes[self.start..]);
        if rest.starts_with(REDACTED.as_bytes()) {
            return None;
        }
        match self.link {
            Link::Element => return self.element(),
            Link::Pair if self.link_text().ends_with(b">") => return self.element(),
            Link::Block => return self.block(),
            _ => {}
        }
        if let Some(map) = MAP.captures(rest) {
            // In any other map, the inner keys decide.
            let is_whole = self.has_in_name("passw") && map.name("reference").is_none();
            let open = self.start + rest.iter().position(|byte| b"{[".contains(byte))?;
            return is_whole.then(|| values::bracketed(self.text, open));
        }
        if let Some(scheme) = SCHEME.find(rest).filter(|_| self.link != Link::Space) {
            let value = self.value(self.start + scheme.end())?;
            return (!words::starts_an_error(&bytes[value.clone()])).then_some(value);
        }
        let start = values::skip_prefix(bytes, self.start);
        // The end of a string, as in `{"msg":"enter password:","level":"info"}`.
        let ends_string = matches!(bytes[start..], [b'"', b',', b'"', ..] | [b'"'] | [b'"', b'}']);
        if ends_string || !self.is_credential(start) {
            return self.after_unknown_scheme();
        }
        self.value(start)
    }

    /// Judges by the first word or the first bytes, so that a refusal costs a bounded time.
    fn is_credential(&self, start: usize) -> bool {
        const LOOKED_AT: usize = 300;
        let bytes = &self.text.bytes;
        let window = &bytes[start..bytes.len().min(start + LOOKED_AT)];
        let is_quoted = is_quote(window[0]);
        let content = &window[usize::from(is_quoted)..];
        let is_end = |byte: &u8| byte.is_ascii_whitespace() || is_quoted && *byte == window[0];
        let (word, after) =
            content.split_at(content.iter().position(is_end).unwrap_or(content.len()));
        let closing = word.iter().rev().take_while(|byte| b",;:.)]}\"".contains(byte)).count();
        let value = &word[..word.len() - closing];

        let is_flag = self.name().starts_with(b"-");
        let is_reference = words::is_path(value)
            || words::is_object_name(value)
                && (self.kind == Kind::Secret || self.has_in_name("cred"))
            || self.has_in_name("kubeconfig") && !is_label(word) && !looks_secret(value);
        match (self.kind, self.link) {
            (Kind::Key, Link::Space | Link::Comma) if !is_flag => false,
            (Kind::Key, _) => {
                value.len() >= if self.has_in_name("key") { 16 } else { 8 }
                    && words::looks_generated(value)
                    && !value.contains(&b':')
            }
            (Kind::Word | Kind::Secret, _) if is_reference => false,
            (_, Link::Comma) => {
                is_quoted
                    && !word.starts_with(b"--")
                    && (is_flag || matches!(self.before(), [.., b'(' | b'[', b'"' | b'\'']))
            }
            (_, Link::Space) if is_flag => {
                let is_usage = matches!(value, [b'<', name @ .., b'>'] if is_prose(name));
                !word.starts_with(b"-") && !is_usage
            }
            (_, Link::Space) => self.follows_in_prose(value, is_quoted),
            (_, Link::Colon) if !is_quoted => !self.is_error_chain(word, after),
            _ => true,
        }
    }

    /// `password "S"` and `token S`, but not `secret "name"` or `token expired`.
    fn follows_in_prose(&self, value: &[u8], is_quoted: bool) -> bool {
        let is_password = self.has_in_name("passw");
        let is_variable = !self.name().iter().any(u8::is_ascii_lowercase);
        let is_named =
            is_password || is_variable || self.has_in_name("token") || self.has_in_name("key");
        !self.is_quoted_key()
            && is_named
            && (is_quoted && is_password
                || is_variable && self.before().ends_with(b"{")
                || value.len() >= 6
                    && words::looks_generated(value)
                    && !words::is_assignment(value))
    }

    /// Go chains errors with colons: in "cannot fetch token: 400 Bad Request" nothing is secret.
    fn is_error_chain(&self, word: &[u8], after: &[u8]) -> bool {
        let is_weak = self.kind != Kind::Credential;
        if !self.link_text().last().is_some_and(u8::is_ascii_whitespace) {
            // An ARN, an image's tag or a host's port.
            let number = word
                .strip_prefix(b"v")
                .unwrap_or(word)
                .split(|byte| b"/-@\":".contains(byte))
                .next();
            let is_number =
                number.is_some_and(|it| it.iter().all(|c| c.is_ascii_digit() || *c == b'.'));
            return self.before().ends_with(b":") && self.kind == Kind::Secret
                || is_weak && is_number && word.first().is_some_and(u8::is_ascii_alphanumeric);
        }
        let (starts_line, ends_line) = (self.column().is_some(), !after.starts_with(b" "));
        let is_yaml = starts_line && ends_line && self.kind != Kind::Secret;
        // An empty field, as in `{Password: Port:22}`.
        let is_next_field =
            [self.name(), word].iter().all(|it| it.first().is_some_and(u8::is_ascii_uppercase))
                && word.iter().find(|byte| !byte.is_ascii_alphabetic()) == Some(&b':');
        let value = word.strip_suffix(b":").unwrap_or(word);
        let is_sentence = match self.kind {
            Kind::Credential => {
                let goes_on = !starts_line && !ends_line && !self.has_in_name("passw");
                goes_on && value.iter().all(u8::is_ascii_lowercase)
            }
            Kind::Secret => is_prose(value),
            _ => is_prose(value) && !value.contains(&b'-'),
        };
        is_next_field && !starts_line
            || words::starts_an_error(word) && (is_weak || !is_yaml)
            || is_label(word) && words::is_error_code(value) && (is_weak || is_prose(value))
            || is_sentence && !is_yaml
    }

    /// `Authorization: Custom S`
    fn after_unknown_scheme(&self) -> Option<Range<usize>> {
        if !self.has_in_name("authorization") || self.link != Link::Colon {
            return None;
        }
        let scheme =
            self.text.bytes[self.start..].iter().take(32).position(|&byte| byte == b' ')?;
        let start = self.start + scheme + 1;
        let word =
            self.text.bytes[start..].iter().take(64).take_while(|byte| !byte.is_ascii_whitespace());
        looks_secret(&word.copied().collect::<Vec<_>>())
            .then(|| values::bare(self.text, start, None))
    }

    fn element(&self) -> Option<Range<usize>> {
        let bytes = &self.text.bytes;
        let is_end_tag = self.before().ends_with(b"</");
        let is_tag = matches!(self.before(), [.., b'<' | b':' | b'"' | b'\'' | b'>']);
        // `--token <token> --v=2` is usage, and `<Credentials><User>` has keys of its own.
        let has_text = match &bytes[self.start..] {
            [b' ' | b'\n' | b'\r', rest @ ..] => {
                let near = &rest[..rest.len().min(300)];
                let next = near.iter().position(|&byte| byte == b'<');
                next.is_some_and(|at| rest[at..].starts_with(b"</"))
                    || memchr::memmem::find(near, &[self.name(), b">"].concat()).is_some()
            }
            [b'<', next, ..] => b"!vV".contains(next) || self.kind == Kind::Credential,
            _ => true,
        };
        let is_named = self.kind != Kind::Key && is_tag && !is_end_tag;
        (is_named && has_text).then(|| values::element(bytes, self.start))
    }

    fn block(&self) -> Option<Range<usize>> {
        let bytes = &self.text.bytes;
        let is_scalar = self.link_text().iter().any(|byte| b"|>".contains(byte));
        let next = bytes[self.start..].iter().take(300).skip_while(|byte| b" \t-".contains(byte));
        let word: Vec<_> = next.take_while(|byte| byte.is_ascii_graphic()).copied().collect();
        let is_value =
            self.kind == Kind::Credential && !words::starts_an_error(&word) || looks_secret(&word);
        (self.kind != Kind::Key && (is_scalar || is_value && !is_label(&word)))
            .then(|| values::block(bytes, self.start - 1, self.column().unwrap_or(0)))
    }

    /// The value at `start`, in whichever syntax it has.
    fn value(&self, start: usize) -> Option<Range<usize>> {
        let (text, bytes) = (self.text, &self.text.bytes);
        let separator = self.before().last().map(|&byte| if byte == b'?' { b'&' } else { byte });
        let separator = separator.filter(|byte| b"&;,".contains(byte));
        let word = || values::bare(text, start, separator);
        let is_unclosed =
            |word: Range<usize>| !bytes[word].iter().any(|byte| b")]}".contains(byte));
        let is_tight = self.link_text().ends_with(b":") && !self.is_quoted_key();
        let is_line = self.link != Link::Space && self.link_text().ends_with(b" ") && {
            let is_list_item = self.link == Link::Pair && self.link_text().contains(&b'\n');
            is_list_item || self.column().is_some() || self.has_in_name("cookie")
        };
        Some(match bytes.get(start..)? {
            [] => return None,
            // In a query, `%22` is part of the value.
            _ if separator.is_some()
                && !self.is_quoted_key()
                && text.spelling(start).is_encoded =>
            {
                word()
            }
            [first, ..] if is_quote(*first) => values::quoted(text, start),
            [b'|' | b'>', b'\n', ..] | [b'|' | b'>', b'-' | b'+', b'\n', ..] => {
                values::block(bytes, start, 0)
            }
            [b'[' | b'{' | b'(', ..]
                if self.link != Link::Equals || !text.is_escaped(start) && is_unclosed(word()) =>
            {
                values::bracketed(text, start)
            }
            _ if self.link == Link::FieldError => word(),
            _ if is_line => values::line(text, start),
            _ if is_tight && let Some(field) = values::go_field(bytes, start) => field,
            _ => values::with_further_words(text, word()),
        })
    }
}
