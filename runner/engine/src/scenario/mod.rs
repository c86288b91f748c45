//! Races missions and scripted people on a copy of a document, turn by turn, with no clock.
//!
//! It steps the same driver on the same host as a run does. Nothing here waits on a runtime: a
//! planner is asked through a function that blocks.

mod explore;
mod race;
mod racer;
mod search;
mod stage;
mod typist;
mod venue;
mod wording;
mod world;

pub use explore::{Exploring, explore};
pub use race::Race;
pub use search::{DEFAULT_BOUND, Search};
pub use stage::{Ask, Stage};
