//! The ways in which an incident is printed.

use trellis_api::{IncidentOutcome, SignedDuration, Timestamp};
use trellis_view::escape;
use trellis_view::history::Incident;

use super::page::Page;
use super::text::{Colour, age};

impl Colour {
    pub(crate) fn of(outcome: IncidentOutcome) -> Self {
        match outcome {
            IncidentOutcome::Ongoing => Self::Bad,
            IncidentOutcome::Recovered => Self::Good,
            _ => Self::Warning,
        }
    }
}

impl Page {
    /// One incident in full.
    pub(crate) fn incident(&mut self, incident: &Incident, at: Timestamp) {
        let (spec, diagnosis) = (&incident.spec, incident.diagnosis());
        self.gap();
        let (cause, outcome) = (Colour::Strong.paint(diagnosis.cause), Colour::of(spec.outcome));
        let lead = format!("{cause} ({}): ", outcome.paint(spec.outcome));
        self.hanging(&lead, "  ", &escape(&diagnosis.summary));
        let began = age(at.duration_since(incident.since()));
        let when = format!("{:.0} ({began} ago), for {}", incident.since(), lasted(incident, at));
        self.field("Since", &when);
        let step = spec.step.map(|step| format!(", step {step}")).unwrap_or_default();
        self.field("During", &format!("{}{step}", spec.operation));
        let place =
            format!("{}/{}, {} {}", incident.namespace, spec.runtime, spec.provider, spec.region);
        self.field(
            spec.kind
                .as_deref()
                .filter(|it| ["Cluster", "Shoot"].contains(it))
                .unwrap_or("Runtime"),
            &escape(&place),
        );
        self.details(&diagnosis);
    }

    /// A line for each.
    pub(crate) fn incidents(&mut self, incidents: &[Incident], at: Timestamp) {
        let row = |incident: &Incident| {
            [
                Colour::Faint.paint(format!("{:>5} ago", age(at.duration_since(incident.since())))),
                incident.cause().to_string(),
                incident.spec.operation.to_string(),
                format!("{:>5}", lasted(incident, at)),
                Colour::of(incident.spec.outcome).paint(incident.spec.outcome),
            ]
        };
        self.grid(&incidents.iter().map(row).collect::<Vec<_>>());
    }
}

pub(crate) fn lasted(incident: &Incident, at: Timestamp) -> String {
    age(SignedDuration::from_secs(incident.seconds(at)))
}
