//! Reads a rule file, so that one broken rule costs no other.

use std::collections::HashMap;
use std::fmt;
use std::str::FromStr;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use trellis_api::Cause;

use super::definition::{Rule, Strength};
use super::pattern::{Pattern, Trigger};
use super::template::Template;
use crate::scope::Scope;
use crate::text::{MAX_EVIDENCE, sanitize};

const MAX_TEAM: usize = 100;
const MAX_RUNBOOK: usize = 500;

/// A rule, or a whole file, that was left out of the catalogue.
#[derive(Clone, Debug, Eq, PartialEq, thiserror::Error)]
#[error("{file}: {}{problem}", rule.as_ref().map(|id| format!("rule {id}: ")).unwrap_or_default())]
#[non_exhaustive]
pub struct RuleError {
    pub file: String,
    /// The rule's id, or its position if it has none. `None` if the whole file is at fault.
    pub rule: Option<String>,
    pub problem: String,
}

impl RuleError {
    pub(crate) fn new(file: &str, rule: Option<&str>, problem: impl fmt::Display) -> Self {
        let clean = |text: &str| sanitize(text, MAX_EVIDENCE);
        Self { file: clean(file), rule: rule.map(clean), problem: clean(&problem.to_string()) }
    }
}

pub(crate) enum Entry {
    Rule(Box<Rule>, Examples),
    Disable(String),
}

pub(crate) struct Examples {
    /// Each text, and what the summary must say about it.
    pub(crate) matching: Vec<(String, String)>,
    pub(crate) counter: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Written {
    id: String,
    disabled: bool,
    cause: String,
    #[serde(deserialize_with = "one_or_more")]
    scope: Vec<String>,
    codes: Vec<String>,
    patterns: Vec<String>,
    when: Vec<String>,
    unless: Vec<String>,
    details: Vec<String>,
    weak: bool,
    last_resort: bool,
    explains: Vec<String>,
    yields_to: Vec<String>,
    summary: String,
    owner: Option<String>,
    retry: Option<String>,
    remedy: Option<String>,
    runbook: Option<String>,
    team: Option<String>,
    examples: Vec<Example>,
    counterexamples: Vec<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a text, or `text` and `says`")]
enum Example {
    Text(String),
    Saying { text: String, says: String },
}

fn one_or_more<'de, D: Deserializer<'de>>(names: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "a name, or a list of names")]
    enum Names {
        One(String),
        More(Vec<String>),
    }
    Ok(match Names::deserialize(names)? {
        Names::One(name) => vec![name],
        Names::More(names) => names,
    })
}

/// Each rule of a file, or what is wrong with it.
pub(crate) fn read(file: &str, text: &str) -> Vec<Result<Entry, RuleError>> {
    let text = text.trim_start_matches('\u{feff}');
    let entry = |(index, item): (usize, Result<Value, (Option<&str>, String)>)| {
        let position = format!("number {}", index + 1);
        let item =
            item.map_err(|(id, problem)| RuleError::new(file, id.or(Some(&position)), problem))?;
        let id = item["id"].as_str().unwrap_or(&position);
        let written = serde_path_to_error::deserialize(&item).map_err(|error| error.to_string());
        written.and_then(Written::check).map_err(|problem| RuleError::new(file, Some(id), problem))
    };
    let items: Vec<_> = match yaml::<Option<Vec<Value>>>(text) {
        Ok(items) => items.into_iter().flatten().map(Ok).collect(),
        Err(_) if text.lines().any(starts_item) => items_one_by_one(text),
        Err(error) => {
            return vec![Err(RuleError::new(file, None, format!("not a list of rules: {error}")))];
        }
    };
    let mut entries: Vec<_> = items.into_iter().enumerate().map(entry).collect();
    // Through YAML's aliases, dozens of rules have the same long condition.
    let mut seen = HashMap::new();
    for entry in &mut entries {
        if let Ok(Entry::Rule(rule, _)) = entry {
            rule.when.iter_mut().chain(&mut rule.unless).for_each(|it| it.share(&mut seen));
        }
    }
    entries
}

fn yaml<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| error.to_string())
}

fn starts_item(line: &str) -> bool {
    line.starts_with("- ") || line.trim_end() == "-"
}

/// Saves what it can from a file that is no valid YAML. An error comes with the rule's id.
fn items_one_by_one(text: &str) -> Vec<Result<Value, (Option<&str>, String)>> {
    let lines: Vec<_> = text.lines().collect();
    let mut before = 0;
    let items = lines.chunk_by(|_, next| !starts_item(next)).filter_map(|item| {
        // Padded, so that an error names the line in the file.
        let padded = "\n".repeat(before) + &item.join("\n");
        before += item.len();
        let id =
            item.iter().find_map(|line| line.trim_start_matches(['-', ' ']).strip_prefix("id:"));
        let parsed = starts_item(item[0]).then(|| yaml::<[Value; 1]>(&padded))?;
        Some(parsed.map(|[value]| value).map_err(|problem| (id.map(str::trim), problem)))
    });
    items.collect()
}

impl Written {
    fn check(self) -> Result<Entry, String> {
        let is_id = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
        if !(1..=63).contains(&self.id.len()) || !self.id.chars().all(is_id) {
            return Err("id: it must be 1 to 63 lower-case letters, digits and `-`".into());
        }
        if self.disabled {
            return Ok(Entry::Disable(self.id));
        }
        let names = &mut Vec::new();
        let mut triggers = each("codes", &self.codes, |it| Trigger::code(it, names))?;
        triggers.extend(each("patterns", &self.patterns, |it| Trigger::new(it, names))?);
        if triggers.is_empty() {
            return Err("it has neither codes nor patterns".into());
        }
        let scopes = each("scope", &self.scope, Scope::from_str)?;
        let rule = Rule {
            cause: cause(&self.cause).map_err(|problem| format!("cause: {problem}"))?,
            scope: scopes.into_iter().fold(Scope::default(), Scope::union),
            strength: match (self.last_resort, self.weak) {
                (true, _) => Strength::LastResort,
                (false, true) => Strength::Weak,
                (false, false) => Strength::Specific,
            },
            explains: each("explains", &self.explains, cause)?,
            yields_to: each("yieldsTo", &self.yields_to, cause)?,
            triggers,
            when: each("when", &self.when, |it| Pattern::new(it, names))?,
            unless: each("unless", &self.unless, |it| Pattern::new(it, &mut Vec::new()))?,
            details: each("details", &self.details, |it| Pattern::new(it, names))?,
            summary: template("summary", &self.summary, names)?,
            remedy: self.remedy.map(|it| template("remedy", &it, names)).transpose()?,
            owner: self.owner.map(|it| variant("owner", it)).transpose()?,
            retry: self.retry.map(|it| variant("retry", it)).transpose()?,
            runbook: self.runbook.map(runbook).transpose()?,
            team: self.team.map(|it| sanitize(&it, MAX_TEAM)).filter(|it| !it.is_empty()),
            id: self.id,
        };
        let matching = self.examples.into_iter().map(|example| match example {
            Example::Text(text) => (text, String::new()),
            Example::Saying { text, says } => (text, says),
        });
        let examples = Examples { matching: matching.collect(), counter: self.counterexamples };
        Ok(Entry::Rule(Box::new(rule), examples))
    }
}

impl Rule {
    /// Compiles every pattern now, to report one that is too large instead of never matching.
    pub(crate) fn compile(&self) -> Result<(), String> {
        let triggers = self.triggers.iter().map(|trigger| &trigger.pattern);
        let mut patterns = triggers.chain(&self.when).chain(&self.unless).chain(&self.details);
        if patterns.all(Pattern::compiles) {
            return Ok(());
        }
        Err("a pattern is too large: lower its repetition counts".into())
    }
}

fn each<T>(
    key: &str,
    sources: &[String],
    mut parse: impl FnMut(&str) -> Result<T, String>,
) -> Result<Vec<T>, String> {
    let parse = |(index, source): (usize, &String)| {
        parse(source).map_err(|problem| format!("{key}[{index}]: {problem}"))
    };
    sources.iter().enumerate().map(parse).collect()
}

fn cause(name: &str) -> Result<Cause, String> {
    Cause::from_str(name).map_err(|_| format!("{name:?} is none of the causes in docs/causes.md"))
}

/// Pages and terminals make a link of it, and a Runtime's status stores it.
fn runbook(url: String) -> Result<String, String> {
    let is_web = url.starts_with("https://") || url.starts_with("http://");
    let is_clean = !url.contains(char::is_whitespace) && sanitize(&url, MAX_RUNBOOK) == url;
    (is_web && is_clean).then_some(url).ok_or(format!(
        "runbook: it must be an http or https URL of at most {MAX_RUNBOOK} bytes, without credentials"
    ))
}

/// Reads an owner or a retry. Their own decoding would take a typing error for `Unknown`.
fn variant<T: DeserializeOwned + fmt::Display>(key: &str, name: String) -> Result<T, String> {
    let parsed = T::deserialize(Value::from(name.as_str())).ok();
    parsed
        .filter(|it| it.to_string() == name)
        .ok_or(format!("{key}: {name:?} is not a valid {key}"))
}

fn template(key: &str, source: &str, captures: &[String]) -> Result<Template, String> {
    if source.trim().is_empty() {
        return Err(format!("{key}: it is missing"));
    }
    let template = Template::parse(source).map_err(|problem| format!("{key}: {problem}"))?;
    if let Some(name) = template.names().find(|name| !captures.iter().any(|it| it == name)) {
        return Err(format!("{key}: no pattern captures {{{name}}}"));
    }
    Ok(template)
}
