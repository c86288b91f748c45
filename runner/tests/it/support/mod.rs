pub mod live;
pub mod project;
pub mod random;
