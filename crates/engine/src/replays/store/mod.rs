pub mod leases;
pub mod outstanding;
pub mod plans;
pub mod runs;
pub mod sends;
pub mod views;

pub use self::{leases::Lease, runs::Run};
