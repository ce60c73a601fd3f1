//! A real Prometheus and a real Alertmanager on loopback, with the shipped files but a faster clock.

use std::process::Command;
use std::sync::Arc;

use axum::routing::post;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use trellis_sandbox::find_tool;

use crate::{Json, Manifest, Port, Process, World, checkout, eventually, http_get};

/// How long one of the rules' minutes lasts here. An alert waits briefly, but keeps firing for
/// long enough to outlast the scrapes that a busy machine misses.
const SECONDS_PER_MINUTE: [(&str, u32); 2] = [("for", 2), ("keep_firing_for", 10)];

pub struct Prometheus {
    _process: Process,
    port: Port,
}

pub struct Alertmanager {
    _process: Process,
    port: Port,
    notifications: Arc<Mutex<Vec<Value>>>,
}

impl Prometheus {
    /// Scrapes the world's operator, and evaluates the shipped rules and `extra_rules`.
    pub async fn start(world: &World, notify: &[&Alertmanager], extra_rules: &[Value]) -> Self {
        let mut rules = hurried_rules();
        let extra = json!({"name": "extra", "rules": extra_rules});
        rules["groups"].as_array_mut().unwrap().push(extra);
        let notify: Vec<_> = notify.iter().map(|one| one.port.address()).collect();
        let config = json!({
            "global": {"scrape_interval": "2s", "evaluation_interval": "1s"},
            "rule_files": [world.write("rules.yaml", rules.to_string())],
            "alerting": {"alertmanagers": [{"static_configs": [{"targets": notify}]}]},
            "scrape_configs": [{
                "job_name": "trellis",
                "honor_labels": true,
                "static_configs": [{"targets": [world.operator.metrics_address()]}],
            }],
        });
        let flags = [
            format!("--config.file={}", world.write("prometheus.yaml", config.to_string())),
            format!("--storage.tsdb.path={}", world.file("prometheus").display()),
        ];
        let (_process, port) = launch(world, "prometheus", &flags).await;
        Self { _process, port }
    }

    /// The labels of each series that a query gives a number for now.
    async fn query(&self, query: &str) -> Vec<Value> {
        let escaped: String = query.bytes().map(|byte| format!("%{byte:02X}")).collect();
        let path = format!("/api/v1/query?query={escaped}");
        let (code, body) = http_get(&self.port, &path).await.unwrap();
        assert_eq!(code, 200, "{query}: {body}");
        let answer: Value = serde_json::from_str(&body).unwrap();
        let samples = answer.items("data.result").iter();
        let numbers = samples.filter(|sample| sample.text("value.1") != "NaN");
        numbers.map(|sample| sample["metric"].clone()).collect()
    }

    pub async fn wait_for_data(&self, query: &str) -> Vec<Value> {
        let look = async || Some(self.query(query).await).filter(|series| !series.is_empty());
        eventually(&format!("data for {query}"), look).await
    }
}

impl Alertmanager {
    /// Routes as the shipped file says, with one webhook behind every receiver.
    pub async fn start(world: &World) -> Self {
        let notifications = Arc::default();
        let routing = routing_to(&serve_webhook(Arc::clone(&notifications)).await);
        let flags = [
            format!("--config.file={}", world.write("alertmanager.yaml", routing.to_string())),
            format!("--storage.path={}", world.file("alertmanager").display()),
            // Its gossip would listen on every interface.
            "--cluster.listen-address=".to_owned(),
        ];
        let (_process, port) = launch(world, "prometheus-alertmanager", &flags).await;
        Self { _process, port, notifications }
    }

    /// What the receivers have been sent so far.
    pub fn notifications(&self) -> Vec<Value> {
        self.notifications.lock().clone()
    }

    pub async fn wait_for_notification(&self, receiver: &str, status: &str) -> Value {
        let wanted = |sent: &Value| sent["receiver"] == receiver && sent["status"] == status;
        let look = async || self.notifications().into_iter().find(wanted);
        eventually(&format!("{receiver} to hear that an alert is {status}"), look).await
    }
}

/// A file of `config/monitoring`.
pub fn shipped_yaml(file: &str) -> Value {
    let text = std::fs::read_to_string(checkout().join("config/monitoring").join(file)).unwrap();
    text.as_str().into_value()
}

fn hurried_rules() -> Value {
    let mut rules = shipped_yaml("alerts.yaml");
    let groups = rules["groups"].as_array_mut().unwrap().iter_mut();
    for rule in groups.flat_map(|group| group["rules"].as_array_mut().unwrap()) {
        // Prometheus takes some seconds until its first scrape, and sees no leader meanwhile.
        if rule.text("alert") == "TrellisNoLeader" {
            continue;
        }
        for (key, scale) in SECONDS_PER_MINUTE {
            if let Some(minutes) = rule.text(key).strip_suffix('m') {
                let seconds = minutes.parse::<u32>().unwrap() * scale;
                rule.set(key, format!("{seconds}s"));
            }
        }
    }
    rules
}

fn routing_to(webhook: &str) -> Value {
    let mut config = shipped_yaml("alertmanager.yaml");
    config.set("route.group_wait", "1s");
    config.set("route.group_interval", "2s");
    for receiver in config["receivers"].as_array_mut().unwrap() {
        receiver.set("webhook_configs", json!([{"url": webhook}]));
    }
    config
}

/// Collects what is posted to the returned URL, until the test ends.
async fn serve_webhook(notifications: Arc<Mutex<Vec<Value>>>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    let collect = async move |axum::Json(sent)| notifications.lock().push(sent);
    tokio::spawn(
        axum::serve(listener, axum::Router::new().route("/", post(collect))).into_future(),
    );
    url
}

async fn launch(world: &World, program: &str, flags: &[String]) -> (Process, Port) {
    let port = Port::claim().unwrap();
    let mut command = Command::new(find_tool(program).unwrap());
    command.env_clear().args(flags).arg(format!("--web.listen-address={}", port.address()));
    let mut process = Process::spawn(&mut command, &world.file(&format!("{program}.log"))).unwrap();
    eventually(&format!("{program} to be ready"), async || {
        assert!(process.exit_status().is_none(), "{}", process.log_tail());
        http_get(&port, "/-/ready").await.ok().filter(|(code, _)| *code == 200)
    })
    .await;
    (process, port)
}
