pub mod states;
pub mod tasks;
