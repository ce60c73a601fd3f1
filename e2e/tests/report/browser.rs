//! A headless Chromium, driven through chromedriver on loopback.

use std::path::Path;
use std::process::Command;

use tempfile::TempDir;
use trellis_e2e::*;
use trellis_sandbox::find_tool;

pub(crate) const ENTER: char = '\u{e007}';
pub(crate) const ESCAPE: char = '\u{e00c}';
pub(crate) const DOWN: char = '\u{e015}';
pub(crate) const TAB: char = '\u{e004}';

const FLAGS: [&str; 9] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    // With a pipe, Chromium ends when chromedriver does.
    "--remote-debugging-pipe",
];

pub(crate) struct Browser {
    client: kube::Client,
    session: String,
    _driver: Process,
    _port: Port,
    _folder: TempDir,
}

impl Browser {
    pub(crate) async fn start() -> Self {
        let (port, folder) = (Port::claim().unwrap(), TempDir::new().unwrap());
        let mut command = Command::new(find_tool("chromedriver").unwrap());
        command.arg(format!("--port={}", port.address().port())).env("TMPDIR", folder.path());
        let mut driver = Process::spawn(&mut command, &folder.path().join("driver.log")).unwrap();
        let config = kube::Config::new(format!("http://{}", port.address()).parse().unwrap());
        let client = kube::Client::try_from(config).unwrap();
        eventually("chromedriver to listen", async || {
            assert!(driver.exit_status().is_none(), "{}", driver.log_tail());
            tokio::net::TcpStream::connect(port.address()).await.ok()
        })
        .await;

        // Chromium refuses to run as root with its sandbox.
        let as_root = rustix::process::geteuid().is_root().then_some("--no-sandbox");
        let flags: Vec<_> = FLAGS.into_iter().chain(as_root).collect();
        let wanted = json!({
            "goog:chromeOptions": {"binary": find_tool("chromium").unwrap(), "args": flags},
            "goog:loggingPrefs": {"browser": "ALL"},
            "timeouts": {"script": PATIENCE.as_secs() * 1000},
        });
        let session = post(&client, "/session", json!({"capabilities": {"alwaysMatch": wanted}}));
        let session = format!("/session/{}", session.await.text("sessionId"));
        Self { client, session, _driver: driver, _port: port, _folder: folder }
    }

    async fn call(&self, command: &str, body: Value) -> Value {
        post(&self.client, &format!("{}/{command}", self.session), body).await
    }

    pub(crate) async fn open(&self, file: &Path) {
        self.call("url", json!({"url": format!("file://{}", file.display())})).await;
    }

    /// The value of a JavaScript expression, once it has settled.
    pub(crate) async fn eval(&self, expression: &str) -> Value {
        self.call("execute/sync", json!({"script": format!("return {expression}"), "args": []}))
            .await
    }

    /// What a reader sees in the first element that `selector` matches.
    pub(crate) async fn text(&self, selector: &str) -> String {
        let text = self.eval(&format!("document.querySelector({selector:?}).innerText")).await;
        text.as_str().unwrap().to_owned()
    }

    pub(crate) async fn count(&self, selector: &str) -> u64 {
        let count = self.eval(&format!("document.querySelectorAll({selector:?}).length")).await;
        count.as_u64().unwrap()
    }

    pub(crate) async fn press(&self, keys: &str) {
        let stroke = |key| ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key}));
        let strokes: Vec<_> = keys.chars().flat_map(stroke).collect();
        let keyboard = json!({"type": "key", "id": "keyboard", "actions": strokes});
        self.call("actions", json!({"actions": [keyboard]})).await;
    }

    pub(crate) async fn emulate(&self, width: u32, colour_scheme: &str) {
        let screen =
            json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false});
        let media = json!({"features": [{"name": "prefers-color-scheme", "value": colour_scheme}]});
        for (name, params) in [("setDeviceMetricsOverride", screen), ("setEmulatedMedia", media)] {
            let command = json!({"cmd": format!("Emulation.{name}"), "params": params});
            self.call("goog/cdp/execute", command).await;
        }
    }

    /// The console's messages, which include script errors and refused or failed requests.
    pub(crate) async fn log(&self) -> Value {
        self.call("se/log", json!({"type": "browser"})).await
    }
}

async fn post(client: &kube::Client, path: &str, body: Value) -> Value {
    let request = http::Request::post(path).body(body.to_string().into_bytes().into()).unwrap();
    let response = within(path, client.send(request)).await.unwrap();
    let (head, body) = response.into_parts();
    let mut answer: Value = serde_json::from_slice(&body.collect_bytes().await.unwrap()).unwrap();
    assert!(head.status.is_success(), "{path}: {answer}");
    answer["value"].take()
}
