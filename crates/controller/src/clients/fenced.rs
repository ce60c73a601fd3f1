//! The one place where a request leaves the controller.

use crate::ports::{ApiServer, WriteFence};
use crate::request::{Failure, Head, Request, Response, Verb};

/// Sends a write only while this process leads. A response is a success only if it is what was
/// asked for: a proxy's login page comes with a 200, too.
pub(crate) async fn send(
    server: &dyn ApiServer,
    fence: &dyn WriteFence,
    request: Request,
) -> Result<Response, Failure> {
    if request.is_write() && !fence.may_write() {
        return Err(Failure::NotSent("this process may not write".to_owned()));
    }
    let expected = Expected::by(&request);
    let response = server.send(request).await?;
    match serde_json::from_str(&response.body) {
        Ok(head) if expected.matches(&head) => Ok(response),
        Ok(_) => Err(Failure::NoAnswer("the answer is not what was asked for".to_owned())),
        Err(_) => Err(Failure::NoAnswer("the answer is not JSON".to_owned())),
    }
}

/// `None` if the server itself says that there is no object of that name.
pub(crate) fn found(
    name: &str,
    sent: Result<Response, Failure>,
) -> Result<Option<String>, Failure> {
    match sent {
        Err(failure) if failure.is_absence_of(name) => Ok(None),
        sent => sent.map(|response| Some(response.body)),
    }
}

enum Expected {
    Named(String),
    Created,
    List,
    /// The object, or a `Status`.
    Deleted(String),
    AdminKubeconfig,
}

impl Expected {
    fn by(request: &Request) -> Self {
        match request.verb {
            Verb::Create(_) => Self::Created,
            Verb::List { .. } => Self::List,
            Verb::Delete { .. } => Self::Deleted(request.name.clone()),
            Verb::AdminKubeconfig(_) => Self::AdminKubeconfig,
            _ => Self::Named(request.name.clone()),
        }
    }

    fn matches(&self, Head { kind, metadata }: &Head) -> bool {
        match self {
            Self::Named(name) => metadata.name == *name,
            Self::Created => !metadata.name.is_empty(),
            Self::List => kind.ends_with("List"),
            Self::Deleted(name) => metadata.name == *name || kind == "Status",
            Self::AdminKubeconfig => kind == "AdminKubeconfigRequest",
        }
    }
}
