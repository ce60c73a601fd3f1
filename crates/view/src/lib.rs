//! What a reader is shown of Runtimes, as data: the fleet's summary and one Runtime's explanation.
//!
//! It has no client, clock or terminal, so any front end can print or serialize these views. This
//! crate is internal to Trellis; only the JSON of the plugin is a stable interface.

mod escape;
mod explanation;
pub mod fleet;
pub mod status;
mod suggest;

pub use escape::{escape, is_unsafe, quote};
pub use explanation::{EventView, Explanation, StepView};
pub use suggest::Suggest;
