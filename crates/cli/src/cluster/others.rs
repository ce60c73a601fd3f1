//! Clusters that Trellis did not create, as a server has them now. They are only ever read.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use futures::{Stream, StreamExt, stream};
use k8s_openapi::api::core::v1::Event;
use kube::Resource;
use kube::api::ListParams;
use kube::runtime::watcher;
use serde_json::Value;
use trellis_api::Timestamp;
use trellis_api::gardener::{GROUP, VERSION};
use trellis_api::names::is_dns_name;
use trellis_diagnose::Catalogue;
use trellis_sources::cluster_api::{PoolCauses, Tree};
use trellis_sources::{Clock, ClusterStatus, Kind, PlainShoot};

use super::connection::Connection;
use super::garden::{Garden, GardenFlags};
use super::runtimes::{ControlPlane, Scope};
use super::trees::{Lister, Unknown};
use crate::observed::Observed;
use crate::output::Console;

/// A tree has too many kinds to be worth a watch each for the length of one command.
const POLL_ONE: Duration = Duration::from_secs(2);
const POLL_ALL: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Source {
    Runtimes,
    ClusterApi,
    Shoots,
}

impl Source {
    /// `None` for Runtimes.
    pub(crate) fn kind(self) -> Option<Kind> {
        match self {
            Self::Runtimes => None,
            Self::ClusterApi => Some(Kind::Cluster),
            Self::Shoots => Some(Kind::Shoot),
        }
    }
}

/// The server and the namespace that hold one kind of cluster.
pub(crate) struct Others {
    pub(crate) kind: Kind,
    pub(crate) plane: ControlPlane,
}

/// Reads the same clusters again and again, and remembers what passes between two readings.
struct Reader<'a> {
    others: &'a Others,
    scope: &'a Scope,
    name: Option<&'a str>,
    console: &'a Console,
    lister: Lister<'a>,
    unknown: Unknown,
    pool_causes: HashMap<(String, String), PoolCauses>,
}

impl Others {
    /// Shoots are read through `--gardener-kubeconfig`, and without it from the current context.
    pub(crate) async fn connect(
        kind: Kind,
        garden: &GardenFlags,
        connection: &Connection,
    ) -> anyhow::Result<Self> {
        let plane = match (kind, &garden.gardener_kubeconfig, &garden.project) {
            (Kind::Shoot, Some(path), _) => {
                Garden::connect(garden, connection, None, "reading Shoots").await?.into_plane(path)
            }
            (Kind::Shoot, None, Some(project)) if !connection.names_namespace() => {
                ensure!(is_dns_name(project), "{project:?} is not the name of a project");
                let ControlPlane { server, suggest, .. } =
                    ControlPlane::connect(connection).await?;
                ControlPlane { server, suggest, namespace: format!("garden-{project}") }
            }
            _ => ControlPlane::connect_as_kubectl(connection).await?,
        };
        Ok(Self { kind, plane })
    }

    /// The clusters in `scope`, or those called `name`, as they stand at `at`.
    pub(crate) async fn read(
        &self,
        scope: &Scope,
        name: Option<&str>,
        at: Timestamp,
        console: &Console,
    ) -> anyhow::Result<Vec<Observed>> {
        self.reader(scope, name, console).read(at).await
    }

    /// As [`ControlPlane::watch`], by listing again and again.
    pub(crate) fn poll<'a, T>(
        &'a self,
        scope: &'a Scope,
        name: Option<&'a str>,
        convert: fn(&ClusterStatus) -> T,
        console: &'a Console,
    ) -> impl Stream<Item = anyhow::Result<Result<watcher::Event<T>, String>>> {
        let period = if name.is_some() { POLL_ONE } else { POLL_ALL };
        let start = (self.reader(scope, name, console), Duration::ZERO);
        let lists = stream::unfold(start, move |(mut reader, pause)| async move {
            tokio::time::sleep(pause).await;
            let events: Vec<_> = match reader.read(Timestamp::now()).await {
                Ok(found) => {
                    let list =
                        found.iter().map(|it| watcher::Event::InitApply(convert(&it.cluster)));
                    let list = [watcher::Event::Init].into_iter().chain(list);
                    list.chain([watcher::Event::InitDone]).map(Ok).collect()
                }
                Err(error) => vec![Err(format!("{error:#}"))],
            };
            Some((stream::iter(events), (reader, period)))
        });
        lists.flatten().map(Ok)
    }

    /// The Events about a Shoot. Those of a tree come with it.
    pub(crate) async fn events_of(&self, shoot: &Observed) -> anyhow::Result<Vec<Event>> {
        let metadata = &shoot.cluster.metadata;
        let path = Event::url_path(&(), metadata.namespace.as_deref());
        let about = format!("involvedObject.uid={}", metadata.uid.as_deref().unwrap_or_default());
        self.plane.server.list(&path, ListParams::default().fields(&about)).await
    }

    fn reader<'a>(
        &'a self,
        scope: &'a Scope,
        name: Option<&'a str>,
        console: &'a Console,
    ) -> Reader<'a> {
        let lister = Lister::new(&self.plane.server, self.plane.namespace(scope));
        let (unknown, pool_causes) = Default::default();
        Reader { others: self, scope, name, console, lister, unknown, pool_causes }
    }
}

impl Reader<'_> {
    async fn read(&mut self, at: Timestamp) -> anyhow::Result<Vec<Observed>> {
        let (Others { kind, plane }, mut params) = (self.others, self.scope.params());
        match self.name {
            Some(name) if !is_dns_name(name) => {
                bail!("{name:?} is not the name of a {}", kind.as_str())
            }
            name => params.field_selector = name.map(|name| format!("metadata.name={name}")),
        }
        let found = match kind {
            Kind::Cluster => self.trees(params, Clock::at(at)).await,
            Kind::Shoot => self.shoots(params, Clock::at(at)).await,
        };
        found.with_context(|| format!("cannot list {}s {}", kind.as_str(), plane.place(self.scope)))
    }

    async fn trees(&mut self, params: ListParams, clock: Clock) -> anyhow::Result<Vec<Observed>> {
        let (inventory, unknown) = self.lister.trees(params, self.name).await?;
        for (kind, reason) in unknown.iter().filter(|(kind, _)| !self.unknown.contains_key(*kind)) {
            self.console.warn(&format!("{kind}s are unknown: {reason}"));
        }
        let observe = |tree: Tree| {
            let key = (tree.namespace().to_owned(), tree.name().to_owned());
            let pool_causes = self.pool_causes.entry(key).or_default();
            Observed::of_tree(&tree, unknown.keys().cloned().collect(), clock, pool_causes)
        };
        let found = inventory.trees().map(observe).collect();
        self.unknown = unknown;
        Ok(found)
    }

    async fn shoots(&self, params: ListParams, clock: Clock) -> anyhow::Result<Vec<Observed>> {
        let (plane, mut found) = (&self.others.plane, Vec::new());
        let namespace = plane.namespace(self.scope).map(|name| format!("/namespaces/{name}"));
        let path = format!("/apis/{GROUP}/{VERSION}{}/shoots", namespace.unwrap_or_default());
        let visit = |shoot: Value| {
            let read =
                PlainShoot::from_json(&shoot).map(|it| it.read(&Catalogue::builtin(), clock));
            let name = &shoot["metadata"]["name"];
            found.push(read.map(Observed::from).with_context(|| format!("cannot decode {name}")));
        };
        plane.server.each(&path, params, visit).await?;
        found.into_iter().collect()
    }
}
