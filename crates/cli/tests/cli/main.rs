//! The plugin without a cluster, run as a user runs it.

mod check;
mod ci;
mod diagnose;
mod explain;
mod fleet;
mod habits;
mod history;
mod import;
mod inputs;
mod markdown;
mod new;
mod plugin;
mod proxies;
mod render;
mod report;
mod rollout;
mod server;
mod sources;
mod usage;
