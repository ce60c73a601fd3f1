//! Reads a JSON file key by key, and collects every bad value on the way.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::findings::{quote, shorten};
use crate::json::fields;

/// One bad value, or one file that cannot be read.
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct ConfigError {
    pub file: PathBuf,
    /// Empty where the whole file is at fault.
    pub key: String,
    pub problem: String,
}

impl fmt::Display for ConfigError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.file.display())?;
        if !self.key.is_empty() {
            write!(f, "{}: ", self.key)?;
        }
        f.write_str(&self.problem)
    }
}

/// Everything that is wrong with a configuration, one line each.
#[derive(Clone, Debug, Eq, PartialEq, thiserror::Error)]
#[error("{}", .0.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))]
pub struct ConfigErrors(pub(super) Vec<ConfigError>);

impl ConfigErrors {
    pub fn iter(&self) -> impl Iterator<Item = &ConfigError> {
        self.0.iter()
    }
}

/// Parses a file in UTF-8 or UTF-16, with or without a byte order mark.
pub(super) fn parse(bytes: &[u8]) -> Result<Value, String> {
    let text = trellis_encoding::text(bytes).map_err(|_| "is neither UTF-8 nor UTF-16 text")?;
    match serde_json::from_str(&text) {
        Ok(object @ Value::Object(_)) => Ok(object),
        Ok(_) => Err("must hold a JSON object".into()),
        Err(error) => Err(format!("is not valid JSON: {error}")),
    }
}

/// A place in a file. It may hold nothing; `null` and `""` count as nothing too.
#[derive(Clone)]
pub(super) struct Node<'a> {
    file: &'a Path,
    key: String,
    value: &'a Value,
    errors: &'a RefCell<Vec<ConfigError>>,
}

impl<'a> Node<'a> {
    pub(super) fn root(
        file: &'a Path,
        value: &'a Value,
        errors: &'a RefCell<Vec<ConfigError>>,
    ) -> Self {
        Self { file, key: String::new(), value, errors }
    }

    pub(super) fn report(&self, problem: impl Into<String>) {
        let error = ConfigError {
            file: self.file.to_owned(),
            key: self.key.clone(),
            problem: problem.into(),
        };
        let mut errors = self.errors.borrow_mut();
        if !errors.contains(&error) {
            errors.push(error);
        }
    }

    pub(super) fn is_set(&self) -> bool {
        !self.value.is_null() && self.value != ""
    }

    /// The node at a dotted path, whose keys match in any letter case.
    pub(super) fn get(&self, path: &str) -> Self {
        path.split('.').fold(self.clone(), |node, name| {
            node.shaped("an object", Value::as_object);
            let mut found = fields(node.value).filter(|(key, _)| key.eq_ignore_ascii_case(name));
            let child = node.child(name, found.next().map_or(&Value::Null, |(_, value)| value));
            if found.any(|(_, other)| other != child.value) {
                child.report("is given twice, in different letter case");
            }
            child
        })
    }

    pub(super) fn required_if(self, required: bool) -> Self {
        if required && !self.is_set() {
            self.report("is required");
        }
        self
    }

    pub(super) fn required(self) -> Self {
        self.required_if(true)
    }

    /// The entries of an object whose keys are data, and so keep their case.
    pub(super) fn entries(&self) -> impl Iterator<Item = (&'a str, Self)> {
        let object = self.shaped("an object", Value::as_object);
        object.into_iter().flatten().map(|(key, value)| (key.as_str(), self.child(key, value)))
    }

    pub(super) fn items(&self) -> impl Iterator<Item = Self> {
        let items = self.shaped("a list", Value::as_array).into_iter().flatten().enumerate();
        items.map(|(index, value)| Self { key: format!("{}[{index}]", self.key), value, ..*self })
    }

    pub(super) fn text(&self) -> Option<String> {
        self.shaped("a string in quotes", Value::as_str).map(str::to_owned)
    }

    pub(super) fn flag(&self) -> Option<bool> {
        self.shaped("true or false", Value::as_bool)
    }

    pub(super) fn flags(&self) -> BTreeMap<String, bool> {
        self.entries().filter_map(|(key, node)| Some((key.to_owned(), node.flag()?))).collect()
    }

    /// A string that `parse` understands; `expected` says what that is.
    pub(super) fn parsed<T>(
        &self,
        expected: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Option<T> {
        self.shaped(expected, |value| parse(value.as_str()?))
    }

    /// A count, with or without quotes.
    pub(super) fn count(&self) -> Option<i32> {
        self.shaped("a whole number, not negative", |value| {
            let number = value.as_i64().or_else(|| value.as_str()?.parse().ok())?;
            i32::try_from(number).ok().filter(|number| *number >= 0)
        })
    }

    fn shaped<T>(&self, expected: &str, read: impl FnOnce(&'a Value) -> Option<T>) -> Option<T> {
        if !self.is_set() {
            return None;
        }
        let read = read(self.value);
        if read.is_none() {
            let found = match self.value {
                Value::String(text) => quote(text),
                Value::Array(_) => "a list".into(),
                Value::Object(_) => "an object".into(),
                scalar => scalar.to_string(),
            };
            self.report(format!("must be {expected}, but is {found}"));
        }
        read
    }

    fn child(&self, name: &str, value: &'a Value) -> Self {
        let dot = if self.key.is_empty() { "" } else { "." };
        Self {
            key: format!("{}{dot}{}", self.key, shorten(name, 64).escape_debug()),
            value,
            ..*self
        }
    }
}
