//! Kubernetes conditions, whether in an object, in a table, or cut out of YAML, JSON or `describe`.

use std::sync::LazyLock;

use super::level::Level;
use crate::text::{Expression, ascii};

/// How the types of conditions end that are good when true.
const GOOD: &str = "Ready Available Healthy Succeeded Scheduled Provisioned Running Initialized \
    Synced Valid Reconciled Established Created Configured Reachable Passed Applied Installed \
    Released Bootstrapped";
/// And those that are bad when true.
const BAD: &str = "Pressure Unavailable Degraded Stalled Failed Failing Failure Error Problem \
    Deadlock Unhealthy";

const KEYS: [&str; 11] = [
    "lasttransitiontime",
    "lastheartbeattime",
    "lastprobetime",
    "lastupdatetime",
    "type",
    "status",
    "reason",
    "message",
    "severity",
    "observedgeneration",
    "codes",
];

#[derive(Default)]
pub(crate) struct Condition<'a> {
    pub(crate) type_: &'a str,
    pub(crate) status: &'a str,
    pub(crate) severity: &'a str,
    pub(crate) reason: &'a str,
}

impl<'a> Condition<'a> {
    /// Picks the fields out of text that need not be valid in any syntax.
    pub(super) fn in_text(text: &'a [u8]) -> Self {
        static FIELD: Expression = LazyLock::new(|| {
            ascii(r#"(?im)(?:^|[{,])[\s"{-]*(type|status|severity|reason)"?:\s*["']?([\w./-]+)"#)
        });
        let mut condition = Self::default();
        for (_, [key, value]) in FIELD.captures_iter(text).map(|field| field.extract()) {
            let field = match &*key.to_ascii_lowercase() {
                b"type" => &mut condition.type_,
                b"status" => &mut condition.status,
                b"severity" => &mut condition.severity,
                _ => &mut condition.reason,
            };
            if field.is_empty() {
                *field = str::from_utf8(value).unwrap_or_default();
            }
        }
        condition
    }

    /// `Healthy` if it is met, `Error` if it fails, `Info` if it waits for something as planned,
    /// and `Unstated` if only its message can tell.
    pub(crate) fn level(&self) -> Level {
        let is_under_way = self.severity == "Info"
            || self.reason.starts_with("WaitingFor")
            || self.reason == "PodCompleted";
        match (self.status, is_good_when_true(self.type_)) {
            ("True", Some(false)) => Level::Error,
            ("True", _) if self.type_ == "Deleting" => Level::Unstated,
            ("True", _) | (_, Some(false)) => Level::Healthy,
            ("False", _) if matches!(self.severity, "Error" | "Warning") => Level::Error,
            ("False", _) if is_under_way => Level::Info,
            ("False", Some(true)) => Level::Error,
            _ => Level::Unstated,
        }
    }
}

/// The polarity of a condition's type or a column's name, if its ending tells.
pub(super) fn is_good_when_true(name: &str) -> Option<bool> {
    let ends_in = |endings: &str| {
        let mut endings = endings.split_whitespace();
        endings.any(|ending| name.ends_with(ending) || name.eq_ignore_ascii_case(ending))
    };
    if ends_in(BAD) { Some(false) } else { ends_in(GOOD).then_some(true) }
}

/// The lines of one condition that have been seen so far.
#[derive(Clone, Copy)]
pub(super) struct Fields {
    indent: usize,
    /// A bit for each of [`KEYS`].
    seen: u16,
}

impl Fields {
    /// `Some` if the line can only be the start of a condition. Many errors have a `Message:`.
    pub(super) fn start(content: &[u8], indent: usize) -> Option<Self> {
        let item = content.strip_prefix(b"- ");
        let (key, value) = field(item.unwrap_or(content))?;
        let names_a_type = || {
            let name = str::from_utf8(value).unwrap_or_default();
            is_good_when_true(name.trim_matches([' ', '"', '\'', ','])).is_some()
        };
        let is_start = match KEYS[key] {
            "lasttransitiontime" | "lastheartbeattime" | "lastprobetime" => true,
            "type" => item.is_some() || names_a_type(),
            "codes" => false,
            _ => item.is_some(),
        };
        is_start
            .then(|| Self { indent: indent + if item.is_some() { 2 } else { 0 }, seen: 1 << key })
    }

    /// Whether the line belongs to this condition.
    pub(super) fn accept(&mut self, content: &[u8], indent: usize) -> bool {
        if indent != self.indent {
            return indent > self.indent;
        }
        let Some((key, _)) = field(content) else { return content.starts_with(b"- ERR_") };
        let is_new = self.seen & (1 << key) == 0;
        self.seen |= 1 << key;
        is_new
    }
}

/// The place in [`KEYS`] of a line's key, and its value.
fn field(line: &[u8]) -> Option<(usize, &[u8])> {
    const LONGEST_KEY: usize = 24;
    let colon = line.iter().take(LONGEST_KEY).position(|&byte| byte == b':')?;
    let name = line[..colon].iter().filter(|byte| !b" \"{".contains(byte));
    let key =
        KEYS.iter().position(|key| key.bytes().eq(name.clone().map(u8::to_ascii_lowercase)))?;
    Some((key, &line[colon + 1..]))
}
