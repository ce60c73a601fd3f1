//! Logs on standard error: JSON lines, unless the zap flags ask for something else.

use std::fmt;
use std::io::{self, IsTerminal};

use tracing::Level;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::time::FormatTime;
use tracing_subscriber::prelude::*;
use trellis_api::Timestamp;

use crate::values::{LogEncoder, TimeEncoding};

pub(crate) struct Options {
    /// Changes the defaults of `encoder` and `level`.
    pub(crate) development: bool,
    pub(crate) encoder: Option<LogEncoder>,
    pub(crate) level: Option<Level>,
    pub(crate) time: TimeEncoding,
}

pub(crate) fn init(options: Options) {
    let (encoder, level) = match options.development {
        true => (LogEncoder::Console, Level::DEBUG),
        false => (LogEncoder::Json, Level::INFO),
    };
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .with_target(false)
        .with_timer(options.time);
    let lines = match options.encoder.unwrap_or(encoder) {
        LogEncoder::Json => lines.json().flatten_event(true).with_span_list(false).boxed(),
        LogEncoder::Console => lines.with_ansi(io::stderr().is_terminal()).boxed(),
    };
    let filter = filter(options.level.unwrap_or(level));
    tracing_subscriber::registry().with(lines).with(filter).init();
}

/// kube logs any body that it cannot decode, and a body may be a Secret or a kubeconfig. Its
/// errors reach our own code anyway, so it is silent at every level.
fn filter(level: Level) -> Targets {
    Targets::new()
        .with_default(level.min(Level::WARN))
        .with_target("trellis", level)
        .with_target("kube", LevelFilter::OFF)
        .with_target("kube_client::client::tls", level.min(Level::WARN))
}

impl TimeEncoding {
    fn write(self, out: &mut impl fmt::Write, time: Timestamp) -> fmt::Result {
        match self {
            Self::Rfc3339 => write!(out, "{time:.0}"),
            Self::Rfc3339Nano => write!(out, "{time:.9}"),
            Self::Iso8601 => write!(out, "{time:.3}"),
            Self::Epoch => write!(out, "{}.{:03}", time.as_second(), time.subsec_millisecond()),
            Self::Millis => write!(out, "{}", time.as_millisecond()),
            Self::Nanos => write!(out, "{}", time.as_nanosecond()),
        }
    }
}

impl FormatTime for TimeEncoding {
    fn format_time(&self, out: &mut Writer<'_>) -> fmt::Result {
        self.write(out, Timestamp::now())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_our_own_code_is_verbose_and_kube_never_logs_a_body() {
        let cases = [
            ("our debugging", "trellis_controller::workers", Level::DEBUG, true),
            ("an undecodable answer", "kube_client::client", Level::WARN, false),
            ("a watch error that quotes a body", "kube_runtime::watcher", Level::WARN, false),
            ("an unreadable authority", "kube_client::client::tls", Level::WARN, true),
            ("a library's chatter", "hyper_util::client", Level::DEBUG, false),
            ("a library's failure", "axum::serve", Level::ERROR, true),
        ];
        for (situation, target, level, logged) in cases {
            assert_eq!(filter(Level::TRACE).would_enable(target, &level), logged, "{situation}");
        }
    }

    #[test]
    fn times_are_written_in_the_chosen_encoding() {
        let cases = [
            (TimeEncoding::Rfc3339, "2023-11-14T22:13:20Z"),
            (TimeEncoding::Rfc3339Nano, "2023-11-14T22:13:20.012000345Z"),
            (TimeEncoding::Iso8601, "2023-11-14T22:13:20.012Z"),
            (TimeEncoding::Epoch, "1700000000.012"),
            (TimeEncoding::Millis, "1700000000012"),
            (TimeEncoding::Nanos, "1700000000012000345"),
        ];
        for (encoding, expected) in cases {
            let mut text = String::new();
            encoding.write(&mut text, Timestamp::new(1_700_000_000, 12_000_345).unwrap()).unwrap();
            assert_eq!(text, expected);
        }
    }
}
