//! What an in-memory cluster holds, and whom it lets in.

use std::collections::HashMap;

use k8s_openapi::jiff::Timestamp;
use rustls::pki_types::CertificateDer;

use super::store::Store;
use crate::pki::Authority;

pub(super) struct State {
    pub(super) authority: Authority,
    pub(super) host: String,
    /// The client certificates that the simulated Gardener has issued, each with its expiry.
    pub(super) credentials: HashMap<Vec<u8>, Timestamp>,
    /// The authority with which the real Gardener issues them.
    pub(super) client_ca: Option<Authority>,
    pub(super) failing_check: Option<String>,
    pub(super) version: String,
    pub(super) store: Store,
}

impl State {
    pub(super) fn authenticates(&self, certificate: &CertificateDer) -> bool {
        let expiry = self.credentials.get(certificate.as_ref());
        expiry.is_some_and(|expiry| Timestamp::now() <= *expiry)
            || (self.client_ca.as_ref()).is_some_and(|ca| ca.verify_client(certificate).is_ok())
    }
}
