//! Weighs what was seen in all the inputs: what is over, what follows from what, and what leads.

mod history;
mod order;

pub(crate) use order::{Verdict, weigh};
