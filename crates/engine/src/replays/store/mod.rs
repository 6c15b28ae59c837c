pub mod approvals;
pub mod candidates;
pub mod drafts;
pub mod edits;
pub mod leases;
pub mod outstanding;
pub mod paces;
pub mod pauses;
pub mod plans;
pub mod processes;
pub mod redrives;
pub mod restores;
pub mod runs;
pub mod sends;
pub mod views;
pub mod watches;

pub use self::{leases::Lease, runs::Run};
