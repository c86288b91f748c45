//! What a planned mission is told, and how it is written up. Batches and scenarios share this.

mod asker;
mod context;
mod entry;
mod places;
mod request;
mod scenes;

pub use asker::{Asker, Call};
pub use context::context_view;
pub use entry::{Abort, blank_entry, concluded, entangled, entry, unopened, unreadable};
pub use places::Places;
pub use request::request;
pub use scenes::{Scenes, by_brief, known_findings, library_of, scene_of};
