//! Everything that the plugin prints goes through here.

mod console;
mod diagnosis;
mod page;
mod text;

pub(crate) use console::{Console, Format};
pub(crate) use diagnosis::responsibility;
pub(crate) use page::Page;
pub(crate) use text::{Ink, Mark, age, count, some_of};
pub(crate) use trellis_view::{escape, quote};
