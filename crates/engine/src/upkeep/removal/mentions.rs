//! Text that has the key, but did not come from one of its messages. It stays unless the erasure names it.

use std::collections::HashSet;

use futures::TryStreamExt;
use nixie_domain::{ERASED, Mention};
use sqlx::{PgConnection, query, query_file, query_file_as};

use super::{key::Key, store::Owned};
use crate::{
    Result,
    foundation::{
        keys::SealedText,
        queues::{LockedQueue, QueueId, key_pointers},
    },
    messages::secrets::Secrets,
};

const MAX_LISTED: usize = 500;

struct StoredText {
    name: String,
    about: String,
    queue_id: Option<i32>,
    message_id: Option<i64>,
    removable: bool,
    parts: Vec<Vec<u8>>,
    /// A failure's, which can hold its payload.
    context: Option<Vec<u8>>,
}

#[derive(Default)]
pub struct Mentions {
    /// Each with the queue whose lock its removal needs.
    pub listed: Vec<(Mention, Option<QueueId>)>,
    pub unlisted: i64,
    /// The failures of messages with the key that were never parked.
    pub failures: Vec<i64>,
}

impl Mentions {
    /// Opens every text in the queues but those that are `owned`. `has_messages` is whether any has the key.
    pub async fn find(
        db: &mut PgConnection,
        key: &Key,
        queues: Option<&[i32]>,
        owned: &Owned,
        has_messages: bool,
    ) -> Result<Self> {
        let pointers = key_pointers(db, queues).await?;
        let owned = names_of(owned);
        let (mut found, mut texts) = (Self::default(), vec![]);
        let mut rows = query_file_as!(StoredText, "src/upkeep/removal/sql/texts_list.sql", queues)
            .fetch(&mut *db);
        while let Some(mut row) = rows.try_next().await? {
            // A damaged text says nothing to anyone.
            let context = row
                .context
                .take()
                .and_then(|sealed| SealedText::open(&sealed).ok());
            let parts = row
                .parts
                .drain(..)
                .filter_map(|sealed| SealedText::open(&sealed).ok());
            let mut parts = Vec::from_iter(parts.chain(context.clone()));
            parts.retain(|part| key.find(part).is_some());
            if parts.is_empty() || owned.contains(&row.name) {
                continue;
            }
            let keys = keys_in(context.as_deref().unwrap_or_default(), &pointers);
            if keys.iter().any(|(pointer, value)| key.is(pointer, value)) {
                found.failures.extend(id_in(&row.name, "failure"));
            } else if texts.len() < MAX_LISTED {
                let is_nobodys = id_in(&row.name, "failure").is_some()
                    && keys.is_empty()
                    && row.message_id.is_none();
                texts.push((row, parts.swap_remove(0), context, is_nobodys));
            } else {
                found.unlisted += 1;
            }
        }
        drop(rows);
        found.failures.sort_unstable();

        // A failure that shows no business key is taken for the key's own only if nothing else is known of it.
        let is_unknown = !has_messages && found.failures.is_empty();
        let mut secrets = Secrets::default();
        for (row, mut text, mut context, is_nobodys) in texts {
            let queue = row.queue_id.map(QueueId);
            let mut shown = vec![&mut text];
            shown.extend(context.as_mut());
            secrets
                .hide(db, queue, row.message_id.as_slice(), shown)
                .await?;
            let queues = row.queue_id.map(|queue| vec![queue]);
            secrets
                .hide_quotes(db, queues.as_deref(), vec![&mut text])
                .await?;
            let mention = Mention {
                name: row.name,
                about: row.about,
                quote: key.quote(&text),
                removable: row.removable,
                goes: is_nobodys && is_unknown,
            };
            found.listed.push((mention, queue));
        }
        found
            .listed
            .sort_by(|(one, _), (other, _)| one.name.cmp(&other.name));
        Ok(found)
    }

    /// The names of those that go.
    pub fn going(&self) -> Vec<String> {
        let going = self.listed.iter().filter(|(mention, _)| mention.goes);
        going.map(|(mention, _)| mention.name.clone()).collect()
    }
}

fn names_of(owned: &Owned) -> HashSet<String> {
    let mut names = HashSet::new();
    for (kind, ids) in [
        ("note", &owned.notes),
        ("reason", &owned.reasons),
        ("title", &owned.titles),
        ("failure", &owned.failures),
    ] {
        names.extend(ids.iter().map(|id| format!("{kind}/{id}")));
    }
    names
}

/// The id in a name, if that is of this kind.
pub fn id_in(name: &str, kind: &str) -> Option<i64> {
    name.strip_prefix(kind)?.strip_prefix('/')?.parse().ok()
}

/// The business keys of a payload, or of a log entry that has one as a member, each with its pointer.
fn keys_in(context: &str, pointers: &[String]) -> Vec<(String, String)> {
    let mut keys = vec![];
    for pointer in pointers {
        let values = nixie_letters::values_in_entry(context, pointer);
        keys.extend(values.into_iter().map(|value| (pointer.clone(), value)));
    }
    keys
}

pub async fn remove_notes(db: &mut PgConnection, notes: &[i64]) -> Result<()> {
    query!(
        "WITH earlier AS (DELETE FROM earlier_notes WHERE note_id = ANY($1))
         DELETE FROM notes WHERE id = ANY($1)",
        notes
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Of the named texts, blanks those that are part of something that stays.
pub async fn blank(db: &mut LockedQueue, names: &[String]) -> Result<()> {
    if !names.is_empty() {
        query_file!(
            "src/upkeep/removal/sql/texts_remove.sql",
            names,
            SealedText::from(ERASED) as _
        )
        .execute(&mut **db)
        .await?;
    }
    Ok(())
}
