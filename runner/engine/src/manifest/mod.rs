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
mod remote;
mod report_file;
mod scenarios;
mod select;
mod shard;
mod specs;

pub use blueprint::Blueprint;
pub use check::{Check, plan_check};
pub use load::{load, load_text, reports_of};
pub use overrides::{Functions, Overrides, TapeFile};
pub use plan::{
    BaselinePlan, Bot, Budget, ContextSource, DocumentPlan, DocumentSource, GlobPlan, MissionPlan,
    MissionSpec, Plan, Planner, Tape,
};
pub use report_file::ReportFile;
pub use scenarios::{Order, Person, ScenarioPlan};
pub use select::{LastResults, Selection};
pub use shard::{Shard, ShardNumber};
