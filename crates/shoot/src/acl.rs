//! The ranges that every API server ACL admits, so that the platform keeps its own access.

use std::collections::BTreeMap;
use std::net::IpAddr;

use ipnet::IpNet;
use serde::de::DeserializeOwned;
use trellis_api::Runtime;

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
