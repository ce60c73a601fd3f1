//! Lenient access to objects of any kind. What is absent, or of another type, reads as empty.

use serde_json::Value;
use trellis_api::Timestamp;

pub(crate) trait Json {
    /// The value at a dotted path.
    fn at(&self, path: &str) -> &Value;

    fn text(&self, path: &str) -> &str {
        self.at(path).as_str().unwrap_or_default()
    }

    /// The first of several places that holds a text.
    fn first_text(&self, paths: &[&str]) -> &str {
        paths.iter().map(|path| self.text(path)).find(|text| !text.is_empty()).unwrap_or_default()
    }

    fn items(&self, path: &str) -> &[Value] {
        self.at(path).as_array().map_or(&[], Vec::as_slice)
    }

    fn time(&self, path: &str) -> Option<Timestamp> {
        self.text(path).parse().ok()
    }

    fn is_true(&self, path: &str) -> bool {
        self.at(path) == true
    }
}

impl Json for Value {
    fn at(&self, path: &str) -> &Value {
        path.split('.').fold(self, |value, key| &value[key])
    }
}
