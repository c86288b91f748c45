//! Which missions on one document have to wait for which.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use docmuster_document::edit::Scope;
use docmuster_document::model::Node;

use crate::manifest::{MissionPlan, Plan};

/// The missions that have come so far on a document, or on one section of it.
#[derive(Clone, Default)]
pub(super) struct Turns {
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
    pub(super) fn take(&mut self, mission: usize, writes: bool) -> Vec<usize> {
        let earlier = self.blocking(writes).collect();
        match writes {
            true => *self = Self { writer: Some(mission), readers: Vec::new() },
            false => self.readers.push(mission),
        }
        earlier
    }
}

/// Whether a mission can share its document with others that keep to their own scopes.
pub(super) fn is_confined(plan: &Plan, mission: &MissionPlan) -> bool {
    let schema = plan.documents[mission.document].reading.schema.as_ref();
    mission.spec.scope.is_some()
        // A server would not keep one mission from blurring another's scope.
        && plan.documents[mission.document].remote().is_none()
        && !mission.reads(plan).any(|read| read == mission.document)
        && schema.is_none_or(|schema| schema.has_independent_sections())
}

/// How a run of scoped missions can share their document, as it is when they are about to start.
#[derive(Clone, Default)]
pub(super) struct Sharing {
    /// Each is an earlier mission and a later one that waits for it.
    pub waits: Vec<(usize, usize)>,
    /// A mission for each scope that was found.
    pub found: Vec<usize>,
}

impl Sharing {
    pub(super) fn one_by_one(missions: &[usize]) -> Self {
        Self {
            waits: missions.windows(2).map(|pair| (pair[0], pair[1])).collect(),
            found: Vec::new(),
        }
    }

    /// Those that no edit may blur.
    pub(super) fn scopes(&self, plan: &Plan) -> Arc<[Scope]> {
        self.found
            .iter()
            .filter_map(|&index| plan.missions.get(index)?.spec.scope.clone())
            .collect()
    }

    /// A scope that is not there yet may turn up anywhere, and one within another may be removed and
    /// then do so. These, and the scopes that hold them, take a turn on the whole.
    pub(super) fn of(
        plan: &Plan,
        missions: &[usize],
        is_selected: impl Fn(usize) -> bool,
        root: Option<&Node>,
    ) -> Self {
        let (mut located, mut selected, mut found) = (HashMap::new(), Vec::new(), Vec::new());
        for (&index, spec) in missions.iter().map(|index| (index, &plan.missions[*index].spec)) {
            let Some(scope) = &spec.scope else { continue };
            let range = located.entry(scope.headings()).or_insert_with(|| {
                root.and_then(|root| scope.locate(root).ok()).inspect(|_| found.push(index))
            });
            selected.extend(is_selected(index).then(|| (index, range.clone(), spec.may_edit())));
        }
        let alone = alone_among(located.into_values().flatten().collect());
        // By the start of their body, and None for the whole.
        let (mut sections, mut waits) = (BTreeMap::<Option<usize>, Turns>::new(), Vec::new());
        for (index, range, writes) in selected {
            let own = range.map(|range| range.start).filter(|start| alone.contains(start));
            let overlapping: Vec<&Turns> = match own {
                Some(_) => [None, own].iter().filter_map(|key| sections.get(key)).collect(),
                None => sections.values().collect(),
            };
            let earlier = overlapping.into_iter().flat_map(|turns| turns.blocking(writes));
            waits.extend(earlier.map(|earlier| (earlier, index)));
            sections.entry(own).or_default().take(index, writes);
        }
        Self { waits, found }
    }
}

/// The starts of the bodies that neither hold another nor lie within one.
fn alone_among(mut bodies: Vec<Range<usize>>) -> HashSet<usize> {
    bodies.sort_by_key(|body| body.start);
    bodies.dedup();
    let mut reach = None;
    let mut is_alone = |&(at, body): &(usize, &Range<usize>)| {
        let is_within = reach.is_some_and(|reach| body.start <= reach);
        reach = reach.max(Some(body.end));
        !is_within && bodies.get(at + 1).is_none_or(|next| !Scope::overlap(body, next))
    };
    bodies.iter().enumerate().filter(|it| is_alone(it)).map(|(_, body)| body.start).collect()
}
