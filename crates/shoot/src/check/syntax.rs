//! Kubernetes' rules for names.

pub(super) use trellis_api::names::{is_dns_label, is_dns_name, is_label_key, is_label_value};

pub(super) const LABEL_CHARACTERS: &str =
    "at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end";

/// A kernel parameter, such as `net.ipv4.conf.*.rp_filter`.
pub(super) fn is_sysctl_key(text: &str) -> bool {
    let is_name = |part: &str| {
        (1..=255).contains(&part.len())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "_/-".contains(c))
    };
    let mut parts = text.rsplit('.');
    text.ends_with(|c: char| c.is_ascii_alphanumeric())
        && parts.next().is_some_and(is_name)
        && parts.all(|part| part == "*" || (is_name(part) && !part.starts_with(['_', '/'])))
}

/// The number of a percentage such as `25%`.
pub(super) fn percentage(text: &str) -> Option<u64> {
    text.strip_suffix('%').filter(|digits| !digits.starts_with('+'))?.parse().ok()
}

/// The remedy for a name that must be a DNS label of at most `most` characters.
pub(super) fn rename(text: &str, most: usize) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut name = words.collect::<Vec<_>>().join("-").to_ascii_lowercase();
    name.truncate(most);
    let rule = format!("Use at most {most} lower-case letters, digits and single hyphens");
    match name.trim_end_matches('-') {
        "" => format!("{rule}."),
        name => format!("{rule}, such as \"{name}\"."),
    }
}
