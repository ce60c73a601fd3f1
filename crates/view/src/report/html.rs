//! A report as one HTML file: the page in `web/`, with its data inside.

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;

use super::document::Report;

const PAGE: &str = include_str!("../../web/page.html");
const STYLES: [&str; 3] = [
    include_str!("../../web/base.css"),
    include_str!("../../web/overview.css"),
    include_str!("../../web/clusters.css"),
];
/// Each after those that it imports.
const MODULES: [&str; 7] = [
    include_str!("../../web/dom.js"),
    include_str!("../../web/causes.js"),
    include_str!("../../web/overview.js"),
    include_str!("../../web/levels.js"),
    include_str!("../../web/detail.js"),
    include_str!("../../web/list.js"),
    include_str!("../../web/main.js"),
];

/// Data up to this size stays plain JSON, which a person or a mail filter can read.
const MAX_PLAIN_BYTES: usize = 500_000;
/// With the page itself, this keeps the file under 5 MB.
const MAX_DATA_BYTES: usize = 4_900_000;

pub fn html(mut report: Report) -> io::Result<String> {
    let data = data_within(&mut report, MAX_DATA_BYTES)?;
    // An inline module cannot import another, so they are joined into one.
    let lines = MODULES.iter().flat_map(|module| module.lines());
    let script: Vec<_> = lines.filter(|line| !line.starts_with("import ")).collect();
    let script = format!("<script type=\"module\">\n{}\n</script>", script.join("\n"));
    Ok(PAGE
        .replace("<!--style-->", &format!("<style>\n{}</style>", STYLES.concat()))
        .replace("<!--script-->", &script)
        .replace("<!--data-->", &data))
}

/// Evidence is full of ids that do not compress, so the oldest gives way until the data fits.
fn data_within(report: &mut Report, max_bytes: usize) -> io::Result<String> {
    let total = report.incidents.as_ref().map_or(0, Vec::len);
    let (notes, mut cleared) = (report.notes.len(), 0);
    loop {
        let data = data_element(report)?;
        if data.len() <= max_bytes || cleared == total {
            return Ok(data);
        }
        cleared = total.min(cleared + total.div_ceil(4));
        for incident in report.incidents.iter_mut().flatten().take(cleared) {
            incident.diagnosis.evidence.clear();
        }
        report.notes.truncate(notes);
        report.notes.push(format!(
            "To keep this file small, the oldest {cleared} incidents have no evidence here."
        ));
    }
}

fn data_element(report: &Report) -> io::Result<String> {
    let json = serde_json::to_string(report)?;
    let (kind, text) = if json.len() <= MAX_PLAIN_BYTES {
        // Without `<`, no text can end the element or open a comment.
        ("application/json", json.replace('<', r"\u003c"))
    } else {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
        encoder.write_all(json.as_bytes())?;
        ("application/gzip", BASE64_STANDARD.encode(encoder.finish()?))
    };
    Ok(format!("<script id=\"data\" type=\"{kind}\">{text}</script>"))
}

#[cfg(test)]
mod tests {
    use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
    use trellis_api::{Cause, Diagnosis, Incident, Operation, RuntimeIncident, Timestamp};

    use super::*;
    use crate::report::document::Fleet;

    #[test]
    fn the_oldest_evidence_gives_way_and_the_report_says_so() {
        let incident = |second: i64| {
            let diagnosis = Diagnosis::new(Cause::QuotaExceeded, "rule", "No quota.")
                .with_evidence(format!("number {second}{}", " and more".repeat(100)));
            let since = Time(Timestamp::from_second(second).unwrap());
            RuntimeIncident::new("i", Incident::new("a", Operation::Create, diagnosis, since))
        };
        let incidents = Ok((0..8).map(|second| incident(second).into()).collect());
        let at = Timestamp::UNIX_EPOCH;
        let mut fleet = Fleet { scope: String::new(), at, clusters: Vec::new(), incidents };
        let mut report = fleet.report(at);

        let whole = data_within(&mut report, usize::MAX).unwrap();
        assert!(whole.contains("number 0") && report.notes.is_empty());
        let fitted = data_within(&mut report, whole.len() - 2500).unwrap();
        assert!(!fitted.contains("number 3") && fitted.contains("number 4"), "{fitted}");
        assert_eq!(fitted.matches("the oldest").count(), 1);
        assert!(fitted.contains("the oldest 4 incidents"));
    }
}
