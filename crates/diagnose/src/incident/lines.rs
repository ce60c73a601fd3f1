//! Turns a stream of bytes into lines of UTF-8, or says why it is no text.

use std::io::{self, Read};

const BLOCK: u64 = 128 * 1024;
/// A longer line is handed on in parts.
pub(super) const MAX_LINE: usize = 2 << 20;

const PACKED: [(&[u8], &str); 5] = [
    (b"\x1f\x8b", "gzip"),
    (b"PK\x03\x04", "zip"),
    (b"\x28\xb5\x2f\xfd", "zstd"),
    (b"\xfd7zXZ", "xz"),
    (b"BZh9", "bzip2"),
];

/// Why an input could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is {0} data: unpack it first")]
    Packed(&'static str),
    #[error("it is binary data, not text")]
    Binary,
}

/// An input that is text, with its first block read.
pub(super) struct Text<R> {
    input: R,
    block: Vec<u8>,
}

pub(super) fn open(input: impl Read) -> Result<Text<impl Read>, ReadError> {
    let mut text = Text { input: trellis_encoding::utf8(input)?, block: Vec::new() };
    text.read_block()?;
    if !text.block.is_empty() {
        refuse_binary(&text.block)?;
    }
    Ok(text)
}

impl<R: Read> Text<R> {
    pub(super) fn start(&self) -> &[u8] {
        &self.block
    }

    /// Calls `take` with each line, less its LF, CRLF or CR.
    pub(super) fn for_each_line(mut self, mut take: impl FnMut(&[u8])) -> Result<(), ReadError> {
        let mut lines = Lines::default();
        while !self.block.is_empty() {
            lines.push(&self.block, &mut take);
            self.read_block()?;
        }
        if !lines.unfinished.is_empty() {
            take(&lines.unfinished);
        }
        Ok(())
    }

    fn read_block(&mut self) -> io::Result<usize> {
        self.block.clear();
        self.input.by_ref().take(BLOCK).read_to_end(&mut self.block)
    }
}

fn refuse_binary(start: &[u8]) -> Result<(), ReadError> {
    if let Some((_, format)) = PACKED.iter().find(|(magic, _)| start.starts_with(magic)) {
        return Err(ReadError::Packed(format));
    }
    // A crash leaves runs of NUL in a log, so those do not count against it.
    let written = || start.iter().filter(|&&byte| byte != 0);
    let odd = written().filter(|byte| matches!(byte, 1..=6 | 14..=26 | 28..=31)).count();
    if odd * 25 >= written().count() { Err(ReadError::Binary) } else { Ok(()) }
}

#[derive(Default)]
struct Lines {
    unfinished: Vec<u8>,
    after_carriage_return: bool,
}

impl Lines {
    fn push(&mut self, text: &[u8], take: &mut impl FnMut(&[u8])) {
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', text) {
            let line = &text[start..end];
            start = end + 1;
            let after_return =
                std::mem::replace(&mut self.after_carriage_return, text[end] == b'\r');
            if !self.unfinished.is_empty() {
                self.unfinished.extend_from_slice(line);
                take(&self.unfinished);
                self.unfinished.clear();
            } else if !(after_return && line.is_empty() && text[end] == b'\n') {
                take(line);
            }
        }
        self.unfinished.extend_from_slice(&text[start..]);
        if self.unfinished.len() > MAX_LINE {
            let gap = memchr::memrchr(b' ', &self.unfinished).filter(|&at| at > MAX_LINE / 2);
            let cut = gap.unwrap_or(self.unfinished.len());
            take(&self.unfinished[..cut]);
            self.unfinished.drain(..cut);
        }
    }
}
