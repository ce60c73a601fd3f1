//! What kube's watcher does not do by itself, on a paused clock against scripted responses.

use std::convert::Infallible;
use std::future::pending;
use std::sync::atomic::{AtomicUsize, Ordering};

use bytes::Bytes;
use http::{Request, Response};
use http_body_util::StreamBody;
use hyper::body::Frame;
use kube::client::Body;
use tokio::time::sleep;

use super::*;

#[derive(Clone, Copy)]
enum Reply {
    Hang,
    Whole(u16, &'static str),
    /// A 200 whose body stays open after this text.
    Open(&'static str),
    /// That reply, after two seconds, as from a server that is starting.
    Slow(&'static Reply),
}

const LIST: Reply = Reply::Whole(
    200,
    r#"{"metadata":{"resourceVersion":"7"},"items":[{"metadata":{"name":"a"},"spec":[1e999]}]}"#,
);
const QUIET: Reply = Reply::Open("");
const BROKEN: Reply = Reply::Whole(200, "");
const ERROR: &str = "{\"type\":\"ERROR\",\"object\":{\"code\":500}}\n";
const UNAVAILABLE: Reply = Reply::Whole(503, "");

/// The events of the first `seconds`, and the number of requests. The last reply repeats.
async fn events(replies: &'static [Reply], seconds: u64) -> (String, usize) {
    let requests = Arc::new(AtomicUsize::new(0));
    let count = requests.clone();
    let service = tower::service_fn(move |_: Request<Body>| {
        let mut reply = replies[count.fetch_add(1, Ordering::Relaxed).min(replies.len() - 1)];
        async move {
            if let Reply::Slow(then) = reply {
                sleep(Duration::from_secs(2)).await;
                reply = *then;
            }
            let (code, text, rest) = match reply {
                Reply::Hang | Reply::Slow(_) => pending().await,
                Reply::Whole(code, text) => (code, text, stream::empty().boxed()),
                Reply::Open(text) => (200, text, stream::pending().boxed()),
            };
            let frame = Ok::<_, Infallible>(Frame::data(Bytes::from(text)));
            Response::builder()
                .status(code)
                .body(StreamBody::new(stream::iter([frame]).chain(rest)))
        }
    });
    let watch = start::<false>(Client::new(service, ""), "/things".into(), Duration::from_secs(60));
    let names = watch
        .take_until(sleep(Duration::from_secs(seconds)))
        .map(|event| format!("{event:?}").split('(').next().unwrap().to_owned());
    let mut names: Vec<_> = names.collect().await;
    names.dedup();
    (names.join(" "), requests.load(Ordering::Relaxed))
}

#[tokio::test(start_paused = true)]
async fn a_quiet_watch_is_alive_and_a_silent_server_fails() {
    let cases: [(&str, &[Reply], _, _); _] = [
        ("nothing changes", &[LIST, QUIET], 10, "Init InitApply InitDone Alive"),
        (
            "a list hangs",
            &[Reply::Hang, LIST, QUIET],
            40,
            "Init Failed Init InitApply InitDone Alive",
        ),
        ("a list's body hangs", &[Reply::Open("{"), Reply::Hang], 40, "Init Failed Init"),
        ("a watch hangs", &[LIST, Reply::Hang, QUIET], 10, "Init InitApply InitDone Failed Alive"),
        (
            "an error is no sign of life",
            &[LIST, Reply::Open(ERROR), Reply::Hang],
            4,
            "Init InitApply InitDone Failed",
        ),
        ("it goes silent", &[LIST, QUIET, Reply::Hang], 71, "Init InitApply InitDone Alive Failed"),
    ];
    for (situation, replies, seconds, expected) in cases {
        assert_eq!(events(replies, seconds).await.0, expected, "{situation}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_200_that_is_no_watch_is_a_failure_and_backs_off() {
    let cases: [(&str, &[Reply]); _] = [
        ("a login page", &[LIST, Reply::Whole(200, "<html>\n<h1>Log in</h1>\n</html>\n")]),
        ("other JSON", &[LIST, Reply::Whole(200, "{\"error\":\"expired\"}\n")]),
        ("an empty body", &[LIST, Reply::Whole(200, "")]),
        ("an error event", &[LIST, Reply::Whole(200, ERROR)]),
    ];
    for (situation, replies) in cases {
        let (events, requests) = events(replies, 30).await;
        assert!(events.starts_with("Init InitApply InitDone Failed"), "{situation}: {events}");
        assert!(!events.contains("Alive"), "{situation}: {events}");
        assert!((8..16).contains(&requests), "{situation}: {requests} requests");
    }
}

#[tokio::test(start_paused = true)]
async fn a_watch_that_may_have_missed_a_change_lists_again() {
    const TOO_NEW: &str = "{\"type\":\"ERROR\",\"object\":{\"code\":504,\"message\":\"Too large resource version: 7\"}}\n";
    let cases: [(&str, &[Reply], _); _] = [
        ("the version is too new", &[LIST, Reply::Whole(200, TOO_NEW), LIST, QUIET], 2),
        ("it is too old, by HTTP", &[LIST, Reply::Whole(410, ""), LIST, QUIET], 2),
        ("the server was away", &[LIST, UNAVAILABLE, UNAVAILABLE, LIST, QUIET], 2),
        ("an event is garbled", &[LIST, Reply::Open("{\"type\":7}\n"), LIST, QUIET], 2),
        ("it broke off, then was away", &[LIST, BROKEN, UNAVAILABLE, LIST, QUIET], 2),
        (
            "it broke off, then was slow to refuse",
            &[LIST, BROKEN, Reply::Slow(&UNAVAILABLE), LIST, QUIET],
            2,
        ),
        (
            "it broke off, then was slow to accept",
            &[LIST, BROKEN, Reply::Slow(&QUIET), LIST, QUIET],
            2,
        ),
        ("one request was lost", &[LIST, UNAVAILABLE, QUIET], 1),
    ];
    for (situation, replies, lists) in cases {
        let (events, _) = events(replies, 10).await;
        assert_eq!(events.matches("InitDone").count(), lists, "{situation}: {events}");
        assert!(events.ends_with("Alive"), "{situation}: {events}");
    }
}

#[tokio::test(start_paused = true)]
async fn the_keys_of_an_event_may_come_in_any_order() {
    const SORTED: &str =
        "{\"object\":{\"metadata\":{\"resourceVersion\":\"8\"}},\"type\":\"ADDED\"}\n";
    assert_eq!(
        events(&[LIST, Reply::Open(SORTED)], 10).await.0,
        "Init InitApply InitDone Apply Alive"
    );
}
