//! An explanation in the format that `-o` asks for.

use trellis_view::Explanation;
use trellis_view::history::Gone;

use super::{markdown, text};
use crate::output::{Console, Format};
use crate::verdict::Verdict;

pub(crate) fn show(console: &Console, view: &Explanation) -> anyhow::Result<Verdict> {
    match console.format() {
        Some(Format::Markdown) => console.verbatim(&markdown::write(view))?,
        _ => console.show(view, |page| text::write(page, view))?,
    }
    Ok(Verdict::problem_if(view.stalled || !view.diagnoses.is_empty()))
}

/// Always a problem: a script must not take a Runtime that is gone for a healthy one.
pub(crate) fn show_gone(console: &Console, view: &Gone) -> anyhow::Result<Verdict> {
    match console.format() {
        Some(Format::Markdown) => console.verbatim(&markdown::write_gone(view))?,
        _ => console.show(view, |page| text::write_gone(page, view))?,
    }
    Ok(Verdict::Problem)
}
