//! The reconcile of a RuntimeRollout: plan from the caches, confirm, write the status, assign.
//!
//! The leader of every shard runs it, on all Runtimes. Each write has a resource version, so of two
//! that rest on the same state, one fails.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Weak};
use std::time::Duration;

use kube::ResourceExt;
use parking_lot::Mutex;
use serde::Deserialize;
use trellis_api::ConditionType;
use trellis_api::rollout::{Change, Phase, RolloutStatus, RuntimeRollout};
use trellis_lifecycle::{Edit, EventRecord};
use trellis_rollout::{Member, Observation, Plan, Rules, admits, is_complete, rollout_id};

use crate::context::Context;
use crate::request::{Failure, Kind, Verb, decode};
use crate::store::{Key, RuntimeEntry, Stores};

/// How often the plan may change under the live reads before the reconcile is requeued.
const MOST_PLANS: usize = 5;
const REQUEUE: Duration = Duration::from_millis(500);

/// What each unfinished rollout has read from each Runtime, by the rollout's UID and generation.
/// Unpacking a whole fleet for every plan would take a large part of a second.
#[derive(Default)]
pub(crate) struct Members(Mutex<HashMap<Version, Known>>);

type Version = (Option<String>, Option<i64>);

/// With the version of the Runtime that it was read from.
type Known = BTreeMap<Key, (Weak<RuntimeEntry>, Option<Arc<Member>>)>;
type Selected = Vec<(Arc<RuntimeEntry>, Arc<Member>)>;

impl Members {
    /// The Runtimes that the rollout selects, by name. `None` while those of other shards are read.
    fn of(&self, rollout: &RuntimeRollout, cx: &Context) -> Option<Selected> {
        let rules = Rules::of(&rollout.spec).ok().filter(|_| !is_complete(rollout));
        let Some(rules) = rules else { return Some(Vec::new()) };
        let (runtimes, version) = (cx.stores.runtimes.require_all()?, version(rollout));
        let mut before = self.0.lock().remove(&version).unwrap_or_default();
        let (mut known, mut selected) = (Known::new(), Vec::new());
        for (key, entry) in runtimes {
            let member = match before.remove(&key) {
                Some((read, member)) if read.as_ptr() == Arc::as_ptr(&entry) => member,
                _ => Member::of(&entry.unpack()?, rollout, &rules).map(Arc::new),
            };
            known.insert(key, (Arc::downgrade(&entry), member.clone()));
            selected.extend(member.map(|member| (entry, member)));
        }
        self.0.lock().insert(version, known);
        Some(selected)
    }

    pub(crate) fn retain(&self, rollouts: &[Arc<RuntimeRollout>], stores: &Stores) {
        if rollouts.iter().all(|rollout| is_complete(rollout)) {
            stores.runtimes.stop_requiring_all();
        }
        let is_needed =
            |known: &Version| rollouts.iter().any(|it| version(it) == *known && !is_complete(it));
        self.0.lock().retain(|known, _| is_needed(known));
    }
}

fn version(rollout: &RuntimeRollout) -> Version {
    (rollout.uid(), rollout.metadata.generation)
}

/// Says when to reconcile again if nothing changes. While there is nothing to do, it makes no request.
pub(crate) async fn reconcile(
    rollout: &RuntimeRollout,
    rollouts: &[Arc<RuntimeRollout>],
    members: &Members,
    cx: &Context,
) -> Result<Option<Duration>, Failure> {
    let mut confirmed = BTreeSet::new();
    for _ in 0..MOST_PLANS {
        let Some(selected) = members.of(rollout, cx) else { break };
        let plan = plan(rollout, rollouts, &selected, cx);
        if !plan.confirm.is_subset(&confirmed) {
            for name in plan.confirm.difference(&confirmed) {
                let get = cx.control_plane.find(Kind::Runtime.get(name));
                cx.stores.runtimes.write_through(name, get).await?;
            }
            confirmed.extend(plan.confirm);
            continue;
        }
        if let Some(status) = &plan.status {
            write_status(rollout, status, cx).await?;
        }
        if !plan.assign.is_empty() {
            assign(rollout, members, cx).await?;
        }
        return Ok(plan.requeue_at.map(|time| cx.until(time)));
    }
    Ok(Some(REQUEUE))
}

fn plan(
    rollout: &RuntimeRollout,
    rollouts: &[Arc<RuntimeRollout>],
    selected: &Selected,
    cx: &Context,
) -> Plan {
    let members: Vec<_> = selected.iter().map(|(_, member)| &**member).collect();
    trellis_rollout::plan(&Observation {
        rollout,
        members: &members,
        rollouts,
        now: cx.clock.now(),
    })
}

async fn write_status(
    rollout: &RuntimeRollout,
    status: &RolloutStatus,
    cx: &Context,
) -> Result<(), Failure> {
    let written = cx.control_plane.write_status(Kind::RuntimeRollout, rollout, status).await?;
    let before = rollout.status.as_ref().map(|stored| (stored.phase, &stored.stage));
    if written.is_some()
        && before != Some((status.phase, &status.stage))
        && let Some((phase, ready)) = status.phase.zip(status.condition(ConditionType::Ready))
    {
        cx.events.record(rollout, EventRecord::new(phase == Phase::Halted, phase, &ready.message));
    }
    Ok(())
}

/// Plans once more on the server's own list of rollouts. That is read after the Runtimes, so a
/// rollout that one of them names and the list lacks is really gone.
async fn assign(cached: &RuntimeRollout, members: &Members, cx: &Context) -> Result<(), Failure> {
    #[derive(Deserialize)]
    struct List {
        items: Vec<Arc<RuntimeRollout>>,
    }

    let Some(selected) = members.of(cached, cx) else { return Ok(()) };
    let list = Kind::RuntimeRollout
        .request("", Verb::List { labels: None, limit: None, continue_token: None });
    let List { items } = decode(&cx.control_plane.send(list).await?)?;
    // The members were read under the cached spec. A later one brings a reconcile of its own.
    let Some(live) = items.iter().find(|live| version(live) == version(cached)) else {
        return Ok(());
    };

    let (mut due, mut outcome) = (plan(live, &items, &selected, cx).assign, Ok(()));
    for (entry, member) in &selected {
        let Some(annotations) = due.remove(&member.name) else { continue };
        let Some(runtime) = entry.unpack() else { continue };
        let patch = Edit::Annotate(annotations).patch(&runtime);
        let patch = Kind::Runtime.request(&member.name, Verb::MergePatch(patch));
        let written = cx.stores.runtimes.write_through(&member.name, cx.control_plane.find(patch));
        // One Runtime that cannot be written must not hold up the others.
        outcome = written.await.map(drop).and(outcome);
    }
    outcome
}

/// The change of the rollout with this name and id, if it lets `runtime` have it now.
pub(crate) async fn admitted_change(
    name: &str,
    id: &str,
    runtime: &str,
    cx: &Context,
) -> Result<Option<Change>, Failure> {
    // The name comes from an annotation, and becomes part of a URL.
    if !name.starts_with(|c: char| c.is_ascii_alphanumeric())
        || !name.chars().all(|c| c.is_ascii_alphanumeric() || "-.".contains(c))
    {
        return Ok(None);
    }
    let rollout: RuntimeRollout = match cx.control_plane.send(Kind::RuntimeRollout.get(name)).await
    {
        // The whole CRD may be gone. To leave the Shoot alone is safe after any 404.
        Err(failure) if failure.code() == Some(404) => return Ok(None),
        found => decode(&found?)?,
    };
    Ok((rollout_id(&rollout) == id && admits(&rollout, runtime)).then_some(rollout.spec.change))
}
