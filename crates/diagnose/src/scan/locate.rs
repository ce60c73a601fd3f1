//! Finds the line that a piece of evidence came from.

use crate::rule::skeleton;
use crate::text::{decode, plain_text};

/// How many lines of `text` come before `evidence`. It has been unescaped, unfolded and redacted
/// since, so only the letters and digits of its start are compared.
pub(crate) fn line_of(text: &[u8], evidence: &str) -> usize {
    const COMPARED: usize = 40;
    if memchr::memchr(b'\n', text).is_none() {
        return 0;
    }
    let (mut letters, mut line_ends, mut buffer) = (Vec::new(), Vec::new(), Vec::new());
    for line in text.split(|&byte| byte == b'\n') {
        skeleton(plain_text(&decode(line)).as_bytes(), &mut buffer);
        letters.extend_from_slice(&buffer);
        line_ends.push(letters.len());
    }
    // An object's evidence starts with the names of fields, which stand elsewhere in it.
    let start = evidence.split("[redacted]").next().unwrap_or_default();
    let later_words = start.match_indices(' ').take(4).map(|(at, _)| &start[at..]);
    for part in [start].into_iter().chain(later_words) {
        skeleton(part.as_bytes(), &mut buffer);
        buffer.truncate(COMPARED);
        if let Some(at) = memchr::memmem::find(&letters, &buffer).filter(|_| !buffer.is_empty()) {
            return line_ends.partition_point(|&end| end <= at);
        }
    }
    0
}
