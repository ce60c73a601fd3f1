//! Files, folders and standard input, as text.

use std::cell::OnceCell;
use std::fmt;
use std::fs::{self, File};
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};

use super::tree::Span;

pub(crate) const STANDARD_INPUT: &str = "-";
const NAME_OF_STANDARD_INPUT: &str = "<stdin>";
const MAX_BYTES: u64 = 32 << 20;

/// The text of one input, with `\n` ending each line.
pub(crate) struct Source {
    pub(crate) name: String,
    pub(crate) text: String,
    line_starts: OnceCell<Vec<usize>>,
}

/// A place in a [`Source`], counted from one, in characters.
pub(crate) struct Position {
    pub(crate) line: usize,
    pub(crate) column: usize,
    pub(crate) line_start: usize,
}

/// A stretch of an input, as lines and columns. `end` is the place after it.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    /// `None` for standard input.
    pub(crate) file: Option<PathBuf>,
    pub(crate) start: (usize, usize),
    pub(crate) end: (usize, usize),
}

impl Place {
    pub(crate) fn start_of(path: &Path) -> Self {
        let file = (path != Path::new(STANDARD_INPUT)).then(|| path.to_owned());
        Self { file, start: (1, 1), end: (1, 1) }
    }
}

/// The error of an input that cannot be parsed.
#[derive(Debug)]
pub(crate) struct Malformed {
    pub(crate) place: Place,
    message: String,
}

impl fmt::Display for Malformed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl Source {
    pub(crate) fn read(path: &Path) -> anyhow::Result<Self> {
        let piped = path == Path::new(STANDARD_INPUT);
        let name =
            if piped { NAME_OF_STANDARD_INPUT.to_owned() } else { path.display().to_string() };
        let bytes = if piped {
            ensure!(!io::stdin().is_terminal(), "name a file, or pipe a manifest in");
            read_bounded(io::stdin().lock())
        } else {
            File::open(path).and_then(read_bounded)
        };
        let text = bytes.map_err(anyhow::Error::from).and_then(|bytes| decode(&bytes));
        Ok(Self::new(text.with_context(|| format!("cannot read {name}"))?, name))
    }

    pub(crate) fn new(text: String, name: String) -> Self {
        Self { name, text, line_starts: OnceCell::new() }
    }

    pub(crate) fn position(&self, offset: usize) -> Position {
        let starts = self.line_starts.get_or_init(|| {
            let breaks = self.text.match_indices('\n').map(|(index, _)| index + 1);
            std::iter::once(0).chain(breaks).collect()
        });
        let line = starts.partition_point(|start| *start <= offset);
        let line_start = starts[line - 1];
        let column = self.text.get(line_start..offset).map_or(0, |before| before.chars().count());
        Position { line, column: column + 1, line_start }
    }

    pub(crate) fn locate(&self, span: &Span) -> Place {
        let [start, end] = [span.start, span.end].map(|offset| {
            let Position { line, column, .. } = self.position(offset);
            (line, column)
        });
        let file = (self.name != NAME_OF_STANDARD_INPUT).then(|| PathBuf::from(&self.name));
        Place { file, start, end }
    }

    pub(super) fn malformed(&self, span: Span, problem: String) -> anyhow::Error {
        let message = format!("{}: {problem}", self.place(span.start));
        anyhow::Error::msg(Malformed { place: self.locate(&span), message })
    }

    /// `file:line:column`, as editors read it.
    pub(crate) fn place(&self, offset: usize) -> String {
        let Position { line, column, .. } = self.position(offset);
        format!("{}:{line}:{column}", self.name)
    }
}

pub(crate) fn read_bounded(input: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    input.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(io::Error::other("it is larger than the limit of 32 MiB"));
    }
    Ok(bytes)
}

fn decode(bytes: &[u8]) -> anyhow::Result<String> {
    let text = trellis_encoding::text(bytes).map_err(|line| {
        anyhow!("line {line} is neither UTF-8 nor UTF-16; save the file as UTF-8")
    })?;
    // The parser would take a NUL for the end of the input, and skip the rest in silence.
    ensure!(!text.contains('\0'), "it is binary data or UTF-32, not YAML or JSON in UTF-8");
    if !text.contains(['\r', '\u{feff}']) {
        return Ok(text);
    }
    // Files that were joined with `cat` have a mark at the start of each part.
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace("\n\u{feff}", "\n");
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// `paths`, with each folder replaced by the manifests below it. No path means standard input.
pub(crate) fn files(paths: &[PathBuf]) -> anyhow::Result<Vec<PathBuf>> {
    if paths.is_empty() {
        return Ok(vec![STANDARD_INPUT.into()]);
    }
    let mut files = Vec::new();
    for path in paths {
        if path.is_dir() { walk(path, &mut files)? } else { files.push(path.clone()) }
    }
    Ok(files)
}

/// Links to folders are not followed, so that a loop cannot trap the walk.
fn walk(folder: &Path, files: &mut Vec<PathBuf>) -> anyhow::Result<()> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let mut entries = entries.with_context(|| format!("cannot read {}", folder.display()))?;
    entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    entries.sort_by_cached_key(fs::DirEntry::file_name);
    for entry in entries {
        let path = entry.path();
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            walk(&path, files)?;
        } else if is_manifest_name(&path) {
            files.push(path);
        }
    }
    Ok(())
}

pub(crate) fn is_manifest_name(path: &Path) -> bool {
    let is = |wanted| path.extension().is_some_and(|found| found.eq_ignore_ascii_case(wanted));
    ["yaml", "yml", "json"].into_iter().any(is)
}
