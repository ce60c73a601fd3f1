//! A Shoot's node, pod and service ranges.

use ipnet::IpNet;
use serde_json::Value;

use crate::Json;
use crate::status::Faults;

pub(super) fn range(shoot: &Value, network: &str) -> Option<IpNet> {
    shoot.at("spec.networking").text(network).parse().ok()
}

pub(super) fn overlap(a: IpNet, b: IpNet) -> bool {
    a.contains(&b) || b.contains(&a)
}

pub(super) fn check_syntax(shoot: &Value, faults: &mut Faults) {
    for network in ["nodes", "pods", "services"] {
        let path = format!("spec.networking.{network}");
        let text = shoot.text(&path);
        match range(shoot, network) {
            None if shoot.has(&path) => {
                faults.invalid(&path, text, &format!("invalid CIDR address: {text}"))
            }
            Some(range) if range != range.trunc() => {
                faults.invalid(&path, text, "must be valid canonical CIDR")
            }
            Some(IpNet::V6(_)) if shoot.texts("spec.networking.ipFamilies") == ["IPv4"] => {
                faults.invalid(&path, text, "must be a valid IPv4 address")
            }
            _ => {}
        }
    }
}

pub(super) fn check_disjoint(shoot: &Value, faults: &mut Faults) {
    for (one, other, blamed) in
        [("pod", "service", "services"), ("pod", "node", "pods"), ("service", "node", "services")]
    {
        if let [Some(a), Some(b)] = [one, other].map(|network| range(shoot, &format!("{network}s")))
            && overlap(a, b)
        {
            let detail = format!("shoot {one} network intersects with shoot {other} network");
            let field = format!("spec.networking.{blamed}");
            faults.invalid(&field, shoot.text(&field), &detail);
        }
    }
}
