//! The result of looking an object up.

/// `Unknown` is a variant of its own, so that it cannot be mistaken for `Absent`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Seen<T> {
    Present(T),
    Absent,
    #[default]
    Unknown,
}

impl<T> Seen<T> {
    pub fn present(self) -> Option<T> {
        match self {
            Self::Present(object) => Some(object),
            Self::Absent | Self::Unknown => None,
        }
    }

    /// The object, if there is one. `None` if that is unknown.
    pub fn known(self) -> Option<Option<T>> {
        (!matches!(self, Self::Unknown)).then(|| self.present())
    }

    pub fn as_ref(&self) -> Seen<&T> {
        match self {
            Self::Present(object) => Seen::Present(object),
            Self::Absent => Seen::Absent,
            Self::Unknown => Seen::Unknown,
        }
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Seen<U> {
        match self {
            Self::Present(object) => Seen::Present(change(object)),
            Self::Absent => Seen::Absent,
            Self::Unknown => Seen::Unknown,
        }
    }

    pub(crate) fn or(self, fallback: Self) -> Self {
        if matches!(self, Self::Unknown) { fallback } else { self }
    }
}

/// The result of a lookup that could not have missed anything.
impl<T> From<Option<T>> for Seen<T> {
    fn from(found: Option<T>) -> Self {
        found.map_or(Self::Absent, Self::Present)
    }
}
