//! UTF-8 or UTF-16, with or without a byte order mark, as UTF-8.

use std::io::{self, Cursor, Read};

use encoding_rs::{UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// `input` as UTF-8, without a byte order mark. What is not UTF-16 passes through unchecked.
pub fn utf8(mut input: impl Read) -> io::Result<impl Read> {
    let mut start = Vec::new();
    input.by_ref().take(2).read_to_end(&mut start)?;
    // YAML and JSON allow UTF-16 without a mark: the first character is then ASCII.
    let unmarked = match start[..] {
        [1..0x80, 0] => Some(UTF_16LE),
        [0, 1..0x80] => Some(UTF_16BE),
        _ => None,
    };
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(unmarked).utf8_passthru(true).strip_bom(true);
    Ok(decoder.build(Cursor::new(start).chain(input)))
}

/// All of `bytes` as text, or else the number of the first line that is neither UTF-8 nor UTF-16.
pub fn text(bytes: &[u8]) -> Result<String, usize> {
    let mut decoded = Vec::with_capacity(bytes.len());
    utf8(bytes).and_then(|mut text| text.read_to_end(&mut decoded)).expect("a slice is readable");
    String::from_utf8(decoded).map_err(|error| {
        error.as_bytes()[..error.utf8_error().valid_up_to()].split(|byte| *byte == b'\n').count()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        // Long enough that a surrogate pair straddles the decoder's buffer.
        let plain = "a: größe 🌱\n".repeat(2000);
        for saved in [plain.clone(), format!("\u{feff}{plain}")] {
            let utf16 = |unit: fn(u16) -> [u8; 2]| saved.encode_utf16().flat_map(unit).collect();
            for bytes in [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), Vec::from(&*saved)] {
                assert!(text(&bytes).as_ref() == Ok(&plain), "{:x?}", &bytes[..4]);
            }
        }
    }

    #[test]
    fn another_encoding_is_refused_with_its_line() {
        assert_eq!(text(b"a: 1\n# caf\xe9\n"), Err(2));
    }
}
