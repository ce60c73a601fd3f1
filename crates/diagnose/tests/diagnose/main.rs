//! The crate as its callers see it.

mod cases;
mod incident;
mod leaks;
mod overrides;
mod properties;
mod records;
mod redaction;
mod refusal;
mod shoot;

use std::path::Path;

use serde::de::DeserializeOwned;
use trellis_api::{Cause, Diagnosis};
use trellis_diagnose::{Catalogue, Incident};

fn fixture(name: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name);
    std::fs::read_to_string(path).unwrap()
}

fn yaml<T: DeserializeOwned>(text: &str) -> T {
    serde_saphyr::from_str(text).unwrap()
}

/// The diagnoses of several inputs, read as one incident.
fn incident_of(inputs: impl IntoIterator<Item: AsRef<[u8]>>) -> Vec<Diagnosis> {
    let catalogue = Catalogue::builtin();
    let mut incident = Incident::new(&catalogue);
    for input in inputs {
        incident.read(input.as_ref()).unwrap();
    }
    incident.diagnoses()
}

/// The causes in their order, without immediate repeats.
fn causes(diagnoses: &[Diagnosis]) -> Vec<Cause> {
    let mut causes: Vec<_> = diagnoses.iter().map(|diagnosis| diagnosis.cause).collect();
    causes.dedup();
    causes
}
