//! The workflow commands of GitHub Actions.

use trellis_view::escape;

/// `::name key=value::message`, on one line.
///
/// The runner looks for commands in every other line too, so in a job outside text is printed only
/// through this.
pub(crate) fn workflow_command(name: &str, properties: &[(&str, String)], message: &str) -> String {
    let properties = properties.iter().map(|(key, value)| {
        format!("{key}={}", encode(value).replace(':', "%3A").replace(',', "%2C"))
    });
    let head = format!("{name} {}", properties.collect::<Vec<_>>().join(","));
    format!("::{}::{}", head.trim_end(), encode(message))
}

fn encode(text: &str) -> String {
    let lines: Vec<_> = text.split('\n').map(|line| escape(line).replace('%', "%25")).collect();
    lines.join("%0A")
}
