//! Differences, Runtime by Runtime or folded over a fleet.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use kube::ResourceExt;
use serde::Serialize;
use serde_json::Value;
use trellis_api::{ConditionType, Diagnosis, Milestone, Runtime, keys};
use trellis_lifecycle::identity;
use trellis_shoot::{Change, Impact, Plan};

use crate::manifest::Fault;
use crate::output::{Colour, Mark, Page, count, escape, some_of};

/// In text, a longer value is cut. JSON has it whole.
const VALUE_CHARS: usize = 200;

/// `replace` is for changes that replace nodes or remove a pool.
#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum FailOn {
    Any,
    Replace,
    Access,
}

#[derive(Serialize)]
pub(super) struct Report {
    runtimes: Vec<Outcome>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Outcome {
    name: String,
    shoot: String,
    action: Action,
    replaces_nodes: bool,
    changes: Vec<Difference>,
    diagnoses: Refusal,
    warnings: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
enum Action {
    None,
    Create,
    Update,
    Refuse,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Refusal {
    InFile(Vec<Fault>),
    Stored(Vec<Diagnosis>),
}

#[derive(Serialize)]
struct Difference {
    path: String,
    before: Option<Value>,
    after: Option<Value>,
    impact: Effect,
}

/// In the order of the harm that they can do.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd, Serialize)]
enum Effect {
    Harmless,
    ChangesAccess,
    ReplacesNodes,
    RemovesPool,
}

impl Outcome {
    pub(super) fn of_manifest(
        runtime: &Runtime,
        exists: bool,
        plan: Result<Plan, Vec<Fault>>,
    ) -> Self {
        Self::new(runtime, exists, plan.map_err(Refusal::InFile))
    }

    pub(super) fn of_stored(
        runtime: &Runtime,
        exists: bool,
        plan: Result<Plan, Vec<Diagnosis>>,
    ) -> Self {
        let mut outcome = Self::new(runtime, exists, plan.map_err(Refusal::Stored));
        // That update changes no Shoot, so only the status tells of it.
        let queued = (runtime.status.as_ref())
            .and_then(|status| status.condition(ConditionType::RuntimeBootstrapperReady))
            .filter(|condition| condition.reason == Milestone::RolloutQueued.as_str());
        outcome.warnings.extend(queued.map(|condition| condition.message.clone()));
        outcome
    }

    fn new(runtime: &Runtime, exists: bool, plan: Result<Plan, Refusal>) -> Self {
        let refused = Self {
            name: runtime.name_any(),
            shoot: identity(runtime).shoot,
            action: Action::Refuse,
            replaces_nodes: false,
            changes: Vec::new(),
            diagnoses: Refusal::Stored(Vec::new()),
            warnings: Vec::new(),
        };
        let mut plan = match plan {
            Ok(plan) if exists => plan,
            Ok(plan) => return Self { action: Action::Create, warnings: plan.warnings, ..refused },
            Err(diagnoses) => return Self { diagnoses, ..refused },
        };
        let action = if plan.changes.is_empty() { Action::None } else { Action::Update };
        if action == Action::Update && runtime.annotation(keys::runtime::SUSPEND) == Some("true") {
            plan.warnings.push("Updates are suspended, so the change waits for `resume`.".into());
        }
        Self {
            action,
            replaces_nodes: plan.replaces_nodes(),
            changes: plan.changes.into_iter().map(Difference::from).collect(),
            warnings: plan.warnings,
            ..refused
        }
    }

    fn write(&self, page: &mut Page) {
        let what = match self.action {
            Action::None => "is up to date".to_owned(),
            Action::Create => "would be created".to_owned(),
            Action::Update => format!("would get {}", count(self.changes.len(), "change")),
            Action::Refuse => format!("would be {}", Colour::Bad.paint("refused")),
        };
        let name = Colour::Strong.paint(&self.name);
        page.hanging("", "  ", &format!("{name}: Shoot {} {what}", escape(&self.shoot)));
        self.changes.iter().for_each(|change| change.write(page));
        if let Refusal::InFile(faults) = &self.diagnoses
            && !faults.is_empty()
        {
            page.faults(faults);
        }
        self.warnings.iter().for_each(|warning| page.warning(warning));
    }
}

impl From<Change> for Difference {
    fn from(Change { path, before, after, impact, .. }: Change) -> Self {
        let impact = match impact {
            Impact::Harmless => Effect::Harmless,
            Impact::ChangesAccess => Effect::ChangesAccess,
            Impact::RemovesPool => Effect::RemovesPool,
            Impact::ReplacesNodes => Effect::ReplacesNodes,
        };
        Self { path, before, after, impact }
    }
}

impl Difference {
    fn write(&self, page: &mut Page) {
        let impact = match self.impact {
            Effect::Harmless => String::new(),
            Effect::ChangesAccess => Colour::Warning.paint("(changes access)"),
            Effect::ReplacesNodes => Colour::Bad.paint("(replaces nodes)"),
            Effect::RemovesPool => Colour::Bad.paint("(removes the pool)"),
        };
        let (sign, values) = match (&self.before, &self.after) {
            (Some(before), Some(after)) => {
                (Colour::Warning.paint('~'), format!("{} → {}", brief(before), brief(after)))
            }
            (None, after) => {
                (Colour::Good.paint('+'), after.as_ref().map(brief).unwrap_or_default())
            }
            (Some(before), None) => (Colour::Bad.paint('-'), brief(before)),
        };
        page.line(format!("  {sign} {} {impact}", escape(&self.path)));
        page.paragraph("      ", &escape(&values));
    }
}

/// A value on one line, in YAML's flow style, which unlike JSON has spaces to wrap at.
fn brief(value: &Value) -> String {
    fn flow(value: &Value) -> String {
        match value {
            Value::Array(items) => {
                format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", "))
            }
            Value::Object(fields) => {
                let fields = fields.iter().map(|(key, value)| format!("{key}: {}", flow(value)));
                format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
            }
            scalar => scalar.to_string(),
        }
    }

    let text = flow(value);
    match text.char_indices().nth(VALUE_CHARS) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text,
    }
}

impl Report {
    pub(super) fn new(runtimes: Vec<Outcome>) -> Self {
        Self { runtimes }
    }

    /// A refused Runtime counts as anything, since what it would change is not known.
    pub(super) fn has(&self, what: FailOn) -> bool {
        self.runtimes.iter().any(|outcome| match what {
            _ if outcome.action == Action::Refuse => true,
            FailOn::Any => outcome.action != Action::None,
            FailOn::Replace => outcome.replaces_nodes,
            FailOn::Access => outcome.changes.iter().any(|it| it.impact == Effect::ChangesAccess),
        })
    }

    pub(super) fn write(&self, page: &mut Page, folded: bool) {
        if folded {
            self.write_folded(page);
        } else {
            for outcome in &self.runtimes {
                page.gap();
                outcome.write(page);
            }
        }
        if folded || self.runtimes.len() > 1 {
            page.gap();
            self.write_totals(page);
        }
    }

    /// Each change once, with the Runtimes that get it, the most harmful first.
    fn write_folded(&self, page: &mut Page) {
        let (mut changes, mut refusals) = (BTreeMap::new(), BTreeMap::new());
        let mut warnings = BTreeMap::<_, Vec<_>>::new();
        for Outcome { name, changes: own, diagnoses, warnings: own_warnings, .. } in &self.runtimes
        {
            for change in own {
                let key = (Reverse(change.impact), &change.path);
                let (first, varies, names) =
                    changes.entry(key).or_insert((change, false, Vec::new()));
                *varies |= (&first.before, &first.after) != (&change.before, &change.after);
                names.push(name.clone());
            }
            for diagnosis in if let Refusal::Stored(found) = diagnoses { &found[..] } else { &[] } {
                let key = (&diagnosis.rule, &diagnosis.field);
                refusals.entry(key).or_insert_with(|| (diagnosis, Vec::new())).1.push(name.clone());
            }
            own_warnings
                .iter()
                .for_each(|text| warnings.entry(text).or_default().push(name.clone()));
        }

        let share = |names: &[String]| {
            escape(&format!("{} of {}: {}", names.len(), self.runtimes.len(), some_of(names, 3)))
        };
        for (change, varies, names) in changes.into_values() {
            change.write(page);
            let note = if varies { "; values vary, these are the first one's" } else { "" };
            page.paragraph("      ", &format!("in {}{note}", share(&names)));
        }
        for (diagnosis, names) in refusals.into_values() {
            page.gap();
            page.headline(diagnosis);
            page.field("Field", &escape(diagnosis.field.as_deref().unwrap_or_default()));
            page.field("Refused", &share(&names));
        }
        page.gap();
        for (warning, names) in warnings {
            page.warning(&format!("{}: {warning}", some_of(&names, 2)));
        }
    }

    fn write_totals(&self, page: &mut Page) {
        let with = |action| self.runtimes.iter().filter(|outcome| outcome.action == action).count();
        let rolling = self.runtimes.iter().filter(|outcome| outcome.replaces_nodes).count();
        let parts = [
            (with(Action::None), "up to date"),
            (with(Action::Create), "without a Shoot"),
            (with(Action::Update) - rolling, "to update in place"),
            (rolling, "to get new nodes"),
            (with(Action::Refuse), "refused"),
        ];
        let parts = parts.iter().filter(|(number, _)| *number > 0);
        let parts: Vec<_> = parts.map(|(number, what)| format!("{number} {what}")).collect();
        let mark = if self.has(FailOn::Any) { Mark::Busy } else { Mark::Good };
        let total = Colour::Strong.paint(count(self.runtimes.len(), "Runtime"));
        let colon = if parts.is_empty() { "" } else { ":" };
        page.paragraph(&format!("{mark} "), &format!("{total}{colon} {}", parts.join(", ")));
    }
}
