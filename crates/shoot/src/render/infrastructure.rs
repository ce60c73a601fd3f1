//! The provider's infrastructure and control plane configs.
//!
//! A live config is never built afresh. A new zone is appended in the first free place, so no
//! subnet moves, and one whose pool is gone keeps its place.

use ipnet::Ipv4Net;
use serde_json::{Value, json};
use trellis_api::{Cause, Diagnosis};

use super::subnets::Layout;
use crate::cloud::Cloud;
use crate::findings::{Findings, fault, invalid, quote};
use crate::input::RenderInput;
use crate::json::{Json, fields, is_void};
use crate::paths::WORKERS;

const INFRASTRUCTURE: &str = "spec.provider.infrastructureConfig";
const CONTROL_PLANE: &str = "spec.provider.controlPlaneConfig";
const NODES: &str = "spec.networking.nodes";
const ZONES: &str = "networks.zones";

pub(super) fn write(input: &RenderInput, shoot: &mut Value, findings: &mut Findings) {
    let switched = !input.creating && input.changed(shoot, "spec.provider.type").is_some();
    let Some(cloud) = input.cloud.filter(|_| !switched) else { return };
    let Some(nodes) = shoot.text(NODES).and_then(|nodes| nodes.parse::<Ipv4Net>().ok()) else {
        return;
    };
    let zones = zones_of(shoot);
    let dual_stack = shoot.texts("spec.networking.ipFamilies").contains(&"IPv6");

    let mut config = shoot.at(INFRASTRUCTURE).clone();
    let fresh = is_void(&config);
    if fresh && !input.enforces_config {
        return;
    } else if fresh {
        config = infrastructure(input, cloud, nodes, !zones.is_empty(), dual_stack);
        let control_plane = control_plane(input, cloud, zones.first(), dual_stack);
        shoot.fill(CONTROL_PLANE, Some(control_plane));
        warn_of_missing_names(input, cloud, findings);
    } else if let Some(before) =
        input.live.text(NODES).filter(|_| input.changed(shoot, NODES).is_some())
    {
        widen(&mut config, before, nodes);
    }

    // Older Azure clusters have one subnet for all their zones.
    let by_zone = fresh || cloud != Cloud::Azure || !config.list(ZONES).is_empty();
    let running = if fresh { Vec::new() } else { zones_of(input.live) };
    let laid_out = |zone: &&String| config.list(ZONES).iter().any(|entry| names(entry, zone));
    let missing: Vec<_> =
        zones.iter().filter(|zone| !laid_out(zone) && !running.contains(zone)).collect();
    let layout = Layout::of(cloud, config.list(ZONES).len() + missing.len()).filter(|_| by_zone);
    if let Some(layout) = layout
        && let Err(fault) =
            missing.iter().try_for_each(|zone| add_zone(input, layout, nodes, zone, &mut config))
    {
        findings.refuse(*fault);
    }
    shoot.set(INFRASTRUCTURE, config);
    if cloud == Cloud::Gcp {
        keep_control_plane_zone(input, &zones, findings);
    }
}

/// GCP's control plane zone cannot change, and must be one of some pool's.
fn keep_control_plane_zone(input: &RenderInput, zones: &[String], findings: &mut Findings) {
    let Some(zone) = input.live.at(CONTROL_PLANE).text("zone") else { return };
    let has_it = |zones: &[String]| zones.iter().any(|other| other == zone);
    if has_it(&zones_of(input.live)) && !has_it(zones) {
        let summary = format!("No pool is left in {}, the control plane's zone.", quote(zone));
        findings.refuse(
            invalid("control-plane-zone-unused", summary)
                .at("spec.shoot.provider.workers")
                .with_remedy("Add that zone to one of the pools."),
        );
    }
}

/// The zones that the pools use, each once, as the Shoot first names them.
fn zones_of(shoot: &Value) -> Vec<String> {
    let mut zones: Vec<String> = Vec::new();
    for zone in shoot.list(WORKERS).iter().flat_map(|pool| pool.texts("zones")) {
        if !zones.iter().any(|known| known == zone) {
            zones.push(zone.to_owned());
        }
    }
    zones
}

/// Whether an entry of `networks.zones` is that of `zone`. Azure names its zones by number.
fn names(entry: &Value, zone: &str) -> bool {
    entry["name"] == zone || zone.parse::<u64>().is_ok_and(|number| entry["name"] == number)
}

fn infrastructure(
    input: &RenderInput,
    cloud: Cloud,
    nodes: Ipv4Net,
    zoned: bool,
    dual_stack: bool,
) -> Value {
    let nodes = nodes.to_string();
    let mut config = match cloud {
        Cloud::Aws | Cloud::Alicloud => json!({"networks": {"vpc": {"cidr": nodes}}}),
        Cloud::Azure => json!({"zoned": zoned, "networks": {"vnet": {"cidr": nodes}}}),
        Cloud::Gcp => json!({"networks": {"worker": nodes, "workers": nodes}}),
        Cloud::OpenStack => json!({"networks": {"workers": nodes}}),
        Cloud::Gdch => json!({"enableEgress": true, "networks": {"nodeCIDR": nodes}}),
    };
    match cloud {
        Cloud::Azure if !zoned => config.set("networks.workers", nodes),
        Cloud::Aws if dual_stack => config.set("dualStack.enabled", true),
        Cloud::OpenStack => {
            config.fill("floatingPoolName", input.config.openstack.floating_pool.as_deref())
        }
        Cloud::Gdch => {
            let parent = input.config.gdch_parent.as_ref().map(|parent| json!(parent));
            config.fill("networks.parentReference", parent);
        }
        _ => {}
    }
    config.overlay(json!({"apiVersion": cloud.api_version(), "kind": "InfrastructureConfig"}));
    config
}

fn control_plane(
    input: &RenderInput,
    cloud: Cloud,
    first_zone: Option<&String>,
    dual_stack: bool,
) -> Value {
    let mut config = json!({"apiVersion": cloud.api_version(), "kind": "ControlPlaneConfig"});
    match cloud {
        Cloud::Aws if dual_stack => config.set("loadBalancerController.enabled", true),
        Cloud::Gcp => config.fill("zone", first_zone.cloned()),
        Cloud::OpenStack => {
            config.fill("loadBalancerProvider", input.config.openstack.load_balancer.as_deref())
        }
        _ => {}
    }
    config
}

fn warn_of_missing_names(input: &RenderInput, cloud: Cloud, findings: &mut Findings) {
    let names = &input.config.openstack;
    if cloud == Cloud::OpenStack && (names.floating_pool.is_none() || names.load_balancer.is_none())
    {
        findings.warn(
            "spec.shoot.provider.type",
            "OpenStack needs floatingPoolName and loadBalancerProvider under converter.provider.openstack \
             in the operator's configuration.",
        );
    }
}

/// Follows a nodes' range that has grown, where the config repeats it.
fn widen(config: &mut Value, before: &str, nodes: Ipv4Net) {
    let paths: &[&str] = if config["networks"]["vnet"].is_null() {
        &["networks.worker", "networks.workers"]
    } else {
        &["networks.vnet.cidr"]
    };
    for path in paths {
        if config.at(path) == before {
            config.set(path, nodes.to_string());
        }
    }
}

fn add_zone(
    input: &RenderInput,
    layout: Layout,
    nodes: Ipv4Net,
    zone: &str,
    config: &mut Value,
) -> Result<(), Box<Diagnosis>> {
    let refuse = |fault: Diagnosis| Err(Box::new(fault.at(field_of(input, zone))));
    let (provider, prefixes) = (input.runtime.provider(), layout.prefixes());
    if !prefixes.contains(&nodes.prefix_len()) {
        let summary = format!(
            "On {provider}, the nodes' range {nodes} cannot be cut into subnets for zones."
        );
        let fault = invalid("nodes-range-size", summary);
        if !input.creating {
            return refuse(fault.with_remedy("Use the zones that the cluster has."));
        }
        let remedy = format!("Use a range from /{} to /{}.", prefixes.start(), prefixes.end());
        return Err(Box::new(fault.at("spec.shoot.networking.nodes").with_remedy(remedy)));
    }
    let most = layout.most_zones();
    if config.list(ZONES).len() >= most {
        let summary = format!(
            "A cluster on {provider} has at most {most} zones, and {} is one more.",
            quote(zone)
        );
        return refuse(
            invalid("too-many-zones", summary)
                .with_remedy("Use zones that the cluster has already."),
        );
    }

    let values = config.list(ZONES).iter().flat_map(fields);
    let taken: Vec<_> = values.filter_map(|(_, value)| value.as_str()?.parse().ok()).collect();
    let Some(subnets) = layout.first_free(nodes, &taken) else {
        let summary =
            format!("The cluster's subnets leave no room in {nodes} for zone {}.", quote(zone));
        let remedy =
            "Subnets in use are never resized: keep to the present zones, or create a new cluster.";
        return refuse(
            fault(Cause::NetworkConflict, "no-room-for-zone", summary).with_remedy(remedy),
        );
    };
    if input.cloud == Some(Cloud::Aws) && subnets.iter().any(|(_, net)| net.prefix_len() > 28) {
        let summary = format!(
            "In {nodes}, zone {} would get subnets below /28, which AWS refuses.",
            quote(zone)
        );
        let remedy =
            "Keep to three zones. More need a nodes' range of /22 or wider from the start.";
        return refuse(
            fault(Cause::NetworkConflict, "subnet-too-small", summary).with_remedy(remedy),
        );
    }
    let mut entry = match (input.cloud, zone.parse::<u8>()) {
        (Some(Cloud::Azure), Ok(number)) => {
            json!({"name": number, "natGateway": {"enabled": true, "idleConnectionTimeoutMinutes": 4}})
        }
        _ => json!({"name": zone}),
    };
    for (key, subnet) in subnets {
        entry.set(key, subnet.to_string());
    }
    config.list_mut(ZONES).push(entry);
    Ok(())
}

/// Where the Runtime first names `zone`.
fn field_of(input: &RenderInput, zone: &str) -> String {
    let named = input.pools.iter().find_map(|pool| {
        let index = pool.zones().iter().position(|name| name == zone)?;
        Some(pool.field(&format!("zones[{index}]")))
    });
    named.unwrap_or_else(|| "spec.shoot.provider.workers".into())
}
