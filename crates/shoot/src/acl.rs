//! The ranges that every API server ACL admits, so that the platform keeps its own access.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

use ipnet::IpNet;
use serde::de::DeserializeOwned;
use trellis_api::Runtime;
use trellis_api::gardener::Shoot;

use crate::cloud::Cloud;
use crate::context::Context;
use crate::findings::{quote, shorten};

const OPERATORS: &str = "acl-list.json";
const CONTROL_PLANE: &str = "kcp-external-nat-ip.json";

/// The operators' ranges, then the control plane's address.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct AclRanges(pub(crate) Vec<String>);

/// What is wrong with one key of the ACL ConfigMap.
#[derive(Clone, Debug, Eq, PartialEq, thiserror::Error)]
#[error("key {key}: {problem}")]
pub struct AclError {
    key: &'static str,
    problem: String,
}

impl AclRanges {
    /// Reads the `data` of the ConfigMap that [`Config::acl_config_map`](crate::Config) names.
    pub fn parse(data: &BTreeMap<String, String>) -> Result<Self, AclError> {
        let operators: Vec<String> = read(data, OPERATORS, "a JSON list of strings")?;
        let control_plane: String = read(data, CONTROL_PLANE, "one JSON string")?;
        let ranges = operators.into_iter().map(|range| (OPERATORS, range));
        let checked = ranges.chain([(CONTROL_PLANE, control_plane)]).map(|(key, range)| {
            if range.parse::<IpNet>().is_ok() || range.parse::<IpAddr>().is_ok() {
                Ok(range)
            } else {
                Err(AclError { key, problem: format!("{} is no address or range", quote(&range)) })
            }
        });
        checked.collect::<Result<_, _>>().map(Self)
    }
}

/// Whether an update would change which ranges the Shoot's ACL admits. Never for a Shoot or a
/// Runtime without an ACL, nor while the platform's ranges cannot be read.
pub fn has_outdated_acl(runtime: &Runtime, shoot: &Shoot, cx: &Context) -> bool {
    let (own, running) = (allowed_cidrs(runtime), shoot.allowed_ranges());
    let is_managed = cx.features.api_server_acl
        && Cloud::named(runtime.provider()).is_some_and(Cloud::supports_acl);
    cx.acl.filter(|_| is_managed && !own.is_empty() && !running.is_empty()).is_some_and(
        |platform| BTreeSet::from_iter(own.iter().chain(&platform.0)) != running.iter().collect(),
    )
}

pub(crate) fn allowed_cidrs(runtime: &Runtime) -> &[String] {
    let kubernetes = runtime.spec.shoot.kubernetes.as_ref();
    let acl = kubernetes.and_then(|it| it.kube_api_server.as_ref()?.acl.as_ref());
    acl.and_then(|acl| acl.allowed_cidrs.as_deref()).unwrap_or_default()
}

fn read<T: DeserializeOwned>(
    data: &BTreeMap<String, String>,
    key: &'static str,
    shape: &str,
) -> Result<T, AclError> {
    let text = data.get(key).ok_or_else(|| AclError { key, problem: "is missing".into() })?;
    serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| AclError {
        key,
        problem: format!("must be {shape}: {}", shorten(&error.to_string(), 160)),
    })
}
