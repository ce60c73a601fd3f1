//! What a pool puts on each of its nodes.

use rustls_pki_types::CertificateDer;
use rustls_pki_types::pem::PemObject;
use trellis_api::Diagnosis;

use super::merged::{MergedPool, Refuse};
use super::syntax::{self, LABEL_CHARACTERS};
use crate::findings::{Findings, invalid, not_among, quote};
use crate::json::{Json, fields};

pub(super) fn check(pool: &MergedPool, findings: &mut Findings) {
    let mut refuse = |path: &str, fault: Diagnosis| findings.refuse(fault.at(pool.field(path)));
    labels_and_annotations(pool, &mut refuse);
    taints(pool, &mut refuse);
    sysctls(pool, &mut refuse);
    container_runtimes(pool, &mut refuse);
    provider_configs(pool, &mut refuse);
    if pool.changed("caBundle").is_some_and(|bundle| !is_certificate(bundle)) {
        let fault = invalid("ca-bundle-syntax", "This is not a certificate.");
        refuse("caBundle", fault.with_remedy("Give it in PEM, not encoded again in base64."));
    }
}

fn is_certificate(pem: &str) -> bool {
    CertificateDer::from_pem_slice(pem.as_bytes())
        .is_ok_and(|der| webpki::anchor_from_trusted_cert(&der).is_ok())
}

/// The entries of a map that the live pool lacks.
fn new_entries<'a>(pool: &MergedPool<'a>, map: &str) -> Vec<(&'a str, &'a str)> {
    let entries =
        fields(&pool.merged[map]).filter(|(key, value)| pool.pool.live[map][key] != **value);
    entries.map(|(key, value)| (&**key, value.as_str().unwrap_or_default())).collect()
}

/// The fault of a label's or a taint's key and value.
fn label_syntax(what: &str, key: &str, value: &str) -> Option<Diagnosis> {
    let (summary, remedy) = if !syntax::is_label_key(key) {
        (
            format!("The {what} key {} is not valid.", quote(key)),
            format!("After an optional \"domain/\", use {LABEL_CHARACTERS}."),
        )
    } else if !syntax::is_label_value(value) {
        (
            format!("The value {} of the {what} {} is not valid.", quote(value), quote(key)),
            format!("Use {LABEL_CHARACTERS}."),
        )
    } else {
        return None;
    };
    Some(invalid(&format!("{what}-syntax"), summary).with_remedy(remedy))
}

fn labels_and_annotations(pool: &MergedPool, refuse: Refuse) {
    for (key, value) in new_entries(pool, "labels") {
        label_syntax("label", key, value).into_iter().for_each(|fault| refuse("labels", fault));
    }
    for (key, _) in new_entries(pool, "annotations") {
        let fault = label_syntax("annotation", &key.to_lowercase(), "");
        fault.into_iter().for_each(|fault| refuse("annotations", fault));
    }
}

fn taints(pool: &MergedPool, refuse: Refuse) {
    let taints =
        pool.pool.wanted.taints.as_deref().filter(|_| pool.differs("taints")).unwrap_or_default();
    for (index, taint) in taints.iter().enumerate() {
        let path = format!("taints[{index}]");
        if let Some(fault) =
            label_syntax("taint", &taint.key, taint.value.as_deref().unwrap_or_default())
        {
            refuse(&path, fault);
        }
        if taint.key == "node.gardener.cloud/critical-components-not-ready" {
            let fault = invalid("taint-reserved", "Gardener sets and removes this taint itself.");
            refuse(&format!("{path}.key"), fault.with_remedy("Use another key."));
        }
        let effects = ["NoSchedule", "PreferNoSchedule", "NoExecute"];
        if let Some(fault) = not_among("taint-effect-unknown", "effect", &taint.effect, &effects) {
            refuse(&format!("{path}.effect"), fault);
        } else if taints[..index]
            .iter()
            .any(|other| other.key == taint.key && other.effect == taint.effect)
        {
            let summary =
                format!("The taint {} is listed twice with one effect.", quote(&taint.key));
            refuse(&path, invalid("taint-twice", summary).with_remedy("Remove this one."));
        }
    }
}

fn sysctls(pool: &MergedPool, refuse: Refuse) {
    for (key, value) in new_entries(pool, "sysctls") {
        let problem = match value {
            _ if !syntax::is_sysctl_key(key) => "is not a valid name",
            "" => "has no value",
            _ => continue,
        };
        let fault =
            invalid("sysctl-syntax", format!("The kernel setting {} {problem}.", quote(key)));
        refuse("sysctls", fault.with_remedy(r#"Write it like vm.max_map_count: "262144"."#));
    }
}

fn container_runtimes(pool: &MergedPool, refuse: Refuse) {
    if !pool.differs("cri") {
        return;
    }
    let name = pool.merged.text("cri.name").unwrap_or_default();
    if let Some(fault) = not_among("cri-unknown", "container runtime", name, &["containerd"]) {
        refuse("cri.name", fault);
    }
    let runtimes = pool.merged.list("cri.containerRuntimes");
    for (index, runtime) in runtimes.iter().enumerate() {
        let fault = match runtime.text("type") {
            None => invalid("field-required", "The runtime's type is missing."),
            Some(type_) if runtimes[..index].iter().any(|other| other["type"] == type_) => {
                invalid("runtime-twice", format!("The runtime {} is listed twice.", quote(type_)))
            }
            Some(_) => continue,
        };
        let path = format!("cri.containerRuntimes[{index}].type");
        refuse(&path, fault.with_remedy(r#"List each type once, such as "gvisor"."#));
    }
}

fn provider_configs(pool: &MergedPool, refuse: Refuse) {
    let runtimes = pool.merged.list("cri.containerRuntimes").iter().enumerate();
    let owners = runtimes
        .map(|(index, runtime)| (format!("cri.containerRuntimes[{index}]."), runtime))
        .chain([
            (String::new(), pool.merged),
            ("machine.image.".into(), pool.merged.at("machine.image")),
        ]);
    for (path, owner) in owners {
        if owner.text("providerConfig.apiVersion").is_some_and(|it| it.ends_with("__internal")) {
            let fault = invalid("internal-api-version", "Gardener refuses an internal apiVersion.");
            refuse(
                &format!("{path}providerConfig"),
                fault.with_remedy("Use a published one, such as v1alpha1."),
            );
        }
    }
}
