//! Certificate authorities, and the kubeconfigs that name them.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use base64::prelude::{BASE64_STANDARD, Engine};
use k8s_openapi::jiff::Timestamp;
use rcgen::{
    BasicConstraints, Certificate, CertificateParams, CertifiedIssuer, DnType,
    ExtendedKeyUsagePurpose, IsCa, KeyPair, KeyUsagePurpose,
};
use rsa::Generate;
use rsa::pkcs1::EncodeRsaPrivateKey;
use rsa::pkcs8::{EncodePrivateKey, LineEnding};
use rustls::client::danger::HandshakeSignatureValid;
use rustls::crypto::{self, CryptoProvider, WebPkiSupportedAlgorithms};
use rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer, UnixTime};
use rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use rustls::server::{NoServerSessionStorage, WebPkiClientVerifier};
use rustls::{
    DigitallySignedStruct, DistinguishedName, RootCertStore, ServerConfig, SignatureScheme,
};
use serde_json::{Value, json};

#[expect(deprecated, reason = "ring lacks post-quantum algorithms, which loopback can do without")]
fn provider() -> CryptoProvider {
    crypto::ring::default_provider()
}

pub(crate) fn random_token() -> anyhow::Result<String> {
    let mut bytes = [0; 16];
    provider().secure_random.fill(&mut bytes).ok().context("the system gives no random numbers")?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

pub(crate) struct Authority(CertifiedIssuer<'static, KeyPair>);

/// A certificate with its key.
pub(crate) struct Identity {
    pub(crate) certificate: Certificate,
    pub(crate) key: KeyPair,
}

impl Authority {
    pub(crate) fn new() -> anyhow::Result<Self> {
        Self::with_key(KeyPair::generate()?)
    }

    fn with_key(key: KeyPair) -> anyhow::Result<Self> {
        let mut params = CertificateParams::default();
        // With a name of its own, a client that trusts another reports an unknown authority.
        params.distinguished_name.push(DnType::CommonName, format!("ca-{:08x}", fastrand::u32(..)));
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        Ok(Self(CertifiedIssuer::self_signed(params, key)?))
    }

    pub(crate) fn pem(&self) -> String {
        self.0.pem()
    }

    pub(crate) fn key_pem(&self) -> String {
        self.0.key().serialize_pem()
    }

    pub(crate) fn der(&self) -> Vec<u8> {
        self.0.der().to_vec()
    }

    /// The identity of a server on loopback, which also goes by `hosts`.
    pub(crate) fn server(&self, hosts: &[&str]) -> anyhow::Result<Identity> {
        let names = ["127.0.0.1"].iter().chain(hosts).map(|name| name.to_string());
        let mut params = CertificateParams::new(names.collect::<Vec<_>>())?;
        params.distinguished_name.push(DnType::CommonName, "kube-apiserver");
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        self.sign(&params)
    }

    /// Passes if this authority signed the client certificate, and it has not expired.
    pub(crate) fn verify_client(&self, certificate: &CertificateDer) -> anyhow::Result<()> {
        let mut roots = RootCertStore::empty();
        roots.add(self.0.der().clone())?;
        let verifier = WebPkiClientVerifier::builder_with_provider(roots.into(), provider().into());
        verifier.build()?.verify_client_cert(certificate, &[], UnixTime::now())?;
        Ok(())
    }

    pub(crate) fn administrator(&self, name: &str, until: Timestamp) -> anyhow::Result<Identity> {
        let mut params = CertificateParams::default();
        params.distinguished_name.push(DnType::CommonName, name);
        params.distinguished_name.push(DnType::OrganizationName, "system:masters");
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ClientAuth];
        params.not_after =
            rcgen::date_time_ymd(1970, 1, 1) + Duration::from_secs(until.as_second().try_into()?);
        self.sign(&params)
    }

    fn sign(&self, params: &CertificateParams) -> anyhow::Result<Identity> {
        let key = KeyPair::generate()?;
        Ok(Identity { certificate: params.signed_by(&key, &self.0)?, key })
    }

    /// A kubeconfig with a context for each `(name, url)`, of which the first is current.
    pub(crate) fn kubeconfig(
        &self,
        servers: &[(String, &str)],
        namespace: &str,
        (user, login): (&str, Value),
    ) -> anyhow::Result<String> {
        let authority = BASE64_STANDARD.encode(self.pem());
        let clusters = servers.iter().map(|(name, url)| {
            json!({"name": name, "cluster": {"server": url, "certificate-authority-data": authority}})
        });
        let contexts = servers.iter().map(|(name, _)| {
            json!({"name": name, "context": {"cluster": name, "user": user, "namespace": namespace}})
        });
        Ok(serde_saphyr::to_string(&json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": servers.first().map(|(name, _)| name),
            "clusters": clusters.collect::<Value>(),
            "contexts": contexts.collect::<Value>(),
            "users": [{"name": user, "user": login}],
        }))?)
    }
}

/// A key for the authorities that Gardener signs with, which must be RSA.
pub(crate) struct RsaKey(rsa::PrivateKey);

impl RsaKey {
    pub(crate) fn generate() -> anyhow::Result<Self> {
        Ok(Self(
            rsa::PrivateKey::try_generate().ok().context("the system gives no random numbers")?,
        ))
    }

    pub(crate) fn pkcs1_pem(&self) -> anyhow::Result<String> {
        Ok(self.0.to_pkcs1_pem(LineEnding::LF)?.to_string())
    }

    /// A new authority. Its name tells it from the others that have this key.
    pub(crate) fn authority(&self) -> anyhow::Result<Authority> {
        Authority::with_key(self.0.to_pkcs8_der()?.as_bytes().try_into()?)
    }
}

impl Identity {
    /// The `user` entry of a kubeconfig.
    pub(crate) fn login(&self) -> Value {
        json!({
            "client-certificate-data": BASE64_STANDARD.encode(self.certificate.pem()),
            "client-key-data": BASE64_STANDARD.encode(self.key.serialize_pem()),
        })
    }

    pub(crate) fn tls(&self) -> anyhow::Result<Arc<ServerConfig>> {
        let provider = provider();
        let clients = Arc::new(AnyClient(provider.signature_verification_algorithms));
        let key = PrivatePkcs8KeyDer::from(self.key.serialize_der());
        let mut config = ServerConfig::builder_with_provider(provider.into())
            .with_safe_default_protocol_versions()?
            .with_client_cert_verifier(clients)
            .with_single_cert(vec![self.certificate.der().clone()], key.into())?;
        // A cache for each of 10,000 clusters would outweigh the clusters.
        config.session_storage = Arc::new(NoServerSessionStorage {});
        config.send_tls13_tickets = 0;
        Ok(Arc::new(config))
    }
}

/// As in a kube-apiserver, the handshake proves only that the client holds its certificate's key.
/// Each request then judges the certificate, so that a bad one gets a 401 and no TLS alert.
#[derive(Debug)]
struct AnyClient(WebPkiSupportedAlgorithms);

impl ClientCertVerifier for AnyClient {
    fn client_auth_mandatory(&self) -> bool {
        false
    }

    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        &[]
    }

    fn verify_client_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: UnixTime,
    ) -> Result<ClientCertVerified, rustls::Error> {
        Ok(ClientCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.0)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.0)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.supported_schemes()
    }
}
