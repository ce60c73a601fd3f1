//! Acquiring, renewing and releasing the Lease. Every write is a compare-and-swap.

use std::time::Duration;

use k8s_openapi::api::coordination::v1::{Lease, LeaseSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{MicroTime, ObjectMeta};
use kube::api::PostParams;
use kube::{Api, Client};
use tokio::time::{Instant, sleep, sleep_until, timeout, timeout_at};
use tracing::{error, info, warn};
use trellis_api::Timestamp;

/// KIM's, so that the two never run together.
const LEASE_NAME: &str = "f1c68560.kyma-project.io";

pub(crate) struct Options {
    pub(crate) namespace: String,
    /// Each shard has a Lease of its own.
    pub(crate) shard: Option<String>,
    pub(crate) lease_duration: Duration,
    pub(crate) renew_deadline: Duration,
    pub(crate) retry_period: Duration,
}

pub(super) struct Candidate {
    leases: Api<Lease>,
    name: String,
    identity: String,
    lease_duration: Duration,
    renew_deadline: Duration,
    retry_period: Duration,
    /// The Lease as we last wrote it, which saves a read before each renewal.
    written: Option<Lease>,
    rival: Option<Rival>,
}

/// Another holder's record, and when it runs out by our own clock unless it changes.
struct Rival {
    record: LeaseSpec,
    expires: Instant,
}

enum Claim {
    /// The Lease is ours, and we may write until then.
    Won(Instant),
    /// Another holds the Lease until then.
    Held(Instant),
}

#[derive(Debug, thiserror::Error)]
enum Failure {
    /// Someone else wrote the Lease after we read it.
    #[error("the Lease changed meanwhile")]
    Raced,
    #[error("no answer in time")]
    Silent,
    #[error("{0}")]
    Request(kube::Error),
}

impl From<kube::Error> for Failure {
    fn from(error: kube::Error) -> Self {
        match error {
            kube::Error::Api(status) if status.code == 409 => Self::Raced,
            error => Self::Request(error),
        }
    }
}

impl Candidate {
    pub(super) fn new(client: Client, options: Options) -> Self {
        let host = std::env::var("HOSTNAME").unwrap_or_else(|_| "trellis".to_owned());
        Self {
            leases: Api::namespaced(client, &options.namespace),
            name: match &options.shard {
                Some(shard) => format!("{LEASE_NAME}-{shard}"),
                None => LEASE_NAME.to_owned(),
            },
            // A restarted container keeps its host name, but must not inherit a term.
            identity: format!("{host}_{:016x}", fastrand::u64(..)),
            lease_duration: options.lease_duration,
            renew_deadline: options.renew_deadline,
            retry_period: options.retry_period,
            written: None,
            rival: None,
        }
    }

    /// Takes the Lease and renews it, announcing each new deadline. Returns once it is lost.
    pub(super) async fn serve_term(&mut self, announce: impl Fn(Instant)) {
        info!(lease = self.name, identity = self.identity, "standing for election");
        let mut deadline = self.acquire().await;
        info!(lease = self.name, "leading");
        let why = loop {
            announce(deadline);
            sleep_until(deadline - self.renew_deadline + self.retry_period).await;
            match timeout_at(deadline, self.renew()).await {
                Ok(Some(next)) if Instant::now() < deadline => deadline = next,
                Ok(None) => break "another process holds the Lease",
                _ => break "the Lease could not be renewed in time",
            }
        };
        error!(lease = self.name, "no longer leading: {why}");
    }

    async fn acquire(&mut self) -> Instant {
        // A standby looks more often than the leader renews, since a takeover is late by as much
        // as its last look was.
        let pause = self.retry_period / 4;
        loop {
            match self.claim().await {
                Ok(Claim::Won(deadline)) if Instant::now() < deadline => return deadline,
                Ok(Claim::Won(_)) => {}
                Ok(Claim::Held(expires)) => sleep_until(expires.min(Instant::now() + pause)).await,
                Err(Failure::Raced) => sleep(pause).await,
                Err(error) => {
                    warn!(lease = self.name, %error, "cannot stand for election");
                    sleep(self.retry_period).await;
                }
            }
        }
    }

    /// The next deadline, or none if the Lease has gone to another.
    async fn renew(&mut self) -> Option<Instant> {
        loop {
            match self.claim().await {
                Ok(Claim::Won(deadline)) => return Some(deadline),
                Ok(Claim::Held(_)) => return None,
                Err(Failure::Raced) => {}
                Err(error) => warn!(lease = self.name, %error, "cannot renew the Lease"),
            }
            sleep(self.retry_period / 4).await;
        }
    }

    /// One attempt, short enough to leave time for another if its connection hangs.
    async fn claim(&mut self) -> Result<Claim, Failure> {
        timeout(self.renew_deadline / 2, self.read_and_swap()).await.map_err(|_| Failure::Silent)?
    }

    async fn read_and_swap(&mut self) -> Result<Claim, Failure> {
        let stored = match self.written.take() {
            Some(lease) => Some(lease),
            None => self.leases.get_opt(&self.name).await?,
        };
        if let Some(expires) = self.rival_expires(stored.as_ref())
            && Instant::now() < expires
        {
            return Ok(Claim::Held(expires));
        }
        let deadline = Instant::now() + self.renew_deadline;
        let params = PostParams::default();
        self.written = Some(match stored {
            Some(lease) => self.leases.replace(&self.name, &params, &self.claimed(lease)).await?,
            None => {
                let metadata = ObjectMeta { name: Some(self.name.clone()), ..Default::default() };
                self.leases.create(&params, &self.claimed(Lease { metadata, spec: None })).await?
            }
        });
        self.rival = None;
        Ok(Claim::Won(deadline))
    }

    /// Notes what the Lease says now, and tells until when it keeps us out.
    fn rival_expires(&mut self, stored: Option<&Lease>) -> Option<Instant> {
        let record = stored.and_then(|lease| lease.spec.clone()).unwrap_or_default();
        if self.rival.as_ref().is_none_or(|rival| rival.record != record) {
            let contested = match stored {
                Some(lease) => holder(lease).is_some_and(|holder| holder != self.identity),
                // Whoever held a deleted Lease does not know yet, and goes on writing.
                None => self.rival.is_some(),
            };
            let seconds = record.lease_duration_seconds.and_then(|s| u64::try_from(s).ok());
            let duration = seconds.map_or(self.lease_duration, Duration::from_secs);
            self.rival = contested.then(|| Rival { record, expires: Instant::now() + duration });
        }
        self.rival.as_ref().map(|rival| rival.expires)
    }

    fn claimed(&self, mut lease: Lease) -> Lease {
        let now = Some(MicroTime(Timestamp::now()));
        let renewal = holder(&lease) == Some(&self.identity);
        let record = lease.spec.get_or_insert_default();
        if !renewal {
            record.holder_identity = Some(self.identity.clone());
            record.acquire_time.clone_from(&now);
            record.lease_transitions =
                Some(record.lease_transitions.map_or(0, |count| count.saturating_add(1)));
        }
        record.renew_time = now;
        record.lease_duration_seconds = Some(self.lease_duration.as_secs_f64().ceil() as i32);
        lease
    }

    /// Frees the Lease if it is ours. A failure only means that the successor has to wait.
    pub(super) async fn release(&self) {
        let attempts = async {
            loop {
                // A renewal that was cut short may land between our read and our write.
                match self.vacate().await {
                    Err(Failure::Raced) => {}
                    outcome => return outcome,
                }
            }
        };
        let outcome = timeout(self.renew_deadline / 2, attempts).await;
        if let Err(error) = outcome.unwrap_or(Err(Failure::Silent)) {
            warn!(lease = self.name, %error, "cannot hand the Lease over");
        }
    }

    async fn vacate(&self) -> Result<(), Failure> {
        let stored = self.leases.get_opt(&self.name).await?;
        if let Some(mut lease) = stored.filter(|lease| holder(lease) == Some(&self.identity)) {
            let record = lease.spec.get_or_insert_default();
            record.holder_identity = Some(String::new());
            record.lease_duration_seconds = Some(1);
            self.leases.replace(&self.name, &PostParams::default(), &lease).await?;
            info!(lease = self.name, "handed the Lease over");
        }
        Ok(())
    }
}

fn holder(lease: &Lease) -> Option<&str> {
    lease.spec.as_ref()?.holder_identity.as_deref().filter(|holder| !holder.is_empty())
}
