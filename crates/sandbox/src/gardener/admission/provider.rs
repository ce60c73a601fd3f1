//! What is checked of the providers' configs: little by the API server, the rest by their webhooks.

use ipnet::IpNet;
use serde_json::Value;

use super::networks::{overlap, range};
use super::review::{Pool, Review};
use crate::status::Faults;
use crate::{ApiError, Json};

const NETWORKS: &str = "spec.provider.infrastructureConfig.networks";
const ZONES: &str = "spec.provider.infrastructureConfig.networks.zones";

pub(super) fn check_api_versions(review: Review, faults: &mut Faults) {
    for pool in review.pools() {
        for path in ["providerConfig", "machine.image.providerConfig"] {
            let version = pool.new.at(path).text("apiVersion");
            if version.ends_with("/__internal") {
                let kind = format!("{version}, Kind={}", pool.new.at(path).text("kind"));
                faults.invalid(&pool.field(path), kind, "must not use apiVersion 'internal'");
            }
        }
    }
}

pub(super) fn check(review: Review) -> Result<(), ApiError> {
    let provider = review.new.text("spec.provider.type");
    let mut faults = Faults::default();
    if review.pools().next().is_some() && !review.new.has("spec.networking.nodes") {
        let detail = format!("a nodes CIDR must be provided for {provider} shoots");
        faults.required("spec.networking.nodes", &detail);
    }
    for pool in review.pools() {
        if matches!(provider, "aws" | "azure" | "gcp") {
            check_volume(&pool, &mut faults);
        }
        check_zones(review.new, &pool, &mut faults);
    }
    let networks = review.new.at(NETWORKS);
    if provider == "azure"
        && networks.is_object()
        && !networks.has("workers")
        && !networks.has("zones.0")
    {
        faults
            .forbidden(&format!("{NETWORKS}.workers"), "either workers or zones must be specified");
    }
    check_subnets(review.new, &mut faults);
    // GDCH splits its range anew when a zone is added.
    if let Some(old) = review.old.filter(|_| provider != "gdch") {
        check_layout_kept(review.new, old, &mut faults);
    }
    faults.refuse(|faults| {
        let webhook = format!("validator.admission-{provider}.extensions.gardener.cloud");
        ApiError::new(
            403,
            "Forbidden",
            format!("admission webhook {webhook:?} denied the request: {faults}"),
        )
    })
}

fn check_volume(pool: &Pool, faults: &mut Faults) {
    if !pool.new.has("volume") {
        faults.required(&pool.field("volume"), "must not be nil");
    } else if pool.new.text("volume.type").is_empty() {
        faults.required(&pool.field("volume.type"), "must not be empty");
    }
}

fn check_zones(shoot: &Value, pool: &Pool, faults: &mut Faults) {
    let (zones, field) = (pool.new.texts("zones"), pool.field("zones"));
    let zoned = shoot.at("spec.provider.type") != "azure"
        || shoot
            .at("spec.provider.infrastructureConfig.zoned")
            .as_bool()
            .unwrap_or(!zones.is_empty());
    if zoned && zones.is_empty() {
        faults.required(&field, "at least one zone must be configured");
    } else if !zoned && !zones.is_empty() {
        faults.required(&field, "zones must not be specified for non zoned clusters");
    }
    if pool.old.is_some_and(|old| !zones.starts_with(&old.texts("zones"))) {
        faults.invalid(&field, zones.clone(), "field is immutable");
    }

    // Azure's zones are numbers here, and strings in a pool.
    let with_subnet =
        shoot.items(ZONES).iter().map(|zone| zone["name"].to_string().replace('"', ""));
    let with_subnet: Vec<_> = with_subnet.collect();
    for (index, zone) in zones.iter().enumerate() {
        if !with_subnet.is_empty() && !with_subnet.iter().any(|name| name == zone) {
            let detail = format!("supported values [{}]", with_subnet.join(" "));
            faults.invalid(&format!("{field}[{index}]"), *zone, &detail);
        }
    }
}

struct Subnet {
    path: String,
    range: IpNet,
    holds_nodes: bool,
}

fn subnets(shoot: &Value) -> Vec<Subnet> {
    let zones = shoot.items(ZONES).iter().enumerate();
    let owners = zones.map(|(index, zone)| (format!("{ZONES}[{index}]"), zone));
    let owners = owners.chain([(NETWORKS.to_owned(), shoot.at(NETWORKS))]);
    let found = owners.flat_map(|(path, owner)| {
        ["workers", "public", "internal", "cidr", "CIDR"].map(|key| {
            let holds_nodes = !matches!(key, "public" | "internal");
            Some(Subnet {
                path: format!("{path}.{key}"),
                range: owner.text(key).parse().ok()?,
                holds_nodes,
            })
        })
    });
    found.flatten().collect()
}

fn check_subnets(shoot: &Value, faults: &mut Faults) {
    let cloud = ["vpc", "vnet"].map(|key| format!("{NETWORKS}.{key}.cidr"));
    let cloud =
        cloud.into_iter().find_map(|path| Some((shoot.text(&path).parse::<IpNet>().ok()?, path)));
    let nodes = range(shoot, "nodes").map(|nodes| (nodes, "spec.networking.nodes".to_owned()));
    let subnets = subnets(shoot);
    for (index, Subnet { path, range, holds_nodes }) in subnets.iter().enumerate() {
        let bounds = cloud.iter().chain(nodes.iter().filter(|_| *holds_nodes));
        for (bound, bound_path) in bounds.filter(|(bound, _)| !bound.contains(range)) {
            faults.invalid(
                path,
                range.to_string(),
                &format!("must be a subset of {bound_path:?} (\"{bound}\")"),
            );
        }
        for other in subnets[..index].iter().filter(|other| overlap(other.range, *range)) {
            let detail = format!("must not overlap with {:?} (\"{}\")", other.path, other.range);
            faults.invalid(path, range.to_string(), &detail);
        }
    }
}

fn check_layout_kept(new: &Value, old: &Value, faults: &mut Faults) {
    if new.items(ZONES).len() < old.items(ZONES).len() {
        return faults.forbidden(ZONES, "removing zones is not allowed");
    }
    for (index, (zone, stored)) in new.items(ZONES).iter().zip(old.items(ZONES)).enumerate() {
        for key in ["name", "workers", "public", "internal", "cidr"] {
            faults.immutable(&format!("{ZONES}[{index}].{key}"), &zone[key], &stored[key]);
        }
    }
    for path in ["vpc.id", "vpc.cidr"].map(|key| format!("{NETWORKS}.{key}")) {
        if old.has(&path) {
            faults.immutable(&path, new.at(&path), old.at(&path));
        }
    }
}
