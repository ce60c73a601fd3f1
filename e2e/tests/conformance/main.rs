//! Trellis against Gardener's own API server, with exactly the rights in `config/rbac`, and against
//! Cluster API's own managers.
//!
//! The tests of Gardener share one etcd, kube-apiserver and gardener-apiserver.

mod cluster_api;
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
