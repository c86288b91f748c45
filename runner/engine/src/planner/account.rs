//! Who pays for a model's calls.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use reqwest::Url;

/// Clones share what they learn.
#[derive(Clone, Default)]
pub struct Account(Arc<AtomicBool>);

impl Account {
    pub(super) fn is_empty(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// The first call that hears so spares all later ones.
    pub(super) fn note_empty(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// The accounts of one manifest's bots.
#[derive(Default)]
pub struct Accounts(HashMap<(String, Option<String>), Account>);

impl Accounts {
    /// Bots share an account if they send one key to one address. Without a `base_url`, the
    /// `planner` stands for the address, and for the key or login that it has by default.
    pub fn of(&mut self, planner: &str, base_url: Option<&Url>, key: Option<&str>) -> Account {
        if base_url.is_some() && key.is_none() {
            // Behind an address that takes no key, each model may have an account of its own.
            return Account::default();
        }
        let address = base_url.map_or(planner, |url| url.as_str().trim_end_matches('/'));
        self.0.entry((address.to_owned(), key.map(str::to_owned))).or_default().clone()
    }
}
