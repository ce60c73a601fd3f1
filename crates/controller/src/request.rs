//! Requests and responses as plain JSON, so that fields which Trellis does not know survive.

use std::sync::Arc;

use kube::core::Status;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, strum::Display)]
pub enum Kind {
    Runtime,
    RuntimeRollout,
    GardenerCluster,
    RuntimeIncident,
    Secret,
    ConfigMap,
    Lease,
    /// A ConfigMap in `kube-system`.
    SystemConfigMap,
    Shoot,
    CloudProfile,
    Seed,
    Namespace,
    #[strum(to_string = "OpenIDConnect")]
    OpenIdConnect,
    ClusterRoleBinding,
    CustomResourceDefinition,
    Kyma,
    RegistryCacheConfig,
    AuditLog,
    ClusterTrustBundle,
    Deployment,
    Pod,
    /// Whatever is served at a [`Location::Path`].
    Other,
}

/// Where a request's collection is.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Location {
    /// The one namespace that Trellis uses on that server, if the kind is namespaced.
    #[default]
    Usual,
    Namespace(String),
    AllNamespaces,
    Path(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub kind: Kind,
    /// Empty for a list and a create.
    pub name: String,
    pub verb: Verb,
    pub location: Location,
    /// The Runtime that a request to Gardener or to a workload cluster is made for.
    pub runtime: Option<Arc<str>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Verb {
    Get,
    List {
        labels: Option<String>,
        limit: Option<u32>,
        continue_token: Option<String>,
    },
    Create(String),
    Update(String),
    UpdateStatus(String),
    MergePatch(Value),
    /// A forced server-side apply.
    Apply {
        manager: &'static str,
        object: Value,
    },
    /// The preconditions keep it from deleting a later object of the same name.
    Delete {
        uid: String,
        resource_version: Option<String>,
    },
    AdminKubeconfig(String),
}

impl Kind {
    pub(crate) fn request(self, name: &str, verb: Verb) -> Request {
        Request {
            kind: self,
            name: name.to_owned(),
            verb,
            location: Location::Usual,
            runtime: None,
        }
    }

    pub(crate) fn get(self, name: &str) -> Request {
        self.request(name, Verb::Get)
    }

    pub(crate) fn create(self, object: &impl Serialize) -> Request {
        self.request("", Verb::Create(encode(object)))
    }

    pub(crate) fn update(self, name: &str, object: &impl Serialize) -> Request {
        self.request(name, Verb::Update(encode(object)))
    }

    pub(crate) fn delete(self, name: &str, uid: &str, resource_version: Option<&str>) -> Request {
        let (uid, resource_version) = (uid.to_owned(), resource_version.map(str::to_owned));
        self.request(name, Verb::Delete { uid, resource_version })
    }
}

impl Request {
    pub fn is_write(&self) -> bool {
        !matches!(self.verb, Verb::Get | Verb::List { .. })
    }

    pub fn at(self, location: Location) -> Self {
        Self { location, ..self }
    }

    pub fn in_namespace(self, namespace: &str) -> Self {
        self.at(Location::Namespace(namespace.to_owned()))
    }

    pub(crate) fn made_for(self, runtime: &Arc<str>) -> Self {
        Self { runtime: Some(runtime.clone()), ..self }
    }
}

impl Verb {
    /// The `verb` label of the request metric.
    pub(crate) fn label(&self) -> &'static str {
        match self {
            Self::Get => "get",
            Self::List { .. } => "list",
            Self::Create(_) => "create",
            Self::Update(_) | Self::UpdateStatus(_) => "update",
            Self::MergePatch(_) | Self::Apply { .. } => "patch",
            Self::Delete { .. } => "delete",
            Self::AdminKubeconfig(_) => "adminkubeconfig",
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Response {
    pub body: String,
    /// The texts of the `Warning` headers.
    pub warnings: Vec<String>,
}

/// Why a request brought no result. The variants follow what the caller may assume.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Failure {
    /// Someone answered, although not necessarily the API server.
    #[error("{} {}", .0.code, .0.message)]
    Answered(Box<Status>),
    /// It may have taken effect, or still may.
    #[error("{0}")]
    NoAnswer(String),
    #[error("{0}")]
    NotSent(String),
}

impl Failure {
    pub fn code(&self) -> Option<u16> {
        match self {
            Self::Answered(status) => Some(status.code),
            Self::NoAnswer(_) | Self::NotSent(_) => None,
        }
    }

    /// Whether the API server itself says that there is no such object. A proxy's 404, or that of
    /// a missing API group, says nothing about it.
    pub(crate) fn is_absence_of(&self, name: &str) -> bool {
        matches!(self, Self::Answered(status) if status.reason == "NotFound"
            && status.details.as_ref().is_some_and(|details| details.name == name))
    }

    /// Whether someone else changed or created the object first.
    pub fn is_conflict(&self) -> bool {
        self.code() == Some(409)
    }

    /// For a write of a Secret: a webhook's refusal may quote its data.
    pub(crate) fn without_message(mut self) -> Self {
        if let Self::Answered(status) = &mut self {
            status.message = format!("{} (the rest may quote a Secret)", status.reason);
            status.details.iter_mut().for_each(|details| details.causes.clear());
        }
        self
    }

    /// Redacted and bounded.
    pub fn for_log(&self) -> String {
        trellis_diagnose::sanitize(&self.to_string(), 512)
    }
}

/// What any object, list or `Status` begins with.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Head {
    pub(crate) kind: String,
    pub(crate) metadata: HeadMetadata,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct HeadMetadata {
    pub(crate) name: String,
    pub(crate) resource_version: String,
    pub(crate) generation: i64,
    pub(crate) deletion_timestamp: Option<String>,
    pub(crate) finalizers: Option<Vec<String>>,
}

pub(crate) fn encode(object: &impl Serialize) -> String {
    serde_json::to_string(object).expect("Kubernetes objects have only strings as keys")
}

/// A response that cannot be decoded is as good as none.
pub(crate) fn decode<T: DeserializeOwned>(body: &str) -> Result<T, Failure> {
    // The error's own text may quote the body, which may be a Secret.
    serde_json::from_str(body).map_err(|error| {
        Failure::NoAnswer(format!("the answer cannot be decoded at column {}", error.column()))
    })
}
