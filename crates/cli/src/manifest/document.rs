//! The objects in files and folders.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::ensure;
use serde::de::DeserializeOwned;

use super::source::{Source, files};
use super::tree::{Node, Shape};
use super::yaml;

/// One object of a file.
pub(crate) struct Document {
    pub(super) source: Rc<Source>,
    pub(super) root: Node,
}

impl Document {
    pub(crate) fn kind(&self) -> &str {
        self.root.text("kind").unwrap_or_default()
    }

    /// The object as a `T`. What `T` does not know is ignored.
    pub(crate) fn decode<T: DeserializeOwned>(&self) -> anyhow::Result<T> {
        serde_path_to_error::deserialize(self.root.to_value()).map_err(|e| self.undecodable(&e))
    }

    pub(super) fn undecodable(
        &self,
        error: &serde_path_to_error::Error<serde_json::Error>,
    ) -> anyhow::Error {
        let span = self.root.locate(&error.path().to_string());
        self.source.malformed(span, error.to_string())
    }
}

/// The objects in one file, with lists unpacked.
pub(crate) fn read(path: &Path) -> anyhow::Result<Vec<Document>> {
    in_source(Source::read(path)?)
}

/// The objects in a text that came from elsewhere.
pub(crate) fn parse(text: &str) -> anyhow::Result<Vec<Document>> {
    in_source(Source::new(text.to_owned(), String::new()))
}

fn in_source(source: Source) -> anyhow::Result<Vec<Document>> {
    let source = Rc::new(source);
    let mut roots = Vec::new();
    for node in yaml::parse(&source)? {
        unpack(node, &mut roots);
    }
    Ok(roots.into_iter().map(|root| Document { source: Rc::clone(&source), root }).collect())
}

/// The objects in files and folders.
pub(crate) fn read_all(paths: &[PathBuf]) -> anyhow::Result<Vec<Document>> {
    let mut documents = Vec::new();
    for file in files(paths)? {
        documents.extend(read(&file)?);
    }
    Ok(documents)
}

pub(crate) fn of_kind<T: DeserializeOwned>(
    documents: &[Document],
    kind: &str,
) -> anyhow::Result<Vec<T>> {
    documents.iter().filter(|document| document.kind() == kind).map(Document::decode).collect()
}

/// The objects of one kind at `path`, which must have some.
pub(crate) fn read_kind<T: DeserializeOwned>(path: &Path, kind: &str) -> anyhow::Result<Vec<T>> {
    let objects = of_kind(&read_all(&[path.to_owned()])?, kind)?;
    ensure!(!objects.is_empty(), "there is no {kind} in {}", path.display());
    Ok(objects)
}

fn unpack(node: Node, objects: &mut Vec<Node>) {
    let is_list = node.text("kind").is_some_and(|kind| kind.ends_with("List"));
    match node.shape {
        Shape::Scalar(_) => {}
        Shape::List(items) => items.into_iter().for_each(|item| unpack(item, objects)),
        Shape::Map(entries) if is_list => {
            let items = entries.into_iter().filter(|entry| entry.key == "items");
            items.for_each(|entry| unpack(entry.value, objects));
        }
        Shape::Map(_) => objects.push(node),
    }
}
