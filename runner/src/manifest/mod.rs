//! Files in, a validated plan out, with every mistake found at once.

mod blueprint;
mod bots;
mod briefs;
mod catalog;
mod changed;
mod check;
mod documents;
mod load;
mod missions;
mod model_keys;
mod overrides;
mod ownership;
mod plan;
mod scenarios;
mod select;

pub use blueprint::Blueprint;
pub use check::{Check, plan_check};
pub use load::{load, load_text};
pub use overrides::{Functions, Overrides};
pub use plan::{
    BaselinePlan, Bot, DocumentPlan, DocumentSource, MissionPlan, Plan, Planner, ReportFile, Task,
};
pub use scenarios::{Order, Person, ScenarioPlan};
pub use select::{LastResults, Selection};
