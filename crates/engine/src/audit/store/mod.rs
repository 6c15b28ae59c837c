pub mod checks;
pub mod events;
pub mod ledger;
pub mod outcomes;
pub mod records;
