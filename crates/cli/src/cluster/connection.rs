//! Finding an API server and its credentials the way kubectl does.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{anyhow, ensure};
use kube::Config;
use kube::config::{KubeConfigOptions, Kubeconfig, KubeconfigError};
use trellis_api::names::is_dns_name;
use trellis_view::{Suggest, quote};

use crate::flags::duration;

/// Where the operator looks unless it is told otherwise.
const USUAL_NAMESPACE: &str = "kcp-system";

const CONTEXT_FLAGS: [&str; 3] = ["kubeconfig", "context", "namespace"];
const LOGIN_FLAGS: [&str; 4] = ["cluster", "user", "as", "as-group"];
const TIMEOUT_FLAG: &str = "request-timeout";

/// kubectl's connection flags.
#[derive(clap::Args)]
#[command(next_help_heading = "Connection")]
pub(crate) struct Connection {
    /// The kubeconfig file [default: $KUBECONFIG, ~/.kube/config]
    #[arg(long, global = true, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig context
    #[arg(long, global = true, value_name = "NAME")]
    context: Option<String>,
    /// The namespace [default: the context's, else kcp-system]
    #[arg(short, long, global = true, value_name = "NAME")]
    namespace: Option<String>,
    /// The kubeconfig cluster
    #[arg(long, global = true, value_name = "NAME")]
    cluster: Option<String>,
    /// The kubeconfig user
    #[arg(long, global = true, value_name = "NAME")]
    user: Option<String>,
    /// The user to impersonate
    #[arg(long = "as", global = true, value_name = "USER")]
    impersonate: Option<String>,
    /// A group to impersonate; repeatable
    #[arg(long, global = true, value_name = "GROUP")]
    as_group: Vec<String>,
    /// How long one request may take; 0 for no limit
    #[arg(long, global = true, value_name = "TIME", default_value = "1m", value_parser = duration)]
    request_timeout: Duration,
    /// The flags that have been read.
    #[arg(skip)]
    used: RefCell<BTreeSet<&'static str>>,
}

impl Connection {
    /// The flags that nothing has read so far, whether or not they were given.
    pub(crate) fn unused(&self) -> Vec<&'static str> {
        let flags = CONTEXT_FLAGS.into_iter().chain(LOGIN_FLAGS).chain([TIMEOUT_FLAG]);
        flags.filter(|flag| !self.used.borrow().contains(flag)).collect()
    }

    pub(super) fn request_timeout(&self) -> Duration {
        self.used.borrow_mut().insert(TIMEOUT_FLAG);
        self.request_timeout
    }

    /// The namespace for a new manifest. Unlike [`config`](Self::config), it needs no kubeconfig.
    pub(crate) fn namespace(&self) -> anyhow::Result<String> {
        self.used.borrow_mut().insert("namespace");
        if let Some(namespace) = self.namespace.clone().filter(|name| !name.is_empty()) {
            ensure!(is_dns_name(&namespace), "{namespace:?} is not the name of a namespace");
            return Ok(namespace);
        }
        self.used.borrow_mut().extend(CONTEXT_FLAGS);
        let of_context = read(self.kubeconfig.as_deref())
            .and_then(|kubeconfig| namespace_of(&kubeconfig, self.context.as_ref()));
        let namespace = match of_context {
            Err(_) if self.kubeconfig.is_none() && self.context.is_none() => None,
            named => named?.filter(|name| !name.is_empty()),
        };
        Ok(namespace.unwrap_or_else(|| USUAL_NAMESPACE.to_owned()))
    }

    pub(crate) fn names_namespace(&self) -> bool {
        self.namespace.is_some()
    }

    /// The chosen context. Its default namespace is the one that the verbs work in.
    pub(crate) async fn config(&self) -> anyhow::Result<Config> {
        self.config_or_in(USUAL_NAMESPACE).await
    }

    pub(super) async fn config_or_in(&self, usual_namespace: &str) -> anyhow::Result<Config> {
        self.used.borrow_mut().extend(CONTEXT_FLAGS.into_iter().chain(LOGIN_FLAGS));
        let options = KubeConfigOptions {
            context: self.context.clone(),
            cluster: self.cluster.clone(),
            user: self.user.clone(),
        };
        let (mut config, namespace) = match load(self.kubeconfig.as_deref(), &options).await {
            Ok(loaded) => loaded,
            // In a pod, as in a CI job, the service account stands in for a kubeconfig.
            Err(error) if self.names_nothing() => (Config::incluster().map_err(|_| error)?, None),
            Err(error) => return Err(error),
        };
        let namespace = self.namespace.clone().or(namespace).filter(|name| !name.is_empty());
        config.default_namespace = namespace.unwrap_or_else(|| usual_namespace.to_owned());
        if self.impersonate.is_some() {
            config.auth_info.impersonate.clone_from(&self.impersonate);
        }
        if !self.as_group.is_empty() {
            config.auth_info.impersonate_groups = Some(self.as_group.clone());
        }
        Ok(config)
    }

    /// The value of `--namespace`.
    pub(crate) fn stated_namespace(&self) -> Option<&str> {
        self.namespace.as_deref()
    }

    fn names_nothing(&self) -> bool {
        self.kubeconfig.is_none()
            && [&self.context, &self.cluster, &self.user].iter().all(|flag| flag.is_none())
            && std::env::var_os("KUBECONFIG").is_none()
    }

    /// Suggests commands that reach the same cluster. `default_namespace` is the context's, if known.
    pub(crate) fn suggest(&self, default_namespace: Option<&str>) -> Suggest {
        let kubeconfig = self.kubeconfig.as_ref().map(|path| path.display().to_string());
        let flags = [
            ("kubeconfig", &kubeconfig),
            ("context", &self.context),
            ("cluster", &self.cluster),
            ("user", &self.user),
            ("as", &self.impersonate),
        ];
        let flags = flags.into_iter().filter_map(|(flag, value)| Some((flag, value.as_ref()?)));
        let groups = self.as_group.iter().map(|group| ("as-group", group));
        let flags = flags.chain(groups).map(|(flag, value)| format!(" --{flag}={}", quote(value)));
        Suggest::new(flags.collect(), default_namespace.filter(|_| self.namespace.is_none()))
    }
}

/// A context's configuration, and the namespace that it names.
pub(super) async fn load(
    path: Option<&Path>,
    options: &KubeConfigOptions,
) -> anyhow::Result<(Config, Option<String>)> {
    let kubeconfig = read(path)?;
    let namespace = namespace_of(&kubeconfig, options.context.as_ref())?;
    let config = Config::from_custom_kubeconfig(kubeconfig, options).await;
    let mut config = config.map_err(kubeconfig_error)?;
    // As in kubectl, loopback is never reached through a proxy.
    if matches!(config.cluster_url.host(), Some("localhost" | "127.0.0.1" | "[::1]")) {
        config.proxy_url = None;
    }
    Ok((config, namespace))
}

fn read(path: Option<&Path>) -> anyhow::Result<Kubeconfig> {
    path.map_or_else(Kubeconfig::read, Kubeconfig::read_from).map_err(kubeconfig_error)
}

fn namespace_of(
    kubeconfig: &Kubeconfig,
    chosen: Option<&String>,
) -> anyhow::Result<Option<String>> {
    let Some(name) = chosen.or(kubeconfig.current_context.as_ref()) else { return Ok(None) };
    let named = kubeconfig.contexts.iter().find(|context| context.name == *name);
    let named =
        named.ok_or_else(|| kubeconfig_error(KubeconfigError::LoadContext(name.clone())))?;
    Ok(named.context.as_ref().and_then(|context| context.namespace.clone()))
}

fn kubeconfig_error(error: KubeconfigError) -> anyhow::Error {
    match error {
        KubeconfigError::ReadConfig(error, path) => {
            anyhow!("cannot read the kubeconfig {}: {error}", path.display())
        }
        // The parser's message quotes the lines around the fault, which may hold a key.
        KubeconfigError::Parse(error) => match error.location() {
            Some(location) => anyhow!("the kubeconfig has a fault in line {}", location.line()),
            None => anyhow!("the kubeconfig does not parse"),
        },
        KubeconfigError::CurrentContextNotSet => {
            anyhow!("the kubeconfig has no current context; choose one with --context")
        }
        KubeconfigError::LoadContext(name) => anyhow!("the kubeconfig has no context {name:?}"),
        error => anyhow!("the kubeconfig cannot be used: {error}"),
    }
}
