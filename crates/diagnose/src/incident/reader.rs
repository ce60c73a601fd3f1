//! Sends each part of an input to the reader of objects or to the scanner, and reports on both.

use std::collections::BTreeMap;
use std::io::Read;

use serde_json::Value;
use trellis_api::Diagnosis;

use super::document::{self, Documents, Piece};
use super::lines::{self, ReadError};
use super::object;
use crate::catalogue::Catalogue;
use crate::report::{Finding, Input, Report};
use crate::scan::{Scanner, line_of};
use crate::sighting::{Moment, Sighting, Source};
use crate::verdict::{Verdict, weigh};

/// How many diagnoses of objects are kept, however long their list is.
const MAX_FROM_OBJECTS: usize = 500;

/// Takes a manifest, and gives its faults, each with the number of lines before it.
type Check<'a> = Box<dyn Fn(&str) -> Vec<(Diagnosis, usize)> + Send + Sync + 'a>;

/// Takes each object as it is read.
type Observer<'a> = Box<dyn FnMut(&Value, Place) + Send + Sync + 'a>;

/// Where an object lies in an incident's inputs.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct Place {
    input: usize,
    /// Where its document begins.
    line: usize,
    /// Its position in a list.
    item: usize,
}

/// Several inputs, read as one. Kubernetes objects in them are read by their structure, and all
/// else as records. Memory stays bounded whatever they hold.
pub struct Incident<'a> {
    catalogue: &'a Catalogue,
    scanner: Scanner<'a>,
    names: Vec<String>,
    /// By input, the line of the first object that was read as text.
    malformed_objects: BTreeMap<usize, usize>,
    from_objects: Vec<(Place, Sighting)>,
    check_runtime: Option<Check<'a>>,
    observer: Option<Observer<'a>>,
}

impl<'a> Incident<'a> {
    pub fn new(catalogue: &'a Catalogue) -> Self {
        let scanner = Scanner::new(catalogue.index());
        Self {
            catalogue,
            scanner,
            names: Vec::new(),
            malformed_objects: BTreeMap::new(),
            from_objects: Vec::new(),
            check_runtime: None,
            observer: None,
        }
    }

    /// Has `check` look at each Runtime whose status holds no diagnosis. It is given the manifest's
    /// text, and returns each fault with the number of lines that come before it.
    #[must_use]
    pub fn checking_runtimes(
        self,
        check: impl Fn(&str) -> Vec<(Diagnosis, usize)> + Send + Sync + 'a,
    ) -> Self {
        Self { check_runtime: Some(Box::new(check)), ..self }
    }

    /// Shows each object to `observer`, for objects that can only be judged together.
    #[must_use]
    pub fn observed_by(self, observer: impl FnMut(&Value, Place) + Send + Sync + 'a) -> Self {
        Self { observer: Some(Box::new(observer)), ..self }
    }

    /// Drops what the objects at some places said one by one, for what they say together.
    pub fn revise(
        &mut self,
        is_revised: impl Fn(Place) -> bool,
        diagnoses: impl IntoIterator<Item = (Place, Diagnosis)>,
    ) {
        let dropped: Vec<_> = self.from_objects.extract_if(.., |it| is_revised(it.0)).collect();
        for (place, diagnosis) in diagnoses {
            let mut alike = dropped.iter().filter(|(_, it)| it.diagnosis.cause == diagnosis.cause);
            let line = alike.find(|it| it.0 == place).map_or(place.line, |(_, it)| it.place.1);
            self.keep(place, diagnosis, || line - place.line);
        }
    }

    /// Reads one input to its end. What came before an error still counts.
    pub fn read(&mut self, input: impl Read) -> Result<(), ReadError> {
        self.read_named("", input)
    }

    /// The same, for an input whose name the report is to give.
    pub fn read_named(&mut self, name: &str, input: impl Read) -> Result<(), ReadError> {
        let mut documents = Documents::default();
        let outcome = lines::open(input).and_then(|text| {
            self.scanner.start_input(text.start());
            text.for_each_line(|line| documents.push(line, &mut |at, piece| self.take(at, piece)))
        });
        documents.flush(&mut |at, piece| self.take(at, piece));
        self.scanner.end_input();
        self.names.push(name.to_owned());
        outcome
    }

    /// The ranked diagnoses. An error that no rule knows is `Unclassified`; empty means that
    /// nothing looks wrong in what was understood.
    pub fn diagnoses(self) -> Vec<Diagnosis> {
        self.report().findings.into_iter().map(|finding| finding.diagnosis).collect()
    }

    /// The diagnoses with their places, what else matched, and what was not understood.
    pub fn report(self) -> Report {
        let mut scan = self.scanner.finish();
        scan.sightings.extend(self.from_objects.into_iter().map(|(_, sighting)| sighting));
        let inputs = self.names.iter().zip(&scan.coverage).enumerate();
        let inputs = inputs.map(|(input, (name, coverage))| Input {
            file: name.clone(),
            systems: coverage.scope.names().collect(),
            read_lines: coverage.read_lines,
            unread_lines: coverage.unread_lines,
            malformed_object: self.malformed_objects.get(&input).copied(),
        });
        let inputs = inputs.collect();
        let finding = |Sighting { diagnosis, place: (input, line), count, .. }, lost_because| {
            Finding { diagnosis, file: self.names[input].clone(), line, count, lost_because }
        };
        let Verdict { ranked, set_aside } = weigh(scan);
        Report {
            findings: ranked.into_iter().map(|(it, reason)| finding(it, reason)).collect(),
            set_aside: set_aside
                .into_iter()
                .map(|mut it| {
                    let reason = it.set_aside.take();
                    finding(it, reason)
                })
                .collect(),
            inputs,
        }
    }

    fn take(&mut self, line: usize, piece: Piece) {
        let text = match piece {
            Piece::Line(text) => return self.scanner.line(line, text),
            Piece::Document(text) => text,
        };
        let value = document::parse(text);
        let diagnose = |item| Some((item, object::diagnose(self.catalogue, item)?));
        let items = value.as_ref().map(|it| object::items(it).iter().map(diagnose).collect());
        let Some(items): Option<Vec<_>> = items.flatten() else {
            let is_object = |value: &Value| object::items(value).iter().any(object::is_object);
            if value.as_ref().map_or_else(|| document::looks_like_object(text), is_object) {
                self.malformed_objects.entry(self.names.len()).or_insert(line);
            }
            return self.scanner.text(line, text);
        };
        self.scanner.skip(text);
        let document = Place { input: self.names.len(), line, item: 0 };
        if let Some(check) = &self.check_runtime
            && value.as_ref().is_some_and(object::holds_undiagnosed_runtime)
        {
            for (fault, lines_before) in check(&document::source(text)) {
                self.keep(Place { item: usize::MAX, ..document }, fault, || lines_before);
            }
        }
        for (item, (object, diagnoses)) in items.into_iter().enumerate() {
            let place = Place { item, ..document };
            if let Some(observer) = &mut self.observer {
                observer(object, place);
            }
            for diagnosis in diagnoses {
                let evidence = diagnosis.evidence.clone();
                self.keep(place, diagnosis, || line_of(text, &evidence));
            }
        }
    }

    /// A cause that is new always finds room.
    fn keep(&mut self, place: Place, diagnosis: Diagnosis, lines_before: impl FnOnce() -> usize) {
        let is_new =
            || self.from_objects.iter().all(|(_, it)| it.diagnosis.cause != diagnosis.cause);
        if self.from_objects.len() < MAX_FROM_OBJECTS || is_new() {
            let line = place.line + lines_before();
            let at = Moment { input: place.input, line, ..Moment::default() };
            self.from_objects.push((place, Sighting::new(diagnosis, Source::Object, at)));
        }
    }
}
