//! RBAC for the requests that Gardener answers itself. The real server is the judge.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use http::header::AUTHORIZATION;
use http::{HeaderMap, Method};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::shoot::SHOOTS;
use crate::api::{JSON, plural};
use crate::wire::{Call, Target};
use crate::{Api, ApiError, Json};

/// How long a grant is remembered, as any aggregated API server does.
const GRANT_TTL: Duration = Duration::from_secs(2);

pub(super) struct Caller {
    pub(super) name: String,
    login: HeaderMap,
}

impl Caller {
    /// Whoever refers a Shoot to an object of the core group must be allowed to read it.
    pub(super) async fn may_get(
        &self,
        api: &Api,
        kind: &str,
        namespace: &str,
        name: &str,
    ) -> Result<bool, ApiError> {
        let access =
            json!({"verb": "get", "resource": plural(kind), "namespace": namespace, "name": name});
        is_allowed(api, &self.login, access).await
    }
}

#[derive(Default)]
pub(super) struct Authorizer {
    grants: Mutex<HashMap<String, (Instant, String)>>,
}

impl Authorizer {
    /// The caller, if it may make this request.
    pub(super) async fn authorize(&self, api: &Api, call: &Call) -> Result<Caller, ApiError> {
        let Target { verb, group, namespace, resource, name } = &call.target;
        let login = call.headers.iter().filter(|(header, _)| {
            **header == AUTHORIZATION || header.as_str().starts_with("impersonate-")
        });
        let login: HeaderMap =
            login.map(|(header, value)| (header.clone(), value.clone())).collect();
        let key = format!("{verb} {namespace} {resource} {login:?}");
        if let Some((since, user)) = self.grants.lock().get(&key)
            && since.elapsed() < GRANT_TTL
        {
            return Ok(Caller { name: user.clone(), login });
        }

        let path = "/apis/authentication.k8s.io/v1/selfsubjectreviews";
        let review = ask(api, &login, path, json!({})).await?;
        let user = review.text("status.userInfo.username").to_owned();

        let (main, subresource) = resource.split_once('/').unwrap_or((resource, ""));
        let access = json!({
            "verb": verb, "group": group, "namespace": namespace,
            "resource": main, "subresource": subresource,
        });
        if !is_allowed(api, &login, access).await? {
            let why = format!(
                "User {user:?} cannot {verb} resource {resource:?} in API group {group:?} in the \
                 namespace {namespace:?}"
            );
            return Err(ApiError::forbidden(SHOOTS, name, why));
        }
        self.grants.lock().insert(key, (Instant::now(), user.clone()));
        Ok(Caller { name: user, login })
    }
}

async fn is_allowed(api: &Api, login: &HeaderMap, access: Value) -> Result<bool, ApiError> {
    let path = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews";
    let question = json!({"spec": {"resourceAttributes": access}});
    Ok(ask(api, login, path, question).await?.at("status.allowed") == true)
}

async fn ask(api: &Api, login: &HeaderMap, path: &str, question: Value) -> Result<Value, ApiError> {
    let mut call = api.call(Method::POST, path, JSON, &question)?;
    call.headers.remove(AUTHORIZATION);
    call.headers.extend(login.clone());
    api.send(call).await?.into_object()
}
