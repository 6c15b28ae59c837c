pub mod accounts;
pub mod attempts;
pub mod sessions;
pub mod tokens;

use nixie_domain::Grant;

/// A role that only a newer Nixie knows allows nothing in this one.
fn grants(stored: Vec<String>) -> Vec<Grant> {
    stored
        .iter()
        .filter_map(|grant| grant.parse().ok())
        .collect()
}

fn stored(grants: &[Grant]) -> Vec<String> {
    grants.iter().map(Grant::to_string).collect()
}
