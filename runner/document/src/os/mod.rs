//! The calls that differ between operating systems. `unix.rs` and `windows.rs` define the same
//! functions, and other modules have no `cfg` for a system.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;
