//! Noticing that files have changed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// Files as they were read. Content is compared, not times: the kubelet updates a mounted
/// ConfigMap by swapping a link further up the path.
#[derive(Default)]
pub(super) struct Files(BTreeMap<PathBuf, Result<Vec<u8>, io::ErrorKind>>);

impl Files {
    /// Reads a file and remembers the outcome, be it a failure.
    pub(super) fn read(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        let content = fs::read(path);
        self.0.insert(path.to_owned(), content.as_ref().cloned().map_err(io::Error::kind));
        content
    }

    pub(super) fn lacks(&self, path: &Path) -> bool {
        self.0.get(path) == Some(&Err(io::ErrorKind::NotFound))
    }

    pub(super) fn changed(&self) -> bool {
        self.0.iter().any(|(path, seen)| fs::read(path).map_err(|error| error.kind()) != *seen)
    }
}
