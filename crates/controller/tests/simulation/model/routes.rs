//! From a request to the server's handler, and its name in the journal.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use trellis_api::keys;
use trellis_controller::request::{Failure, Kind, Request, Response, Verb};

use super::objects::LiveRuntime;
use super::oracle::ShootWrite;
use super::process::Server;
use super::servers::Servers;
use super::status::{Rejection, Reply};
use super::table::{Object, Table};

const DELETED: &str = r#"{"kind":"Status","status":"Success"}"#;

impl Servers {
    /// `by` is the Runtime that the request is made for, as the operator knows it.
    pub(super) fn serve(
        &mut self,
        server: &Server,
        request: &Request,
        by: Option<&LiveRuntime>,
    ) -> Result<Response, Failure> {
        let reply = match server {
            Server::ControlPlane => self.serve_control_plane(request),
            Server::NeighboursControlPlane => {
                self.neighbour.as_mut().unwrap().serve_control_plane(request)
            }
            Server::Gardener => self.serve_gardener(request, by),
            Server::Cluster(uid) => self.serve_cluster(uid, request, by.unwrap())?,
        };
        let name = match &request.verb {
            Verb::Create(body) => {
                parse::<Value>(body)["metadata"]["name"].as_str().unwrap().to_owned()
            }
            _ => request.name.clone(),
        };
        let body = reply.map_err(|rejection| rejection.about(request.kind, &name))?;
        Ok(Response { body, warnings: Vec::new() })
    }

    fn serve_control_plane(&mut self, Request { kind, name, verb, .. }: &Request) -> Reply<String> {
        match (kind, verb) {
            (Kind::Namespace, Verb::Get) => {
                let uid = if self.is_neighbour { "theirs" } else { "ours" };
                Ok(json!({"metadata": {"name": name, "uid": uid}}).to_string())
            }
            (Kind::Runtime, Verb::Get) => get(&self.runtimes, name),
            (Kind::Runtime, Verb::MergePatch(patch)) => self.patch_runtime(name, patch),
            (Kind::Runtime, Verb::UpdateStatus(body)) => self.update_status(name, &parse(body)),
            (Kind::GardenerCluster, Verb::Get) => get(&self.clusters, name),
            (Kind::GardenerCluster, Verb::Create(body)) => self.create_cluster(parse(body)),
            (Kind::GardenerCluster, Verb::Update(body)) => self.update_cluster(parse(body)),
            (Kind::GardenerCluster, Verb::UpdateStatus(body)) => {
                self.update_cluster_status(name, &parse(body))
            }
            (Kind::GardenerCluster, Verb::Delete { uid, .. }) => {
                Ok(self.delete_cluster(name, uid)?.unwrap_or_else(|| DELETED.to_owned()))
            }
            (Kind::Secret, Verb::Get) => get(&self.secrets, name),
            (Kind::Secret, Verb::Create(body) | Verb::Update(body)) => {
                self.write_secret(parse(body))
            }
            (Kind::Secret, Verb::Delete { resource_version, .. }) => {
                self.delete_secret(name, resource_version.as_deref()).map(|()| DELETED.to_owned())
            }
            _ => panic!("the control plane does not serve {verb:?} of {kind}"),
        }
    }

    fn serve_gardener(&mut self, request: &Request, by: Option<&LiveRuntime>) -> Reply<String> {
        let Request { kind, name, verb, .. } = request;
        match (kind, verb) {
            (Kind::SystemConfigMap, Verb::Get) => Err(Rejection::NotFound),
            (Kind::Shoot, Verb::List { .. }) => Ok(json!({"kind": "ShootList"}).to_string()),
            (Kind::Shoot, Verb::Get) => get(&self.shoots, name),
            (Kind::Shoot, Verb::Create(body)) => self.create_shoot(by.unwrap(), parse(body)),
            (Kind::Shoot, Verb::Update(body)) => self.update_shoot(by.unwrap(), name, parse(body)),
            (Kind::Shoot, Verb::MergePatch(patch)) => self.patch_shoot(by.unwrap(), name, patch),
            (Kind::Shoot, Verb::Delete { resource_version, .. }) => {
                self.delete_shoot(by.unwrap(), name, resource_version.as_deref())
            }
            (Kind::Shoot, Verb::AdminKubeconfig(body)) => self.admin_kubeconfig(name, &parse(body)),
            (Kind::ConfigMap, Verb::Get) => get(&self.config_maps, name),
            (Kind::ConfigMap, Verb::Create(body) | Verb::Update(body)) => {
                self.write_config_map(parse(body))
            }
            (Kind::ConfigMap, Verb::Delete { uid, .. }) => {
                self.delete_config_map(name, uid).map(|()| DELETED.to_owned())
            }
            _ => panic!("Gardener does not serve {verb:?} of {kind}"),
        }
    }

    /// A cluster stores nothing, so each set-up creates its provisioning info, which has the size.
    fn serve_cluster(
        &mut self,
        uid: &str,
        request: &Request,
        by: &LiveRuntime,
    ) -> Result<Reply<String>, Failure> {
        let live = self.shoots.all().find(|live| live.shoot.metadata.uid == uid).cloned();
        let live = live.ok_or_else(|| Failure::NotSent("connection refused".to_owned()))?;
        Ok(match (request.kind, &request.verb) {
            (Kind::Namespace, Verb::Get) => {
                Ok(json!({"metadata": {"name": request.name}}).to_string())
            }
            (Kind::ConfigMap, Verb::Get) => Err(Rejection::NotFound),
            (Kind::ConfigMap, Verb::Create(body)) => {
                let size =
                    body.split("autoScalerMax: ").nth(1).unwrap().split('\\').next().unwrap();
                self.check_shoot_write(by, &live, ShootWrite::Use);
                self.oracle.note_set_up(uid, size.parse().unwrap());
                Ok(body.clone())
            }
            (kind, Verb::List { .. }) => Ok(json!({"kind": format!("{kind}List")}).to_string()),
            _ => panic!("a cluster does not serve {request:?}"),
        })
    }
}

fn get<T: Object>(table: &Table<T>, name: &str) -> Reply<String> {
    table.get(name).map(|live| live.json()).ok_or(Rejection::NotFound)
}

fn parse<T: DeserializeOwned>(body: &str) -> T {
    serde_json::from_str(body).unwrap()
}

/// Such as `UpdateShoot`. A patch is named after what it is for.
pub(super) fn describe(server: &Server, Request { kind, verb, .. }: &Request) -> String {
    let patch = match (verb, server) {
        (_, Server::Cluster(_)) => return "SetUp".to_owned(),
        (Verb::MergePatch(patch), _) => &patch["metadata"],
        _ => {
            let verb = format!("{verb:?}");
            return format!("{}{kind}", verb.split([' ', '(']).next().unwrap());
        }
    };
    let sets = |key: &str| patch["annotations"].get(key).map(|value| !value.is_null());
    let purposes = [
        ("Bind", sets(keys::runtime::BOUND_SHOOT) == Some(true)),
        ("Unbind", sets(keys::runtime::BOUND_SHOOT) == Some(false)),
        ("Clear", *kind == Kind::Runtime && patch.get("annotations").is_some()),
        ("RemoveFinalizer", *kind == Kind::Runtime),
        ("Release", sets(keys::shoot::RUNTIME_ID) == Some(false)),
        ("Claim", sets(keys::shoot::RUNTIME_ID) == Some(true)),
        ("Retry", sets(keys::shoot::HANDLED_RETRY).is_some()),
        ("AutomaticRetry", sets(keys::shoot::AUTOMATIC_RETRIES) == Some(true)),
        ("ResetRetries", sets(keys::shoot::AUTOMATIC_RETRIES) == Some(false)),
        ("ConfirmDeletion", sets(keys::shoot::CONFIRM_DELETION).is_some()),
    ];
    purposes.into_iter().find(|(_, holds)| *holds).map_or("Patch", |(name, _)| name).to_owned()
}
