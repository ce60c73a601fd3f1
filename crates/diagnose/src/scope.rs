//! Which cloud and which cluster manager a text is from, so that a rule stays out of the others'.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

/// Each system's name in rule files, and words that only its own output holds. A registry's or a
/// download's host is none: any cluster pulls from any cloud.
type Systems = [(&'static str, &'static [&'static str])];

const CLOUDS: &Systems = &[
    (
        "aws",
        &[
            "arn:aws",
            "awsmachine",
            "awscluster",
            "awsmanaged",
            "operation error ec2",
            "eksctl",
            "aws::",
            "aws_",
            "provider-aws",
            "route53",
            "aws was ",
            "amazon eks",
            "aws:///",
        ],
    ),
    (
        "azure",
        &[
            "azure",
            "microsoft.compute",
            "microsoft.network",
            "microsoft.containerservice",
            "aadsts",
            "autorest",
            "az aks",
        ],
    ),
    (
        "gcp",
        &[
            "googleapi:",
            "gcpmachine",
            "gcpcluster",
            "compute.googleapis",
            "container.googleapis",
            "gcloud",
            "google_co",
            "provider-gcp",
            "google compute engine",
            "gce://",
        ],
    ),
    ("openstack", &["openstack", "neutronerror", "gophercloud", "octavia", "keystone"]),
    (
        "alicloud",
        &[
            "alicloud",
            "sdk.servererror",
            "sdkerror",
            "alibaba cloud",
            "api.aliyun.com",
            "ecs.aliyuncs",
        ],
    ),
    ("vsphere", &["vsphere", "serverfaultcode", "vcenter", "govmomi", "vim25", "vim.fault"]),
    ("hetzner", &["hcloud", "hetzner"]),
];

const MANAGERS: &Systems = &[
    ("gardener", &["gardener", "gardenlet", "shoot", "machine codes error", "kyma"]),
    (
        "cluster-api",
        &[
            "cluster.x-k8s.io",
            "cluster-api",
            "clusterctl",
            "kubeadmcontrolplane",
            "awsmachine ",
            "azuremachine ",
            "gcpmachine ",
            "openstackmachine ",
            "vspheremachine ",
            "dockermachine",
            "capz",
        ],
    ),
    ("kops", &["kops", "nodeup", "protokube", "instancegroup \""]),
    ("juju", &["juju"]),
    ("mesos", &["mesos", "marathon", "dcos", "dc/os"]),
];

/// A set of systems. As a rule's scope, the empty set means any.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub(crate) struct Scope(u32);

impl Scope {
    const CLOUDS: u32 = (1 << CLOUDS.len()) - 1;

    /// The systems that a text names.
    pub(crate) fn of(text: &[u8]) -> Self {
        static MARKS: LazyLock<(AhoCorasick, Vec<u32>)> = LazyLock::new(|| {
            let marks = systems().flat_map(|(bit, _, marks)| marks.iter().map(move |it| (it, bit)));
            let (words, bits): (Vec<&&str>, _) = marks.unzip();
            let automaton = AhoCorasick::builder().ascii_case_insensitive(true).build(words);
            (automaton.expect("a few short words fit"), bits)
        });
        let (automaton, bits) = &*MARKS;
        // "troubleshooting" is not Gardener's.
        let starts_word = |at: usize| at == 0 || !text[at - 1].is_ascii_lowercase();
        let found = automaton.find_overlapping_iter(text).filter(|it| starts_word(it.start()));
        Self(found.fold(0, |set, mark| set | bits[mark.pattern()]))
    }

    /// Whether a rule of this scope may speak of input from `detected`. A short quotation often
    /// names no cloud or no manager, and then any may have written it.
    pub(crate) fn admits(self, detected: Self) -> bool {
        [Self::CLOUDS, !Self::CLOUDS].into_iter().all(|sort| {
            let (wanted, found) = (self.0 & sort, detected.0 & sort);
            wanted == 0 || found == 0 || wanted & found != 0
        })
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// A word that names the first of these systems.
    #[cfg(test)]
    pub(crate) fn mark(self) -> &'static str {
        systems().find(|(bit, ..)| self.0 & bit != 0).map_or("", |(.., marks)| marks[0])
    }

    pub(crate) fn names(self) -> impl Iterator<Item = &'static str> {
        systems().filter(move |(bit, ..)| self.0 & bit != 0).map(|(_, name, _)| name)
    }
}

fn systems() -> impl Iterator<Item = (u32, &'static str, &'static [&'static str])> {
    CLOUDS
        .iter()
        .chain(MANAGERS)
        .enumerate()
        .map(|(index, &(name, marks))| (1 << index, name, marks))
}

impl FromStr for Scope {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known = systems().find(|(_, known, _)| *known == name);
        known.map(|(bit, ..)| Self(bit)).ok_or_else(|| format!("{name:?} is none of {}", Self(!0)))
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.names().collect::<Vec<_>>().join(", "))
    }
}
