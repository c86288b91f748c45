pub(crate) mod live;
pub(crate) mod mock;
pub(crate) mod project;
pub(crate) mod provider;
pub(crate) mod random;
pub(crate) mod relay;
pub(crate) mod served;
