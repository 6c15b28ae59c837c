pub mod arrivals;
pub mod classes;
pub mod merges;
pub mod moves;
pub mod regroupings;
pub mod schemes;
