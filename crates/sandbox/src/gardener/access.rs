//! RBAC for the requests that Gardener answers itself. The real server is the judge.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use http::header::AUTHORIZATION;
use http::{HeaderMap, Method};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::shoot::SHOOTS;
use crate::api::JSON;
use crate::wire::{Call, Target};
use crate::{Api, ApiError, Json};

/// How long a grant is remembered, as any aggregated API server does.
const MEMORY: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Gate {
    grants: Mutex<HashMap<String, (Instant, String)>>,
}

impl Gate {
    /// The caller's name, if it may make this request.
    pub(super) async fn admit(&self, api: &Api, call: &Call) -> Result<String, ApiError> {
        let Target { verb, group, namespace, resource, name } = &call.target;
        let login = call.headers.iter().filter(|(header, _)| {
            **header == AUTHORIZATION || header.as_str().starts_with("impersonate-")
        });
        let login: HeaderMap =
            login.map(|(header, value)| (header.clone(), value.clone())).collect();
        let key = format!("{verb} {namespace} {resource} {login:?}");
        if let Some((since, user)) = self.grants.lock().get(&key)
            && since.elapsed() < MEMORY
        {
            return Ok(user.clone());
        }

        let path = "/apis/authentication.k8s.io/v1/selfsubjectreviews";
        let review = ask(api, &login, path, json!({})).await?;
        let user = review.text("status.userInfo.username").to_owned();

        let (main, subresource) = resource.split_once('/').unwrap_or((resource, ""));
        let question = json!({"spec": {"resourceAttributes": {
            "verb": verb, "group": group, "namespace": namespace,
            "resource": main, "subresource": subresource,
        }}});
        let path = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews";
        if ask(api, &login, path, question).await?.at("status.allowed") != true {
            let why = format!(
                "User {user:?} cannot {verb} resource {resource:?} in API group {group:?} in the \
                 namespace {namespace:?}"
            );
            return Err(ApiError::forbidden(SHOOTS, name, why));
        }
        self.grants.lock().insert(key, (Instant::now(), user.clone()));
        Ok(user)
    }
}

async fn ask(api: &Api, login: &HeaderMap, path: &str, question: Value) -> Result<Value, ApiError> {
    let mut call = api.call(Method::POST, path, JSON, &question)?;
    call.headers.remove(AUTHORIZATION);
    call.headers.extend(login.clone());
    api.send(call).await?.into_object()
}
