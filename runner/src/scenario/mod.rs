//! Races missions and scripted people on a copy of a document, turn by turn, with no clock.
//!
//! It drives the same mission machine and host as a batch does. Nothing here is async: a planner
//! is asked through a function that blocks.

mod bot;
mod explore;
mod person;
mod race;
mod stage;
mod world;

pub use explore::{DEFAULT_BOUND, Search};
pub use race::Race;
pub use stage::{Ask, Stage};
