//! The Gardener installation that the operator talks to.

use trellis_api::Binding;

#[derive(Clone, Debug, PartialEq)]
pub struct Landscape {
    /// Its cluster identity, if the operator may read that.
    pub identity: Option<String>,
    pub host: String,
}

impl Landscape {
    /// The identity is preferred, as it survives a change of address.
    pub(crate) fn name(&self) -> &str {
        self.identity.as_deref().unwrap_or(&self.host)
    }

    /// Whether the bound Shoot is in `project` of this landscape.
    pub fn contains(&self, binding: &Binding, project: &str) -> bool {
        binding.project == project && [self.name(), &self.host].contains(&&*binding.landscape)
    }
}
