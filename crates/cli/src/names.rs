//! What Kubernetes accepts as a name or a label.

/// Whether `name` can be the name of a Kubernetes object.
pub(crate) fn is_object_name(name: &str) -> bool {
    let is_part = |part: &str| {
        let edges = [part.chars().next(), part.chars().last()];
        edges.iter().all(|edge| edge.is_some_and(|c| c != '-'))
            && part.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-'))
    };
    name.len() <= 253 && name.split('.').all(is_part)
}

/// Whether `value` can be the value of a label.
pub(crate) fn is_label_value(value: &str) -> bool {
    let mut edges = [value.chars().next(), value.chars().last()].into_iter().flatten();
    value.len() <= 63
        && edges.all(|c| c.is_ascii_alphanumeric())
        && value.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}
