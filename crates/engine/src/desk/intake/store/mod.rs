pub mod copies;
pub mod new_arrivals;
