//! What a CI system shows beside a line of a file.

use std::env;
use std::path::{Component, Path, PathBuf};

use crate::manifest::{Fault, Malformed, Manifest, Place};
use crate::output::escape;

#[derive(Clone)]
pub(crate) struct Finding {
    /// `error` or `warning`, in SARIF as in a workflow command.
    pub(super) level: &'static str,
    pub(super) rule: String,
    pub(super) title: &'static str,
    pub(super) message: String,
    pub(super) place: Place,
}

impl Finding {
    pub(crate) fn of_fault(fault: &Fault) -> Self {
        let diagnosis = &fault.diagnosis;
        let mut message = escape(&diagnosis.message());
        if !diagnosis.evidence.is_empty() {
            message += &format!("\nEvidence: {}", escape(&diagnosis.evidence));
        }
        let (rule, title) = (diagnosis.rule.clone(), diagnosis.cause.as_str());
        Self { level: "error", rule, title, message, place: fault.place() }
    }

    /// A warning begins with its field, if it has one.
    pub(crate) fn warning(manifest: &Manifest, warning: &str) -> Self {
        let field = warning.split_once(": ").map(|(field, _)| field);
        let field = field.filter(|field| field.starts_with("spec.")).unwrap_or("metadata.name");
        let (rule, place) = ("manifest-warning".to_owned(), manifest.place_of(field));
        Self { level: "warning", rule, title: "Warning", message: escape(warning), place }
    }

    pub(crate) fn unreadable(file: &Path, error: &anyhow::Error) -> Self {
        let malformed = error.downcast_ref::<Malformed>();
        Self {
            level: "error",
            rule: "manifest-unreadable".to_owned(),
            title: "Unreadable",
            message: escape(&format!("{error:#}")),
            place: malformed.map_or_else(|| Place::start_of(file), |it| it.place.clone()),
        }
    }

    /// The file as a repository names it: from the root of the checkout, and with `/`.
    pub(super) fn path(&self) -> Option<String> {
        let here = env::current_dir().unwrap_or_default();
        let root = env::var_os("GITHUB_WORKSPACE").map_or_else(|| here.clone(), PathBuf::from);
        let mut path = PathBuf::new();
        for part in here.join(self.place.file.as_ref()?).components() {
            match part {
                Component::ParentDir => drop(path.pop()),
                part => path.push(part),
            }
        }
        let path = path.strip_prefix(root).unwrap_or(&path);
        Some(path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
    }
}
