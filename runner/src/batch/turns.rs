//! Which missions on one document have to wait for which.

use std::ops::Range;
use std::sync::Arc;

use crate::edit::Scope;
use crate::manifest::{MissionPlan, Plan};
use crate::model::Node;

/// The missions that have come so far on a document, or on one section of it.
#[derive(Clone, Default)]
pub struct Turns {
    writer: Option<usize>,
    /// Since that writer.
    readers: Vec<usize>,
}

impl Turns {
    /// The missions that one more would have to wait for.
    fn blocking(&self, writes: bool) -> impl Iterator<Item = usize> {
        self.writer.into_iter().chain(self.readers.iter().copied().filter(move |_| writes))
    }

    /// Adds a mission, and gives those that it has to wait for.
    pub fn take(&mut self, mission: usize, writes: bool) -> Vec<usize> {
        let earlier = self.blocking(writes).collect();
        match writes {
            true => *self = Self { writer: Some(mission), readers: Vec::new() },
            false => self.readers.push(mission),
        }
        earlier
    }
}

/// Whether a mission can share its document with others that keep to their own scopes.
pub fn is_confined(plan: &Plan, mission: &MissionPlan) -> bool {
    let schema = plan.documents[mission.document].reading.schema.as_ref();
    mission.task.scope.is_some()
        // A server would not keep one mission from blurring another's scope.
        && plan.documents[mission.document].remote().is_none()
        && !mission.reads(plan).any(|read| read == mission.document)
        && schema.is_none_or(|schema| schema.has_independent_sections())
}

/// How a run of scoped missions can share their document, as it is when they are about to start.
#[derive(Clone, Default)]
pub struct Sharing {
    /// Each is an earlier mission and a later one that waits for it.
    pub waits: Vec<(usize, usize)>,
    /// A mission for each scope that was found.
    pub found: Vec<usize>,
}

impl Sharing {
    pub fn one_by_one(missions: &[usize]) -> Self {
        Self {
            waits: missions.windows(2).map(|pair| (pair[0], pair[1])).collect(),
            found: Vec::new(),
        }
    }

    /// Those that no edit may blur.
    pub fn scopes(&self, plan: &Plan) -> Arc<[Scope]> {
        self.found
            .iter()
            .filter_map(|&index| plan.missions.get(index)?.task.scope.clone())
            .collect()
    }

    /// A scope that is not there yet may turn up anywhere, and one within another may be removed and
    /// then do so. These, and the scopes that hold them, take a turn on the whole.
    pub fn of(
        plan: &Plan,
        missions: &[usize],
        is_selected: impl Fn(usize) -> bool,
        root: Option<&Node>,
    ) -> Self {
        let (mut sections, mut waits) = (Vec::<(Range<usize>, Turns)>::new(), Vec::new());
        let mut located = Vec::<(&Scope, Option<Range<usize>>)>::new();
        let (mut selected, mut found) = (Vec::new(), Vec::new());
        for (&index, task) in missions.iter().map(|index| (index, &plan.missions[*index].task)) {
            let Some(scope) = &task.scope else { continue };
            let known =
                located.iter().position(|(other, _)| other.is_same(scope)).unwrap_or_else(|| {
                    let range = root.and_then(|root| scope.locate(root).ok());
                    found.extend(range.is_some().then_some(index));
                    located.push((scope, range));
                    located.len() - 1
                });
            selected.extend(is_selected(index).then(|| (index, known, task.may_edit())));
        }
        let is_alone = |range: &Range<usize>| {
            let mut others = located.iter().filter_map(|(_, other)| other.as_ref());
            others.all(|other| other == range || !Scope::overlap(other, range))
        };
        for (index, known, writes) in selected {
            let range = located[known].1.clone().filter(is_alone).unwrap_or(0..usize::MAX);
            let overlapping = sections.iter().filter(|(other, _)| Scope::overlap(other, &range));
            waits.extend(
                overlapping
                    .flat_map(|(_, turns)| turns.blocking(writes))
                    .map(|earlier| (earlier, index)),
            );
            match sections.iter_mut().find(|(other, _)| *other == range) {
                Some((_, turns)) => turns,
                None => &mut sections.push_mut((range, Turns::default())).1,
            }
            .take(index, writes);
        }
        Self { waits, found }
    }
}
