//! Label selectors in kubectl's syntax, which kube can print but not read.

use kube::core::{Expression, Selector};

pub(super) fn parse(text: &str) -> Result<Selector, String> {
    let mut in_set = false;
    let between_terms = |c| {
        in_set = (in_set || c == '(') && c != ')';
        c == ',' && !in_set
    };
    text.split(between_terms).map(|term| expression(term.trim())).collect()
}

fn expression(term: &str) -> Result<Expression, String> {
    if let Some((head, set)) = term.split_once('(') {
        let set = set.strip_suffix(')').ok_or_else(|| format!("{term:?} does not end with )"))?;
        let values = set.split(',').map(value).collect::<Result<_, _>>()?;
        return match head.split_whitespace().collect::<Vec<_>>()[..] {
            [name, "in"] => Ok(Expression::In(key(name)?, values)),
            [name, "notin"] => Ok(Expression::NotIn(key(name)?, values)),
            _ => Err(format!("{term:?} is neither KEY in (…) nor KEY notin (…)")),
        };
    }
    if let Some((name, text)) = term.split_once("!=") {
        return Ok(Expression::NotEqual(key(name)?, value(text)?));
    }
    if let Some((name, text)) = term.split_once("==").or_else(|| term.split_once('=')) {
        return Ok(Expression::Equal(key(name)?, value(text)?));
    }
    match term.strip_prefix('!') {
        Some(name) => Ok(Expression::DoesNotExist(key(name)?)),
        None => Ok(Expression::Exists(key(term)?)),
    }
}

fn key(text: &str) -> Result<String, String> {
    let text = text.trim();
    let valid = match text.split_once('/') {
        Some((prefix, name)) => is_name(prefix, 253) && is_name(name, 63),
        None => is_name(text, 63),
    };
    valid.then(|| text.to_owned()).ok_or_else(|| format!("{text:?} is not a label key"))
}

fn value(text: &str) -> Result<String, String> {
    let text = text.trim();
    let valid = text.is_empty() || is_name(text, 63);
    valid.then(|| text.to_owned()).ok_or_else(|| format!("{text:?} is not a label value"))
}

fn is_name(text: &str, max_length: usize) -> bool {
    const MARKS: [char; 3] = ['-', '_', '.'];
    (1..=max_length).contains(&text.len())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || MARKS.contains(&c))
        && text.trim_matches(MARKS) == text
}
