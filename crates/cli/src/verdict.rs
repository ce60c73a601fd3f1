//! The exit code of a verb that ran to its end.

/// What a verb found. One that could not do its job returns an error instead, and exits with 2.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Verdict {
    Fine = 0,
    Problem = 1,
}

impl Verdict {
    pub(crate) fn problem_if(found: bool) -> Self {
        if found { Self::Problem } else { Self::Fine }
    }
}
