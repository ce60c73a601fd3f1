//! `--max-deletions-per-hour`. The deletions of the last hour are annotations on one object, so
//! the count survives a restart and is shared by all shards.

use std::collections::BTreeMap;

use trellis_api::{SignedDuration, Timestamp};

use crate::model::timing::after;

/// Followed by the Runtime's UID. The value is the time at which its deletion began.
const PREFIX: &str = "deletion.infrastructuremanager.kyma-project.io/";
const WINDOW: SignedDuration = SignedDuration::from_hours(1);

#[derive(Debug, PartialEq)]
pub enum Booking {
    /// It was counted earlier.
    Known,
    /// It may begin once the changed annotations are stored.
    Added,
    FullUntil(Timestamp),
}

pub fn book(
    annotations: &mut BTreeMap<String, String>,
    runtime_uid: &str,
    limit: usize,
    now: Timestamp,
) -> Booking {
    let key = format!("{PREFIX}{runtime_uid}");
    if annotations.contains_key(&key) {
        return Booking::Known;
    }
    let mut expiries = Vec::new();
    annotations.retain(|key, began| {
        let expiry = began.parse().ok().map(|began| after(began, WINDOW));
        let counts = key.starts_with(PREFIX) && expiry.is_some_and(|expiry| now < expiry);
        expiries.extend(expiry.filter(|_| counts));
        counts || !key.starts_with(PREFIX)
    });
    // The limit may have been lowered, so more than one may have to expire.
    expiries.sort();
    if let Some(free_at) = expiries.iter().rev().nth(limit.saturating_sub(1)) {
        return Booking::FullUntil(*free_at);
    }
    annotations.insert(key, now.to_string());
    Booking::Added
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_hour_has_more_deletions_than_the_limit() {
        let at = |minute| Timestamp::UNIX_EPOCH + SignedDuration::from_mins(minute);
        let mut annotations = BTreeMap::from([("other".to_owned(), at(0).to_string())]);
        let cases = [
            ("a", 2, 0, Booking::Added),
            ("b", 2, 10, Booking::Added),
            ("c", 2, 20, Booking::FullUntil(at(60))),
            ("a", 2, 30, Booking::Known),
            ("c", 1, 30, Booking::FullUntil(at(70))),
            ("c", 2, 60, Booking::Added),
            ("d", 2, 61, Booking::FullUntil(at(70))),
        ];
        for (uid, limit, minute, expected) in cases {
            assert_eq!(
                book(&mut annotations, uid, limit, at(minute)),
                expected,
                "{uid} at {minute}"
            );
        }
        assert!(annotations.len() == 3 && annotations.contains_key("other"), "{annotations:?}");
    }
}
