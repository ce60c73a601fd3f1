//! A proxy that answers 200 with something else is never taken for the API server.

use serde_json::Value;

use crate::plugin::fixture;
use crate::server::run_against;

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
