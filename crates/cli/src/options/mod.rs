//! `options`: what a provider or a region offers.

mod offer;

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, bail, ensure};
use serde_json::json;
use trellis_api::gardener::Classification;

pub(crate) use self::offer::Offer;
use self::offer::Version;
use crate::cluster::{Connection, GardenFlags, cloud_profiles};
use crate::output::{Colour, Console, Page, escape, some_of};
use crate::planner::{Planner, Settings};
use crate::verdict::Verdict;

/// Show the zones, machine types, volume types, images and versions on offer
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kubectl trellis options --gardener-kubeconfig garden.yaml
  kubectl trellis options --provider aws --region eu-central-1 \\
      --cloud-profile profiles.yaml")]
pub(crate) struct Args {
    /// The cloud, such as aws [default: list the providers and their regions]
    #[arg(long, value_name = "NAME")]
    provider: Option<String>,
    /// Only what this region has
    #[arg(long, value_name = "NAME")]
    region: Option<String>,
    /// The converter configuration, which names each provider's cloud profile
    #[arg(long, env = "TRELLIS_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,
    /// A file or folder with CloudProfiles, in place of Gardener's; repeatable
    #[arg(long, value_name = "FILE")]
    cloud_profile: Vec<PathBuf>,
    #[command(flatten)]
    garden: GardenFlags,
}

pub(crate) async fn run(
    args: &Args,
    connection: &Connection,
    console: &Console,
) -> anyhow::Result<Verdict> {
    let settings = Settings::of_files(args.config.clone(), args.cloud_profile.clone());
    let mut planner = Planner::new(&settings, None)?;
    if args.cloud_profile.is_empty() {
        let kubeconfig = args.garden.gardener_kubeconfig.as_deref();
        let kubeconfig = kubeconfig.context(
            "options needs cloud profiles: give --gardener-kubeconfig or --cloud-profile",
        )?;
        planner.profiles = cloud_profiles(kubeconfig, connection).await?;
    }
    let offers = select(args, &planner)?;
    console.show(&json!({"providers": offers}), |page| match (&args.provider, &args.region) {
        (None, None) => write_overview(page, &offers),
        _ => offers.iter().for_each(|offer| write(page, offer)),
    })?;
    Ok(Verdict::Fine)
}

fn select<'a>(args: &Args, planner: &'a Planner) -> anyhow::Result<Vec<Offer<'a>>> {
    let providers = BTreeSet::from_iter(planner.profiles.iter().map(|it| it.spec.type_.clone()));
    let mut profiles = Vec::new();
    for provider in providers.iter().filter(|it| args.provider.as_ref().is_none_or(|p| p == *it)) {
        // Where the operator's choice is not known, any of the provider's may be meant.
        let all = planner.profiles.iter().filter(|it| it.spec.type_ == *provider);
        profiles.extend(planner.profile_of_provider(provider).map_or(all.collect(), |it| vec![it]));
    }
    ensure!(!providers.is_empty(), "there is no cloud profile");
    if let Some(provider) = args.provider.as_ref().filter(|_| profiles.is_empty()) {
        let known = some_of(&Vec::from_iter(providers), 10);
        bail!("no cloud profile is for the provider {provider:?}; there are {known}");
    }

    let offers = profiles.iter().map(|it| Offer::of(it, args.region.as_deref(), planner.now));
    let offers: Vec<_> =
        offers.filter(|it| args.region.is_none() || !it.regions.is_empty()).collect();
    if let Some(region) = args.region.as_ref().filter(|_| offers.is_empty()) {
        let known = profiles.iter().flat_map(|it| &it.spec.regions).map(|it| it.name.clone());
        let mut known = Vec::from_iter(BTreeSet::from_iter(known));
        known.sort_by_cached_key(|name| strsim::osa_distance(name, region));
        bail!("there is no region {region:?}; the nearest are {}", some_of(&known, 5));
    }
    Ok(offers)
}

fn write_overview(page: &mut Page, offers: &[Offer]) {
    let rows = offers.iter().map(|offer| {
        let regions: Vec<_> = offer.regions.iter().map(|region| region.name).collect();
        [offer.provider, offer.cloud_profile, &regions.join(", ")].map(escape)
    });
    table(page, ["PROVIDER", "CLOUD PROFILE", "REGIONS"], rows);
    page.gap();
    page.line("Add --provider or --region for zones, machine types and versions.");
}

fn write(page: &mut Page, offer: &Offer) {
    let text = |value: Option<&str>| escape(value.unwrap_or_default());
    let list = |names: &[&str]| escape(&names.join(", "));
    page.gap();
    let title = Colour::Strong.paint(offer.provider);
    page.line(format!("{title}, from the cloud profile {}", escape(offer.cloud_profile)));

    let regions = offer.regions.iter().map(|it| [escape(it.name), list(&it.zones)]);
    table(page, ["REGION", "ZONES"], regions);
    let machines = offer.machine_types.iter().map(|it| {
        let (cpu, memory) = (text(it.cpu.as_deref()), text(it.memory.as_deref()));
        [escape(it.name), cpu, memory, text(it.architecture), list(&it.unavailable_in)]
    });
    table(page, ["MACHINE TYPE", "CPU", "MEMORY", "ARCHITECTURE", "NOT IN"], machines);
    let volumes = (offer.volume_types.iter())
        .map(|it| [escape(it.name), text(it.min_size.as_deref()), list(&it.unavailable_in)]);
    table(page, ["VOLUME TYPE", "AT LEAST", "NOT IN"], volumes);
    let images = offer.images.iter().flat_map(|image| {
        image.versions.iter().map(|it| {
            let [version, state, expiry] = cells(it);
            [escape(image.name), version, state, expiry, escape(&it.architectures.join(", "))]
        })
    });
    table(page, ["IMAGE", "VERSION", "STATE", "EXPIRES", "ARCHITECTURES"], images);
    table(page, ["KUBERNETES", "STATE", "EXPIRES"], offer.kubernetes_versions.iter().map(cells));
}

fn cells(version: &Version) -> [String; 3] {
    let state = match version.classification {
        Classification::Supported => Colour::Good,
        Classification::Expired => Colour::Bad,
        _ => Colour::Warning,
    };
    let date = version.expires_at.iter().flat_map(|time| time.split('T').next()).collect();
    [escape(version.version), state.paint(version.classification), date]
}

/// Leaves out a table without rows, and a column without values.
fn table<const N: usize>(
    page: &mut Page,
    heads: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) {
    let mut rows: Vec<_> = rows.collect();
    if rows.is_empty() {
        return;
    }
    let heads = std::array::from_fn(|column| match rows.iter().all(|row| row[column].is_empty()) {
        true => String::new(),
        false => Colour::Faint.paint(heads[column]),
    });
    rows.insert(0, heads);
    page.gap();
    page.table("", &rows);
}
