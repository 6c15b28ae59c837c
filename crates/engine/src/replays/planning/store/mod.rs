pub mod candidates;
pub mod freezing;
pub mod parts;
pub mod samples;
