//! The keys of the configuration files, and what each may hold.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::time::Duration;

use trellis_api::spec::OidcConfig;

use super::reader::{self, ConfigError, ConfigErrors, Node};
use super::{Audit, Config, Dns, OpenStack, ParentReference, Toleration, Window};
use crate::audit_tenant::AuditTenant;
use crate::cloud::Cloud;
use crate::units::parse_duration;
use crate::version::Version;

const DURATION: &str = r#"a duration such as "15m" or "720h""#;
const SHORTEST_TOKEN_LIFE: Duration = Duration::from_hours(720);
const LONGEST_TOKEN_LIFE: Duration = Duration::from_hours(2160);

impl Config {
    /// Reads the converter file at `path`, and the files that it names, through `read`.
    pub fn load(
        path: &Path,
        mut read: impl FnMut(&Path) -> io::Result<Vec<u8>>,
    ) -> Result<Self, ConfigErrors> {
        let errors = RefCell::default();
        let config = parse_file(path, read(path), &errors, |root| {
            let mut files = NamedFiles { beside: path, read: &mut read, errors: &errors };
            converter(root, &mut files)
        });
        let errors = errors.into_inner();
        config.filter(|_| errors.is_empty()).ok_or(ConfigErrors(errors))
    }
}

fn parse_file<T>(
    path: &Path,
    content: io::Result<Vec<u8>>,
    errors: &RefCell<Vec<ConfigError>>,
    interpret: impl FnOnce(&Node) -> T,
) -> Option<T> {
    let content = content.map_err(|error| format!("cannot be read: {error}"));
    match content.and_then(|bytes| reader::parse(&bytes)) {
        Ok(value) => Some(interpret(&Node::root(path, &value, errors))),
        Err(problem) => {
            errors.borrow_mut().push(ConfigError {
                file: path.into(),
                key: String::new(),
                problem,
            });
            None
        }
    }
}

/// The files that the converter file names.
struct NamedFiles<'a> {
    beside: &'a Path,
    read: &'a mut dyn FnMut(&Path) -> io::Result<Vec<u8>>,
    errors: &'a RefCell<Vec<ConfigError>>,
}

#[derive(PartialEq)]
enum IfMissing {
    Refuse,
    Empty,
}

impl NamedFiles<'_> {
    fn load<T: Default>(
        &mut self,
        key: &Node,
        if_missing: IfMissing,
        interpret: fn(&Node) -> T,
    ) -> Option<T> {
        let path = self.beside.parent().unwrap_or(Path::new("")).join(key.text()?);
        match (self.read)(&path) {
            Ok(bytes) => parse_file(&path, Ok(bytes), self.errors, interpret),
            Err(error)
                if error.kind() == io::ErrorKind::NotFound && if_missing == IfMissing::Empty =>
            {
                Some(T::default())
            }
            Err(error) => {
                key.report(format!("{path:?} cannot be read: {error}"));
                None
            }
        }
    }
}

fn converter(root: &Node, files: &mut NamedFiles) -> Config {
    let converter = root.get("converter");
    let (kubernetes, provider) = (converter.get("kubernetes"), converter.get("provider"));
    let kyma = converter.get("gardener.plainProject").flag() != Some(true);
    let kyma_needs = |path| converter.get(path).required_if(kyma);
    let or_kyma = |node: Node, name: &str| node.text().or_else(|| kyma.then(|| name.to_owned()));
    let profile =
        |cloud: Cloud| Some((cloud, provider.get(cloud.name()).get("cloudProfileName").text()?));
    let version = |text: &str| Version::parse(text).map(|_| text.to_owned());
    let duration =
        |node: Node, in_kyma| node.parsed(DURATION, parse_duration).or(kyma.then_some(in_kyma));

    Config {
        kyma,
        project: kyma_needs("gardener.projectName").text(),
        credentials_bindings: converter.get("gardener.enableCredentialBinding").flag()
            == Some(true),
        profiles: Cloud::ALL.into_iter().filter_map(profile).collect(),

        kubernetes_version: kyma_needs("kubernetes.defaultVersion")
            .parsed(r#"a version in quotes, such as "1.33""#, version),
        update_kubernetes: kubernetes
            .get("enableKubernetesVersionAutoUpdate")
            .flag()
            .or(kyma.then_some(false)),
        update_images: kubernetes
            .get("enableMachineImageVersionAutoUpdate")
            .flag()
            .or(kyma.then_some(false)),
        api_server_gates: kubernetes.get("kubeApiServer.featureGates").flags(),
        runtime_config: kubernetes.get("kubeApiServer.runtimeConfig").flags(),
        kubelet_gates: kubernetes.get("kubelet.featureGates").flags(),
        max_token_expiration: duration(
            kubernetes.get("kubeApiServer.maxTokenExpiration"),
            SHORTEST_TOKEN_LIFE,
        )
        .map(|life| life.clamp(SHORTEST_TOKEN_LIFE, LONGEST_TOKEN_LIFE)),

        operator_issuer: issuer(&kyma_needs("kubernetes.defaultOperatorOidc")),
        shared_issuer: issuer(&root.get("cluster.defaultSharedIASTenant").required_if(kyma)),
        acl_config_map: kubernetes.get("kubeApiServer.acl.configMapName").text(),
        dns: dns(&converter.get("dns")),
        dual_stack: converter.get("networking.enableDualStackIP").flag().unwrap_or(false),

        image_name: kyma_needs("machineImage.defaultName").text(),
        image_version: kyma_needs("machineImage.defaultVersion").text(),
        max_evict_retries: provider
            .get("worker.defaultMaxEvictRetries")
            .count()
            .or(kyma.then_some(2)),
        drain_timeout: duration(
            provider.get("worker.defaultMachineDrainTimeout"),
            Duration::from_mins(15),
        ),
        aws_imds_v2: provider.get("aws.enableIMDSv2").flag().unwrap_or(false),
        openstack: OpenStack {
            floating_pool: or_kyma(
                provider.get("openstack.floatingPoolName"),
                "FloatingIP-external-kyma-01",
            ),
            load_balancer: or_kyma(provider.get("openstack.loadBalancerProvider"), "f5"),
            exposure_class: or_kyma(
                provider.get("openstack.exposureClassName"),
                "converged-cloud-internet",
            ),
        },
        gdch_parent: parent_reference(&provider.get("gdch")),

        audit: audit(&converter.get("auditLogging"), kyma, files),
        // Existing deployments name this file without always mounting it.
        windows: files.load(
            &converter.get("maintenanceWindow.windowMapPath"),
            IfMissing::Empty,
            windows,
        ),
        tolerations: tolerations(&converter.get("tolerations")),
    }
}

fn url(node: Node, schemes: &[&str]) -> Option<String> {
    node.required().parsed(&format!("a URL that starts with {}", schemes[0]), |text| {
        let rest = schemes.iter().find_map(|scheme| text.strip_prefix(scheme))?;
        (!rest.is_empty() && !rest.contains(char::is_whitespace)).then(|| text.to_owned())
    })
}

fn issuer(node: &Node) -> Option<OidcConfig> {
    node.is_set().then(|| {
        let required = |key| node.get(key).required().text();
        let algorithms = node.get("signingAlgs").required();
        let mut issuer = OidcConfig::default();
        issuer.issuer_url = url(node.get("issuerURL"), &["https://"]);
        issuer.client_id = required("clientID");
        issuer.groups_claim = required("groupsClaim");
        issuer.username_claim = required("usernameClaim");
        issuer.username_prefix = required("usernamePrefix");
        issuer.signing_algs = Some(algorithms.items().filter_map(|item| item.text()).collect());
        issuer
    })
}

fn dns(node: &Node) -> Option<Dns> {
    let keys = ["secretName", "domainPrefix", "providerType"].map(|key| node.get(key));
    if keys.iter().any(Node::is_set) {
        let missing = keys.iter().filter(|key| !key.is_set());
        missing.for_each(|key| key.report("is required, because another DNS key is set"));
    }
    let [secret, suffix, provider] = keys.map(|key| key.text());
    Some(Dns { secret: secret?, suffix: suffix?, provider: provider? })
}

fn parent_reference(gdch: &Node) -> Option<ParentReference> {
    let [name, namespace, type_] =
        ["parentReferenceName", "parentReferenceNamespace", "parentReferenceType"]
            .map(|key| gdch.get(key).text());
    Some(ParentReference { name: name?, namespace, type_ })
}

fn tolerations(node: &Node) -> BTreeMap<String, Vec<Toleration>> {
    let toleration = |node: Node| {
        let (key, value) = (node.get("key").required().text(), node.get("value").text());
        Some(Toleration { key: key?, value })
    };
    let of_region = |list: Node| list.items().filter_map(toleration).collect();
    node.entries().map(|(region, list)| (region.to_owned(), of_region(list))).collect()
}

fn audit(node: &Node, required: bool, files: &mut NamedFiles) -> Option<Audit> {
    let keys = ["policyConfigMapName", "tenantConfigPath"].map(|key| node.get(key));
    let required = required || keys.iter().any(Node::is_set);
    let [policy, path] = keys.map(|key| key.required_if(required));
    let (policy, tenants) = (policy.text(), files.load(&path, IfMissing::Refuse, tenants));
    Some(Audit { policy: policy?, tenants: tenants? })
}

fn tenants(root: &Node) -> BTreeMap<String, BTreeMap<String, AuditTenant>> {
    let tenant = |(region, node): (&str, Node)| {
        // Nothing later would object to spaces around an id, and its logs would reach no tenant.
        let name = |text: &str| Some(text.trim().to_owned()).filter(|name| !name.is_empty());
        let [id, secret] = ["tenantID", "secretName"]
            .map(|key| node.get(key).required().parsed("a string in quotes", name));
        let url = url(node.get("serviceURL"), &["https://", "http://"]);
        Some((region.to_owned(), AuditTenant { id: id?, url: url?, secret: secret? }))
    };
    let of_provider = |regions: Node| regions.entries().filter_map(tenant).collect();
    root.entries().map(|(provider, regions)| (provider.to_owned(), of_provider(regions))).collect()
}

fn windows(root: &Node) -> BTreeMap<String, Window> {
    let window = |(region, node): (&str, Node)| {
        let [begin, end] = ["begin", "end"].map(|key| {
            let time = |text: &str| Some((text.to_owned(), seconds_in_utc(text)?));
            node.get(key).required().parsed(r#"a time such as "210000+0000""#, time)
        });
        let ((begin, from), (end, until)) = begin.zip(end)?;
        if !(30 * 60..=6 * 3600).contains(&(until - from).rem_euclid(24 * 3600)) {
            node.report("must last from 30 minutes to 6 hours");
        }
        Some((region.to_owned(), Window { begin, end }))
    };
    root.entries().filter_map(window).collect()
}

/// Reads Gardener's `HHMMSS+ZZZZ`.
fn seconds_in_utc(text: &str) -> Option<i32> {
    let pair = |at: usize, limit: i32| {
        let digits =
            text.get(at..at + 2).filter(|pair| pair.bytes().all(|b| b.is_ascii_digit()))?;
        digits.parse().ok().filter(|number: &i32| *number < limit)
    };
    let sign = match text.as_bytes() {
        [_, _, _, _, _, _, b'+', _, _, _, _] => 1,
        [_, _, _, _, _, _, b'-', _, _, _, _] => -1,
        _ => return None,
    };
    let offset = pair(7, 24)? * 3600 + pair(9, 60)? * 60;
    Some(pair(0, 24)? * 3600 + pair(2, 60)? * 60 + pair(4, 60)? - sign * offset)
}
