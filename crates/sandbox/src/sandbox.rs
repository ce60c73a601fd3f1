//! One control-plane namespace and one Gardener project, with all that an operator needs of them.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use serde_json::json;

use crate::api_server::write_private;
use crate::landscape::{install_project, install_registry_cache_roles, settle};
use crate::{Api, ApiServer, Front, Gardener, Json};

const CONVERTER_CONFIG: &str = include_str!("../data/converter-config.json");

/// The name of the service account in both shipped RBAC files.
const ACCOUNT: &str = "trellis";

/// A place for Runtimes and their Shoots. Many can share one [`ApiServer`].
pub struct Sandbox {
    server: Arc<ApiServer>,
    folder: PathBuf,
    namespace: String,
    gardener: Gardener,
    garden: Api,
    _garden_front: Front,
}

/// One operator's way to the servers: fronts of its own, and the shipped RBAC.
#[non_exhaustive]
pub struct Link {
    pub control_plane: Front,
    pub garden: Front,
    /// The flags that make the operator use this link, each as `--name=value`.
    pub flags: Vec<String>,
}

impl Sandbox {
    /// Opens a sandbox on a server that [has the landscape](crate::install_landscape). `folder`
    /// gets `kubeconfig`, `garden.kubeconfig` and `converter-config.json`.
    pub async fn open(
        server: Arc<ApiServer>,
        folder: &Path,
        namespace: &str,
        project: &str,
    ) -> anyhow::Result<Self> {
        install_project(server.api(), namespace, project).await?;
        let gardener = Gardener::start(&server, project, namespace).await?;
        let front = server.front_for(gardener.handler())?;
        let folder = std::path::absolute(folder)?;
        let (url, token) = (front.url(), &server.admin_token);

        server.write_kubeconfig(&folder.join("kubeconfig"), namespace)?;
        server.write_login(&folder.join("garden.kubeconfig"), &url, gardener.namespace(), token)?;
        let config = CONVERTER_CONFIG.replace(r#""demo""#, &json!(project).to_string());
        write_private(&folder.join("converter-config.json"), &config)?;
        write_private(&folder.join("audit-tenants.json"), "{}\n")?;

        let garden = server.api_through(&front)?;
        let namespace = namespace.to_owned();
        Ok(Self { server, folder, namespace, gardener, garden, _garden_front: front })
    }

    pub fn server(&self) -> &ApiServer {
        &self.server
    }

    pub fn gardener(&self) -> &Gardener {
        &self.gardener
    }

    /// A client with every right, whose requests pass Gardener's admission.
    pub fn garden(&self) -> &Api {
        &self.garden
    }

    /// Where Runtimes live.
    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    /// Gives the operator the optional rights that the registry cache needs in Gardener.
    pub async fn allow_registry_cache(&self) -> anyhow::Result<()> {
        let project = self.gardener.namespace();
        install_registry_cache_roles(self.server.api(), project).await?;
        let secrets = format!("/api/v1/namespaces/{project}/secrets");
        self.account_token(project, &[format!("{secrets}/aws-account"), secrets]).await.map(drop)
    }

    /// Makes a link, with its two kubeconfigs in the subfolder `name`.
    pub async fn link(&self, name: &str) -> anyhow::Result<Link> {
        let folder = self.folder.join(name);
        fs::create_dir_all(&folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
        let (kubeconfig, garden_kubeconfig) =
            (folder.join("kubeconfig"), folder.join("garden.kubeconfig"));
        let (namespace, project) = (self.namespace(), self.gardener.namespace());

        let control_plane = self.server.front()?;
        let needs = [format!("/api/v1/namespaces/{namespace}/secrets?limit=1")];
        let token = self.account_token(namespace, &needs).await?;
        self.server.write_login(&kubeconfig, &control_plane.url(), namespace, &token)?;

        let garden = self.server.front_for(self.gardener.handler())?;
        let needs = [
            format!("{}?limit=1", self.gardener.shoots_path()),
            "/apis/core.gardener.cloud/v1beta1/seeds?limit=1".to_owned(),
            "/api/v1/namespaces/kube-system/configmaps/cluster-identity".to_owned(),
        ];
        let token = self.account_token(project, &needs).await?;
        self.server.write_login(&garden_kubeconfig, &garden.url(), project, &token)?;

        let config = self.folder.join("converter-config.json");
        let flags = vec![
            format!("--kubeconfig={}", kubeconfig.display()),
            format!("--namespace={namespace}"),
            format!("--gardener-kubeconfig-path={}", garden_kubeconfig.display()),
            format!("--gardener-project-name={}", self.gardener.project()),
            format!("--converter-config-filepath={}", config.display()),
            "--audit-log-mandatory=false".to_owned(),
        ];
        Ok(Link { control_plane, garden, flags })
    }

    /// A token of the operator's account in `namespace`, once it can read each of `needs`.
    async fn account_token(&self, namespace: &str, needs: &[String]) -> anyhow::Result<String> {
        let path = format!("/api/v1/namespaces/{namespace}/serviceaccounts/{ACCOUNT}/token");
        let request = json!({"spec": {"expirationSeconds": 365 * 24 * 3600}});
        let granted = self.server.api().create(&path, &request).await;
        let token =
            granted.context("cannot get the operator's token")?.text("status.token").to_owned();
        let account = self.server.api().with_token(&token)?;
        for path in needs {
            let right = format!("the operator's right to read {path}");
            settle(&right, || account.get(path)).await?;
        }
        Ok(token)
    }
}
