//! A generated fleet with a month of history. Its names and request ids are random, as real ones
//! are, so that it compresses no better than a real one.

use fastrand::Rng;
use k8s_openapi::jiff::{SignedDuration, Timestamp};
use trellis_e2e::*;

pub(crate) const SCRIPT: &str =
    "</script><script>document.title = 'owned'</script><!-- <img src=x>";
pub(crate) const MARKDOWN: &str = "**bold** [a link](https://example.com) `code` # heading";
/// The Runtime with those two in its errors. It is the first in trouble.
pub(crate) const ODD: &str = "odd-errors";

const MONTH_IN_MINUTES: i64 = 30 * 24 * 60;
const STEPS: [&str; 8] = [
    "Validation",
    "Scheduling",
    "Infrastructure",
    "ControlPlane",
    "Workers",
    "SystemComponents",
    "Access",
    "SetUp",
];
/// The second has an outage.
const PLACES: [(&str, &str); 12] = [
    ("aws", "eu-central-1"),
    ("aws", "eu-west-2"),
    ("aws", "us-east-1"),
    ("aws", "ap-south-1"),
    ("aws", "sa-east-1"),
    ("azure", "westeurope"),
    ("azure", "eastus"),
    ("azure", "japaneast"),
    ("azure", "uksouth"),
    ("gcp", "europe-west3"),
    ("gcp", "us-central1"),
    ("gcp", "asia-south1"),
];
/// Cause, owner, operation and summary.
const FAILURES: [[&str; 4]; 9] = [
    ["CapacityUnavailable", "Cloud", "Create", "The cloud has no capacity for m6i.large."],
    ["QuotaExceeded", "Account", "Create", "The account's limit of 32 vCPUs is used up."],
    ["CredentialsInvalid", "Account", "Running", "The cloud rejects the account's credentials."],
    ["WebhookFailing", "User", "Running", "A webhook in the cluster does not answer."],
    ["RateLimited", "Cloud", "Update", "The cloud throttles the account's requests."],
    ["DrainBlocked", "User", "Update", "A disruption budget keeps a node from draining."],
    ["EtcdUnhealthy", "Gardener", "Running", "The cluster's etcd has no quorum."],
    ["DependencyBlocking", "Account", "Delete", "A load balancer keeps the network from going."],
    ["GardenerAccessDenied", "Platform", "Update", "Gardener refuses the operator."],
];

pub(crate) struct Fleet {
    pub(crate) runtimes: Vec<Value>,
    pub(crate) incidents: Vec<Value>,
}

struct Generator {
    rng: Rng,
    now: Timestamp,
}

impl Fleet {
    pub(crate) fn generate(runtimes: usize, incidents: usize) -> Self {
        let mut generator = Generator { rng: Rng::with_seed(1), now: Timestamp::now() };
        let mut runtimes: Vec<_> = (0..runtimes).map(|_| generator.runtime()).collect();
        let odd = json!({"cause": "Unclassified", "rule": "none", "owner": "Unknown",
            "retry": "Unknown", "summary": MARKDOWN, "evidence": SCRIPT});
        runtimes[0].set("metadata.name", ODD);
        runtimes[0].set("status.diagnoses", json!([odd]));

        let mut incidents: Vec<_> = (0..incidents).map(|_| generator.incident(&runtimes)).collect();
        incidents[0].set("spec.runtime", ODD);
        incidents[0].set("spec.summary", SCRIPT);
        Self { runtimes, incidents }
    }
}

impl Generator {
    fn id(&mut self) -> String {
        let [a, b, c] = [(); 3].map(|()| self.rng.u16(..));
        format!("{:08x}-{a:04x}-{b:04x}-{c:04x}-{:012x}", self.rng.u32(..), self.rng.u64(..1 << 48))
    }

    /// An index below `length`, the lower the likelier.
    fn skewed(&mut self, length: usize) -> usize {
        let most = self.rng.usize(..length);
        self.rng.usize(..=most)
    }

    fn ago(&self, minutes: i64) -> Timestamp {
        Timestamp::from_second(self.now.as_second() - minutes * 60).unwrap()
    }

    fn diagnosis(&mut self, [cause, owner, _, summary]: [&str; 4]) -> Value {
        let evidence = format!(
            "{cause}: the operation for machine {:08x} failed and is tried again later. status \
             code: 400, request id: {}",
            self.rng.u32(..),
            self.id()
        );
        json!({"cause": cause, "rule": "generated", "owner": owner, "retry": "Automatic",
            "summary": summary, "evidence": evidence, "remedy": "Wait, or ask its owner."})
    }

    fn runtime(&mut self) -> Value {
        let place = self.skewed(PLACES.len());
        let (provider, region) = PLACES[place];
        let failure = match self.rng.u8(..100) {
            0..45 if place == 1 => Some(FAILURES[0]),
            0 => Some(FAILURES[self.skewed(FAILURES.len())]),
            _ => None,
        };
        let age = self.rng.i64(60..4 * MONTH_IN_MINUTES);
        let created = self.ago(age);
        let mut done = created;
        let steps = STEPS.map(|name| {
            done += SignedDuration::from_secs(self.rng.i64(1..150));
            json!({"name": name, "state": "Done", "since": done})
        });
        let (version, days_left) =
            [("1.34.2", 240), ("1.33.4", 120), ("1.32.7", 24), ("1.31.9", 6)][self.skewed(4)];
        let today = self.now.as_second() % 86_400;
        let expiry = self.ago(-days_left * 24 * 60) - SignedDuration::from_secs(today);
        let asleep = (self.rng.u8(..12) == 0).then(|| {
            json!({"type": "Reachable", "status": "Unknown", "reason": "Hibernated", "message": "",
                "lastTransitionTime": done})
        });
        let shoot = format!("c-{:07x}", self.rng.u32(..1 << 28));
        json!({
            "metadata": {"name": self.id(), "namespace": "kcp-system", "creationTimestamp": created},
            "spec": {"shoot": {"region": region, "provider": {"type": provider}}},
            "status": {
                "state": if self.rng.u8(..50) == 0 { "Pending" } else { "Ready" },
                "shoot": {"name": shoot, "uid": "1", "seed": format!("{provider}-1"), "origin": "Created"},
                "observedGeneration": 1,
                "steps": steps,
                "conditions": Vec::from_iter(asleep),
                "diagnoses": Vec::from_iter(failure.map(|failure| self.diagnosis(failure))),
                "versions": [
                    {"component": "Kubernetes", "version": version, "expiresAt": expiry},
                    {"component": "MachineImage", "pool": "cpu-worker-0", "version": "1592.4.0"},
                ],
            },
        })
    }

    /// One in twenty is of a Runtime that is gone.
    fn incident(&mut self, runtimes: &[Value]) -> Value {
        let runtime = &runtimes[self.rng.usize(..runtimes.len())];
        let (failure, began) = match self.rng.u8(..25) {
            0..2 => (FAILURES[0], self.rng.i64(100..2 * 24 * 60)),
            2 => (FAILURES[6], self.rng.i64(17 * 24 * 60..18 * 24 * 60)),
            _ => (FAILURES[self.skewed(FAILURES.len())], self.rng.i64(100..MONTH_IN_MINUTES - 100)),
        };
        let (name, outcome) = match self.rng.u8(..20) {
            0 => (self.id(), "Deleted"),
            _ => (runtime.name().to_owned(), "Recovered"),
        };
        let ended = began - self.rng.i64(2..100);
        let spec = (self.diagnosis(failure).with("runtime", name).with("outcome", outcome))
            .with("provider", runtime.text("spec.shoot.provider.type"))
            .with("region", runtime.text("spec.shoot.region"))
            .with("operation", failure[2])
            .with("since", json!(self.ago(began)))
            .with("until", json!(self.ago(ended)));
        json!({"metadata": {"name": self.id(), "namespace": "kcp-system"}, "spec": spec})
    }
}
