//! Measures an operator against a real kube-apiserver and etcd. `docs/performance.md` gives each
//! figure's method.

mod client;
mod etcd;
mod first_seen;
mod fleet;
mod harness;
mod operator;
mod paths;
mod report;
mod scenarios;
mod trees;
mod usage;
mod wait;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::Context;
use clap::{Parser, ValueEnum};

use harness::Harness;
use report::{Report, Row};
use scenarios::Scenario;

/// Measure an operator against a real kube-apiserver and etcd, and a simulated Gardener
#[derive(Parser)]
struct Args {
    /// The size of the fleet
    #[arg(long, default_value_t = 1000, value_name = "COUNT")]
    #[arg(value_parser = clap::value_parser!(u32).range(1000..=100_000))]
    runtimes: u32,
    /// How many Runtimes `provision` creates at once
    #[arg(long, default_value_t = 1000, value_name = "COUNT")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=5000))]
    burst: u32,
    /// How many Clusters `cluster-api` has
    #[arg(long, default_value_t = 1000, value_name = "COUNT")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=10_000))]
    clusters: u32,
    /// What to measure [default: all; with over 1,000 Runtimes, all that depends on their number]
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    scenarios: Vec<Scenario>,
    /// Write the JSON here, and not after the table
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// The command line of a build of Trellis. The flags that name the servers are added
    /// [default: trellis-operator --loopback-only --gardener-ratelimiter-qps=0]
    #[arg(last = true, value_name = "OPERATOR")]
    operator: Vec<String>,
}

impl Args {
    fn selects(&self, scenario: Scenario) -> bool {
        match self.scenarios.is_empty() {
            true => scenario.suits(self.runtimes as usize),
            false => self.scenarios.contains(&scenario),
        }
    }
}

#[tokio::main]
async fn main() -> anyhow::Result<ExitCode> {
    let args = Args::parse();
    let started = Instant::now();
    let progress = |what: &str| eprintln!("{:4} s  {what}", started.elapsed().as_secs());

    progress("starting the servers, and provisioning the first cluster");
    let [size, burst, clusters] = [args.runtimes, args.burst, args.clusters].map(|it| it as usize);
    let mut harness = Harness::start(&args.operator, size, burst, clusters).await?;
    let mut report = Report::new(&harness);
    let mut exit = ExitCode::SUCCESS;
    for &scenario in Scenario::value_variants().iter().filter(|one| args.selects(**one)) {
        let name = scenario.name();
        progress(&name);
        let rows = scenario.run(&mut harness).await.unwrap_or_else(|error| {
            exit = ExitCode::FAILURE;
            vec![Row::failed(&name, &error)]
        });
        report.add(&name, rows);
    }
    progress("done");

    println!("{report}");
    let json = serde_json::to_string_pretty(&report)?;
    match &args.json {
        Some(path) => std::fs::write(path, json + "\n")
            .with_context(|| format!("cannot write {}", path.display()))?,
        None => println!("{json}"),
    }
    Ok(exit)
}
