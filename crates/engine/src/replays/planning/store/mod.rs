pub mod candidates;
pub mod freezing;
