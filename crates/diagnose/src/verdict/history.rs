//! Tells an error that is over, because its success follows it, from one that stands.

use std::sync::LazyLock;

use trellis_api::Cause::{self, *};

use crate::record::{Kind, Level, component, message_start, process};
use crate::sighting::{Handling, Sighting, Success};
use crate::text::{Expression, ascii, slice};

/// What a tool prints last when its whole run has worked.
static RUN_SUCCEEDED: Expression = LazyLock::new(|| {
    ascii(concat!(
        r"has initialized successfully|node has joined the cluster|(?:Apply|Destroy|Install) complete!",
        r#"|kubectl is now configured|(?i:your|EKS) cluster .{1,120} is ready|Bootstrap complete|failed=0|Deleted cluster: "#,
    ))
});

/// What a program says once it is past these causes, though in other words than its errors had.
const RECOVERIES: [(&[&str], &[Cause]); 7] = [
    (
        &[
            "aches are synced",
            "Starting workers",
            "uccessfully acquired lease",
            "uccessfully registered node",
        ],
        &[EndpointUnreachable, ClusterUnauthorized, DnsNotResolving],
    ),
    (&["Serving securely", "ready to serve"], &[EtcdUnhealthy, EndpointUnreachable, Unclassified]),
    (&["elected leader"], &[EtcdUnhealthy]),
    (&["NodeReady", "just became ready"], &[NetworkPluginNotReady, KubeletUnhealthy]),
    (
        &["onnected to", "onnection established", "econnected"],
        &[EndpointUnreachable, DnsNotResolving],
    ),
    (&["Normal Scheduled"], &[InsufficientResources, VolumeUnavailable]),
    (&["uccessfully pulled"], &[ImagePullFailed]),
];

/// The first success that shows the error to be over.
pub(super) fn success_after<'a>(error: &Sighting, successes: &'a [Success]) -> Option<&'a Success> {
    // What a command ends with is not taken back by the next command.
    if !matches!(error.kind, Kind::Log | Kind::Row) && error.level != Level::Unstated
        || error.level == Level::Fatal
    {
        return None;
    }
    let is_later = |success: &&Success| {
        success.at.input == error.last.input
            && success.at.line > error.last.line
            && success.at.seconds_since(&error.last).is_none_or(|seconds| seconds >= 0)
    };
    let (mut later, operation) =
        (successes.iter().filter(is_later), Operation::failed_in(&error.record));
    later.find(|Success { record, .. }| {
        let is_recovery = |(signs, causes): &(&[&str], &[Cause])| {
            causes.contains(&error.diagnosis.cause)
                && signs.iter().any(|sign| record.contains(sign))
        };
        let is_logged = error.kind != Kind::Text;
        let is_same_work = operation.as_ref().is_some_and(|it| it.is_named_in(record))
            || (is_logged && RECOVERIES.iter().any(is_recovery));
        let went_on = error.kind == Kind::Log
            || matches!(error.handling, Handling::Overlooked | Handling::WillRetry);
        (went_on && RUN_SUCCEEDED.is_match(record.as_bytes()))
            || (is_same_work
                && has_same_writer(&error.record, record)
                && has_same_subject(&error.record, record))
    })
}

/// What a program tried: the stem of a verb, and its object.
struct Operation {
    stem: String,
    object: String,
}

impl Operation {
    fn failed_in(record: &str) -> Option<Self> {
        static FAILED: Expression = LazyLock::new(|| {
            ascii(concat!(
                r"(?i)\b(?:(?:failed to|unable to|could not|couldn't|cannot|error while|error) ([a-z]{4,})",
                r"(?: (?:the|an?|to|with|from))*(?: ([a-z]{3,})\b)?|([a-z]{4,}) (?:failed|error)\b)",
            ))
        });
        let found = FAILED.captures(&record.as_bytes()[message_start(record)..])?;
        let word =
            |group| Some(String::from_utf8_lossy(found.get(group)?.as_bytes()).to_lowercase());
        let mut stem = word(1).or_else(|| word(3))?;
        stem.truncate(stem.trim_end_matches("ing").trim_end_matches('e').len().clamp(4, 6));
        Some(Self { stem, object: word(2).unwrap_or_default() })
    }

    fn is_named_in(&self, record: &str) -> bool {
        let said = record[message_start(record)..].to_lowercase();
        said.contains(&self.stem) && said.contains(&self.object)
    }
}

fn has_same_writer(one: &str, other: &str) -> bool {
    let writer = |record| component(record).map(|name| slice(record, name));
    writer(one) == writer(other) && process(one) == process(other)
}

/// Pulling one image says nothing about another.
fn has_same_subject(error: &str, success: &str) -> bool {
    names(error).next().is_none() || names(success).all(|name| error.contains(name))
}

/// The words of a message that name a thing: quoted ones, addresses, and those with `-` or `/`.
fn names(record: &str) -> impl Iterator<Item = &str> {
    static NAME: Expression = LazyLock::new(|| {
        ascii(concat!(
            r#"\b(?:reconcileID|caller|ts|time|level|logger|request_?I[Dd]|resource)"?[=:] ?"?[^\s",]+"#,
            r#"|"[\w.]+"[=:]|\b(\d+(?:\.\d+){3}(?::\d+)?|[a-z][\w.]*[-/][\w./:-]*\w)|"([a-z][\w.:]*)""#,
        ))
    });
    let said = &record[message_start(record)..];
    let names = NAME.captures_iter(said.as_bytes()).filter_map(|it| it.get(1).or(it.get(2)));
    names.map(|name| slice(said, name.range())).filter(|name| !name.ends_with("-scheduler"))
}
