//! The one shape in which status, events and the CLI explain a failure.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, IntoStaticStr};

use crate::Cause;

/// What is wrong, whose problem it is, whether anything retries, and what to do.
#[derive(Clone, Debug, Deserialize, Eq, JsonSchema, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Diagnosis {
    /// What is wrong, from a closed set.
    #[schemars(with = "String")]
    pub cause: Cause,
    /// The rule that decided it.
    pub rule: String,
    /// Whose problem it is: User, Account, Platform, Gardener, Cloud or Unknown.
    #[schemars(with = "String")]
    pub owner: Owner,
    /// Whether anything still tries: Automatic, NeedsAction or Unknown.
    #[schemars(with = "String")]
    pub retry: Retry,
    /// The path in the Runtime that is at fault, if one is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    /// The failure in one sentence.
    pub summary: String,
    /// The innermost error text: verbatim, but redacted and bounded.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub evidence: String,
    /// What to do about it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub remedy: String,
    /// The runbook entry for the cause.
    #[serde(default)]
    pub docs: String,
    /// The team to tell, if the rule that decided it names one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub team: Option<String>,
}

/// Who can put a failure right.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
#[derive(Deserialize, Display, EnumIter, IntoStaticStr, Serialize)]
#[non_exhaustive]
pub enum Owner {
    /// Whoever wrote the Runtime, or runs workloads in the cluster.
    User,
    /// Whoever holds the cloud account.
    Account,
    /// Whoever runs Trellis.
    Platform,
    /// Whoever runs the Gardener landscape.
    Gardener,
    /// The cloud provider.
    Cloud,
    #[serde(other)]
    Unknown,
}

/// Whether a failure can end without anyone acting.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
#[derive(Deserialize, Display, EnumIter, IntoStaticStr, Serialize)]
#[non_exhaustive]
pub enum Retry {
    Automatic,
    NeedsAction,
    #[serde(other)]
    Unknown,
}

impl Diagnosis {
    /// A diagnosis of unknown owner and retry; the other methods fill it in.
    pub fn new(cause: Cause, rule: impl Into<String>, summary: impl Into<String>) -> Self {
        Self {
            cause,
            rule: rule.into(),
            owner: Owner::Unknown,
            retry: Retry::Unknown,
            field: None,
            summary: summary.into(),
            evidence: String::new(),
            remedy: String::new(),
            docs: cause.docs(),
            team: None,
        }
    }

    /// Nothing will succeed until `owner` acts.
    #[must_use]
    pub fn needs_action_by(self, owner: Owner) -> Self {
        Self { owner, retry: Retry::NeedsAction, ..self }
    }

    /// The problem is `owner`'s, and something keeps trying meanwhile.
    #[must_use]
    pub fn retried_for(self, owner: Owner) -> Self {
        Self { owner, retry: Retry::Automatic, ..self }
    }

    #[must_use]
    pub fn at(self, field: impl Into<String>) -> Self {
        Self { field: Some(field.into()), ..self }
    }

    #[must_use]
    pub fn with_evidence(self, evidence: impl Into<String>) -> Self {
        Self { evidence: evidence.into(), ..self }
    }

    #[must_use]
    pub fn with_remedy(self, remedy: impl Into<String>) -> Self {
        Self { remedy: remedy.into(), ..self }
    }

    /// Place, summary and remedy on one line, for a condition or an event.
    pub fn message(&self) -> String {
        let place = self.field.as_ref().map(|field| format!("{field}: ")).unwrap_or_default();
        format!("{place}{} {}", self.summary, self.remedy).trim_end().to_owned()
    }
}
