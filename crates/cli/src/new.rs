//! `new`: a valid manifest from a few flags.

use std::collections::BTreeSet;

use anyhow::{Context, bail};
use clap::builder::NonEmptyStringValueParser as NonEmpty;
use kube::Resource;
use serde_json::{Value, json};
use trellis_api::{Cause, Diagnosis, Owner, Runtime};

use crate::cluster::{Connection, GardenFlags};
use crate::manifest::{self, Manifest};
use crate::options::Offer;
use crate::output::{Console, Format, Page, escape, some_of};
use crate::planner::{Planner, Settings};
use crate::verdict::Verdict;

/// A part of the path of each field, and the flag that sets it.
const FLAGS: [(&str, &str); 15] = [
    ("metadata.name", "NAME"),
    ("spec.shoot.name", "--shoot-name"),
    ("provider.type", "--provider"),
    ("shoot.region", "--region"),
    ("shoot.secretBindingName", "--binding"),
    ("shoot.purpose", "--purpose"),
    ("kubernetes.version", "--kubernetes-version"),
    ("machine.type", "--machine-type"),
    ("machine.image", "--image, --image-version"),
    ("volume.type", "--volume-type"),
    ("volume.size", "--volume-size"),
    (".zones", "--zones"),
    (".minimum", "--min"),
    (".maximum", "--max"),
    ("security.administrators", "--admin"),
];

/// Print a valid manifest for a new cluster
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kubectl trellis new shop --provider aws --region eu-central-1 \\
      --gardener-kubeconfig garden.yaml > shop.yaml
  kubectl trellis new shop --provider gcp --region europe-west3 \\
      --binding gcp-account --machine-type n2-standard-4 --zones europe-west3-a")]
pub(crate) struct Args {
    /// The Runtime's name
    name: String,
    /// The cloud, such as aws
    #[arg(long, value_name = "NAME")]
    provider: String,
    /// The cloud's region
    #[arg(long, value_name = "NAME")]
    region: String,
    /// The binding of the cloud account [default: the project's only one]
    #[arg(long, value_name = "NAME")]
    binding: Option<String>,
    /// The nodes' machine type [default: the smallest amd64 type with 2 CPUs and 8Gi]
    #[arg(long, value_name = "NAME")]
    machine_type: Option<String>,
    /// The nodes' zones [default: the region's first, or three for production]
    #[arg(long, alias = "zone", value_name = "ZONE,…", value_delimiter = ',')]
    zones: Vec<String>,
    /// The fewest nodes [default: one in each zone]
    #[arg(long, value_name = "N")]
    min: Option<u16>,
    /// The most nodes [default: three in each zone]
    #[arg(long, value_name = "N")]
    max: Option<u16>,
    /// evaluation, testing, development or production
    #[arg(long, value_name = "NAME", value_parser = NonEmpty::new())]
    purpose: Option<String>,
    /// Such as 1.33 [default: the operator's choice]
    #[arg(long, value_name = "VERSION", value_parser = NonEmpty::new())]
    kubernetes_version: Option<String>,
    /// The nodes' operating system [default: the operator's choice]
    #[arg(long, value_name = "NAME", value_parser = NonEmpty::new())]
    image: Option<String>,
    /// A version of that image
    #[arg(long, value_name = "VERSION", value_parser = NonEmpty::new())]
    image_version: Option<String>,
    /// The type of each node's disk
    #[arg(long, value_name = "NAME", value_parser = NonEmpty::new())]
    volume_type: Option<String>,
    /// The size of each node's disk [default: 50Gi]
    #[arg(long, value_name = "SIZE", value_parser = NonEmpty::new())]
    volume_size: Option<String>,
    /// A user to bind to cluster-admin; repeatable
    #[arg(long, value_name = "USER", value_parser = NonEmpty::new())]
    admin: Vec<String>,
    /// The Shoot's name [default: the Runtime's]
    #[arg(long, value_name = "NAME", value_parser = NonEmpty::new())]
    shoot_name: Option<String>,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    garden: GardenFlags,
}

pub(crate) async fn run(
    args: &Args,
    connection: &Connection,
    console: &Console,
) -> anyhow::Result<Verdict> {
    let mut planner = Planner::new(&args.settings, args.garden.project.as_deref())?;
    let mut bindings = None;
    if args.garden.gardener_kubeconfig.is_some() {
        let garden = planner.connect(&args.garden, connection, "new", console).await?;
        let listed = garden.bindings(&args.provider).await;
        bindings = listed.map_err(|error| console.warn(&format!("{error:#}"))).ok();
    }
    let profile = planner.profile_of_provider(&args.provider);
    let offer = profile.map(|profile| Offer::of(profile, Some(&args.region), planner.now));

    let binding = choose_binding(args, bindings.as_ref())?;
    let manifest = manifest(args, &connection.namespace()?, binding, offer.as_ref());
    let manifests = Manifest::among(manifest::parse(&manifest.to_string())?)?;
    let manifest = manifests.first().context("the flags make no Runtime")?;

    let plan = planner.create(&manifest.runtime, profile);
    let (warnings, mut faults) = match plan {
        Ok(plan) => (plan.warnings, Vec::new()),
        Err(faults) => (Vec::new(), faults),
    };
    faults.extend(bindings.as_ref().and_then(|known| unknown_binding(args, binding, known)));
    let mut faults: Vec<_> = manifest.faults(faults).into_iter().map(|it| it.diagnosis).collect();
    // Without a place there are no defaults, and their lack is no fault of its own.
    if faults.iter().any(|fault| matches!(flag_of(fault), Some("--provider" | "--region"))) {
        faults.retain(|fault| !matches!(flag_of(fault), Some("--machine-type" | "--zones")));
    }
    if !faults.is_empty() {
        match console.format() {
            Some(Format::Json) => console.data(&json!({"diagnoses": faults}), Format::Json)?,
            _ => console.stderr(|page| faults.iter().for_each(|fault| write_fault(page, fault))),
        }
        return Ok(Verdict::Problem);
    }

    warnings.iter().for_each(|warning| console.warn(warning));
    if profile.is_none() {
        console.warn(
            "Region, zones, types and versions are not checked without the provider's cloud \
             profile: give --gardener-kubeconfig or --cloud-profile.",
        );
    }
    console.data(&manifest.runtime, console.format().unwrap_or(Format::Yaml))?;
    Ok(Verdict::Fine)
}

fn choose_binding<'a>(
    args: &'a Args,
    known: Option<&'a BTreeSet<String>>,
) -> anyhow::Result<&'a str> {
    if let Some(binding) = &args.binding {
        return Ok(binding);
    }
    let known = known.context("give --binding NAME, or a --gardener-kubeconfig to look it up")?;
    match (known.first(), known.len()) {
        (None, _) => bail!("the project has no binding for the provider {:?}", args.provider),
        (Some(only), 1) => Ok(only),
        _ => bail!("give --binding with one of {}", some_of(&Vec::from_iter(known.clone()), 10)),
    }
}

fn unknown_binding(args: &Args, binding: &str, known: &BTreeSet<String>) -> Option<Diagnosis> {
    let remedy = match known.is_empty() {
        true => "Create one in the Gardener project.".to_owned(),
        false => format!("Use one of {}.", some_of(&Vec::from_iter(known.clone()), 10)),
    };
    (!known.contains(binding)).then(|| {
        let summary = format!("The project has no binding {binding:?} for {}.", args.provider);
        Diagnosis::new(Cause::CredentialsMissing, "new-binding-unknown", summary)
            .needs_action_by(Owner::User)
            .at("spec.shoot.secretBindingName")
            .with_remedy(remedy)
    })
}

/// What is `null` here is left out. What is wrong or missing is for the checks to find.
fn manifest(args: &Args, namespace: &str, binding: &str, offer: Option<&Offer>) -> Value {
    let machine = args.machine_type.as_deref().or_else(|| smallest_machine(args, offer?));
    let mut zones: Vec<_> = args.zones.iter().map(String::as_str).collect();
    if let Some(offer) = offer.filter(|_| zones.is_empty()) {
        let machine = offer.machine_types.iter().find(|it| Some(it.name) == machine);
        let offered = offer.regions.iter().flat_map(|region| &region.zones).copied();
        let offered =
            offered.filter(|zone| machine.is_none_or(|it| !it.unavailable_in.contains(zone)));
        let wanted = if args.purpose.as_deref() == Some("production") { 3 } else { 1 };
        zones.extend(offered.take(wanted));
    }
    let spread = u16::try_from(zones.len().max(1)).unwrap_or(u16::MAX);
    let minimum = args.min.unwrap_or(spread.min(args.max.unwrap_or(u16::MAX)));
    let maximum = args.max.unwrap_or(minimum.max(spread.saturating_mul(3)));

    // Trellis has a default volume type for the other providers, or they need none.
    let first_volume =
        offer.filter(|_| ["alicloud", "gdch"].contains(&&*args.provider)).and_then(|offer| {
            let is_everywhere = |lacking: &[&str]| !zones.iter().any(|zone| lacking.contains(zone));
            offer.volume_types.iter().find(|it| is_everywhere(&it.unavailable_in)).map(|it| it.name)
        });
    let volume_type = args.volume_type.as_deref().or(first_volume);
    json!({
        "apiVersion": Runtime::api_version(&()),
        "kind": Runtime::kind(&()),
        "metadata": {"name": args.name, "namespace": namespace},
        "spec": {
            "shoot": {
                "name": args.shoot_name,
                "region": args.region,
                "secretBindingName": binding,
                "purpose": args.purpose,
                "kubernetes": unless_empty(json!({"version": args.kubernetes_version})),
                "provider": {"type": args.provider, "workers": [{
                    "name": "cpu-worker-0",
                    "machine": {
                        "type": machine.unwrap_or_default(),
                        "image": unless_empty(json!({"name": args.image, "version": args.image_version})),
                    },
                    "minimum": minimum,
                    "maximum": maximum,
                    "zones": (!zones.is_empty()).then_some(&zones),
                    "volume": unless_empty(json!({"type": volume_type, "size": args.volume_size})),
                }]},
            },
            "security": (!args.admin.is_empty()).then(|| json!({"administrators": args.admin})),
        },
    })
}

fn unless_empty(object: Value) -> Option<Value> {
    object.as_object()?.values().any(|value| !value.is_null()).then_some(object)
}

/// The smallest that runs a cluster's system components with room to spare, in the wanted zones.
fn smallest_machine<'a>(args: &Args, offer: &Offer<'a>) -> Option<&'a str> {
    let sizes = offer.machine_types.iter().filter_map(|machine| {
        let cpus: u32 = machine.cpu.as_ref()?.parse().ok()?;
        let gibibytes: u32 = machine.memory.as_ref()?.strip_suffix("Gi")?.parse().ok()?;
        let fits = cpus >= 2
            && gibibytes >= 8
            && machine.architecture.is_none_or(|name| name == "amd64")
            && !args.zones.iter().any(|zone| machine.unavailable_in.contains(&&**zone));
        fits.then_some(((cpus, gibibytes), machine.name))
    });
    sizes.min_by_key(|(size, _)| *size).map(|(_, name)| name)
}

fn flag_of(fault: &Diagnosis) -> Option<&'static str> {
    let field = fault.field.as_deref()?;
    FLAGS.iter().find(|(path, _)| field.contains(path)).map(|(_, flag)| *flag)
}

fn write_fault(page: &mut Page, fault: &Diagnosis) {
    page.gap();
    page.headline(fault);
    match flag_of(fault) {
        Some(flag) => page.field("Flag", flag),
        None => page.field("Field", &escape(fault.field.as_deref().unwrap_or_default())),
    }
    page.field("Fix", &escape(&fault.remedy));
}
