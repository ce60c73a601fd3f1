//! `validate`: the operator's probe, run now and from here.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow};
use serde::Serialize;
use tokio::time::{Instant, sleep};
use trellis_api::gardener::{Pool, Shoot};
use trellis_api::{Diagnosis, Origin, Runtime};
use trellis_diagnose::Catalogue;
use trellis_lifecycle::identity;
use trellis_probe::{Access, LoopbackOnly, Network, Outcome, Prober, StageResult, SystemNetwork};

use crate::cluster::{Connection, ControlPlane, Garden, GardenFlags, Scope};
use crate::flags::duration;
use crate::output::{Colour, Console, Mark, Page, escape};
use crate::verdict::Verdict;

/// Probe a cluster now: name, TCP, TLS, login, readiness, nodes and system pods
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kubectl trellis validate my-cluster
  kubectl trellis validate --context my-kops-cluster --wait")]
pub(crate) struct Args {
    /// A Runtime's name, runtime id, instance id or Shoot name [default: the context's cluster]
    id: Option<String>,
    /// Look for the Runtime in every namespace
    #[arg(short = 'A', long, requires = "id")]
    all_namespaces: bool,
    /// Repeat until the cluster passes
    #[arg(long)]
    wait: bool,
    /// How long --wait goes on
    #[arg(long, default_value = "10m", value_name = "TIME", value_parser = duration, requires = "wait")]
    timeout: Duration,
    /// The pause between two tries
    #[arg(long, default_value = "5s", value_name = "TIME", value_parser = duration, requires = "wait")]
    interval: Duration,
    /// How long the cluster, or a login plugin, may take to answer
    #[arg(long, default_value = "10s", value_name = "TIME", value_parser = duration)]
    probe_timeout: Duration,
    /// Probe nothing but loopback addresses, and look no name up
    #[arg(long)]
    loopback_only: bool,
    /// A name's address under --loopback-only; repeatable
    #[arg(long, value_name = "NAME=IP", value_parser = host, requires = "loopback_only")]
    resolve: Vec<(String, IpAddr)>,
    #[command(flatten)]
    garden: GardenFlags,
}

fn host(text: &str) -> Result<(String, IpAddr), &'static str> {
    let (name, address) = text.split_once('=').ok_or("expected NAME=IP")?;
    Ok((name.to_owned(), address.parse().map_err(|_| "no IP address follows the =")?))
}

#[derive(Serialize)]
struct Validation {
    endpoint: String,
    passed: bool,
    stages: Vec<StageResult>,
    diagnoses: Vec<Diagnosis>,
}

/// The cluster to probe, as it is known now.
struct Target {
    access: Result<Access, Diagnosis>,
    advertised: Vec<String>,
    pools: Vec<Pool>,
}

enum Subject {
    Context(Box<Access>),
    Runtime { plane: Box<ControlPlane>, runtime: Box<Runtime>, garden: Option<Garden> },
}

pub(crate) async fn run(
    args: &Args,
    connection: &Connection,
    console: &Console,
) -> anyhow::Result<Verdict> {
    let network: Arc<dyn Network> = match args.loopback_only {
        true => Arc::new(LoopbackOnly::new(args.resolve.iter().cloned())),
        false => Arc::new(SystemNetwork),
    };
    let (prober, catalogue) = (Prober::new(network, args.probe_timeout), Catalogue::builtin());
    let subject = Subject::find(args, connection).await?;

    let (began, mut last_shown) = (Instant::now(), String::new());
    loop {
        let validation = match subject.target().await? {
            Some(target) => Some(target.probe(&prober, &catalogue).await),
            None => None,
        };
        let last_try = !args.wait || began.elapsed().saturating_add(args.interval) > args.timeout;
        let problem = match validation {
            Some(validation) if validation.passed || last_try => {
                console.show(&validation, |page| validation.write(page))?;
                return Ok(Verdict::problem_if(!validation.passed));
            }
            Some(validation) => validation.problem(),
            None if last_try => anyhow::bail!(
                "no kubeconfig is stored for this Runtime yet; `kubectl trellis explain` says why"
            ),
            None => "No kubeconfig is stored yet.".to_owned(),
        };
        if problem != last_shown {
            console.stderr(|page| page.paragraph(&format!("{} ", Mark::Busy), &escape(&problem)));
            last_shown = problem;
        }
        sleep(args.interval).await;
    }
}

impl Subject {
    async fn find(args: &Args, connection: &Connection) -> anyhow::Result<Self> {
        let Some(id) = &args.id else {
            let access = Access::from_config(connection.config().await?);
            let access =
                access.map_err(|why| anyhow!("cannot use the kubeconfig: {}", why.evidence))?;
            return Ok(Self::Context(Box::new(access)));
        };
        let plane = Box::new(ControlPlane::connect(connection).await?);
        let runtime = Box::new(plane.find(id, &Scope::everywhere_if(args.all_namespaces)).await?);
        let garden = match args.garden.gardener_kubeconfig {
            Some(_) => Some(Garden::connect(&args.garden, connection, None, "validate").await?),
            None => None,
        };
        Ok(Self::Runtime { plane, runtime, garden })
    }

    /// Read anew for each try, since the operator may have replaced the kubeconfig meanwhile.
    async fn target(&self) -> anyhow::Result<Option<Target>> {
        let (plane, runtime, garden) = match self {
            Self::Context(access) => {
                let access = Ok(Access::clone(access));
                return Ok(Some(Target { access, advertised: Vec::new(), pools: Vec::new() }));
            }
            Self::Runtime { plane, runtime, garden } => (plane, runtime, garden),
        };
        let kubeconfig = plane.kubeconfig(runtime).await;
        let kubeconfig = kubeconfig.context("validate needs the Runtime's kubeconfig Secret")?;
        let Some(kubeconfig) = kubeconfig else { return Ok(None) };
        let access = Access::from_stored(&kubeconfig.content);
        let shoot: Option<Shoot> = match garden {
            Some(garden) => garden.shoot(&identity(runtime).shoot).await?,
            None => None,
        };
        Ok(Some(Target {
            access,
            advertised: shoot.iter().flat_map(Shoot::api_endpoints).map(str::to_owned).collect(),
            pools: shoot.map_or_else(|| pools_of(runtime), |shoot| shoot.pools().to_vec()),
        }))
    }
}

/// An unnamed pool has the default name in a Shoot that was created from this very spec. In any
/// other only Gardener knows the name, and a wrong guess would report a pool without nodes.
fn pools_of(runtime: &Runtime) -> Vec<Pool> {
    let shoot = runtime.status.as_ref().and_then(|status| status.shoot.as_ref());
    let created = shoot.is_some_and(|shoot| shoot.origin == Origin::Created)
        && runtime.metadata.generation == Some(1);
    let pools = runtime.spec.shoot.provider.pools().enumerate().filter_map(|(index, pool)| {
        let name = pool.name.clone().filter(|name| !name.is_empty());
        let name = name.or_else(|| created.then(|| format!("cpu-worker-{index}")))?;
        Some(Pool { name, minimum: pool.minimum })
    });
    pools.collect()
}

impl Target {
    async fn probe(self, prober: &Prober, catalogue: &Catalogue) -> Validation {
        let access = match self.access {
            Ok(access) => access,
            Err(unusable) => {
                let (endpoint, stages) = (String::new(), Vec::new());
                return Validation { endpoint, passed: false, stages, diagnoses: vec![unusable] };
            }
        };
        let advertised: Vec<_> = self.advertised.iter().map(String::as_str).collect();
        let report = prober.probe(&access, &advertised, Some(&self.pools), catalogue).await;
        Validation {
            endpoint: access.endpoint().to_owned(),
            passed: report.passed(),
            diagnoses: report.unreachable.into_iter().chain(report.findings).collect(),
            stages: report.stages,
        }
    }
}

impl Validation {
    fn problem(&self) -> String {
        let unknown = self.stages.iter().find(|stage| stage.outcome == Outcome::Unknown);
        match (self.diagnoses.first(), unknown) {
            (Some(leading), _) => format!("{}: {}", leading.cause, leading.summary),
            (None, Some(stage)) => {
                format!("{} could not be checked: {}", stage.stage, stage.detail)
            }
            (None, None) => String::new(),
        }
    }

    fn write(&self, page: &mut Page) {
        let row = |StageResult { stage, outcome, detail, .. }: &StageResult| {
            let mark = match outcome {
                Outcome::Passed => Mark::Good,
                Outcome::Failed => Mark::Bad,
                Outcome::Skipped => Mark::Idle,
                _ => Mark::Unknown,
            };
            [format!("{mark} {stage}"), escape(detail)]
        };
        page.table("", &self.stages.iter().map(row).collect::<Vec<_>>());
        page.gap();
        page.diagnoses(&self.diagnoses);
        if self.passed {
            page.line(Colour::Good.paint("The cluster passes."));
        } else if self.diagnoses.is_empty() {
            page.paragraph("", &escape(&self.problem()));
        }
    }
}
