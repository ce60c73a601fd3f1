//! A proxy that answers 200 with something else is never taken for the API server.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::{fs, thread};

use serde_json::{Value, json};

use crate::plugin::{Run, command, finish, fixture};

/// Runs the plugin against a server on loopback. `respond` gets each request's first line.
fn run_against(words: &str, respond: impl Fn(&str) -> String + Send + 'static) -> Run {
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
            let code = if body.contains("NotFound") { 404 } else { 200 };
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

const WRONG: [&str; 5] = [
    r#"{"error":"please log in"}"#,
    r#"{"kind":"Status","status":"Success","metadata":{}}"#,
    r#"{"kind":"PodList","metadata":{},"items":[]}"#,
    "<html>Log in</html>",
    "",
];

#[test]
fn no_verb_takes_another_body_for_an_empty_fleet() {
    let verbs = [
        "fleet",
        "fleet --watch",
        "wait --all --for delete",
        "wait a --for delete",
        "diff runtime.yaml GARDEN",
    ];
    for (words, body) in verbs.into_iter().flat_map(|words| WRONG.map(|body| (words, body))) {
        let run = run_against(words, move |_| body.to_owned());
        assert_eq!((run.code, &*run.stdout), (2, ""), "{words}: {body}");
    }
    let empty = |_: &str| r#"{"kind":"RuntimeList","metadata":{},"items":[]}"#.to_owned();
    assert!(run_against("fleet", empty).exits(0).stdout.starts_with("No Runtimes"));
}

#[test]
fn no_verb_takes_another_body_for_a_write_that_succeeded() {
    let runtime: Value = serde_saphyr::from_str(&fixture("runtime.yaml")).unwrap();
    let absent = r#"{"kind":"Status","status":"Failure","reason":"NotFound","code":404,"details":{"name":"probe"}}"#;
    for body in WRONG {
        let reads_only = |read: String| {
            move |request: &str| {
                if request.starts_with("GET") { read.clone() } else { body.to_owned() }
            }
        };
        let protected = run_against("protect probe", reads_only(runtime.to_string())).exits(1);
        assert!(protected.stdout.contains("not protected: 127.0.0.1"), "{protected:?}");
        let checked = run_against("check runtime.yaml --server GARDEN", reads_only(absent.into()));
        assert!(checked.exits(2).stderr.contains("did not return the requested object"), "{body}");
    }
}
