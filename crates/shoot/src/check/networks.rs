//! The address ranges.

use std::collections::BTreeSet;
use std::net::{IpAddr, Ipv4Addr};

use ipnet::{IpNet, Ipv4Net};
use serde_json::Value;
use trellis_api::Cause;

use super::syntax;
use crate::cloud::Cloud;
use crate::extension::ACL;
use crate::findings::{Findings, fault, immutable, invalid, quote, suggest};
use crate::input::RenderInput;
use crate::json::Json;
use crate::render::{DEFAULT_NETWORKS, overlap};

/// Gardener's tunnel between seed and cluster uses 240.0.0.0 to 244.255.255.255.
const RESERVED: [Ipv4Net; 2] = [
    Ipv4Net::new_assert(Ipv4Addr::new(240, 0, 0, 0), 6),
    Ipv4Net::new_assert(Ipv4Addr::new(244, 0, 0, 0), 8),
];

struct Range {
    key: &'static str,
    net: Ipv4Net,
    origin: Origin,
}

/// Of two ranges that overlap, the one that comes later here is the likelier mistake.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Origin {
    Live,
    Default,
    /// The Runtime spells the default out, as the samples do.
    StatedDefault,
    Chosen,
}

fn field(key: &str) -> String {
    format!("spec.shoot.networking.{key}")
}

pub(super) fn check(input: &RenderInput, shoot: &Value, findings: &mut Findings) {
    let networks = input.networks().into_iter().zip(DEFAULT_NETWORKS);
    let ranges: Vec<_> = (networks.filter(|((key, _), _)| *key != "type"))
        .filter_map(|((key, wanted), default)| range(input, shoot, key, wanted, default, findings))
        .collect();
    for (index, later) in ranges.iter().enumerate() {
        for earlier in ranges[..index].iter().filter(|earlier| overlap(earlier.net, later.net)) {
            let (this, other) =
                if later.origin >= earlier.origin { (later, earlier) } else { (earlier, later) };
            if this.origin >= Origin::StatedDefault {
                let default = if other.origin == Origin::Default { "default " } else { "" };
                let summary = format!(
                    "The {}' range {} overlaps the {}' {default}range {}.",
                    this.key, this.net, other.key, other.net
                );
                let remedy = "Give nodes, pods and services ranges that lie apart.";
                let fault = fault(Cause::NetworkConflict, "ranges-overlap", summary);
                findings.refuse(fault.at(field(this.key)).with_remedy(remedy));
            }
        }
    }
    plugin(input, shoot, findings);
    acl(input, shoot, findings);
}

/// Only the landscape knows its plugins, but it makes a label of the name.
fn plugin(input: &RenderInput, shoot: &Value, findings: &mut Findings) {
    const USUAL: [&str; 2] = ["calico", "cilium"];
    let Some(name) = shoot.text("spec.networking.type").filter(|_| input.creating) else { return };
    let is_miswritten =
        USUAL.iter().any(|usual| *usual != name && usual.eq_ignore_ascii_case(name));
    if is_miswritten || !syntax::is_label_value(name) {
        let summary = format!("{} is not the name of a network plugin.", quote(name));
        let fault = invalid("network-type-syntax", summary).with_remedy(suggest(name, &USUAL));
        findings.refuse(fault.at(field("type")));
    }
}

/// Checks one range by itself, and gives it if it is sound.
fn range(
    input: &RenderInput,
    shoot: &Value,
    key: &'static str,
    wanted: Option<&str>,
    default: &str,
    findings: &mut Findings,
) -> Option<Range> {
    let (text, live) =
        (shoot.at("spec.networking").text(key)?, input.live.at("spec.networking").text(key));
    let net = text.parse::<Ipv4Net>().ok();
    if wanted.is_none() || live == Some(text) {
        let origin = if live.is_some() { Origin::Live } else { Origin::Default };
        return Some(Range { key, net: net?, origin });
    }
    let may_grow = key == "nodes" && matches!(input.cloud, Some(Cloud::Azure | Cloud::Gcp));
    let grows = |before: &str| {
        net.zip(before.parse::<Ipv4Net>().ok()).is_some_and(|(net, before)| net.contains(&before))
    };
    let fault = match (net, live) {
        (_, Some(before)) if !(may_grow && grows(before)) => {
            immutable(&format!("{key}' range"), before)
        }
        (None, _) => {
            let remedy = match text.parse::<Ipv4Addr>() {
                Ok(address) => format!("Add a prefix length, as in \"{address}/16\"."),
                Err(_) => r#"Write it like "10.250.0.0/16"."#.to_owned(),
            };
            invalid("range-syntax", format!("{} is not an IPv4 range.", quote(text)))
                .with_remedy(remedy)
        }
        (Some(net), _) if net != net.trunc() => invalid(
            "range-host-bits",
            format!("The range {net} does not start at its first address."),
        )
        .with_remedy(format!("Set it to \"{}\".", net.trunc())),
        (Some(net), _) if RESERVED.iter().any(|reserved| overlap(*reserved, net)) => fault(
            Cause::NetworkConflict,
            "range-reserved",
            format!("The range {net} has addresses that Gardener reserves."),
        )
        .with_remedy("Stay outside 240.0.0.0 to 244.255.255.255."),
        (Some(net), _) => {
            let origin = if text == default { Origin::StatedDefault } else { Origin::Chosen };
            return Some(Range { key, net, origin });
        }
    };
    findings.refuse(fault.at(field(key)));
    None
}

fn acl(input: &RenderInput, shoot: &Value, findings: &mut Findings) {
    let [applied, running] = [shoot, input.live].map(|shoot| {
        let acl = shoot.entry("spec.extensions", "type", ACL).unwrap_or(&Value::Null);
        BTreeSet::from_iter(acl.texts("providerConfig.rule.cidrs"))
    });
    for (index, range) in input.allowed_cidrs().iter().enumerate() {
        // A new cluster's list is judged without the operator's flag too: `check` may not know it.
        let is_new = (input.creating && input.cloud.is_some_and(Cloud::supports_acl))
            || (applied.contains(&**range) && !running.contains(&**range));
        if is_new && range.parse::<IpNet>().is_err() {
            let remedy = match range.parse::<IpAddr>() {
                Ok(address) => format!("Set it to \"{}\".", IpNet::from(address)),
                Err(_) => r#"Write it like "203.0.113.0/24"."#.to_owned(),
            };
            findings.refuse(
                invalid("range-syntax", format!("{} is not an address range.", quote(range)))
                    .at(format!("spec.shoot.kubernetes.kubeAPIServer.acl.allowedCIDRs[{index}]"))
                    .with_remedy(remedy),
            );
        }
    }
}
