//! What a record's words say beyond its level: that its program gave up, went on, or succeeded.

use std::sync::LazyLock;

use crate::record::{Kind, Level, Record};
use crate::sighting::Handling;
use crate::text::{Expression, ascii, failure_word};

/// Errors that healthy clusters log too, one pattern a line.
const HARMLESS: &str = include_str!("../../rules/harmless.txt");

/// The record's level, given that programs log events and errors at the info level too.
pub(super) fn level(record: Record) -> Level {
    static RELAYED: Expression = LazyLock::new(|| {
        ascii(
            r#"\bWarning\b|\b(?:err|error)\\?"?[=:] ?\\?"[^"<\\]|(?:\]:? |\bmsg"?[=:]")(?:Error|Failed|Unable|Could not)\b"#,
        )
    });
    let is_relayed = record.level == Level::Info && RELAYED.is_match(record.text);
    if is_relayed { Level::Warning } else { record.level }
}

pub(super) fn handling(record: &str, kind: Kind, level: Level) -> Handling {
    static IS_HARMLESS: Expression = LazyLock::new(|| {
        let patterns = HARMLESS.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        ascii(&patterns.collect::<Vec<_>>().join("|"))
    });
    static GOES_ON: Expression = LazyLock::new(|| {
        ascii(concat!(
            r"\[WARNING \w|(?i:will skip|falling back|continuing (?:anyway|with)|\bignoring\b",
            r"|(?:can|may|will) be (?:safely )?ignored|using (?:the )?default|is deprecated)",
        ))
    });
    static BACKGROUND: Expression = LazyLock::new(|| {
        ascii(concat!(
            r"\b(?:reflector|leaderelection|memcache)\.go|(?i:failed to (?:list|watch)) \*",
            r"|error retrieving resource lock|Unable to write event|(?i:failed to (?:update|ensure) lease)",
            r#"|(?:\] |err=")node "[^"]+" not found"#,
            r"|addrConn\.createTransport|TLS handshake error from|(?i:failed to (?:export|scrape|upload) (?:metrics|traces|spans))",
        ))
    });
    static GAVE_UP: Expression = LazyLock::new(|| {
        ascii(concat!(
            r"(?i)\b(?:g[ai]v(?:e|ing) up|timed out|abort(?:ed|ing)|disabling|exiting|no more retries",
            r"|will not retry|max(?:imum)? (?:number of )?(?:retries|attempts)|out of the queue|retry: NeedsAction)\b",
        ))
    });
    static WILL_RETRY: Expression = LazyLock::new(|| {
        ascii(r"(?i)\b(?:will (?:be )?(?:retr|try again)|retrying|keeps trying|requeu|attempt \d)")
    });

    let says = |words: &Expression| words.is_match(record.as_bytes());
    // Ansible says so on a line of its own. Any other words speak only for the line that has them.
    let is_ignored = record.ends_with("...ignoring");
    let is_one_line = level != Level::Unstated || !record.contains('\n');
    match () {
        _ if is_ignored => Handling::Overlooked,
        _ if level.is_below_error() && says(&GOES_ON) => Handling::Tolerated,
        // A controller tries again. A command that prints the same has failed.
        _ if is_one_line && says(&IS_HARMLESS) => match kind {
            Kind::Text if record.starts_with(['E', 'e']) => Handling::Overlooked,
            _ => Handling::Tolerated,
        },
        _ if is_one_line && says(&BACKGROUND) => Handling::Background,
        _ if says(&WILL_RETRY) => Handling::WillRetry,
        _ if says(&GAVE_UP) => Handling::GaveUp,
        _ => Handling::NotSaid,
    }
}

/// Whether what follows this start of a statement is part of one of kubeadm's `[WARNING Check]`.
pub(super) fn is_in_preflight_warning(before: &[u8]) -> bool {
    static MARK: Expression =
        LazyLock::new(|| ascii(r"\[(?:WARNING|ERROR) \w|\[[a-z-]+\] |error execution phase"));
    MARK.find_iter(before).last().is_some_and(|mark| mark.as_bytes().starts_with(b"[WARNING"))
}

/// Whether what follows this text is part of a task's name, which says what was tried and no more.
pub(super) fn is_in_task_name(before: &[u8]) -> bool {
    const LONGEST: usize = 130;
    static OPEN: Expression = LazyLock::new(|| ascii(r#"(?:\btask "[^"]*|TASK \[[^\]]*)$"#));
    OPEN.is_match(&before[before.len().saturating_sub(LONGEST)..])
}

/// Whether a statement is about a call to a Service, whose answer says nothing about a cloud.
pub(super) fn calls_a_service(statement: &[u8]) -> bool {
    static URL: Expression = LazyLock::new(|| {
        ascii(r"https?://(?:[\w.-]+\.svc\b|[\w-]+\.(?:default|[\w-]+-system|kyma-\w+)[:/])")
    });
    URL.is_match(statement)
}

/// Whether a record reports a failure, whatever the rules make of it.
pub(super) fn is_failure(record: Record) -> bool {
    match (record.kind, record.level) {
        (_, Level::Error | Level::Fatal) => true,
        (Kind::Row | Kind::Condition, Level::Info) | (_, Level::Healthy) => false,
        // Ansible prints a task's name whatever comes of it.
        _ if record.text.starts_with(b"TASK [") => memchr::memchr(b']', record.text)
            .is_some_and(|end| failure_word(&record.text[end..]).is_some()),
        _ => failure_word(record.text).is_some(),
    }
}

/// Whether a record says that something has worked.
pub(super) fn is_success(record: &[u8]) -> bool {
    static WORKED: Expression = LazyLock::new(|| {
        ascii(concat!(
            "uccessful|ucceeded|ecovered|stablished| connected|Connected| complete|omplete!|are synced",
            "|is healthy|is ready|is now |became ready|NodeReady|ready to serve|Serving securely",
            "|Starting workers|elected leader|has joined the cluster|failed=0|Deleted cluster",
        ))
    });
    WORKED.is_match(record)
}

/// Whether a record that shows no failure is a sign of health. Finding nothing in prose, in a
/// warning or in a wait proves nothing. A longer log has such records anyway.
pub(super) fn could_be_healthy(record: Record, is_short: bool) -> bool {
    static WAITS: Expression = LazyLock::new(|| {
        ascii(concat!(
            r"(?i)\b(?:waiting (?:for|on|until|before)|yet|still (?:\w+ing|has)|trying to|retrying|will retry",
            r"|requeu\w+|timeout of \S+ passed|(?:not|never) (?:all|been|\w+ed|ready|done|ok))\b|\^C",
        ))
    });
    static FINE: Expression = LazyLock::new(|| {
        ascii(concat!(
            r"(?im)^\[[a-z][\w/-]+\] |^(?:ok|changed|skipping): \[|^(?:TASK|PLAY) |(?u:[✓✔])|no resources found|(?-i:\b(?:Running|Ready|Active|Bound|Available|active|started)  )",
            r"|\b(?:all is well|ok|success\w*|succeeded|completed?|done|passed|deployed|is (?:healthy|ready|running)",
            r"|created|configured|unchanged|deleted|condition met)\b",
        ))
    });
    match (record.kind, record.level) {
        (Kind::Log, _) if !is_short => true,
        (Kind::Log, level) => level != Level::Warning && !WAITS.is_match(record.text),
        (Kind::Row | Kind::Condition, level) if level != Level::Unstated => true,
        // Output that ends in a wait was cut off there, however much had worked before.
        _ => (record.text.rsplit(|&byte| byte == b'\n'))
            .find(|line| WAITS.is_match(line) || FINE.is_match(line))
            .is_some_and(|line| !WAITS.is_match(line)),
    }
}
