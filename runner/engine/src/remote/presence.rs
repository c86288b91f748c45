//! Shows the people on a document what a bot is doing, without holding the bot up.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;

use super::Link;
use crate::protocol::WorkState;

/// The process may end with the mission, so its last mood is waited for, but no longer than this.
const PARTING: Duration = Duration::from_millis(200);

/// Moods are sent in order, and one that is overtaken before its turn is left out.
pub struct Presence {
    wanted: watch::Sender<Option<WorkState>>,
    tried: watch::Receiver<Option<WorkState>>,
}

impl Presence {
    pub fn new(link: Arc<Link>, activity: String) -> Self {
        let ((wanted, mut moods), (note_tried, tried)) =
            (watch::channel(None), watch::channel(None));
        tokio::spawn(async move {
            while moods.changed().await.is_ok() {
                let Some(mood) = *moods.borrow_and_update() else { continue };
                // No mission fails for want of being seen.
                let _ = link.show(mood, &activity).await;
                note_tried.send_replace(Some(mood));
            }
        });
        Self { wanted, tried }
    }

    pub fn show(&self, mood: WorkState) {
        self.wanted.send_if_modified(|wanted| wanted.replace(mood) != Some(mood));
    }

    pub async fn part(&self, mood: WorkState) {
        self.show(mood);
        let mut tried = self.tried.clone();
        let _ = tokio::time::timeout(PARTING, tried.wait_for(|&tried| tried == Some(mood))).await;
    }
}
