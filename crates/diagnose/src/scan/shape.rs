//! Recognises a record that was seen before, at a fraction of the cost of reading it.

use crate::record::Record;

const DIGIT: u8 = 1;
const HEX_LETTER: u8 = 2;
const OTHER_LETTER: u8 = 4;

/// Every byte of a long log passes through here, and a table is faster than comparisons.
static CLASSES: [u8; 256] = {
    let mut table = [0; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = match byte {
            b'0'..=b'9' => DIGIT,
            b'a'..=b'f' => HEX_LETTER,
            b'g'..=b'z' | b'A'..=b'Z' => OTHER_LETTER,
            _ => 0,
        };
        byte += 1;
    }
    table
};

/// A hash that is the same for records that differ only in times, counters and generated names.
#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub(super) struct Shape(u64);

impl Shape {
    pub(super) fn of(record: Record) -> Self {
        let text = record.text;
        let mut shape = Self(record.level as u64);
        let mut at = 0;
        while at < text.len() {
            let (start, mut classes, mut word) = (at, 0, 0u64);
            while let Some(&byte) = text.get(at).filter(|&&byte| CLASSES[usize::from(byte)] != 0) {
                classes |= CLASSES[usize::from(byte)];
                word = word.rotate_left(7) ^ u64::from(byte);
                at += 1;
            }
            let has_meaning = match classes {
                0 | HEX_LETTER => false,
                DIGIT => is_telling_number(&text[..start], &text[start..at]),
                _ => classes & DIGIT == 0 || text[start].is_ascii_uppercase(),
            };
            if has_meaning {
                shape = shape.with(word);
            }
            at += 1;
        }
        shape
    }

    /// The shape of whatever these numbers identify.
    pub(super) fn of_numbers(numbers: impl IntoIterator<Item = usize>) -> Self {
        numbers.into_iter().fold(Self(1), |shape, number| shape.with(number as u64))
    }

    fn with(self, word: u64) -> Self {
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        Self((self.0.rotate_left(29) ^ word).wrapping_mul(GOLDEN_RATIO))
    }
}

/// A zero, an HTTP status of failure, or a server's port.
fn is_telling_number(before: &[u8], number: &[u8]) -> bool {
    matches!(
        (before.last(), number),
        (Some(b' ' | b'=' | b':'), [b'0'] | [b'4' | b'5', _, _])
            | (Some(b':'), [_, _, _, _] | [b'1' | b'2', _, _, _, _])
    )
}
