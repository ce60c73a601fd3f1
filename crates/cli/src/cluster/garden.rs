//! The Gardener project. The plugin reads it and asks for dry runs, and changes nothing in it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use k8s_openapi::api::core::v1::ConfigMap;
use kube::api::{ListParams, PostParams};
use kube::client::Body;
use kube::config::KubeConfigOptions;
use kube::core::{Request, Status};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use serde_json::value::RawValue;
use trellis_api::gardener::{CloudProfile, GROUP, VERSION};
use trellis_api::names::is_dns_name;
use trellis_view::{Suggest, quote};

use super::connection::{Connection, load};
use super::runtimes::ControlPlane;
use super::server::Server;

#[derive(clap::Args)]
#[command(next_help_heading = "Gardener")]
pub(crate) struct GardenFlags {
    /// A kubeconfig for Gardener
    #[arg(long, env = "TRELLIS_GARDENER_KUBECONFIG", value_name = "FILE")]
    pub(crate) gardener_kubeconfig: Option<PathBuf>,
    /// The Gardener project [default: the configuration's, else the kubeconfig's]
    #[arg(long, env = "TRELLIS_PROJECT", value_name = "NAME")]
    pub(crate) project: Option<String>,
}

pub(crate) struct Garden {
    server: Server,
    pub(crate) project: String,
}

impl Garden {
    /// `purpose` is what needs Gardener, and `configured` the converter configuration's project.
    pub(crate) async fn connect(
        flags: &GardenFlags,
        connection: &Connection,
        configured: Option<&str>,
        purpose: &str,
    ) -> anyhow::Result<Self> {
        let Some(path) = &flags.gardener_kubeconfig else {
            bail!("{purpose} needs Gardener: give --gardener-kubeconfig FILE");
        };
        let (server, namespace) = open(path, connection).await?;
        let of_context = namespace.as_deref().and_then(|name| name.strip_prefix("garden-"));
        let Some(project) = flags.project.as_deref().or(configured).or(of_context) else {
            bail!("{purpose} needs the Gardener project: give --project NAME");
        };
        ensure!(is_dns_name(project), "{project:?} is not the name of a project");
        Ok(Self { server, project: project.to_owned() })
    }

    /// The project's namespace, for the verbs that read its Shoots as they read Runtimes.
    pub(super) fn into_plane(self, kubeconfig: &Path) -> ControlPlane {
        let Self { server, project } = self;
        let kubeconfig = quote(&kubeconfig.display().to_string());
        let flags = format!(" --gardener-kubeconfig={kubeconfig} --project={project}");
        let namespace = format!("garden-{project}");
        ControlPlane { server, suggest: Suggest::new(flags, Some(&namespace)), namespace }
    }

    fn path_of_shoots(&self) -> String {
        format!("/apis/{GROUP}/{VERSION}/namespaces/garden-{}/shoots", self.project)
    }

    pub(crate) async fn shoot<T: DeserializeOwned>(&self, name: &str) -> anyhow::Result<Option<T>> {
        if !is_dns_name(name) {
            return Ok(None);
        }
        let shoot = self.server.get(&self.path_of_shoots(), name).await;
        shoot.with_context(|| format!("cannot read Shoot {name} of project {}", self.project))
    }

    pub(crate) async fn each_shoot(&self, visit: impl FnMut(Value)) -> anyhow::Result<()> {
        let listed = self.server.each(&self.path_of_shoots(), ListParams::default(), visit).await;
        listed.with_context(|| format!("cannot list the Shoots of project {}", self.project))
    }

    /// All objects of a kind that belongs to no project, such as `seeds`.
    pub(crate) async fn list<T: DeserializeOwned>(&self, plural: &str) -> anyhow::Result<Vec<T>> {
        list(&self.server, plural).await
    }

    pub(crate) async fn config_map(&self, name: &str) -> anyhow::Result<Option<ConfigMap>> {
        let path = format!("/api/v1/namespaces/garden-{}/configmaps", self.project);
        let found = self.server.get(&path, name).await;
        found.with_context(|| format!("cannot read ConfigMap {name} of project {}", self.project))
    }

    /// The names of the project's SecretBindings and CredentialsBindings that serve `provider`.
    pub(crate) async fn bindings(&self, provider: &str) -> anyhow::Result<BTreeSet<String>> {
        let mut names = BTreeSet::new();
        for (group, plural) in [
            ("core.gardener.cloud/v1beta1", "secretbindings"),
            ("security.gardener.cloud/v1alpha1", "credentialsbindings"),
        ] {
            let path = format!("/apis/{group}/namespaces/garden-{}/{plural}", self.project);
            let visit = |binding: Value| {
                // An old SecretBinding may serve several providers, or name none.
                let types = binding["provider"]["type"].as_str();
                if types.is_none_or(|types| types.split(',').any(|type_| type_ == provider)) {
                    names.extend(binding["metadata"]["name"].as_str().map(str::to_owned));
                }
            };
            let listed = self.server.each(&path, ListParams::default(), visit).await;
            listed.with_context(|| format!("cannot list the {plural} of {}", self.project))?;
        }
        Ok(names)
    }

    /// Asks whether Gardener would create `shoot`, or put it in the place of `live`.
    pub(crate) async fn dry_run(
        &self,
        name: &str,
        shoot: &Value,
        live: Option<&RawValue>,
    ) -> anyhow::Result<DryRun> {
        let params = PostParams { dry_run: true, ..PostParams::default() };
        let shoots = Request::new(self.path_of_shoots());
        let body = trellis_shoot::request_body(shoot, live.map(RawValue::get)).into_bytes();
        let request = match live {
            Some(_) => shoots.replace(name, &params, body)?,
            None => shoots.create(&params, body)?,
        };
        // kube's typed requests drop the headers.
        let exchange = async {
            let (head, body) = self.server.client.send(request.map(Body::from)).await?.into_parts();
            Ok((head, body.collect_bytes().await?))
        };
        let answer = self.server.expect_ok(exchange).await;
        let (head, body) = answer.context("Gardener's dry run failed")?;
        let refusal = (!head.status.is_success())
            .then(|| serde_json::from_slice(&body))
            .transpose()
            .with_context(|| format!("Gardener's dry run failed: HTTP {}", head.status))?;
        if refusal.is_none() {
            self.server.decode::<IgnoredAny>(&self.path_of_shoots(), name, &body)?;
        }
        let warnings = head.headers.get_all("warning").iter();
        let warnings = warnings.filter_map(|header| warning_text(header.as_bytes())).collect();
        Ok(DryRun { refusal, warnings })
    }
}

/// Needs no project, unlike a [`Garden`].
pub(crate) async fn cloud_profiles(
    kubeconfig: &Path,
    connection: &Connection,
) -> anyhow::Result<Vec<CloudProfile>> {
    list(&open(kubeconfig, connection).await?.0, "cloudprofiles").await
}

/// The server, and the namespace of the kubeconfig's context.
async fn open(
    kubeconfig: &Path,
    connection: &Connection,
) -> anyhow::Result<(Server, Option<String>)> {
    let loaded = load(Some(kubeconfig), &KubeConfigOptions::default()).await;
    let (config, namespace) = loaded.context("--gardener-kubeconfig")?;
    Ok((Server::new(config, connection)?, namespace))
}

async fn list<T: DeserializeOwned>(server: &Server, plural: &str) -> anyhow::Result<Vec<T>> {
    let path = format!("/apis/{GROUP}/{VERSION}/{plural}");
    let listed = server.list(&path, ListParams::default()).await;
    listed.with_context(|| format!("cannot list Gardener's {plural}"))
}

pub(crate) struct DryRun {
    pub(crate) refusal: Option<Status>,
    pub(crate) warnings: Vec<String>,
}

/// The text of a header such as `299 - "the field is deprecated"`. Kubernetes escapes only quotes
/// and backslashes in it, as JSON does.
fn warning_text(header: &[u8]) -> Option<String> {
    let quoted = header.splitn(3, |byte| *byte == b' ').nth(2)?;
    let text: String = serde_json::Deserializer::from_slice(quoted).into_iter().next()?.ok()?;
    Some(trellis_diagnose::sanitize(&text, 500))
}
