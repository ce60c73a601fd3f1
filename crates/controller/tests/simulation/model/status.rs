//! The servers' refusals, worded as the real ones word them.

use kube::core::Status;
use serde_json::json;
use trellis_controller::request::{Failure, Kind};

use super::table::Stored;

pub(super) type Reply<T> = Result<T, Rejection>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Rejection {
    NotFound,
    AlreadyExists,
    Conflict,
    Unconfirmed,
    NoAddress,
    UnknownMachine,
    NoBinding,
}

pub(super) fn at_version<T>(live: Stored<T>, version: Option<&str>) -> Reply<Stored<T>> {
    if live.is_at(version) { Ok(live) } else { Err(Rejection::Conflict) }
}

impl Rejection {
    pub(super) fn about(self, kind: Kind, name: &str) -> Failure {
        let (code, reason, text) = match self {
            Self::NotFound => (404, "NotFound", "not found"),
            Self::AlreadyExists => (409, "AlreadyExists", "already exists"),
            Self::Conflict => (409, "Conflict", "the object has been modified"),
            Self::Unconfirmed => (
                403,
                "Forbidden",
                r#"is forbidden: must have a "confirmation.gardener.cloud/deletion" annotation to delete"#,
            ),
            Self::NoAddress => (
                422,
                "Invalid",
                "is invalid: no suitable advertised address for kube-apiserver found in .status.advertisedAddresses",
            ),
            Self::UnknownMachine => (
                403,
                "Forbidden",
                r#"is forbidden: spec.provider.workers[0].machine.type: Unsupported value: "m0.imaginary": supported values: "m6i.large", "m6i.xlarge""#,
            ),
            Self::NoBinding => (
                403,
                "Forbidden",
                r#"is forbidden: credentialsbinding.security.gardener.cloud "aws-account" not found"#,
            ),
        };
        let plural = format!("{kind}s").to_lowercase();
        let group = if kind == Kind::Shoot { "core.gardener.cloud" } else { "" };
        let status = json!({
            "status": "Failure",
            "code": code,
            "reason": reason,
            "message": format!("{plural}.{group} {name:?} {text}"),
            "details": {"name": name, "group": group, "kind": plural},
        });
        Failure::Answered(Box::new(serde_json::from_value::<Status>(status).unwrap()))
    }
}
