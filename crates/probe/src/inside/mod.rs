//! What is wrong in a cluster whose API answers.

mod findings;
mod nodes;
mod pods;

use http::StatusCode;
use kube::api::ListParams;
use kube::core::{ListMeta, Request};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use trellis_api::gardener::Pool;
use trellis_api::{Diagnosis, Timestamp};
use trellis_diagnose::{Catalogue, rank};

use self::findings::Verdict;
use crate::api::Api;
use crate::failure::stabilize;
use crate::report::{Outcome, Report, Stage};

const PAGE_SIZE: u32 = 100;
/// Twice the nodes that Kubernetes supports, so that a list cannot go on for ever.
const MAX_PAGES: u32 = 100;

pub(crate) async fn inspect(
    api: &Api<'_>,
    pools: &[Pool],
    catalogue: &Catalogue,
    report: &mut Report,
) {
    let mut nodes = nodes::Check::new(catalogue, Timestamp::now());
    let listed = list(api, Stage::Nodes, "/api/v1/nodes", |node| nodes.add(&node)).await;
    record(report, Stage::Nodes, listed.map(|()| nodes.finish(pools)));

    let mut pods = pods::Check::new("kube-system", catalogue);
    let path = "/api/v1/namespaces/kube-system/pods";
    let listed = list(api, Stage::SystemPods, path, |pod| pods.add(&pod)).await;
    record(report, Stage::SystemPods, listed.map(|()| pods.finish()));

    report.findings = rank(std::mem::take(&mut report.findings));
}

/// What keeps these pods of a namespace from running, the deepest cause first.
pub fn diagnose_pods(namespace: &str, pods: &[Value], catalogue: &Catalogue) -> Vec<Diagnosis> {
    let mut check = pods::Check::new(namespace, catalogue);
    pods.iter()
        .filter_map(|pod| Deserialize::deserialize(pod).ok())
        .for_each(|pod| check.add(&pod));
    rank(check.finish().findings.into_iter().map(stabilize).collect())
}

/// Why there is no list. Half a list is no evidence that a pool is short of nodes.
struct ListError(Outcome, String);

fn record(report: &mut Report, stage: Stage, verdict: Result<Verdict, ListError>) {
    match verdict {
        Ok(Verdict { detail, findings }) => {
            let outcome = if findings.is_empty() { Outcome::Passed } else { Outcome::Failed };
            report.note(stage, outcome, detail);
            report.findings.extend(findings.into_iter().map(stabilize));
        }
        Err(ListError(outcome, why)) => report.note(stage, outcome, why),
    }
}

/// Hands each item to `visit`, holding one page at a time.
async fn list<T: DeserializeOwned>(
    api: &Api<'_>,
    stage: Stage,
    path: &str,
    mut visit: impl FnMut(T),
) -> Result<(), ListError> {
    #[derive(Deserialize)]
    struct Page<T> {
        #[serde(default)]
        metadata: ListMeta,
        /// May be null, but not missing: a proxy's `{"error": …}` is no empty list.
        #[serde(deserialize_with = "Option::deserialize", bound = "T: Deserialize<'de>")]
        items: Option<Vec<T>>,
    }

    let unknown = |why: String| ListError(Outcome::Unknown, why);
    let mut params = ListParams::default().limit(PAGE_SIZE);
    for _ in 0..MAX_PAGES {
        let request =
            Request::new(path).list(&params).map_err(|error| unknown(error.to_string()))?;
        // kube starts a query with an empty pair.
        let target = request.uri().to_string().replacen("?&", "?", 1);
        let answer =
            api.get(stage, &target).await.map_err(|failure| unknown(failure.to_string()))?;
        match answer.status {
            StatusCode::OK => {}
            // A cluster without workers serves neither nodes nor pods.
            StatusCode::NOT_FOUND => return Err(ListError(Outcome::Skipped, answer.describe())),
            _ => return Err(unknown(answer.describe())),
        }
        let page: Page<T> = serde_json::from_slice(&answer.body)
            .map_err(|_| unknown(format!("GET {path}: the answer is not a list")))?;
        page.items.into_iter().flatten().for_each(&mut visit);
        params.continue_token = page.metadata.continue_.filter(|token| !token.is_empty());
        if params.continue_token.is_none() {
            return Ok(());
        }
    }
    Err(unknown(format!("GET {path}: more than {} objects", PAGE_SIZE * MAX_PAGES)))
}
