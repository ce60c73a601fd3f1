//! The few things in which the model's Runtimes differ.

use serde_json::json;
use trellis_api::RuntimeSpec;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Order {
    pub(crate) shoot: &'static str,
    /// The pool's maximum. No size is used twice, so it tells which spec a Shoot has.
    pub(crate) size: i64,
    pub(crate) machine: Machine,
    /// Whether it has a fault that Trellis's own checks find.
    pub(crate) broken: bool,
    /// Whether it was given to the second operator.
    pub(super) is_neighbours: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Machine {
    Small,
    Large,
    /// Only Gardener knows that it is not on offer.
    Unheard,
}

impl Machine {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Small => "m6i.large",
            Self::Large => "m6i.xlarge",
            Self::Unheard => "m0.imaginary",
        }
    }
}

impl Order {
    pub(super) fn new(shoot: &'static str, size: i64) -> Self {
        Self { shoot, size, machine: Machine::Small, broken: false, is_neighbours: false }
    }

    pub(super) fn spec(self) -> RuntimeSpec {
        let pool = json!({
            "machine": {"type": self.machine.name()},
            "volume": {"size": if self.broken { "50" } else { "50Gi" }},
            "minimum": 1,
            "maximum": self.size,
            "zones": ["eu-central-1a"],
        });
        let issuer = json!({"issuerURL": "https://login.example.com", "clientID": "operators",
            "usernameClaim": "sub", "usernamePrefix": ""});
        let spec = json!({"shoot": {
            "name": self.shoot,
            "region": "eu-central-1",
            "secretBindingName": "aws-account",
            "kubernetes": {"kubeAPIServer": {"oidcConfig": issuer}},
            "provider": {"type": "aws", "workers": [pool]},
        }});
        serde_json::from_value(spec).unwrap()
    }
}
