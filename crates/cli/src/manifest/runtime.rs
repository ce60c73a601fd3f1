//! A Runtime in a file, and its faults at their lines.

use std::path::PathBuf;
use std::rc::Rc;

use anyhow::ensure;
use kube::{Resource, ResourceExt};
use serde::{Serialize, Serializer};
use textwrap::core::display_width;
use trellis_api::names::{is_dns_name, is_label_value};
use trellis_api::{Diagnosis, Runtime};

use super::document::{Document, read_all};
use super::schema::{self, Finding, fault};
use super::source::{Place, Position, Source};
use super::tree::Span;
use crate::output::{Colour, Page, escape};

pub(crate) struct Manifest {
    /// What the manifest means, with the faults of its form mended.
    pub(crate) runtime: Runtime,
    document: Document,
    findings: Vec<Finding>,
}

/// The Runtimes in files and folders, which must have some.
pub(crate) fn read_runtimes(paths: &[PathBuf]) -> anyhow::Result<Vec<Manifest>> {
    let manifests = Manifest::among(read_all(paths)?)?;
    ensure!(!manifests.is_empty(), "the input holds no Runtime");
    Ok(manifests)
}

impl Manifest {
    pub(crate) fn among(documents: Vec<Document>) -> anyhow::Result<Vec<Self>> {
        documents.into_iter().filter(is_meant_as_runtime).map(Self::new).collect()
    }

    fn new(mut document: Document) -> anyhow::Result<Self> {
        let (mended, mut findings) =
            schema::check(&mut document.root, &document.source.text, &schema::RUNTIME);
        let runtime: Runtime = serde_path_to_error::deserialize(mended)
            .map_err(|error| document.undecodable(&error))?;
        for diagnosis in metadata_faults(&runtime) {
            if findings.iter().all(|finding| finding.diagnosis.field != diagnosis.field) {
                let span = document.root.locate(diagnosis.field.as_deref().unwrap_or_default());
                findings.push(Finding { diagnosis, span, replaced: false });
            }
        }
        Ok(Self { runtime, document, findings })
    }

    /// Where the manifest has `field`, or would have it.
    pub(crate) fn place_of(&self, field: &str) -> Place {
        self.document.source.locate(&self.document.root.locate(field))
    }

    /// What was made of the Runtime, unless that or the manifest's form has faults.
    pub(crate) fn judge<T>(&self, made: Result<T, Vec<Diagnosis>>) -> Result<T, Vec<Fault>> {
        match made {
            Ok(made) if self.findings.is_empty() => Ok(made),
            made => Err(self.faults(made.err().unwrap_or_default())),
        }
    }

    /// The faults of the manifest's form, and `of_meaning`, in the order of their lines.
    pub(crate) fn faults(&self, of_meaning: Vec<Diagnosis>) -> Vec<Fault> {
        let fault =
            |diagnosis, span| Fault::new(diagnosis, self.runtime.name_any(), &self.document, span);
        let of_form = self.findings.iter();
        let mut faults: Vec<_> =
            of_form.map(|f| fault(f.diagnosis.clone(), f.span.clone())).collect();
        for diagnosis in of_meaning.into_iter().filter(|found| !self.is_about_a_stand_in(found)) {
            let span =
                self.document.root.locate(diagnosis.field.as_deref().unwrap_or("metadata.name"));
            let same_value = faults[..self.findings.len()].iter_mut().find(|fault| {
                fault.diagnosis.field == diagnosis.field && fault.diagnosis.rule == UNQUOTED
            });
            match same_value {
                // Quotes alone would turn `size: 50` into the next fault.
                Some(Fault { diagnosis: unquoted, .. }) => {
                    let summary = format!("{} {}", unquoted.summary, diagnosis.summary);
                    *unquoted = diagnosis;
                    unquoted.summary = summary;
                }
                None => faults.push(fault(diagnosis, span)),
            }
        }
        faults.sort_by_key(|fault| fault.span.start);
        faults
    }

    fn is_about_a_stand_in(&self, diagnosis: &Diagnosis) -> bool {
        // Without a name of its own the Shoot takes the Runtime's, and with it that name's fault.
        let at = |diagnosis: &Diagnosis, path: &str| diagnosis.field.as_deref() == Some(path);
        if at(diagnosis, "spec.shoot.name")
            && self.runtime.spec.shoot.name.is_none()
            && self.findings.iter().any(|finding| at(&finding.diagnosis, "metadata.name"))
        {
            return true;
        }
        let replaced = self.findings.iter().filter(|finding| finding.replaced);
        replaced.filter_map(|finding| finding.diagnosis.field.as_deref()).any(|path| {
            let below = diagnosis.field.as_deref().and_then(|field| field.strip_prefix(path));
            below.is_some_and(|below| below.is_empty() || below.starts_with(['.', '[']))
        })
    }
}

const UNQUOTED: &str = "manifest-unquoted-text";

/// A slip in `kind` or `apiVersion` must be a fault, not a reason to pass the object over.
fn is_meant_as_runtime(document: &Document) -> bool {
    let near = |word: &str, meant: &str| {
        word.len() < 100 && strsim::osa_distance(&word.to_lowercase(), meant) <= meant.len() / 4
    };
    let api_version = document.root.text("apiVersion").unwrap_or_default();
    let group = api_version.split('/').next().unwrap_or_default();
    let has_shoot = document.root.get("spec").is_some_and(|spec| spec.get("shoot").is_some());
    let our_group = near(group, &Runtime::group(&()));
    match document.kind() {
        "" => our_group || has_shoot,
        kind if near(kind, "runtime") => our_group || has_shoot || !api_version.contains('/'),
        "GardenerCluster" => false,
        _ => our_group && has_shoot,
    }
}

fn metadata_faults(runtime: &Runtime) -> Vec<Diagnosis> {
    let namespace = runtime.namespace().filter(|namespace| !namespace.is_empty());
    let names = [("name", &runtime.metadata.name), ("namespace", &namespace)];
    let names = names.into_iter().filter_map(|(key, name)| {
        let name = name.as_ref().filter(|name| !is_dns_name(name))?;
        let remedy = "Use lower-case letters, digits and inner hyphens.";
        let fault = fault("name", format!("{name:?} is not a valid {key}."), remedy);
        Some(fault.at(format!("metadata.{key}")))
    });
    let labels = runtime.labels().iter().filter(|(_, value)| !is_label_value(value));
    let labels = labels.map(|(key, value)| {
        let remedy = "Use at most 63 letters, digits and inner \"-\", \"_\" or \".\".";
        let fault = fault("label", format!("{value:?} is not a valid label value."), remedy);
        fault.at(format!("metadata.labels.{key}"))
    });
    names.chain(labels).collect()
}

/// A diagnosis, and the place in a file that it is about.
pub(crate) struct Fault {
    pub(crate) diagnosis: Diagnosis,
    runtime: String,
    source: Rc<Source>,
    span: Span,
}

impl Fault {
    pub(crate) fn place(&self) -> Place {
        self.source.locate(&self.span)
    }

    pub(super) fn new(diagnosis: Diagnosis, name: String, document: &Document, span: Span) -> Self {
        Self { diagnosis, runtime: name, source: Rc::clone(&document.source), span }
    }

    /// The diagnosis, and the line that it is about.
    pub(crate) fn into_parts(self) -> (Diagnosis, usize) {
        (self.diagnosis, self.source.position(self.span.start).line)
    }
}

impl Serialize for Fault {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Located<'a> {
            #[serde(flatten)]
            diagnosis: &'a Diagnosis,
            runtime: &'a str,
            file: &'a str,
            line: usize,
            column: usize,
        }

        let Self { diagnosis, runtime, source, span } = self;
        let Position { line, column, .. } = source.position(span.start);
        Located { diagnosis, runtime, file: &source.name, line, column }.serialize(serializer)
    }
}

impl Page {
    pub(crate) fn faults(&mut self, faults: &[Fault]) {
        for Fault { diagnosis, source, span, .. } in faults {
            self.gap();
            self.headline(diagnosis);
            self.line(format!("  {}", Colour::Strong.paint(source.place(span.start))));
            self.underline(source, span);
            self.field("Field", &escape(diagnosis.field.as_deref().unwrap_or_default()));
            self.field("Evidence", &escape(&diagnosis.evidence));
            self.field("Fix", &escape(&diagnosis.remedy));
        }
        self.gap();
    }

    /// The span's first line with carets below. Of a long line, only the part around the span.
    fn underline(&mut self, source: &Source, span: &Span) {
        const ROOM: usize = 64;
        let Position { line, line_start, .. } = source.position(span.start);
        let part = |range: Span| source.text.get(range).unwrap_or_default();
        let first = |text: &str, room: usize| {
            let mut chars = text.chars().take_while(|c| *c != '\n');
            let kept: String = chars.by_ref().take(room).collect();
            escape(&kept) + if chars.next().is_some() { "…" } else { "" }
        };

        let marked = first(part(span.clone()), ROOM - 10);
        let room = ROOM.saturating_sub(display_width(&marked));
        let before = part(line_start..span.start).trim_start();
        let before = match before.char_indices().rev().nth(room) {
            Some((cut, _)) => format!("…{}", escape(&before[cut..])),
            None => escape(before),
        };
        let ends_on_this_line = !part(span.clone()).contains('\n');
        let after = if ends_on_this_line { part(span.end..source.text.len()) } else { "" };
        let after = first(after, room.saturating_sub(display_width(&before)));

        let carets = Colour::Bad.paint("^".repeat(display_width(&marked).max(1)));
        let gutter = |label: &str| Colour::Faint.paint(format!("{label:>9} │"));
        self.line(format!("{} {before}{marked}{after}", gutter(&line.to_string())));
        self.line(format!("{} {}{carets}", gutter(""), " ".repeat(display_width(&before))));
    }
}
