//! A rollout's spec, checked and with its defaults. The CRD refuses most faults, but not all, and
//! the plugin plans from files that no server has seen.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::core::{Selector, SelectorExt};
use trellis_api::names::{is_label_key, is_label_value};
use trellis_api::rollout::{Change, MAX_STAGES, RolloutSpec, Stage};
use trellis_api::spec::IntOrString;
use trellis_api::{Cause, Diagnosis, Owner, SignedDuration};

const DEFAULT_TIMEOUT: SignedDuration = SignedDuration::from_hours(2);
const LONGEST: SignedDuration = SignedDuration::from_hours(365 * 24);
/// Their names are in status, which must stay small.
const MOST_AT_ONCE: usize = 150;

#[derive(Clone, Debug)]
pub struct Rules {
    selector: Selector,
    pub change: Change,
    /// Never empty.
    pub stages: Vec<StageRules>,
    pub max_failures: usize,
    pub timeout: SignedDuration,
}

#[derive(Clone, Debug)]
pub struct StageRules {
    pub name: String,
    selector: Selector,
    limit: Limit,
    pub soak: SignedDuration,
    pub approval: bool,
}

#[derive(Clone, Copy, Debug)]
enum Limit {
    Count(usize),
    Percent(usize),
}

impl Rules {
    /// The error names the first field that is at fault.
    pub fn of(spec: &RolloutSpec) -> Result<Self, Box<Diagnosis>> {
        let selector = selector(&spec.selector, "spec.selector")?;
        check_change(&spec.change)?;
        let max_failures = usize::try_from(spec.max_failures.unwrap_or(0))
            .map_err(|_| invalid("spec.maxFailures", "It is negative."))?;
        let timeout = duration(spec.timeout.as_deref(), "spec.timeout")?.unwrap_or(DEFAULT_TIMEOUT);
        require(timeout.is_positive(), "spec.timeout", "Every Runtime would fail at once.")?;
        let too_many = format!("There are more than {MAX_STAGES}.");
        require(spec.stages.len() <= MAX_STAGES, "spec.stages", &too_many)?;

        let mut only = Stage::default();
        only.name = "all".to_owned();
        let stated = if spec.stages.is_empty() { &[only][..] } else { &spec.stages };
        let mut stages = Vec::<StageRules>::new();
        for (index, stage) in stated.iter().enumerate() {
            let path = format!("spec.stages[{index}]");
            let is_new = stages.iter().all(|earlier| earlier.name != stage.name);
            require(is_new, &format!("{path}.name"), "An earlier stage has this name.")?;
            stages.push(StageRules::of(stage, &path)?);
        }
        Ok(Self { selector, change: spec.change.clone(), stages, max_failures, timeout })
    }

    pub(crate) fn selects(&self, labels: &BTreeMap<String, String>) -> bool {
        self.selector.matches(labels)
    }

    pub(crate) fn stage_for(&self, labels: &BTreeMap<String, String>) -> Option<usize> {
        self.stages.iter().position(|stage| stage.selector.matches(labels))
    }

    pub(crate) fn stage_named(&self, name: &str) -> Option<usize> {
        self.stages.iter().position(|stage| stage.name == name)
    }
}

impl StageRules {
    fn of(stage: &Stage, path: &str) -> Result<Self, Box<Diagnosis>> {
        let field = |name| format!("{path}.{name}");
        let no_name = "A name has up to 63 letters, digits, dots, dashes and underscores.";
        require(!stage.name.is_empty() && is_label_value(&stage.name), &field("name"), no_name)?;
        let limit = match &stage.max_concurrent {
            None => Some(Limit::Count(1)),
            Some(IntOrString::Int(count)) => {
                usize::try_from(*count).ok().filter(|count| *count > 0).map(Limit::Count)
            }
            Some(IntOrString::String(text)) => {
                let percent = text.strip_suffix('%').and_then(|number| number.parse().ok());
                percent.filter(|percent| (1..=100).contains(percent)).map(Limit::Percent)
            }
        };
        let no_limit = "It is neither a number from 1 up nor a percentage from 1% to 100%.";
        Ok(Self {
            name: stage.name.clone(),
            selector: selector(&stage.selector.clone().unwrap_or_default(), &field("selector"))?,
            limit: limit.ok_or_else(|| invalid(&field("maxConcurrent"), no_limit))?,
            soak: duration(stage.soak.as_deref(), &field("soak"))?.unwrap_or_default(),
            approval: stage.approval,
        })
    }

    /// For a stage of `size` Runtimes.
    pub fn max_concurrent(&self, size: usize) -> usize {
        let limit = match self.limit {
            Limit::Count(count) => count,
            Limit::Percent(percent) => size * percent / 100,
        };
        limit.clamp(1, MOST_AT_ONCE)
    }
}

fn check_change(change: &Change) -> Result<(), Box<Diagnosis>> {
    let (kubernetes, image) = (&change.kubernetes_version, &change.machine_image_version);
    let set = [kubernetes.is_some(), image.is_some(), change.reapply_configuration];
    require(
        set.into_iter().filter(|is_set| *is_set).count() == 1,
        "spec.change",
        "Set exactly one of kubernetesVersion, machineImageVersion and reapplyConfiguration.",
    )?;
    let has_numbers = |version: &str, fewest| {
        let is_number = |part: &str| !part.starts_with('+') && part.parse::<u64>().is_ok();
        version.split('.').all(is_number) && (fewest..=3).contains(&version.split('.').count())
    };
    require(
        kubernetes.as_deref().is_none_or(|version| has_numbers(version, 2)),
        "spec.change.kubernetesVersion",
        r#"It is not a version such as "1.30" or "1.30.6"."#,
    )?;
    let numbers = image.as_deref().and_then(|version| version.split(['-', '+']).next());
    require(
        numbers.is_none_or(|numbers| has_numbers(numbers, 1)),
        "spec.change.machineImageVersion",
        r#"It is not a version such as "1592.4.0"."#,
    )
}

/// Stricter than kube's conversion: with a misspelt key, `NotIn` would select every Runtime.
fn selector(stated: &LabelSelector, path: &str) -> Result<Selector, Box<Diagnosis>> {
    let check_key = |key: &str, field: &str| {
        require(is_label_key(key), field, &format!("{key:.80?} is not a label key."))
    };
    let check_value = |value: &str, field: &str| {
        require(is_label_value(value), field, &format!("{value:.80?} is not a label value."))
    };
    for (key, value) in stated.match_labels.iter().flatten() {
        let field = format!("{path}.matchLabels");
        check_key(key, &field)?;
        check_value(value, &field)?;
    }
    for (index, expression) in stated.match_expressions.iter().flatten().enumerate() {
        let field = |name| format!("{path}.matchExpressions[{index}].{name}");
        let values = expression.values.as_deref().unwrap_or_default();
        check_key(&expression.key, &field("key"))?;
        values.iter().try_for_each(|value| check_value(value, &field("values")))?;
        match &*expression.operator {
            "In" | "NotIn" => {
                require(!values.is_empty(), &field("values"), "This operator needs values.")
            }
            "Exists" | "DoesNotExist" => {
                require(values.is_empty(), &field("values"), "This operator takes no values.")
            }
            _ => Err(invalid(&field("operator"), "Use In, NotIn, Exists or DoesNotExist.")),
        }?;
    }
    Selector::try_from(stated.clone()).map_err(|error| invalid(path, &format!("{error}.")))
}

fn duration(text: Option<&str>, field: &str) -> Result<Option<SignedDuration>, Box<Diagnosis>> {
    let Some(text) = text else { return Ok(None) };
    let parsed = text.parse::<kube::core::Duration>().ok();
    let parsed = parsed.filter(|parsed| !parsed.is_negative() && !text.is_empty());
    let span = parsed.and_then(|it| SignedDuration::try_from(std::time::Duration::from(it)).ok());
    let fault = || invalid(field, "It is not a time of up to a year, such as 90s, 30m or 48h.");
    span.filter(|span| *span <= LONGEST).map(Some).ok_or_else(fault)
}

fn require(holds: bool, field: &str, summary: &str) -> Result<(), Box<Diagnosis>> {
    if holds { Ok(()) } else { Err(invalid(field, summary)) }
}

fn invalid(field: &str, summary: &str) -> Box<Diagnosis> {
    let fault = Diagnosis::new(Cause::InvalidSpec, "rollout-spec", summary);
    fault.needs_action_by(Owner::User).at(field).into()
}
