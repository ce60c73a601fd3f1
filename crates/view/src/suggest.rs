//! Commands for the reader to run next.

use crate::escape::quote;

/// Builds the commands that the verbs suggest.
pub struct Suggest {
    flags: String,
    /// The namespace that needs no `-n`, if one is known.
    implied: Option<String>,
}

impl Suggest {
    /// `flags` end each command. They are quoted already, and each starts with a space.
    pub fn new(flags: String, implied_namespace: Option<&str>) -> Self {
        Self { flags, implied: implied_namespace.map(str::to_owned) }
    }

    /// `kubectl trellis WORDS`, for a Runtime in `namespace`.
    pub fn trellis(&self, words: &str, namespace: Option<&str>) -> String {
        let namespace = namespace.filter(|name| Some(*name) != self.implied.as_deref());
        self.kubectl(&format!("trellis {words}"), namespace)
    }

    pub fn kubectl(&self, words: &str, namespace: Option<&str>) -> String {
        let namespace = namespace.map(|name| format!(" -n {}", quote(name))).unwrap_or_default();
        format!("kubectl {words}{namespace}{}", self.flags)
    }
}
