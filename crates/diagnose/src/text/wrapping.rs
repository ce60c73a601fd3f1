//! Puts together the lines that a terminal broke at its margin.

const NARROWEST_TERMINAL: usize = 20;

/// A text that may have been wrapped.
pub(crate) struct Wrapped {
    /// The text as it was, if so.
    pub(crate) glued: String,
    /// Whether most lines end at the margin, as folding at spaces hardly ever has them do.
    pub(crate) is_evident: bool,
}

impl Wrapped {
    /// `None` unless a line that another follows is as wide as any. A terminal has one margin.
    pub(crate) fn of(text: &str) -> Option<Self> {
        // Copying from a terminal may pad lines with spaces or strip theirs, so trailing ones prove
        // nothing. A line one short of the margin lost the space that it ended with.
        let width = |line: &str| line.trim_end().chars().count();
        let margin = text.contains('\n').then(|| text.lines().map(width).max())??;
        let mut glued = String::with_capacity(text.len());
        let (mut joins, mut breaks) = (0, 0);
        let mut lines = text.lines().peekable();
        while let Some(line) = lines.next() {
            glued.push_str(line.trim_end());
            match lines.peek() {
                Some(next) if width(line) == margin && width(next) > 0 => joins += 1,
                Some(_) => {
                    glued.push('\n');
                    breaks += usize::from(width(line) + 1 != margin);
                }
                None => {}
            }
        }
        (joins > 0 && margin >= NARROWEST_TERMINAL)
            .then_some(Self { glued, is_evident: joins >= 2 && joins > breaks })
    }
}
