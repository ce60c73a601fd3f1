//! Stand-ins for an API server.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::{fs, thread};

use serde_json::{Value, json};

use crate::plugin::{Run, command, finish, fixture};

/// Runs the plugin against a server on loopback. `respond` gets each request's first line.
pub(crate) fn run_against(words: &str, respond: impl Fn(&str) -> String + Send + 'static) -> Run {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let kubeconfig = json!({
        "current-context": "c",
        "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u", "namespace": "garden-demo"}}],
        "clusters": [{"name": "c", "cluster": {"server": format!("http://{}", listener.local_addr().unwrap())}}],
        "users": [{"name": "u", "user": {}}],
    });
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let mut request = BufReader::new(&stream);
            let lines = request.by_ref().lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let length =
                head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
            let _ = request.take(length.unwrap_or(0)).read_to_end(&mut Vec::new());
            let body = respond(head.first().map_or("", String::as_str));
            let code = if body.contains(r#""NotFound""#) { 404 } else { 200 };
            let _ = write!(
                stream,
                "HTTP/1.1 {code} X\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}",
                body.len()
            );
        }
    });
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, kubeconfig.to_string()).unwrap();
    let words =
        words.replace("GARDEN", &format!("--gardener-kubeconfig={}", file.path().display()));
    finish(command(&words).env("KUBECONFIG", file.path()).env_remove("COLUMNS"), "")
}

/// Runs the plugin against the objects of `fleet.yaml`.
pub(crate) fn run_on_fleet(words: &str) -> Run {
    run_serving(words, &["Runtime", "RuntimeIncident", "Event"])
}

/// As [`run_on_fleet`], on a server that knows only `kinds`. It ignores selectors, but for those on
/// Runtimes, which match none.
pub(crate) fn run_serving(words: &str, kinds: &'static [&str]) -> Run {
    let fleet: Value = serde_saphyr::from_str(&fixture("fleet.yaml")).unwrap();
    let absent = |name: &str| json!({"kind": "Status", "status": "Failure", "reason": "NotFound", "code": 404, "details": {"name": name}});
    let respond = move |request: &str| {
        let path = request.split([' ', '?']).nth(1).unwrap();
        let mut below = path.split('/').skip_while(|part| *part != "namespaces").skip(2);
        let (plural, name) = (below.next().unwrap(), below.next());
        let Some(kind) = kinds.iter().find(|kind| format!("{kind}s").eq_ignore_ascii_case(plural))
        else {
            return absent("");
        };
        let mut items = fleet["items"].as_array().unwrap().clone();
        let selects_runtimes = *kind == "Runtime" && request.contains("labelSelector");
        items.retain(|item| item["kind"] == *kind && !selects_runtimes);
        let Some(name) = name else {
            return json!({"kind": format!("{kind}List"), "items": items});
        };
        let found = items.into_iter().find(|item| item["metadata"]["name"] == name);
        found.unwrap_or_else(|| absent(name))
    };
    run_against(&format!("{words} -n kcp-system"), move |request| respond(request).to_string())
}
