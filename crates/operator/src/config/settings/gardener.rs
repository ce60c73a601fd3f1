//! Gardener's kubeconfig. kube's errors can quote the file, so each is put into our own words.

use std::path::Path;

use anyhow::{Context, anyhow};
use kube::client::ClientBuilder;
use kube::config::{KubeConfigOptions, Kubeconfig, KubeconfigError};

use super::files::Files;

pub(super) fn read(path: &Path, files: &mut Files) -> anyhow::Result<kube::Config> {
    *files = Files::default();
    load(path, files).with_context(|| format!("--gardener-kubeconfig-path {}", path.display()))
}

fn load(path: &Path, files: &mut Files) -> anyhow::Result<kube::Config> {
    // kube reads the files again, to resolve relative paths. Ours is the earlier read, so a
    // change between the two is seen at the next poll.
    files.read(path)?;
    let kubeconfig = Kubeconfig::read_from(path).map_err(without_content)?;
    for certificate in certificate_files(&kubeconfig) {
        files.read(Path::new(certificate)).ok();
    }
    let options = KubeConfigOptions::default();
    let config = kube::Config::from_custom_kubeconfig(kubeconfig, &options);
    let config = futures::executor::block_on(config).map_err(without_content)?;

    // Only building a client shows whether the key and the certificate can be used.
    match ClientBuilder::try_from(config.clone()) {
        Ok(_) => Ok(config),
        Err(kube::Error::Auth(_)) => Err(anyhow!("the user's token cannot be had")),
        Err(kube::Error::RustlsTls(_)) => Err(anyhow!("a certificate or the key is unusable")),
        Err(_) => Err(anyhow!("the cluster's address or proxy is unusable")),
    }
}

/// A token file is not among these: kube follows its changes by itself.
fn certificate_files(kubeconfig: &Kubeconfig) -> impl Iterator<Item = &String> {
    let clusters = kubeconfig.clusters.iter().filter_map(|named| named.cluster.as_ref());
    let users = kubeconfig.auth_infos.iter().filter_map(|named| named.auth_info.as_ref());
    let authorities = clusters.map(|cluster| &cluster.certificate_authority);
    authorities.chain(users.flat_map(|user| [&user.client_certificate, &user.client_key])).flatten()
}

fn without_content(error: KubeconfigError) -> anyhow::Error {
    match error {
        KubeconfigError::Parse(error) => match error.location() {
            Some(at) => anyhow!("not a kubeconfig: see line {}, column {}", at.line(), at.column()),
            None => anyhow!("not a kubeconfig"),
        },
        KubeconfigError::LoadCertificateAuthority(_) | KubeconfigError::ParseCertificates(_) => {
            anyhow!("the certificate authority is unreadable")
        }
        KubeconfigError::LoadClientCertificate(_) | KubeconfigError::LoadClientKey(_) => {
            anyhow!("the client certificate or its key is unreadable")
        }
        // The others name a context or a path at most.
        error => anyhow!("{error}"),
    }
}
