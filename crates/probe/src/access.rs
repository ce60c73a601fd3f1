//! A kubeconfig, and the endpoint that it names.

use std::fmt;

use http::Uri;
use kube::Config;
use kube::config::Kubeconfig;
use trellis_api::Diagnosis;

use crate::endpoint::Endpoint;
use crate::failure::Failure;

/// Gardener's kubeconfigs are about 10 KiB, and a Secret holds no more than this.
const MAX_KUBECONFIG_BYTES: usize = 1 << 20;

/// Where a cluster is, and how to log in to it.
#[derive(Clone)]
pub struct Access {
    pub(crate) config: Config,
    pub(crate) server: Endpoint,
    url: String,
}

impl Access {
    /// Reads a kubeconfig out of a Secret.
    ///
    /// Whoever can write the Secret chooses its content, so one that would run a program, read a
    /// local file or send the connection through a proxy is refused.
    pub fn from_stored(kubeconfig: &[u8]) -> Result<Self, Diagnosis> {
        let refuse = |reason: &str| Diagnosis::from(Failure::unusable_kubeconfig(reason));
        if kubeconfig.len() > MAX_KUBECONFIG_BYTES {
            return Err(refuse("it is larger than 1 MiB"));
        }
        // The parser's message quotes the lines around a fault, which may hold a key.
        let parsed = str::from_utf8(kubeconfig).ok().and_then(|y| Kubeconfig::from_yaml(y).ok());
        let parsed = parsed.ok_or_else(|| refuse("it does not parse as a kubeconfig"))?;
        if let Some(key) = forbidden_key(&parsed) {
            return Err(refuse(&format!("it sets {key}, which a stored kubeconfig may not")));
        }
        Self::from_config(Config::try_from(parsed).map_err(|error| refuse(&error.to_string()))?)
    }

    /// Takes a person's own configuration, with whatever login plugin it names. A plugin, and the
    /// renewal of an OIDC token, make connections of their own, outside the [`Network`](crate::Network).
    pub fn from_config(config: Config) -> Result<Self, Diagnosis> {
        let server = Endpoint::of(&config.cluster_url)
            .filter(|_| matches!(config.cluster_url.scheme_str(), Some("http" | "https")))
            .ok_or_else(|| {
                Failure::unusable_kubeconfig("its server is not an HTTP or HTTPS URL")
            })?;
        let url = without_credentials(&config.cluster_url);
        Ok(Self { config, server, url })
    }

    /// The API server's URL.
    pub fn endpoint(&self) -> &str {
        &self.url
    }

    /// Whether both have the same address and trust the same authority.
    pub fn same_cluster(&self, other: &Self) -> bool {
        self.is_at(&other.url) && self.config.root_cert == other.config.root_cert
    }

    /// Whether `url` is this endpoint, in any spelling.
    pub(crate) fn is_at(&self, url: &str) -> bool {
        let path = |uri: &Uri| uri.path().trim_end_matches('/').to_owned();
        url.parse().is_ok_and(|other: Uri| {
            Endpoint::of(&other).as_ref() == Some(&self.server)
                && path(&other) == path(&self.config.cluster_url)
        })
    }
}

/// Leaves the credentials out.
impl fmt::Debug for Access {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Access").field("endpoint", &self.url).finish_non_exhaustive()
    }
}

fn forbidden_key(kubeconfig: &Kubeconfig) -> Option<&'static str> {
    let clusters = kubeconfig.clusters.iter().filter_map(|named| named.cluster.as_ref());
    let users = kubeconfig.auth_infos.iter().filter_map(|named| named.auth_info.as_ref());
    let of_clusters = clusters.flat_map(|cluster| {
        [
            ("certificate-authority", cluster.certificate_authority.is_some()),
            ("proxy-url", cluster.proxy_url.is_some()),
        ]
    });
    let of_users = users.flat_map(|user| {
        [
            ("exec", user.exec.is_some()),
            ("auth-provider", user.auth_provider.is_some()),
            ("tokenFile", user.token_file.is_some()),
            ("client-certificate", user.client_certificate.is_some()),
            ("client-key", user.client_key.is_some()),
        ]
    });
    of_clusters.chain(of_users).find_map(|(key, set)| set.then_some(key))
}

fn without_credentials(url: &Uri) -> String {
    let authority = url.authority().and_then(|authority| authority.as_str().rsplit('@').next());
    let (scheme, path) = (url.scheme_str().unwrap_or("https"), url.path().trim_end_matches('/'));
    format!("{scheme}://{}{path}", authority.unwrap_or_default())
}
