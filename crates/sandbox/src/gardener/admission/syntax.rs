//! Names, quantities and durations, as Kubernetes reads them.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::status::Faults;

const DNS_LABEL: &str = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
const NAME: &str = "([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]";
pub(super) const SYSCTL: &str =
    r"^(?:(?:[a-zA-Z0-9-][a-zA-Z0-9_/-]*|\*)\.)*[a-zA-Z0-9_/-]*[a-zA-Z0-9]$";
pub(super) const QUANTITY: &str = "^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$";

struct Patterns {
    dns_label: Regex,
    name: Regex,
    sysctl: Regex,
    quantity: Regex,
}

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let whole =
        |pattern| Regex::new(&format!("^(?:{pattern})$")).expect("the patterns are constant");
    Patterns {
        dns_label: whole(DNS_LABEL),
        name: whole(NAME),
        sysctl: whole(SYSCTL),
        quantity: whole(QUANTITY),
    }
});

pub(super) fn check_dns_label(field: &str, name: &str, faults: &mut Faults) {
    if !PATTERNS.dns_label.is_match(name) {
        let detail = format!(
            "a lowercase RFC 1123 label must consist of lower case alphanumeric characters or '-', \
             and must start and end with an alphanumeric character (e.g. 'my-name',  or '123-abc', \
             regex used for validation is '{DNS_LABEL}')"
        );
        faults.invalid(field, name, &detail);
    }
}

/// The key of a label, an annotation or a taint.
pub(super) fn check_key(field: &str, key: &str, faults: &mut Faults) {
    let (prefix, name) =
        key.split_once('/').map_or((None, key), |(prefix, name)| (Some(prefix), name));
    if prefix
        .is_some_and(|prefix| !prefix.split('.').all(|label| PATTERNS.dns_label.is_match(label)))
    {
        faults.invalid(field, key, "prefix part a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '-' or '.'");
    }
    if name.len() > 63 {
        faults.invalid(field, key, "name part must be no more than 63 bytes");
    }
    if !PATTERNS.name.is_match(name) {
        let detail = format!(
            "name part must consist of alphanumeric characters, '-', '_' or '.', and must start and \
             end with an alphanumeric character (e.g. 'MyName',  or 'my.name',  or '123-abc', regex \
             used for validation is '{NAME}')"
        );
        faults.invalid(field, key, &detail);
    }
}

pub(super) fn check_label_value(field: &str, value: &str, faults: &mut Faults) {
    if value.len() > 63 {
        faults.invalid(field, value, "must be no more than 63 bytes");
    }
    if !value.is_empty() && !PATTERNS.name.is_match(value) {
        let detail = format!(
            "a valid label must be an empty string or consist of alphanumeric characters, '-', '_' \
             or '.', and must start and end with an alphanumeric character (e.g. 'MyValue',  or \
             'my_value',  or '12345', regex used for validation is '({NAME})?')"
        );
        faults.invalid(field, value, &detail);
    }
}

pub(super) fn is_sysctl(key: &str) -> bool {
    PATTERNS.sysctl.is_match(key)
}

pub(super) fn percentage(text: &str) -> Option<u32> {
    text.strip_suffix('%').filter(|digits| !digits.starts_with('+'))?.parse().ok()
}

pub(super) fn gibibytes(size: &str) -> Option<u64> {
    size.strip_suffix("Gi").filter(|digits| !digits.starts_with('+'))?.parse().ok()
}

pub(super) fn quantity(value: &Value) -> Option<f64> {
    let Some(text) = value.as_str() else { return value.as_f64() };
    let (_, [number, suffix]) = PATTERNS.quantity.captures(text)?.extract();
    let position =
        |units: &[&str]| units.iter().position(|unit| *unit == suffix).map(|index| index as i32);
    let scale = position(&["n", "u", "m", "", "k", "M", "G", "T", "P", "E"])
        .map(|index| 1000_f64.powi(index - 3))
        .or(position(&["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"]).map(|index| 1024_f64.powi(index + 1)))
        .or_else(|| Some(10_f64.powi(suffix.strip_prefix(['e', 'E'])?.parse().ok()?)))?;
    Some(number.parse::<f64>().ok()? * scale)
}

pub(super) fn seconds(value: &Value) -> Option<f64> {
    let duration: kube::core::Duration = value.as_str()?.parse().ok()?;
    let sign = if duration.is_negative() { -1.0 } else { 1.0 };
    Some(sign * std::time::Duration::from(duration).as_secs_f64())
}

/// A duration as Go prints it: `15m` is `15m0s`.
pub(super) fn long_form(seconds: f64) -> String {
    let (sign, length) = (if seconds < 0.0 { "-" } else { "" }, seconds.abs());
    match ((length / 3600.0) as u64, (length / 60.0) as u64 % 60, length % 60.0) {
        (0, 0, seconds) if 0.0 < seconds && seconds < 1.0 => {
            format!("{sign}{}ms", seconds * 1000.0)
        }
        (0, 0, seconds) => format!("{sign}{seconds}s"),
        (0, minutes, seconds) => format!("{sign}{minutes}m{seconds}s"),
        (hours, minutes, seconds) => format!("{sign}{hours}h{minutes}m{seconds}s"),
    }
}
