//! The verbs that set or remove one of the annotations that steer the operator.

use kube::ResourceExt;
use trellis_api::{Cause, DeletionPolicy, Runtime, Timestamp, keys};
use trellis_view::status::is_cluster_being_deleted;

use crate::batch::{self, Batch, leading_cause};
use crate::cluster::{Connection, ControlPlane};
use crate::output::Console;
use crate::verdict::Verdict;

#[derive(Clone, Copy)]
pub(crate) enum Control {
    Retry,
    Suspend,
    Resume,
    Adopt,
    Protect,
    Unprotect,
}

impl Control {
    /// The annotation, and its value from now on.
    fn annotation(self) -> (&'static str, Option<String>) {
        match self {
            // The operator acts once for each value.
            Self::Retry => (keys::runtime::RETRY, Some(Timestamp::now().to_string())),
            Self::Suspend => (keys::runtime::SUSPEND, Some("true".to_owned())),
            Self::Resume => (keys::runtime::SUSPEND, None),
            Self::Adopt => (keys::runtime::ADOPT_SHOOT, Some("true".to_owned())),
            Self::Protect => {
                (keys::runtime::DELETION_POLICY, Some(DeletionPolicy::Protect.to_string()))
            }
            // Not a removal, which `--protect-purposes` would leave protected.
            Self::Unprotect => {
                (keys::runtime::DELETION_POLICY, Some(DeletionPolicy::Delete.to_string()))
            }
        }
    }

    fn past_tense(self) -> &'static str {
        match self {
            Self::Retry => "asked to retry",
            Self::Suspend => "suspended",
            Self::Resume => "resumed",
            Self::Adopt => "allowed to adopt",
            Self::Protect => "protected",
            Self::Unprotect => "unprotected",
        }
    }

    /// Whether a selector includes this Runtime. Consent must not be left on Runtimes that do
    /// not need it yet.
    fn applies_to(self, runtime: &Runtime) -> bool {
        match self {
            Self::Retry => leading_cause(runtime).is_some(),
            Self::Adopt => leading_cause(runtime) == Some(Cause::AdoptionNeedsConsent),
            // Unprotecting a Runtime that waits to be deleted deletes its cluster, so that takes its ID.
            Self::Unprotect => {
                let reported = || runtime.status.as_ref()?.deletion_policy;
                DeletionPolicy::annotated(runtime).or_else(reported)
                    == Some(DeletionPolicy::Protect)
                    && runtime.metadata.deletion_timestamp.is_none()
            }
            Self::Suspend | Self::Resume | Self::Protect => true,
        }
    }

    fn warning(self, runtime: &Runtime) -> Option<&'static str> {
        runtime.metadata.deletion_timestamp.as_ref()?;
        match self {
            Self::Protect if is_cluster_being_deleted(runtime) => {
                Some("its cluster is being deleted already, which cannot be undone")
            }
            Self::Unprotect => {
                Some("it was deleted while protected, so its cluster is deleted next")
            }
            _ => None,
        }
    }
}

pub(crate) async fn run(
    control: Control,
    args: &batch::Args,
    connection: &Connection,
    console: &Console,
) -> anyhow::Result<Verdict> {
    let plane = ControlPlane::connect(connection).await?;
    let batch = Batch::select(args, &plane, |runtime| control.applies_to(runtime)).await?;
    let (key, value) = control.annotation();
    let needs_change = |runtime: &Runtime| match (control, DeletionPolicy::annotated(runtime)) {
        // It is not protected, and `Delete` would cost it its cluster.
        (Control::Unprotect, Some(DeletionPolicy::Orphan)) => false,
        _ => runtime.annotation(key) != value.as_deref(),
    };
    for runtime in batch.runtimes.iter().filter(|runtime| needs_change(runtime)) {
        if let Some(warning) = control.warning(runtime) {
            console.warn(&format!("{}: {warning}", runtime.name_any()));
        }
    }
    let annotate = async |runtime: &Runtime| {
        plane.annotate(runtime, key, value.as_deref(), batch.is_dry_run()).await
    };
    batch.run(control.past_tense(), console, needs_change, annotate).await
}
