//! Who ran when: a lane for each bot, with as many rows as it had missions at once. Across, places
//! are percentages, so the picture fits any width while its text keeps its size.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use docmuster_document::names::counted;
use serde_json::{Value, json};

use super::entries::Entries;
use super::text::duration;
use crate::protocol::Entry;
use crate::report::Report;

/// In pixels. The rows of a lane get thinner until it is no higher than this.
const LANE_HEIGHT: f64 = 160.0;
const ROW_HEIGHT: f64 = 26.0;
/// A bar's least width in percent, so that an instant can be seen.
const LEAST_WIDTH: f64 = 0.3;
/// With more bars, names would not fit, and the keyboard is better served by the lists.
const MOST_NAMED: usize = 60;

/// From the first start to the last end.
#[derive(Clone, Copy)]
pub(super) struct Span {
    start: SystemTime,
    pub length: Duration,
}

impl Span {
    pub(super) fn of(report: &Report) -> Option<Self> {
        let start = report.entries().filter_map(|entry| entry.started).min()?;
        let ends = report.entries().filter_map(|entry| Some(times(entry, start)?.1));
        Some(Self { start, length: ends.max()? }).filter(|_| !report.is_check)
    }

    /// Such as `2030-01-31 02:00 UTC`, unless the clock is one that has no such date.
    pub(super) fn began(self) -> Option<String> {
        const YEAR_10000: u64 = 253_402_300_800;
        self.start.duration_since(UNIX_EPOCH).ok().filter(|it| it.as_secs() < YEAR_10000)?;
        let stamp = humantime::format_rfc3339_seconds(self.start).to_string();
        Some(format!("{} {} UTC", stamp.get(..10)?, stamp.get(11..16)?))
    }

    fn percent(self, time: Duration) -> f64 {
        100.0 * time.as_secs_f64() / self.length.as_secs_f64().max(1e-6)
    }

    /// Up to five round times.
    fn ticks(self) -> Value {
        let millis = [1, 2, 5, 10, 20, 50, 100, 200, 500].map(Duration::from_millis);
        let seconds = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800].map(Duration::from_secs);
        let hours = (0..40).map(|power| Duration::from_secs(3600 << power));
        let mut steps = millis.into_iter().chain(seconds).chain(hours);
        let step = steps.find(|&step| step * 5 >= self.length).unwrap_or(self.length);
        // The last label needs room to its right.
        let times = (0..5).map(|n| step.saturating_mul(n)).filter(|&it| self.percent(it) < 88.0);
        let tick = |time: Duration| {
            let label =
                duration(time).replace(".0 s", " s").replace(" 0 s", "").replace(" 0 min", "");
            json!({ "x": rounded(self.percent(time)), "label": if time.is_zero() { "0" } else { &label } })
        };
        times.map(tick).collect()
    }
}

/// When it started and ended, counted from `start`.
fn times(entry: &Entry, start: SystemTime) -> Option<(Duration, Duration)> {
    let from = entry.started?.duration_since(start).ok()?;
    Some((from, from.saturating_add(entry.elapsed)))
}

fn rounded(number: f64) -> String {
    format!("{number:.2}")
}

struct Bar<'a> {
    number: usize,
    entry: &'a Entry,
    from: Duration,
    to: Duration,
    row: usize,
}

pub(super) fn view(entries: &Entries<'_>, span: Span) -> Value {
    let mut lanes = BTreeMap::<_, Vec<Bar<'_>>>::new();
    for (number, &(entry, scenario)) in entries.all.iter().enumerate() {
        let Some((from, to)) = times(entry, span.start) else { continue };
        let lane = match (scenario, &entry.bot) {
            (None, Some(bot)) => (0, &**bot, "mission"),
            (None, None) => (1, "Without a bot", "mission"),
            (Some(_), _) => (2, "Scenarios", "scenario"),
        };
        lanes.entry(lane).or_default().push(Bar { number, entry, from, to, row: 0 });
    }
    let lanes = lanes.into_iter().map(|((_, name, noun), mut bars)| {
        let rows = stack(&mut bars);
        let pitch = (LANE_HEIGHT / rows as f64).min(ROW_HEIGHT);
        // What is drawn last is on top.
        bars.sort_by_key(|bar| bar.entry.outcome);
        let at_once = if rows > 1 { format!(", up to {rows} at once") } else { String::new() };
        json!({
            "name": name,
            "facts": counted(bars.len(), noun) + &at_once,
            "height": rounded(pitch * rows as f64),
            "bar_height": rounded(pitch * 0.85),
            "has_names": pitch >= 18.0 && bars.len() <= MOST_NAMED,
            "bars": bars.iter().map(|bar| bar.view(span, pitch)).collect::<Value>(),
        })
    });
    json!({ "ticks": span.ticks(), "lanes": lanes.collect::<Value>() })
}

/// Puts each bar in the first row that is free, and gives the number of rows.
fn stack(bars: &mut [Bar<'_>]) -> usize {
    bars.sort_by_key(|bar| bar.from);
    let mut ends: Vec<Duration> = Vec::new();
    for bar in bars {
        bar.row = ends.iter().position(|&end| end <= bar.from).unwrap_or(ends.len());
        match ends.get_mut(bar.row) {
            Some(end) => *end = bar.to,
            None => ends.push(bar.to),
        }
    }
    ends.len()
}

impl Bar<'_> {
    fn view(&self, span: Span, pitch: f64) -> Value {
        let width = span.percent(self.entry.elapsed).max(LEAST_WIDTH);
        json!({
            "number": self.number,
            "id": self.entry.id,
            "outcome": self.entry.outcome,
            "time": duration(self.entry.elapsed),
            "x": rounded(span.percent(self.from).min(100.0 - width)),
            "y": rounded(pitch * self.row as f64),
            "width": rounded(width),
            "is_wide": width >= 8.0,
        })
    }
}
