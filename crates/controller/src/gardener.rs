//! The connection to Gardener: its watches, its identity, its outages and new credentials.

use std::convert::Infallible;
use std::future::pending;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures::FutureExt;
use futures::future::select_all;
use k8s_openapi::api::core::v1::ConfigMap;
use tokio::sync::{Notify, watch};
use tokio::time::{sleep, timeout};
use tracing::{info, warn};
use trellis_api::State;
use trellis_lifecycle::{Landscape, Outage};

use crate::clients::{GardenerClient, backoff};
use crate::config::Settings;
use crate::informer;
use crate::ports::{Gardener, Measurement, WatchEvent};
use crate::request::{Failure, Kind, Verb, decode};
use crate::triggers::{OUTAGE_SPACING, Triggers};

const LONGEST_BACKOFF: Duration = Duration::from_secs(4);

pub(crate) struct Connection<'a> {
    pub(crate) client: &'a GardenerClient,
    pub(crate) settings: &'a watch::Receiver<Arc<Settings>>,
    pub(crate) triggers: Triggers<'a>,
    pub(crate) grace_period: Duration,
    pub(crate) recheck_interval: Duration,
}

struct Forbidden;

impl Connection<'_> {
    pub(crate) async fn run(&self) -> Infallible {
        select_all([self.follow_settings().boxed(), self.report_outages().boxed()]).await.0
    }

    async fn follow_settings(&self) -> Infallible {
        let (mut settings, stores) = (self.settings.clone(), self.triggers.stores);
        loop {
            let server = self.client.server.read().clone();
            let new_credentials = async {
                while settings.changed().await.is_ok() {
                    let new = settings.borrow().gardener.clone();
                    if !Arc::ptr_eq(&new, &server) {
                        return new;
                    }
                    self.triggers.resync();
                }
                pending().await
            };
            let new = tokio::select! {
                biased;
                new = new_credentials => new,
                never = self.watch(&*server) => match never {},
            };
            // New credentials may lead to another landscape, so what the old ones showed is dropped.
            *stores.landscape.write() = None;
            stores.shoots.invalidate();
            *self.client.server.write() = new;
        }
    }

    async fn watch(&self, server: &dyn Gardener) -> Infallible {
        let (stores, breaker) = (self.triggers.stores, &self.client.breaker);
        let (profiles_tried, seeds_tried) = (Notify::new(), Notify::new());
        let watching = AtomicBool::new(false);
        let watch = |kind| server.watch(kind);
        let tried = |tried: &Notify, event: &WatchEvent| {
            if matches!(event, WatchEvent::InitDone | WatchEvent::Failed(_)) {
                tried.notify_one();
            }
        };

        let profiles = informer::run(Kind::CloudProfile, watch, &stores.profiles, |event| {
            tried(&profiles_tried, event);
        });
        let seeds = informer::run(Kind::Seed, watch, &stores.seeds, |it| tried(&seeds_tried, it));
        let shoots = informer::run(Kind::Shoot, watch, &stores.shoots, |event| match event {
            WatchEvent::Alive => {
                watching.store(true, Ordering::Relaxed);
                breaker.request_succeeded();
            }
            WatchEvent::Failed(failure) => {
                watching.store(false, Ordering::Relaxed);
                let catalogue = self.settings.borrow().catalogue.clone();
                breaker.watch_failed(&GardenerClient::diagnose(failure, &catalogue));
            }
            _ => {}
        });
        let shoots = stores.shards_known().then(|()| shoots);
        let find = |request| async {
            breaker.subscribe().wait_for(Option::is_none).await.ok();
            self.client.find(request).await
        };
        let missing = informer::read_missing(Kind::Shoot, find, &stores.shoots);
        let identify = async {
            // Profiles and seeds need not be readable, but if they are, the first decision has them.
            let (identity, (), ()) = futures::join!(
                self.read_identity(),
                profiles_tried.notified(),
                seeds_tried.notified()
            );
            stores.refresh_seed_list();
            self.publish_landscape(identity, server.host()).await;
            pending().await
        };
        let probe = self.close_breaker(&watching);
        let tasks = [
            profiles.boxed(),
            seeds.boxed(),
            shoots.boxed(),
            missing.boxed(),
            identify.boxed(),
            probe.boxed(),
        ];
        select_all(tasks).await.0
    }

    /// A denial may pass, and until it does no binding that names the landscape can be checked.
    async fn publish_landscape(&self, mut read: Result<Option<String>, Forbidden>, host: String) {
        let publish = |identity: Option<String>| {
            info!(identity, host, "connected to Gardener");
            let landscape = Landscape { identity, host: host.clone() };
            *self.triggers.stores.landscape.write() = Some(Arc::new(landscape));
            self.triggers.resync();
        };
        if read.is_err() {
            publish(None);
        }
        for delay in backoff(self.recheck_interval) {
            if let Ok(identity) = read {
                return publish(identity);
            }
            sleep(delay).await;
            read = self.read_identity().await;
        }
    }

    /// The landscape's name, if it has one.
    async fn read_identity(&self) -> Result<Option<String>, Forbidden> {
        const NAME: &str = "cluster-identity";
        let mut delays = backoff(LONGEST_BACKOFF);
        loop {
            let found = self.client.find(Kind::SystemConfigMap.get(NAME)).await;
            match found.and_then(|found| found.as_deref().map(decode::<ConfigMap>).transpose()) {
                Ok(found) => return Ok(found.and_then(|config_map| config_map.data?.remove(NAME))),
                Err(Failure::Answered(status)) if status.reason == "Forbidden" => {
                    return Err(Forbidden);
                }
                Err(_) => sleep(delays.next().unwrap_or(LONGEST_BACKOFF)).await,
            }
        }
    }

    /// While the breaker is open, only this half-open probe and the watches call Gardener. It closes
    /// the breaker when both work.
    async fn close_breaker(&self, watching: &AtomicBool) -> Infallible {
        let mut outage = self.client.breaker.subscribe();
        let probe = Kind::Shoot
            .request("", Verb::List { labels: None, limit: Some(1), continue_token: None });
        loop {
            outage.wait_for(Option::is_some).await.ok();
            for delay in backoff(LONGEST_BACKOFF) {
                if watching.load(Ordering::Relaxed) && self.client.send(probe.clone()).await.is_ok()
                {
                    break;
                }
                sleep(delay).await;
            }
            self.client.breaker.close();
        }
    }

    /// Runtimes that are not ready show an outage at once, and the others after the grace period.
    async fn report_outages(&self) -> Infallible {
        let (mut outages, metrics) = (self.client.breaker.subscribe(), &self.client.metrics);
        loop {
            let Ok(Some(outage)) = outages.wait_for(Option::is_some).await.map(|it| it.clone())
            else {
                return pending().await;
            };
            let error = trellis_diagnose::sanitize(&outage.diagnosis.evidence, 512);
            warn!(cause = %outage.diagnosis.cause, error, "Gardener is out of reach");
            metrics.record(Measurement::GardenerReachable(false));
            self.triggers.enqueue_spaced(|state| state != State::Ready);

            if timeout(self.grace_period, self.report_new_causes(&mut outages)).await.is_err() {
                // The decision reads the wall clock, which may be slightly behind this one.
                sleep(OUTAGE_SPACING).await;
                self.triggers.enqueue_spaced(|_| true);
                self.report_new_causes(&mut outages).await;
            }
            info!("Gardener is back");
            metrics.record(Measurement::GardenerReachable(true));
            // Even a Runtime that is ready may have had a request held back.
            self.triggers.enqueue_spaced(|_| true);
            self.triggers.resync_kubeconfigs();
        }
    }

    /// Completes when the outage has ended.
    async fn report_new_causes(&self, outages: &mut watch::Receiver<Option<Arc<Outage>>>) {
        while outages.changed().await.is_ok() && outages.borrow_and_update().is_some() {
            self.triggers.enqueue_spaced(|state| state != State::Ready);
            self.triggers.resync_kubeconfigs();
        }
    }
}
