//! The verbs that need no cluster, run as a user runs them.

mod check;
mod diagnose;
mod explain;
mod habits;
mod inputs;
mod plugin;
mod proxies;
mod render;
mod sources;
