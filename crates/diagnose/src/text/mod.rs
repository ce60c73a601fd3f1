//! Outside text: undoing its transport, finding its core, and making it safe to show.

mod bounds;
mod credentials;
mod expression;
mod fingerprint;
mod innermost;
mod normalise;
mod outside;
mod redact;
mod wording;
mod wrapping;

pub(crate) use bounds::{MAX_EVIDENCE, MAX_REMEDY, MAX_SUMMARY, both_ends, slice};
pub(crate) use expression::{Expression, ascii};
pub use fingerprint::error_fingerprint;
pub(crate) use innermost::{excerpt, innermost, statements, unwrapped};
pub(crate) use normalise::{decode, plain_text};
pub(crate) use outside::Outside;
pub use redact::sanitize;
pub(crate) use wording::{failure_word, own_identifier};
pub(crate) use wrapping::Wrapped;
