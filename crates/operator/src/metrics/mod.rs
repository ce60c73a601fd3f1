//! `/metrics`: what the loop counts as it goes, and what is read from the caches at each scrape.

mod families;
mod fleet;
mod operations;
mod rollouts;
mod source;
mod sources;
#[cfg(test)]
mod tests;
mod text;

use std::sync::Arc;
use std::time::Duration;

use kube::runtime::reflector::Store;
use parking_lot::Mutex;
use prometheus::core::Collector;
use prometheus::{
    HistogramOpts, HistogramVec, IntCounterVec, IntGaugeVec, Opts, Registry, TextEncoder,
};
use trellis_api::rollout::RuntimeRollout;
use trellis_api::{Cause, ConditionType, Runtime, RuntimeStatus, State, StepState, Timestamp};
use trellis_controller::label::name_or_invalid;
use trellis_controller::ports::{self, Measurement, Sink, Transition};

use crate::sources::Table;
use crate::values::{ConditionTypes, LabelKeys};
use families::*;
use fleet::Fleet;
use operations::{Ending, Operations};
use source::Source;
use text::{Part, Series};

const RECONCILE_BUCKETS: &[f64] = &[0.0001, 0.001, 0.005, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 30.0];
const PROVISIONING_BUCKETS: &[f64] = &[
    1.0, 5.0, 15.0, 30.0, 60.0, 120.0, 240.0, 360.0, 480.0, 600.0, 900.0, 1200.0, 1800.0, 2700.0,
    3600.0, 7200.0,
];
const NO_LABELS: &[&str] = &[];

pub(crate) struct Options {
    pub(crate) shard: String,
    pub(crate) conditions: ConditionTypes,
    pub(crate) labels: LabelKeys,
    pub(crate) version_expiry_warning: Duration,
    pub(crate) kubeconfig_lifetime: Duration,
    pub(crate) rotation_ratio: f64,
}

#[derive(Clone)]
pub(crate) struct Metrics(Arc<Instruments>);

struct Instruments {
    registry: Registry,
    fleet: Fleet,
    shard: String,
    labels: LabelKeys,
    version_expiry_warning: Duration,
    operations: Operations,
    rollouts: Mutex<Option<Store<RuntimeRollout>>>,
    gardener_requests: IntCounterVec,
    gardener_reachable: IntGaugeVec,
    reconciles: HistogramVec,
    adoptions: IntCounterVec,
    unclassified: IntCounterVec,
    unexpected_stops: IntCounterVec,
    time_to_ready: HistogramVec,
    steps: HistogramVec,
    features: IntGaugeVec,
    settings_valid: IntGaugeVec,
    settings_reloads: IntCounterVec,
}

impl Metrics {
    pub(crate) fn new(options: Options) -> Self {
        let registry = Registry::new();
        #[cfg(target_os = "linux")]
        registry
            .register(Box::new(prometheus::process_collector::ProcessCollector::for_self()))
            .expect("the registry is empty");
        BUILD.gauge(&registry).with_label_values(&[env!("CARGO_PKG_VERSION")]).set(1);
        let metrics = Self(Arc::new(Instruments {
            fleet: Fleet::new(
                options.conditions,
                options.kubeconfig_lifetime,
                options.rotation_ratio,
            ),
            shard: options.shard,
            labels: options.labels,
            version_expiry_warning: options.version_expiry_warning,
            operations: Operations::new(
                OPERATIONS.counter(&registry),
                OPERATION_DURATION.histogram(&registry, PROVISIONING_BUCKETS),
            ),
            rollouts: Mutex::default(),
            gardener_requests: GARDENER_REQUESTS.counter(&registry),
            gardener_reachable: GARDENER_REACHABLE.gauge(&registry),
            reconciles: RECONCILE_DURATION.histogram(&registry, RECONCILE_BUCKETS),
            adoptions: ADOPTIONS.counter(&registry),
            unclassified: UNCLASSIFIED.counter(&registry),
            unexpected_stops: UNEXPECTED_STOPS.counter(&registry),
            time_to_ready: TIME_TO_READY.histogram(&registry, PROVISIONING_BUCKETS),
            steps: STEP_DURATION.histogram(&registry, PROVISIONING_BUCKETS),
            features: FEATURE.gauge(&registry),
            settings_valid: SETTINGS_VALID.gauge(&registry),
            settings_reloads: SETTINGS_RELOADS.counter(&registry),
            registry,
        }));
        ports::Metrics::record(&metrics, Measurement::GardenerReachable(true));
        metrics
    }

    pub(crate) fn settings_valid(&self, part: &'static str, valid: bool) {
        self.0.settings_valid.with_label_values(&[part]).set(valid.into());
    }

    pub(crate) fn settings_reloaded(&self, part: &'static str, applied: bool) {
        let result = if applied { "applied" } else { "refused" };
        self.0.settings_reloads.with_label_values(&[part, result]).inc();
        self.settings_valid(part, applied);
    }

    /// The cache from which each scrape reads the rollouts.
    pub(crate) fn export_rollouts(&self, cache: Store<RuntimeRollout>) {
        *self.0.rollouts.lock() = Some(cache);
    }

    /// The series of the clusters that Trellis did not create. Only the leader exports them.
    pub(crate) fn scrape_sources(&self, table: &Table) -> Vec<Part> {
        let clusters = sources::clusters(&table.clusters(), &self.0.fleet.conditions);
        clusters.into_iter().flatten().chain(sources::readable(&table.readable())).collect()
    }

    pub(crate) fn scrape(&self, source: &dyn Source, leads: bool) -> Vec<Part> {
        let Instruments { registry, fleet, shard, labels, version_expiry_warning, .. } = &*self.0;
        let mut leader = Series::of(LEADER);
        leader.push([shard], u8::from(leads));
        let mut queues = Series::of(QUEUE_DEPTH);
        for (lane, depth) in source.queue_depths() {
            queues.push([lane], depth);
        }
        let mut watches = Series::of(WATCH_AGE);
        for (watch, age) in source.watch_staleness() {
            watches.push([watch], age.as_secs_f64());
        }
        // Encoding fails only on a family without series, and `gather` leaves those out.
        let counted = TextEncoder.encode_to_string(&registry.gather()).unwrap_or_default();
        let counted = vec![Part::of(&counted)];

        let mut families = vec![counted, leader.finish(), queues.finish(), watches.finish()];
        // A standby's caches hold the same fleet, which would then be counted twice.
        if leads {
            families.extend(fleet.runtimes(source));
            families.extend(fleet::upkeep(source, *version_expiry_warning));
            families.push(fleet::labels(source, labels));
            families.extend(fleet.clusters(source));
            let cached = self.0.rollouts.lock().as_ref().map(Store::state);
            families.extend(rollouts::series(&cached.unwrap_or_default()));
            families.extend(source.orphans().iter().flat_map(|it| fleet::orphans(it)));
            let mut free = Series::of(FREE_AUDIT_LOGS);
            for (region, count) in source.free_audit_logs() {
                free.push([name_or_invalid(&region)], count);
            }
            families.push(free.finish());
        }
        families.into_iter().flatten().collect()
    }
}

impl ports::Metrics for Metrics {
    fn record(&self, measurement: Measurement) {
        let instruments = &*self.0;
        match measurement {
            Measurement::Reconcile { queue, took } => {
                instruments.reconciles.with_label_values(&[queue]).observe(took.as_secs_f64());
            }
            Measurement::Panic => instruments.unexpected_stops.with_label_values(NO_LABELS).inc(),
            Measurement::Adoption => instruments.adoptions.with_label_values(NO_LABELS).inc(),
            Measurement::GardenerRequest { verb, result } => {
                instruments.gardener_requests.with_label_values(&[verb, result]).inc();
            }
            Measurement::GardenerReachable(reachable) => {
                instruments.gardener_reachable.with_label_values(NO_LABELS).set(reachable.into());
            }
            Measurement::Feature { name, available } => {
                instruments.features.with_label_values(&[name]).set(available.into());
            }
        }
    }
}

impl Sink for Metrics {
    fn publish(&self, &Transition { before: runtime, after, at }: &Transition) {
        let (Some(before), instruments) = (&runtime.status, &*self.0) else { return };
        let seconds_since = |since: Timestamp| at.duration_since(since).as_secs_f64().max(0.0);
        let became = |state| after.state == state && before.state != state;
        let unclassified = |status: &RuntimeStatus| {
            status.diagnoses.first().is_some_and(|leading| leading.cause == Cause::Unclassified)
        };

        if let Some(ending) = Ending::between(before, after) {
            instruments.operations.record(ending, at);
        }
        if let Some(unready) =
            before.condition(ConditionType::Ready).filter(|_| became(State::Ready))
        {
            let operation = if before.provisioning_completed { "update" } else { "create" };
            let labels = [name_or_invalid(runtime.provider()), operation];
            let seconds = seconds_since(unready.last_transition_time.0);
            instruments.time_to_ready.with_label_values(&labels).observe(seconds);
        }
        if became(State::Failed) {
            instruments.unexpected_stops.with_label_values(NO_LABELS).inc();
        }
        if unclassified(after) && !unclassified(before) {
            instruments.unclassified.with_label_values(NO_LABELS).inc();
        }
        for (was, is) in before.steps.iter().zip(&after.steps) {
            if let (StepState::Running, StepState::Done, Some(since)) =
                (was.state, is.state, &was.since)
            {
                let step = instruments.steps.with_label_values(&[<&str>::from(is.name)]);
                step.observe(seconds_since(since.0));
            }
        }
    }

    fn removed(&self, runtime: &Runtime, at: Timestamp) {
        if let Some(ending) = Ending::removal_of(runtime) {
            self.0.operations.record(ending, at);
        }
    }
}

impl<const LABELS: usize> Family<LABELS> {
    fn counter(&self, registry: &Registry) -> IntCounterVec {
        let counter = IntCounterVec::new(Opts::new(self.name, self.help), &self.labels);
        let counter = register(registry, counter);
        // `increase` misses the first count of a series that did not exist before it.
        if LABELS == 0 {
            counter.with_label_values(NO_LABELS);
        }
        counter
    }

    fn gauge(&self, registry: &Registry) -> IntGaugeVec {
        register(registry, IntGaugeVec::new(Opts::new(self.name, self.help), &self.labels))
    }

    fn histogram(&self, registry: &Registry, buckets: &[f64]) -> HistogramVec {
        let options = HistogramOpts::new(self.name, self.help).buckets(buckets.to_vec());
        register(registry, HistogramVec::new(options, &self.labels))
    }
}

fn register<C: Clone + Collector + 'static>(
    registry: &Registry,
    collector: prometheus::Result<C>,
) -> C {
    let collector = collector.expect("a family's name and labels are well-formed");
    registry.register(Box::new(collector.clone())).expect("each family is registered once");
    collector
}
