//! The findings of `check`, in the formats that CI systems read.

mod finding;
mod sarif;

pub(crate) use self::finding::Finding;
use crate::manifest::Place;
use crate::output::{Console, Format, workflow_command};

/// `complete` says whether all of the input was checked.
pub(crate) fn print(
    findings: &[Finding],
    skipped: &[String],
    complete: bool,
    console: &Console,
) -> anyhow::Result<()> {
    let skipped = (!skipped.is_empty()).then(|| format!("Skipped: {}", skipped.join("; ")));
    if console.format() == Some(Format::Sarif) {
        return console.data(&sarif::log(findings, skipped, complete), Format::Json);
    }
    console.verbatim(&findings.iter().map(|it| annotation(it) + "\n").collect::<String>())?;
    if let Some(skipped) = skipped {
        console.stderr(|page| page.line(workflow_command("notice", &[], &skipped)));
    }
    Ok(())
}

fn annotation(finding: &Finding) -> String {
    let Place { start: (line, column), end: (end_line, end_column), .. } = finding.place;
    let mut properties = Vec::from_iter(finding.path().map(|path| ("file", path)));
    properties.extend([("line", line.to_string()), ("col", column.to_string())]);
    // GitHub drops the columns of an annotation that spans lines.
    if end_line == line {
        properties.push(("endColumn", end_column.to_string()));
    }
    properties.push(("title", finding.title.to_owned()));
    workflow_command(finding.level, &properties, &finding.message)
}
