//! Why messages failed, which class each is in, and who works on it.

pub mod causes;
pub mod failures;
pub mod grouping;
pub mod triage;
