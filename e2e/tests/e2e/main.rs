//! The end-to-end tests. They are one binary, so that they share one etcd and kube-apiserver.

mod audit_log;
mod bootstrapper;
mod cli;
mod controls;
mod deploy;
mod failover;
mod faults;
mod first_steps;
mod fleet_updates;
mod health;
mod inside;
mod keys;
mod kubeconfigs;
mod logs;
mod monitoring;
mod outages;
mod ownership;
mod providers;
mod provisioning;
mod redaction;
mod registry_cache;
mod rollouts;
mod running;
mod safety;
mod settings;
mod takeover;
