//! Which control plane this is. Shoots record it, so that no other takes them for its own.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::RwLock;
use serde::Deserialize;
use tokio::time::Instant;
use tracing::warn;
use trellis_lifecycle::Seen;

use crate::clients::ControlPlaneClient;
use crate::request::{Failure, Kind, decode};

/// An API server that has just started denies everyone, and a role may be mended.
const DENIAL_LIFETIME: Duration = Duration::from_secs(300);

/// The UID of the Runtimes' namespace. It is read on first need, so a restart costs no request.
#[derive(Default)]
pub(crate) struct Identity(RwLock<Option<Result<Arc<str>, Instant>>>);

impl Identity {
    pub(crate) fn get(&self) -> Seen<Arc<str>> {
        match &*self.0.read() {
            Some(Ok(uid)) => Seen::Present(uid.clone()),
            Some(Err(denied_at)) if denied_at.elapsed() < DENIAL_LIFETIME => Seen::Absent,
            _ => Seen::Unknown,
        }
    }

    pub(crate) async fn read(
        &self,
        namespace: &str,
        client: &ControlPlaneClient,
    ) -> Result<(), Failure> {
        #[derive(Deserialize)]
        struct Namespace {
            metadata: Metadata,
        }
        #[derive(Deserialize)]
        struct Metadata {
            uid: Arc<str>,
        }
        let read = match client.send(Kind::Namespace.get(namespace)).await {
            Err(failure) if failure.code() == Some(403) => Err(Instant::now()),
            response => Ok(decode::<Namespace>(&response?)?.metadata.uid),
        };
        let denied = read.is_err();
        if self.0.write().replace(read).is_none() && denied {
            warn!(
                "the role grants no get on the namespace {namespace}, so a restore into another control plane cannot be told from one into this"
            );
        }
        Ok(())
    }
}
