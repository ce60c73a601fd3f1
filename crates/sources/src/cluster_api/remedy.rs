//! Says a finding in Cluster API's terms: which objects have it, and what to do with them.

use trellis_api::{Cause, CauseGroup, Diagnosis, Owner, Retry, StepName};
use trellis_diagnose::sanitize;
use trellis_view::quote;

use super::finding::{Basis, Finding};
use super::object::Reference;
use super::tree::{Member, Role, Tree};
use crate::status::NAME_BYTES;

const MAX_NAMED: usize = 3;

/// The diagnosis of `finding` on the first of `members`, which all have its cause.
pub(super) fn word(tree: &Tree, members: &[&Member], finding: &Finding) -> Diagnosis {
    let (member, mut diagnosis) = (members[0], finding.diagnosis.clone());
    diagnosis.summary = format!("{}: {}", subject(members), diagnosis.summary);

    // Only a Machine's own conditions and its boot log tell of the workload cluster.
    let in_management_cluster = member.role != Role::Machine && finding.basis == Basis::Reported;
    let is_about_kubernetes = matches!(
        diagnosis.cause,
        Cause::WebhookFailing | Cause::ClusterUnauthorized | Cause::CertificateInvalid
    );
    if diagnosis.owner == Owner::Gardener || (in_management_cluster && is_about_kubernetes) {
        diagnosis.owner = Owner::Platform;
    }
    let mut remedy = vec![diagnosis.remedy.clone()];
    remedy.extend(advice(tree, member, &diagnosis));
    if finding.basis == Basis::Terminal {
        diagnosis.retry = Retry::NeedsAction;
        remedy.push(match member.machine {
            Some(machine) => format!(
                "The provider has given up on the Machine, so then replace it: \
                     `kubectl delete machines.cluster.x-k8s.io {}`.",
                arguments(tree, &machine.id),
            ),
            None => "Its controller has given up on it, so then replace the object.".to_owned(),
        });
    }
    diagnosis.with_remedy(remedy.join(" ").trim_start())
}

/// `AWSMachines a, b, c and 4 more`.
fn subject(members: &[&Member]) -> String {
    let kind = &members[0].object.id.kind;
    let is_one_kind = members.iter().all(|member| member.object.id.kind == *kind);
    let name = |member: &&Member| {
        if is_one_kind { safe(&member.object.id.name) } else { named(&member.object.id) }
    };
    let names: Vec<_> = members.iter().take(MAX_NAMED).map(name).collect();
    let more = match members.len() - names.len() {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    let kind = match members.len() {
        _ if !is_one_kind => String::new(),
        1 => format!("{} ", safe(kind)),
        _ => format!("{}s ", safe(kind)),
    };
    format!("{kind}{}{more}", names.join(", "))
}

fn advice(tree: &Tree, member: &Member, diagnosis: &Diagnosis) -> Option<String> {
    let cluster = tree.cluster();
    let host = member.machine.or(member.pool).and_then(|it| it.infrastructure.as_ref());
    let template = member.pool.zip(member.pool.and_then(|pool| pool.infrastructure.as_ref()));
    let is_about_machines = diagnosis.cause.group() == CauseGroup::Spec
        || diagnosis.cause == Cause::CapacityUnavailable;
    match diagnosis.cause {
        Cause::BootstrapFailed | Cause::NodeJoinTimeout => Some(format!(
            "Fetch /var/log/cloud-init-output.log from the machine{}, and give \
                 it to `kubectl trellis explain --logs`.",
            host.and_then(boot_log_command)
                .map(|command| format!(", or its console with `{command}`"))
                .unwrap_or_default(),
        )),
        Cause::DrainBlocked => Some(
            "A drain time-out on the Machine lets the deletion go on without \
             the pods."
                .to_owned(),
        ),
        Cause::NetworkPluginNotReady => Some(format!(
            "Cluster API installs none. `clusterctl get kubeconfig {}` gives \
                 access to the cluster.",
            arguments(tree, &cluster.id),
        )),
        Cause::NoProgress if host.is_some_and(|it| it.kind.ends_with("Pool")) => Some(
            "A scaling group's failed launches show only in the cloud's own \
                 activity log."
                .to_owned(),
        ),
        Cause::NoProgress | Cause::Unclassified => Some(format!(
            "`clusterctl describe cluster {} --show-conditions all` shows every condition.",
            arguments(tree, &cluster.id),
        )),
        _ if !is_about_machines
            || member.role != Role::Provider
            || member.step == StepName::Infrastructure =>
        {
            None
        }
        _ if cluster.has_topology => Some(
            "Make the change in the Cluster's spec.topology, or in its ClusterClass.".to_owned(),
        ),
        _ => template.filter(|(_, it)| it.is_template()).map(|(pool, template)| {
            format!(
                "Make the change in a copy of {}, and point {} at the copy.",
                named(template),
                named(&pool.id)
            )
        }),
    }
}

fn boot_log_command(infrastructure: &Reference) -> Option<&'static str> {
    let commands = [
        ("AWS", "aws ec2 get-console-output"),
        ("Azure", "az vm boot-diagnostics get-boot-log"),
        ("GCP", "gcloud compute instances get-serial-port-output"),
        ("OpenStack", "openstack console log show"),
    ];
    commands
        .into_iter()
        .find(|(prefix, _)| infrastructure.kind.starts_with(prefix))
        .map(|(_, command)| command)
}

/// `NAME -n NAMESPACE`, for a shell.
fn arguments(tree: &Tree, object: &Reference) -> String {
    match tree.namespace() {
        "" => quote(&safe(&object.name)),
        namespace => format!("{} -n {}", quote(&safe(&object.name)), quote(&safe(namespace))),
    }
}

pub(super) fn named(object: &Reference) -> String {
    format!("{} {}", safe(&object.kind), safe(&object.name))
}

/// A saved file may hold any name.
fn safe(name: &str) -> String {
    sanitize(name, NAME_BYTES)
}
