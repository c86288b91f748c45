//! Reading, finding and safely replacing files.

mod glob;
mod paths;
mod text;

pub use glob::{FindError, Found, Glob, Ignored, is_markdown};
pub use paths::{RealPaths, normalize, relative, shown, work_tree};
pub use text::{Draft, FileError, read_text, replace, without_bom};
