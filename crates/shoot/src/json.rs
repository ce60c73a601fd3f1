//! Reading and editing JSON of unknown shape, without a panic.

use serde_json::{Map, Value};

/// A string of the spec. Go clients write an empty one for what they leave out.
pub(crate) fn stated(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|text| !text.is_empty())
}

/// Access by dotted path. Reading what is not there gives `null`, and writing creates the parents.
pub(crate) trait Json {
    fn at(&self, path: &str) -> &Value;
    /// The value under one key, which may contain dots.
    fn member(&mut self, key: &str) -> &mut Value;
    fn slot(&mut self, path: &str) -> &mut Value;
    /// Removes a value, and the objects that this leaves empty.
    fn unset(&mut self, path: &str);

    /// The string at `path`, unless it is empty.
    fn text(&self, path: &str) -> Option<&str> {
        self.at(path).as_str().filter(|text| !text.is_empty())
    }

    fn list(&self, path: &str) -> &[Value] {
        self.at(path).as_array().map_or(&[], Vec::as_slice)
    }

    fn texts(&self, path: &str) -> Vec<&str> {
        self.list(path).iter().filter_map(Value::as_str).collect()
    }

    /// The entry of the list at `path` whose `key` is `name`.
    fn entry(&self, path: &str, key: &str, name: &str) -> Option<&Value> {
        self.list(path).iter().find(|entry| entry[key] == name)
    }

    fn list_mut(&mut self, path: &str) -> &mut Vec<Value> {
        let slot = self.slot(path);
        if !slot.is_array() {
            *slot = Value::Array(Vec::new());
        }
        slot.as_array_mut().expect("it was just made a list")
    }

    /// Like [`Json::entry`], but appends the entry if it is missing.
    fn entry_mut(&mut self, path: &str, key: &str, name: &str) -> &mut Value {
        let list = self.list_mut(path);
        let index = list.iter().position(|entry| entry[key] == name).unwrap_or_else(|| {
            list.push(Map::from_iter([(key.to_owned(), name.into())]).into());
            list.len() - 1
        });
        &mut list[index]
    }

    fn set(&mut self, path: &str, value: impl Into<Value>) {
        *self.slot(path) = value.into();
    }

    /// Sets a value that is not there yet.
    fn fill(&mut self, path: &str, value: Option<impl Into<Value>>) {
        if let Some(value) = value.filter(|_| self.at(path).is_null()) {
            self.set(path, value);
        }
    }

    /// Writes every leaf of `patch`, and keeps the keys that it does not name.
    fn overlay(&mut self, patch: Value);
}

impl Json for Value {
    fn at(&self, path: &str) -> &Value {
        path.split('.').fold(self, |value, key| &value[key])
    }

    fn member(&mut self, key: &str) -> &mut Value {
        if !self.is_object() {
            *self = Value::Object(Map::new());
        }
        &mut self[key]
    }

    fn slot(&mut self, path: &str) -> &mut Value {
        path.split('.').fold(self, |value, key| value.member(key))
    }

    fn unset(&mut self, path: &str) {
        let Some(object) = self.as_object_mut() else { return };
        let Some((key, rest)) = path.split_once('.') else {
            object.remove(path);
            return;
        };
        if let Some(child) = object.get_mut(key).filter(|child| !child.at(rest).is_null()) {
            child.unset(rest);
            if is_void(child) {
                object.remove(key);
            }
        }
    }

    fn overlay(&mut self, patch: Value) {
        match patch {
            Value::Object(fields) => {
                fields.into_iter().for_each(|(key, value)| self.member(&key).overlay(value));
            }
            leaf => *self = leaf,
        }
    }
}

/// Whether a value is null, or an empty list or object. Go drops or adds such values as it decodes and encodes.
pub(crate) fn is_void(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.values().all(is_void),
        _ => false,
    }
}

/// Equality, less what a round trip through Gardener changes: void values, and `1.0` for `1`.
pub(crate) fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Object(left), Value::Object(right)) => {
            left.iter().all(|(key, value)| same(value, &b[key]))
                && right.iter().all(|(key, value)| left.contains_key(key) || is_void(value))
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
        }
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => {
            a.as_f64() == b.as_f64()
        }
        _ => a == b || (is_void(a) && is_void(b)),
    }
}

/// The fields of an object; nothing for any other value.
pub(crate) fn fields(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// JSON as the YAML that a ConfigMap holds, with sorted keys.
pub(crate) fn to_yaml(value: &Value) -> String {
    // JSON is YAML too, so there is nothing to lose.
    serde_saphyr::to_string(value).unwrap_or_else(|_| value.to_string())
}
