//! A compressed object. Decoded, a Runtime is a hundred allocations and some ten
//! kilobytes; packed, it is one small allocation, and a reconcile unpacks it in microseconds.

use std::marker::PhantomData;

use lz4_flex::block::{compress_prepend_size_with_dict, decompress_size_prepended_with_dict};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// What the objects of any fleet repeat: keys, and the words of a healthy status. One object is too
/// short to compress well by itself. A phrase that is missing here costs bytes, and nothing else.
const DICTIONARY: &[u8] = include_bytes!("dictionary.txt");

pub(crate) struct Packed<T>(Box<[u8]>, PhantomData<T>);

impl<T: DeserializeOwned + Serialize> Packed<T> {
    pub(super) fn new(object: &T) -> Self {
        let json = serde_json::to_vec(object).expect("cached types have only strings as keys");
        Self(compress_prepend_size_with_dict(&json, DICTIONARY).as_slice().into(), PhantomData)
    }

    pub(crate) fn unpack(&self) -> T {
        let json =
            decompress_size_prepended_with_dict(&self.0, DICTIONARY).expect("it was packed here");
        serde_json::from_slice(&json).expect("cached types read what they write")
    }
}
