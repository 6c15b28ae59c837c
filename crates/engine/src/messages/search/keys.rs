//! Looking up many keys at once.

use std::collections::HashSet;

use sqlx::PgConnection;

use super::store;
use crate::{
    Result,
    foundation::access::Scope,
    messages::index::{id_term, key_terms, term_set, word_terms},
};

/// Those of `keys` that are a message's business key or SQS id.
pub async fn stored_keys<'a>(
    db: &mut PgConnection,
    scope: &Scope,
    keys: &[&'a str],
) -> Result<HashSet<&'a str>> {
    let (mut term_sets, mut sqs_ids) = (vec![], vec![]);
    for key in keys {
        term_sets.extend(key_terms(key).map(|term| term.to_string()));
        sqs_ids.extend([Some(id_term(key)), None]);
    }
    let places = store::places_found(db, scope, &term_sets, &sqs_ids).await?;
    Ok(places.into_iter().map(|place| keys[place / 2]).collect())
}

/// Those of `keys` that are anywhere in a message's text.
pub async fn mentioned_keys<'a>(
    db: &mut PgConnection,
    scope: &Scope,
    keys: &[&'a str],
) -> Result<HashSet<&'a str>> {
    let (keys, term_sets): (Vec<&str>, Vec<String>) = keys
        .iter()
        .map(|&key| (key, term_set(&word_terms(key))))
        .filter(|(_, terms)| !terms.is_empty())
        .unzip();
    let places = store::places_found(db, scope, &term_sets, &[]).await?;
    Ok(places.into_iter().map(|place| keys[place]).collect())
}
