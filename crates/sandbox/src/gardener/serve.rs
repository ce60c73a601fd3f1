//! Gardener's API server. It takes over the writes to Shoots, and passes all else to the store.

use std::sync::Arc;

use http::Method;
use http::header::{ACCEPT, USER_AGENT, WARNING};
use serde_json::Value;

use super::access::Caller;
use super::admission::Request;
use super::garden::Garden;
use super::shoot::{CONFIRMATION, INFRASTRUCTURE_TASK, SHOOTS, add_tasks, shoots_path};
use super::spelling::Spellings;
use super::{admission, generation, kubeconfig};
use crate::api::{JSON, MERGE_PATCH};
use crate::wire::{Call, Reply};
use crate::{ApiError, Json};

const INFRASTRUCTURE: &str = "spec.provider.infrastructureConfig";
const VERSION: &str = "metadata.resourceVersion";

pub(super) async fn answer(garden: Arc<Garden>, call: Call) -> Result<Reply, ApiError> {
    let garden = &*garden;
    if call.target.group != "core.gardener.cloud" {
        return garden.api.send(call).await;
    }
    let caller = garden.authorizer.authorize(&garden.api, &call);
    let reply = match (call.target.verb, call.target.resource.as_str()) {
        ("create" | "update" | "patch", "shoots") | ("update", "shoots/binding") => {
            let write = Write { garden, call: &call, caller: caller.await?, warnings: Vec::new() };
            write.answer().await
        }
        ("delete" | "deletecollection", "shoots") => {
            caller.await?;
            delete(garden, &call).await
        }
        ("create", "shoots/adminkubeconfig") => {
            kubeconfig::issue(garden, &call, &caller.await?.name).await
        }
        _ => garden.api.send(call.clone()).await,
    };
    reply.map(generation::reveal_reply)
}

/// A create, an update or a patch of a Shoot.
struct Write<'a> {
    garden: &'a Garden,
    call: &'a Call,
    caller: Caller,
    warnings: Vec<String>,
}

impl Write<'_> {
    async fn answer(mut self) -> Result<Reply, ApiError> {
        let outcome = match self.call.target.verb {
            "create" => self.create(self.call.object()?).await,
            _ => self.update().await,
        };
        let mut reply = match outcome {
            Err(refusal) if refusal.code != 0 => Reply::json(refusal.code, &refusal.status),
            outcome => outcome?,
        };
        // The store has warnings of its own, which Gardener would not send.
        reply.headers.remove(WARNING);
        for warning in self.warnings.into_iter().filter(|_| self.call.target.resource == "shoots") {
            let header = format!("299 - {warning:?}").parse().map_err(ApiError::internal)?;
            reply.headers.append(WARNING, header);
        }
        Ok(reply)
    }

    async fn admit(&mut self, shoot: &mut Value, old: Option<&Value>) -> Result<(), ApiError> {
        let (api, namespace) = (&self.garden.api, &self.call.target.namespace);
        self.warnings.clear();
        let request = Request { api, caller: &self.caller, namespace, old };
        admission::admit(request, shoot, &mut self.warnings).await
    }

    async fn create(&mut self, mut shoot: Value) -> Result<Reply, ApiError> {
        self.admit(&mut shoot, None).await?;
        generation::conceal(&mut shoot, 1, 1);
        let mut spellings = Spellings::default();
        spellings.update(&self.call.body);
        spellings.store(&mut shoot);
        let path = shoots_path(&self.call.target.namespace);
        write(self.garden, self.call, Method::POST, &path, &shoot).await
    }

    async fn update(&mut self) -> Result<Reply, ApiError> {
        let Self { garden, call, .. } = *self;
        let path = format!("{}/{}", shoots_path(&call.target.namespace), call.target.name);
        loop {
            let stored = match garden.api.get(&path).await {
                Err(absent)
                    if absent.code == 404 && call.content_type().contains("apply-patch") =>
                {
                    return self.create(try_patch(garden, call).await?).await;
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

            self.admit(&mut new, Some(&old)).await?;
            let mut spellings = Spellings::stored(&stored);
            let respelt = spellings.update(&call.body);
            let infrastructure = new.at(INFRASTRUCTURE);
            if infrastructure != old.at(INFRASTRUCTURE)
                || respelt.contains(&infrastructure.to_string())
            {
                add_tasks(&mut new, &[INFRASTRUCTURE_TASK]);
            }
            let spec_changed = new["spec"] != old["spec"] || !respelt.is_empty();
            generation::advance(&mut new, &old, &stored, spec_changed);
            spellings.store(&mut new);
            let reply = write(garden, call, Method::PUT, &path, &new).await?;
            // A patch that names no version applies to whichever is the latest.
            if reply.code != 409 || pinned || new.at("metadata.uid") != old.at("metadata.uid") {
                return Ok(reply);
            }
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
    let shoots = match call.target.verb {
        "delete" => vec![garden.api.get(call.uri.path()).await?],
        _ => garden.api.list(&call.uri.to_string()).await?,
    };
    if let Some(shoot) = shoots.iter().find(|shoot| shoot.annotation(CONFIRMATION) != Some("true"))
    {
        let why = format!("must have a {CONFIRMATION:?} annotation to delete");
        return Err(ApiError::forbidden(SHOOTS, shoot.name(), why));
    }
    garden.api.send(call.clone()).await
}
