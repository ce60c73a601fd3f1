//! A real etcd and kube-apiserver, and Gardener's API server if asked for.

use std::ffi::OsStr;
use std::fs::{self, DirBuilder};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use parking_lot::Mutex;
use rcgen::KeyPair;
use rustls::ServerConfig;
use serde_json::json;

use crate::pki::{Authority, RsaKey, random_token};
use crate::wire::Handler;
use crate::{Api, Front, Port, Process, aggregation, find_tool};

/// Starting takes seconds, but far longer on a machine that is busy compiling.
const PATIENCE: Duration = Duration::from_secs(300);

/// A kube-apiserver with RBAC on, and its etcd, on loopback. Both stop when this is dropped.
pub struct ApiServer {
    pub(crate) folder: PathBuf,
    pub(crate) port: Port,
    etcd_ports: [Port; 2],
    pub(crate) authority: Authority,
    tls: Arc<ServerConfig>,
    pub(crate) admin_token: String,
    api: Api,
    gardener: Option<RealGardener>,
    kube_apiserver: Mutex<Option<Process>>,
    etcd: Mutex<Option<Process>>,
}

struct RealGardener {
    process: Mutex<Process>,
    _port: Port,
    client_ca_key: Arc<RsaKey>,
}

impl ApiServer {
    /// Starts empty, with its data, keys and logs in `folder`.
    pub async fn start(folder: &Path) -> anyhow::Result<Self> {
        let server = Self::stopped(folder)?;
        server.restart().await?;
        Ok(server)
    }

    /// Has its address, its keys and its etcd. [`Self::restart`] does the rest.
    pub(crate) fn stopped(folder: &Path) -> anyhow::Result<Self> {
        let created = DirBuilder::new().recursive(true).mode(0o700).create(folder);
        created.with_context(|| format!("cannot create {}", folder.display()))?;
        let authority = Authority::new()?;
        let identity = authority.server(&["localhost", aggregation::SERVICE_HOST])?;
        let accounts = KeyPair::generate()?;
        let admin_token = random_token()?;
        let files = [
            ("ca.crt", authority.pem()),
            ("server.crt", identity.certificate.pem()),
            ("server.key", identity.key.serialize_pem()),
            ("accounts.key", accounts.serialize_pem()),
            ("accounts.pub", accounts.public_key_pem()),
            ("tokens.csv", format!("{admin_token},admin,admin,system:masters\n")),
        ];
        for (name, content) in files.into_iter().chain(aggregation::proxy_files()?) {
            write_private(&folder.join(name), &content)?;
        }

        let port = Port::claim()?;
        let server = Self {
            folder: folder.canonicalize()?,
            api: Api::new(&format!("https://{}", port.address()), &authority, &admin_token)?,
            port,
            etcd_ports: [Port::claim()?, Port::claim()?],
            tls: identity.tls()?,
            authority,
            admin_token,
            gardener: None,
            kube_apiserver: Mutex::default(),
            etcd: Mutex::default(),
        };
        server.clear_etcd()?;
        *server.etcd.lock() = Some(server.spawn_etcd()?);
        Ok(server)
    }

    /// Like [`Self::start`], with `gardener-apiserver` serving Gardener's API groups.
    pub async fn start_with_gardener(folder: &Path) -> anyhow::Result<Self> {
        find_tool("gardener-apiserver")?;
        let key = tokio::task::spawn_blocking(RsaKey::generate);
        let mut server = Self::start(folder).await?;
        aggregation::await_proxy_config(&server.api).await?;
        server.write_kubeconfig(&server.folder.join(aggregation::KUBECONFIG), "default")?;

        let port = Port::claim()?;
        let address = port.address();
        let flags = [server.serving_flags(&port), aggregation::gardener_flags()].concat();
        let process = server.spawn("gardener-apiserver", &flags)?.into();
        server.gardener =
            Some(RealGardener { process, _port: port, client_ca_key: key.await??.into() });
        let direct =
            Api::new(&format!("https://{address}"), &server.authority, &server.admin_token)?;
        server.await_ready("gardener-apiserver", &direct).await?;
        aggregation::register(&server.api, address, &server.authority).await?;
        Ok(server)
    }

    /// The key with which the real Gardener signs kubeconfigs. `None` if Gardener is simulated.
    pub(crate) fn client_ca_key(&self) -> Option<Arc<RsaKey>> {
        self.gardener.as_ref().map(|gardener| gardener.client_ca_key.clone())
    }

    /// A client with every right, past any front.
    pub fn api(&self) -> &Api {
        &self.api
    }

    /// A client with every right, through one of this server's fronts.
    pub fn api_through(&self, front: &Front) -> anyhow::Result<Api> {
        Api::new(&front.url(), &self.authority, &self.admin_token)
    }

    pub fn url(&self) -> String {
        format!("https://{}", self.port.address())
    }

    /// The ids of the kube-apiserver and etcd, for measuring them.
    pub fn process_ids(&self) -> Vec<u32> {
        let processes = [&self.kube_apiserver, &self.etcd];
        processes.iter().filter_map(|process| process.lock().as_ref().map(Process::id)).collect()
    }

    /// Writes a kubeconfig with every right.
    pub fn write_kubeconfig(&self, path: &Path, namespace: &str) -> anyhow::Result<()> {
        self.write_login(path, &self.url(), namespace, &self.admin_token)
    }

    /// Kills the kube-apiserver. etcd keeps the objects.
    pub fn stop(&self) {
        self.kube_apiserver.lock().take();
    }

    /// Kills the kube-apiserver if it runs, starts it at the same address, and waits until it is
    /// ready.
    pub async fn restart(&self) -> anyhow::Result<()> {
        self.stop();
        *self.kube_apiserver.lock() = Some(self.spawn_kube_apiserver()?);
        self.await_ready("kube-apiserver", &self.api).await
    }

    /// Copies etcd's data, with both servers stopped meanwhile.
    pub async fn back_up(&self) -> anyhow::Result<()> {
        self.with_etcd_stopped(|| {
            let mut copy = Command::new("cp");
            let copied =
                copy.args(["-R", "etcd", "etcd-backup"]).current_dir(&self.folder).status()?;
            anyhow::ensure!(copied.success(), "cannot copy etcd's data");
            Ok(())
        })
        .await
    }

    /// Puts etcd back to the backup, resource versions included.
    pub async fn restore(&self) -> anyhow::Result<()> {
        self.with_etcd_stopped(|| {
            self.clear_etcd()?;
            Ok(fs::rename(self.folder.join("etcd-backup"), self.folder.join("etcd"))?)
        })
        .await
    }

    async fn with_etcd_stopped(
        &self,
        work: impl FnOnce() -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        self.stop();
        self.etcd.lock().take();
        work()?;
        *self.etcd.lock() = Some(self.spawn_etcd()?);
        self.restart().await
    }

    fn clear_etcd(&self) -> anyhow::Result<()> {
        let data = self.folder.join("etcd");
        if data.exists() {
            fs::remove_dir_all(&data)
                .with_context(|| format!("cannot clear {}", data.display()))?;
        }
        Ok(())
    }

    async fn await_ready(&self, name: &str, api: &Api) -> anyhow::Result<()> {
        let deadline = Instant::now() + PATIENCE;
        while let Err(refusal) = api.get("/readyz").await {
            ensure_running("etcd", self.etcd.lock().as_mut())?;
            ensure_running("kube-apiserver", self.kube_apiserver.lock().as_mut())?;
            if let Some(gardener) = &self.gardener {
                ensure_running("gardener-apiserver", Some(&mut gardener.process.lock()))?;
            }
            if Instant::now() > deadline {
                bail!("{name} is not ready ({refusal}); see {}", self.folder.display());
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        Ok(())
    }

    /// A new front that passes every request on to this server.
    pub fn front(&self) -> anyhow::Result<Front> {
        self.front_for(self.api.clone().into_handler())
    }

    /// A front that this server's clients trust.
    pub(crate) fn front_for(&self, handler: Handler) -> anyhow::Result<Front> {
        Ok(Front::open(self.tls.clone(), handler)?)
    }

    pub(crate) fn write_login(
        &self,
        path: &Path,
        url: &str,
        namespace: &str,
        token: &str,
    ) -> anyhow::Result<()> {
        let user = ("sandbox", json!({"token": token}));
        write_private(
            path,
            &self.authority.kubeconfig(&[("sandbox".into(), url)], namespace, user)?,
        )
    }

    fn spawn_etcd(&self) -> anyhow::Result<Process> {
        let [clients, peers] =
            self.etcd_ports.each_ref().map(|port| format!("http://{}", port.address()));
        self.spawn(
            "etcd",
            &[
                "--data-dir=etcd",
                &format!("--listen-client-urls={clients}"),
                &format!("--advertise-client-urls={clients}"),
                &format!("--listen-peer-urls={peers}"),
                &format!("--initial-advertise-peer-urls={peers}"),
                &format!("--initial-cluster=default={peers}"),
                "--quota-backend-bytes=8000000000",
                // The log of the last 100,000 writes would otherwise stay in memory.
                "--snapshot-count=5000",
                "--unsafe-no-fsync",
                "--logger=zap",
                "--log-level=info",
            ],
        )
    }

    fn spawn_kube_apiserver(&self) -> anyhow::Result<Process> {
        let own = [
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--service-cluster-ip-range=10.0.0.0/24",
            "--client-ca-file=ca.crt",
            "--token-auth-file=tokens.csv",
            "--authorization-mode=RBAC",
            "--feature-gates=ClusterTrustBundle=true",
            "--runtime-config=certificates.k8s.io/v1beta1=true",
            "--service-account-issuer=sandbox",
            "--service-account-key-file=accounts.pub",
            "--service-account-signing-key-file=accounts.key",
        ];
        let mut flags = self.serving_flags(&self.port);
        flags.extend(own.into_iter().chain(aggregation::PROXY_FLAGS).map(String::from));
        self.spawn("kube-apiserver", &flags)
    }

    /// The flags that both API servers take.
    fn serving_flags(&self, port: &Port) -> Vec<String> {
        vec![
            format!("--etcd-servers=http://{}", self.etcd_ports[0].address()),
            format!("--secure-port={}", port.address().port()),
            "--bind-address=127.0.0.1".into(),
            "--tls-cert-file=server.crt".into(),
            "--tls-private-key-file=server.key".into(),
            // A 429 should come from a front that was told to send one, never from load.
            "--enable-priority-and-fairness=false".into(),
            "--max-requests-inflight=0".into(),
            "--max-mutating-requests-inflight=0".into(),
            "--profiling=false".into(),
        ]
    }

    pub(crate) fn spawn(&self, tool: &str, flags: &[impl AsRef<OsStr>]) -> anyhow::Result<Process> {
        let mut command = Command::new(std::path::absolute(find_tool(tool)?)?);
        // Collecting garbage less often saves CPU, and the limit keeps a large fleet in bounds.
        command.env_clear().env("GOGC", "300").env("GOMEMLIMIT", "6GiB");
        let log = self.folder.join(format!("{tool}.log"));
        Process::spawn(command.args(flags).current_dir(&self.folder), &log)
    }
}

pub(crate) fn ensure_running(name: &str, process: Option<&mut Process>) -> anyhow::Result<()> {
    if let Some(process) = process
        && let Some(status) = process.exit_status()
    {
        bail!("{name} ended with {status}. {}", process.log_tail());
    }
    Ok(())
}

/// Writes a file for its owner alone. Whoever reads it meanwhile sees the old or the new one whole.
pub(crate) fn write_private(path: &Path, content: &str) -> anyhow::Result<()> {
    let draft = path.with_added_extension("new");
    let file = fs::File::options().write(true).create(true).truncate(true).mode(0o600).open(&draft);
    file.and_then(|mut file| file.write_all(content.as_bytes()))
        .and_then(|()| fs::rename(&draft, path))
        .with_context(|| format!("cannot write {}", path.display()))
}
