//! How serious a record is, by its writer's own account.

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum Level {
    /// A condition that is met, or a table's header. It may name any fault, and reports none.
    Healthy,
    Info,
    Warning,
    /// The record has no level, so its words decide.
    Unstated,
    Error,
    Fatal,
}

impl Level {
    /// Reads a level's name, in any case.
    pub(super) fn named(name: &[u8]) -> Option<Self> {
        let mut buffer = [0; "information".len()];
        let lower = buffer.get_mut(..name.len())?;
        lower.copy_from_slice(name);
        lower.make_ascii_lowercase();
        Some(match &*lower {
            b"trace" | b"debug" | b"debu" | b"dbg" | b"info" | b"inf" | b"notice" => Self::Info,
            b"information" => Self::Info,
            b"warn" | b"warning" | b"wrn" => Self::Warning,
            b"error" | b"erro" | b"err" | b"severe" => Self::Error,
            b"fatal" | b"fata" | b"panic" | b"dpanic" | b"crit" | b"critical" => Self::Fatal,
            _ => return None,
        })
    }

    /// Reads the single letter of klog and of etcd's older logs.
    pub(super) fn lettered(letter: u8) -> Option<Self> {
        Some(match letter {
            b'D' | b'I' | b'N' => Self::Info,
            b'W' => Self::Warning,
            b'E' => Self::Error,
            b'C' | b'F' => Self::Fatal,
            _ => return None,
        })
    }

    pub(crate) fn is_below_error(self) -> bool {
        self < Self::Unstated
    }
}
