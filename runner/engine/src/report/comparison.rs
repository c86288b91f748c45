//! The missions that were given to several `bots`, side by side.

use std::collections::HashMap;
use std::time::Duration;

use super::Report;
use crate::protocol::{Entry, Outcome, Usage};

/// One declared mission.
pub struct Comparison<'a> {
    pub mission: &'a str,
    pub bots: Vec<Contender<'a>>,
}

pub struct Contender<'a> {
    pub bot: &'a str,
    /// One for each document, in the same order for each bot unless a filter left some out.
    pub entries: Vec<&'a Entry>,
}

impl Contender<'_> {
    pub fn passed(&self) -> usize {
        self.entries.iter().filter(|entry| entry.outcome == Outcome::Passed).count()
    }

    pub fn steps(&self) -> usize {
        self.entries.iter().map(|entry| entry.steps.len()).sum()
    }

    pub fn usage(&self) -> Usage {
        self.entries.iter().map(|entry| entry.usage).sum()
    }

    pub fn elapsed(&self) -> Duration {
        self.entries.iter().map(|entry| entry.elapsed).sum()
    }
}

/// The mission and the bot, if its id is `MISSION@BOT` or `MISSION@BOT:PATH`.
fn contest_of(entry: &Entry) -> Option<(&str, &str)> {
    let bot = entry.bot.as_deref()?;
    let is_bot = |&at: &usize| {
        entry.id[at + 1..]
            .strip_prefix(bot)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(':'))
    };
    let at = entry.id.match_indices('@').map(|(at, _)| at).find(is_bot)?;
    Some((&entry.id[..at], bot))
}

impl Report {
    pub fn comparisons(&self) -> Vec<Comparison<'_>> {
        let (mut comparisons, mut places) = (Vec::<Comparison<'_>>::new(), HashMap::new());
        for (entry, (mission, bot)) in
            self.missions.iter().filter_map(|it| Some((&**it, contest_of(it)?)))
        {
            let place = *places.entry(mission).or_insert_with(|| {
                comparisons.push(Comparison { mission, bots: Vec::new() });
                comparisons.len() - 1
            });
            let bots = &mut comparisons[place].bots;
            match bots.iter_mut().find(|contender| contender.bot == bot) {
                Some(contender) => contender.entries.push(entry),
                None => bots.push(Contender { bot, entries: vec![entry] }),
            }
        }
        comparisons.retain(|comparison| comparison.bots.len() > 1);
        comparisons
    }
}

impl Comparison<'_> {
    /// A heading row and one for each measure, with a column for each bot. A merged report knows
    /// no cost or time.
    pub fn table(&self) -> Vec<Vec<String>> {
        let row = |name: &str, cell: &dyn Fn(&Contender<'_>) -> String| {
            [name.to_owned()].into_iter().chain(self.bots.iter().map(cell)).collect::<Vec<_>>()
        };
        let any = |has: fn(&Contender<'_>) -> bool| self.bots.iter().any(has);
        let rows = [
            Some(row(self.mission, &|it| it.bot.to_owned())),
            Some(row("passed", &|it| format!("{} of {}", it.passed(), it.entries.len()))),
            Some(row("steps", &|it| it.steps().to_string())),
            any(|it| it.usage().tokens() > 0)
                .then(|| row("tokens", &|it| it.usage().tokens().to_string())),
            any(|it| it.usage().calls > 0)
                .then(|| row("seconds", &|it| format!("{:.1}", it.elapsed().as_secs_f64()))),
        ];
        rows.into_iter().flatten().collect()
    }
}
