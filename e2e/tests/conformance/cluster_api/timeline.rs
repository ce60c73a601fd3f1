//! Every version of every object, as the kube-apiserver has stored them.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use regex::Regex;
use trellis_e2e::*;
use trellis_sandbox::{Change, Task};

const START: &str = "2026-01-01T00:00:00Z";
/// Just short of the time that a node has for its network plugin.
const LATER: &str = "2026-01-01T00:09:00Z";

pub(super) struct Timeline {
    /// By resource version, which one etcd counts across all kinds.
    changes: Arc<Mutex<BTreeMap<u64, Change>>>,
    _watches: Vec<Task>,
}

/// Where the trees' objects are, with Cluster API's own kinds in `version`.
pub(super) fn collections(world: &World, version: &str) -> Vec<String> {
    let kinds: [(_, _, &[&str]); 6] = [
        ("", version, &["clusters", "machinedeployments", "machinesets", "machines"]),
        ("controlplane.", version, &["kubeadmcontrolplanes"]),
        ("bootstrap.", version, &["kubeadmconfigs"]),
        ("infrastructure.", "v1beta2", &["awsclusters", "awsmachines"]),
        ("infrastructure.", "v1beta1", &["azureclusters", "azuremachines"]),
        ("infrastructure.", "v1alpha1", &["acmeclusters", "acmemachines"]),
    ];
    let paths = kinds.into_iter().flat_map(|(group, version, resources)| {
        let root =
            format!("/apis/{group}cluster.x-k8s.io/{version}/namespaces/{}", world.namespace());
        resources.iter().map(move |resource| format!("{root}/{resource}"))
    });
    paths.collect()
}

impl Timeline {
    pub(super) async fn start(world: &World) -> Self {
        let (changes, mut _watches) = (Arc::<Mutex<BTreeMap<_, _>>>::default(), Vec::new());
        for collection in collections(world, "v1beta2").into_iter().chain([world.path("events")]) {
            let changes = changes.clone();
            let keep = move |change| {
                let version = object(&change).text("metadata.resourceVersion").parse().unwrap();
                changes.lock().insert(version, change);
            };
            _watches.push(world.api().follow(&collection, keep).await.unwrap());
        }
        Self { changes, _watches }
    }

    /// The objects that a Cluster has now.
    pub(super) fn tree(&self, cluster: &str) -> Vec<Value> {
        let (changes, mut latest) = (self.changes.lock(), BTreeMap::new());
        for change in changes.values().filter(|it| object(it).name().starts_with(cluster)) {
            latest.insert((object(change).text("kind"), object(change).name()), change);
        }
        let present = latest.into_values().filter(|it| !matches!(it, Change::Gone(_))).map(object);
        present.filter(|it| it["kind"] != "Event").cloned().collect()
    }

    pub(super) fn workers(&self, cluster: &str) -> Vec<Value> {
        let is_worker = |it: &Value| it["kind"] == "Machine" && it.name().contains("-md-");
        self.tree(cluster).into_iter().filter(is_worker).collect()
    }

    /// The type of each true condition in a Cluster's tree.
    pub(super) fn true_conditions(&self, cluster: &str) -> Vec<String> {
        let tree = self.tree(cluster);
        let conditions = tree.iter().flat_map(|object| object.items("status.conditions"));
        conditions
            .filter(|it| it["status"] == "True")
            .map(|it| it.text("type").to_owned())
            .collect()
    }

    /// A Cluster's objects and warnings after each change to them, as the items of a JSON list.
    /// Each moment has a namespace of its own, and every time in it is `START`.
    fn moments(&self, cluster: &str, namespace: &str) -> Vec<String> {
        let times = Regex::new(r"\d{4}-\d\d-\d\dT[\d:.]+Z").unwrap();
        let (mut objects, mut moments) = (BTreeMap::new(), Vec::new());
        for change in self.changes.lock().values() {
            let object = object(change);
            if !object.name().starts_with(cluster) || object["type"] == "Normal" {
                continue;
            }
            let key = (object.text("kind").to_owned(), object.name().to_owned());
            if matches!(change, Change::Gone(_)) {
                objects.remove(&key);
            } else {
                let mut object = object.clone();
                object.unset("metadata", "managedFields");
                objects.insert(key, times.replace_all(&object.to_string(), START).into_owned());
            }
            if objects.keys().any(|(kind, _)| kind == "Cluster") {
                let items = objects.values().map(String::as_str).collect::<Vec<_>>().join(",");
                moments.push(items.replace(namespace, &format!("moment-{}", moments.len())));
            }
        }
        moments
    }

    /// The operator looks twice a second, and so misses most moments. Here each is read, and as
    /// if it had lasted for minutes, as on a real cloud.
    pub(super) async fn assert_no_moment_has_a_diagnosis(&self, world: &World, cluster: &str) {
        let moments = self.moments(cluster, world.namespace());
        assert!(moments.len() > 50, "only {} moments were seen", moments.len());
        let list = format!(r#"{{"kind": "List", "items": [{}]}}"#, moments.join(","));
        let file = world.write("moments.json", list);
        let report = world.trellis(&["report", "-f", &file, "--at", LATER, "-o=json"]).await.json();
        assert_eq!(report.items("clusters").len(), moments.len());
        let raised = report.items("clusters").iter().filter(|it| it.has("diagnoses.0"));
        let raised: Vec<_> = raised.map(|it| (&it["namespace"], &it["diagnoses"])).collect();
        assert!(raised.is_empty(), "{raised:#?}");
    }
}

fn object(change: &Change) -> &Value {
    match change {
        Change::Listed(object) | Change::Written(object) | Change::Gone(object) => object,
        _ => unreachable!("a change holds an object"),
    }
}
