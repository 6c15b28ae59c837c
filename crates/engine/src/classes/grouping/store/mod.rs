pub mod arrivals;
pub mod class_rows;
pub mod merges;
pub mod moves;
pub mod outdated_titles;
pub mod regroupings;
pub mod rules;
pub mod successions;
