pub mod events;
pub mod outcomes;
