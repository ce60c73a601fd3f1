//! A second redaction, for what leaves the cluster in a ticket or a report.

use trellis_api::Diagnosis;
use trellis_diagnose::sanitize;

/// Well above what the operator stores, so that its texts pass unchanged.
const MAX_BYTES: usize = 4096;

/// The operator redacts what it writes, but anyone may have written a file or an incident.
pub fn redact(text: &str) -> String {
    sanitize(text, MAX_BYTES)
}

pub(crate) fn redact_diagnosis(diagnosis: &mut Diagnosis) {
    for text in [&mut diagnosis.summary, &mut diagnosis.evidence, &mut diagnosis.remedy] {
        *text = redact(text);
    }
}
