//! A file, or a folder of YAML files, as text.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::decode::text;

/// The name and the text of the file at `path`, or of each YAML file in that folder, in the order
/// of their names. An error names its file.
pub fn yaml_files(path: &Path) -> io::Result<Vec<(String, String)>> {
    let named = |path: &Path, error: io::Error| {
        io::Error::new(error.kind(), format!("{}: {error}", path.display()))
    };
    let files = expand(path).map_err(|error| named(path, error))?;
    let read = |file: &PathBuf| match read(file) {
        Ok(text) => Ok((file.display().to_string(), text)),
        Err(error) => Err(named(file, error)),
    };
    files.iter().map(read).collect()
}

fn read(file: &Path) -> io::Result<String> {
    text(&fs::read(file)?)
        .map_err(|line| io::Error::other(format!("line {line} is neither UTF-8 nor UTF-16")))
}

fn expand(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path()));
    let mut files = entries.collect::<io::Result<Vec<_>>>()?;
    files.retain(|file| {
        let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        // Hidden ones are editors' locks, or the kubelet's own.
        !name.starts_with('.') && (name.ends_with(".yaml") || name.ends_with(".yml"))
    });
    files.sort();
    Ok(files)
}
