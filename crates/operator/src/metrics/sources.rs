//! The series of the clusters that Trellis did not create.

use std::collections::BTreeMap;
use std::sync::Arc;

use trellis_api::ConditionType;
use trellis_controller::label::name_or_invalid;
use trellis_sources::{ClusterStatus, Kind};

use super::families::*;
use super::text::{Part, Series};
use crate::values::ConditionTypes;

pub(super) fn clusters(all: &[Arc<ClusterStatus>], exported: &ConditionTypes) -> [Vec<Part>; 5] {
    let (mut info, mut conditions) = (Series::of(CLUSTER_INFO), Series::of(CLUSTER_CONDITION));
    let mut diagnoses = Series::of(CLUSTER_DIAGNOSIS);
    let (mut by_state, mut by_cause) = (BTreeMap::new(), BTreeMap::new());
    for cluster in all {
        let (kind, namespace, name) = (cluster.kind.as_str(), cluster.namespace(), cluster.name());
        let [provider, region, version] =
            [&cluster.provider, &cluster.region, &cluster.version].map(|it| name_or_invalid(it));
        info.push([kind, namespace, name, provider, region, version], 1);
        *by_state.entry([kind, cluster.status.state.into(), provider, region]).or_insert(0) += 1;
        for it in &cluster.status.conditions {
            if it.type_.parse::<ConditionType>().is_ok_and(|type_| exported.contains(type_)) {
                conditions
                    .push([kind, namespace, name, &it.type_, it.status.into(), &it.reason], 1);
            }
        }
        if let Some(leading) = cluster.leading() {
            let (cause, owner) = (leading.cause.as_str(), <&str>::from(leading.owner));
            diagnoses.push([kind, namespace, name, cause, owner, leading.retry.into()], 1);
            *by_cause.entry([kind, cause, owner, provider, region]).or_insert(0) += 1;
        }
    }
    let (mut states, mut causes) = (Series::of(CLUSTERS), Series::of(CLUSTERS_DIAGNOSED));
    by_state.into_iter().for_each(|(labels, count)| states.push(labels, count));
    by_cause.into_iter().for_each(|(labels, count)| causes.push(labels, count));
    [states.finish(), causes.finish(), info.finish(), conditions.finish(), diagnoses.finish()]
}

pub(super) fn readable(kinds: &BTreeMap<(Kind, String), bool>) -> Vec<Part> {
    let mut series = Series::of(SOURCE_READABLE);
    for ((source, kind), works) in kinds {
        let source = if *source == Kind::Cluster { "cluster-api" } else { "shoots" };
        series.push([source, kind], u8::from(*works));
    }
    series.finish()
}
