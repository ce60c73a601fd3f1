//! The host and port of a URL.

use std::fmt;
use std::net::IpAddr;

use http::Uri;

/// A host and a port, in one spelling.
#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) struct Endpoint {
    pub(crate) host: String,
    pub(crate) port: u16,
    pub(crate) tls: bool,
}

impl Endpoint {
    pub(crate) fn of(url: &Uri) -> Option<Self> {
        let host = url.host()?.trim_matches(['[', ']']).trim_end_matches('.').to_ascii_lowercase();
        let (tls, usual_port) = match url.scheme_str()? {
            "https" => (true, 443),
            "http" => (false, 80),
            "socks5" | "socks5h" => (false, 1080),
            _ => return None,
        };
        (!host.is_empty()).then(|| Self { host, port: url.port_u16().unwrap_or(usual_port), tls })
    }

    pub(crate) fn ip(&self) -> Option<IpAddr> {
        self.host.parse().ok()
    }

    pub(crate) fn is_local(&self) -> bool {
        self.host == "localhost" || self.ip().is_some_and(|ip| ip.is_loopback())
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.ip() {
            Some(IpAddr::V6(ip)) => write!(f, "[{ip}]:{}", self.port),
            _ => write!(f, "{}:{}", self.host, self.port),
        }
    }
}
