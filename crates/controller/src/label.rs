//! Metric label values that many objects share, stored once.

use std::borrow::Borrow;
use std::collections::HashSet;
use std::ops::Deref;
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;

/// A shared string, one pointer wide.
#[derive(Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct InternedLabel(Arc<Box<str>>);

static LABELS: LazyLock<Mutex<HashSet<InternedLabel>>> = LazyLock::new(Mutex::default);

impl InternedLabel {
    pub(crate) fn new(text: &str) -> Self {
        let mut labels = LABELS.lock();
        if let Some(label) = labels.get(text) {
            return label.clone();
        }
        // Dropping the unused labels whenever the set would grow keeps it in proportion to the fleet.
        if labels.len() == labels.capacity() {
            labels.retain(|label| Arc::strong_count(&label.0) > 1);
            let used = labels.len();
            labels.reserve(used);
        }
        let label = Self(Arc::new(text.into()));
        labels.insert(label.clone());
        label
    }

    /// For a value that should be a name, such as a region, but that someone else wrote.
    pub(crate) fn name(text: &str) -> Self {
        Self::new(name_or_invalid(text))
    }
}

/// Keeps free text out of a label.
pub fn name_or_invalid(text: &str) -> &str {
    let allowed = |c: u8| c.is_ascii_alphanumeric() || matches!(c, b'-' | b'_' | b'.');
    if text.len() <= 63 && text.bytes().all(allowed) { text } else { "invalid" }
}

impl Deref for InternedLabel {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for InternedLabel {
    fn borrow(&self) -> &str {
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_in_use_stay_shared_and_the_others_are_forgotten() {
        let kept = InternedLabel::new("kept");
        for number in 0..100_000 {
            InternedLabel::new(&format!("passing-{number}"));
        }
        assert!(Arc::ptr_eq(&kept.0, &InternedLabel::new("kept").0));
        assert!(LABELS.lock().len() < 10_000);
    }
}
