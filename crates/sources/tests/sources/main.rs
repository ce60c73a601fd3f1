//! Objects in, a status out.

mod builder;
mod cases;
mod failures;
mod quiet;
mod shoots;
