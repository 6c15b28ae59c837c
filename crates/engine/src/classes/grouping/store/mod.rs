pub mod arrivals;
pub mod class_rows;
pub mod merges;
pub mod moves;
pub mod regroupings;
pub mod rules;
pub mod successions;
