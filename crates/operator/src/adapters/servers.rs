//! The control plane and Gardener.

use std::collections::BTreeSet;
use std::time::Duration;

use futures::future::BoxFuture;
use futures::{FutureExt, StreamExt, TryFutureExt};
use k8s_openapi::api::core::v1::ObjectReference;
use kube::Resource;
use kube::runtime::events::{Event, EventType, Recorder};
use serde_json::Value;
use trellis_api::RuntimeIncident;
use trellis_controller::ports::{ApiServer, ControlPlane, Gardener, Watch, WatchEvent};
use trellis_controller::request::{Failure, Kind, Request, Response};
use trellis_lifecycle::EventRecord;

use super::api::{Api, connect, failure, within};
use super::discovery::Discovered;
use super::watch;

/// One namespace of an API server.
#[derive(Clone)]
pub(crate) struct Server {
    api: Api,
    host: String,
    watch_timeout: Duration,
}

impl Server {
    pub(crate) fn new(
        config: kube::Config,
        namespace: String,
        timeout: Duration,
        watch_timeout: Duration,
    ) -> kube::Result<Self> {
        // The URL's authority may also hold a password.
        let (host, port) =
            (config.cluster_url.host().unwrap_or_default(), config.cluster_url.port());
        let host = port.map_or_else(|| host.to_owned(), |port| format!("{host}:{port}"));
        Ok(Self { api: Api { client: connect(config)?, namespace, timeout }, host, watch_timeout })
    }

    pub(crate) fn in_namespace(&self, namespace: &str) -> Self {
        let mut server = self.clone();
        server.api.namespace = namespace.to_owned();
        server
    }

    /// Watches any kind, in one namespace or in all. Of Events, it yields only the warnings.
    pub(crate) fn watch_kind(&self, group: &str, kind: &str, namespace: Option<&str>) -> Watch {
        let discovered = Discovered {
            client: self.api.client.clone(),
            group: group.to_owned(),
            kind: kind.to_owned(),
            namespace: namespace.map(str::to_owned),
            timeout: self.api.timeout,
            watch_timeout: self.watch_timeout,
        };
        discovered.watch()
    }

    /// Tries until the incidents of all namespaces can be listed.
    pub(crate) async fn namespaces_with_incidents(&self) -> BTreeSet<String> {
        let (client, path) = (self.api.client.clone(), RuntimeIncident::url_path(&(), None));
        let mut events = watch::start::<true>(client, path, self.watch_timeout);
        let mut namespaces = BTreeSet::new();
        while let Some(event) = events.next().await.filter(|it| !matches!(it, WatchEvent::InitDone))
        {
            if let WatchEvent::InitApply(incident) = event {
                let incident = serde_json::from_str::<Value>(&incident.json).unwrap_or_default();
                namespaces.extend(incident["metadata"]["namespace"].as_str().map(str::to_owned));
            }
        }
        namespaces
    }
}

impl ApiServer for Server {
    fn send(&self, request: Request) -> BoxFuture<'_, Result<Response, Failure>> {
        self.api.send(request)
    }
}

impl ControlPlane for Server {
    fn watch(&self, kind: Kind) -> Watch {
        let (client, path) = (self.api.client.clone(), self.api.path(kind));
        match kind {
            Kind::Secret => watch::start::<true>(client, path, self.watch_timeout),
            _ => watch::start::<false>(client, path, self.watch_timeout),
        }
    }

    fn record_event(
        &self,
        regarding: ObjectReference,
        EventRecord { warning, reason, note }: EventRecord,
    ) -> BoxFuture<'_, Result<(), Failure>> {
        let type_ = if warning { EventType::Warning } else { EventType::Normal };
        let (note, action) = (Some(note), "Reconcile".to_owned());
        let event = Event { type_, reason, note, action, secondary: None };
        // A shared recorder would keep the first text of a repeated reason.
        let recorder = Recorder::new(self.api.client.clone(), "trellis".into());
        let publish = async move { recorder.publish(&event, &regarding).await };
        within(self.api.timeout, publish.map_err(failure)).boxed()
    }
}

impl Gardener for Server {
    fn watch(&self, kind: Kind) -> Watch {
        ControlPlane::watch(self, kind)
    }

    fn host(&self) -> String {
        self.host.clone()
    }
}
