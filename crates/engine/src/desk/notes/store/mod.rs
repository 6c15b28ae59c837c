pub mod entries;
pub mod notes;
