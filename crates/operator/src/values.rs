//! The kinds of value that flags take. Each error says what was expected.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::str::FromStr;
use std::time::Duration;

use clap::ValueEnum;
use strum::IntoEnumIterator;
use tracing::Level;
use trellis_api::{ConditionType, StepName};

/// A listening address in Go's form.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum BindAddress {
    Off,
    /// `:8080`: the port on every interface.
    Port(u16),
    Host(String, u16),
}

impl FromStr for BindAddress {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str = "expected an address such as :8080 or 127.0.0.1:8080, or 0 for none";
        if matches!(text, "0" | "") {
            return Ok(Self::Off);
        }
        let (host, port) = text.rsplit_once(':').ok_or(EXPECTED)?;
        let port = port.parse().map_err(|_| EXPECTED)?;
        match host.strip_prefix('[').and_then(|host| host.strip_suffix(']')) {
            Some(ipv6) => Ok(Self::Host(ipv6.to_owned(), port)),
            None if host.is_empty() => Ok(Self::Port(port)),
            None if host.contains([':', '/']) => Err(EXPECTED),
            None => Ok(Self::Host(host.to_owned(), port)),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ConditionTypes(Vec<ConditionType>);

impl ConditionTypes {
    pub(crate) fn contains(&self, type_: ConditionType) -> bool {
        self.0.contains(&type_)
    }
}

impl FromStr for ConditionTypes {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "all" => Ok(Self(ConditionType::iter().collect())),
            "none" | "" => Ok(Self(Vec::new())),
            list => list.split(',').map(variant).collect::<Result<_, _>>().map(Self),
        }
    }
}

/// A kind of cluster that the operator serves.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub(crate) enum Source {
    Runtimes,
    ClusterApi,
    Shoots,
}

/// The keys of Runtime labels, by the name of the metric label that each becomes.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct LabelKeys(pub(crate) BTreeMap<String, String>);

impl FromStr for LabelKeys {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut keys = BTreeMap::new();
        for key in text.split(',').map(str::trim).filter(|key| !key.is_empty()) {
            if !key.bytes().all(|c| c.is_ascii_alphanumeric() || b"-_./".contains(&c)) {
                return Err(format!("{key:?} is no label key such as team or example.com/tier"));
            }
            let name = format!("label_{}", key.to_ascii_lowercase().replace(['-', '.', '/'], "_"));
            if let Some(other) = keys.insert(name.clone(), key.to_owned()).filter(|it| it != key) {
                return Err(format!("{other} and {key} would both become {name}"));
            }
        }
        Ok(Self(keys))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub(crate) enum LogEncoder {
    Json,
    Console,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
#[value(rename_all = "lower")]
pub(crate) enum TimeEncoding {
    Rfc3339,
    Rfc3339Nano,
    Iso8601,
    Epoch,
    Millis,
    #[value(alias = "nano")]
    Nanos,
}

/// A duration in Go's form: `90s`, `1h30m`, `1.5h`, `0`.
pub(crate) fn duration(text: &str) -> Result<Duration, &'static str> {
    const EXPECTED: &str = "expected a duration such as 500ms, 90s or 1h30m";
    let parsed: kube::core::Duration =
        text.parse().ok().filter(|_| !text.is_empty()).ok_or(EXPECTED)?;
    match Duration::from(parsed) {
        _ if parsed.is_negative() => Err("must not be negative"),
        // Go's own limit, which also keeps every sum with a clock reading from overflowing.
        duration if duration.as_nanos() > i64::MAX as u128 => Err("must be under 292 years"),
        duration => Ok(duration),
    }
}

/// A duration for which zero would mean a busy loop, or a deadline that nothing meets.
pub(crate) fn period(text: &str) -> Result<Duration, &'static str> {
    Some(duration(text)?).filter(|period| !period.is_zero()).ok_or("must be longer than zero")
}

/// For what is counted in days, which Go's form lacks.
pub(crate) fn days(text: &str) -> Result<Duration, &'static str> {
    match text.strip_suffix('d').map(str::parse::<u16>) {
        Some(Ok(days)) => Ok(Duration::from_hours(24) * days.into()),
        _ => duration(text).map_err(|_| "expected whole days or a duration, such as 30d or 36h"),
    }
}

pub(crate) fn count(text: &str) -> Result<usize, &'static str> {
    let count = text.parse().ok().filter(|count| (1..=100_000).contains(count));
    count.ok_or("expected a whole number from 1 to 100000")
}

pub(crate) fn fraction(text: &str) -> Result<f64, &'static str> {
    let fraction = text.parse().ok().filter(|&fraction| fraction > 0.0 && fraction <= 1.0);
    fraction.ok_or("expected a number above 0 and at most 1, such as 0.6")
}

pub(crate) fn dns_label(text: &str) -> Result<String, &'static str> {
    let valid = (1..=63).contains(&text.len())
        && text.bytes().all(|c| matches!(c, b'a'..=b'z' | b'0'..=b'9' | b'-'))
        && text.trim_matches('-') == text;
    valid.then(|| text.to_owned()).ok_or("expected up to 63 small letters, digits and inner dashes")
}

pub(crate) fn url(text: &str) -> Result<String, &'static str> {
    let valid = text.parse::<http::Uri>().is_ok_and(|url| url.scheme().is_some());
    valid.then(|| text.to_owned()).ok_or("expected a URL such as https://docs.example.com/trellis")
}

pub(crate) fn step_budget(text: &str) -> Result<(StepName, Duration), String> {
    let (step, budget) = text.split_once('=').ok_or("expected a step's budget: Workers=30m")?;
    Ok((variant(step)?, period(budget)?))
}

pub(crate) fn host(text: &str) -> Result<(String, IpAddr), &'static str> {
    text.split_once('=')
        .filter(|(name, _)| !name.is_empty())
        .and_then(|(name, address)| Some((name.to_owned(), address.parse().ok()?)))
        .ok_or("expected a name and its address: api.example.com=127.0.0.1")
}

pub(crate) fn log_level(text: &str) -> Result<Level, &'static str> {
    match text.to_ascii_lowercase().as_str() {
        "error" | "panic" => Ok(Level::ERROR),
        "warn" => Ok(Level::WARN),
        "info" => Ok(Level::INFO),
        "debug" | "1" => Ok(Level::DEBUG),
        verbosity if verbosity.parse().is_ok_and(|verbosity: u8| verbosity > 1) => Ok(Level::TRACE),
        _ => Err("expected debug, info, warn, error, or a verbosity from 1 up"),
    }
}

/// The variant of that name, in any letter case.
fn variant<T: Copy + IntoEnumIterator + Into<&'static str>>(name: &str) -> Result<T, String> {
    T::iter().find(|&variant| variant.into().eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
        let names: Vec<&str> = T::iter().map(Into::into).collect();
        format!("{name:?} is none of {}", names.join(", "))
    })
}
