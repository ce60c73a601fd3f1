//! Both API servers, as one store of JSON with resource versions and a log for watches.

use std::collections::BTreeMap;

use k8s_openapi::ByteString;
use serde_json::{Value, json};
use trellis_api::{SignedDuration, Timestamp};
use trellis_controller::request::{Failure, Kind, Request, Verb};

use crate::oracle::Oracle;

#[derive(Clone, Default)]
pub(crate) struct Servers {
    objects: BTreeMap<(Kind, String), Value>,
    /// The change at index `n` has the resource version `n + 1`.
    pub(crate) log: Vec<(Kind, Value)>,
    pub(crate) oracle: Oracle,
    pub(crate) now: Timestamp,
    /// Requests about a Runtime, a rollout or a Shoot.
    pub(crate) requests: usize,
}

pub(crate) fn name(object: &Value) -> &str {
    object["metadata"]["name"].as_str().unwrap()
}

impl Servers {
    pub(crate) fn get(&self, kind: Kind, name: &str) -> Option<&Value> {
        self.objects.get(&(kind, name.to_owned()))
    }

    pub(crate) fn all(&self, kind: Kind) -> Vec<Value> {
        let of_kind = self.objects.iter().filter(|((found, _), _)| *found == kind);
        of_kind.map(|(_, object)| object.clone()).collect()
    }

    /// Creates or replaces the object, whatever its resource version.
    pub(crate) fn put(&mut self, kind: Kind, mut object: Value) -> Value {
        let version = self.log.len() + 1;
        let metadata = match self.get(kind, name(&object)) {
            Some(live) if *live == object => return object,
            Some(live) => {
                let generation = live["metadata"]["generation"].as_i64().unwrap();
                json!({"generation": generation + i64::from(live["spec"] != object["spec"])})
            }
            None => {
                json!({"generation": 1, "uid": format!("uid-{version}"), "creationTimestamp": self.now})
            }
        };
        json_patch::merge(&mut object["metadata"], &metadata);
        object["metadata"]["resourceVersion"] = json!(version.to_string());
        self.oracle.see(kind, &object, self.now);
        self.log.push((kind, object.clone()));
        self.objects.insert((kind, name(&object).to_owned()), object.clone());
        object
    }

    pub(crate) fn patch(&mut self, kind: Kind, name: &str, patch: Value) {
        let mut object = self.get(kind, name).unwrap().clone();
        json_patch::merge(&mut object, &patch);
        self.put(kind, object);
    }

    pub(crate) fn serve(
        &mut self,
        Request { kind, name, verb, .. }: &Request,
    ) -> Result<Value, Failure> {
        let parse = |body: &str| serde_json::from_str::<Value>(body).unwrap();
        self.requests +=
            usize::from(matches!(kind, Kind::Runtime | Kind::RuntimeRollout | Kind::Shoot));
        let live = self.get(*kind, name).cloned().ok_or_else(|| refusal(404, "NotFound", name));
        let (sent, written) = match verb {
            Verb::Get if *kind == Kind::Namespace => {
                return Ok(json!({"metadata": {"name": name, "uid": "control-plane"}}));
            }
            Verb::Get => return live,
            Verb::List { .. } => {
                return Ok(json!({"kind": format!("{kind}List"), "items": self.all(*kind)}));
            }
            Verb::AdminKubeconfig(body) => {
                let lifetime = parse(body)["spec"]["expirationSeconds"].as_i64().unwrap();
                let status = json!({
                    "kubeconfig": ByteString(endpoint(name).into()),
                    "expirationTimestamp": self.now + SignedDuration::from_secs(lifetime),
                });
                return Ok(json!({"kind": "AdminKubeconfigRequest", "status": status}));
            }
            Verb::Create(body) if self.get(*kind, self::name(&parse(body))).is_some() => {
                return Err(refusal(409, "AlreadyExists", name));
            }
            Verb::Create(body) => return Ok(self.put(*kind, parse(body))),
            Verb::Update(body) => (parse(body), parse(body)),
            Verb::UpdateStatus(body) => {
                let mut object = live.clone()?;
                object["status"] = parse(body)["status"].take();
                (parse(body), object)
            }
            Verb::MergePatch(patch) | Verb::Apply { object: patch, .. } => {
                let mut object = live.clone()?;
                json_patch::merge(&mut object, patch);
                (patch.clone(), object)
            }
            Verb::Delete { .. } => panic!("nothing asks for the deletion of {kind} {name}"),
        };
        let live = live?;
        if sent["metadata"]["resourceVersion"] != live["metadata"]["resourceVersion"] {
            return Err(refusal(409, "Conflict", name));
        }
        self.oracle.judge(*kind, &live, &written, self.now);
        Ok(self.put(*kind, written))
    }
}

pub(crate) fn endpoint(shoot: &str) -> String {
    format!("https://api.{shoot}.example.com")
}

pub(crate) fn refusal(code: u16, reason: &str, name: &str) -> Failure {
    let status =
        json!({"status": "Failure", "code": code, "reason": reason, "details": {"name": name}});
    Failure::Answered(serde_json::from_value(status).unwrap())
}
