//! The cluster that holds the Runtimes, and the ways of choosing among them.

use std::collections::HashSet;
use std::fmt::Debug;

use anyhow::{Context, bail, ensure};
use clap::builder::NonEmptyStringValueParser;
use futures::{Stream, StreamExt};
use kube::api::{DeleteParams, ListParams, Patch, PatchParams, Preconditions};
use kube::core::Request;
use kube::runtime::{WatchStreamExt, watcher};
use kube::{Api, Resource, ResourceExt};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::json;
use trellis_api::Runtime;
use trellis_api::keys::label;
use trellis_api::names::{is_dns_name, is_label_value};
use trellis_view::Suggest;

use super::connection::Connection;
use super::server::{Server, describe};
use crate::output::{quote, some_of};

/// The labels by which a Runtime can be named.
const ID_LABELS: [&str; 3] = [label::RUNTIME_ID, label::INSTANCE_ID, label::SHOOT_NAME];

/// Which Runtimes a verb looks at.
#[derive(clap::Args, Default)]
pub(crate) struct Scope {
    /// Only Runtimes whose labels match, as in kubectl
    #[arg(short = 'l', long, value_parser = selector)]
    pub(crate) selector: Option<String>,
    /// Look in every namespace
    #[arg(short = 'A', long)]
    pub(crate) all_namespaces: bool,
}

/// An empty selector matches everything, which an unset shell variable must not ask for.
fn selector(text: &str) -> Result<String, &'static str> {
    if text.trim().is_empty() { Err("the selector is empty") } else { Ok(text.to_owned()) }
}

impl Scope {
    pub(crate) fn everywhere_if(all_namespaces: bool) -> Self {
        Self { selector: None, all_namespaces }
    }

    pub(super) fn params(&self) -> ListParams {
        ListParams { label_selector: self.selector.clone(), ..ListParams::default() }
    }
}

/// The Runtimes that a verb acts on. Nothing means all of them unless it says so.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("which").required(true).args(["ids", "selector", "all"]))]
pub(crate) struct Targets {
    /// A Runtime's name, runtime id, instance id or Shoot name
    #[arg(value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
    pub(crate) ids: Vec<String>,
    /// Every Runtime in the namespace
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    pub(crate) scope: Scope,
}

pub(crate) struct ControlPlane {
    pub(crate) server: Server,
    pub(crate) suggest: Suggest,
    pub(super) namespace: String,
}

impl ControlPlane {
    pub(crate) async fn connect(connection: &Connection) -> anyhow::Result<Self> {
        Self::with(connection.config().await?, connection)
    }

    /// For kinds that are not Trellis's, which are in `default` unless the context says otherwise.
    pub(crate) async fn connect_as_kubectl(connection: &Connection) -> anyhow::Result<Self> {
        Self::with(connection.config_or_in("default").await?, connection)
    }

    fn with(config: kube::Config, connection: &Connection) -> anyhow::Result<Self> {
        let namespace = config.default_namespace.clone();
        ensure!(is_dns_name(&namespace), "{namespace:?} is not the name of a namespace");
        let suggest = connection.suggest(Some(&namespace));
        Ok(Self { server: Server::new(config, connection)?, suggest, namespace })
    }

    pub(crate) fn namespace(&self, scope: &Scope) -> Option<&str> {
        (!scope.all_namespaces).then_some(&self.namespace)
    }

    /// `in namespace kcp-system`, for messages.
    pub(crate) fn place(&self, scope: &Scope) -> String {
        let place = match self.namespace(scope) {
            Some(namespace) => format!("in namespace {namespace}"),
            None => "in any namespace".to_owned(),
        };
        match &scope.selector {
            Some(selector) => format!("{place} with {}", quote(selector)),
            None => place,
        }
    }

    /// The Runtimes in `scope`, decoded only as far as `T` goes.
    pub(crate) async fn list<T: DeserializeOwned>(&self, scope: &Scope) -> anyhow::Result<Vec<T>> {
        let mut runtimes = Vec::new();
        self.each(scope, |runtime| runtimes.push(runtime)).await.map(|()| runtimes)
    }

    /// As [`list`](Self::list), holding one page at a time.
    pub(crate) async fn each<T: DeserializeOwned>(
        &self,
        scope: &Scope,
        visit: impl FnMut(T),
    ) -> anyhow::Result<()> {
        let path = Runtime::url_path(&(), self.namespace(scope));
        let listed = self.server.each(&path, scope.params(), visit).await;
        listed.with_context(|| format!("cannot list Runtimes {}", self.place(scope)))
    }

    /// Sets or removes an annotation. With the UID, a new Runtime of the same name is left alone.
    pub(crate) async fn annotate(
        &self,
        runtime: &Runtime,
        key: &str,
        value: Option<&str>,
        dry_run: bool,
    ) -> anyhow::Result<()> {
        let (path, name) = (collection_of(runtime), runtime.name_any());
        let patch = json!({"metadata": {"uid": runtime.uid(), "annotations": {key: value}}});
        let params = PatchParams { dry_run, ..PatchParams::default() };
        let request = Request::new(&path).patch(&name, &params, &Patch::Merge(patch))?;
        let body = self.server.expect_ok(self.server.client.request_text(request)).await?;
        self.server.decode::<IgnoredAny>(&path, &name, body.as_bytes()).map(drop)
    }

    /// This Runtime as it is now, unless it is gone.
    pub(crate) async fn reread(&self, runtime: &Runtime) -> anyhow::Result<Option<Runtime>> {
        let found =
            self.server.get::<Runtime>(&collection_of(runtime), &runtime.name_any()).await?;
        Ok(found.filter(|found| found.uid() == runtime.uid()))
    }

    /// Deletes a Runtime, unless it has changed since it was read.
    pub(crate) async fn delete_unchanged(&self, runtime: &Runtime) -> anyhow::Result<()> {
        let read =
            Preconditions { uid: runtime.uid(), resource_version: runtime.resource_version() };
        let params = DeleteParams::default().preconditions(read);
        let request = Request::new(collection_of(runtime)).delete(&runtime.name_any(), &params)?;
        match self.server.send(self.server.client.request_text(request)).await? {
            Err(status) if !matches!(status.code, 404 | 409) => Err(self.server.refusal(&status)),
            _ => Ok(()),
        }
    }

    /// Follows the Runtimes in `scope`, or the one called `name`. The inner error is one that the
    /// watch may yet recover from.
    pub(crate) fn watch<T>(
        &self,
        scope: &Scope,
        name: Option<&str>,
    ) -> impl Stream<Item = anyhow::Result<Result<watcher::Event<T>, String>>>
    where
        T: Resource<DynamicType = (), Scope = k8s_openapi::NamespaceResourceScope>,
        T: Clone + Debug + DeserializeOwned + Send + 'static,
    {
        let api = match self.namespace(scope) {
            Some(namespace) => Api::namespaced(self.server.client.clone(), namespace),
            None => Api::all(self.server.client.clone()),
        };
        let mut config = watcher::Config::default();
        config.label_selector.clone_from(&scope.selector);
        config.field_selector = name.map(|name| format!("metadata.name={name}"));
        let place = self.place(scope);
        watcher(api, config).default_backoff().map(move |event| match event {
            Ok(event) => Ok(Ok(event)),
            Err(
                watcher::Error::InitialListFailed(kube::Error::Api(status))
                | watcher::Error::WatchStartFailed(kube::Error::Api(status))
                | watcher::Error::WatchFailed(kube::Error::Api(status)),
            ) if matches!(status.code, 400 | 401 | 403 | 404) => {
                Err(self.server.refusal(&status).context(format!("cannot watch Runtimes {place}")))
            }
            Err(error) => Ok(Err(describe(&error))),
        })
    }

    /// The one Runtime that `id` means.
    pub(crate) async fn find(&self, id: &str, scope: &Scope) -> anyhow::Result<Runtime> {
        choose(id, self.candidates(id, scope).await?, &self.place(scope))
    }

    /// Every Runtime that answers to `id`.
    pub(crate) async fn candidates(&self, id: &str, scope: &Scope) -> anyhow::Result<Vec<Runtime>> {
        let found = self.search(id, &Runtime::url_path(&(), self.namespace(scope)), scope).await;
        found.with_context(|| format!("cannot read Runtimes {}", self.place(scope)))
    }

    /// Tries the cheapest request first: only the last one reads the whole fleet.
    async fn search(&self, id: &str, path: &str, scope: &Scope) -> anyhow::Result<Vec<Runtime>> {
        if !scope.all_namespaces
            && is_dns_name(id)
            && let Some(runtime) = self.server.get(path, id).await?
        {
            return Ok(vec![runtime]);
        }
        let mut found = Vec::new();
        if is_label_value(id) && !scope.all_namespaces {
            for key in [label::RUNTIME_ID, label::INSTANCE_ID] {
                let params = ListParams::default().labels(&format!("{key}={id}"));
                found = self.server.list(path, params).await?;
                if !found.is_empty() {
                    return Ok(found);
                }
            }
        }
        let keep = |runtime: Runtime| found.extend(answers_to(&runtime, id).then_some(runtime));
        self.server.each(path, ListParams::default(), keep).await?;
        Ok(found)
    }

    /// Every Runtime that `targets` means, once. One id that means none is an error for all.
    pub(crate) async fn select(&self, targets: &Targets) -> anyhow::Result<Vec<Runtime>> {
        let runtimes = self.gather(targets, false).await?;
        ensure!(!runtimes.is_empty(), "there is no Runtime {}", self.place(&targets.scope));
        Ok(runtimes)
    }

    /// As [`select`](Self::select), for Runtimes that may be gone already.
    pub(crate) async fn select_remaining(&self, targets: &Targets) -> anyhow::Result<Vec<Runtime>> {
        self.gather(targets, true).await
    }

    async fn gather(&self, targets: &Targets, may_be_gone: bool) -> anyhow::Result<Vec<Runtime>> {
        let Targets { ids, scope, .. } = targets;
        let mut runtimes = if ids.is_empty() { self.list(scope).await? } else { Vec::new() };
        for id in ids {
            let found = self.candidates(id, scope).await?;
            if !(may_be_gone && found.is_empty()) {
                runtimes.push(choose(id, found, &self.place(scope))?);
            }
        }
        let mut seen = HashSet::new();
        runtimes.retain(|runtime| seen.insert(runtime.uid()));
        Ok(runtimes)
    }
}

fn collection_of(runtime: &Runtime) -> String {
    Runtime::url_path(&(), runtime.namespace().as_deref())
}

pub(crate) fn answers_to(runtime: &Runtime, id: &str) -> bool {
    let shoot = runtime.status.as_ref().and_then(|status| status.shoot.as_ref());
    let names = [
        runtime.metadata.name.as_deref(),
        runtime.spec.shoot.name.as_deref(),
        shoot.map(|shoot| shoot.name.as_str()),
    ];
    names.into_iter().chain(ID_LABELS.map(|key| runtime.label(key))).any(|name| name == Some(id))
}

/// The Runtime that `id` means among those that answer to it. A name beats any other id.
pub(crate) fn choose(id: &str, mut found: Vec<Runtime>, place: &str) -> anyhow::Result<Runtime> {
    if found.iter().any(|runtime| runtime.name_any() == id) {
        found.retain(|runtime| runtime.name_any() == id);
    }
    if found.len() > 1 {
        let full_name = |runtime: &Runtime| match runtime.namespace() {
            Some(namespace) => format!("{} (in {namespace})", runtime.name_any()),
            None => runtime.name_any(),
        };
        let names: Vec<_> = found.iter().map(full_name).collect();
        bail!("{id:?} fits several Runtimes; name one of {}", some_of(&names, 5));
    }
    found.pop().with_context(|| {
        format!("no Runtime {place} has the name, runtime id, instance id or Shoot name {id:?}")
    })
}
