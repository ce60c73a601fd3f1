//! A front's log, and ways to pick requests from it.

use std::fmt;
use std::sync::Arc;
use std::time::Instant;

use crate::wire::Call;

/// A request that reached a front.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Logged {
    pub method: String,
    /// With the query.
    pub path: String,
    /// As in RBAC: `get`, `list`, `watch`, `create`, `update`, `patch`, `delete`.
    pub verb: &'static str,
    /// As in RBAC: `shoots`, `shoots/adminkubeconfig`. Empty for a path such as `/readyz`.
    pub resource: String,
    /// The object's name, also for a create.
    pub name: String,
    pub user_agent: String,
    pub at: Instant,
    /// The status that the client was sent, if any yet.
    pub code: Option<u16>,
}

impl Logged {
    pub(super) fn of(call: &Call) -> Self {
        #[derive(serde::Deserialize)]
        struct Object {
            metadata: Metadata,
        }
        #[derive(serde::Deserialize)]
        struct Metadata {
            name: String,
        }
        let name = match call.target.name.as_str() {
            "" => serde_json::from_slice(&call.body)
                .map(|object: Object| object.metadata.name)
                .unwrap_or_default(),
            name => name.to_owned(),
        };
        let user_agent = call.headers.get("user-agent").and_then(|value| value.to_str().ok());
        Self {
            method: call.method.to_string(),
            path: call.uri.to_string(),
            verb: call.target.verb,
            resource: call.target.resource.clone(),
            name,
            user_agent: user_agent.unwrap_or_default().to_owned(),
            at: Instant::now(),
            code: None,
        }
    }
}

impl fmt::Display for Logged {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let code = self.code.map_or("no answer".to_owned(), |code| code.to_string());
        write!(f, "{} {} ({code})", self.method, self.path)
    }
}

/// A kind of request: `Requests::writes().to("shoots").named("aws-1")`.
///
/// A resource is spelt as in RBAC, so `shoots` does not cover `shoots/adminkubeconfig`.
#[derive(Clone)]
#[must_use]
pub struct Requests(Arc<dyn Fn(&Logged) -> bool + Send + Sync>);

impl Requests {
    pub fn any() -> Self {
        Self(Arc::new(|_| true))
    }

    /// Everything but reads and watches. A dry run counts too.
    pub fn writes() -> Self {
        Self::any().matching(|request| request.method != "GET")
    }

    pub fn verb(verb: &'static str) -> Self {
        Self::any().matching(move |request| request.verb == verb)
    }

    pub fn create(resource: &str) -> Self {
        Self::verb("create").to(resource)
    }

    pub fn watches() -> Self {
        Self::verb("watch")
    }

    pub fn to(self, resource: &str) -> Self {
        let resource = resource.to_owned();
        self.matching(move |request| request.resource == resource)
    }

    pub fn named(self, name: &str) -> Self {
        let name = name.to_owned();
        self.matching(move |request| request.name == name)
    }

    pub fn path_contains(self, part: &str) -> Self {
        let part = part.to_owned();
        self.matching(move |request| request.path.contains(&part))
    }

    pub fn except(self, others: Self) -> Self {
        self.matching(move |request| !others.matches(request))
    }

    pub fn matching(self, test: impl Fn(&Logged) -> bool + Send + Sync + 'static) -> Self {
        Self(Arc::new(move |request| self.matches(request) && test(request)))
    }

    pub(super) fn matches(&self, request: &Logged) -> bool {
        (self.0)(request)
    }
}
