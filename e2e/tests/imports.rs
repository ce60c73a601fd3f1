//! No source file imports itself, directly or through others.
//!
//! A file depends on the file that defines an item, wherever it is re-exported. So a `mod.rs` may
//! call into its children, or hold what they share, but not both.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use trellis_e2e::checkout;

/// A module's path below its crate's root, which is the empty one.
type Module = Vec<String>;

/// The paths that each module imports, by their local name, and the others that it uses.
#[derive(Default)]
struct Crate(BTreeMap<Module, (BTreeMap<String, String>, BTreeSet<String>)>);

impl Crate {
    fn read(&mut self, folder: &Path, parent: &[String]) {
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
            let is_parent = ["lib", "main", "mod"].contains(&&*name);
            let module = [parent, &[name][..usize::from(!is_parent)]].concat();
            if path.is_dir() && module != ["bin"] {
                self.read(&path, &module);
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                self.add(module, &fs::read_to_string(path).unwrap());
            }
        }
    }

    /// Relies on the layout that rustfmt gives.
    fn add(&mut self, module: Module, source: &str) {
        static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
            let ignored = r#"(?sm)//.*?$|r\#".*?"\#|'\\?"'|"(?:\\.|[^"\\])*"|^(?:pub\(super\) )?mod tests \{.*"#;
            [ignored, r"(?m)^\s*(pub\S* )?use ([^;]+);", r"\w+(?:::\w+)+"]
                .map(|pattern| Regex::new(pattern).unwrap())
        });
        let [ignored, import, path] = &*PATTERNS;
        let code = ignored.replace_all(source, "");
        let (imports, used) = self.0.entry(module).or_default();
        for found in import.captures_iter(&code) {
            for leaf in expand(&found[2]) {
                let (path, alias) = leaf.split_once(" as ").unwrap_or((&leaf, &leaf));
                imports.insert(alias.rsplit("::").next().unwrap().to_owned(), path.to_owned());
                used.extend(found.get(1).is_none().then(|| path.to_owned()));
            }
        }
        let body = import.replace_all(&code, "");
        used.extend(path.find_iter(&body).map(|path| path.as_str().to_owned()));
        used.extend(
            body.split(|c: char| !c.is_alphanumeric() && c != '_')
                .filter_map(|word| imports.get(word).cloned()),
        );
    }

    /// The module that defines `path`, as it is written in `from`. For another crate's, `from`.
    fn resolve(&self, from: &Module, path: &str, hops: usize) -> Module {
        let mut at = from.clone();
        for segment in path.split("::") {
            let child = [&at[..], &[segment.to_owned()]].concat();
            match segment {
                "crate" => at.clear(),
                "super" => drop(at.pop()),
                "self" => {}
                _ if self.0.contains_key(&child) => at = child,
                _ => match self.0[&at].0.get(segment) {
                    Some(import) if hops < 8 => at = self.resolve(&at, import, hops + 1),
                    _ => break,
                },
            }
        }
        at
    }

    /// One shortest cycle for each module that is in any.
    fn cycles(&self) -> BTreeSet<String> {
        let dependencies = |(from, (_, used)): (&Module, &(_, BTreeSet<String>))| {
            let found = used.iter().map(|path| self.resolve(from, path, 0));
            (from.clone(), found.filter(|to| to != from).collect::<BTreeSet<_>>())
        };
        let graph: BTreeMap<_, _> = self.0.iter().map(dependencies).collect();
        let cycle_through = |start: &Module| {
            let (mut paths, mut seen) = (vec![vec![start]], BTreeSet::new());
            while !paths.is_empty() {
                let mut path = paths.remove(0);
                let next = &graph[path[path.len() - 1]];
                if next.contains(start) {
                    let first = (0..path.len()).min_by_key(|&index| path[index])?;
                    path.rotate_left(first);
                    let names = path.iter().map(|module| format!("/{}", module.join("/")));
                    return Some(names.collect::<Vec<_>>().join(" -> "));
                }
                let unseen = next.iter().filter(|&to| seen.insert(to));
                paths.extend(unseen.map(|to| [&path[..], &[to]].concat()));
            }
            None
        };
        graph.keys().filter_map(cycle_through).collect()
    }
}

/// `a::{b, c::{self, d}}` as `a::b`, `a::c` and `a::c::d`.
fn expand(tree: &str) -> Vec<String> {
    let (mut prefixes, mut leaves) = (vec![String::new()], Vec::new());
    for part in tree.split_inclusive(['{', ',', '}']) {
        let path = prefixes.last().unwrap().clone() + part.trim_end_matches(['{', ',', '}']).trim();
        if part.ends_with('{') {
            prefixes.push(path);
            continue;
        }
        if !path.is_empty() && !path.ends_with("::") {
            leaves.push(path.replace("::self", ""));
        }
        if part.ends_with('}') {
            prefixes.pop();
        }
    }
    leaves
}

#[test]
fn no_crate_has_an_import_cycle() {
    let entries =
        |folder| fs::read_dir(checkout().join(folder)).unwrap().map(|it| it.unwrap().path());
    let crates = entries("crates").chain([checkout().join("e2e")]).map(|root| root.join("src"));
    let mut found = String::new();
    for folder in crates.chain(entries("e2e/src/bin").filter(|path| path.is_dir())) {
        let mut modules = Crate::default();
        modules.read(&folder, &[]);
        let name = folder.strip_prefix(checkout()).unwrap().to_str().unwrap();
        found.extend(modules.cycles().into_iter().map(|cycle| format!("{name}: {cycle}\n")));
    }
    assert!(found.is_empty(), "move what these modules share into a file of its own:\n{found}");
}

#[test]
fn a_cycle_is_found_however_it_is_written() {
    let cases = [
        ("one direction", "", "use crate::b::B;", "", ""),
        ("two imports", "", "use crate::b::B;", "use super::{a::{self, A}};", "/a -> /b"),
        ("a path in code", "", "use crate::b::B;", "fn f() { crate::a::f() }", "/a -> /b"),
        (
            "a re-export",
            "pub use a::A;\npub use b::B;",
            "use crate::B;",
            "use crate::A;",
            "/a -> /b",
        ),
        ("a parent that only re-exports", "pub use a::A;\npub struct P;", "use crate::P;", "", ""),
        ("a parent that calls", "struct P;\nfn f() { a::f() }", "use super::P;", "", "/ -> /a"),
        ("a comment, a string", "", "use crate::b::B;", "// crate::a::A\n\"crate::a::A\"", ""),
    ];
    for (situation, root, a, b, expected) in cases {
        let mut modules = Crate::default();
        for (module, source) in [(vec![], root), (vec!["a".into()], a), (vec!["b".into()], b)] {
            modules.add(module, source);
        }
        assert_eq!(String::from_iter(modules.cycles()), expected, "{situation}");
    }
}
