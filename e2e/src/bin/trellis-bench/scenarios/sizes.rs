//! The fleet sizes that targets are set for.

pub(super) const SMALL: usize = 1000;
pub(super) const MEDIUM: usize = 5000;
pub(super) const LARGE: usize = 10_000;
