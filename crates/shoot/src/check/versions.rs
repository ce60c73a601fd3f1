//! The versions of Kubernetes, and how a version is found in the cloud profile.

use serde_json::Value;
use trellis_api::gardener::{Classification, OfferedVersion};
use trellis_api::{Cause, Diagnosis, Owner, Timestamp};

use super::merged::MergedPool;
use crate::findings::{Findings, fault, quote, use_one_of};
use crate::input::RenderInput;
use crate::json::Json;
use crate::paths::{KUBERNETES_VERSION, POOL_VERSION, VERSION_FIELD};
use crate::version::{Version, minor_of};

/// How many minor versions a kubelet may be behind its API server.
const KUBELET_SKEW: u64 = 3;

pub(super) fn unsupported(rule: &str, summary: String) -> Diagnosis {
    fault(Cause::UnsupportedVersion, rule, summary)
}

/// A bad default is the platform's fault, though a user can get around it.
pub(super) fn of_default(fault: Diagnosis, key: &str) -> Diagnosis {
    let remedy = format!(
        "It is the operator's default: change {key}, or set it in the Runtime. {}",
        fault.remedy
    );
    fault.needs_action_by(Owner::Platform).with_remedy(remedy)
}

pub(super) fn check_cluster(input: &RenderInput, shoot: &Value, findings: &mut Findings) {
    let Some(wanted) = input.changed(shoot, KUBERNETES_VERSION) else { return };
    let live = input.live.text(KUBERNETES_VERSION);
    let skipped = skipped_minor(live, wanted);
    if let Some(mut fault) = skipped.or_else(|| kubernetes(input, wanted, live.is_some())) {
        if input.kubernetes_version().is_none() {
            fault = of_default(fault, "converter.kubernetes.defaultVersion");
        }
        findings.refuse(fault.at(VERSION_FIELD));
    }
}

pub(super) fn check_pool(pool: &MergedPool, findings: &mut Findings) {
    let changed = pool.changed(POOL_VERSION);
    let not_running = changed.filter(|it| Some(*it) != pool.input.live.text(KUBERNETES_VERSION));
    let unknown =
        not_running.and_then(|wanted| kubernetes(pool.input, wanted, !pool.pool.is_new()));
    let moves = changed.or(pool.input.changed(pool.shoot, KUBERNETES_VERSION)).is_some();
    // New nodes may skip a version, but not those that are updated in place.
    let target =
        pool.kubelet_version().filter(|_| pool.updates_in_place() && pool.differs(POOL_VERSION));
    let skipped = || skipped_minor(pool.running_kubelet_version(), target?);
    if let Some(fault) = unknown.or_else(|| skew(pool).filter(|_| moves)).or_else(skipped) {
        findings.refuse(fault.at(pool.field(POOL_VERSION)));
    }
}

fn kubernetes(input: &RenderInput, wanted: &str, is_upgrade: bool) -> Option<Diagnosis> {
    if Version::parse(wanted).is_none() {
        let bare = wanted.trim().trim_start_matches(['v', 'V']);
        let example = if Version::parse(bare).is_some() { bare } else { "1.30" };
        let fault = unsupported(
            "version-syntax",
            format!("{} is not a Kubernetes version.", quote(wanted)),
        );
        return Some(fault.with_remedy(format!("Write it like {}.", quote(example))));
    }
    let offers = Offers { versions: &input.profile?.spec.kubernetes.versions, now: input.cx.now };
    let accepts = |partial: bool, class| match class {
        Classification::Supported => true,
        Classification::Preview | Classification::Deprecated => !partial,
        _ => !partial && is_upgrade,
    };
    offers.resolve("Kubernetes", wanted, accepts).err().map(|fault| *fault)
}

/// A pool runs no newer version than the control plane, and none that is much older.
fn skew(pool: &MergedPool) -> Option<Diagnosis> {
    let (own, cluster) = (pool.merged.text(POOL_VERSION)?, pool.shoot.text(KUBERNETES_VERSION)?);
    let [own, cluster] = [own, cluster].map(|it| pool.input.resolve_version(it).unwrap_or(it));
    let (minor, (major, newest)) = (minor_of(Some(own))?, minor_of(Some(cluster))?);
    let oldest = newest.saturating_sub(KUBELET_SKEW);
    let full = |text| Version::parse(text).filter(|version| !version.is_partial());
    let (summary, remedy) = if !((major, oldest)..=(major, newest)).contains(&minor) {
        (
            format!(
                "A pool on {}.{} cannot join a control plane on {major}.{newest}.",
                minor.0, minor.1
            ),
            format!("Use a version from {major}.{oldest} to {major}.{newest}, or leave it out."),
        )
    } else if full(cluster)?.is_before(full(own)?) {
        (
            format!("A pool on {} cannot join a control plane on {}.", quote(own), quote(cluster)),
            format!("Set it to {}, or leave it out.", quote(cluster)),
        )
    } else {
        return None;
    };
    Some(unsupported("pool-version-skew", summary).with_remedy(remedy))
}

fn skipped_minor(live: Option<&str>, wanted: &str) -> Option<Diagnosis> {
    let ((major, minor), target) = minor_of(live).zip(minor_of(Some(wanted)))?;
    let next = minor.saturating_add(1);
    (target > (major, next)).then(|| {
        let summary =
            format!("Going from {major}.{minor} to {} skips a minor version.", quote(wanted));
        unsupported("version-skips-minor", summary).with_remedy(format!(
            "Set it to \"{major}.{next}\" first, and wait until the Runtime is Ready."
        ))
    })
}

#[derive(Clone, Copy)]
pub(super) struct Offers<'a> {
    pub(super) versions: &'a [OfferedVersion],
    pub(super) now: Timestamp,
}

impl<'a> Offers<'a> {
    /// The offers that `wanted` can stand for. `accepts` is told whether `wanted` is partial.
    pub(super) fn resolve(
        self,
        what: &str,
        wanted: &str,
        accepts: impl Fn(bool, Classification) -> bool,
    ) -> Result<Vec<&'a OfferedVersion>, Box<Diagnosis>> {
        let version = Version::parse(wanted);
        let partial = version.is_some_and(Version::is_partial);
        let is_meant = |offer: &OfferedVersion| {
            let pair = version.zip(Version::parse(&offer.version));
            offer.version == wanted || pair.is_some_and(|(wanted, offer)| wanted.admits(offer))
        };
        let (accepted, refused): (Vec<_>, Vec<_>) =
            (self.versions.iter().filter(|offer| is_meant(offer)))
                .partition(|offer| accepts(partial, offer.classification(self.now)));
        if !accepted.is_empty() {
            return Ok(accepted);
        }

        let nameable = refused.iter().find(|offer| accepts(false, offer.classification(self.now)));
        let has_expired =
            refused.iter().any(|offer| offer.classification(self.now) == Classification::Expired);
        let (rule, problem) = match nameable {
            Some(offer) => (
                "version-needs-patch",
                format!("is offered only by its full name, {}", quote(&offer.version)),
            ),
            None if has_expired => ("version-expired", "has expired".to_owned()),
            None => ("version-unknown", "is not in the cloud profile".to_owned()),
        };
        let fault = unsupported(rule, format!("{what} {} {problem}.", quote(wanted)));
        Err(Box::new(fault.with_remedy(use_one_of(&self.current(|_| true)))))
    }

    /// The versions to recommend, newest first: the supported ones, else any that can be named.
    pub(super) fn current(self, fits: impl Fn(&OfferedVersion) -> bool) -> Vec<&'a str> {
        let of = |classes: &[Classification]| -> Vec<&'a str> {
            let offers = self
                .versions
                .iter()
                .filter(|offer| classes.contains(&offer.classification(self.now)));
            offers.filter(|offer| fits(offer)).map(|offer| &*offer.version).collect()
        };
        let mut versions = of(&[Classification::Supported]);
        if versions.is_empty() {
            versions = of(&[Classification::Preview, Classification::Deprecated]);
        }
        versions.sort_by_key(|version| std::cmp::Reverse(Version::parse(version)));
        versions
    }
}
