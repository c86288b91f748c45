//! Tries every schedule of a scenario, depth first and on all cores. What lies beyond a state is
//! worked out once, however many schedules lead to it.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use super::world::Past;
use super::{Race, Stage};
use crate::cancel::Cancel;
use crate::host::{HostError, OpenError};
use crate::manifest::Order;
use crate::protocol::{Entry, Explored, Outcome, ScenarioEntry, Status};

pub const DEFAULT_BOUND: usize = 1_000_000;
/// Each turn is a level of recursion.
const MOST_TURNS: usize = 500;
const STACK: usize = 64 << 20;

pub struct Search<'s> {
    /// Most states to visit.
    pub bound: usize,
    pub threads: usize,
    pub cancel: &'s Cancel,
    /// Hears now and then how many states have been visited.
    pub progress: &'s (dyn Fn(usize) + Sync),
    /// Is shown each way to end that was reached, perhaps twice.
    pub at_end: &'s (dyn Fn(&Race<'_>) + Sync),
}

/// What the schedules from one state on come to.
#[derive(Clone, Default)]
struct Beyond {
    schedules: u64,
    failing: u64,
    /// The shortest way to the worst outcome. Among equals, the one in which earlier actors move first.
    failure: Option<(Outcome, Arc<[usize]>)>,
}

struct Searching<'s> {
    search: &'s Search<'s>,
    known: Mutex<HashMap<Past, Beyond, foldhash::fast::RandomState>>,
    states: AtomicUsize,
    is_cut_short: AtomicBool,
    /// The people's edits that have applied in some schedule.
    applied: Mutex<HashSet<(usize, usize)>>,
}

impl Searching<'_> {
    fn known(&self) -> MutexGuard<'_, HashMap<Past, Beyond, foldhash::fast::RandomState>> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn is_over(&self, turns: usize) -> bool {
        let is_over = self.states.load(Relaxed) >= self.search.bound
            || turns >= MOST_TURNS
            || self.search.cancel.is_cancelled();
        self.is_cut_short.fetch_or(is_over, Relaxed);
        is_over
    }

    fn visit(&self, race: &Race<'_>, turns: usize) -> Result<Beyond, HostError> {
        let past = race.past();
        if let Some(known) = self.known().get(&past) {
            return Ok(known.clone());
        }
        let movers: Vec<usize> = race.movers().collect();
        if !movers.is_empty() && self.is_over(turns) {
            return Ok(Beyond::default());
        }
        let beyond =
            if movers.is_empty() { self.end(race)? } else { self.branch(race, &movers, turns)? };
        // Two threads may have been through the same state, which counts once.
        if self.known().insert(past, beyond.clone()).is_none() {
            let states = self.states.fetch_add(1, Relaxed) + 1;
            states.is_multiple_of(64).then(|| (self.search.progress)(states));
        }
        Ok(beyond)
    }

    fn end(&self, race: &Race<'_>) -> Result<Beyond, HostError> {
        (self.search.at_end)(race);
        self.applied.lock().unwrap_or_else(PoisonError::into_inner).extend(race.applied());
        let judged = race.judge()?;
        let failure = judged.is_failure().then(|| (judged.outcome, Arc::default()));
        Ok(Beyond { schedules: 1, failing: failure.is_some().into(), failure })
    }

    fn branch(&self, race: &Race<'_>, movers: &[usize], turns: usize) -> Result<Beyond, HostError> {
        let branches = movers.par_iter().map(|&actor| self.visit(&race.turn(actor)?, turns + 1));
        let branches: Vec<Beyond> = branches.collect::<Result<_, _>>()?;
        let sum =
            |count: fn(&Beyond) -> u64| branches.iter().map(count).fold(0, u64::saturating_add);
        let failures = movers
            .iter()
            .zip(&branches)
            .filter_map(|(&actor, it)| Some((actor, it.failure.as_ref()?)));
        let shortest =
            failures.min_by_key(|(_, (outcome, rest))| (std::cmp::Reverse(*outcome), rest.len()));
        Ok(Beyond {
            schedules: sum(|it| it.schedules),
            failing: sum(|it| it.failing),
            failure: shortest.map(|(actor, (outcome, rest))| {
                (*outcome, [actor].into_iter().chain(rest.iter().copied()).collect())
            }),
        })
    }
}

impl<'a> Stage<'a> {
    /// Gives the entry of a shortest failing schedule, or else of the scenario's own.
    pub fn explore(&'a self, search: &Search<'_>) -> ScenarioEntry {
        self.search(search).unwrap_or_else(|error| self.failed(&error))
    }

    fn search(&'a self, search: &Search<'_>) -> Result<ScenarioEntry, OpenError> {
        let start = self.start()?;
        let searching = Searching {
            search,
            known: Mutex::default(),
            states: 0.into(),
            is_cut_short: false.into(),
            applied: Mutex::default(),
        };
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(search.threads).stack_size(STACK).build();
        let pool = pool.map_err(|_| HostError::Broken)?;
        let Beyond { schedules, failing, failure } = pool.install(|| searching.visit(&start, 0))?;
        let found = failure.map(|(_, failure)| Order::Written(failure.to_vec()));
        let (mut entry, _) =
            self.play_from(&start, found.as_ref().unwrap_or(&self.scenario.order))?;
        let complete = !searching.is_cut_short.load(Relaxed);
        if !complete && entry.overall().outcome == Outcome::Passed {
            let overall = Arc::make_mut(&mut entry.overall.0);
            let (outcome, status, why) = match search.cancel.is_cancelled() {
                true => {
                    (Outcome::Skipped, Status::Cancelled, "the search was interrupted".to_owned())
                }
                false if searching.states.load(Relaxed) >= search.bound => (
                    Outcome::Error,
                    Status::NeedsAttention,
                    format!(
                        "no schedule has failed so far, but the search stopped at its bound of {} states; raise `--max-states`, or make the scenario smaller",
                        search.bound
                    ),
                ),
                false => (
                    Outcome::Error,
                    Status::NeedsAttention,
                    format!(
                        "a schedule has more than {MOST_TURNS} turns; make the scenario smaller"
                    ),
                ),
            };
            *overall =
                Entry { outcome, status, completion: None, message: Some(why), ..overall.clone() };
        }
        let applied = searching.applied.into_inner().unwrap_or_else(PoisonError::into_inner);
        let people = self
            .scenario
            .people
            .iter()
            .enumerate()
            .filter(|(_, person)| complete && person.is_optional);
        let edits = people.flat_map(|(number, person)| {
            (0..person.edits.len()).map(move |edit| (number, edit, &person.id))
        });
        let unapplied = edits.filter(|&(person, edit, _)| !applied.contains(&(person, edit)));
        let unapplied = unapplied
            .map(|(_, edit, id)| format!("edit {} of `{id}` applies in no schedule", edit + 1))
            .collect();
        Ok(ScenarioEntry {
            explored: Some(Explored { schedules, failing, complete, warnings: unapplied }),
            ..entry
        })
    }
}
