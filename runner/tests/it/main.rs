//! Tests through the library's public interface and the binary. One program links faster than many.

mod anchors;
mod checking;
mod commands;
mod corpus;
mod editing;
mod examples;
mod file_types;
mod formats;
mod golden;
mod journal;
mod merging;
mod missions;
mod mistakes;
mod operations;
mod outputs;
mod planners;
mod properties;
mod requirements;
mod scheduling;
mod schemas;
mod scopes;
mod support;
