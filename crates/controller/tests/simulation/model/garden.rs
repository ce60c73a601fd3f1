//! Gardener's API server: admission, generations, and the confirmation of a deletion.

use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::ConfigMap;
use kube::ResourceExt;
use serde_json::{Value, json};
use trellis_api::gardener::OperationState;
use trellis_api::{SignedDuration, keys};

use super::objects::{Holder, Kubeconfig, LiveRuntime, LiveShoot};
use super::oracle::ShootWrite;
use super::order::Machine;
use super::servers::Servers;
use super::status::{Rejection, Reply, at_version};
use super::table::{Object, Stored};

pub(super) fn raise_generation(shoot: &mut Value) {
    let generation = &mut shoot["metadata"]["generation"];
    *generation = json!(generation.as_i64().unwrap() + 1);
}

impl Servers {
    /// A change by Gardener or its other users.
    pub(super) fn change_shoot(&mut self, name: &str, change: impl FnOnce(&mut Value)) {
        if let Some(live) = self.shoots.get(name) {
            let mut whole = live.whole.clone();
            change(&mut whole);
            self.shoots.put(LiveShoot::new(whole, live.holder.clone(), live.rolling_out));
        }
    }

    pub(super) fn insert_shoot(&mut self, mut whole: Value, holder: Holder) -> Stored<LiveShoot> {
        whole["metadata"]["uid"] = json!(self.uid());
        whole["metadata"]["generation"] = json!(1);
        whole["metadata"]["finalizers"] = json!(["gardener"]);
        self.shoots.put(LiveShoot::new(whole, holder, 0))
    }

    pub(super) fn begin_deletion(&mut self, name: &str) {
        let now = self.now;
        if self.shoots.get(name).is_some_and(|live| !live.shoot.is_deleting()) {
            self.change_shoot(name, |shoot| {
                shoot["metadata"]["deletionTimestamp"] = json!(now);
                raise_generation(shoot);
            });
        }
    }

    pub(super) fn create_shoot(&mut self, by: &LiveRuntime, mut whole: Value) -> Reply<String> {
        self.mutate(&mut whole);
        self.admit(&whole)?;
        if self.shoots.get(whole["metadata"]["name"].as_str().unwrap()).is_some() {
            return Err(Rejection::AlreadyExists);
        }
        let holder = self.check_creation(by);
        Ok(self.insert_shoot(whole, holder).json())
    }

    pub(super) fn update_shoot(
        &mut self,
        by: &LiveRuntime,
        name: &str,
        mut whole: Value,
    ) -> Reply<String> {
        let live = self.shoot_to_write(name, whole["metadata"]["resourceVersion"].as_str())?;
        self.mutate(&mut whole);
        if whole["spec"] != live.whole["spec"] {
            if live.shoot.is_deleting() {
                return Err(Rejection::Conflict);
            }
            self.admit(&whole)?;
            if !live.shoot.confines_updates() {
                raise_generation(&mut whole);
            }
        }
        let holder = self.check_shoot_write(by, &live, ShootWrite::Update);
        Ok(self.shoots.put(LiveShoot::new(whole, holder, live.rolling_out)).json())
    }

    pub(super) fn patch_shoot(
        &mut self,
        by: &LiveRuntime,
        name: &str,
        patch: &Value,
    ) -> Reply<String> {
        let live = self.shoot_to_write(name, patch["metadata"]["resourceVersion"].as_str())?;
        let mut whole = live.whole.clone();
        let annotations = whole["metadata"]["annotations"].as_object_mut().unwrap();
        annotations.extend(patch["metadata"]["annotations"].as_object().unwrap().clone());
        annotations.retain(|_, value| !value.is_null());
        let releases =
            patch["metadata"]["annotations"].get(keys::shoot::RUNTIME_ID) == Some(&Value::Null);
        let write = if releases { ShootWrite::Release } else { ShootWrite::Use };
        let failed = live.state() == Some(OperationState::Failed);
        if failed && annotations.remove(keys::shoot::OPERATION).is_some() {
            raise_generation(&mut whole);
        }
        self.mutate(&mut whole);
        let holder = self.check_shoot_write(by, &live, write);
        Ok(self.shoots.put(LiveShoot::new(whole, holder, live.rolling_out)).json())
    }

    pub(super) fn delete_shoot(
        &mut self,
        by: &LiveRuntime,
        name: &str,
        version: Option<&str>,
    ) -> Reply<String> {
        let live = self.shoot_to_write(name, version)?;
        if live.shoot.annotation(keys::shoot::CONFIRM_DELETION) != Some("true") {
            return Err(Rejection::Unconfirmed);
        }
        self.check_shoot_write(by, &live, ShootWrite::Delete);
        self.begin_deletion(name);
        Ok(self.shoots.get(name).unwrap().json())
    }

    pub(super) fn admin_kubeconfig(&self, shoot: &str, request: &Value) -> Reply<String> {
        let live = self.shoots.get(shoot).ok_or(Rejection::NotFound)?;
        let kubeconfig = Kubeconfig {
            endpoint: live.shoot.api_endpoints().next().ok_or(Rejection::NoAddress)?.to_owned(),
            shoot_uid: live.shoot.metadata.uid.clone(),
        };
        let lifetime = request["spec"]["expirationSeconds"].as_i64().unwrap();
        let status = json!({
            "kubeconfig": ByteString(serde_json::to_vec(&kubeconfig).unwrap()),
            "expirationTimestamp": self.now + SignedDuration::from_secs(lifetime),
        });
        Ok(json!({"kind": "AdminKubeconfigRequest", "status": status}).to_string())
    }

    pub(super) fn write_config_map(&mut self, mut wanted: ConfigMap) -> Reply<String> {
        match (self.config_maps.get(wanted.name()), wanted.resource_version()) {
            (None, None) => wanted.metadata.uid = Some(self.uid()),
            (None, Some(_)) => return Err(Rejection::NotFound),
            (Some(_), None) => return Err(Rejection::AlreadyExists),
            (Some(live), Some(version)) => _ = at_version(live, Some(&version))?,
        }
        Ok(self.config_maps.put(wanted).json())
    }

    pub(super) fn delete_config_map(&mut self, name: &str, uid: &str) -> Reply<()> {
        if self.config_maps.get(name).ok_or(Rejection::NotFound)?.uid().as_deref() != Some(uid) {
            return Err(Rejection::Conflict);
        }
        self.config_maps.remove(name);
        Ok(())
    }

    fn shoot_to_write(&self, name: &str, version: Option<&str>) -> Reply<Stored<LiveShoot>> {
        at_version(self.shoots.get(name).ok_or(Rejection::NotFound)?, version)
    }

    fn mutate(&self, shoot: &mut Value) {
        if let Some(mark) = self.lossy_mark.filter(|_| self.webhook) {
            shoot["metadata"]["annotations"].as_object_mut().unwrap().remove(mark);
        }
    }

    fn admit(&self, shoot: &Value) -> Reply<()> {
        if shoot["spec"]["provider"]["workers"][0]["machine"]["type"] == Machine::Unheard.name() {
            return Err(Rejection::UnknownMachine);
        }
        if self.lacks_binding { Err(Rejection::NoBinding) } else { Ok(()) }
    }
}
