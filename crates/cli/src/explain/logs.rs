//! `--logs`: a machine's own logs, which know what its cluster's objects can only call a failed boot.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use trellis_api::{Cause, CauseGroup, Diagnosis};
use trellis_diagnose::{Catalogue, Finding, Incident, ReadError, sanitize};

use crate::output::Console;

const MAX_FILES: usize = 1000;

/// Puts the cause in the logs at `paths` above the symptoms among `diagnoses`.
pub(super) fn add(
    paths: &[PathBuf],
    diagnoses: &mut Vec<Diagnosis>,
    console: &Console,
) -> anyhow::Result<()> {
    let Some(Finding { mut diagnosis, file, line, .. }) = leading(paths, console)? else {
        console.warn("no failure was found in the logs");
        return Ok(());
    };
    let file = Path::new(&file).file_name().unwrap_or_default().to_string_lossy();
    diagnosis.summary = format!("{}:{line}: {}", sanitize(&file, 128), diagnosis.summary);
    if let Some(same) = diagnoses.iter_mut().find(|it| it.cause == diagnosis.cause) {
        same.evidence = diagnosis.evidence;
        return Ok(());
    }
    let is_shallow =
        |it: &Diagnosis| matches!(it.cause.group(), CauseGroup::Symptom | CauseGroup::Fallback);
    let says_little = matches!(diagnosis.cause, Cause::Unclassified | Cause::ComponentUnhealthy);
    let place = diagnoses.iter().position(is_shallow).filter(|_| !says_little);
    diagnoses.insert(place.unwrap_or(diagnoses.len()), diagnosis);
    Ok(())
}

fn leading(paths: &[PathBuf], console: &Console) -> anyhow::Result<Option<Finding>> {
    let catalogue = Catalogue::builtin();
    let mut incident = Incident::new(&catalogue);
    for path in paths {
        let cannot_read = |path: &Path| format!("cannot read the logs in {}", path.display());
        let mut files = Vec::new();
        gather(path, &mut files).with_context(|| cannot_read(path))?;
        ensure!(!files.is_empty(), "there is no file in {}", path.display());
        files.sort();
        for file in files {
            let opened = File::open(&file).map_err(ReadError::from);
            let read = opened.and_then(|it| incident.read_named(&file.display().to_string(), it));
            match read.with_context(|| cannot_read(&file)) {
                // A copy of /var/log also holds archives and binary journals.
                Err(error) if file != *path => console.warn(&format!("{error:#}")),
                read => read?,
            }
        }
    }
    Ok(incident.report().findings.into_iter().next())
}

/// Follows no link to a folder below the first, since that may lead in a circle.
fn gather(path: &Path, files: &mut Vec<PathBuf>) -> anyhow::Result<()> {
    if !path.is_dir() {
        files.push(path.to_owned());
        ensure!(files.len() <= MAX_FILES, "it holds more than {MAX_FILES} files");
        return Ok(());
    }
    for entry in fs::read_dir(path)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() || entry.path().is_file() {
            gather(&entry.path(), files)?;
        }
    }
    Ok(())
}
