//! `history`: the incidents of one Runtime or of the fleet, listed or counted.

use std::path::PathBuf;

use serde::Serialize;
use trellis_api::{Cause, SignedDuration, Timestamp};
use trellis_sources::Kind;
use trellis_view::history::{Group, Incident, Key, keep_named};

use crate::cluster::{Connection, ControlPlane, Incidents, Scope, Source};
use crate::observed::keep_about;
use crate::output::{Colour, Console, Page, age, count, escape};
use crate::verdict::Verdict;
use crate::{flags, saved};

/// List what has gone wrong, also for Runtimes that are gone
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kubectl trellis history my-cluster
  kubectl trellis history --since 7d --by cause
  kubectl trellis history --cause QuotaExceeded -o json")]
pub(crate) struct Args {
    /// A Runtime's name, runtime id, instance id or Shoot name; cluster/NAME; or shoot/NAME [default: all]
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    id: Option<String>,
    /// Only incidents that lasted into this much of the past, such as 7d
    #[arg(long, value_name = "TIME", value_parser = flags::period)]
    since: Option<SignedDuration>,
    /// Count the incidents instead of listing them
    #[arg(long, value_name = "WHAT")]
    by: Option<Dimension>,
    /// Only incidents with this cause
    #[arg(long, value_parser = flags::cause)]
    cause: Option<Cause>,
    /// Only the incidents of these clusters
    #[arg(long, value_name = "WHAT")]
    source: Option<Source>,
    /// Look in every namespace
    #[arg(short = 'A', long, conflicts_with = "filename")]
    all_namespaces: bool,
    /// Read the incidents from a saved file or folder
    #[arg(short, long, value_name = "FILE")]
    filename: Option<PathBuf>,
    /// The moment that the file was saved at [default: when it was written]
    #[arg(long, value_name = "RFC3339", requires = "filename")]
    at: Option<Timestamp>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Dimension {
    Cause,
    Owner,
    Region,
}

impl Dimension {
    fn key(self, Incident { spec, .. }: &Incident) -> Key<'_> {
        match self {
            Self::Cause => Key::Cause { cause: spec.diagnosis.cause },
            Self::Owner => Key::Owner { owner: spec.diagnosis.owner },
            Self::Region => Key::Region { provider: &spec.provider, region: &spec.region },
        }
    }

    fn heading(self) -> &'static str {
        match self {
            Self::Cause => "CAUSE",
            Self::Owner => "OWNER",
            Self::Region => "REGION",
        }
    }
}

#[derive(Serialize)]
struct Report<'a> {
    incidents: &'a [Incident],
    #[serde(skip_serializing_if = "Option::is_none")]
    groups: Option<Vec<Group<'a>>>,
}

pub(crate) async fn run(
    args: &Args,
    connection: &Connection,
    console: &Console,
) -> anyhow::Result<Verdict> {
    let (mut incidents, at, place) = read(args, connection, console).await?;
    let since = args.since.map_or(Timestamp::MIN, |period| flags::start_of(period, at));
    incidents.retain(|incident| {
        incident.lasted_until(since) && args.cause.is_none_or(|cause| incident.cause() == cause)
    });
    let groups = args.by.map(|by| Group::all(&incidents, |incident| by.key(incident), at));
    let report = Report { incidents: &incidents, groups };
    let ongoing = incidents.iter().filter(|incident| incident.is_ongoing()).count();
    console.show(&report, |page| {
        if incidents.is_empty() {
            return page.paragraph("", &escape(&format!("No incident {}{place}.", asked(args))));
        }
        match args.by.zip(report.groups.as_ref()) {
            Some((by, groups)) => write_groups(page, by, groups, at),
            None if args.id.is_some() => incidents.iter().for_each(|it| page.incident(it, at)),
            None => write_list(page, &incidents, args.all_namespaces, at),
        }
        page.gap();
        page.line(format!(
            "{}, {ongoing} ongoing",
            Colour::Strong.paint(count(incidents.len(), "incident"))
        ));
    })?;
    Ok(Verdict::problem_if(ongoing > 0))
}

/// The incidents, the present moment, and where they were looked for.
async fn read(
    args: &Args,
    connection: &Connection,
    console: &Console,
) -> anyhow::Result<(Vec<Incident>, Timestamp, String)> {
    let (kind, id) = args.id.as_deref().and_then(Kind::split).unzip();
    let kinds = match kind.map(Some).or(args.source.map(Source::kind)) {
        Some(kind) => vec![kind],
        None => vec![None, Some(Kind::Cluster), Some(Kind::Shoot)],
    };
    let id = id.or(args.id.as_deref());
    if let Some(path) = &args.filename {
        let file = saved::File::read(path)?;
        let mut incidents = file.incidents()?;
        keep_about(&mut incidents, &kinds);
        if let Some(id) = id {
            keep_named(&mut incidents, id);
        }
        return Ok((incidents, args.at.unwrap_or(file.written), file.place));
    }
    let plane = match kinds[..] {
        [Some(Kind::Cluster)] => ControlPlane::connect_as_kubectl(connection).await?,
        _ => ControlPlane::connect(connection).await?,
    };
    let scope = Scope::everywhere_if(args.all_namespaces);
    let stored = Incidents::of(&plane, &scope, console).about(&kinds);
    let incidents = match (id, args.cause) {
        (Some(id), _) => stored.with_id(id).await?,
        (None, Some(cause)) => stored.with_causes(&[cause]).await?,
        (None, None) => stored.all().await?,
    };
    Ok((incidents, Timestamp::now(), plane.place(&scope)))
}

/// What narrowed the search, each part with a space after it.
fn asked(args: &Args) -> String {
    let parts = [
        args.id.as_ref().map(|id| format!("of {id} ")),
        args.cause.map(|cause| format!("with {cause} ")),
        args.since.map(|since| format!("in the last {} ", age(since))),
    ];
    parts.into_iter().flatten().collect()
}

fn write_list(page: &mut Page, incidents: &[Incident], with_namespace: bool, at: Timestamp) {
    let headings = ["BEGAN", "LASTED", "RUNTIME", "REGION", "OPERATION", "CAUSE", "OUTCOME"];
    let mut rows = vec![headings.map(|heading| Colour::Faint.paint(heading))];
    rows.extend(incidents.iter().map(|incident| {
        let Incident { namespace, spec, .. } = incident;
        let kind = spec.kind.as_ref().map(|kind| kind.to_lowercase() + "/");
        let namespace = if with_namespace { format!("{namespace}/") } else { String::new() };
        [
            format!("{} ago", age(at.duration_since(incident.since()))),
            age(SignedDuration::from_secs(incident.seconds(at))),
            escape(&format!("{namespace}{}{}", kind.unwrap_or_default(), spec.runtime)),
            escape(&spec.region),
            spec.operation.to_string(),
            incident.cause().to_string(),
            Colour::of(spec.outcome).paint(spec.outcome),
        ]
    }));
    page.grid(&rows);
}

fn write_groups(page: &mut Page, by: Dimension, groups: &[Group], at: Timestamp) {
    let headings = [by.heading(), "INCIDENTS", "ONGOING", "RUNTIMES", "TOTAL TIME", "LATEST"];
    let mut rows = vec![headings.map(|heading| Colour::Faint.paint(heading))];
    rows.extend(groups.iter().map(|group| {
        let cell = |text: String, column: usize| format!("{text:>0$}", headings[column].len());
        [
            match group.key {
                Key::Cause { cause } => cause.to_string(),
                Key::Owner { owner } => owner.to_string(),
                Key::Region { provider, region } => escape(&format!("{provider} {region}")),
            },
            cell(group.incidents.to_string(), 1),
            match group.ongoing {
                0 => Colour::Faint.paint(cell("-".to_owned(), 2)),
                ongoing => Colour::Bad.paint(cell(ongoing.to_string(), 2)),
            },
            cell(group.runtimes.to_string(), 3),
            cell(age(SignedDuration::from_secs(group.seconds)), 4),
            format!("{} ago", age(at.duration_since(group.latest))),
        ]
    }));
    page.grid(&rows);
}
