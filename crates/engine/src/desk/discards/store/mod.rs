pub mod obstacles;
pub mod states;
pub mod tasks;
