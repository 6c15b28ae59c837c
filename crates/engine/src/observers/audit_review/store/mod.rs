pub mod checks;
pub mod ledger;
pub mod records;
pub mod trail;
