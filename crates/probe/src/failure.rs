//! Each way in which a cluster can be out of reach, as a diagnosis.

use std::error::Error;
use std::net::IpAddr;
use std::{fmt, io, iter};

use kube::client::AuthError;
use rustls::{AlertDescription, CertificateError};
use trellis_api::{Cause, Diagnosis, Owner};
use trellis_diagnose::{error_fingerprint, sanitize};

use crate::endpoint::Endpoint;
use crate::network::is_kops_placeholder;
use crate::report::Stage;

const MAX_TEXT_BYTES: usize = 500;
const FETCH_AGAIN: &str = "Fetch the cluster's kubeconfig again.";
const CHECK_ENDPOINT: &str = "This is a symptom. Check that the cluster still exists and was not \
    recreated at another address, that its control plane runs, and that no firewall or access \
    list shuts this host out.";

/// The stage that failed, and why.
#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub(crate) stage: Stage,
    diagnosis: Box<Diagnosis>,
}

impl Failure {
    fn new(stage: Stage, diagnosis: Diagnosis) -> Self {
        Self { stage, diagnosis: Box::new(stabilize(diagnosis)) }
    }

    pub(crate) fn evidence(&self) -> &str {
        &self.diagnosis.evidence
    }

    pub(crate) fn unusable_kubeconfig(reason: &str) -> Self {
        let summary = "The kubeconfig cannot be used.";
        let diagnosis = Diagnosis::new(Cause::ClusterUnauthorized, "probe-kubeconfig", summary);
        let diagnosis = diagnosis.needs_action_by(Owner::Platform).with_evidence(reason);
        Self::new(Stage::Kubeconfig, diagnosis.with_remedy(FETCH_AGAIN))
    }

    pub(crate) fn credentials(error: &kube::Error) -> Self {
        match error {
            // A plugin's standard output is where the credentials are, so it is never quoted.
            kube::Error::Auth(AuthError::AuthExecRun { out, .. }) => Self::login_plugin(&format!(
                "{} {}",
                out.status,
                String::from_utf8_lossy(&out.stderr).trim()
            )),
            kube::Error::Auth(AuthError::AuthExecParse(_)) => {
                Self::login_plugin("its output is not an ExecCredential")
            }
            kube::Error::Auth(error) => Self::login_plugin(&error.to_string()),
            error => Self::unusable_kubeconfig(&reason(error)),
        }
    }

    pub(crate) fn login_plugin(reason: &str) -> Self {
        let summary = "The kubeconfig's login gave no credentials.";
        let diagnosis = Diagnosis::new(Cause::ClusterUnauthorized, "probe-credentials", summary)
            .needs_action_by(Owner::User)
            .with_evidence(reason)
            .with_remedy("Check that the login plugin is installed, and log in again.");
        Self::new(Stage::Kubeconfig, diagnosis)
    }

    pub(crate) fn stale(endpoint: &str, advertised: &[&str]) -> Self {
        let summary =
            format!("The kubeconfig points at {endpoint}, where the cluster no longer is.");
        let diagnosis = Diagnosis::new(Cause::EndpointStale, "probe-endpoint-stale", summary)
            .retried_for(Owner::Platform)
            .with_evidence(format!("the Shoot advertises {}", advertised.join(", ")))
            .with_remedy("Trellis replaces the stored kubeconfig. Fetch any copy of it again.");
        Self::new(Stage::Kubeconfig, diagnosis)
    }

    pub(crate) fn unresolved(endpoint: &Endpoint, error: &io::Error) -> Self {
        let summary = format!("The name {} does not resolve.", endpoint.host);
        let diagnosis = Diagnosis::new(Cause::DnsNotResolving, "probe-name", summary)
            .retried_for(Owner::Unknown)
            .with_evidence(format!("lookup {}: {}", endpoint.host, reason(error)))
            .with_remedy(
                "Check that the DNS record exists and that this host's resolver sees its zone. \
                 A new record can take some minutes; a deleted or hibernated cluster has none.",
            );
        Self::new(Stage::Name, diagnosis)
    }

    pub(crate) fn placeholder(endpoint: &Endpoint, address: IpAddr) -> Self {
        let summary = match endpoint.ip() {
            Some(_) => format!("The endpoint {address} is a placeholder address."),
            None => format!("{} resolves to the placeholder address {address}.", endpoint.host),
        };
        let (evidence, remedy) = if is_kops_placeholder(address) {
            (
                "is what kops publishes until a control-plane node has come up",
                "This is a symptom: the control plane has not started. Run `kubectl trellis \
                 diagnose` on a control-plane node's system log.",
            )
        } else {
            (
                "is a reserved address, which no server can have",
                "This is a symptom: the real address was never published. Look at the control \
                 plane, its load balancer and whatever writes the DNS record.",
            )
        };
        let diagnosis = Diagnosis::new(Cause::DnsPlaceholder, "probe-placeholder", summary);
        let diagnosis = diagnosis.with_evidence(format!("{address} {evidence}"));
        Self::new(Stage::Address, diagnosis.with_remedy(remedy))
    }

    pub(crate) fn unconnected(endpoint: &Endpoint, error: &io::Error) -> Self {
        let summary = format!("No connection to {endpoint} can be made.");
        let evidence = format!("dial tcp {endpoint}: {}", reason(error));
        Self::unreachable(Stage::Tcp, "probe-tcp", summary, evidence)
    }

    pub(crate) fn proxy_refused(proxy: &Endpoint, server: &Endpoint, error: &io::Error) -> Self {
        let summary = format!("The proxy {proxy} gives no connection to {server}.");
        Self::unreachable(Stage::Tcp, "probe-proxy", summary, reason(error))
    }

    pub(crate) fn handshake(server: &Endpoint, error: &io::Error) -> Self {
        use CertificateError as E;
        let fault = match tls_error(error) {
            Some(rustls::Error::InvalidCertificate(fault)) => fault,
            _ => return Self::unanswered(Stage::Tls, server, error),
        };
        // rustls's own wording includes the time of the check.
        let (rule, problem, remedy) = match fault {
            E::UnknownIssuer | E::BadSignature => (
                "probe-tls-authority",
                "is not signed by the kubeconfig's authority",
                "The cluster was recreated or its authority rotated. Fetch its kubeconfig again.",
            ),
            E::Expired | E::ExpiredContext { .. } => {
                ("probe-tls-expired", "has expired", "Renew the API server's certificate.")
            }
            E::NotValidYet | E::NotValidYetContext { .. } => {
                ("probe-tls-early", "is not valid yet", "Check the clocks at both ends.")
            }
            E::NotValidForName | E::NotValidForNameContext { .. } => (
                "probe-tls-name",
                "is for another name",
                "Add this name to the certificate, or use an endpoint that it covers.",
            ),
            _ => ("probe-tls-certificate", "is not acceptable", "Issue it again."),
        };
        let summary = format!("The certificate of {server} {problem}.");
        let diagnosis = Diagnosis::new(Cause::CertificateInvalid, rule, summary)
            .with_evidence(format!("the server's certificate {problem}"));
        Self::new(Stage::Tls, diagnosis.with_remedy(remedy))
    }

    /// A request that got no HTTP answer.
    pub(crate) fn request(stage: Stage, server: &Endpoint, error: &kube::Error) -> Self {
        match (sources(error).find_map(|source| source.downcast_ref::<Self>()), error) {
            (Some(redial), _) => Self { stage, ..redial.clone() },
            (None, kube::Error::Auth(_)) => Self { stage, ..Self::credentials(error) },
            (None, _) => Self::unanswered(stage, server, error),
        }
    }

    pub(crate) fn unanswered(
        stage: Stage,
        server: &Endpoint,
        error: &(dyn Error + 'static),
    ) -> Self {
        use AlertDescription as A;
        // Under TLS 1.3 a server's objection to our certificate arrives after the handshake.
        if let Some(rustls::Error::AlertReceived(
            A::BadCertificate
            | A::CertificateExpired
            | A::CertificateRequired
            | A::CertificateUnknown
            | A::DecryptError
            | A::UnknownCA,
        )) = tls_error(error)
        {
            return Self::unauthorized(stage, server, reason(error));
        }
        let (rule, missing) = match stage {
            Stage::Tls => ("probe-tls", "completes no TLS handshake"),
            _ => ("probe-no-answer", "answers no request"),
        };
        let summary = format!("{server} takes connections, but {missing}.");
        Self::unreachable(stage, rule, summary, reason(error))
    }

    pub(crate) fn unauthorized(stage: Stage, server: &Endpoint, answer: String) -> Self {
        let summary = format!("The API server at {server} rejects the kubeconfig's credentials.");
        let diagnosis = Diagnosis::new(Cause::ClusterUnauthorized, "probe-login", summary)
            .with_evidence(answer)
            .with_remedy(format!("They have expired or were revoked. {FETCH_AGAIN}"));
        Self::new(stage, diagnosis)
    }

    pub(crate) fn no_api_server(stage: Stage, server: &Endpoint, answer: String) -> Self {
        let summary = format!("{server} answers, but not as a working Kubernetes API server.");
        Self::unreachable(stage, "probe-no-api-server", summary, answer)
    }

    /// `/readyz` lists `checks` as failing.
    pub(crate) fn unready(checks: &[&str]) -> Self {
        let diagnosis = if checks.iter().any(|check| check.starts_with("etcd")) {
            Diagnosis::new(Cause::EtcdUnhealthy, "probe-etcd", "The API server cannot use etcd.")
                .with_remedy("Look at the cluster's etcd: its members, its quorum and its disk.")
        } else {
            Diagnosis::new(
                Cause::ComponentUnhealthy,
                "probe-readyz",
                "The API server is not ready.",
            )
            .with_remedy("This is a symptom. If it lasts, read the API server's log.")
        };
        let evidence = format!("failing /readyz checks: {}", checks.join(", "));
        Self::new(Stage::Readiness, diagnosis.with_evidence(evidence))
    }

    fn unreachable(stage: Stage, rule: &str, summary: String, evidence: String) -> Self {
        let diagnosis = Diagnosis::new(Cause::EndpointUnreachable, rule, summary);
        let diagnosis = diagnosis.retried_for(Owner::Unknown).with_evidence(evidence);
        Self::new(stage, diagnosis.with_remedy(CHECK_ENDPOINT))
    }
}

impl From<Failure> for Diagnosis {
    fn from(failure: Failure) -> Self {
        *failure.diagnosis
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.evidence())
    }
}

impl Error for Failure {}

/// An error and its sources. `io::Error` skips the error that it wraps, so that is added.
fn sources<'a>(
    error: &'a (dyn Error + 'static),
) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    iter::successors(Some(error), |&error| {
        match error.downcast_ref::<io::Error>().and_then(io::Error::get_ref) {
            Some(wrapped) => Some(wrapped),
            None => error.source(),
        }
    })
}

fn tls_error<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a rustls::Error> {
    sources(error).find_map(|source| source.downcast_ref())
}

/// The innermost error, in words that are the same on every system.
pub(crate) fn reason(error: &(dyn Error + 'static)) -> String {
    let innermost = sources(error).last().unwrap_or(error);
    match innermost.downcast_ref::<io::Error>() {
        Some(error) if error.kind() == io::ErrorKind::TimedOut => "i/o timeout".to_owned(),
        Some(error) if error.raw_os_error().is_some() => error.kind().to_string(),
        _ => innermost.to_string(),
    }
}

/// Redacts and bounds a diagnosis, and drops from it what changes from one probe to the next.
pub(crate) fn stabilize(mut diagnosis: Diagnosis) -> Diagnosis {
    for text in [&mut diagnosis.summary, &mut diagnosis.evidence] {
        let safe = sanitize(text, 4 * MAX_TEXT_BYTES);
        let words: Vec<_> = safe.split_whitespace().map(stable_word).collect();
        *text = sanitize(&words.join(" "), MAX_TEXT_BYTES);
    }
    diagnosis.evidence = error_fingerprint(&diagnosis.evidence);
    diagnosis
}

/// Go prints a connection as `local:port->remote:port`, and a measured time as `3m5.21s`.
fn stable_word(word: &str) -> &str {
    let measured = word.starts_with(|c: char| c.is_ascii_digit())
        && word.contains('.')
        && word.trim_end_matches([',', ';', ':', ')']).ends_with('s')
        && word.chars().all(|c| c.is_ascii_digit() || ".hmsµn,;:)".contains(c));
    match word.split_once("->") {
        Some((local, remote)) if local.parse::<std::net::SocketAddr>().is_ok() => remote,
        _ if measured => "…",
        _ => word,
    }
}
