//! What the newest messages of the largest classes say.

use std::{cmp::Reverse, collections::BTreeMap};

use nixie_domain::{Action, Actor, Filter, Subject};
use sqlx::PgConnection;
use tokio::task::spawn_blocking;

use super::{Search, store};
use crate::{
    Result,
    foundation::{access::Scope, database::column},
    messages::{business_keys, summaries},
};

impl Search {
    /// Each queue's name with a source that one of its recent messages names. A pair can be repeated.
    pub async fn sources(&self, actor: &Actor) -> Result<Vec<(String, String)>> {
        let scope = self
            .db
            .authorize(actor, Action::Read, &Subject::Queues)
            .await?;
        let mut tx = self.db.read().await?;
        let recent = store::recent_by_queue(&mut tx, &scope).await?;
        let summaries = summaries::load(&mut tx, &column(&recent, |&(_, id)| id)).await?;
        let both = recent.into_iter().zip(summaries);
        Ok(both
            .filter_map(|((queue, _), summary)| Some((queue, summary.label("source")?.into())))
            .collect())
    }
}

/// The values that they have for a filter, commonest first.
pub async fn values(db: &mut PgConnection, scope: &Scope, filter: Filter) -> Result<Vec<String>> {
    let recent = store::recent_arrivals(db, scope).await?;
    let ranking = if filter == Filter::Key {
        spawn_blocking(move || {
            let sealed = recent.iter().map(|(_, keys)| keys.as_deref());
            commonest_first(sealed.flat_map(business_keys::values))
        })
    } else {
        let summaries = summaries::load(db, &column(&recent, |&(id, _)| id)).await?;
        spawn_blocking(move || {
            let facets = summaries.iter().flat_map(|summary| &summary.facets);
            let values = facets.filter_map(|facet| value_in(facet, filter));
            commonest_first(values.map(String::from))
        })
    };
    Ok(ranking.await.expect("counting cannot fail"))
}

fn value_in(facet: &str, filter: Filter) -> Option<&str> {
    let is_field = facet.starts_with('/');
    match filter {
        Filter::Field => (is_field && facet.contains('=')).then_some(facet),
        Filter::Has | Filter::Lacks => facet.split('=').next().filter(|_| is_field),
        _ => facet.strip_prefix(<&str>::from(filter))?.strip_prefix('='),
    }
}

fn commonest_first(values: impl Iterator<Item = String>) -> Vec<String> {
    let mut counts = BTreeMap::<String, usize>::new();
    for value in values {
        *counts.entry(value).or_default() += 1;
    }
    let mut counted = Vec::from_iter(counts);
    counted.sort_by_key(|&(_, count)| Reverse(count));
    counted.into_iter().map(|(value, _)| value).collect()
}
