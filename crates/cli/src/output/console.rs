//! Standard output and error, as text, JSON or YAML.

use std::cell::Cell;
use std::io::{self, IsTerminal, Write};

use anyhow::Context;
use serde::Serialize;
use terminal_size::{Height, Width, terminal_size};
use trellis_view::{escape, is_unsafe};

use super::page::Page;
use super::text::{Colour, escape_json};
use super::workflow::workflow_command;

/// Prose is hard to read in longer lines, however wide the terminal.
const MAX_WIDTH: usize = 110;
const MIN_WIDTH: usize = 40;

#[derive(Clone, Copy, Debug, Eq, PartialEq, clap::ValueEnum)]
pub(crate) enum Format {
    Json,
    Yaml,
    Markdown,
    Sarif,
    Github,
}

/// Standard output and error. Colour is dropped in a pipe and under `NO_COLOR`.
pub(crate) struct Console {
    format: Option<Format>,
    width: usize,
    closed: Cell<bool>,
}

impl Console {
    pub(crate) fn new(format: Option<Format>) -> Self {
        let columns = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
        let width = columns.or_else(|| io::stdout().is_terminal().then(textwrap::termwidth));
        // A pipe gets whole lines, for grep.
        let width = width.map_or(usize::MAX, |width: usize| width.clamp(MIN_WIDTH, MAX_WIDTH));
        Self { format, width, closed: Cell::new(false) }
    }

    pub(crate) fn format(&self) -> Option<Format> {
        self.format
    }

    /// Whether a person is watching text, so that it may be redrawn.
    pub(crate) fn is_live(&self) -> bool {
        self.format.is_none() && io::stdout().is_terminal()
    }

    /// Whether the reader has gone, as `head` does. A verb that would go on for ever stops then.
    pub(crate) fn is_closed(&self) -> bool {
        self.closed.get()
    }

    pub(crate) fn page(&self) -> Page {
        Page::new(self.width)
    }

    /// Prints `view` in the format that `-o` asks for, or else the page that `write` fills.
    pub(crate) fn show(
        &self,
        view: &impl Serialize,
        write: impl FnOnce(&mut Page),
    ) -> anyhow::Result<()> {
        match self.format {
            Some(format) => self.data(view, format),
            None => self.text(write),
        }
    }

    /// As [`show`](Self::show), for one of a series: over the last on a terminal, else after it.
    /// On a terminal, the page is cut off where the screen ends.
    pub(crate) fn redraw(
        &self,
        view: &impl Serialize,
        write: impl FnOnce(&mut Page),
    ) -> anyhow::Result<()> {
        const HOME_AND_CLEAR: &str = "\x1b[H\x1b[J";
        match self.format {
            None if self.is_live() => {
                let mut page = match terminal_size() {
                    Some((Width(columns), Height(rows))) => {
                        let columns = usize::from(columns);
                        Page::new(columns.clamp(MIN_WIDTH, MAX_WIDTH))
                            .on_screen(columns, rows.into())
                    }
                    None => self.page(),
                };
                write(&mut page);
                page.cut_to_screen();
                self.verbatim(HOME_AND_CLEAR)?;
                return self.write(anstream::stdout().lock(), page.as_str());
            }
            None | Some(Format::Yaml) => self.verbatim("---\n")?,
            Some(_) => {}
        }
        self.show(view, write)
    }

    pub(crate) fn text(&self, write: impl FnOnce(&mut Page)) -> anyhow::Result<()> {
        let mut page = self.page();
        write(&mut page);
        self.write(anstream::stdout().lock(), page.as_str())
    }

    pub(crate) fn data(&self, view: &impl Serialize, format: Format) -> anyhow::Result<()> {
        let yaml = (format == Format::Yaml).then(|| serde_saphyr::to_string(view)).transpose()?;
        // The YAML writer leaves direction marks unescaped. JSON is YAML too, and can escape all.
        match yaml.filter(|yaml| !yaml.contains(|c| c != '\n' && is_unsafe(c))) {
            Some(yaml) => self.verbatim(&yaml),
            None => self.verbatim(&(escape_json(&serde_json::to_string_pretty(view)?) + "\n")),
        }
    }

    /// Prints text that is safe and laid out already.
    pub(crate) fn verbatim(&self, text: &str) -> anyhow::Result<()> {
        self.write(io::stdout().lock(), text)
    }

    /// Writes to standard error, which leaves the output fit for a program.
    pub(crate) fn stderr(&self, write: impl FnOnce(&mut Page)) {
        let mut page = self.page();
        write(&mut page);
        // There is nowhere left to report that standard error failed.
        let _ = anstream::stderr().write_all(page.as_str().as_bytes());
    }

    pub(crate) fn warn(&self, message: &str) {
        self.stderr(|page| match self.format {
            Some(Format::Github) => page.line(workflow_command("warning", &[], message)),
            _ => page.warning(message),
        });
    }

    pub(crate) fn error(&self, error: &anyhow::Error) {
        if self.format == Some(Format::Github) {
            let command = workflow_command("error", &[], &format!("{error:#}"));
            return self.stderr(|page| page.line(command));
        }
        let mut lead = Colour::Bad.paint("error: ");
        self.stderr(|page| {
            for line in format!("{error:#}").lines() {
                page.paragraph(&lead, &escape(line));
                lead = " ".repeat("error: ".len());
            }
        });
    }

    fn write(&self, mut stream: impl Write, text: &str) -> anyhow::Result<()> {
        match stream.write_all(text.as_bytes()).and_then(|()| stream.flush()) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                self.closed.set(true);
                Ok(())
            }
            outcome => outcome.context("cannot write the output"),
        }
    }
}
