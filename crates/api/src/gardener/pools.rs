//! What Trellis follows of a Shoot's worker pools.

use serde::{Deserialize, Serialize};

/// A worker pool and the number of nodes that it must have.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Pool {
    pub name: String,
    pub minimum: i32,
}

/// What a pool's nodes run.
#[derive(Clone, Debug, PartialEq)]
pub struct PoolVersions {
    kubernetes: Option<Versioned>,
    machine: Option<Machine>,
}

impl PoolVersions {
    /// `None` if the pool follows the control plane's version.
    pub fn kubernetes(&self) -> Option<&str> {
        self.kubernetes.as_ref()?.version.as_deref()
    }

    /// The machine image's name and version.
    pub fn image(&self) -> Option<(&str, &str)> {
        let image = self.machine.as_ref()?.image.as_ref()?;
        Some((image.name.as_deref()?, image.version.as_deref()?))
    }
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(super) struct Versioned {
    pub(super) version: Option<String>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
struct Machine {
    image: Option<Image>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
struct Image {
    name: Option<String>,
    version: Option<String>,
}

/// Two lists of the same length, because [`Pool`] can be built by literal and so cannot grow.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(from = "Workers", into = "Workers")]
pub(super) struct Provider {
    pub(super) pools: Vec<Pool>,
    pub(super) versions: Vec<PoolVersions>,
}

#[derive(Deserialize, Serialize)]
struct Workers {
    #[serde(default)]
    workers: Vec<Worker>,
}

#[derive(Deserialize, Serialize)]
struct Worker {
    #[serde(default)]
    name: String,
    #[serde(default)]
    minimum: i32,
    #[serde(skip_serializing_if = "Option::is_none")]
    kubernetes: Option<Versioned>,
    #[serde(skip_serializing_if = "Option::is_none")]
    machine: Option<Machine>,
}

impl From<Workers> for Provider {
    fn from(Workers { workers }: Workers) -> Self {
        let split = |Worker { name, minimum, kubernetes, machine }| {
            (Pool { name, minimum }, PoolVersions { kubernetes, machine })
        };
        let (pools, versions) = workers.into_iter().map(split).unzip();
        Self { pools, versions }
    }
}

impl From<Provider> for Workers {
    fn from(Provider { pools, versions }: Provider) -> Self {
        let join = |(Pool { name, minimum }, PoolVersions { kubernetes, machine })| Worker {
            name,
            minimum,
            kubernetes,
            machine,
        };
        Self { workers: pools.into_iter().zip(versions).map(join).collect() }
    }
}
