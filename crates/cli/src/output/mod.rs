//! Everything that the plugin prints goes through here.

mod console;
mod diagnosis;
mod incident;
mod markdown;
mod page;
mod text;
mod workflow;

pub(crate) use console::{Console, Format};
pub(crate) use diagnosis::responsibility;
pub(crate) use incident::lasted;
pub(crate) use markdown::{Markdown, inline};
pub(crate) use page::Page;
pub(crate) use text::{Colour, Mark, age, count, expires, some_of};
pub(crate) use trellis_view::{escape, quote};
pub(crate) use workflow::workflow_command;
