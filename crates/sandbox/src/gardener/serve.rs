//! Gardener's API server. It takes over the writes to Shoots, and passes all else to the store.

use std::sync::Arc;

use http::Method;
use http::header::{ACCEPT, USER_AGENT};
use serde_json::Value;

use super::garden::Garden;
use super::shoot::{SHOOTS, shoots_path};
use super::{admission, generation, kubeconfig};
use crate::api::{JSON, MERGE_PATCH};
use crate::wire::{Call, Reply};
use crate::{ApiError, Json};

const CONFIRMATION: &str = "confirmation.gardener.cloud/deletion";
const VERSION: &str = "metadata.resourceVersion";

pub(super) async fn answer(garden: Arc<Garden>, call: Call) -> Result<Reply, ApiError> {
    let garden = &*garden;
    if call.target.group != "core.gardener.cloud" {
        return garden.api.send(call).await;
    }
    let caller = garden.gate.admit(&garden.api, &call);
    let reply = match (call.target.verb, call.target.resource.as_str()) {
        ("create", "shoots") => create(garden, &call, &caller.await?).await,
        ("update" | "patch", "shoots") => update(garden, &call, &caller.await?).await,
        ("delete" | "deletecollection", "shoots") => {
            caller.await?;
            delete(garden, &call).await
        }
        ("create", "shoots/adminkubeconfig") => {
            kubeconfig::issue(garden, &call, &caller.await?).await
        }
        _ => garden.api.send(call.clone()).await,
    };
    reply.map(generation::reveal_reply)
}

async fn create(garden: &Garden, call: &Call, caller: &str) -> Result<Reply, ApiError> {
    store_new(garden, call, call.object()?, caller).await
}

async fn store_new(
    garden: &Garden,
    call: &Call,
    mut shoot: Value,
    caller: &str,
) -> Result<Reply, ApiError> {
    admission::admit(&garden.api, &call.target.namespace, &mut shoot, None, caller).await?;
    generation::conceal(&mut shoot, 1, 1);
    write(garden, call, Method::POST, &shoots_path(&call.target.namespace), &shoot).await
}

async fn update(garden: &Garden, call: &Call, caller: &str) -> Result<Reply, ApiError> {
    let path = call.uri.path();
    loop {
        let stored = match garden.api.get(path).await {
            Err(absent) if absent.code == 404 && call.content_type().contains("apply-patch") => {
                return store_new(garden, call, try_patch(garden, call).await?, caller).await;
            }
            stored => stored?,
        };
        let old = generation::revealed(stored.clone());
        let (mut new, pinned) = if call.method == Method::PUT {
            (call.object()?, true)
        } else if call.content_type().starts_with(MERGE_PATCH) {
            let (mut new, patch) = (old.clone(), call.object()?);
            json_patch::merge(&mut new, &patch);
            crate::json::fill(new.at_mut(VERSION), old.at(VERSION).clone());
            (new, patch.has(VERSION))
        } else {
            (try_patch(garden, call).await?, false)
        };
        if new.has(VERSION) && new.at(VERSION) != old.at(VERSION) {
            if pinned {
                return Err(ApiError::conflict(SHOOTS, old.name()));
            }
            continue;
        }

        admission::admit(&garden.api, &call.target.namespace, &mut new, Some(&old), caller).await?;
        generation::advance(&mut new, &old, &stored);
        let reply = write(garden, call, Method::PUT, path, &new).await?;
        // A patch that names no version applies to whichever is the latest.
        if reply.code != 409 || pinned || new.at("metadata.uid") != old.at("metadata.uid") {
            return Ok(reply);
        }
    }
}

/// What a JSON patch or an apply would make of the Shoot, as worked out by the store.
async fn try_patch(garden: &Garden, call: &Call) -> Result<Value, ApiError> {
    let uri = format!("{}?dryRun=All&{}", call.uri.path(), call.uri.query().unwrap_or_default());
    let mut trial = Call { uri: uri.parse().map_err(ApiError::bad_request)?, ..call.clone() };
    trial.headers.remove(ACCEPT);
    garden.api.send(trial).await?.into_object().map(generation::revealed)
}

/// Writes with our own rights, since a caller who may patch need not be allowed to replace.
async fn write(
    garden: &Garden,
    call: &Call,
    method: Method,
    path: &str,
    shoot: &Value,
) -> Result<Reply, ApiError> {
    let options = call.uri.query().unwrap_or_default().split('&');
    let options =
        options.filter(|pair| pair.starts_with("dryRun=") || pair.starts_with("fieldManager="));
    let path = format!("{path}?{}", options.collect::<Vec<_>>().join("&"));
    let mut write = garden.api.call(method, &path, JSON, shoot)?;
    write.headers.extend(call.headers.get(USER_AGENT).map(|agent| (USER_AGENT, agent.clone())));
    garden.api.send(write).await
}

async fn delete(garden: &Garden, call: &Call) -> Result<Reply, ApiError> {
    let doomed = match call.target.verb {
        "delete" => vec![garden.api.get(call.uri.path()).await?],
        _ => garden.api.list(&call.uri.to_string()).await?,
    };
    if let Some(shoot) = doomed.iter().find(|shoot| shoot.annotation(CONFIRMATION) != Some("true"))
    {
        let why = format!("must have a {CONFIRMATION:?} annotation to delete");
        return Err(ApiError::forbidden(SHOOTS, shoot.name(), why));
    }
    garden.api.send(call.clone()).await
}
