//! The chart holds copies of the files that it takes from `config/`. A symbolic link would not do,
//! since Flux leaves those out of what it fetches from Git.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use regex::Regex;
use trellis_e2e::checkout;

const HOW: &str = "TRELLIS_UPDATE=1 cargo test --workspace --test chart";

/// The files and links below `folder`, relative to it.
fn files(folder: &Path) -> BTreeSet<PathBuf> {
    let mut found = BTreeSet::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = PathBuf::from(entry.file_name());
        if entry.file_type().unwrap().is_dir() {
            found.extend(files(&entry.path()).iter().map(|file| name.join(file)));
        } else {
            found.insert(name);
        }
    }
    found
}

/// The files of `config` that a template names, and the CRDs, which a kustomization lists.
fn needed(templates: &Path, config: &Path) -> BTreeSet<PathBuf> {
    let path = Regex::new(r#""(?:config/)?([\w-]+(?:/[\w.-]+)+\.(?:yaml|json))""#).unwrap();
    let crds = files(&config.join("crd"));
    let mut needed: BTreeSet<_> = crds.iter().map(|file| Path::new("crd").join(file)).collect();
    for template in files(templates) {
        let text = fs::read_to_string(templates.join(template)).unwrap();
        needed.extend(path.captures_iter(&text).map(|found| PathBuf::from(&found[1])));
    }
    needed
}

#[test]
fn the_chart_has_no_link_and_its_copies_are_current() {
    let (config, chart) = (checkout().join("config"), checkout().join("charts/trellis"));
    let (copies, needed) = (chart.join("config"), needed(&chart.join("templates"), &config));
    let read = |path: PathBuf| fs::read(&path).unwrap_or_else(|why| panic!("{path:?}: {why}"));

    if env::var_os("TRELLIS_UPDATE").is_some_and(|value| value == "1") {
        if copies.exists() {
            fs::remove_dir_all(&copies).unwrap();
        }
        for file in &needed {
            let copy = copies.join(file);
            fs::create_dir_all(copy.parent().unwrap()).unwrap();
            fs::write(copy, read(config.join(file))).unwrap();
        }
    }

    for file in files(&chart) {
        assert!(!chart.join(&file).is_symlink(), "{file:?} in the chart is a symbolic link");
    }
    assert_eq!(files(&copies), needed, "the chart has other files than it reads: run `{HOW}`");
    for file in needed {
        let is_current = read(copies.join(&file)) == read(config.join(&file));
        assert!(is_current, "the chart's {file:?} is stale: edit it in config/, and run `{HOW}`");
    }
}
