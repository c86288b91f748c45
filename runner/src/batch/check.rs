use std::sync::Arc;

use rayon::prelude::*;

use super::entry::{entry, unreadable};
use crate::manifest::Plan;
use crate::mission::Conclusion;
use crate::report::Report;

/// Verifies each mission's document as it is on disk, on all cores. It calls no bot, and so needs
/// no Y.Doc, journal or async runtime.
pub fn check(plan: &Plan) -> Report {
    let verify = |index: usize| {
        let mission = &plan.missions[index];
        let brief = mission.task.terms.brief.as_ref()?;
        let conclusion = match plan.documents[mission.document].read() {
            Ok(document) => Conclusion::of_verifying(brief, &document),
            Err(error) => unreadable(plan, index, &error),
        };
        Some(Arc::new(entry(plan, index, conclusion)))
    };
    let missions = match plan.missions.len() {
        // Starting the threads takes longer than checking a file.
        count @ 0..=2 => (0..count).filter_map(verify).collect(),
        count => (0..count).into_par_iter().filter_map(verify).collect(),
    };
    Report { missions, ..Report::default() }
}
