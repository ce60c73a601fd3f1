//! Finding an API server and its credentials the way kubectl does.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::anyhow;
use kube::Config;
use kube::config::{KubeConfigOptions, Kubeconfig, KubeconfigError};
use trellis_view::{Suggest, quote};

use crate::flags::duration;

/// Where the operator looks unless it is told otherwise.
const USUAL_NAMESPACE: &str = "kcp-system";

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
    pub(super) request_timeout: Duration,
}

impl Connection {
    /// The chosen context. Its default namespace is the one that the verbs work in.
    pub(crate) async fn config(&self) -> anyhow::Result<Config> {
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
        config.default_namespace = namespace.unwrap_or_else(|| USUAL_NAMESPACE.to_owned());
        if self.impersonate.is_some() {
            config.auth_info.impersonate.clone_from(&self.impersonate);
        }
        if !self.as_group.is_empty() {
            config.auth_info.impersonate_groups = Some(self.as_group.clone());
        }
        Ok(config)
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
    let kubeconfig = path.map_or_else(Kubeconfig::read, Kubeconfig::read_from);
    let kubeconfig = kubeconfig.map_err(kubeconfig_error)?;
    let chosen = options.context.as_ref().or(kubeconfig.current_context.as_ref());
    let context = kubeconfig.contexts.iter().find(|context| Some(&context.name) == chosen);
    let namespace = context.and_then(|named| named.context.as_ref()?.namespace.clone());
    let config = Config::from_custom_kubeconfig(kubeconfig, options).await;
    let mut config = config.map_err(kubeconfig_error)?;
    // As in kubectl, loopback is never reached through a proxy.
    if matches!(config.cluster_url.host(), Some("localhost" | "127.0.0.1" | "[::1]")) {
        config.proxy_url = None;
    }
    Ok((config, namespace))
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
