//! What Linux says of a process.

use std::fs;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use tokio::time::sleep;

/// The unit of CPU time in /proc.
const TICK: Duration = Duration::from_millis(10);

fn read(process: u32, file: &str) -> anyhow::Result<String> {
    let path = format!("/proc/{process}/{file}");
    fs::read_to_string(&path).with_context(|| format!("cannot read {path}"))
}

fn field<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let line = text.lines().find(|line| line.starts_with(name))?;
    Some(line.split_once(':')?.1.trim())
}

fn mebibytes(text: &str, name: &str) -> Option<f64> {
    Some(field(text, name)?.strip_suffix(" kB")?.parse::<f64>().ok()? / 1024.0)
}

/// User and system time so far, of all these processes together.
pub(crate) fn cpu(processes: &[u32]) -> anyhow::Result<Duration> {
    let mut ticks = 0;
    for &process in processes {
        let stat = read(process, "stat")?;
        // The program's name comes before, and may hold spaces.
        let (_, fields) = stat.rsplit_once(") ").context("/proc has an unknown format")?;
        for field in fields.split(' ').skip(11).take(2) {
            ticks += field.parse::<u32>()?;
        }
    }
    Ok(TICK * ticks)
}

/// In MiB.
pub(crate) fn resident(process: u32) -> anyhow::Result<f64> {
    mebibytes(&read(process, "status")?, "VmRSS").context("the process has ended")
}

/// The part of that which is pages of its binary and libraries, in MiB.
pub(crate) fn resident_files(process: u32) -> anyhow::Result<f64> {
    mebibytes(&read(process, "status")?, "RssFile").context("the process has ended")
}

/// The most that was ever resident, in MiB.
pub(crate) fn peak_resident(process: u32) -> anyhow::Result<f64> {
    mebibytes(&read(process, "status")?, "VmHWM").context("the process has ended")
}

/// The value of a process's `--name=value`.
pub(crate) fn flag(process: u32, name: &str) -> Option<String> {
    let line = read(process, "cmdline").ok()?;
    line.split('\0').find_map(|flag| flag.strip_prefix(name)?.strip_prefix('=')).map(String::from)
}

/// Waits until the processes use under a fifth of a core, and says since when they have.
pub(crate) async fn idle(processes: &[u32]) -> anyhow::Result<Instant> {
    const WINDOW: usize = 50;
    let started = Instant::now();
    let mut samples = vec![(started, cpu(processes)?)];
    loop {
        sleep(TICK).await;
        let used = cpu(processes)?;
        samples.push((Instant::now(), used));
        if let Some(window @ [(since, before), ..]) = samples.last_chunk::<WINDOW>()
            && (used - *before) * 5 < since.elapsed()
        {
            // The end of the work may lie within the window. A stray tick after it is none.
            let end = window.iter().find(|(_, so_far)| *so_far + TICK >= used);
            return Ok(end.map_or(*since, |(at, _)| *at));
        }
        ensure!(started.elapsed() < crate::wait::TIMEOUT, "the processes never came to rest");
    }
}

pub(crate) fn machine() -> String {
    let [cpus, memory] =
        ["/proc/cpuinfo", "/proc/meminfo"].map(|path| fs::read_to_string(path).unwrap_or_default());
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let model = field(&cpus, "model name").unwrap_or(std::env::consts::ARCH);
    let memory = mebibytes(&memory, "MemTotal").unwrap_or_default() / 1024.0;
    format!("{cores} cores of {model}, {memory:.0} GiB")
}
