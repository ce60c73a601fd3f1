//! Tells words of a sentence, names and paths from what may be a credential.

pub(crate) const REDACTED: &str = "[redacted]";

/// The first words of common errors. Go chains errors with colons, so they follow "password: ".
const ERROR_STARTS: &str = "a access an argument authentication bad cannot connection context \
    could couldn't deadline decryption dial does duplicate empty eof error expected expired failed \
    field file forbidden get googleapi illegal incorrect internal invalid is key length malformed \
    may missing must no not open operation parse permission post read request required rpc \
    secret secrets should the this timed timeout too unable unauthorized unexpected unknown \
    unsupported value was";

/// Whether a value says only that there is none, or that it is hidden.
pub(super) fn is_placeholder(value: &[u8]) -> bool {
    const NOTHING: [&str; 9] =
        ["true", "false", "nil", "null", "none", "redacted", "omitted", "hidden", "sensitive"];
    let value = value.strip_suffix("…".as_bytes()).unwrap_or(value);
    let letters = trim(value, |byte| b"<>[](){}* ".contains(&byte));
    letters.is_empty()
        || REDACTED.as_bytes().starts_with(value)
        || NOTHING.iter().any(|word| letters.eq_ignore_ascii_case(word.as_bytes()))
}

pub(super) fn starts_an_error(word: &[u8]) -> bool {
    let word = trim(word, |byte| byte.is_ascii_punctuation());
    ERROR_STARTS.split(' ').any(|known| word.eq_ignore_ascii_case(known.as_bytes()))
}

/// Whether a word reads as part of a sentence, a small number or the next link of an error chain.
pub(super) fn is_prose(word: &[u8]) -> bool {
    let word = word.strip_suffix("…".as_bytes()).unwrap_or(word);
    let is_word = |part: &[u8]| part.len() < 16 && part.iter().all(u8::is_ascii_alphabetic);
    let mut parts = word.split(|byte| b"-_./'\"(),:;[]".contains(byte));
    word.len() <= 3 || is_label(word) || parts.all(is_word) && !looks_random(word)
}

/// Whether a word is a key or an error code, such as `x509:`.
pub(super) fn is_label(word: &[u8]) -> bool {
    word.strip_suffix(b":").is_some_and(|name| name.iter().all(|&byte| is_name_byte(byte)))
}

/// Whether a word reads as `invalid_grant`, `x509` or `AADSTS7000222`.
pub(super) fn is_error_code(word: &[u8]) -> bool {
    let letters = trim(word, |byte| byte.is_ascii_digit());
    is_prose(word)
        || word.len() <= 6
        || letters.iter().all(u8::is_ascii_uppercase)
        || word.iter().all(u8::is_ascii_alphabetic) && !looks_random(word)
}

/// Whether a word starts as `user=bob` does, and is not base64 with its padding.
pub(super) fn is_assignment(word: &[u8]) -> bool {
    let name = word.iter().take_while(|&&byte| is_name_byte(byte)).count();
    matches!(word[name..], [b'=' | b':', next, ..] if next != b'=')
        && name > 0
        && is_prose(&word[..name])
}

pub(super) fn looks_secret(word: &[u8]) -> bool {
    !is_prose(word) && !is_object_name(word) && !is_path(word)
}

pub(super) fn looks_generated(word: &[u8]) -> bool {
    word.iter().any(u8::is_ascii_digit)
        && word.iter().any(u8::is_ascii_alphabetic)
        && looks_secret(word)
}

/// Whether a value reads as `name-1` or `namespace/name`, with hashes and ids in its later parts.
pub(super) fn is_object_name(value: &[u8]) -> bool {
    let is_letters = |part: &[u8]| part.iter().all(u8::is_ascii_lowercase);
    let is_part = |part: &[u8]| {
        let is_lower = part.iter().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
        let stem = trim(part, |byte| byte.is_ascii_digit());
        let is_hash = part.len() <= 12 && part.iter().all(u8::is_ascii_hexdigit);
        is_lower && (part.len() <= 5 || is_hash || part.len() < 20 && is_letters(stem))
    };
    let mut parts = value.split(|byte| b"-./".contains(byte));
    let first = parts.next().unwrap_or_default();
    !first.is_empty() && first.len() < value.len() && is_letters(first) && parts.all(is_part)
}

/// Whether a value is a file's path or a URL. Credentials in a URL are found on their own.
pub(super) fn is_path(value: &[u8]) -> bool {
    let starts = ["/", "./", "../", "~/", "$HOME/", "$PWD/", "https://", "http://", "arn:"];
    let mut parts = value.split(|&byte| byte == b'/');
    starts.iter().any(|start| value.starts_with(start.as_bytes()))
        && value[1..].iter().any(|byte| b"/.:".contains(byte))
        && !parts.any(|part| part.len() > 8 && looks_random(part))
}

/// Whether case and digits alternate as they do in base64, and in no identifier or digest.
pub(super) fn looks_random(word: &[u8]) -> bool {
    let class = |byte: &u8| (byte.is_ascii_uppercase(), byte.is_ascii_lowercase());
    let letters: Vec<_> = word.iter().filter(|c| c.is_ascii_alphanumeric()).map(class).collect();
    let changes = letters.windows(2).filter(|pair| pair[0] != pair[1]).count();
    let capitals = letters.iter().filter(|(upper, _)| *upper).count();
    changes >= 4 && changes * 10 >= letters.len() * 3 && capitals * 4 >= letters.len()
}

pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_.-".contains(&byte)
}

fn trim(word: &[u8], is_cut: impl Fn(u8) -> bool) -> &[u8] {
    let word = &word[word.iter().take_while(|&&byte| is_cut(byte)).count()..];
    &word[..word.len() - word.iter().rev().take_while(|&&byte| is_cut(byte)).count()]
}
