//! Go's durations and Kubernetes' quantities, which Gardener stores in a spelling of its own.

use std::time::Duration;

use serde_json::Value;

/// Splits `"1.5Gi"` into its number and what follows.
pub(crate) fn leading_number(text: &str) -> Option<(f64, &str)> {
    let end = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len());
    let (number, rest) = text.split_at(end);
    Some((number.parse().ok()?, rest))
}

/// Reads a duration such as `90s` or `1h30m`. No setting here may be negative.
pub(crate) fn parse_duration(text: &str) -> Option<Duration> {
    // Go is stricter than kube: every number but a lone 0 has a unit, and the sum fits in an i64.
    let duration: kube::core::Duration = text.parse().ok()?;
    let has_unit = text == "0" || text.ends_with(char::is_alphabetic);
    let fits = i64::try_from(Duration::from(duration).as_nanos()).is_ok();
    (has_unit && fits && !duration.is_negative()).then(|| duration.into())
}

/// Writes a duration as Go does: `15m0s`, `720h0m0s`.
pub(crate) fn format_duration(duration: Duration) -> String {
    let minutes = duration.as_secs() / 60;
    let seconds = (duration - Duration::from_secs(minutes * 60)).as_secs_f64();
    match (minutes / 60, minutes % 60) {
        (0, 0) => format!("{seconds}s"),
        (0, minutes) => format!("{minutes}m{seconds}s"),
        (hours, minutes) => format!("{hours}h{minutes}m{seconds}s"),
    }
}

/// Reads a quantity such as `80m`, `1Gi` or `2e3`. No setting here may be negative.
pub(crate) fn parse_quantity(text: &str) -> Option<f64> {
    const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
    const BINARY: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
    let (number, suffix) = leading_number(text.strip_prefix('+').unwrap_or(text))?;
    let power = |suffixes: &[&str], first: i32| {
        suffixes.iter().zip(first..).find_map(|(known, power)| (*known == suffix).then_some(power))
    };
    let scale = match (power(&DECIMAL, -3), power(&BINARY, 1)) {
        (Some(power), _) => 1000_f64.powi(power),
        (_, Some(power)) => 1024_f64.powi(power),
        _ => 10_f64.powi(suffix.strip_prefix(['e', 'E'])?.parse().ok()?),
    };
    Some(number * scale)
}

/// Whether two values are spellings of one duration or of one quantity.
pub(crate) fn same_measure(a: &Value, b: &Value) -> bool {
    let duration = |value: &Value| Some(parse_duration(value.as_str()?)?.as_secs_f64());
    let quantity = |value: &Value| value.as_f64().or_else(|| parse_quantity(value.as_str()?));
    let close =
        |pair: Option<(f64, f64)>| pair.is_some_and(|(a, b)| (a - b).abs() <= a.abs() * 1e-14);
    close(duration(a).zip(duration(b))) || close(quantity(a).zip(quantity(b)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn durations_are_read_and_written_as_go_does() {
        let cases = [
            ("15m", Some("15m0s")),
            ("720h", Some("720h0m0s")),
            ("1.5h", Some("1h30m0s")),
            ("1m30s500ms", Some("1m30.5s")),
            ("0", Some("0s")),
            ("+90s", Some("1m30s")),
            ("15", None),
            ("30d", None),
            ("-1h", None),
            ("", None),
        ];
        for (text, expected) in cases {
            assert_eq!(parse_duration(text).map(format_duration).as_deref(), expected, "{text}");
        }
    }

    #[test]
    fn spellings_of_one_measure_are_the_same() {
        let cases = [
            (json!("90s"), json!("1m30s"), true),
            (json!("1024Mi"), json!("1Gi"), true),
            (json!("0.1"), json!("100m"), true),
            (json!(20000), json!("20k"), true),
            (json!("2e3"), json!("2k"), true),
            (json!("1G"), json!("1Gi"), false),
            (json!("5%"), json!("5"), false),
        ];
        for (a, b, expected) in cases {
            assert_eq!(same_measure(&a, &b), expected, "{a} and {b}");
        }
    }
}
