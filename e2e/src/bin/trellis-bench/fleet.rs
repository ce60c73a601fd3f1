//! A fleet of any size, as copies of one cluster that the operator really provisioned.
//!
//! Copies differ in names and UIDs. They share the template's endpoint and credentials, so that
//! their probes succeed, and the gardenlet leaves them alone.

use std::ops::Range;

use anyhow::{Context, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::Value;
use trellis_e2e::{Api, Json, MANUAL_ANNOTATION, documents};

use crate::client::Client;
use crate::etcd::{Etcd, key_of};
use crate::paths::{CLUSTERS, GARDEN_CONFIG_MAPS, RUNTIMES, SECRETS, SHOOTS};
use crate::wait::until;

const MANIFEST: &str = include_str!("runtime.yaml");
const SPEC_HASH: &str = "infrastructuremanager.kyma-project.io/spec-hash";
const LEAST_SHOOT_BYTES: usize = 10 * 1024;
pub(crate) const SHARDS: usize = 4;

/// A cluster, by its number.
#[derive(Clone, Copy)]
pub(crate) struct Member(pub(crate) usize);

impl Member {
    /// The one that the manifest names.
    pub(crate) const TEMPLATE: Self = Self(0);

    pub(crate) fn runtime(self) -> String {
        format!("7d1e52a4-93bc-4f60-8a17-{:012}", self.0)
    }

    pub(crate) fn shoot(self) -> String {
        format!("c-{:07}", self.0)
    }

    /// The value of its label `shard`.
    pub(crate) fn shard(self) -> String {
        format!("shard-{}", self.0 % SHARDS)
    }

    /// The UID of this member's copy of an object.
    pub(crate) fn uid(self, original: &str) -> String {
        let (stem, _) = original.rsplit_once('-').unwrap_or_default();
        format!("{stem}-{:012}", self.0)
    }

    pub(crate) fn runtime_path(self) -> String {
        format!("{RUNTIMES}/{}", self.runtime())
    }

    pub(crate) fn shoot_path(self) -> String {
        format!("{SHOOTS}/{}", self.shoot())
    }

    /// A text about the template, with this member's names.
    pub(crate) fn rename(self, text: &str) -> String {
        let text = text.replace(&Self::TEMPLATE.runtime(), &self.runtime());
        let text = text.replace(&Self::TEMPLATE.shoot(), &self.shoot());
        text.replace(&Self::TEMPLATE.shard(), &self.shard())
    }

    pub(crate) fn yaml(self) -> String {
        self.rename(MANIFEST)
    }

    pub(crate) fn manifest(self) -> anyhow::Result<Value> {
        documents(&self.yaml())?.pop().context("the manifest is empty")
    }
}

/// The objects of the provisioned cluster, as JSON.
pub(crate) struct Template {
    pub(crate) runtime: String,
    pub(crate) shoot: String,
    pub(crate) cluster: String,
    pub(crate) secret: String,
    pub(crate) authentication: String,
}

impl Template {
    pub(crate) async fn read(admin: &Client) -> anyhow::Result<Self> {
        let read = async |collection: &str, name_part: String| {
            let list = admin.get(collection).await?;
            let found = list.items("items").iter().find(|item| item.name().contains(&name_part));
            let name = found.with_context(|| format!("{collection} has no {name_part}"))?.name();
            // The items of a list may lack their kind.
            let mut object = admin.get(&format!("{collection}/{name}")).await?;
            object.unset("metadata", "resourceVersion");
            if collection == SHOOTS {
                object.annotate(MANUAL_ANNOTATION, "true");
                // Each copy has another spec, and with this hash would pass for a restored one.
                object.unset("metadata.annotations", SPEC_HASH);
            }
            anyhow::Ok(object.to_string())
        };
        let member = Member::TEMPLATE;
        let template = Self {
            runtime: read(RUNTIMES, member.runtime()).await?,
            shoot: read(SHOOTS, member.shoot()).await?,
            cluster: read(CLUSTERS, member.runtime()).await?,
            secret: read(SECRETS, member.runtime()).await?,
            authentication: read(GARDEN_CONFIG_MAPS, member.shoot()).await?,
        };
        let size = template.shoot.len();
        ensure!(size >= LEAST_SHOOT_BYTES, "the Shoot has only {size} bytes");
        Ok(template)
    }

    /// Stores copies, and waits until the kube-apiserver's own caches have them.
    pub(crate) async fn copy(
        &self,
        members: Range<usize>,
        etcd: &Etcd,
        admin: &Client,
    ) -> anyhow::Result<()> {
        let Some(last) = members.clone().next_back().map(Member) else { return Ok(()) };
        let texts = [&self.runtime, &self.shoot, &self.cluster, &self.secret, &self.authentication];
        let objects = texts.map(|text| serde_json::from_str::<Value>(text));
        let objects = objects.into_iter().collect::<Result<Vec<_>, _>>()?;
        let store = |member: Member| {
            let objects = &objects;
            etcd.put(objects.iter().zip(texts).map(move |(object, text)| {
                let uids = objects.iter().map(|object| object.text("metadata.uid"));
                let copy =
                    uids.fold(member.rename(text), |copy, uid| copy.replace(uid, &member.uid(uid)));
                (member.rename(&key_of(object)), copy)
            }))
        };
        let others = stream::iter(members.start..last.0).map(Member);
        others.map(&store).buffer_unordered(4).try_collect::<()>().await?;
        store(last).await?;
        for object in &objects {
            let cached = last.rename(&Api::path_of(object)) + "?resourceVersion=0";
            until(&cached, async || Ok(admin.get(&cached).await.is_ok())).await?;
        }
        Ok(())
    }
}
