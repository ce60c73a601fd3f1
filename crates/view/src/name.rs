//! How the views refer to a cluster.

use serde::Serialize;

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub struct Name<'a> {
    pub namespace: &'a str,
    pub name: &'a str,
}
