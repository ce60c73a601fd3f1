//! One Cluster's objects, nested by their references and owners.

use std::cmp::Reverse;
use std::collections::HashMap;

use trellis_api::StepName;

use super::event::Event;
use super::object::{Object, Reference};

/// A Cluster and what lies below it.
pub struct Tree<'a> {
    /// The Cluster first, and every parent before its children.
    pub(super) members: Vec<Member<'a>>,
}

pub(super) struct Member<'a> {
    pub(super) object: &'a Object,
    pub(super) role: Role,
    /// The step that waits for it.
    pub(super) step: StepName,
    pub(super) parent: Option<usize>,
    pub(super) children: Vec<usize>,
    /// The control plane, MachineDeployment, MachineSet or MachinePool at the top of its branch.
    pub(super) pool: Option<&'a Object>,
    /// The Machine that it is, or is part of.
    pub(super) machine: Option<&'a Object>,
    /// Its warnings, the latest first.
    pub(super) events: Vec<&'a Event>,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Role {
    Cluster,
    ControlPlane,
    /// A MachineDeployment, MachineSet or MachinePool.
    Pool,
    Machine,
    /// A provider's object that the Cluster, a Machine or a pool refers to.
    Provider,
    /// Such as a MachineHealthCheck or an IPAddressClaim. Nothing is known to wait for it.
    Other,
}

impl<'a> Tree<'a> {
    pub(super) fn new(
        cluster: &'a Object,
        objects: &[&'a Object],
        events: &'a HashMap<Reference, Vec<Event>>,
    ) -> Self {
        let by_id: HashMap<_, _> = objects.iter().map(|object| (&object.id, *object)).collect();
        // Some providers' control planes refer to the Cluster's infrastructure too.
        let referrers = objects.iter().copied().chain([cluster]);
        let referrers: HashMap<_, _> =
            referrers.flat_map(|object| object.references().map(|to| (to, &object.id))).collect();
        let mut children = HashMap::<_, Vec<_>>::new();
        for &object in objects.iter().filter(|object| object.id != cluster.id) {
            let owners = object.owners.iter().filter(|it| **it != cluster.id);
            let control_plane =
                cluster.configuration.iter().filter(|_| object.is_control_plane_machine);
            let mut parents =
                referrers.get(&object.id).copied().into_iter().chain(owners).chain(control_plane);
            let parent = parents.find(|it| by_id.contains_key(it) && **it != object.id);
            children.entry(parent.unwrap_or(&cluster.id)).or_default().push(object);
        }

        let warnings = |object: &Object| {
            let mut warnings: Vec<_> = events.get(&object.id).into_iter().flatten().collect();
            warnings.retain(|event| event.is_about(object));
            warnings.sort_by_key(|event| Reverse(event.last));
            warnings
        };
        let mut members = vec![Member {
            object: cluster,
            role: Role::Cluster,
            step: StepName::Infrastructure,
            parent: None,
            children: Vec::new(),
            pool: None,
            machine: None,
            events: warnings(cluster),
        }];
        let mut next = 0;
        while next < members.len() {
            for object in children.remove(&members[next].object.id).unwrap_or_default() {
                let child = members[next].child(next, object, warnings(object));
                let index = members.len();
                members[next].children.push(index);
                members.push(child);
            }
            next += 1;
        }
        Self { members }
    }

    pub fn name(&self) -> &'a str {
        &self.cluster().id.name
    }

    pub fn namespace(&self) -> &'a str {
        &self.cluster().namespace
    }

    /// Differs whenever one of its objects or Events has come, changed or gone.
    pub fn revision(&self) -> (usize, u64) {
        let objects = self.members.iter().map(|member| member.object.revision);
        let revisions = objects.chain(self.events().map(|event| event.revision));
        revisions.fold((0, 0), |(count, latest), revision| (count + 1, latest.max(revision)))
    }

    /// The Cluster and every object below it.
    pub fn objects(&self) -> impl Iterator<Item = &'a Reference> {
        self.members.iter().map(|member| &member.object.id)
    }

    /// The warnings about its objects.
    pub fn events(&self) -> impl Iterator<Item = &'a Event> {
        self.members.iter().flat_map(|member| member.events.iter().copied())
    }

    pub(super) fn cluster(&self) -> &'a Object {
        self.members[0].object
    }

    pub(super) fn with_role(&self, role: Role) -> impl Iterator<Item = &Member<'a>> {
        self.members.iter().filter(move |member| member.role == role)
    }

    /// The child of `member` that a reference of its own names, if it was read.
    pub(super) fn resolve(
        &self,
        member: &Member,
        reference: Option<&Reference>,
    ) -> Option<&'a Object> {
        let mut children = member.children.iter().map(|&child| self.members[child].object);
        children.find(|child| Some(&child.id) == reference)
    }

    pub(super) fn machines_of(&self, pool: &Object) -> impl Iterator<Item = &'a Object> {
        let machines = self.with_role(Role::Machine);
        machines.filter(|it| it.pool.is_some_and(|it| it.id == pool.id)).map(|it| it.object)
    }
}

impl<'a> Member<'a> {
    fn child(&self, index: usize, object: &'a Object, events: Vec<&'a Event>) -> Self {
        let is = |reference: &Option<Reference>| reference.as_ref() == Some(&object.id);
        let is_top = self.role == Role::Cluster;
        let role = if is_top && is(&self.object.configuration) {
            Role::ControlPlane
        } else if is(&self.object.infrastructure) || is(&self.object.configuration) {
            Role::Provider
        } else if object.id.is_core("Machine") {
            Role::Machine
        } else if ["MachineDeployment", "MachineSet", "MachinePool"]
            .iter()
            .any(|it| object.id.is_core(it))
        {
            Role::Pool
        } else {
            Role::Other
        };
        let step = match role {
            _ if !is_top => self.step,
            Role::Provider => StepName::Infrastructure,
            _ if role == Role::ControlPlane || object.is_control_plane_machine => {
                StepName::ControlPlane
            }
            _ => StepName::Workers,
        };
        Self {
            object,
            role,
            step,
            parent: Some(index),
            children: Vec::new(),
            pool: self.pool.or(matches!(role, Role::ControlPlane | Role::Pool).then_some(object)),
            machine: self.machine.or((role == Role::Machine).then_some(object)),
            events,
        }
    }

    /// Whether it is the top of its branch, and has replicas.
    pub(super) fn is_pool(&self) -> bool {
        self.pool.is_some_and(|pool| pool.id == self.object.id)
    }
}
