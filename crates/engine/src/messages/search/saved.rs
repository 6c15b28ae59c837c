//! Searches that are too long for a URL. Each is sealed, and `saved:REFERENCE` stands for its keys and words.

use futures::TryStreamExt;
use nixie_domain::{Filter, Problem, SearchQuery};
use serde::{Deserialize, Serialize};
use sqlx::{PgConnection, query, query_as, query_file};

use crate::{
    Result,
    foundation::keys::{Keyring, Purpose, Sealed},
};

const REFERENCE_BYTES: usize = 10;
const MAX_IN_ONE_SEARCH: usize = 4;

/// A paste as it was read, so that what it selects does not change with what is stored later.
#[derive(Serialize, Deserialize)]
pub(super) struct SavedSearch {
    pub keys: Vec<String>,
    pub words: Vec<String>,
    pub ignored: Vec<String>,
}

/// What a search is sealed under.
fn name(reference: &str) -> String {
    format!("search/{reference}")
}

/// Gives its reference.
pub(super) async fn add(
    db: &mut PgConnection,
    keys: &Keyring,
    search: &SavedSearch,
) -> Result<String> {
    let json = serde_json::to_string(search).expect("text encodes");
    let digest = keys.digest_key().digest(Purpose::Search, json.as_bytes());
    let reference = hex::encode(&digest[..REFERENCE_BYTES]);
    let sealed = keys.seal_text(&name(&reference), json);
    query_file!(
        "src/messages/search/sql/saved_add.sql",
        &reference,
        sealed.key_id,
        sealed.bytes
    )
    .execute(db)
    .await?;
    Ok(reference)
}

async fn open(db: &mut PgConnection, keys: &Keyring, reference: &str) -> Result<SavedSearch> {
    let sealed = query_as!(
        Sealed,
        r#"SELECT key_id, $2::text AS "name!", sealed AS bytes FROM saved_searches WHERE reference = $1"#,
        reference,
        name(reference),
    );
    let json = sealed
        .fetch_optional(db)
        .await?
        .and_then(|sealed| keys.open_text(sealed).ok());
    let gone = || {
        Problem::Invalid(format!(
            "The search saved:{reference} is not kept. One lasts for 30 days, or until a key in it is erased or a mask is added. Paste it again."
        ))
    };
    Ok(json
        .and_then(|json| serde_json::from_str(&json).ok())
        .ok_or_else(gone)?)
}

/// Replaces each `saved:` with what it stands for. Also gives what was ignored when those were pasted.
pub(super) async fn expand(
    db: &mut PgConnection,
    keys: &Keyring,
    mut search: SearchQuery,
) -> Result<(SearchQuery, Vec<String>)> {
    let wanted = take_references(&mut search.filters);
    let unwanted = take_references(&mut search.without_filters);
    if wanted.len() + unwanted.len() > MAX_IN_ONE_SEARCH {
        return Err(Problem::invalid("A search takes at most 4 saved ones.").into());
    }
    let mut ignored = vec![];
    for reference in wanted {
        let saved = open(db, keys, &reference).await?;
        search
            .filters
            .extend(saved.keys.into_iter().map(|key| (Filter::Key, key)));
        search.words.extend(saved.words);
        ignored.extend(saved.ignored);
    }
    for reference in unwanted {
        let saved = open(db, keys, &reference).await?;
        if !saved.words.is_empty() {
            let why =
                format!("Only a list of keys can be negated, and saved:{reference} has words.");
            return Err(Problem::Invalid(why).into());
        }
        search
            .without_filters
            .extend(saved.keys.into_iter().map(|key| (Filter::Key, key)));
    }
    Ok((search, ignored))
}

fn take_references(filters: &mut Vec<(Filter, String)>) -> Vec<String> {
    let saved = filters.extract_if(.., |(filter, _)| *filter == Filter::Saved);
    saved.map(|(_, reference)| reference).collect()
}

/// The references of the searches in which a key, a word or an ignored part meets the test, ascending.
pub async fn mentioning(
    db: &mut PgConnection,
    keys: &Keyring,
    test: &(dyn Fn(&str) -> bool + Sync),
) -> Result<Vec<String>> {
    let mut rows =
        query!("SELECT reference, key_id, sealed FROM saved_searches ORDER BY reference").fetch(db);
    let mut references = vec![];
    while let Some(row) = rows.try_next().await? {
        let sealed = Sealed {
            key_id: row.key_id,
            name: name(&row.reference),
            bytes: row.sealed,
        };
        let json = keys.open_text(sealed).unwrap_or_default();
        let Ok(search) = serde_json::from_str::<SavedSearch>(&json) else {
            continue;
        };
        let words = [search.words.join(" ")];
        if (search.keys.iter().chain(&words).chain(&search.ignored)).any(|text| test(text)) {
            references.push(row.reference);
        }
    }
    Ok(references)
}

pub async fn remove(db: &mut PgConnection, references: &[String]) -> Result<()> {
    query!(
        "DELETE FROM saved_searches WHERE reference = ANY($1)",
        references
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Deletes the searches that nobody has pasted for 30 days.
pub async fn forget_old(db: &mut PgConnection) -> Result<()> {
    query!("DELETE FROM saved_searches WHERE saved_at < now() - interval '30 days'")
        .execute(db)
        .await?;
    Ok(())
}

pub async fn forget_all(db: &mut PgConnection) -> Result<()> {
    query!("DELETE FROM saved_searches").execute(db).await?;
    Ok(())
}
