//! The definite refusals that Gardener words as a sentence, whatever their status code.
//!
//! They are not among the catalogue's rules: they decide whether a request is sent again, which
//! no override may change.

use std::sync::LazyLock;

use regex::bytes::Regex;
use serde_json::Value;
use trellis_api::Cause::{self, *};
use trellis_api::{Diagnosis, Owner};

use super::path;
use crate::causes;
use crate::text::{MAX_EVIDENCE, ascii, sanitize};

struct Sentence {
    rule: &'static str,
    pattern: &'static str,
    cause: Cause,
    owner: Owner,
    /// Under the Runtime's `spec.shoot`. A pattern can instead capture the Shoot's as `path`.
    field: Option<&'static str>,
    /// With `$1` for the pattern's first group.
    summary: &'static str,
    remedy: &'static str,
}

const UNREADABLE: &str = "reference-unreadable";

const SENTENCES: &[Sentence] = &[
    Sentence {
        rule: "access-denied",
        pattern: r#"User "([^"]*)" cannot (\w+) resource "([^"]*)""#,
        cause: GardenerAccessDenied,
        owner: Owner::Platform,
        field: None,
        summary: "Gardener does not let $1 $2 $3.",
        remedy: "Make the operator's service account a member of the project, with the role admin.",
    },
    Sentence {
        rule: "credentials-unreadable",
        pattern: r#"is not allowed to read the (?:previously|newly) referenced (\w+) "([^"]*)""#,
        cause: GardenerAccessDenied,
        owner: Owner::Platform,
        field: None,
        summary: "To change a cluster's binding, the operator must be allowed to read the $1 \"$2\".",
        remedy: "Grant its service account get on the credentials of both the old and the new binding.",
    },
    Sentence {
        rule: UNREADABLE,
        pattern: r"cannot reference a .{1,40} you are not allowed to read|is not allowed to set \.spec",
        cause: GardenerAccessDenied,
        owner: Owner::Platform,
        field: None,
        summary: "The Shoot refers to something that the operator may not read or set.",
        remedy: "Grant the operator's service account get on each object in the Shoot's spec.resources, \
                 such as the audit log's Secret, or the right that the evidence names.",
    },
    Sentence {
        rule: "dual-approval",
        pattern: "not allowed to both confirm the deletion and send",
        cause: GardenerAccessDenied,
        owner: Owner::Platform,
        field: None,
        summary: "The project wants a second party to approve each deletion.",
        remedy: "Have another member of the project delete the Shoot, which is confirmed already.",
    },
    Sentence {
        rule: "binding-missing",
        pattern: r#"(?i)credentialsbindings?\.[\w.]+ "([^"]*)" not found|could not find referenced credentials ?binding"#,
        cause: CredentialsMissing,
        owner: Owner::Account,
        field: Some("secretBindingName"),
        summary: "The Gardener project has no CredentialsBinding \"$1\".",
        remedy: "Create it in the project. From Kubernetes 1.34 on a SecretBinding no longer does: the \
                 cluster needs a CredentialsBinding of the same name, to the same Secret.",
    },
    Sentence {
        rule: "binding-missing",
        pattern: r#"(?i)secretbindings?\.[\w.]+ "([^"]*)" not found|could not find referenced secret ?binding"#,
        cause: CredentialsMissing,
        owner: Owner::Account,
        field: Some("secretBindingName"),
        summary: "The Gardener project has no binding \"$1\".",
        remedy: "Create the binding in the project, or name one that exists.",
    },
    Sentence {
        rule: "binding-unfit",
        pattern: r"provider type in shoot must match|not allowed to change the referenced Secret",
        cause: InvalidSpec,
        owner: Owner::User,
        field: Some("secretBindingName"),
        summary: "The binding is for another provider or another Secret than the cluster's.",
        remedy: "Name a binding to this cluster's cloud account.",
    },
    Sentence {
        rule: "cloud-profile-missing",
        pattern: r#"(?i)cloudprofiles?\.[\w.]+ "([^"]*)" not found|could not find referenced cloud ?profile"#,
        cause: OperatorMisconfigured,
        owner: Owner::Platform,
        field: None,
        summary: "Gardener has no cloud profile \"$1\".",
        remedy: "Name one of the landscape's profiles for this provider in the converter configuration.",
    },
    Sentence {
        rule: "cloud-profile-change",
        pattern: "can only specify either cloudProfileName|cloud profile reference change is invalid|newly referenced cloud profile does not contain",
        cause: OperatorMisconfigured,
        owner: Owner::Platform,
        field: None,
        summary: "Gardener does not accept the cloud profile that the operator names for this Shoot.",
        remedy: "Configure the profile that the Shoot has, or one derived from it.",
    },
    Sentence {
        rule: "project-missing",
        pattern: r#"(?:namespaces|(?i:projects?)\.[\w.]+) "([^"]*)" not found|could not find referenced project"#,
        cause: OperatorMisconfigured,
        owner: Owner::Platform,
        field: None,
        summary: "Gardener has no project or namespace \"$1\".",
        remedy: "Set --gardener-project-name to a project that exists.",
    },
    Sentence {
        rule: "project-deleting",
        pattern: "in project '[^']*' that is already marked for deletion|because it is being terminated",
        cause: OperatorMisconfigured,
        owner: Owner::Platform,
        field: None,
        summary: "The Gardener project is being deleted.",
        remedy: "Point the operator at another project.",
    },
    Sentence {
        rule: "seed-too-few-zones",
        pattern: "with failure tolerance of zone on seed '[^']*' with only",
        cause: NoSeedAvailable,
        owner: Owner::User,
        field: Some("controlPlane.highAvailability.failureTolerance.type"),
        summary: "The cluster's seed has fewer than the three zones that this needs.",
        remedy: "Set it to \"node\", or ask the landscape's operators to move the Shoot.",
    },
    Sentence {
        rule: "seed-missing",
        pattern: "could not find referenced seed|cannot schedule shoot '[^']*' on seed",
        cause: NoSeedAvailable,
        owner: Owner::Gardener,
        field: None,
        summary: "The Shoot's seed is gone, or cannot host it.",
        remedy: "Ask the landscape's operators to move the Shoot to another seed.",
    },
    Sentence {
        rule: "exposure-class-missing",
        pattern: r#"(?i)exposureclass(?:es)?\.[\w.]+ "([^"]*)" not found"#,
        cause: OperatorMisconfigured,
        owner: Owner::Platform,
        field: None,
        summary: "Gardener has no exposure class \"$1\".",
        remedy: "Set converter.provider.openstack.exposureClassName to one that exists.",
    },
    Sentence {
        rule: "type-unregistered",
        pattern: r#"non-registered (networking|container runtime) type: (?<path>\S+) \("([^"]*)"\)"#,
        cause: ExtensionUnavailable,
        owner: Owner::User,
        field: None,
        summary: "The landscape has no $1 of type \"$3\".",
        remedy: "Name a type that the landscape has, or ask its operators to register this one.",
    },
    Sentence {
        rule: "type-unregistered",
        pattern: r#"non-registered ([\w ]+) type: \S+ \("([^"]*)"\)"#,
        cause: ExtensionUnavailable,
        owner: Owner::Platform,
        field: None,
        summary: "The landscape has no $1 of type \"$2\".",
        remedy: "Have its extension registered in Gardener, or stop asking for it.",
    },
    Sentence {
        rule: "toleration-refused",
        pattern: "error while validating tolerations against",
        cause: OperatorMisconfigured,
        owner: Owner::Platform,
        field: None,
        summary: "The project does not allow a toleration that the operator sets for this region.",
        remedy: "Add it to the project's allowed tolerations, or take it out of the converter configuration.",
    },
    Sentence {
        rule: "binding-quota",
        pattern: r"uota limits exceeded\. Unable to allocate further ([\w. ]*\w)",
        cause: QuotaExceeded,
        owner: Owner::Account,
        field: None,
        summary: "Gardener's quota on the binding allows no further $1.",
        remedy: "Ask for smaller pools, or have the Quota of the binding raised.",
    },
    Sentence {
        rule: "project-quota",
        pattern: r"exceeded quota: ([^\s,]+),.*limited: (\S+)",
        cause: QuotaExceeded,
        owner: Owner::Platform,
        field: None,
        summary: "The project's quota $1 is used up: its limit is $2.",
        remedy: "Delete what the project no longer needs, or have its ResourceQuota raised.",
    },
    Sentence {
        rule: "reference-missing",
        pattern: r"failed to resolve [\w ]*reference|referenced [\w ]*ConfigMap \S+ does not exist",
        cause: OperatorMisconfigured,
        owner: Owner::Platform,
        field: None,
        summary: "The Shoot refers to a ConfigMap or Secret that the project does not have.",
        remedy: "Create what the evidence names in the project, or correct the converter configuration.",
    },
    Sentence {
        rule: "oidc-refused",
        pattern: r#"webhook "authentication-configuration\.gardener\.cloud" denied"#,
        cause: InvalidSpec,
        owner: Owner::User,
        field: Some("kubernetes.kubeAPIServer.oidcConfig"),
        summary: "Gardener refuses the API server's OIDC settings.",
        remedy: "Correct the setting that the evidence names.",
    },
    Sentence {
        rule: "policy-refused",
        pattern: r#"webhook "(?:audit-policies|authorization-configuration)\.gardener\.cloud" denied"#,
        cause: OperatorMisconfigured,
        owner: Owner::Platform,
        field: None,
        summary: "Gardener refuses the audit or authorization policy that the Shoot refers to.",
        remedy: "Correct the policy's ConfigMap in the project.",
    },
    Sentence {
        rule: "no-suitable-version",
        pattern: r"is forbidden: couldn't find a suitable version for ([\d.]*\d)",
        cause: UnsupportedVersion,
        owner: Owner::User,
        field: Some("kubernetes.version"),
        summary: "The cloud profile has no supported version of Kubernetes $1.",
        remedy: "Choose a version that the cloud profile classifies as supported.",
    },
];

static PATTERNS: LazyLock<Vec<Regex>> =
    LazyLock::new(|| SENTENCES.iter().map(|sentence| ascii(sentence.pattern)).collect());

/// The diagnoses of the first sentence that the message holds, one for each time that it does.
pub(super) fn read(message: &str, pool_paths: &[String]) -> Vec<Diagnosis> {
    let mut known = SENTENCES.iter().zip(&*PATTERNS);
    let Some((sentence, pattern)) = known.find(|(_, it)| it.is_match(message.as_bytes())) else {
        return Vec::new();
    };
    let evidence = message.split_once(" is forbidden: ").map_or(message, |(_, reason)| reason);
    // Gardener may say a thing twice, and name its object only the second time.
    let mut matches: Vec<_> = pattern.captures_iter(message.as_bytes()).take(8).collect();
    if matches.iter().any(|found| found.get(1).is_some()) {
        matches.retain(|found| found.get(1).is_some());
    }
    let diagnoses = matches.iter().map(|found| {
        let mut summary = Vec::new();
        found.expand(sentence.summary.as_bytes(), &mut summary);
        let summary = String::from_utf8_lossy(&summary).replace(" \"\"", " of that name");
        let mut diagnosis = causes::diagnosis(sentence.cause, sentence.rule, &summary)
            .needs_action_by(sentence.owner)
            .with_evidence(sanitize(evidence, MAX_EVIDENCE))
            .with_remedy(sentence.remedy);
        let named = found.name("path").map(|path| String::from_utf8_lossy(path.as_bytes()));
        diagnosis.field = (sentence.field.map(|field| format!("spec.shoot.{field}")))
            .or_else(|| path::in_runtime(&named?, pool_paths));
        diagnosis
    });
    crate::rank(diagnoses.collect())
}

/// Gardener does not say which of the Shoot's resources may not be read.
pub(super) fn name_resources(diagnosis: &mut Diagnosis, shoot: &Value) {
    let resources = shoot["spec"]["resources"].as_array().into_iter().flatten();
    let names: Vec<_> = (resources.map(|resource| &resource["resourceRef"]))
        .filter_map(|it| Some(format!("{} {}", it["kind"].as_str()?, it["name"])))
        .collect();
    if diagnosis.rule == UNREADABLE
        && diagnosis.evidence.contains("a resource")
        && !names.is_empty()
    {
        let names = sanitize(&names.join(" or "), 200);
        diagnosis.summary =
            format!("The Shoot refers to the {names}, which the operator may not read.");
        diagnosis.remedy = "Grant the operator's service account get on it, by name.".to_owned();
    }
}
