//! Saved profiles.

use super::{Store, StoreError, from_json, to_json};
use crate::protocol::Profile;

#[derive(serde::Serialize)]
struct Saved<'a>(#[serde(serialize_with = "Profile::serialize_whole")] &'a Profile);

impl Store {
    /// False, with nothing changed, if there is one with its id already.
    pub fn create_profile(&self, profile: &Profile) -> Result<bool, StoreError> {
        self.with(|connection| {
            let insert = "INSERT OR IGNORE INTO profiles (id, profile) VALUES (?, ?)";
            Ok(connection.execute(insert, [&profile.id, &to_json(&Saved(profile))?])? == 1)
        })
    }

    /// In the order of their ids.
    pub fn profiles(&self) -> Result<Vec<Profile>, StoreError> {
        self.with(|connection| {
            let mut query = connection.prepare("SELECT profile FROM profiles ORDER BY id")?;
            let rows = query.query_map([], |row| row.get::<_, String>(0))?;
            rows.map(|profile| from_json(&profile?)).collect()
        })
    }
}
