//! Flags that parse, but do nothing beside the others.
//!
//! They get a warning, not a refusal, so that a script which passes one set of flags to every
//! verb keeps working. A value from the environment is meant for all verbs, and gets none.
//! What cannot apply to a Cluster or a Shoot at all is refused.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{bail, ensure};
use clap::parser::ValueSource;
use clap::{ArgMatches, Command, ValueEnum};
use trellis_sources::Kind;

use crate::cluster::{Connection, Source};
use crate::explain::is_file_name;
use crate::output::{Console, Format};
use crate::planner::SETTINGS;

/// The formats that only some verbs have.
const FORMATS: [(Format, &[&str]); 3] =
    [(Format::Markdown, &["explain"]), (Format::Sarif, &["check"]), (Format::Github, &["check"])];

const WITHOUT_GARDENER: &str = "without --gardener-kubeconfig";

#[derive(Default)]
pub(crate) struct CommandLine {
    /// With its parent, as in `rollout plan`.
    verb: String,
    /// The first value of each flag by its long name, and of other arguments by their id.
    values: BTreeMap<String, String>,
    /// Those that do not come from the environment.
    typed: BTreeSet<String>,
    /// The verb's flags that stand for settings of the operator.
    settings: Vec<String>,
}

impl CommandLine {
    pub(crate) fn new(mut command: &Command, mut matches: &ArgMatches) -> Self {
        let mut words = Vec::new();
        while let Some((word, inner)) = matches.subcommand()
            && let Some(verb) = command.find_subcommand(word)
        {
            words.push(word);
            (command, matches) = (verb, inner);
        }
        let mut line = Self { verb: words.join(" "), ..Self::default() };
        for argument in command.get_arguments() {
            let id = argument.get_id().as_str();
            let name = argument.get_long().unwrap_or(id).to_owned();
            if argument.get_help_heading() == Some(SETTINGS) {
                line.settings.push(name.clone());
            }
            match matches.value_source(id) {
                Some(ValueSource::CommandLine) => drop(line.typed.insert(name.clone())),
                Some(ValueSource::EnvVariable) => {}
                _ => continue,
            }
            let value = matches.get_raw(id).and_then(|mut values| values.next());
            line.values.insert(name, value.unwrap_or_default().to_string_lossy().into_owned());
        }
        line
    }

    /// Refuses a format that the verb lacks, and warns of flags that will have no effect.
    pub(crate) fn check(&self, console: &Console) -> anyhow::Result<()> {
        if let Some((format, verbs)) = FORMATS.iter().find(|(it, _)| Some(*it) == console.format())
            && let Some(format) = format.to_possible_value()
        {
            let (format, verb) = (format.get_name(), &*self.verb);
            ensure!(verbs.contains(&verb), "-o {format} is for {}, not {verb}", verbs.join(", "));
        }
        self.check_source()?;
        for (flags, reason) in self.ineffective() {
            self.warn(flags, reason, console);
        }
        if self.plans_from_status() {
            let settings: Vec<_> = self.settings.iter().map(String::as_str).collect();
            self.warn(&settings, WITHOUT_GARDENER, console);
        }
        Ok(())
    }

    fn value(&self, name: &str) -> &str {
        self.values.get(name).map_or("", String::as_str)
    }

    /// The kind that the first ID names, and the one that `--source` does. `None` for Runtimes.
    fn kinds(&self) -> (Option<Kind>, Option<Kind>) {
        let mut ids =
            ["id", "ids"].map(|id| self.value(id)).into_iter().filter(|id| !is_file_name(id));
        let source = Source::from_str(self.value("source"), false).ok();
        (ids.find_map(Kind::split).map(|(kind, _)| kind), source.and_then(Source::kind))
    }

    fn check_source(&self) -> anyhow::Result<()> {
        let (of_id, of_source) = self.kinds();
        let Some(kind) = of_id.or(of_source) else { return Ok(()) };
        let (verb, noun) = (&*self.verb, kind.as_str());
        ensure!(
            ["explain", "wait", "history", "fleet", "report", "import"].contains(&verb),
            "{verb} is for Runtimes; a {noun} is only read, with explain, wait or history"
        );
        let typed = |flag: &str| self.typed.contains(flag);
        let is_cluster = kind == Kind::Cluster;
        let names_place = typed("all-namespaces")
            || (typed("namespace") && !self.values.contains_key("gardener-kubeconfig"));
        let cases = [
            ("source", of_source != Some(kind), "it names another kind of cluster"),
            ("deadline", true, "no broker waits for it"),
            ("expiring", true, "only a Runtime's status has the dates"),
            ("gardener-kubeconfig", is_cluster, "it is not in Gardener"),
            ("project", is_cluster, "it is not in Gardener"),
            ("project", names_place, "--namespace or --all-namespaces already says where it is"),
            ("by", is_cluster && self.value("by") == "seed", "it has no seed"),
        ];
        match cases.iter().find(|(flag, holds, _)| *holds && typed(flag)) {
            Some((flag, _, reason)) => bail!("--{flag} does not apply to this {noun}: {reason}"),
            None => Ok(()),
        }
    }

    /// For after the verb has run, when it is known what it connected to.
    pub(crate) fn warn_of_unused(&self, connection: &Connection, console: &Console) {
        let reason = format!("here, since {} does not connect to the Runtimes' cluster", self.verb);
        self.warn(&connection.unused(), &reason, console);
    }

    /// Such a plan renders no Shoot.
    fn plans_from_status(&self) -> bool {
        self.verb == "rollout plan" && !self.values.contains_key("gardener-kubeconfig")
    }

    fn ineffective(&self) -> impl Iterator<Item = (&'static [&'static str], &'static str)> {
        const GARDENER: &str = "gardener-kubeconfig";
        let has = |name: &str| self.values.contains_key(name);
        let value = |name: &str| self.value(name);
        let is = |verbs: &[&str]| verbs.contains(&&*self.verb);
        let probes_context = is(&["validate"]) && !has("id");
        let explains_file = is(&["explain"]) && (has("filename") || is_file_name(value("id")));
        let of_fleet = has("all") || has("selector") || has("all-namespaces");
        let edits_saved_shoots = is(&["render", "diff"]) && has("live") && !of_fleet;
        let (of_id, of_source) = self.kinds();
        let reads_shoots = !has("filename") && of_id.or(of_source) == Some(Kind::Shoot);
        let cases: [(&[&str], bool, &str); _] = [
            (&[GARDENER], is(&["check"]) && !has("server"), "without --server"),
            (&[GARDENER], has("live"), "with --live"),
            (&["project"], edits_saved_shoots, "with --live, whose Shoots name their own"),
            (&[GARDENER], is(&["options"]) && has("cloud-profile"), "with --cloud-profile"),
            (&["project"], is(&["options"]), "here, since all projects have the same options"),
            (&[GARDENER, "project", "namespace"], probes_context, "without an ID"),
            (
                &["project"],
                is(&["fleet", "validate"]) && !probes_context && !has(GARDENER) && !reads_shoots,
                WITHOUT_GARDENER,
            ),
            (
                &["audit-log-mandatory", "network-restriction-enabled"],
                !has("config") && !self.plans_from_status(),
                "without --config",
            ),
            (&["project"], self.plans_from_status(), WITHOUT_GARDENER),
            (
                &[GARDENER, "project"],
                is(&["explain", "wait", "report"]) && !reads_shoots,
                "unless Shoots are read",
            ),
            (&["namespace"], has("all-namespaces"), "with --all-namespaces"),
            (&["all-namespaces"], explains_file, "on a file"),
            (&["by"], is(&["fleet"]) && has("output"), "with --output, which has every table"),
            (&["rate"], value("dry-run") == "client", "with --dry-run=client"),
            (&["timeout", "yes"], is(&["release"]) && has("dry-run"), "with --dry-run"),
            (&["force"], value("file") == "-", "on standard output"),
            (&["output"], is(&["completion"]), "on a script"),
        ];
        cases.into_iter().filter_map(|(flags, holds, reason)| holds.then_some((flags, reason)))
    }

    fn warn(&self, flags: &[&str], reason: &str, console: &Console) {
        for flag in flags.iter().filter(|flag| self.typed.contains(**flag)) {
            console.warn(&format!("--{flag} has no effect {reason}"));
        }
    }
}
