//! Decides which heading stands for which entry, so that as little as possible is left to report.
//! Both functions give each heading's entry.

use super::{Entry, Heading};

/// The best assignment in which entries and headings are in the same order.
pub(super) fn in_order(entries: &[Entry], headings: &[Heading]) -> Vec<Option<usize>> {
    // A state is an entry, and whether a heading has been given to it: `2 * entry + filled`.
    let states = 2 * entries.len() + 1;
    let take = |heading: usize, state: usize| {
        let entry = state / 2;
        headings[heading].fits.contains(&entry)
            && (state.is_multiple_of(2) || entries[entry].repeat)
    };
    let next_entry = |state: usize| state / 2 * 2 + 2;
    // Filling a required entry counts for more than placing one more heading.
    let gain =
        |state: usize| if state.is_multiple_of(2) && !entries[state / 2].optional { 3 } else { 2 };
    let mut best = vec![0_u32; (headings.len() + 1) * states];
    let cell = |heading: usize, state: usize| heading * states + state;
    for heading in (0..headings.len()).rev() {
        for state in (0..states - 1).rev() {
            let taken = if take(heading, state) {
                gain(state) + best[cell(heading + 1, state | 1)]
            } else {
                0
            };
            best[cell(heading, state)] = taken
                .max(best[cell(heading + 1, state)])
                .max(best[cell(heading, next_entry(state))]);
        }
    }
    let mut assigned = vec![None; headings.len()];
    let (mut heading, mut state) = (0, 0);
    while heading < headings.len() && state < states - 1 {
        let here = best[cell(heading, state)];
        if take(heading, state) && here == gain(state) + best[cell(heading + 1, state | 1)] {
            assigned[heading] = Some(state / 2);
            (heading, state) = (heading + 1, state | 1);
        } else if here == best[cell(heading, next_entry(state))] {
            state = next_entry(state);
        } else {
            heading += 1;
        }
    }
    assigned
}

/// A largest matching, which serves the required entries first.
pub(super) fn in_any_order(entries: &[Entry], headings: &[Heading]) -> Vec<Option<usize>> {
    let mut assigned = vec![None; headings.len()];
    let mut order: Vec<usize> = (0..entries.len()).collect();
    order.sort_by_key(|&entry| (entries[entry].optional, entries[entry].repeat));
    for entry in
        order.into_iter().filter(|&entry| !(entries[entry].optional && entries[entry].repeat))
    {
        find_heading(entry, headings, &mut assigned, &mut vec![false; headings.len()]);
    }
    for (heading, entry) in headings.iter().zip(&mut assigned) {
        *entry = entry.or(heading.fits.iter().copied().find(|&entry| entries[entry].repeat));
    }
    assigned
}

/// Gives `entry` a heading, if need be one whose own entry can take another.
fn find_heading(
    entry: usize,
    headings: &[Heading],
    assigned: &mut [Option<usize>],
    tried: &mut [bool],
) -> bool {
    let mut candidates: Vec<usize> =
        (0..headings.len()).filter(|&at| headings[at].fits.contains(&entry)).collect();
    candidates.sort_by_key(|&at| assigned[at].is_some());
    candidates.into_iter().any(|at| {
        let available = !std::mem::replace(&mut tried[at], true)
            && assigned[at].is_none_or(|other| find_heading(other, headings, assigned, tried));
        if available {
            assigned[at] = Some(entry);
        }
        available
    })
}
