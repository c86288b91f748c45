//! What the venues of the driver share: asking planners, context, scenes, and report entries.

mod asker;
mod context;
mod entry;
mod places;
mod scenes;

pub use asker::{Asker, Call};
pub use context::context_view;
pub use entry::{Abort, blank_entry, entry, unopened, unreadable};
pub use places::Places;
pub use scenes::{Scenes, by_brief, known_findings, library_of, scene_of};
