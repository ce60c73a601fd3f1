//! Finds thousands of literals in a text at once.
//!
//! An Aho-Corasick automaton for them takes over 10 MB, and a search then waits for memory at most
//! bytes. Here each literal is filed under a few of its bytes, behind a filter that fits the cache.

use std::cmp::Reverse;

/// The lengths of the keys. Every literal has at least the shorter one.
const KEY_LENGTHS: [usize; 2] = [8, 4];
const FILTER_BITS: u32 = 18;
const WORDS: usize = 1 << (FILTER_BITS - 6);

pub(super) struct LiteralSet {
    /// A bit for the hash of each key.
    filter: Box<[u64; WORDS]>,
    /// The literals behind each word of the filter.
    buckets: Vec<Vec<Entry>>,
}

#[derive(Clone)]
struct Entry {
    key: u64,
    /// Where in the literal the key ends.
    key_end: usize,
    literal: Box<[u8]>,
    number: usize,
}

impl LiteralSet {
    pub(super) fn new(literals: Vec<Box<[u8]>>) -> Self {
        let mut set = Self { filter: Box::new([0; WORDS]), buckets: vec![Vec::new(); WORDS] };
        for (number, literal) in literals.into_iter().enumerate() {
            let length = KEY_LENGTHS.into_iter().find(|&length| length <= literal.len());
            let length = length.expect("a rule with a shorter literal is refused");
            let keys = literal.windows(length).map(|key| key.iter().fold(0, push)).zip(length..);
            // Hundreds of literals start with "failed to", so each takes its least used key.
            let users = |&(key, _): &(u64, usize)| set.buckets[place(key).0].len();
            if let Some((key, key_end)) = keys.min_by_key(|it| (users(it), Reverse(it.1))) {
                let (word, bit) = place(key);
                set.filter[word] |= bit;
                set.buckets[word].push(Entry { key, key_end, literal, number });
            }
        }
        set
    }

    /// Reports the number of each literal that `text` holds, once for each place.
    pub(super) fn find(&self, text: &[u8], mut found: impl FnMut(usize)) {
        let mut window = 0;
        for (byte, end) in text.iter().zip(1usize..) {
            window = push(window, byte);
            for length in KEY_LENGTHS {
                let key = window & (u64::MAX >> (64 - 8 * length));
                if self.filter[place(key).0] & place(key).1 != 0 {
                    self.confirm(key, text, end, &mut found);
                }
            }
        }
    }

    #[cold]
    fn confirm(&self, key: u64, text: &[u8], end: usize, found: &mut impl FnMut(usize)) {
        for entry in self.buckets[place(key).0].iter().filter(|entry| entry.key == key) {
            let start = end.checked_sub(entry.key_end);
            if start.is_some_and(|start| text[start..].starts_with(&entry.literal)) {
                found(entry.number);
            }
        }
    }
}

fn push(window: u64, byte: &u8) -> u64 {
    window << 8 | u64::from(*byte)
}

fn place(key: u64) -> (usize, u64) {
    let hash = key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - FILTER_BITS);
    ((hash / 64) as usize, 1 << (hash % 64))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn it_finds_what_a_plain_search_finds(
            literals in prop::collection::vec("[ab]{4,11}", 0..40),
            text in "[ab]{0,200}",
        ) {
            let set = LiteralSet::new(literals.iter().map(|it| it.as_bytes().into()).collect());
            let mut found = BTreeSet::new();
            set.find(text.as_bytes(), |number| _ = found.insert(number));
            let expected = (0..literals.len()).filter(|&number| text.contains(&literals[number]));
            prop_assert_eq!(found, expected.collect());
        }
    }
}
