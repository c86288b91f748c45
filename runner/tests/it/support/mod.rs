pub mod live;
pub mod mock;
pub mod project;
pub mod provider;
pub mod random;
pub mod served;
pub mod relay;
