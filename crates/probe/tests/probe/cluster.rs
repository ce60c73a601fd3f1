//! A TLS server that answers from a script, and a network that can reach only that.

use std::collections::HashMap;
use std::convert::Infallible;
use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use futures::future::BoxFuture;
use http::{Request, Response};
use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper_util::rt::TokioIo;
use rcgen::{CertificateParams, KeyPair};
use rustls::ServerConfig;
use rustls::pki_types::PrivatePkcs8KeyDer;
use serde_json::{Value, json};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;
use trellis_api::gardener::Pool;
use trellis_diagnose::Catalogue;
use trellis_probe::{Access, LoopbackOnly, Network, Prober, Report};

pub(crate) const HOST: &str = "api.cluster.test";
/// Shaped as an ID token that expires in the year 2100.
pub(crate) const TOKEN: &str = "e30.eyJleHAiOjQxMDI0NDQ4MDB9.c2ln";
pub(crate) const LOOPBACK: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);
pub(crate) const PATIENCE: Duration = Duration::from_secs(60);
/// As a status: the server takes the request and never answers.
pub(crate) const SILENCE: u16 = 0;

type Script = Arc<Mutex<HashMap<String, (u16, Bytes)>>>;

pub(crate) struct Cluster {
    pub(crate) port: u16,
    pub(crate) authority: String,
    script: Script,
}

impl Cluster {
    pub(crate) async fn start() -> Self {
        Self::with_certificate(CertificateParams::new([HOST.to_owned()]).unwrap()).await
    }

    pub(crate) async fn with_certificate(params: CertificateParams) -> Self {
        let key = KeyPair::generate().unwrap();
        let certificate = params.self_signed(&key).unwrap();
        let key = PrivatePkcs8KeyDer::from(key.serialize_der()).into();
        #[expect(deprecated, reason = "loopback needs no post-quantum algorithms")]
        let provider = rustls::crypto::ring::default_provider().into();
        let tls =
            ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
        let tls = tls.unwrap().with_no_client_auth();
        let tls = tls.with_single_cert(vec![certificate.der().clone()], key).unwrap();
        let (listener, port) = listen().await;

        let cluster = Self { port, authority: certificate.pem(), script: Script::default() };
        cluster.answer("/version", 200, r#"{"gitVersion": "v1.33.4"}"#);
        cluster.answer("/readyz", 200, "ok");
        tokio::spawn(serve(listener, Arc::new(tls).into(), Arc::clone(&cluster.script)));
        cluster
    }

    pub(crate) fn answer(&self, target: &str, status: u16, body: impl Into<Bytes>) {
        self.script.lock().unwrap().insert(target.to_owned(), (status, body.into()));
    }

    pub(crate) fn url(&self) -> String {
        format!("https://{HOST}:{}", self.port)
    }

    pub(crate) fn access(&self) -> Access {
        access(&self.url(), &self.authority)
    }

    pub(crate) async fn probe(&self, inside: Option<&[Pool]>) -> Report {
        prober(PATIENCE).probe(&self.access(), &[], inside, &Catalogue::builtin()).await
    }
}

pub(crate) async fn listen() -> (TcpListener, u16) {
    let listener = TcpListener::bind((LOOPBACK, 0)).await.unwrap();
    let port = listener.local_addr().unwrap().port();
    (listener, port)
}

async fn serve(listener: TcpListener, tls: TlsAcceptor, script: Script) {
    while let Ok((tcp, _)) = listener.accept().await {
        let Ok(stream) = tls.accept(tcp).await else { continue };
        let script = Arc::clone(&script);
        let service = hyper::service::service_fn(move |request| respond(script.clone(), request));
        let http = hyper::server::conn::http1::Builder::new();
        tokio::spawn(http.serve_connection(TokioIo::new(stream), service));
    }
}

async fn respond(
    script: Script,
    request: Request<Incoming>,
) -> Result<Response<Full<Bytes>>, Infallible> {
    let token = request.headers().get("authorization");
    let (status, body) = if token.is_some_and(|token| *token == format!("Bearer {TOKEN}")) {
        let script = script.lock().unwrap();
        let answer = script.get(&request.uri().to_string()).or(script.get(request.uri().path()));
        answer.cloned().unwrap_or((404, Bytes::new()))
    } else {
        (401, Bytes::new())
    };
    if status == SILENCE {
        std::future::pending::<()>().await;
    }
    Ok(Response::builder().status(status).body(Full::new(body)).unwrap())
}

pub(crate) fn kubeconfig(url: &str, authority: &str, user: Value) -> Value {
    let cluster =
        json!({"server": url, "certificate-authority-data": BASE64_STANDARD.encode(authority)});
    json!({
        "current-context": "c",
        "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}],
        "clusters": [{"name": "c", "cluster": cluster}],
        "users": [{"name": "u", "user": user}],
    })
}

pub(crate) fn access(url: &str, authority: &str) -> Access {
    let kubeconfig = kubeconfig(url, authority, json!({"token": TOKEN}));
    Access::from_stored(kubeconfig.to_string().as_bytes()).unwrap()
}

pub(crate) fn prober(timeout: Duration) -> Prober {
    Prober::new(Arc::new(LoopbackOnly::new([(HOST.to_owned(), LOOPBACK)])), timeout)
}

/// [`LoopbackOnly`], which also notes what it is asked to dial.
pub(crate) struct Watched {
    network: LoopbackOnly,
    pub(crate) dialled: Mutex<Vec<SocketAddr>>,
    pub(crate) uses_proxies: bool,
}

impl Watched {
    pub(crate) fn resolving_to(addresses: &[&str]) -> Self {
        let hosts = addresses.iter().map(|address| (HOST.to_owned(), address.parse().unwrap()));
        Self { network: LoopbackOnly::new(hosts), dialled: Mutex::default(), uses_proxies: false }
    }
}

impl Network for Watched {
    fn resolve<'a>(&'a self, name: &'a str) -> BoxFuture<'a, io::Result<Vec<IpAddr>>> {
        self.network.resolve(name)
    }

    fn connect(&self, address: SocketAddr) -> BoxFuture<'_, io::Result<TcpStream>> {
        self.dialled.lock().unwrap().push(address);
        self.network.connect(address)
    }

    fn uses_proxies(&self) -> bool {
        self.uses_proxies
    }
}
