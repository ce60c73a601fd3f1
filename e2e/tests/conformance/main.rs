//! Trellis against Gardener's own API server, with exactly the rights in `config/rbac`.
//!
//! The tests share one etcd, kube-apiserver and gardener-apiserver.

mod differential;
mod features;
mod import;
mod life_cycle;
mod logs;
mod plain_shoots;
mod registry_cache;
mod rollout;
mod support;
mod up;
mod updates;
