//! The controller's ports, implemented with kube.

mod api;
mod clusters;
mod discovery;
mod servers;
mod watch;

use trellis_api::Timestamp;
use trellis_controller::ports::Clock;

pub(crate) use self::api::connect;
pub(crate) use self::clusters::Clusters;
pub(crate) use self::servers::Server;
pub(crate) use self::watch::explain as watch_failure;

pub(crate) struct SystemClock;

impl Clock for SystemClock {
    fn now(&self) -> Timestamp {
        Timestamp::now()
    }
}
