//! `import`: Runtimes that adopt existing Shoots as they are.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::builder::NonEmptyStringValueParser;
use k8s_openapi::api::core::v1::ConfigMap;
use serde_json::{Value, json};
use trellis_api::keys;
use trellis_shoot::{Import, authentication_config_map_name};

use crate::cluster::{Connection, Garden, GardenFlags};
use crate::manifest;
use crate::output::{Console, Format, Mark, Page, count, escape, some_of};
use crate::planner::{Planner, Settings};
use crate::verdict::Verdict;

const COMMENT_WIDTH: usize = 100;

/// Print Runtimes that adopt existing Shoots without changing them
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("which").required(true).args(["shoots", "all"]))]
#[command(after_help = "Examples:
  kubectl trellis import legacy --gardener-kubeconfig garden.yaml > legacy.yaml
  kubectl trellis import --all --live shoots.yaml")]
pub(crate) struct Args {
    /// The name of a Shoot
    #[arg(value_name = "SHOOT", value_parser = NonEmptyStringValueParser::new())]
    shoots: Vec<String>,
    /// Every Shoot of the project
    #[arg(long)]
    all: bool,
    /// Read the Shoots, and their ConfigMaps, from this file, not from Gardener
    #[arg(long, value_name = "FILE")]
    live: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    garden: GardenFlags,
}

enum Project {
    Saved { shoots: Vec<Value>, config_maps: Vec<ConfigMap> },
    Live(Garden),
}

pub(crate) async fn run(
    args: &Args,
    connection: &Connection,
    console: &Console,
) -> anyhow::Result<Verdict> {
    let mut planner = Planner::new(&args.settings, args.garden.project.as_deref())?;
    let namespace = connection.namespace()?;
    let project = match &args.live {
        Some(path) => Project::read(path)?,
        None => {
            let purpose = "import without --live";
            Project::Live(planner.connect(&args.garden, connection, purpose, console).await?)
        }
    };

    let shoots = project.shoots(&args.shoots).await?;
    let (mut imports, mut claimed) = (Vec::new(), Vec::new());
    for shoot in &shoots {
        let authentication = project.authentication(shoot).await;
        let authentication = authentication.map_err(|error| console.warn(&format!("{error:#}")));
        match planner.import(shoot, authentication.ok().flatten().as_ref()) {
            Ok(mut import) => {
                let metadata = &mut import.runtime.metadata;
                if metadata.namespace.is_none() || connection.names_namespace() {
                    metadata.namespace = Some(namespace.clone());
                }
                let has_id = import.runtime.label(keys::label::RUNTIME_ID).is_some();
                claimed.extend(has_id.then(|| name_of(shoot).to_owned()));
                imports.push(import);
            }
            Err(reasons) => console.stderr(|page| {
                let problem =
                    format!("{} cannot be imported: {}", name_of(shoot), reasons.join(" "));
                page.hanging(&format!("{} ", Mark::Bad), "  ", &escape(&problem));
            }),
        }
    }
    if !imports.is_empty() {
        print(&imports, console)?;
        console.stderr(|page| summarize(page, &imports, &claimed));
    }
    Ok(Verdict::problem_if(imports.len() < shoots.len()))
}

impl Project {
    fn read(path: &Path) -> anyhow::Result<Self> {
        let documents = manifest::read_all(&[path.to_owned()])?;
        Ok(Self::Saved {
            shoots: manifest::of_kind(&documents, "Shoot")?,
            config_maps: manifest::of_kind(&documents, "ConfigMap")?,
        })
    }

    /// Each of `names` once, or all if there are none.
    async fn shoots(&self, names: &[String]) -> anyhow::Result<Vec<Value>> {
        let place = match self {
            Self::Saved { .. } => "--live".to_owned(),
            Self::Live(garden) => format!("project {}", garden.project),
        };
        let mut found = Vec::new();
        for name in BTreeSet::from_iter(names) {
            let shoot = match self {
                Self::Saved { shoots, .. } => shoots.iter().find(|it| name_of(it) == name).cloned(),
                Self::Live(garden) => garden.shoot(name).await?,
            };
            found.push(shoot.with_context(|| format!("{place} holds no Shoot named {name}"))?);
        }
        match self {
            _ if !names.is_empty() => {}
            Self::Saved { shoots, .. } => found.clone_from(shoots),
            Self::Live(garden) => garden.each_shoot(|shoot| found.push(shoot)).await?,
        }
        ensure!(!found.is_empty(), "{place} holds no Shoot");
        Ok(found)
    }

    /// The ConfigMap with the Shoot's issuer, if that is one which Trellis would write.
    async fn authentication(&self, shoot: &Value) -> anyhow::Result<Option<ConfigMap>> {
        let name = authentication_config_map_name(name_of(shoot));
        let reference = &shoot["spec"]["kubernetes"]["kubeAPIServer"]["structuredAuthentication"];
        match self {
            _ if reference["configMapName"] != name => Ok(None),
            Self::Saved { config_maps, .. } => {
                Ok(config_maps.iter().find(|it| it.metadata.name.as_ref() == Some(&name)).cloned())
            }
            Self::Live(garden) => garden.config_map(&name).await,
        }
    }
}

fn name_of(shoot: &Value) -> &str {
    shoot["metadata"]["name"].as_str().unwrap_or_default()
}

fn print(imports: &[Import], console: &Console) -> anyhow::Result<()> {
    let runtimes: Vec<_> = imports.iter().map(|import| &import.runtime).collect();
    match (console.format(), &runtimes[..]) {
        (Some(Format::Json), [runtime]) => console.data(runtime, Format::Json),
        (Some(Format::Json), _) => {
            let list = json!({"apiVersion": "v1", "kind": "List", "items": runtimes});
            console.data(&list, Format::Json)
        }
        _ => imports.iter().try_for_each(|import| {
            let mut head = Page::new(COMMENT_WIDTH);
            head.line("---");
            if !import.unstated.is_empty() {
                let paths = escape(&import.unstated.join(", "));
                head.hanging("# Not stated here, and kept as the Shoot has it: ", "#   ", &paths);
            }
            console.verbatim(head.as_str())?;
            console.data(&import.runtime, Format::Yaml)
        }),
    }
}

/// `claimed` are the Shoots that carry a runtime id.
fn summarize(page: &mut Page, imports: &[Import], claimed: &[String]) {
    let runtimes = count(imports.len(), "Runtime");
    page.line(format!("{} {runtimes} to apply; nothing was written", Mark::Good));
    let unstated = BTreeSet::from_iter(imports.iter().flat_map(|import| &import.unstated));
    let unstated: Vec<_> = unstated.into_iter().map(|path| escape(path)).collect();
    if !unstated.is_empty() {
        let paths = unstated.join(", ");
        page.field(
            "Kept",
            &format!("A Runtime cannot express these, so they stay as they are: {paths}"),
        );
    }
    page.field(
        "Access",
        "A Shoot does not record administrators or additional issuers. If Trellis or KIM has run \
         it before, add them to its Runtime, or they are removed.",
    );
    if !claimed.is_empty() {
        page.warning(&format!(
            "{}: made for a Runtime already. If that still exists, applying this one overwrites it.",
            some_of(claimed, 5)
        ));
    }
    for Import { runtime, faults_as_new, .. } in imports {
        let name = runtime.spec.shoot.name.as_deref().unwrap_or_default();
        for fault in faults_as_new {
            page.warning(&format!(
                "{name} can be adopted, but not created anew, so `check` needs --server. {}",
                fault.summary
            ));
        }
    }
}
