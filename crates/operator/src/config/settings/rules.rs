//! The files of `--rules-path`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::anyhow;
use trellis_diagnose::Catalogue;

/// A file's name and text.
type RuleFile = (String, String);

pub(super) struct Rules {
    paths: Vec<PathBuf>,
    /// What the last read found; none if it failed.
    seen: Option<Vec<RuleFile>>,
    /// Each present file's text when it last had no broken rule.
    last_good: BTreeMap<String, String>,
}

impl Rules {
    pub(super) fn new(paths: Vec<PathBuf>) -> Self {
        Self { paths, seen: None, last_good: BTreeMap::new() }
    }

    pub(super) fn changed(&self) -> bool {
        self.files().ok() != self.seen
    }

    /// The catalogue, and a line for each broken rule. A file that breaks is replaced by its last
    /// good text; if it never had one, its other rules apply.
    pub(super) fn read(&mut self) -> anyhow::Result<(Catalogue, Vec<String>)> {
        let files = self.files();
        self.seen = files.as_ref().ok().cloned();
        let files = files?;
        let (catalogue, broken) = build(&files);
        if broken.is_empty() {
            self.last_good = files.into_iter().collect();
            return Ok((catalogue, broken));
        }

        self.last_good.retain(|name, _| files.iter().any(|(present, _)| present == name));
        let mut in_force: Vec<RuleFile> = Vec::new();
        let mut tolerated = 0;
        for (name, text) in files {
            // A file may replace an earlier one's rule, so it is judged together with those.
            let faults = build(in_force.iter().chain([&(name.clone(), text.clone())])).1.len();
            if faults <= tolerated {
                self.last_good.insert(name.clone(), text.clone());
            } else if !self.last_good.contains_key(&name) {
                tolerated = faults;
            }
            let text = self.last_good.get(&name).cloned().unwrap_or(text);
            in_force.push((name, text));
        }
        Ok((build(&in_force).0, broken))
    }

    fn files(&self) -> anyhow::Result<Vec<RuleFile>> {
        let mut files = Vec::new();
        for path in &self.paths {
            let read = trellis_encoding::yaml_files(path);
            files.extend(read.map_err(|error| anyhow!("--rules-path {error}"))?);
        }
        Ok(files)
    }
}

fn build<'a>(files: impl IntoIterator<Item = &'a RuleFile>) -> (Catalogue, Vec<String>) {
    let files = files.into_iter().map(|(name, text)| (name.as_str(), text.as_str()));
    let (catalogue, broken) = Catalogue::with_overrides(files);
    (catalogue, broken.iter().map(ToString::to_string).collect())
}
