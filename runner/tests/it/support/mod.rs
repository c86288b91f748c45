pub mod live;
pub mod mock;
pub mod project;
pub mod provider;
pub mod random;
pub mod relay;
pub mod served;
