//! The way to the servers. Anything may happen between a request, its effect, and its response.

use trellis_api::{SignedDuration, Timestamp};
use trellis_controller::request::{Failure, Kind, Request, Response, Verb};

use super::objects::LiveRuntime;
use super::process::Server;
use super::servers::Servers;
use super::table::Stored;

/// Just within the default settle time.
const LATENESS: SignedDuration = SignedDuration::from_secs(69);

/// What happens to the next request of a kind.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Fault {
    pub(crate) aim: Aim,
    pub(crate) fate: Fate,
    /// Whether the operator dies before it learns of that.
    pub(crate) crash: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Aim {
    Read,
    StatusWrite,
    RuntimeEdit,
    /// To a GardenerCluster or a Secret.
    KubeconfigWrite,
    ShootWrite,
    ConfigMapWrite,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fate {
    /// The connection is refused, so the operator knows that it had no effect.
    NotSent,
    Dropped,
    AnswerLost,
    /// It times out, and takes effect later.
    Late,
}

/// A request, with the version of the Runtime that it was made for.
#[derive(Clone)]
pub(super) struct Sent {
    pub(super) server: Server,
    pub(super) request: Request,
    pub(super) by: Option<Stored<LiveRuntime>>,
}

#[derive(Default)]
pub(super) struct Network {
    pub(super) faults: Vec<Fault>,
    late: Vec<(Timestamp, Sent)>,
}

impl Sent {
    pub(super) fn reach(&self, servers: &mut Servers) -> Result<Response, Failure> {
        servers.serve(&self.server, &self.request, self.by.as_deref())
    }

    fn aim(&self) -> Aim {
        match (self.request.kind, &self.request.verb) {
            (_, Verb::Get | Verb::List { .. } | Verb::AdminKubeconfig(_)) => Aim::Read,
            (Kind::Runtime, Verb::UpdateStatus(_)) => Aim::StatusWrite,
            (Kind::Runtime, _) => Aim::RuntimeEdit,
            (Kind::Shoot, _) => Aim::ShootWrite,
            (Kind::ConfigMap, _) => Aim::ConfigMapWrite,
            _ => Aim::KubeconfigWrite,
        }
    }
}

impl Network {
    /// The response, and the fault that struck, if one did.
    pub(super) fn deliver(
        &mut self,
        sent: &Sent,
        servers: &mut Servers,
    ) -> (Result<Response, Failure>, Option<Fault>) {
        let no_answer = Failure::NoAnswer("no answer within 3s".to_owned());
        if sent.server == Server::Gardener && servers.gardener_is_down {
            return (Err(no_answer), None);
        }
        let Some(fault) = self.faults.extract_if(.., |fault| fault.aim == sent.aim()).next() else {
            return (sent.reach(servers), None);
        };
        match fault.fate {
            Fate::NotSent => {
                return (Err(Failure::NotSent("connection refused".to_owned())), Some(fault));
            }
            Fate::Dropped => {}
            Fate::AnswerLost => _ = sent.reach(servers),
            Fate::Late => self.late.push((servers.now + LATENESS, sent.clone())),
        }
        (Err(no_answer), Some(fault))
    }

    pub(super) fn next_landing(&self) -> Option<Timestamp> {
        self.late.first().map(|(time, _)| *time)
    }

    /// Lets the oldest late request take effect.
    pub(super) fn land(&mut self, servers: &mut Servers) {
        if !self.late.is_empty() {
            self.late.remove(0).1.reach(servers).ok();
        }
    }
}
