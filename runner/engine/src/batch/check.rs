use std::sync::Arc;
use std::time::Instant;

use rayon::prelude::*;

use crate::driver::{Libraries, entry, unreadable};
use crate::manifest::{Plan, Selection};
use crate::mission::Conclusion;
use crate::protocol::Entry;
use crate::report::Report;

/// Starting threads takes longer than checking this many.
pub const FEW_FILES: usize = 2;

/// Verifies each selected mission's document as it is on disk, on all cores. It calls no bot, and
/// so needs no Y.Doc, journal or async runtime.
pub fn check(plan: &Plan, selection: &Selection) -> Report {
    let libraries = Libraries::new(plan);
    let verify = |&index: &usize| {
        let (mission, began) = (&plan.missions[index], Instant::now());
        let conclusion = match plan.read(mission.document) {
            Ok(document) => Conclusion::of_verifying(
                &mission.spec.terms,
                &document,
                libraries.of(plan, mission),
            ),
            Err(error) => unreadable(&plan.documents[mission.document], &error),
        };
        Arc::new(Entry { elapsed: began.elapsed(), ..entry(plan, mission, conclusion) })
    };
    let missions: Vec<Arc<Entry>> = match &selection.missions[..] {
        few if few.len() <= FEW_FILES => few.iter().map(verify).collect(),
        // One by one, since a share of several large files would leave the other cores idle.
        many => many.par_iter().with_max_len(1).map(verify).collect(),
    };
    let mut report = Report { missions, is_check: true, ..Report::new(plan) };
    report.note_empty_passes(plan, selection);
    report.note_passed_over(plan);
    report
}
