//! Reads what users write in TOML, JSON or YAML, keeping each value's place in its file and
//! collecting every mistake instead of stopping at the first.
//!
//! Derived deserialisers stop at one error and lose places inside tagged enums, so each type reads
//! itself from a [`Field`].

mod field;
mod inputs;
mod problem;
mod syntax;
mod value;

pub use field::{Field, Reader, Table};
pub use inputs::{Answers, Inputs};
pub use problem::{Problem, Problems, SourceFile};
pub use syntax::{Syntax, SyntaxError};
pub use value::{Data, Entry, Value};
