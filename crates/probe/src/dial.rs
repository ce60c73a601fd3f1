//! From a name to a TLS stream, one stage at a time.

use std::convert::Infallible;
use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use futures::future::{ready, select_ok};
use http::{HeaderValue, Uri};
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::rt::TokioIo;
use kube::client::ConfigExt;
use rustls::pki_types::ServerName;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::time::{Instant, sleep, timeout_at};
use tokio_rustls::TlsConnector;
use tower::{ServiceExt, service_fn};

use crate::access::Access;
use crate::endpoint::Endpoint;
use crate::failure::Failure;
use crate::network::{Network, is_placeholder};
use crate::report::{Outcome, Report, Stage};

/// How long each of a name's addresses has to itself before the next is tried as well.
const ATTEMPT_DELAY: Duration = Duration::from_millis(250);
const MAX_ADDRESSES: usize = 8;

pub(crate) trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

/// Opens connections to one API server.
pub(crate) struct Dialer {
    network: Arc<dyn Network>,
    pub(crate) server: Endpoint,
    proxy: Option<Proxy>,
    tls: Option<Tls>,
}

struct Proxy {
    url: Uri,
    endpoint: Endpoint,
}

struct Tls {
    connector: TlsConnector,
    name: ServerName<'static>,
    verifies: bool,
}

impl Dialer {
    pub(crate) fn new(network: Arc<dyn Network>, access: &Access) -> Result<Self, Failure> {
        let server = access.server.clone();
        let proxy = access.config.proxy_url.as_ref();
        let proxy = proxy.filter(|_| network.uses_proxies() && !server.is_local());
        let proxy = proxy.map(Proxy::new).transpose()?;
        let tls = server.tls.then(|| Tls::new(access)).transpose()?;
        Ok(Self { network, server, proxy, tls })
    }

    /// Notes each stage that passes in `report`.
    pub(crate) async fn dial(
        &self,
        deadline: Instant,
        report: &mut Report,
    ) -> Result<Box<dyn Stream>, Failure> {
        let hop = self.proxy.as_ref().map_or(&self.server, |proxy| &proxy.endpoint);

        let addresses = if let Some(ip) = hop.ip() {
            report.note(Stage::Name, Outcome::Skipped, "the endpoint is an IP address");
            vec![ip]
        } else {
            let found = with_deadline(deadline, self.resolve(&hop.host)).await;
            let found = found.map_err(|error| Failure::unresolved(hop, &error))?;
            report.note(Stage::Name, Outcome::Passed, &hop.host);
            found
        };

        let (placeholders, real): (Vec<_>, Vec<_>) =
            addresses.into_iter().partition(|address| is_placeholder(*address));
        if let (Some(placeholder), []) = (placeholders.iter().min(), &real[..]) {
            return Err(Failure::placeholder(hop, *placeholder));
        }
        let listed: Vec<_> = real.iter().map(IpAddr::to_string).collect();
        report.note(Stage::Address, Outcome::Passed, listed.join(", "));

        let tcp = with_deadline(deadline, self.connect(&real, hop.port)).await;
        let mut tcp = tcp.map_err(|error| Failure::unconnected(hop, &error))?;
        if let Some(proxy) = &self.proxy {
            let tunnel = with_deadline(deadline, proxy.tunnel(tcp, &self.server)).await;
            tcp = tunnel.map_err(|error| Failure::proxy_refused(hop, &self.server, &error))?;
            report.note(Stage::Tcp, Outcome::Passed, format!("{} by proxy", self.server));
        } else {
            report.note(Stage::Tcp, Outcome::Passed, format!("port {} is open", hop.port));
        }

        let Some(tls) = &self.tls else {
            report.note(Stage::Tls, Outcome::Skipped, "the endpoint is plain HTTP");
            return Ok(Box::new(tcp));
        };
        let stream = with_deadline(deadline, tls.connector.connect(tls.name.clone(), tcp)).await;
        let stream = stream.map_err(|error| Failure::handshake(&self.server, &error))?;
        if tls.verifies {
            report.note(Stage::Tls, Outcome::Passed, "the certificate is trusted");
        } else {
            report.note(Stage::Tls, Outcome::Skipped, "the kubeconfig turns verification off");
        }
        Ok(Box::new(stream))
    }

    async fn resolve(&self, name: &str) -> io::Result<Vec<IpAddr>> {
        let addresses = self.network.resolve(name).await?;
        if addresses.is_empty() {
            return Err(io::Error::new(io::ErrorKind::NotFound, "no such host"));
        }
        Ok(addresses)
    }

    /// One dead address of a load balancer must not use up the whole deadline.
    async fn connect(&self, addresses: &[IpAddr], port: u16) -> io::Result<TcpStream> {
        let attempts = addresses.iter().take(MAX_ADDRESSES).zip(0..).map(|(&address, place)| {
            Box::pin(async move {
                if place > 0 {
                    sleep(ATTEMPT_DELAY * place).await;
                }
                self.network.connect(SocketAddr::new(address, port)).await
            })
        });
        let (stream, _) = select_ok(attempts.collect::<Vec<_>>()).await?;
        stream.set_nodelay(true)?;
        Ok(stream)
    }
}

impl Tls {
    fn new(access: &Access) -> Result<Self, Failure> {
        // rustls panics if a program links two providers and has chosen neither.
        #[expect(deprecated, reason = "a program that wants another provider installs it first")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let config = access.config.rustls_client_config().map_err(|e| Failure::credentials(&e))?;
        let name = access.config.tls_server_name.as_ref().unwrap_or(&access.server.host);
        let name = ServerName::try_from(name.clone())
            .map_err(|_| Failure::unusable_kubeconfig("its server's name is not a DNS name"))?;
        let verifies = !access.config.accept_invalid_certs;
        Ok(Self { connector: Arc::new(config).into(), name, verifies })
    }
}

impl Proxy {
    fn new(url: &Uri) -> Result<Self, Failure> {
        let endpoint = Endpoint::of(url).filter(|endpoint| !endpoint.tls).ok_or_else(|| {
            Failure::unusable_kubeconfig("its proxy is neither http:// nor socks5://")
        })?;
        Ok(Self { url: url.clone(), endpoint })
    }

    /// Asks the proxy, over `tcp`, for a connection to `server`.
    async fn tunnel(&self, tcp: TcpStream, server: &Endpoint) -> io::Result<TcpStream> {
        let target: Uri = format!("https://{server}").parse().map_err(io::Error::other)?;
        let mut tcp = Some(TokioIo::new(tcp));
        let open = service_fn(move |_: Uri| {
            ready(Ok::<_, Infallible>(tcp.take().expect("a one-shot service is called once")))
        });
        let stream = if self.url.scheme_str() == Some("http") {
            let mut tunnel = Tunnel::new(self.url.clone(), open);
            if let Some((user, password)) = self.login() {
                let basic = format!("Basic {}", BASE64_STANDARD.encode(user + ":" + &password));
                tunnel = tunnel.with_auth(HeaderValue::try_from(basic).map_err(io::Error::other)?);
            }
            tunnel.oneshot(target).await.map_err(io::Error::other)?
        } else {
            let mut socks = SocksV5::new(self.url.clone(), open);
            if let Some((user, password)) = self.login() {
                socks = socks.with_auth(user, password);
            }
            socks.oneshot(target).await.map_err(|error| io::Error::other(error.to_string()))?
        };
        Ok(stream.into_inner())
    }

    fn login(&self) -> Option<(String, String)> {
        let (login, _) = self.url.authority()?.as_str().rsplit_once('@')?;
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        let decode = |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into();
        Some((decode(user), decode(password)))
    }
}

/// `work`, or a time-out at `deadline`.
async fn with_deadline<T>(
    deadline: Instant,
    work: impl Future<Output = io::Result<T>>,
) -> io::Result<T> {
    timeout_at(deadline, work).await.unwrap_or_else(|_| Err(io::ErrorKind::TimedOut.into()))
}
