//! Lists Clusters and the objects below them. Providers' kinds are found by following references.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Context;
use futures::TryFutureExt;
use kube::Resource;
use kube::api::{ApiResource, DynamicObject, ListParams};
use kube::error::DiscoveryError::MissingApiGroup;
use serde_json::Value;
use trellis_sources::cluster_api::{CLUSTER_LABEL, GROUP, Inventory, KINDS};

use super::server::Server;

/// The kinds that could not be listed, each with the reason.
pub(super) type Unknown = BTreeMap<String, String>;

pub(super) struct Lister<'a> {
    server: &'a Server,
    namespace: Option<&'a str>,
    /// Each group's kinds, in their newest versions.
    discovered: HashMap<String, Vec<ApiResource>>,
}

impl<'a> Lister<'a> {
    pub(super) fn new(server: &'a Server, namespace: Option<&'a str>) -> Self {
        Self { server, namespace, discovered: HashMap::new() }
    }

    /// The trees of the Clusters that `clusters` selects. `name` says that it selects no other.
    pub(super) async fn trees(
        &mut self,
        clusters: ListParams,
        name: Option<&str>,
    ) -> anyhow::Result<(Inventory, Unknown)> {
        let (mut inventory, mut unknown) = (Inventory::default(), Unknown::new());
        self.list(GROUP, "Cluster", clusters, &mut inventory).await?;
        if inventory.trees().next().is_none() {
            return Ok((inventory, unknown));
        }
        let label_selector = name.map(|name| format!("{CLUSTER_LABEL}={name}"));
        let mut params = ListParams { label_selector, ..ListParams::default() };
        let below = KINDS.iter().filter(|kind| **kind != "Cluster");
        let mut wanted: BTreeSet<_> =
            below.map(|kind| (GROUP.to_owned(), (*kind).to_owned())).collect();
        let mut listed = BTreeSet::new();
        loop {
            for (group, kind) in wanted {
                if let Err(error) = self.list(&group, &kind, params.clone(), &mut inventory).await {
                    unknown.insert(kind.clone(), format!("{error:#}"));
                }
                listed.insert((group, kind));
            }
            let missing = inventory.missing().into_iter();
            let missing = missing.map(|it| (String::from(it.group), String::from(it.kind)));
            wanted =
                missing.filter(|it| !listed.contains(it) && !unknown.contains_key(&it.1)).collect();
            if wanted.is_empty() {
                // An object has no label until a controller has seen it.
                if params.label_selector.take().is_none() {
                    break;
                }
                listed.clear();
            }
        }
        let warnings = ListParams::default().fields("type=Warning");
        if let Err(error) = self.list("", "Event", warnings, &mut inventory).await {
            unknown.insert("Event".to_owned(), format!("{error:#}"));
        }
        Ok((inventory, unknown))
    }

    async fn list(
        &mut self,
        group: &str,
        kind: &str,
        params: ListParams,
        inventory: &mut Inventory,
    ) -> anyhow::Result<()> {
        let known =
            self.discovered.get(group).is_some_and(|all| all.iter().any(|it| it.kind == kind));
        if !known {
            let found = kube::discovery::group(&self.server.client, group);
            let found =
                found.map_ok(|it| it.resources_by_stability()).or_else(async |error| match error {
                    kube::Error::Discovery(MissingApiGroup(_)) => Ok(Vec::new()),
                    error => Err(error),
                });
            let found = self.server.expect_ok(found).await?;
            self.discovered.insert(group.to_owned(), found.into_iter().map(|it| it.0).collect());
        }
        let resource = self.discovered[group].iter().find(|resource| resource.kind == kind);
        let resource =
            resource.with_context(|| format!("the cluster has no kind {kind}.{group}"))?;
        let path = DynamicObject::url_path(resource, self.namespace);
        self.server.each(&path, params, |object: Value| drop(inventory.insert(&object))).await
    }
}
