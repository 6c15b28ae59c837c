pub mod approvals;
pub mod candidates;
pub mod edits;
pub mod leases;
pub mod outstanding;
pub mod paces;
pub mod plans;
pub mod redrives;
pub mod runs;
pub mod sends;
pub mod views;

pub use self::{leases::Lease, runs::Run};
