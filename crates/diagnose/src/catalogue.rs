//! The rules in force: the built-in ones, and an operator's changes to them.

use std::fmt;
use std::sync::{Arc, LazyLock};

use trellis_api::Diagnosis;

use crate::causes;
use crate::rank::{outranks, rank};
use crate::rule::{self, Entry, Examples, Rule, RuleError};
use crate::scan::{Index, Scanner};
use crate::sighting::Source;
use crate::text::both_ends;
use crate::verdict::weigh;

macro_rules! rule_files {
    ($($name:literal),+) => { [$(($name, include_str!(concat!("../rules/", $name, ".yaml")))),+] };
}

const FILES: &[(&str, &str)] = &rule_files![
    "gardener",
    "gardener-extensions",
    "kyma",
    "aws",
    "azure",
    "gcp",
    "openstack",
    "alicloud",
    "cloud",
    "kubernetes",
    "transport",
    "kubeadm",
    "cluster-api",
    "kops",
    "juju",
    "mesos",
    "installers",
    "plain"
];

pub(crate) static BUILTIN_RULES: LazyLock<Vec<Arc<Rule>>> = LazyLock::new(|| {
    // A test shows that none of them is broken.
    let entries = FILES.iter().flat_map(|(name, text)| rule::read(name, text)).flatten();
    let rules = entries.filter_map(|entry| match entry {
        Entry::Rule(rule, _) => Some(Arc::from(rule)),
        Entry::Disable(_) => None,
    });
    rules.collect()
});

static BUILTIN: LazyLock<Index> = LazyLock::new(|| Index::new(Vec::new(), BUILTIN_RULES.clone()));

/// What is known about failures. Nothing is read or compiled until a text needs it.
#[derive(Clone, Default)]
pub struct Catalogue {
    overridden: Option<Arc<Index>>,
}

impl Catalogue {
    pub fn builtin() -> Self {
        Self::default()
    }

    /// The built-in rules, changed by rule files given as name and text. A rule that is broken,
    /// or that fails its own examples, is reported and changes nothing.
    pub fn with_overrides<'a>(
        files: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> (Self, Vec<RuleError>) {
        let mut files = files.into_iter().peekable();
        if files.peek().is_none() {
            return (Self::builtin(), Vec::new());
        }
        let (mut own, mut builtin) = (Vec::new(), BUILTIN_RULES.clone());
        let mut errors = Vec::new();
        for (file, text) in files {
            for entry in rule::read(file, text) {
                let applied = entry.and_then(|entry| apply(file, entry, &mut own, &mut builtin));
                errors.extend(applied.err());
            }
        }
        (Self { overridden: Some(Arc::new(Index::new(own, builtin))) }, errors)
    }

    /// The ranked diagnoses of a text. Empty when no rule knows it.
    pub fn diagnose_text(&self, text: &str) -> Vec<Diagnosis> {
        diagnose(self.index(), text, |source| matches!(source, Source::Rule(_)))
    }

    /// The ranked diagnoses of a text that is known to be an error. `Unclassified` at worst.
    pub fn diagnose_error(&self, text: &str) -> Vec<Diagnosis> {
        let diagnoses = self.diagnose_each_error(text);
        if diagnoses.is_empty() { vec![causes::unclassified(text)] } else { diagnoses }
    }

    /// What the rules know, and beside it the errors that stand apart and that they do not know.
    pub(crate) fn diagnose_each_error(&self, text: &str) -> Vec<Diagnosis> {
        diagnose(self.index(), text, |source| source != Source::Unknown { is_distinct: false })
    }

    pub(crate) fn index(&self) -> &Index {
        self.overridden.as_deref().unwrap_or_else(|| &BUILTIN)
    }
}

impl fmt::Debug for Catalogue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Catalogue").field("overridden", &self.overridden.is_some()).finish()
    }
}

fn diagnose(index: &Index, text: &str, is_wanted: impl Fn(Source) -> bool) -> Vec<Diagnosis> {
    let text = both_ends(text);
    let mut scanner = Scanner::new(index);
    scanner.start_input(text.as_bytes());
    scanner.text(1, text.as_bytes());
    scanner.end_input();
    let ranked = weigh(scanner.finish()).ranked.into_iter();
    let mut diagnoses: Vec<_> =
        ranked.filter(|(it, _)| is_wanted(it.source)).map(|(it, _)| it.diagnosis).collect();
    // Callers merge these with others and rank again, with no levels or times to go by.
    if let Some(leading) = diagnoses.first().cloned() {
        diagnoses.retain(|it| !outranks(it, &leading));
    }
    rank(diagnoses)
}

fn apply(
    file: &str,
    entry: Entry,
    own: &mut Vec<Arc<Rule>>,
    builtin: &mut Vec<Arc<Rule>>,
) -> Result<(), RuleError> {
    let mut remove = |id: &str| {
        let removed = own.extract_if(.., |rule| rule.id == id).count();
        removed + builtin.extract_if(.., |rule| rule.id == id).count() > 0
    };
    match entry {
        Entry::Disable(id) if remove(&id) => Ok(()),
        Entry::Disable(id) => {
            Err(RuleError::new(file, Some(&id), "there is no such rule to disable"))
        }
        Entry::Rule(rule, examples) => {
            let rule = Arc::from(rule);
            if let Some(problem) = faults(&rule, &examples).first() {
                return Err(RuleError::new(file, Some(&rule.id), problem));
            }
            remove(&rule.id);
            own.push(rule);
            Ok(())
        }
    }
}

/// Where a rule, taken alone, does not do what its examples say.
fn faults(rule: &Arc<Rule>, examples: &Examples) -> Vec<String> {
    let alone = Index::new(vec![Arc::clone(rule)], Vec::new());
    let diagnose = |text| diagnose(&alone, text, |source| matches!(source, Source::Rule(_)));
    let mut faults = Vec::from_iter(rule.compile().err());
    for (index, (text, says)) in examples.matching.iter().enumerate() {
        match &diagnose(text)[..] {
            [] => faults.push(format!("examples[{index}] does not match")),
            found if found.iter().any(|diagnosis| diagnosis.summary.contains(says)) => {}
            [first, ..] => faults.push(format!("examples[{index}] says {:?}", first.summary)),
        }
    }
    for (index, text) in examples.counter.iter().enumerate() {
        if !diagnose(text).is_empty() {
            faults.push(format!("counterexamples[{index}] matches"));
        }
    }
    faults
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::scope::Scope;

    #[test]
    fn every_builtin_rule_does_what_its_examples_say() {
        let mut problems = Vec::new();
        let mut ids = HashSet::new();
        for (file, text) in FILES {
            for entry in rule::read(file, text) {
                let (rule, examples): (Arc<Rule>, _) = match entry {
                    Ok(Entry::Rule(rule, examples)) => (Arc::from(rule), examples),
                    Ok(Entry::Disable(id)) => panic!("{file}: {id} is disabled"),
                    Err(error) => {
                        problems.push(error.to_string());
                        continue;
                    }
                };
                let mut faults = faults(&rule, &examples);
                faults.extend(examples.matching.is_empty().then(|| "it has no example".into()));
                faults.extend((!ids.insert(rule.id.clone())).then(|| "its id is taken".into()));
                for (index, (text, _)) in examples.matching.iter().enumerate() {
                    let leading = Catalogue::builtin().diagnose_error(text).remove(0);
                    if leading.cause != rule.cause {
                        let (cause, other) = (leading.cause, leading.rule);
                        faults.push(format!("examples[{index}] leads with {cause}, by {other}"));
                    } else if ["(unnamed)", "[redacted]"]
                        .iter()
                        .any(|it| leading.message().contains(it))
                    {
                        faults.push(format!("examples[{index}] says {:?}", leading.message()));
                    }
                }
                problems.extend(faults.iter().map(|it| format!("{file}: rule {}: {it}", rule.id)));
            }
        }
        assert!(problems.is_empty(), "{}", problems.join("\n"));
    }

    /// An example is often too short to name its system, so each is given a line that does.
    #[test]
    fn no_rule_fires_on_the_examples_of_another_system() {
        let mut problems = Vec::new();
        for entry in FILES.iter().flat_map(|(file, text)| rule::read(file, text)) {
            let Ok(Entry::Rule(rule, examples)) = entry else { continue };
            let system = rule.scope;
            for (example, _) in examples.matching.iter().filter(|_| system != Scope::default()) {
                let named = Scope::of(example.as_bytes());
                problems.extend(
                    (!rule.scope.admits(named))
                        .then(|| format!("{}: its example is from {named}", rule.id)),
                );
                let text =
                    format!("I0304 09:12:44.1 1 main.go:1] {}\n\n{example}", rule.scope.mark());
                for found in Catalogue::builtin().diagnose_text(&text) {
                    let other = BUILTIN_RULES.iter().find(|it| it.id == found.rule).unwrap();
                    let is_foreign = !other.scope.admits(rule.scope);
                    problems.extend(
                        is_foreign.then(|| format!("{} fires on {system}'s {example}", other.id)),
                    );
                }
            }
        }
        assert!(problems.is_empty(), "{}", problems.join("\n"));
    }
}
