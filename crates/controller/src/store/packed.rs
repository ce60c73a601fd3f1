//! A compressed object. Decoded, a Runtime is a hundred allocations and some ten
//! kilobytes; packed, it is one small allocation, and a reconcile unpacks it in microseconds.

use std::any::Any;
use std::marker::PhantomData;
use std::num::NonZero;
use std::sync::{Arc, LazyLock};

use lru::LruCache;
use lz4_flex::block::{compress_prepend_size_with_dict, decompress_size_prepended_with_dict};
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// What the objects of any fleet repeat: keys, and the words of a healthy status. One object is too
/// short to compress well by itself. A phrase that is missing here costs bytes, and nothing else.
const DICTIONARY: &[u8] = include_bytes!("dictionary.txt");

/// Three objects for each worker that is busy in a burst of creates.
const RECENT_OBJECTS: NonZero<usize> = NonZero::new(96).unwrap();

/// The objects that were unpacked last, by the address of their bytes. One change is followed by
/// several reconciles, which would each unpack it again.
static RECENT: LazyLock<Mutex<LruCache<usize, Arc<dyn Any + Send + Sync>>>> =
    LazyLock::new(|| LruCache::new(RECENT_OBJECTS).into());

pub(crate) struct Packed<T>(Box<[u8]>, PhantomData<T>);

impl<T: DeserializeOwned + Send + Serialize + Sync + 'static> Packed<T> {
    pub(super) fn new(object: &T) -> Self {
        let json = serde_json::to_vec(object).expect("cached types have only strings as keys");
        Self(compress_prepend_size_with_dict(&json, DICTIONARY).as_slice().into(), PhantomData)
    }

    pub(crate) fn unpack(&self) -> T {
        let json =
            decompress_size_prepended_with_dict(&self.0, DICTIONARY).expect("it was packed here");
        serde_json::from_slice(&json).expect("cached types read what they write")
    }

    /// For a reconcile. A pass over the whole fleet would only displace what reconciles need.
    pub(crate) fn shared(&self) -> Arc<T> {
        let address = self.0.as_ptr().addr();
        let recent = RECENT.lock().get(&address).cloned();
        recent.and_then(|object| object.downcast().ok()).unwrap_or_else(|| {
            let object = Arc::new(self.unpack());
            let _freed_after_unlocking = RECENT.lock().push(address, object.clone());
            object
        })
    }
}

/// The next object may get the same address.
impl<T> Drop for Packed<T> {
    fn drop(&mut self) {
        let _freed_after_unlocking = RECENT.lock().pop(&self.0.as_ptr().addr());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_object_is_shared_and_never_passes_for_its_successor() {
        for number in 0..1000 {
            let packed = Packed::new(&number);
            assert_eq!(*packed.shared(), number);
            assert!(Arc::ptr_eq(&packed.shared(), &packed.shared()));
        }
    }
}
