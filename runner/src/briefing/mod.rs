//! What a planned mission is told, and how it is written up. Batches and scenarios share this.

mod entry;
mod request;
mod scenes;

pub use entry::{Abort, blank_entry, entangled, entry, unopened, unreadable};
pub use request::request;
pub use scenes::{Scenes, by_brief};
