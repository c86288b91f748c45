//! Whether an update has arrived, for servers that do not say.

use yrs::updates::decoder::Decode;
use yrs::{ReadTxn, Transact, Update};

use super::{Replica, ReplicaError};

impl Replica {
    /// Whether it has all that one of our own updates inserts and deletes.
    pub fn holds(&self, update: &[u8]) -> Result<bool, ReplicaError> {
        let decoded =
            Update::decode_v1(update).map_err(|error| ReplicaError::Damaged(error.to_string()))?;
        if decoded.extends(&self.doc.transact().state_vector()) {
            return Ok(false);
        }
        let mut trial = self.fork()?;
        trial.receive(update)?;
        let lacks_its_base = trial.doc.transact().has_missing_updates();
        Ok(!lacks_its_base && trial.tree()? == self.tree()?)
    }
}
