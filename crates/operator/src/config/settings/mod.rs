//! What the operator reads from files: the configuration, the rules and Gardener's kubeconfig.
//!
//! Each of the three is reloaded on its own, so a typo in one never holds back a rotated
//! credential in another.

mod files;
mod gardener;
mod rules;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;

use anyhow::{anyhow, bail, ensure};
use tokio::sync::watch;
use tokio::task::{block_in_place, spawn_blocking};
use tracing::{error, info};
use trellis_controller::Settings;
use trellis_diagnose::Catalogue;
use trellis_shoot::Config;

use super::flags::{DEFAULT_CONVERTER_CONFIG, DEFAULT_PROJECT, Flags};
use crate::adapters::Server;
use crate::metrics::Metrics;
use crate::values::Source;
use files::Files;
use rules::Rules;

const CONFIGURATION: &str = "configuration";
const RULES: &str = "rules";
const GARDEN: &str = "gardener-kubeconfig";

/// What the files hold now.
pub(crate) struct Watched {
    /// `None` if no source needs Gardener.
    pub(crate) settings: Option<watch::Receiver<Arc<Settings>>>,
    pub(crate) rules: watch::Receiver<Arc<Catalogue>>,
}

/// Reads the files, or names everything that is wrong with them. Then follows their changes.
pub(crate) async fn load_and_watch(flags: &Flags, metrics: Metrics) -> anyhow::Result<Watched> {
    if !flags.serves(Source::Runtimes) && !flags.serves(Source::Shoots) {
        return Ok(Watched { settings: None, rules: watch_rules(flags, metrics)? });
    }
    let (interval, flags) = (flags.reload_interval, flags.clone());
    let mut loader = spawn_blocking(move || Loader::start(flags, metrics)).await??;
    let (sender, receiver) = watch::channel(Arc::new(loader.settings.clone()));
    let (rules_sender, rules) = watch::channel(loader.settings.catalogue.clone());
    tokio::spawn(async move {
        while !sender.is_closed() {
            tokio::time::sleep(interval).await;
            let Ok(polled) = spawn_blocking(move || loader.poll()).await else { return };
            loader = polled;
            if sender.borrow().revision != loader.settings.revision {
                sender.send_replace(Arc::new(loader.settings.clone()));
                rules_sender.send_replace(loader.settings.catalogue.clone());
            }
        }
    });
    Ok(Watched { settings: Some(receiver), rules })
}

/// The rules alone, for an operator that knows no Gardener.
fn watch_rules(flags: &Flags, metrics: Metrics) -> anyhow::Result<watch::Receiver<Arc<Catalogue>>> {
    let (mut rules, interval) = (Rules::new(flags.rules_path.clone()), flags.reload_interval);
    let (catalogue, broken) = rules.read()?;
    report_first_rules(&metrics, &broken);
    let (sender, receiver) = watch::channel(Arc::new(catalogue));
    tokio::spawn(async move {
        while !sender.is_closed() {
            tokio::time::sleep(interval).await;
            if let Some(read) = block_in_place(|| rules.changed().then(|| rules.read())) {
                let outcome = read.and_then(|(catalogue, broken)| {
                    sender.send_replace(Arc::new(catalogue));
                    ensure!(broken.is_empty(), broken.join("\n"));
                    Ok(())
                });
                report(&metrics, RULES, outcome);
            }
        }
    });
    Ok(receiver)
}

/// The settings in force, and the files as they were when last read, well-formed or not.
struct Loader {
    flags: Flags,
    metrics: Metrics,
    settings: Settings,
    garden: kube::Config,
    config_files: Files,
    garden_files: Files,
    rules: Rules,
}

impl Loader {
    fn start(flags: Flags, metrics: Metrics) -> anyhow::Result<Self> {
        let (mut config_files, mut garden_files) = (Files::default(), Files::default());
        let mut rules = Rules::new(flags.rules_path.clone());
        let config = read_config(&flags, &mut config_files, true);
        let garden = gardener::read(&flags.gardener_kubeconfig_path, &mut garden_files);
        let (config, garden, (catalogue, broken_rules)) = match (config, garden, rules.read()) {
            (Ok(config), Ok(garden), Ok(rules)) => (config, garden, rules),
            (config, garden, rules) => {
                let faults = [config.err(), garden.err(), rules.err()].into_iter().flatten();
                bail!(faults.map(|fault| format!("{fault:#}")).collect::<Vec<_>>().join("\n"));
            }
        };
        let project =
            named_project(&flags, &config, &garden)?.unwrap_or(DEFAULT_PROJECT).to_owned();

        report_first_rules(&metrics, &broken_rules);
        metrics.settings_valid(CONFIGURATION, true);
        metrics.settings_valid(GARDEN, true);
        info!(project, configured = config != Config::default(), "settings loaded");
        let catalogue = Arc::new(catalogue);
        let gardener = connect(&flags, &garden, &project)?;
        let settings = Settings { config, catalogue, project, gardener, revision: 0 };
        Ok(Self { flags, metrics, settings, garden, config_files, garden_files, rules })
    }

    fn poll(mut self) -> Self {
        if self.config_files.changed() {
            let outcome = self.reload_config();
            report(&self.metrics, CONFIGURATION, outcome);
        }
        if self.garden_files.changed() {
            let outcome = self.reload_garden();
            report(&self.metrics, GARDEN, outcome);
        }
        if self.rules.changed() {
            let outcome = self.reload_rules();
            report(&self.metrics, RULES, outcome);
        }
        self
    }

    fn reload_config(&mut self) -> anyhow::Result<()> {
        // A file that disappears is a mistake, not an order to strip every Shoot of what it set.
        let may_be_absent = self.settings.config == Config::default();
        let config = read_config(&self.flags, &mut self.config_files, may_be_absent)?;
        self.ensure_same_project(&config, &self.garden)?;
        self.settings.config = config;
        self.settings.revision += 1;
        Ok(())
    }

    fn reload_garden(&mut self) -> anyhow::Result<()> {
        let garden = gardener::read(&self.flags.gardener_kubeconfig_path, &mut self.garden_files)?;
        self.ensure_same_project(&self.settings.config, &garden)?;
        self.settings.gardener = connect(&self.flags, &garden, &self.settings.project)?;
        self.garden = garden;
        self.settings.revision += 1;
        Ok(())
    }

    fn reload_rules(&mut self) -> anyhow::Result<()> {
        let (catalogue, broken) = self.rules.read()?;
        self.settings.catalogue = Arc::new(catalogue);
        self.settings.revision += 1;
        ensure!(broken.is_empty(), broken.join("\n"));
        Ok(())
    }

    fn ensure_same_project(&self, config: &Config, garden: &kube::Config) -> anyhow::Result<()> {
        let current = &self.settings.project;
        match named_project(&self.flags, config, garden)? {
            Some(project) if project != current => {
                bail!(
                    "the project would change from {current:?} to {project:?}; that takes a restart"
                )
            }
            _ => Ok(()),
        }
    }
}

fn report_first_rules(metrics: &Metrics, broken: &[String]) {
    for rule in broken {
        error!(part = RULES, error = rule, "a rule is broken and left out");
    }
    metrics.settings_valid(RULES, broken.is_empty());
}

fn report(metrics: &Metrics, part: &'static str, outcome: anyhow::Result<()>) {
    metrics.settings_reloaded(part, outcome.is_ok());
    match outcome {
        Ok(()) => info!(part, "settings reloaded"),
        Err(fault) => {
            let error = format!("{fault:#}");
            error!(part, error, "a changed file is broken; the last good one stays in force");
        }
    }
}

fn connect(flags: &Flags, garden: &kube::Config, project: &str) -> kube::Result<Arc<Server>> {
    let (namespace, timeout) = (format!("garden-{project}"), flags.gardener_request_timeout);
    Server::new(garden.clone(), namespace, timeout, flags.watch_timeout).map(Arc::new)
}

/// `may_be_absent` applies to the default path only: a file that was named has to exist.
fn read_config(flags: &Flags, files: &mut Files, may_be_absent: bool) -> anyhow::Result<Config> {
    *files = Files::default();
    let named = flags.converter_config_filepath.as_deref();
    let path = named.unwrap_or(Path::new(DEFAULT_CONVERTER_CONFIG));
    let config = match Config::load(path, |path| files.read(path)) {
        Err(_) if named.is_none() && may_be_absent && files.lacks(path) => Config::default(),
        loaded => loaded.map_err(|faults| anyhow!("{faults}"))?,
    };
    ensure!(
        !flags.api_server_acl_enabled || config.acl_config_map().is_some(),
        "{}: converter.kubernetes.kubeApiServer.acl.configMapName: needed with \
         --api-server-acl-enabled",
        path.display()
    );
    Ok(config)
}

fn named_project<'a>(
    flags: &'a Flags,
    config: &'a Config,
    garden: &'a kube::Config,
) -> anyhow::Result<Option<&'a str>> {
    match (flags.gardener_project_name.as_deref(), config.project()) {
        (Some(flag), Some(configured)) if flag != configured => bail!(
            "--gardener-project-name is {flag:?}, but the configuration's \
             converter.gardener.projectName is {configured:?}"
        ),
        (flag, configured) => {
            Ok(flag.or(configured).or(garden.default_namespace.strip_prefix("garden-")))
        }
    }
}
