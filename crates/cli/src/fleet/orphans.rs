//! Finding and printing the Shoots whose Runtime is gone.

use std::collections::BTreeMap;

use serde_json::Value;
use trellis_api::{Runtime, Timestamp};
use trellis_shoot::identity;
use trellis_view::fleet::Orphan;

use crate::cluster::{ControlPlane, Garden, Scope};
use crate::output::{Colour, Mark, Page, age, count, escape};

const MAX_LISTED: usize = 10;

/// A selector is ignored: a Runtime that it leaves out still has its Shoot.
pub(super) async fn find(
    garden: &Garden,
    plane: &ControlPlane,
    scope: &Scope,
) -> anyhow::Result<Vec<Orphan>> {
    let scope = Scope::everywhere_if(scope.all_namespaces);
    let mut orphans = BTreeMap::new();
    // Shoots first, because a Runtime is created before its Shoot.
    let visit = |mut shoot: Value| {
        let metadata = serde_json::from_value(shoot["metadata"].take()).ok();
        let orphan = metadata.and_then(|it| Orphan::candidate(it, plane.namespace(&scope)));
        orphans.extend(orphan.map(|orphan| (orphan.shoot.clone(), orphan)));
    };
    garden.each_shoot(visit).await?;
    for runtime in plane.list::<Runtime>(&scope).await? {
        orphans.remove(&identity(&runtime).shoot);
    }
    Ok(orphans.into_values().collect())
}

pub(super) fn write(page: &mut Page, orphans: &[Orphan]) {
    if orphans.is_empty() {
        return;
    }
    page.gap();
    let headline = Colour::Strong.paint(count(orphans.len(), "orphaned Shoot"));
    page.paragraph(
        &format!("{} ", Mark::Bad),
        &format!("{headline}: without a Runtime, and still billed"),
    );
    for Orphan { shoot, runtime, created } in orphans.iter().take(MAX_LISTED) {
        let old =
            created.map(|time| format!(", {} old", age(Timestamp::now().duration_since(time))));
        page.field(
            "Shoot",
            &escape(&format!("{shoot}, of Runtime {runtime}{}", old.unwrap_or_default())),
        );
    }
    if orphans.len() > MAX_LISTED {
        page.field("Shoot", &format!("and {} more; -o json lists all", orphans.len() - MAX_LISTED));
    }
    page.field(
        "Fix",
        "Create the Runtime again to adopt its Shoot, or delete the Shoot in Gardener.",
    );
}
