//! Progress on standard error: a bar on a terminal, and a line for each mission elsewhere.

use std::io::{self, Write};
use std::time::Duration;

use docmuster_engine::batch::Event;
use docmuster_engine::protocol::Outcome;
use docmuster_engine::report::Inert;
use indicatif::{ProgressBar, ProgressStyle};

pub(super) struct Progress {
    bar: ProgressBar,
    total: usize,
    ended: usize,
    not_passed: usize,
    running: Vec<String>,
}

impl Progress {
    pub(super) fn new(total: usize) -> Self {
        let bar = ProgressBar::new(total as u64);
        if !bar.is_hidden() {
            let style = ProgressStyle::with_template(
                "{spinner} [{bar:24.cyan}] {pos}/{len} {elapsed} {wide_msg}",
            );
            bar.set_style(
                style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> "),
            );
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        Self { bar, total, ended: 0, not_passed: 0, running: Vec::new() }
    }

    pub(super) fn observe(&mut self, event: Event<'_>) {
        match event {
            Event::Started(_) if self.bar.is_hidden() => return,
            Event::Started(id) => self.running.push(id.to_owned()),
            Event::Ended(entry) => {
                self.ended += 1;
                self.not_passed += usize::from(entry.outcome != Outcome::Passed);
                self.running.retain(|id| *id != entry.id);
                if self.bar.is_hidden() {
                    let line = format!(
                        "[{}/{}] {:7} {}\n",
                        self.ended,
                        self.total,
                        entry.outcome,
                        Inert(&entry.id)
                    );
                    let _ = io::stderr().write_all(line.as_bytes());
                    return;
                }
            }
        }
        let failed = if self.not_passed > 0 {
            format!("({} not passed) ", self.not_passed)
        } else {
            String::new()
        };
        self.bar.set_message(format!(
            "{failed}{}",
            Inert(&self.running[..self.running.len().min(8)].join(", "))
        ));
        self.bar.set_position(self.ended as u64);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
