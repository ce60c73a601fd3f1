//! How the Shoot compares with the caches, and the status that each RegistryCacheConfig gets.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use trellis_api::spec::{RegistryCache, RegistryCacheConfig};
use trellis_api::{ConditionType, Diagnosis, Owner, Timestamp};
use trellis_diagnose::sanitize;
use trellis_shoot::same_cache;

use crate::model::caches::UpdatePhase;
use crate::model::timing::whole_seconds;

const MESSAGE_BYTES: usize = 1024;

/// The caches that a Shoot has.
pub struct Running(pub Vec<RegistryCacheConfig>);

impl Running {
    /// Without any cache, the Runtime's generation alone decides: the extension may be another's.
    pub fn differ_from(&self, caches: &[RegistryCache], copies: &BTreeMap<String, String>) -> bool {
        let has_surplus = !caches.is_empty() && self.0.len() > caches.len();
        has_surplus || !caches.iter().all(|cache| self.has(cache, copies))
    }

    /// Whether an update with these copies of credentials would leave the cache as it is.
    pub fn has(&self, cache: &RegistryCache, copies: &BTreeMap<String, String>) -> bool {
        let copy = copies.get(&cache.uid);
        self.0.iter().any(|running| {
            let mut wanted = cache.config.clone();
            wanted.http.clone_from(&running.http);
            if wanted.secret_reference_name.as_ref().is_some_and(|name| !name.is_empty()) {
                wanted.secret_reference_name =
                    copy.or(running.secret_reference_name.as_ref()).cloned();
            }
            same_cache(&wanted, running)
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ConfigState<'a> {
    Pending,
    Ready,
    NotCopied(&'a Diagnosis),
    NotRendered(&'a Diagnosis),
}

impl<'a> ConfigState<'a> {
    /// Of a config that nothing is wrong with. One that is ready stays so during other updates.
    pub fn of(config: &Value, is_running: bool, update: &'a UpdatePhase) -> Self {
        match (is_running, update) {
            (true, UpdatePhase::RolledOut) => Self::Ready,
            (true, _) if config["status"]["state"] == "Ready" => Self::Ready,
            (false, UpdatePhase::Refused(refusal)) => Self::NotRendered(refusal),
            _ => Self::Pending,
        }
    }
}

/// The config with this state, unless it shows that already.
pub fn with_state(config: &Value, state: ConfigState, now: Timestamp) -> Option<Value> {
    let type_ = ConditionType::RegistryCacheConfigured.as_str();
    let (word, status, reason, message) = match state {
        ConfigState::Pending => ("Pending", "Unknown", type_, "The cache is being set up.".into()),
        ConfigState::Ready => ("Ready", "True", type_, "The cache is set up.".into()),
        ConfigState::NotCopied(why) => {
            ("Error", "False", "RegistryCacheGardenClusterConfigurationFailed", for_users(why))
        }
        ConfigState::NotRendered(why) => {
            ("Error", "False", "RegistryCacheExtensionConfigurationFailed", for_users(why))
        }
    };
    let mut conditions = config["status"]["conditions"].as_array().cloned().unwrap_or_default();
    let earlier = conditions.extract_if(.., |it| it["type"] == type_).next().unwrap_or_default();
    let is_same = config["status"]["state"] == word
        && earlier["status"] == status
        && earlier["reason"] == reason
        && (word != "Error" || earlier["message"] == message);
    if is_same {
        return None;
    }

    let since = Some(&earlier["lastTransitionTime"]).filter(|it| it.is_string());
    let since = since.filter(|_| earlier["status"] == status).cloned();
    conditions.push(json!({
        "type": type_,
        "status": status,
        "reason": reason,
        "message": message,
        "lastTransitionTime": since.unwrap_or_else(|| json!(whole_seconds(now))),
    }));
    let mut changed = config.clone();
    json_patch::merge(&mut changed, &json!({"status": {"state": word, "conditions": conditions}}));
    Some(changed)
}

/// The cluster's users read this. What they cannot mend may name the platform's own objects.
fn for_users(why: &Diagnosis) -> String {
    match why.owner {
        Owner::User => sanitize(&why.message(), MESSAGE_BYTES),
        _ => format!("The platform could not apply it ({}). Ask its operators.", why.cause),
    }
}
