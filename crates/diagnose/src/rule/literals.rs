//! The fixed text that a pattern cannot match without.
//!
//! Literals and input are both reduced to their *skeleton*: letters and digits, in lower case.
//! Wrapping, folding and quoting leave the skeleton as it was, so a literal is found in raw input.

use std::collections::BTreeSet;

use regex_syntax::hir::{Class, Hir, HirKind};

const SHORTEST: usize = 4;
/// A longer literal would only take longer to compare.
const LONGEST: usize = 24;
/// How many spellings a run of fixed text may have before it is cut in two.
const MAX_SPELLINGS: usize = 24;

type Literals = BTreeSet<Vec<u8>>;

/// Overwrites `out` with the skeleton of `text`.
pub(crate) fn skeleton(text: &[u8], out: &mut Vec<u8>) {
    static KEPT: [u8; 256] = {
        let mut table = [0; 256];
        let mut byte = 0u8;
        while byte < 128 {
            if byte.is_ascii_alphanumeric() {
                table[byte as usize] = byte.to_ascii_lowercase();
            }
            byte += 1;
        }
        table
    };
    out.resize(text.len(), 0);
    let slots = out.as_mut_slice();
    let mut length = 0;
    // Every byte of a log passes through here, so the loop has no branch to mispredict.
    for &byte in text {
        let kept = KEPT[usize::from(byte)];
        slots[length] = kept;
        length += usize::from(kept != 0);
    }
    out.truncate(length);
}

/// Literals of which every match holds one, if the pattern has any that are long enough.
pub(super) fn required(hir: &Hir) -> Option<Vec<Box<[u8]>>> {
    let literals = Text::of(hir).into_literals();
    let cut = literals.iter().map(|literal| literal[..literal.len().min(LONGEST)].into());
    (shortest(&literals) >= SHORTEST).then(|| cut.collect::<BTreeSet<_>>().into_iter().collect())
}

/// What is known about the skeleton of whatever a pattern matches.
enum Text {
    IsOneOf(Literals),
    HoldsOneOf(Literals),
}

impl Text {
    fn of(hir: &Hir) -> Self {
        match hir.kind() {
            HirKind::Empty | HirKind::Look(_) => Self::IsOneOf(nothing()),
            HirKind::Literal(literal) => Self::IsOneOf([skeleton_of(&literal.0)].into()),
            HirKind::Class(class) => Self::of_class(class),
            HirKind::Capture(capture) => Self::of(&capture.sub),
            HirKind::Repetition(repeated) => {
                match (Self::of(&repeated.sub), repeated.min, repeated.max) {
                    (Self::IsOneOf(once), ..) if once == nothing() => Self::IsOneOf(once),
                    (Self::IsOneOf(once), 0, Some(1)) => Self::IsOneOf(&once | &nothing()),
                    (_, 0, _) => Self::HoldsOneOf(nothing()),
                    (once, ..) => Self::HoldsOneOf(once.into_literals()),
                }
            }
            HirKind::Alternation(branches) => {
                let branches: Vec<_> = branches.iter().map(Self::of).collect();
                let exact = branches.iter().all(|branch| matches!(branch, Self::IsOneOf(_)));
                let all = branches.into_iter().flat_map(Self::into_literals).collect();
                if exact { Self::IsOneOf(all) } else { Self::HoldsOneOf(all) }
            }
            HirKind::Concat(parts) => Self::of_sequence(parts),
        }
    }

    fn of_class(class: &Class) -> Self {
        let bytes = match class {
            Class::Bytes(class) => Some(class.clone()),
            Class::Unicode(class) => class.to_byte_class(),
        };
        let Some(bytes) = bytes else { return Self::HoldsOneOf(nothing()) };
        let members = || bytes.iter().flat_map(|range| range.start()..=range.end());
        if members().filter(u8::is_ascii_alphanumeric).nth(4).is_some() {
            return Self::HoldsOneOf(nothing());
        }
        Self::IsOneOf(members().map(|byte| skeleton_of(&[byte])).collect())
    }

    fn of_sequence(parts: &[Hir]) -> Self {
        let mut finished = Vec::new();
        let mut run = nothing();
        for part in parts {
            match Self::of(part) {
                Self::IsOneOf(next) if run.len() * next.len() <= MAX_SPELLINGS.max(run.len()) => {
                    let joined = |head| next.iter().map(move |tail| [head, &tail[..]].concat());
                    run = run.iter().map(Vec::as_slice).flat_map(joined).collect();
                }
                Self::IsOneOf(next) => finished.push(std::mem::replace(&mut run, next)),
                Self::HoldsOneOf(next) => {
                    finished.extend([std::mem::replace(&mut run, nothing()), next]);
                }
            }
        }
        if finished.is_empty() {
            return Self::IsOneOf(run);
        }
        finished.push(run);
        Self::HoldsOneOf(finished.into_iter().max_by_key(shortest).unwrap_or_else(nothing))
    }

    fn into_literals(self) -> Literals {
        let (Self::IsOneOf(literals) | Self::HoldsOneOf(literals)) = self;
        literals
    }
}

/// The empty text, which every text holds.
fn nothing() -> Literals {
    [Vec::new()].into()
}

fn shortest(literals: &Literals) -> usize {
    literals.iter().map(Vec::len).min().unwrap_or(0)
}

fn skeleton_of(text: &[u8]) -> Vec<u8> {
    let mut out = Vec::new();
    skeleton(text, &mut out);
    out
}
