//! Refusals, as a Kubernetes API server words them.

use std::fmt;

use serde_json::{Value, json};

use crate::Json;

/// A request that was refused, or not answered.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ApiError {
    /// The HTTP status, or 0 if there was no answer.
    pub code: u16,
    /// The `Status` object.
    pub status: Value,
}

impl ApiError {
    pub(crate) fn new(code: u16, reason: &str, message: impl fmt::Display) -> Self {
        let mut status = json!({
            "kind": "Status", "apiVersion": "v1", "metadata": {},
            "status": "Failure", "message": message.to_string(), "code": code,
        });
        if !reason.is_empty() {
            status.set("reason", reason);
        }
        Self { code, status }
    }

    pub(crate) fn unanswered(cause: impl fmt::Display) -> Self {
        Self::new(0, "", cause)
    }

    pub(crate) fn bad_request(message: impl fmt::Display) -> Self {
        Self::new(400, "BadRequest", message)
    }

    pub(crate) fn internal(cause: impl fmt::Display) -> Self {
        let mut error =
            Self::new(500, "InternalError", format!("Internal error occurred: {cause}"));
        error.status.set("details.causes", json!([{"message": cause.to_string()}]));
        error
    }

    /// Names the object that was refused. `kind` may be qualified by its group.
    pub(crate) fn about(mut self, kind: &str, name: &str) -> Self {
        let (kind, group) = kind.split_once('.').unwrap_or((kind, ""));
        for (key, value) in [("name", name), ("group", group), ("kind", kind)] {
            if !value.is_empty() {
                self.status.at_mut("details").set(key, value);
            }
        }
        self
    }

    pub(crate) fn not_found(resource: &str, name: &str) -> Self {
        Self::new(404, "NotFound", format!("{resource} {name:?} not found")).about(resource, name)
    }

    pub(crate) fn conflict(resource: &str, name: &str) -> Self {
        let message = format!(
            "Operation cannot be fulfilled on {resource} {name:?}: the object has been modified; \
             please apply your changes to the latest version and try again"
        );
        Self::new(409, "Conflict", message).about(resource, name)
    }

    pub(crate) fn forbidden(resource: &str, name: &str, why: impl fmt::Display) -> Self {
        let subject =
            if name.is_empty() { resource.into() } else { format!("{resource} {name:?}") };
        Self::new(403, "Forbidden", format!("{subject} is forbidden: {why}")).about(resource, name)
    }

    pub(crate) fn invalid(kind: &str, name: &str, faults: &Faults) -> Self {
        let message = format!("{kind} {name:?} is invalid: {faults}");
        let mut error = Self::new(422, "Invalid", message).about(kind, name);
        let causes = faults.0.iter().map(|FieldFault { field, reason, message }| {
            json!({"reason": reason, "message": message, "field": field})
        });
        error.status.set("details.causes", causes.collect::<Value>());
        error
    }

    pub fn message(&self) -> &str {
        self.status.text("message")
    }
}

impl fmt::Display for ApiError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.code {
            0 => write!(f, "no answer: {}", self.message()),
            code => write!(f, "{code}: {}", self.message()),
        }
    }
}

impl std::error::Error for ApiError {}

/// Field errors, in the order found.
#[derive(Default)]
pub(crate) struct Faults(Vec<FieldFault>);

struct FieldFault {
    field: String,
    reason: &'static str,
    message: String,
}

impl Faults {
    fn push(&mut self, field: &str, reason: &'static str, message: String) {
        self.0.push(FieldFault { field: field.to_owned(), reason, message });
    }

    pub(crate) fn required(&mut self, field: &str, detail: &str) {
        self.push(field, "FieldValueRequired", format!("Required value: {detail}"));
    }

    pub(crate) fn invalid(&mut self, field: &str, value: impl Into<Value>, detail: &str) {
        self.invalid_struct(field, &value.into().to_string(), detail);
    }

    /// For a value that Go prints with its own order and names of fields.
    pub(crate) fn invalid_struct(&mut self, field: &str, value: &str, detail: &str) {
        self.push(field, "FieldValueInvalid", format!("Invalid value: {value}: {detail}"));
    }

    /// Passes a value that is absent.
    pub(crate) fn one_of(&mut self, field: &str, value: &Value, supported: &[&str]) {
        if let Some(value) = value.as_str().filter(|value| !supported.contains(value)) {
            self.unsupported(field, value, supported);
        }
    }

    pub(crate) fn unsupported(&mut self, field: &str, value: &str, supported: &[impl AsRef<str>]) {
        let supported: Vec<_> = supported.iter().map(|one| format!("{:?}", one.as_ref())).collect();
        let mut message = format!("Unsupported value: {value:?}");
        if !supported.is_empty() {
            message += &format!(": supported values: {}", supported.join(", "));
        }
        self.push(field, "FieldValueNotSupported", message);
    }

    pub(crate) fn forbidden(&mut self, field: &str, detail: &str) {
        self.push(field, "FieldValueForbidden", format!("Forbidden: {detail}"));
    }

    pub(crate) fn duplicate(&mut self, field: &str, value: &str) {
        self.push(field, "FieldValueDuplicate", format!("Duplicate value: {value:?}"));
    }

    pub(crate) fn too_long(&mut self, field: &str, limit: usize) {
        self.push(
            field,
            "FieldValueTooLong",
            format!("Too long: may not be more than {limit} bytes"),
        );
    }

    pub(crate) fn immutable(&mut self, field: &str, new: &Value, old: &Value) {
        if new != old {
            self.invalid(field, new.clone(), "field is immutable");
        }
    }

    /// Passes if nothing was found.
    pub(crate) fn refuse(self, with: impl FnOnce(&Self) -> ApiError) -> Result<(), ApiError> {
        if self.0.is_empty() { Ok(()) } else { Err(with(&self)) }
    }
}

impl fmt::Display for Faults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all: Vec<_> =
            self.0.iter().map(|one| format!("{}: {}", one.field, one.message)).collect();
        match all.as_slice() {
            [only] => f.write_str(only),
            _ => write!(f, "[{}]", all.join(", ")),
        }
    }
}
