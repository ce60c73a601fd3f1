//! Requests to Gardener for the copies of a cluster's registry credentials.

use std::collections::BTreeMap;
use std::sync::Once;

use k8s_openapi::api::core::v1::Secret;
use kube::ResourceExt;
use serde::Deserialize;
use serde_json::json;
use tracing::warn;
use trellis_api::gardener::{OperationState, Shoot};
use trellis_api::keys::registry_cache::DIRTY;
use trellis_api::spec::RegistryCache;
use trellis_api::{Cause, Diagnosis, Owner};
use trellis_lifecycle::EventRecord;
use trellis_lifecycle::registry_cache::{Copies, CopyStep};

use super::configs::read_secret;
use super::error::Error;
use crate::context::Context;
use crate::request::{Failure, Kind, Request, Verb, decode};
use crate::setup::Cluster;
use crate::snapshot::Snapshot;

const ROLE: &str = "config/rbac/garden-registry-cache.yaml";

/// One Runtime's access to the Gardener project.
#[derive(Clone, Copy)]
pub(super) struct Project<'a> {
    pub(super) snapshot: &'a Snapshot,
    pub(super) cx: &'a Context,
}

impl<'a> Project<'a> {
    pub(super) async fn list(self) -> Result<Copies<'a>, Failure> {
        #[derive(Deserialize)]
        struct List {
            items: Vec<Secret>,
        }
        let Snapshot { key, .. } = self.snapshot;
        let labels = Some(Copies::selector(key));
        let list = Verb::List { labels, limit: None, continue_token: None };
        let list = self.cx.gardener.send(Kind::Secret.request("", list).made_for(key)).await?;
        Ok(Copies::new(key, self.snapshot.shoot_name(), decode::<List>(&list.body)?.items))
    }

    /// The name of a copy of the cluster's Secret `source` as it is now.
    pub(super) async fn copy(
        self,
        cache: &RegistryCache,
        source: &str,
        copies: &Copies<'_>,
        shoot: &Shoot,
        cluster: Cluster<'_>,
    ) -> Result<String, Error> {
        let source = read_secret(cache, source, cluster).await?;
        let name = match copies.step(cache, &source, shoot) {
            CopyStep::Use(name) => name,
            CopyStep::Wait(why) => return Err(Error::Fault(why)),
            // A deletion that began during this look may have swept the project already.
            CopyStep::Create(_) if self.is_deleting() => return Err(Error::Stale),
            CopyStep::Create(copy) => {
                let created = self.send(Kind::Secret.create(&copy)).await;
                created.map_err(|failure| interpret(failure.without_message()))?;
                copy.name_any()
            }
        };
        // Trellis goes by the data. KIM, should the fleet return to it, goes by this label.
        for replaced in copies.replaced(cache, &name) {
            let label = Verb::MergePatch(json!({"metadata": {"labels": {DIRTY: "true"}}}));
            let labelled = self.send(Kind::Secret.request(&replaced, label)).await;
            labelled.map_err(|failure| interpret(failure.without_message()))?;
        }
        Ok(name)
    }

    /// Deletes the unused copies, and says whether it could. Until Gardener has succeeded, the
    /// running cache may still have one of them.
    pub(super) async fn clean_up(
        self,
        copies: &Copies<'_>,
        current: &BTreeMap<String, String>,
        shoot: &Shoot,
    ) -> Result<bool, Error> {
        let unused = copies.unused(current, shoot.cache_secrets());
        let last = shoot.current_operation();
        if !unused.is_empty() && last.is_none_or(|it| it.outcome() != OperationState::Succeeded) {
            return Ok(false);
        }
        self.delete(copies, unused, Some(shoot)).await.map_err(interpret)?;
        Ok(true)
    }

    /// Spares those that a Shoot other than `own` may need.
    async fn delete(
        self,
        copies: &Copies<'_>,
        mut unused: Vec<&Secret>,
        own: Option<&Shoot>,
    ) -> Result<(), Failure> {
        if unused.is_empty() {
            return Ok(());
        }
        let Some(shoots) = self.cx.stores.shoots_of_no_other_shard() else {
            return Err(Failure::NotSent("the Shoots have not been listed yet".to_owned()));
        };
        for (name, entry) in shoots {
            match entry.unpack() {
                _ if own.is_some_and(|own| own.metadata.name == *name) => {}
                Ok(other) => unused.retain(|copy| !copies.is_claimed_by(copy, &other)),
                Err(_) => {
                    let text = self.send(Kind::Shoot.get(&name)).await?.unwrap_or_default();
                    unused.retain(|copy| !text.contains(&copy.name_any()));
                }
            }
        }
        for copy in unused {
            let uid = copy.uid().unwrap_or_default();
            self.send(Kind::Secret.delete(&copy.name_any(), &uid, None)).await?;
        }
        Ok(())
    }

    async fn send(self, request: Request) -> Result<Option<String>, Failure> {
        self.cx.gardener.find(request.made_for(&self.snapshot.key)).await
    }

    fn is_deleting(self) -> bool {
        self.cx.stores.runtimes.get(&self.snapshot.key).present().is_none_or(|it| it.deleting)
    }
}

/// For a Runtime whose Shoot is gone. An operator that does not collect caches may lack the right,
/// as an earlier release's role does, and that must not block deletions.
pub(crate) async fn delete_all(snapshot: &Snapshot, cx: &Context) -> Result<(), Failure> {
    static SAY_ONCE: Once = Once::new();
    let project = Project { snapshot, cx };
    let deleted = async {
        let copies = project.list().await?;
        project.delete(&copies, copies.all(), None).await
    };
    let is_optional = cx.options.policy.registry_cache_period.is_none();
    match deleted.await {
        Err(failure) if is_optional && failure.code() == Some(403) => {
            let advice = format!(
                "A deletion leaves any copies of registry credentials in Gardener, until {ROLE} is applied."
            );
            SAY_ONCE.call_once(|| warn!("{advice}"));
            let mut caches = snapshot.runtime.spec.image_registry_cache.iter().flatten();
            if caches.any(|cache| cache.config.secret_reference_name.is_some()) {
                let event = EventRecord::new(true, "RegistryCredentialsLeft", &advice);
                cx.events.record(&*snapshot.runtime, event);
            }
            Ok(())
        }
        deleted => deleted,
    }
}

pub(super) fn interpret(failure: Failure) -> Error {
    if !matches!(failure.code(), Some(400 | 403 | 413 | 422)) {
        return Error::Gardener(failure);
    }
    let summary = "Gardener refused a request about the copies of registry credentials.";
    Diagnosis::new(Cause::GardenerAccessDenied, "cache-copy-refused", summary)
        .retried_for(Owner::Platform)
        .with_evidence(failure.to_string())
        .with_remedy(format!("Apply {ROLE}, and check the project's quota of Secrets."))
        .into()
}
