//! Files in, a validated plan out, with every mistake found at once.

mod bots;
mod briefs;
mod catalog;
mod check;
mod documents;
mod load;
mod missions;
mod ownership;
mod plan;
mod select;

pub use check::plan_check;
pub use load::load;
pub use plan::{Bot, DocumentPlan, DocumentSource, MissionPlan, Plan, Planner, ReportFile, Task};
pub use select::Selection;
